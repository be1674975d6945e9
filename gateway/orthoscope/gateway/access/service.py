"""Who is calling, and whether they may."""

from google.protobuf.descriptor import MethodDescriptor

from orthoscope.core.errors import PermissionDeniedError, UnauthenticatedError
from orthoscope.core.serving.calls import current_call
from orthoscope.gateway.access import token_rights
from orthoscope.gateway.access.oidc import CALLER_PREFIX, Issuer, time_left_s
from orthoscope.records.store import audit, sign_ins
from orthoscope.records.store.database import Database
from orthoscope.records.store.keys import PREFIX, Keys
from orthoscope.v1 import gateway_pb2 as pb
from orthoscope.v1.routes import route_of


class AccessService:
    def __init__(self, database: Database, issuer: Issuer | None, idle_s: float) -> None:
        self._database, self._keys, self._issuer = database, Keys(database), issuer
        self._sign_ins = sign_ins.SignIns(database, idle_s)

    def authorize(self, header: str, method: MethodDescriptor) -> pb.Caller:
        if (known := current_call.get().caller).id:  # the DICOM listener knows its callers
            return known
        scheme, _, secret = header.strip().partition(" ")
        secret = secret.strip()
        if scheme.lower() != "bearer" or not secret:
            raise UnauthenticatedError(
                "Send `Authorization: Bearer KEY`. `orthoscope keys create NAME` makes a key."
            )
        caller = self._holder(secret)
        current_call.get().caller = caller  # so that a refusal is logged with who was refused
        current_call.get().credential = secret
        if (scope := route_of(method).scope) and scope not in caller.scopes:
            if caller.id.startswith(CALLER_PREFIX):
                raise PermissionDeniedError(
                    f"This needs the role {token_rights.PREFIX}{scope}. A token that has scopes "
                    "of ours needs it among those too."
                )
            raise PermissionDeniedError(f"This needs a key with the scope {scope}.")
        return caller

    def _holder(self, secret: str) -> pb.Caller:
        if secret.startswith(sign_ins.PREFIX):
            if holder := self._sign_ins.holder(secret):
                return holder
            raise sign_ins.has_ended()
        if self._issuer and not secret.startswith(PREFIX):
            return self._issuer.holder(secret)
        if holder := self._keys.holder(secret):
            return holder
        raise UnauthenticatedError("The key is unknown or revoked.")

    def SignIn(self, request: pb.SignInRequest) -> pb.SignInResponse:
        caller, secret = current_call.get().caller, current_call.get().credential
        if secret.startswith(sign_ins.PREFIX):
            token = secret
        else:
            at_most_s = None if secret.startswith(PREFIX) else time_left_s(secret)
            token = self._sign_ins.open(caller, at_most_s, request.earlier_token)
        return pb.SignInResponse(token=token, caller=caller, lasts_s=self._sign_ins.renew(token))

    def SignOut(self, request: pb.SignOutRequest) -> pb.SignOutResponse:
        self._sign_ins.end(current_call.get().credential)
        return pb.SignOutResponse()

    def GetCaller(self, request: pb.GetCallerRequest) -> pb.Caller:
        return current_call.get().caller

    def ListAuditEvents(self, request: pb.ListAuditEventsRequest) -> pb.ListAuditEventsResponse:
        return audit.list_events(self._database, request)
