"""What a provider's token allows. docs/operators/access.md has each provider's claims.

Roles say what the user may do. Scopes say what the application asked for, and most providers give
an application the same scopes whoever signs in. So scopes narrow roles, and never add to them.
"""

from collections.abc import Mapping
from typing import Any

from orthoscope.records.store.keys import SCOPES

PREFIX = "orthoscope:"

Claims = Mapping[str, Any]


def rights(claims: Claims, audience: str, scopes_are_per_user: bool) -> list[str]:
    """Those of `SCOPES` that the token's holder has."""
    roles = _ours(
        claims.get("roles"),  # Entra ID, and RFC 9068 section 2.2.3.1
        claims.get("permissions"),  # Auth0
        _nested(claims, "realm_access", "roles"),  # Keycloak
        _nested(claims, "resource_access", audience, "roles"),
    )
    scopes = _ours(claims.get("scope"), claims.get("scp"))
    if roles and scopes:
        granted = roles & scopes
    elif roles:
        granted = roles
    elif scopes_are_per_user or _has_no_user(claims):
        granted = scopes
    else:
        granted = set()
    return [scope for scope in SCOPES if PREFIX + scope in granted]


def _has_no_user(claims: Claims) -> bool:
    """Whether a client acts for itself, so that its scopes are its own rights.

    Entra ID and Keycloak give such a client roles, as they do a user.
    """
    if "uid" in claims or "auth_time" in claims:  # a user, even if named like the client
        return False
    if claims.get("gty") == "client-credentials":  # Auth0
        return True
    subject = claims["sub"]
    if client := claims.get("client_id"):  # RFC 9068 section 2.2, and Auth0's form of it
        return subject in (client, f"{client}@clients")
    return bool(subject == claims.get("cid"))  # Okta


def _nested(value: object, *names: str) -> object:
    for name in names:
        value = value.get(name) if isinstance(value, dict) else None
    return value


def _ours(*claims: object) -> set[str]:
    """A claim is a list of words, or one text with spaces between them."""
    words = []
    for claim in claims:
        if isinstance(claim, str):
            words += claim.split()
        elif isinstance(claim, list):
            words += claim
    return {word for word in words if isinstance(word, str) and word.startswith(PREFIX)}
