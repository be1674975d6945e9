"""Cases, as unchanging revisions. Every query here is confined to the caller's tenant."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from copy import deepcopy
from dataclasses import dataclass
from typing import Protocol

from sqlalchemy import ColumnElement, Connection, delete, exc, select

from orthoscope.core import memory
from orthoscope.core.errors import ConflictError, NotFoundError
from orthoscope.core.serving.calls import current_call
from orthoscope.records.store import (
    audit,
    exercise_films,
    files,
    history,
    litter,
    parts,
    patients,
    revisions,
    search,
    tables,
)
from orthoscope.records.store.blobs import Blobs
from orthoscope.records.store.database import Database
from orthoscope.records.store.pages import page
from orthoscope.records.store.patients import OvertakenError as OvertakenError
from orthoscope.records.store.revisions import Receipt as Receipt
from orthoscope.records.store.tables import cases
from orthoscope.v1 import cases_pb2 as pb
from orthoscope.v1.identity_pb2 import PatientRecord


class Outbox(Protocol):
    """Queues what a revision sends."""

    def add(self, connection: Connection, case: pb.Case) -> None: ...

    def withdraw(self, connection: Connection, case_id: str) -> None:
        """The case is about to be deleted, in this transaction."""

    def committed(self) -> None: ...


@dataclass
class Change:
    """All that one transaction saves. Each case is saved with its patient's record."""

    cases: list[pb.Case]  # a receipt is the first one's
    record: PatientRecord | None = None  # one that is changed as a whole, with or without cases
    absorbed: PatientRecord | None = None  # one whose cases are now another's
    opening_key: str = ""  # only one new record can have it
    added: str = ""  # an image that was uploaded for the first case
    removed: tuple[str, str] | None = None  # a case, and an image that it drops
    keeps_approval: bool = False  # for a change that leaves an approved case's values alone


def _ours() -> ColumnElement[bool]:
    return cases.c.tenant == current_call.get().caller.tenant


def _no_case() -> NotFoundError:
    return NotFoundError("There is no such case.")


class Cases:
    """Whatever changes a case first locks its patient's row, and several in order of id.

    So on PostgreSQL two changes never wait for each other, and no case outlives its patient.
    """

    def __init__(self, database: Database, blobs: Blobs, outbox: Outbox | None) -> None:
        """Only a reader may do without an `outbox`."""
        self._database, self._blobs, self._outbox = database, blobs, outbox
        self.patients = patients.Patients(database)
        self.litter, self._recent = litter.Litter(database, blobs), parts.RecentParts()

    def load(self, case_id: str, revision: int = 0) -> pb.Case:
        """For a change, which is audited when it is saved."""
        with self._database.reading() as connection:
            case = revisions.read(connection, case_id, revision, self._recent)
        if case is None:
            raise NotFoundError("There is no such case or revision.") if revision else _no_case()
        return case

    def check_exists(self, case_id: str) -> None:
        if not self._ids(cases.c.id == case_id):
            raise _no_case()

    def latest_revision(self, case_id: str) -> int:
        query = select(cases.c.revision).where(cases.c.id == case_id, _ours())
        with self._database.reading() as connection:
            revision: int | None = connection.scalar(query)
        if revision is None:
            raise _no_case()
        return revision

    def ids_of(self, record_id: str) -> Sequence[str]:
        """A patient's cases, oldest first."""
        return self._ids(cases.c.record_id == record_id)

    def ids_of_study(self, study_instance_uid: str) -> Sequence[str]:
        return self._ids(cases.c.study_instance_uid == study_instance_uid)

    def ids_holding(self, sha256: str) -> Sequence[str]:
        return self._ids(cases.c.id.in_(files.cases_holding(sha256)))

    def _ids(self, condition: ColumnElement[bool]) -> Sequence[str]:
        # With the tenant in the query, a planner may prefer to walk all of the tenant's cases.
        query = select(cases.c.id, cases.c.tenant).where(condition).order_by(cases.c.id)
        tenant = current_call.get().caller.tenant
        with self._database.reading() as connection:
            return [row.id for row in connection.execute(query) if row.tenant == tenant]

    def read(self, case_id: str, revision: int = 0) -> pb.Case:
        """For the caller's eyes: nothing is given unless the trail records it."""
        case = self.load(case_id, revision)
        self.record_reading(case.id, case.revision)
        return case

    def earlier(self, key: str) -> tuple[pb.Case, str] | None:
        """What the request with this receipt key made, and that request's digest."""
        made = tables.revisions.c
        query = select(cases.c.id, made.number, made.request_digest).join(tables.revisions)
        query = query.where(made.request_key == key, _ours())
        with self._database.reading() as connection:
            row = connection.execute(query).first()
        return (self.read(row.id, row.number), row.request_digest) if row else None

    def save(self, change: Change, receipt: Receipt | None = None) -> None:
        """Makes each case the revision after the one that it was loaded at."""
        assert self._outbox
        current_call.get().time_left()
        # Deleting an image makes room, so it goes on when the disk is full.
        if change.removed and not change.added:
            transaction = self._database.writing(change.cases[0].ByteSize())
        else:
            transaction = self._database.adding()
        try:
            with transaction as connection:
                stored = self._write(connection, change, receipt)
        except exc.IntegrityError as error:
            raise OvertakenError from error
        for case_id, contents in stored.items():
            self._recent.keep(case_id, contents)
        self._outbox.committed()
        if change.removed:
            self.sweep()

    def _write(
        self, connection: Connection, change: Change, receipt: Receipt | None
    ) -> dict[str, parts.Contents]:
        """Gives each case's parts."""
        assert self._outbox
        records = {case.record.id: deepcopy(case.record) for case in change.cases}
        if change.record is not None:
            records[change.record.id] = change.record
        to_index = _write_records(connection, change, records)
        stored = {}
        for place, case in enumerate(change.cases):
            revisions.advance(case, change.keeps_approval)
            case.record.CopyFrom(records[case.record.id])
            known = self._recent.of(case.id)
            written = revisions.write(connection, case, None if place else receipt, known)
            stored[case.id] = written.contents
            if written.changes_search:
                to_index.add(case.record.id)
            self._outbox.add(connection, case)
        for record_id in to_index:
            search.index(connection, records[record_id])
        if change.record is not None:
            audit.record(connection, record_id=change.record.id)
        if change.absorbed is not None:
            patients.remove(connection, change.absorbed.id)
            audit.record(connection, record_id=change.absorbed.id)
        if change.added:
            litter.claim(connection, f"{change.cases[0].id}/{change.added}")
            files.add(connection, change.cases[0], change.added)
        if change.removed:
            files.remove(connection, *change.removed)
            if change.added:
                exercise_films.move(connection, *change.removed, change.cases[0].id, change.added)
            else:
                exercise_films.erase(connection, *change.removed)
            litter.discard(connection, "/".join(change.removed))
            if len(records) > 1:  # it is another patient's, and deleting them must erase their name
                parts.erase_header(connection, *change.removed)
        return stored

    def uploading(self, case_id: str, image_id: str, data: bytes) -> AbstractContextManager[None]:
        """Stores a file, and deletes it afterwards unless `save` has claimed it."""
        return self.litter.uploading(f"{case_id}/{image_id}", data)

    def image(self, case: pb.Case, image: pb.Image) -> bytes:
        memory.reserve_file(image.size_bytes)
        return self._blobs.get(f"{case.id}/{image.id}")

    def delete(self, case_id: str, only_at: int | None = None) -> None:
        """A patient who was opened for a case, and whom nobody has edited, goes with the last.

        With `only_at`, a case that has moved on from that revision stays.
        """
        with self._deleting([case_id]) as connection:
            record = _lock_patient_of(connection, case_id)
            revision = connection.scalar(select(cases.c.revision).where(cases.c.id == case_id))
            if only_at not in (None, revision):
                raise ConflictError("Someone else has changed the case.")
            self._erase(connection, case_id)
            others = select(cases.c.id).where(cases.c.record_id == record.id).limit(1)
            if record.implicit and not connection.scalar(others):
                patients.remove(connection, record.id)
            else:
                search.index(connection, record)
        self.sweep(scrub=True)

    def delete_patient(self, record_id: str) -> None:
        with self._deleting(self.ids_of(record_id)) as connection:
            if patients.lock(connection, record_id) is None:
                raise patients.no_patient()
            theirs = select(cases.c.id).where(cases.c.record_id == record_id).order_by(cases.c.id)
            for case_id in connection.scalars(theirs).all():
                self._erase(connection, case_id)
            patients.remove(connection, record_id)
            audit.record(connection, record_id=record_id)
        self._database.rewrite()
        self.sweep(scrub=True)

    @contextmanager
    def _deleting(self, case_ids: Sequence[str]) -> Iterator[Connection]:
        with self._database.reading() as connection:
            size = revisions.stored_bytes(connection, case_ids)
        # SQLite overwrites what it deletes, by way of its log and in whole pages.
        with self._database.writing(2 * size + search.BYTES_TO_DELETE) as connection:
            yield connection
        if self._outbox:
            self._outbox.committed()

    def _erase(self, connection: Connection, case_id: str) -> None:
        if self._outbox:
            self._outbox.withdraw(connection, case_id)
        audit.record(connection, case_id)
        exercise_films.erase(connection, case_id)
        connection.execute(delete(cases).where(cases.c.id == case_id))
        litter.discard(connection, f"{case_id}/")
        self._recent.forget(case_id)

    def sweep(self, scrub: bool = False) -> None:
        self.litter.sweep(scrub)

    def list(self, request: pb.ListCasesRequest) -> pb.ListCasesResponse:
        query = select(*patients.SUMMARY_COLUMNS).where(*search.cases_matching(request.search))
        query = query.where(_ours())
        if request.reference:
            query = query.where(cases.c.reference == request.reference)
        if request.record_id:
            query = query.where(cases.c.record_id == request.record_id)
        is_narrow = request.reference or request.record_id
        if request.status:
            # The sum keeps SQLite from choosing the status's far wider index.
            status = cases.c.status + 0 if is_narrow else cases.c.status
            query = query.where(status == request.status)
        if request.HasField("approved"):
            approved = cases.c.approved == request.approved
            query = query.where(approved.is_(True) if is_narrow else approved)  # likewise
        with self._database.reading() as connection:
            rows, token = page(connection, query, cases.c.id, request)
        self.record_reading()
        found = [patients.summary_of(row._asdict()) for row in rows]
        return pb.ListCasesResponse(cases=found, next_page_token=token)

    def revisions(
        self, request: pb.ListRevisionsRequest, compare: history.Compare
    ) -> pb.ListRevisionsResponse:
        self.read(request.case_id)  # it is the caller's, and the trail records it
        with self._database.reading() as connection:
            return history.listed(connection, request, compare)

    def record_reading(self, case_id: str = "", revision: int = 0) -> None:
        with self._database.writing() as connection:
            audit.record(connection, case_id, revision)


def _write_records(
    connection: Connection, change: Change, records: dict[str, PatientRecord]
) -> set[str]:
    """Locks each patient of the change. Gives the ids of those that it has changed."""
    opened_for = {case.record.id for case in change.cases if not case.revision}
    absorbed = {} if change.absorbed is None else {change.absorbed.id: change.absorbed}
    changed = set()
    for record_id in sorted(records | absorbed):
        if record_id in absorbed:
            patients.hold(connection, absorbed[record_id])
        elif patients.save(
            connection, records[record_id], record_id in opened_for, change.opening_key
        ):
            changed.add(record_id)
    return changed


def _lock_patient_of(connection: Connection, case_id: str) -> PatientRecord:
    """A record that ends meanwhile has either taken the case along, or given it to another."""
    owner = select(cases.c.record_id).where(cases.c.id == case_id, _ours())
    while record_id := connection.scalar(owner):
        record = patients.lock(connection, record_id)
        if record is not None and connection.scalar(owner) == record_id:
            return record
    raise _no_case()
