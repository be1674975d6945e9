"""API keys. A key is 256 random bits, so its plain SHA-256 is all that need be stored."""

import hashlib
import hmac
import re
import secrets
from collections.abc import Sequence
from typing import Any

from sqlalchemy import Row, bindparam, func, insert, select, update

from orthoscope.core.errors import InvalidArgumentError, NotFoundError
from orthoscope.records.store.database import Database, now
from orthoscope.records.store.tables import keys
from orthoscope.v1.gateway_pb2 import Caller

SCOPES = ("analyze", "read", "write", "approve", "audit", "learn", "teach")
USUAL_SCOPES = SCOPES[:4]
USUAL_TENANT = "default"
PREFIX = "osk_"
CALLER_PREFIX = "key:"

_FORM = re.compile(rf"{PREFIX}([0-9a-f]{{12}})_[0-9a-f]{{64}}")
_LIVE = select(keys).where(keys.c.id == bindparam("id"), keys.c.revoke_time.is_(None))


def digest_of(key: str) -> str:
    return hashlib.sha256(key.encode()).hexdigest()


def is_name(text: object) -> bool:
    return isinstance(text, str) and 0 < len(text) <= 255 and text.isprintable()


class Keys:
    def __init__(self, database: Database) -> None:
        self._database = database

    def create(
        self, name: str, tenant: str = USUAL_TENANT, scopes: Sequence[str] = USUAL_SCOPES
    ) -> str:
        if not (is_name(name) and is_name(tenant)):
            raise InvalidArgumentError("A name and a tenant are 1 to 255 printable characters.")
        if not set(scopes) <= set(SCOPES):
            raise InvalidArgumentError(f"A scope is one of: {', '.join(SCOPES)}.")
        key_id = secrets.token_hex(6)
        key = f"{PREFIX}{key_id}_{secrets.token_hex(32)}"
        row = {"id": key_id, "digest": digest_of(key), "name": name, "tenant": tenant}
        with self._database.writing() as connection:
            connection.execute(
                insert(keys), row | {"scopes": " ".join(scopes), "create_time": now()}
            )
        return key

    def holder(self, key: str) -> Caller | None:
        if not (match := _FORM.fullmatch(key)):
            return None
        with self._database.reading() as connection:
            row = connection.execute(_LIVE, {"id": match[1]}).first()
        if not (row and hmac.compare_digest(row.digest, digest_of(key))):
            return None
        return Caller(
            id=CALLER_PREFIX + row.id, name=row.name, tenant=row.tenant, scopes=row.scopes.split()
        )

    def all(self) -> Sequence[Row[Any]]:
        with self._database.reading() as connection:
            return connection.execute(select(keys).order_by(keys.c.create_time)).all()

    def revoke(self, key_id: str) -> None:
        revoked = func.coalesce(keys.c.revoke_time, now())
        with self._database.writing() as connection:
            if not connection.execute(
                update(keys).where(keys.c.id == key_id).values(revoke_time=revoked)
            ).rowcount:
                raise NotFoundError("No key has that id. `orthoscope keys list` shows the ids.")
