"""Bearer tokens from an OpenID Connect provider."""

import json
import threading
import time
from typing import Any

import httpx
import jwt

from orthoscope.core.errors import PermissionDeniedError, UnauthenticatedError, UnavailableError
from orthoscope.core.serving.logs import log
from orthoscope.gateway.access.token_rights import rights
from orthoscope.gateway.settings import GatewaySettings
from orthoscope.records.store.keys import is_name
from orthoscope.v1.gateway_pb2 import Caller

ALGORITHMS = ["RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "EdDSA"]
CALLER_PREFIX = "oidc:"
MAX_QUOTED = 200  # characters of a claim in an error
KEEP_KEYS_S = 300
MIN_WAIT_S = 10  # between fetches, however many tokens name a key that we do not have
CLOCK_SKEW_S = 30
MAX_LIFE_S = 365 * 86400  # of a sign-in, whatever its token says


class Issuer:
    def __init__(self, settings: GatewaySettings) -> None:
        self._url, self._audience = settings.oidc_issuer, settings.oidc_audience
        self._tenant_claim = settings.oidc_tenant_claim
        self._scopes_are_per_user = settings.oidc_scopes_are_per_user
        self._keys: dict[str | None, jwt.PyJWK] | None = None
        self._fetched, self._lock = -float("inf"), threading.Lock()

    def holder(self, token: str) -> Caller:
        claims = self._verified(token)
        tenant, subject = claims.get(self._tenant_claim), claims["sub"]
        if not (is_name(tenant) and is_name(subject)):
            raise PermissionDeniedError(f"The token needs the claim {self._tenant_claim}.")
        names = claims.get("name"), claims.get("preferred_username"), subject
        return Caller(
            id=f"{CALLER_PREFIX}{subject}",
            name=next(filter(is_name, names)),
            tenant=tenant,
            scopes=rights(claims, self._audience, self._scopes_are_per_user),
        )

    def _verified(self, token: str) -> dict[str, Any]:
        try:
            stated = jwt.decode(token, options={"verify_signature": False})
        except jwt.PyJWTError as error:
            raise UnauthenticatedError(
                "This is neither a key nor a signed JWT. Ask the provider for an access token "
                f"with the audience {_quoted(self._audience)}."
            ) from error
        # First, as another issuer's token would otherwise fail only as an unknown signature.
        if stated.get("iss") != self._url:
            raise _meant_for_another("issuer", stated.get("iss"), self._url)
        try:
            return jwt.decode(
                token,
                self._key(jwt.get_unverified_header(token).get("kid")),
                ALGORITHMS,
                {"require": ["exp", "sub"]},
                audience=self._audience,
                issuer=self._url,
                leeway=CLOCK_SKEW_S,
            )
        except jwt.ExpiredSignatureError as error:
            raise UnauthenticatedError("The token has expired. Sign in again.") from error
        except jwt.InvalidAudienceError as error:
            raise _meant_for_another("audience", stated["aud"], self._audience) from error
        except jwt.MissingRequiredClaimError as error:
            if error.claim == "aud":
                raise _meant_for_another("audience", None, self._audience) from error
            raise UnauthenticatedError(f"The token needs the claim {error.claim}.") from error
        except jwt.PyJWTError as error:
            raise UnauthenticatedError("The token is not valid here. Sign in again.") from error

    def _key(self, key_id: str | None) -> jwt.PyJWK:
        with self._lock:
            age = time.monotonic() - self._fetched
            if age > (KEEP_KEYS_S if key_id in (self._keys or ()) else MIN_WAIT_S):
                self._fetched = time.monotonic()
                self._keys = self._fetch() or self._keys
        if self._keys is None:
            raise UnavailableError("The sign-in provider did not answer. Try again later.")
        if key_id not in self._keys:
            raise jwt.InvalidKeyError
        return self._keys[key_id]

    def _fetch(self) -> dict[str | None, jwt.PyJWK] | None:
        def get(url: str) -> Any:
            return httpx.get(url, timeout=5).raise_for_status().json()

        try:
            found = get(f"{self._url.rstrip('/')}/.well-known/openid-configuration")
            return {key.key_id: key for key in jwt.PyJWKSet.from_dict(get(found["jwks_uri"])).keys}
        except (httpx.HTTPError, jwt.PyJWTError, ValueError, KeyError):
            log.warning("the sign-in provider's keys cannot be fetched", exc_info=True)
            return None


def time_left_s(token: str) -> float:
    """Of a token that has been verified."""
    claims = jwt.decode(token, options={"verify_signature": False})
    return min(float(claims["exp"]) + CLOCK_SKEW_S - time.time(), MAX_LIFE_S)


def _meant_for_another(claim: str, stated: object, wanted: str) -> UnauthenticatedError:
    return UnauthenticatedError(
        f"The token's {claim} is {_quoted(stated) if stated else 'missing'}, and this server's "
        f"OIDC_{claim.upper()} is {_quoted(wanted)}."
    )


def _quoted(value: object) -> str:
    return json.dumps(value)[:MAX_QUOTED]
