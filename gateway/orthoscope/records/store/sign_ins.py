"""Sign-ins: tokens that stand for a key, or for a provider's token, until they are idle."""

import secrets
from datetime import UTC, datetime

from sqlalchemy import ColumnElement, and_, delete, insert, select, update

from orthoscope.core.errors import UnauthenticatedError
from orthoscope.records.store.database import Database, now
from orthoscope.records.store.keys import CALLER_PREFIX, digest_of
from orthoscope.records.store.tables import keys, sign_ins
from orthoscope.v1.gateway_pb2 import Caller

PREFIX = "oss_"


def has_ended() -> UnauthenticatedError:
    return UnauthenticatedError("This sign-in has ended. Sign in again.")


def _live(token: str) -> ColumnElement[bool]:
    return and_(sign_ins.c.digest == digest_of(token), sign_ins.c.end_time > now())


class SignIns:
    """All of it goes on when the disk is full, as someone must sign in to delete cases."""

    def __init__(self, database: Database, idle_s: float) -> None:
        self._database, self._idle_s = database, idle_s

    def holder(self, token: str) -> Caller | None:
        query = select(sign_ins.c.caller).outerjoin(keys)
        with self._database.reading() as connection:
            found = connection.scalar(query.where(_live(token), keys.c.revoke_time.is_(None)))
        return None if found is None else Caller.FromString(found)

    def open(self, caller: Caller, at_most_s: float | None, earlier_token: str) -> str:
        """It takes the place of the earlier one, and keeps its token if that was the caller's."""
        earlier = self.holder(earlier_token)
        is_theirs = earlier and (earlier.tenant, earlier.id) == (caller.tenant, caller.id)
        token = earlier_token if is_theirs else PREFIX + secrets.token_hex(32)
        has_key = caller.id.startswith(CALLER_PREFIX)
        row = {
            "digest": digest_of(token),
            "key_id": caller.id.removeprefix(CALLER_PREFIX) if has_key else None,
            "caller": caller.SerializeToString(),
            "latest_end_time": None if at_most_s is None else now(at_most_s),
            "end_time": now(self._idle_s if at_most_s is None else min(self._idle_s, at_most_s)),
        }
        with self._database.writing() as connection:
            connection.execute(delete(sign_ins).where(sign_ins.c.end_time <= now()))
            if is_theirs:
                connection.execute(update(sign_ins).where(_live(token)).values(row))
            else:
                connection.execute(delete(sign_ins).where(_live(earlier_token)))
                connection.execute(insert(sign_ins), row)
        return token

    def renew(self, token: str) -> float:
        """Gives the seconds that it now lasts."""
        with self._database.writing() as connection:
            row = connection.execute(select(sign_ins).where(_live(token))).first()
            if row is None:
                raise has_ended()
            end = now(self._idle_s)
            end = min(end, row.latest_end_time or end)
            connection.execute(update(sign_ins).where(_live(token)).values(end_time=end))
        return (datetime.fromisoformat(end) - datetime.now(UTC)).total_seconds()

    def end(self, token: str) -> None:
        with self._database.writing() as connection:
            connection.execute(delete(sign_ins).where(_live(token)))
