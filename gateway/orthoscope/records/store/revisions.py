"""The rows of one revision of a case: writing them, and reading them back."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, bindparam, func, insert, select, update

from orthoscope.core.serving.calls import current_call
from orthoscope.records.store import audit, parts, tables, words
from orthoscope.records.store.database import now
from orthoscope.records.store.patients import OvertakenError
from orthoscope.records.store.tables import cases, patients, revisions
from orthoscope.v1 import cases_pb2 as pb

_READ = (
    select(
        revisions.c.remainder,
        revisions.c.part_keys,
        patients.c.document.label("record"),
        cases.c.revision.label("latest"),
    )
    .select_from(revisions.join(cases).join(patients))
    .where(
        cases.c.id == bindparam("case_id"),
        cases.c.tenant == bindparam("tenant"),
        revisions.c.number == func.coalesce(bindparam("number"), cases.c.revision),
    )
)
_INDEXED = select(cases.c.record_id, cases.c.search_text).where(cases.c.id == bindparam("case_id"))
_ADVANCE = update(cases).where(
    cases.c.id == bindparam("case_id"),
    cases.c.tenant == bindparam("of_tenant"),
    cases.c.revision == bindparam("loaded_at"),
)


@dataclass(frozen=True)
class Receipt:
    """What a repeated request is known by."""

    key: str
    digest: str


@dataclass(frozen=True)
class Written:
    contents: parts.Contents
    changes_search: bool  # whether its patient is now found by other words


def read(
    connection: Connection, case_id: str, number: int = 0, recent: parts.RecentParts | None = None
) -> pb.Case | None:
    """The latest if `number` is 0, with its patient's record. None if the tenant has no such."""
    tenant = current_call.get().caller.tenant
    wanted = {"case_id": case_id, "tenant": tenant, "number": number or None}
    if (row := connection.execute(_READ, wanted).first()) is None:
        return None
    keys = parts.keys_in(row.part_keys)
    contents = parts.fetch(connection, case_id, keys, recent.of(case_id) if recent else {})
    if contents is None:
        return None
    case = parts.joined(row.remainder, keys, contents)
    case.record.ParseFromString(row.record)
    if recent and case.revision == row.latest:
        recent.keep(case_id, contents)
    return case


def advance(case: pb.Case, keeps_approval: bool) -> None:
    """Makes the case its own next revision, by this caller."""
    call = current_call.get()
    case.revision += 1
    case.change.CopyFrom(
        pb.Revision(
            number=case.revision,
            time=now(),
            action=call.method,
            author_id=call.caller.id,
            author_name=call.caller.name,
        )
    )
    case.create_time = case.create_time or case.change.time
    if case.change.action == "ApproveCase":
        by = {"approver_id": case.change.author_id, "approver_name": case.change.author_name}
        case.approval.CopyFrom(pb.Approval(time=case.change.time, **by))
    elif not keeps_approval:
        case.ClearField("approval")


def write(
    connection: Connection, case: pb.Case, receipt: Receipt | None, stored: parts.Contents
) -> Written:
    """`stored` are parts that the case is known to have already."""
    changes_search = _write_summary(connection, case)
    keys, contents = parts.cut(case, stored)
    parts.store(connection, case.id, contents, stored)
    revision = {
        "case_id": case.id,
        "number": case.revision,
        "change": case.change.SerializeToString(),
        "remainder": parts.remainder_of(case),
        "part_keys": b"".join(keys),
        "request_key": receipt and receipt.key,
        "request_digest": receipt and receipt.digest,
    }
    connection.execute(insert(revisions), revision)
    audit.record(connection, case.id, case.revision)
    return Written(contents, changes_search)


def _write_summary(connection: Connection, case: pb.Case) -> bool:
    tenant, search_text = current_call.get().caller.tenant, words.text_of_case(case)
    summary: dict[str, Any] = {
        "revision": case.revision,
        "reference": case.reference,
        "search_text": search_text,
        "status": case.status,
        "record_id": case.record.id,
        "study_instance_uid": case.study.study_instance_uid or None,
        "approved": case.HasField("approval"),
        "approval": case.approval.SerializeToString() or None,
        "create_time": case.create_time,
        "update_time": case.change.time,
    }
    if case.revision == 1:
        connection.execute(insert(cases), {"id": case.id, "tenant": tenant, **summary})
        return bool(search_text)
    before = connection.execute(_INDEXED, {"case_id": case.id}).first()
    unchanged = {"case_id": case.id, "of_tenant": tenant, "loaded_at": case.revision - 1}
    if before is None or not connection.execute(_ADVANCE, unchanged | summary).rowcount:
        raise OvertakenError
    return (before.record_id, before.search_text) != (case.record.id, search_text)


def stored_bytes(connection: Connection, case_ids: Sequence[str]) -> int:
    """About how much of the database the cases take."""
    of_row = 256  # its small columns, and its entries in indexes
    columns = (revisions.c.remainder, revisions.c.part_keys, tables.parts.c.content)
    sizes = (
        select(func.sum(func.length(column) + of_row)).where(column.table.c.case_id.in_(case_ids))
        for column in columns
    )
    return sum(connection.scalar(size) or 0 for size in sizes)
