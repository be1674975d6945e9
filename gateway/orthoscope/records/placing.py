"""Which case an image joins. One that has to be opened is saved only together with the image."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import combinations

from orthoscope.core.errors import NotFoundError, PatientUnknownError
from orthoscope.core.identity import complete, differences, real_id, same_issuer
from orthoscope.core.serving.calls import current_call
from orthoscope.records import ownership
from orthoscope.records.editing import Editor
from orthoscope.records.images import images_of
from orthoscope.records.patients import check_room
from orthoscope.records.store.cases import Cases, Change
from orthoscope.records.store.ids import new_id
from orthoscope.v1.cases_pb2 import Case, Image, Study
from orthoscope.v1.identity_pb2 import Identity, PatientRecord


@dataclass(frozen=True)
class ToCase:
    case_id: str


@dataclass(frozen=True)
class ToPatient:
    """Their case of the image's date. With no record named, the header finds or opens one."""

    record_id: str = ""
    or_anyone_new: bool = False  # whether a header with no real ID opens a record too
    undated_case_id: str = ""  # the case of theirs that an image with no date joins


@dataclass(frozen=True)
class ToNewPatient:
    identity: Identity
    reference: str


@dataclass(frozen=True)
class ToStudy:
    """The case of a DICOM study, which holds the one instance that is arriving."""

    study: Study


Destination = ToCase | ToPatient | ToNewPatient | ToStudy


class Placing:
    """Of one image. However often it is tried, a case that it opens has the same id."""

    def __init__(self, cases: Cases, editor: Editor, image: Image) -> None:
        self._cases, self._editor, self._image = cases, editor, image
        self._identity, self._new_case_id = image.header.identity, new_id()
        self._left: Case | None = None

    def find(self, to: Destination, left: Case | None = None) -> Change:
        """`left` is the case that the image is being moved from, as it is without the image."""
        self._left = left
        if isinstance(to, ToCase):
            case = self._editor.load(to.case_id)
            self._bring_up_to_date(case.record)
            return Change([case])
        if isinstance(to, ToStudy):
            return self._for_study(to.study)
        if isinstance(to, ToNewPatient):
            return self._for_new_patient(to)
        if not self._image.date and to.undated_case_id in self._ids_of(to):
            return self.find(ToCase(to.undated_case_id), left)
        if to.record_id:
            record = self._cases.patients.load(to.record_id)
            self._bring_up_to_date(record)
            return Change([self._visit(record)])
        if not (real_id(self._identity) or to.or_anyone_new):
            raise PatientUnknownError(
                "The file does not say whose it is: it has no DICOM header with a real patient ID. "
                "Name its patient or its case."
            )
        record, key = self._patient(self._new_case_id)
        return Change([self._visit(record)], opening_key=key)

    def of_file(self) -> Case | None:
        """The oldest case, of any patient, that holds this very file."""
        for case_id in self._cases.ids_holding(self._image.sha256):
            with suppress(NotFoundError):  # it has just been deleted
                return self._editor.load(case_id)
        return None

    def _ids_of(self, to: ToPatient) -> Sequence[str]:
        return self._cases.ids_of(to.record_id) if to.undated_case_id else ()

    def _for_new_patient(self, to: ToNewPatient) -> Change:
        # The key is read first: if a twin opens a patient for this file later, saving then fails.
        key = self._unused_key(self._image.sha256)
        if case := self.of_file():
            return Change([case])
        record = PatientRecord(id=new_id(), stated=to.identity, implicit=not to.identity.ByteSize())
        ownership.derive_identity(record)
        case = self._opened(record)
        case.reference = to.reference
        return Change([case], opening_key=key)

    def of_study(self, study: Study) -> Case | None:
        """Some software gives two patients one study UID, and they must not share a case."""
        for case_id in self._cases.ids_of_study(study.study_instance_uid):
            with suppress(NotFoundError):  # it has just been deleted
                if self._shares_the_study(case := self._editor.load(case_id)):
                    return case
        return None

    def _shares_the_study(self, case: Case) -> bool:
        of_study = Identity(
            patient_id=case.study.patient_id[:64], issuer=case.study.issuer_of_patient_id[:64]
        )
        same_id = real_id(of_study) == real_id(self._identity) and same_issuer(
            of_study, self._identity
        )
        return same_id and not ownership.contradictions_in(case, self._identity)

    def _for_study(self, study: Study) -> Change:
        # The patient is read first: if a twin opens the study's case later, saving then fails.
        record, key = self._patient(study.study_instance_uid)
        if case := self.of_study(study):
            return Change([case])
        record.known_to_pacs = bool(real_id(self._identity))
        case = self._opened(record)
        case.reference = _reference(self._identity, study.accession_number)
        case.study.CopyFrom(study)
        case.study.ClearField("instances")
        return Change([case], opening_key=key)

    def _patient(self, occasion: str) -> tuple[PatientRecord, str]:
        """The header's patient; or a new one, with a key that only one request can open."""
        key = self._unused_key(real_id(self._identity) or occasion)
        holders = self._cases.patients.with_id(real_id(self._identity))
        for record in holders:
            self._bring_up_to_date(record)
        fitting = [record for record in holders if ownership.is_found_by(record, self._identity)]
        opened = PatientRecord(id=new_id(), implicit=True)
        complete(opened.stated, self._identity)
        ownership.derive_identity(opened)
        if any(differences(a.identity, b.identity) for a, b in combinations(fitting, 2)):
            # Siblings share this ID, and the header says too little to tell which one it is.
            fitting = [record for record in fitting if record.identity == opened.identity]
        return (fitting[0], "") if fitting else (opened, key)

    def _unused_key(self, name: str) -> str:
        """Requests that open a patient for one ID, or one study, at once all get the same."""
        key = f"{current_call.get().caller.tenant}\0opening\0{name}"
        while self._cases.patients.opened_by(key := hashlib.sha256(key.encode()).hexdigest()):
            pass
        return key

    def _bring_up_to_date(self, record: PatientRecord) -> None:
        if self._left is not None and self._left.record.id == record.id:
            record.CopyFrom(self._left.record)
        self._editor.learn_from_headers(record)

    def _visit(self, record: PatientRecord) -> Case:
        """The case that holds this very file, or else the latest unapproved one of its day."""
        left = [] if self._left is None else [self._left.id]
        cases = self._editor.cases_of(record, but=left) if record.revision else []
        for case in () if left else cases:
            if any(image.sha256 == self._image.sha256 for image in images_of(case)):
                return case
        for case in reversed(cases):
            same_day = any(image.date == self._image.date != "" for image in images_of(case))
            if same_day and not case.HasField("approval"):
                return case
        opened = self._opened(record)
        if sex := ownership.typed_sex(record, cases):
            opened.patient.sex = sex
        return opened

    def _opened(self, record: PatientRecord) -> Case:
        check_room(self._cases, record.id)
        return Case(id=self._new_case_id, record=record)


def _reference(identity: Identity, accession_number: str) -> str:
    """Such as "Doe, Jane (1042)"."""
    name, number = identity.name[:130], (identity.patient_id or accession_number)[:64]
    return f"{name} ({number})" if name and number else name or number
