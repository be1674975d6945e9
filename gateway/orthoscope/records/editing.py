"""Loading a case to change it, and saving the change once however often it is asked for."""

from collections.abc import Callable, Collection
from contextlib import suppress

from orthoscope.core.errors import (
    ConflictError,
    InvalidArgumentError,
    NotFoundError,
    OverloadedError,
    UnreadableImageError,
)
from orthoscope.core.identity import complete, differences
from orthoscope.core.imaging.provenance import read_provenance
from orthoscope.core.serving.calls import current_call
from orthoscope.records import ownership
from orthoscope.records.images import images_of
from orthoscope.records.store.cases import Cases, Change, OvertakenError, Receipt
from orthoscope.v1 import cases_pb2 as pb
from orthoscope.v1.identity_pb2 import PatientRecord

MAX_ATTEMPTS = 40  # at changing what others are changing as well


class Editor:
    def __init__(self, cases: Cases) -> None:
        self._cases = cases

    def load(self, case_id: str, revision: int = 0) -> pb.Case:
        """With every image's header, which an earlier store did not keep."""
        case = self._cases.load(case_id, revision)
        self._read_headers(case)
        if case.record.headers_unread:
            self.learn_from_headers(case.record)
        return case

    def editable(self, case_id: str, base_revision: int) -> pb.Case:
        case = self.load(case_id)
        if not base_revision:
            raise InvalidArgumentError("Give base_revision: the revision that you are editing.")
        if base_revision != case.revision:
            raise ConflictError(
                f"The case is at revision {case.revision}, not {base_revision}: someone else has "
                "changed it. Get it again, and redo your change."
            )
        return case

    def cases_of(self, record: PatientRecord, but: Collection[str] = ()) -> list[pb.Case]:
        """Oldest first, each with this copy of the record."""
        cases = []
        for case_id in self._cases.ids_of(record.id):
            if case_id not in but:
                with suppress(NotFoundError):  # it has just been deleted
                    cases.append(self._cases.load(case_id))
        for case in cases:
            self._read_headers(case)
            case.record.CopyFrom(record)
        return cases

    def learn_from_headers(self, record: PatientRecord) -> None:
        """For a record of an earlier store. Its study says whose it is, or else its first image."""
        if not record.headers_unread:
            return
        cases = self.cases_of(record)
        complete(record.stated, record.identity)
        for case in cases:
            of_study = {instance.image_id for instance in case.study.instances}
            for image in images_of(case):
                if image.id in of_study and not differences(record.stated, image.header.identity):
                    complete(record.stated, image.header.identity)
        for case in cases:
            ownership.learn(record, case)
        record.headers_unread = False

    def commit(self, receipt: Receipt | None, plan: Callable[[], Change | pb.Case]) -> pb.Case:
        """Plans and saves, again if another request got there first. Gives the change's first case.

        A plan that finds nothing to change gives the case as it is.
        """
        for _ in range(MAX_ATTEMPTS):
            if earlier := self.repeated(receipt):
                return earlier
            try:
                change = plan()
            except (ConflictError, NotFoundError):  # perhaps through this request's own twin
                if earlier := self.repeated(receipt):
                    return earlier
                raise
            if isinstance(change, pb.Case):
                return self._cases.read(change.id)
            with suppress(OvertakenError):
                self.save(change, receipt)
                return change.cases[0]
        raise crowded()

    def save(self, change: Change, receipt: Receipt | None = None) -> None:
        """Raises OvertakenError if another request changed any part of it first."""
        for case in change.cases:
            case.status = status_of(case)
        self._cases.save(change, receipt)

    def repeated(self, receipt: Receipt | None) -> pb.Case | None:
        if not (receipt and (earlier := self._cases.earlier(receipt.key))):
            return None
        case, digest = earlier
        if digest != receipt.digest:
            raise ConflictError("That request_id was used for another request. Make a new one.")
        current_call.get().repeated = True
        return case

    def _read_headers(self, case: pb.Case) -> None:
        _keep_typed_age(case)
        for image in images_of(case):
            if image.HasField("header"):
                continue
            header = pb.ImageHeader()
            if image.media_type == "application/dicom":
                with suppress(NotFoundError, UnreadableImageError):  # it then names nobody
                    header = read_provenance(self._cases.image(case, image))
            image.header.CopyFrom(header)
            image.header.SetInParent()
            image.date = header.date


def _keep_typed_age(case: pb.Case) -> None:
    """In an earlier store a case's age overrode its films'. It stays, if they are of one age."""
    earlier = [film for film in case.films if not film.image.HasField("header")]
    aged = [film for film in earlier if film.detection.patient.age_years]
    if case.patient.age_years and len({f.detection.patient.age_years for f in earlier}) == 1:
        for film in aged:
            film.image.age_years = case.patient.age_years


def crowded() -> OverloadedError:
    return OverloadedError("Too many requests are changing this patient. Try again in a second.")


def status_of(case: pb.Case) -> pb.CaseStatus:
    if case.missing or any(film.analysis.missing or film.HasField("error") for film in case.films):
        return pb.CASE_STATUS_INCOMPLETE
    return pb.CASE_STATUS_ANALYZED if case.films or case.photos else pb.CASE_STATUS_EMPTY
