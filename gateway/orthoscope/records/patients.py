"""What each request does to a patient."""

import math
from collections.abc import Callable
from contextlib import suppress
from copy import deepcopy

from orthoscope.analysis.workflow import Workflow
from orthoscope.core.errors import (
    ConflictError,
    InvalidArgumentError,
    NotFoundError,
    UnavailableError,
)
from orthoscope.core.identity import check_identity, complete, differences, real_id, same_issuer
from orthoscope.core.limits import Range
from orthoscope.core.serving.calls import current_call
from orthoscope.records import ownership
from orthoscope.records.editing import MAX_ATTEMPTS, Editor, crowded
from orthoscope.records.film_analysis import FilmAnalysis
from orthoscope.records.images import check_dates, images_of
from orthoscope.records.other_cases import OtherCases
from orthoscope.records.receipts import receipt_of
from orthoscope.records.store.cases import Cases, Change, OvertakenError
from orthoscope.records.store.ids import new_id
from orthoscope.records.views import timeline_images
from orthoscope.v1 import patients_pb2 as pb
from orthoscope.v1.cases_pb2 import Case, ListCasesRequest
from orthoscope.v1.common_pb2 import Patient
from orthoscope.v1.identity_pb2 import Identity, Overruling, PatientRecord

MAX_CASES = 500
MAX_MERGED = 1000
_CASES = Range("The number of a patient's cases", 0, MAX_CASES)
_MERGED = Range("The number of records merged into one", 0, MAX_MERGED)


def check_room(cases: Cases, record_id: str) -> None:
    _CASES.check(len(cases.ids_of(record_id)) + 1)


class PatientService:
    def __init__(self, cases: Cases, workflow: Workflow) -> None:
        self._cases, self._patients, self._workflow = cases, cases.patients, workflow
        self._editor, self._films = Editor(cases), FilmAnalysis(cases, workflow)
        self._other_cases = OtherCases(cases, self._editor, self._films)

    def CreatePatient(self, request: pb.CreatePatientRequest) -> PatientRecord:
        check_identity(request.identity)
        self._workflow.check_norms(Patient(population=request.population), "")
        receipt = receipt_of(request)
        key = receipt.key if receipt else ""

        def create() -> Change | PatientRecord:
            if key and (earlier := self._patients.opened_by(key)):
                if differences(earlier.stated, request.identity):
                    raise ConflictError("That request_id was used for another patient.")
                current_call.get().repeated = True
                return earlier
            record = PatientRecord(
                id=new_id(), stated=request.identity, population=request.population
            )
            ownership.derive_identity(record)
            return Change([], record=record, opening_key=key)

        return self._commit(create)

    def GetPatient(self, request: pb.GetPatientRequest) -> PatientRecord:
        return self._patients.read(request.record_id)

    def ListPatients(self, request: pb.ListPatientsRequest) -> pb.ListPatientsResponse:
        return self._patients.list(request)

    def GetTimeline(self, request: pb.GetTimelineRequest) -> pb.Timeline:
        record = self._patients.read(request.record_id)
        listed = self._cases.list(ListCasesRequest(record_id=record.id, page_size=MAX_CASES))
        self._editor.learn_from_headers(record)
        images = [one for case in self._editor.cases_of(record) for one in timeline_images(case)]
        images.sort(
            key=lambda one: (one.image.date or "9999", one.age_years or math.inf, one.image.id)
        )
        return pb.Timeline(record=record, cases=listed.cases, images=images)

    def UpdatePatient(self, request: pb.UpdatePatientRequest) -> PatientRecord:
        check_identity(request.identity)

        def update() -> Change | PatientRecord:
            record = self._patients.load(request.record_id)
            if _has_all_of(record, request):  # as after a repeat
                return record
            if request.base_revision != record.revision:
                raise ConflictError(
                    f"The patient is at revision {record.revision}, not {request.base_revision}. "
                    "Get the record again, and redo your change."
                )
            cases = self._cases_of(record)
            _make_explicit(record)
            if request.HasField("identity"):
                _rename(record, request.identity, request.overrule_reason)
            if request.HasField("population") and request.population != record.population:
                self._workflow.check_norms(Patient(population=request.population), "")
                record.population = request.population
            return self._under(record, cases)

        return self._commit(update)

    def MergePatients(self, request: pb.MergePatientsRequest) -> PatientRecord:
        def merge() -> Change | PatientRecord:
            record = self._patients.load(request.record_id)
            if request.other_record_id in record.merged_ids:  # a repeat
                return record
            if request.other_record_id in ("", record.id):
                raise InvalidArgumentError("Choose another patient's record (`other_record_id`).")
            other = self._patients.load(request.other_record_id)
            cases = []
            for one in (record, other):
                cases += (theirs := self._cases_of(one))
                _make_explicit(one)
                if sex := ownership.typed_sex(one, theirs):
                    one.stated.sex = one.identity.sex = sex
            _CASES.check(len(cases))
            _absorb(record, other, request.overrule_reason)
            change = self._under(record, cases)
            change.absorbed = other
            return change

        return self._commit(merge)

    def DeletePatient(self, request: pb.DeletePatientRequest) -> pb.DeletePatientResponse:
        self._cases.delete_patient(request.record_id)
        return pb.DeletePatientResponse()

    def forget_deleted(self, record_id: str) -> None:
        """Takes out of the record what only the images of a deleted case said."""

        def forget() -> Change:
            record = self._patients.load(record_id)
            return self._under(record, self._cases_of(record))

        # The record may have gone with its last case, and deleting goes on when the disk is full.
        with suppress(NotFoundError, UnavailableError):
            self._commit(forget)

    def _cases_of(self, record: PatientRecord) -> list[Case]:
        """Each with the record as it was stored. The record itself forgets cases that are gone."""
        self._editor.learn_from_headers(record)
        cases = self._editor.cases_of(record)
        named = {case_id for header in record.headers for case_id in header.case_ids}
        for case_id in named - {case.id for case in cases}:
            ownership.learn(record, Case(id=case_id))
        return cases

    def _under(self, record: PatientRecord, cases: list[Case]) -> Change:
        """Each case that it touches gets a revision, so that its destinations learn of it."""
        ownership.check_size(record)
        touched = [case for case in cases if _as_shown(case.record) != _as_shown(record)]
        for case in touched:
            for image in images_of(case):
                check_dates(image, record)
        self._other_cases.put_under(record, touched)
        return Change(touched, record=record, keeps_approval=True)

    def _commit(self, plan: Callable[[], Change | PatientRecord]) -> PatientRecord:
        for _ in range(MAX_ATTEMPTS):
            change = plan()
            if isinstance(change, PatientRecord):
                return self._patients.read(change.id)
            assert change.record is not None
            with suppress(OvertakenError):
                self._editor.save(change)
                return change.record
        raise crowded()


def _as_shown(record: PatientRecord) -> tuple[object, ...]:
    """What a case takes from its record."""
    return record.id, record.identity, record.population, list(record.aliases)


def _has_all_of(record: PatientRecord, request: pb.UpdatePatientRequest) -> bool:
    same_identity = not request.HasField("identity") or request.identity == record.stated
    same_population = not request.HasField("population") or request.population == record.population
    return same_identity and same_population and not record.implicit


def _make_explicit(record: PatientRecord) -> None:
    """A person has now edited it, and the name that they saw stays."""
    record.implicit = False
    if record.stated.name:
        record.stated.name = record.identity.name


def _rename(record: PatientRecord, identity: Identity, reason: str) -> None:
    """Images that the new identity contradicts stay the patient's only if a person says why."""
    was = deepcopy(record.identity)
    record.stated.CopyFrom(identity)
    ownership.derive_identity(record)
    is_someone_else = bool(differences(was, record.identity))
    for header in ownership.headers_of(record):
        differing = differences(record.identity, header)
        if differing and (is_someone_else or not differences(was, header)):
            refusal = "The patient's images differ from that in {}."
            _add_alias(record, header, ownership.overruling(differing, reason, refusal))


def _absorb(record: PatientRecord, other: PatientRecord, reason: str) -> None:
    theirs = [h for h in ownership.headers_of(other) if not differences(other.identity, h)]
    found = [ownership.contradictions(record, one) for one in (other.identity, *theirs)]
    if differing := list(dict.fromkeys(part for parts in found for part in parts)):
        overruling = ownership.overruling(differing, reason, "The two patients differ in {}.")
        record.stated.CopyFrom(record.identity)  # a person has chosen it over the other
        _add_alias(record, other.identity, overruling)
    elif not differences(record.identity, other.identity):
        complete(record.stated, other.stated)
        has_own_id = not same_issuer(record.identity, other.identity)
        if has_own_id and real_id(record.identity) and real_id(other.identity):
            _add_alias(record, other.identity)  # so that studies with that ID still find them
    record.aliases.extend(alias for alias in other.aliases if alias not in record.aliases)
    for header in other.headers:
        same = (ours for ours in record.headers if ours.identity == header.identity)
        kept = next(same, None) or record.headers.add(identity=header.identity)
        kept.case_ids.extend(header.case_ids)
    record.merged_ids.extend([*other.merged_ids, other.id])
    _MERGED.check(len(record.merged_ids))
    record.population = record.population or other.population
    ownership.derive_identity(record)


def _add_alias(
    record: PatientRecord, identity: Identity, overruling: Overruling | None = None
) -> None:
    if overruling or all(alias.identity != identity for alias in record.aliases):
        record.aliases.add(identity=identity, overruling=overruling)
