"""A case cut into parts, so that a revision stores only those that it changes.

A part is one film, one photo, one photo's assessment, or another large field of the case. It is
stored once for all of its case's revisions, and never shared with another case, so that deleting a
case erases all of it. Its key is its field's number in one byte, and then a digest of its content.
"""

import hashlib
import threading
import zlib
from collections import OrderedDict, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from sqlalchemy import Connection, Table, bindparam, null, select, update
from sqlalchemy.dialects import postgresql, sqlite

from orthoscope.core.errors import InvalidArgumentError
from orthoscope.core.files import MEGABYTE
from orthoscope.records.store.tables import cases, parts
from orthoscope.v1.cases_pb2 import Case

KEY_BYTES = 16
CASES_AT_ONCE = 100
MAX_RECENT_BYTES = 16 * MEGABYTE
_QUICKEST = 1  # of zlib's levels. The default makes a film only 6% smaller
_CUT_OUT = (
    "films",
    "photos",
    "assessed_photos",
    "crossbite",
    "findings",
    "study",
    "overrides",
    "model_crossbite",
)
WITH_IMAGES = (Case.FILMS_FIELD_NUMBER, Case.PHOTOS_FIELD_NUMBER)

Contents = Mapping[bytes, bytes]  # by key, not compressed

_SOME = select(parts.c.key, parts.c.content).where(
    parts.c.case_id == bindparam("case_id"), parts.c.key.in_(bindparam("keys", expanding=True))
)
_INSERT = {  # an edit may bring back a part that an earlier revision had
    "sqlite": sqlite.insert(parts).on_conflict_do_nothing(),
    "postgresql": postgresql.insert(parts).on_conflict_do_nothing(),
}


def remainder_of(case: Case) -> bytes:
    """All that is in no part, but for the patient's record, which has a row of its own."""
    kept = {
        field.name: value
        for field, value in case.ListFields()
        if field.name not in (*_CUT_OUT, "record")
    }
    return Case(**kept).SerializeToString()


def cut(case: Case, known: Contents) -> tuple[list[bytes], Contents]:
    """The parts' keys in order, and their contents. Only a part that is not `known` is hashed."""
    by_size = defaultdict(list)
    for key, content in known.items():
        by_size[key[0], len(content)].append(key)
    keys, contents = [], {}
    for number, content in _serialized(case):
        for key in by_size[number, len(content)]:
            if known[key] == content:
                break
        else:
            key = bytes([number]) + hashlib.sha256(content).digest()[: KEY_BYTES - 1]
        keys.append(key)
        contents[key] = content
    return keys, contents


def _serialized(case: Case) -> Iterator[tuple[int, bytes]]:
    for field, value in case.ListFields():
        if field.name in _CUT_OUT:
            for message in value if field.is_repeated else [value]:
                yield field.number, message.SerializeToString(deterministic=True)


def joined(remainder: bytes, keys: Sequence[bytes], contents: Contents) -> Case:
    """A revision of formats 1 to 3 has no parts, so its remainder is all of it."""
    case = Case.FromString(remainder)
    for key in keys:
        field = Case.DESCRIPTOR.fields_by_number[key[0]]
        value = getattr(case, field.name)
        message = value.add() if field.is_repeated else value
        message.SetInParent()  # it may be present and empty
        message.MergeFromString(contents[key])
    return case


def keys_in(listed: bytes | None) -> list[bytes]:
    listed = listed or b""
    return [listed[start : start + KEY_BYTES] for start in range(0, len(listed), KEY_BYTES)]


def fetch(
    connection: Connection, case_id: str, keys: Sequence[bytes], known: Contents
) -> Contents | None:
    """None if the case has been deleted since its keys were read."""
    contents = {key: known[key] for key in keys if key in known}
    if lacking := set(keys) - contents.keys():
        rows = connection.execute(_SOME, {"case_id": case_id, "keys": list(lacking)}).all()
        if len(rows) < len(lacking):
            return None
        contents |= {row.key: zlib.decompress(row.content) for row in rows}
    return contents


def latest_images(connection: Connection, revisions: Table) -> Iterator[Case]:
    """Every case's latest revision, with its films and photos and no other part.

    `revisions` is that table as the database has it, which may be an earlier format's.
    """
    stored = revisions.c
    if "part_keys" in stored:
        query = select(stored.case_id, stored.remainder, stored.part_keys)
    else:  # formats 1 to 3
        query = select(stored.case_id, stored.document, null())
    query = query.where(stored.case_id == cases.c.id, stored.number == cases.c.revision)
    rows = connection.execute(query.execution_options(yield_per=CASES_AT_ONCE))
    for case_id, remainder, listed in rows:
        keys = [key for key in keys_in(listed) if key[0] in WITH_IMAGES]
        if (contents := fetch(connection, case_id, keys, {})) is None:
            raise InvalidArgumentError(f"The database is damaged: case {case_id} is not whole.")
        yield joined(remainder, keys, contents)


def store(connection: Connection, case_id: str, contents: Contents, known: Contents) -> None:
    rows = [
        {"case_id": case_id, "key": key, "content": zlib.compress(content, _QUICKEST)}
        for key, content in contents.items()
        if key not in known
    ]
    if rows:
        connection.execute(_INSERT[connection.dialect.name], rows)


def erase_header(connection: Connection, case_id: str, image_id: str) -> None:
    """From every revision that had the image. Its parts keep their keys: it never comes back."""
    of_case = parts.c.case_id == case_id
    for key in connection.scalars(select(parts.c.key).where(of_case)).all():
        if key[0] not in WITH_IMAGES:
            continue
        alone = joined(b"", [key], fetch(connection, case_id, [key], {}) or {})
        image = alone.films[0].image if alone.films else alone.photos[0]
        if image.id == image_id and image.header.identity.ListFields():
            image.ClearField("header")
            [(_, content)] = _serialized(alone)
            this = update(parts).where(of_case, parts.c.key == key)
            connection.execute(this.values(content=zlib.compress(content, _QUICKEST)))


class RecentParts:
    """The stored parts of the cases last worked on.

    A revision's keys always come from the database, so another gateway's edit is never missed.
    """

    def __init__(self) -> None:
        self._by_case: OrderedDict[str, Contents] = OrderedDict()
        self._bytes, self._lock = 0, threading.Lock()

    def of(self, case_id: str) -> Contents:
        return self._by_case.get(case_id, {})

    def keep(self, case_id: str, contents: Contents) -> None:
        with self._lock:
            self._bytes += _size(contents) - _size(self._by_case.pop(case_id, {}))
            if contents:
                self._by_case[case_id] = contents
            while self._bytes > MAX_RECENT_BYTES:
                _, oldest = self._by_case.popitem(last=False)
                self._bytes -= _size(oldest)

    def forget(self, case_id: str) -> None:
        self.keep(case_id, {})


def _size(contents: Contents) -> int:
    overhead = 256  # about what Python takes to hold one
    return sum(map(len, contents.values())) + overhead * len(contents)
