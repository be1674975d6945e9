"""A whole store as one tar stream, which either kind of store can take back.

In order, it holds `format`, `images/CASE/IMAGE`, `rows/TABLE/N.json.gz` with parents before their
children, and `sha256`, a digest of all those. The rows are those of one moment, in the store's
format of that time: a restore builds that schema, fills it, and migrates it.
"""

import base64
import gzip
import hashlib
import io
import re
import tarfile
import time
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import IO, Any

import orjson
from sqlalchemy import Connection, MetaData, Table, exc, func, insert, select

from orthoscope.core.errors import (
    ConflictError,
    InvalidArgumentError,
    NotFoundError,
    UnavailableError,
)
from orthoscope.core.serving.endpoints import LARGE_MESSAGE
from orthoscope.records.store import parts
from orthoscope.records.store.blobs import Blobs
from orthoscope.records.store.database import Database, readable_format, stored_format, upgrade
from orthoscope.records.store.tables import cases

ROWS_AT_ONCE = 100
MAX_PASSES = 10
_VERSION_TABLE = "alembic_version"
_IMAGE = re.compile(r"images/([0-9a-f]{32}/[0-9a-f]{32})")


@dataclass(frozen=True)
class Contents:
    cases: int
    images: int
    lost: list[str]  # images that a case names and the store lacks, as CASE/IMAGE


def back_up(database: Database, blobs: Blobs, file: IO[bytes]) -> Contents:
    """The store may be in use. An image that is deleted meanwhile calls for a later moment."""
    archive, copied = _Writer(file), set[str]()

    def copy(keys: set[str]) -> set[str]:
        """Gives those that the store lacks."""
        for key in sorted(keys - copied):
            with suppress(NotFoundError):
                archive.add(f"images/{key}", blobs.get(key))
                copied.add(key)
        return keys - copied

    with database.snapshot() as connection:
        if not (version := readable_format(connection)):
            raise InvalidArgumentError(
                "There is no store to back up. Check --data-dir or ORTHOSCOPE_DATABASE_URL."
            )
        named = _named_images(connection)
    archive.add("format", version.encode())
    absent = copy(named)  # the long part, which holds no transaction open
    for passes_left in reversed(range(MAX_PASSES)):
        with database.snapshot() as connection:
            if stored_format(connection) != version:
                raise ConflictError("The store was migrated during the backup. Run it again.")
            named = _named_images(connection)
            absent_before, absent = absent, copy(named)
            if absent <= absent_before or not passes_left:
                _write_rows(connection, archive)
                count = _count(connection, cases)
                break
    archive.finish()
    return Contents(count, len(named - absent), sorted(absent))


def check(file: IO[bytes]) -> None:
    for _ in _members(file):
        pass


def restore(database: Database, blobs: Blobs, file: IO[bytes]) -> Contents:
    """Into a store without rows, wholly or not at all. Images that it already has are kept."""
    members, seen, written = _members(file), set[str](), set[str]()
    name, version = next(members)
    if name != "format" or not version.isdigit():
        raise _damaged()
    try:
        with database.writing() as connection:
            tables = _empty_schema(connection, version.decode())
            for name, data in members:
                if image := _IMAGE.fullmatch(name):
                    seen.add(image[1])
                    _put(blobs, image[1], data, written)
                else:
                    _insert(connection, tables, name, data)
            _advance_counters(connection, tables)
            upgrade(connection)
            named, count = _named_images(connection), _count(connection, cases)
            written -= named  # before the commit, which may succeed and yet seem to fail
    finally:  # all after a failure, and otherwise those that were deleted during the backup
        with suppress(UnavailableError):
            for key in written:
                blobs.delete(key)
    return Contents(count, len(named & seen), sorted(named - seen))


def _tables(connection: Connection) -> dict[str, Table]:
    """As the database has them, which may be an earlier format's. Parents come first."""
    found = MetaData()
    found.reflect(connection, only=lambda name, _: name in cases.metadata.tables)
    return {table.name: table for table in found.sorted_tables}


def _count(connection: Connection, table: Table) -> int:
    return connection.scalar(select(func.count()).select_from(table)) or 0


def _named_images(connection: Connection) -> set[str]:
    return {
        f"{case.id}/{image.id}"
        for case in parts.latest_images(connection, _tables(connection)["revisions"])
        for image in (*(film.image for film in case.films), *case.photos)
    }


def _write_rows(connection: Connection, archive: "_Writer") -> None:
    for name, table in _tables(connection).items():
        rows = connection.execute(select(table).execution_options(yield_per=ROWS_AT_ONCE))
        for number, some in enumerate(rows.partitions()):
            text = orjson.dumps([_plain(row._mapping) for row in some])
            archive.add(f"rows/{name}/{number}.json.gz", gzip.compress(text, 1))


def _plain(row: Any) -> dict[str, Any]:
    return {
        str(name): base64.b64encode(value).decode() if isinstance(value, bytes) else value
        for name, value in row.items()
    }


def _empty_schema(connection: Connection, version: str) -> dict[str, Table]:
    tables = _tables(connection)
    if tables and connection.dialect.name != "sqlite":  # a gateway may be running
        connection.exec_driver_sql(f"LOCK TABLE {', '.join(tables)} IN EXCLUSIVE MODE")
    if any(_count(connection, table) for table in tables.values()):
        raise InvalidArgumentError(
            "This store is in use: it has cases, keys or an audit trail. Restore into a new data "
            "folder or database."
        )
    if stored_format(connection) != version:
        for name in (*reversed(tables), _VERSION_TABLE):
            connection.exec_driver_sql(f"DROP TABLE IF EXISTS {name}")
    upgrade(connection, version)
    return _tables(connection)


def _put(blobs: Blobs, key: str, data: bytes, written: set[str]) -> None:
    try:
        present = blobs.get(key)
    except NotFoundError:
        written.add(key)
    else:
        if len(present) >= len(data):  # a key's content never changes
            return
        blobs.delete(key)  # half of it, from a restore that was killed
    blobs.put(key, data)


def _insert(connection: Connection, tables: dict[str, Table], name: str, data: bytes) -> None:
    try:
        table, rows = tables[name.split("/")[1]], orjson.loads(gzip.decompress(data))
        for column in (c.name for c in table.columns if c.type.python_type is bytes):
            for row in rows:
                row[column] = None if row[column] is None else base64.b64decode(row[column])
        connection.execute(insert(table), rows)
    except (LookupError, ValueError, OSError, EOFError, zlib.error, exc.IntegrityError) as error:
        raise _damaged() from error


def _advance_counters(connection: Connection, tables: dict[str, Table]) -> None:
    """Or PostgreSQL would number new rows from 1 again."""
    for name, table in tables.items():
        if connection.dialect.name != "sqlite" and (key := table.autoincrement_column) is not None:
            sequence = func.pg_get_serial_sequence(name, key.name)
            connection.execute(select(func.setval(sequence, func.max(key))))


class _Writer:
    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._digest = file, hashlib.sha256()

    def add(self, name: str, data: bytes) -> None:
        # TarFile would keep every member's header in memory.
        member = tarfile.TarInfo(name)
        member.size, member.mode, member.mtime = len(data), 0o600, int(time.time())
        self._file.writelines([member.tobuf(), data, bytes(-len(data) % tarfile.BLOCKSIZE)])
        self._digest.update(_fingerprint(name, data))

    def finish(self) -> None:
        self.add("sha256", self._digest.hexdigest().encode())
        self._file.write(bytes(2 * tarfile.BLOCKSIZE))
        self._file.flush()


def _members(file: IO[bytes]) -> Iterator[tuple[str, bytes]]:
    """Raises at the end, unless the digest is there and right."""
    digest = hashlib.sha256()
    with (
        suppress(tarfile.TarError, EOFError),
        tarfile.open(fileobj=file, mode="r|*", bufsize=8 * io.DEFAULT_BUFFER_SIZE) as archive,
    ):
        while (member := archive.next()) and member.isfile() and member.size <= LARGE_MESSAGE:
            archive.members.clear()  # type: ignore[attr-defined]
            data = (archive.extractfile(member) or io.BytesIO()).read()
            if member.name == "sha256" and data == digest.hexdigest().encode():
                return
            digest.update(_fingerprint(member.name, data))
            yield member.name, data
    raise _damaged()


def _fingerprint(name: str, data: bytes) -> bytes:
    return name.encode(errors="replace") + hashlib.sha256(data).digest()


def _damaged() -> InvalidArgumentError:
    return InvalidArgumentError("This is not a whole backup: it is cut short, damaged, or not one.")
