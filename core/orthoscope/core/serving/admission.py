"""How much of a server each key and each tenant may take (docs/integrators/api.md)."""

import time
from collections import Counter
from collections.abc import Hashable

from orthoscope.core.errors import OverloadedError
from orthoscope.core.files import MEGABYTE
from orthoscope.core.memory import Budget
from orthoscope.core.serving.endpoints import LARGE_MESSAGE
from orthoscope.core.shares import Owner, Shares

# What a process's limit must leave room for, beside the memory that requests share.
_RESTING = 350 * MEGABYTE  # the interpreter, the networks, and each request's small buffers
_JOINING = 2 * LARGE_MESSAGE  # gRPC copies a message twice as it hands it over, one at a time
_LARGEST_DECODE = 700 * MEGABYTE
_MIN_SHARED = 200 * MEGABYTE

# How many times over a file is held: each message that wraps it is a copy, as is each reading.
GATEWAY_COPIES, SERVICE_COPIES = 6, 2


def budget_within(limit: int, copies: int) -> Budget:
    largest_request = copies * LARGE_MESSAGE + _LARGEST_DECODE
    return Budget(max(limit - _RESTING - _JOINING - largest_request, _MIN_SHARED), copies)


class Places:
    """Requests in progress. One key may have `most`, and as many again are kept for the others."""

    def __init__(self, most: int) -> None:
        self._shares = Shares(2 * most, key_multiple=1, tenant_multiple=2)

    @property
    def taken(self) -> int:
        return self._shares.used

    def take(self, owner: Owner) -> None:
        if not self._shares.allows(owner, 1):
            raise OverloadedError(
                "The server is busy: your key or tenant has its share of the requests in progress. "
                "Try again in a second."
            )
        self._shares.add(owner, 1)

    def give_back(self, owner: Owner) -> None:
        self._shares.add(owner, -1)


class Rate:
    """Requests in each second: `most` for a key, and twice that for a tenant."""

    def __init__(self, most: int) -> None:
        self._most, self._second = most, 0
        self._counts = Counter[Hashable]()

    def count(self, owner: Owner) -> None:
        if (second := int(time.monotonic())) != self._second:
            self._second = second
            self._counts.clear()
        if self._counts[owner] >= self._most or self._counts[owner.tenant] >= 2 * self._most:
            raise OverloadedError(
                f"A key may make {self._most} requests a second, and a tenant {2 * self._most}. "
                "Try again in a second."
            )
        self._counts.update([owner, owner.tenant])
