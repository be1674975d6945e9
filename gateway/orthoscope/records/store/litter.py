"""Files that no case owns, or may come not to. A row names each, until it is claimed or deleted."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from sqlalchemy import Connection, delete, insert, select, update

from orthoscope.core.errors import UnavailableError
from orthoscope.records.store.blobs import Blobs
from orthoscope.records.store.database import Database, now
from orthoscope.records.store.tables import litter

UPLOAD_GRACE_S = 3600  # a file that no case has claimed by then never will be


def claim(connection: Connection, key: str) -> None:
    if not connection.execute(delete(litter).where(litter.c.prefix == key)).rowcount:
        raise UnavailableError("The upload took too long to store. Send it again.")


def discard(connection: Connection, prefix: str, later_s: float = 0) -> None:
    connection.execute(insert(litter), {"prefix": prefix, "due_time": now(later_s)})


class Litter:
    def __init__(self, database: Database, blobs: Blobs) -> None:
        self._database, self._blobs = database, blobs
        self._sweeping = threading.Lock()
        self._scrub_is_due = True  # the last process may have ended just after a deletion

    @contextmanager
    def uploading(self, key: str, data: bytes) -> Iterator[None]:
        """Stores a file, as litter until it is claimed: a crash then leaves none for good."""
        self.put(key, data)
        try:
            yield
        finally:
            with suppress(UnavailableError):
                self.delete_if_unclaimed(key)

    def put(self, key: str, data: bytes) -> None:
        """Stores a file for UPLOAD_GRACE_S."""
        with self._database.adding() as connection:
            discard(connection, key, UPLOAD_GRACE_S)
        try:
            self._blobs.put(key, data)
        except BaseException:
            with suppress(UnavailableError):
                self.delete_if_unclaimed(key)
            raise

    def get(self, key: str) -> bytes:
        return self._blobs.get(key)

    def delete_if_unclaimed(self, key: str) -> bool:
        """Says whether there was such a file."""
        this = litter.c.prefix == key
        with self._database.reading() as connection:
            unclaimed = connection.scalar(select(litter.c.prefix).where(this))
        if unclaimed:
            with self._database.writing() as connection:
                connection.execute(update(litter).where(this).values(due_time=now()))
            self.sweep()
        return bool(unclaimed)

    def sweep(self, scrub: bool = False) -> None:
        """Deletes the files that are due, and with `scrub` what the log holds of deleted rows.

        If the image store is down, or a backup is reading the log, a later sweep does.
        """
        with self._sweeping:
            with suppress(UnavailableError):
                self._delete_due()
            if scrub or self._scrub_is_due:
                self._scrub_is_due = not self._database.scrub()

    def _delete_due(self) -> None:
        query = select(litter.c.prefix).where(litter.c.due_time <= now())
        with self._database.reading() as connection:
            due = connection.scalars(query).all()
        for prefix in due:
            self._blobs.delete(prefix)
            with self._database.writing() as connection:
                connection.execute(delete(litter).where(litter.c.prefix == prefix))
