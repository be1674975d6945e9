"""The request that a thread is working for."""

import hashlib
import re
import time
import uuid
from contextvars import ContextVar
from dataclasses import dataclass, field

from orthoscope.core.errors import DeadlineExceededError
from orthoscope.core.memory import Claim
from orthoscope.core.shares import Owner
from orthoscope.v1.gateway_pb2 import Caller

REQUEST_ID_KEY = "x-request-id"
IDEMPOTENCY_KEY, REPLAYED_KEY = "idempotency-key", "idempotent-replayed"
TRACE_KEY = "traceparent"
# What the gateway tells a service of a call, so that the service can share itself out too.
OWNER_KEY, SIZE_KEY = "orthoscope-owner", "orthoscope-request-bytes"
SHARE_FOR_WAITING = 0.75  # of a request's time, for memory: the rest is for its work
SHARE_OF_TIME = 0.8  # of what a request has left, for an upstream: the rest is for a partial result


@dataclass
class Call:
    method: str
    deadline: float  # by time.monotonic
    given_id: str = ""  # the caller's id for tracing it, which other requests may share
    caller: Caller = field(default_factory=Caller)
    trace_parent: str = ""  # the caller's span, as W3C Trace Context writes it
    idempotency_key: str = field(default="", repr=False)  # it is the same on each attempt
    credential: str = field(default="", repr=False)  # the key or token that named the caller
    abandoned: bool = False
    repeated: bool = False  # it was answered with an earlier request's result
    request_id: str = field(init=False)
    began: float = field(default_factory=time.monotonic)
    claim: Claim | None = None  # its memory, once it is admitted

    def __post_init__(self) -> None:
        # It goes into logs and headers, so it must look like an id.
        fit = re.fullmatch(r"[\w.:-]{1,128}", self.given_id, re.ASCII)
        self.request_id = self.given_id if fit else uuid.uuid4().hex

    def time_left(self) -> float:
        """Raises once nobody is waiting for the answer, so that no more work is begun."""
        left = self.deadline - time.monotonic()
        if left <= 0 or self.abandoned:
            raise out_of_time()
        return left

    def patience(self) -> float:
        """How long it may wait for memory, so that a refusal still reaches the caller in time."""
        kept = (1 - SHARE_FOR_WAITING) * (self.deadline - self.began)
        left = self.time_left()
        return max(left - kept, left / 4)

    @property
    def owner(self) -> Owner:
        return Owner(self.caller.tenant, self.caller.id)


def owner_header(caller: Caller) -> str:
    """Digests, as a service has no need of the names."""
    names = caller.tenant, caller.id
    return " ".join(hashlib.blake2s(name.encode(), digest_size=8).hexdigest() for name in names)


def caller_in(header: str) -> Caller:
    tenant, _, key = header[:33].partition(" ")
    return Caller(tenant=tenant, id=key)


def out_of_time() -> DeadlineExceededError:
    return DeadlineExceededError("The request's time ran out. Try again, or allow it longer.")


current_call: ContextVar[Call] = ContextVar("call")
