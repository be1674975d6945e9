"""One instance joining the case of its study, which is opened only once the image is accepted."""

import hashlib
import re
from collections.abc import Callable

from pydicom import Dataset

from orthoscope.core.errors import NotACephalogramError, UnavailableError
from orthoscope.core.serving.calls import current_call
from orthoscope.gateway.cases import CaseService
from orthoscope.gateway.dicom import header as dicom
from orthoscope.gateway.store.cases import Cases, Receipt, new_id
from orthoscope.gateway.workflow import Workflow
from orthoscope.v1 import cases_pb2 as pb
from orthoscope.v1.crossbite_pb2 import PHOTO_VIEW_NOT_INTRAORAL

NOT_A_FILM = "It is not a lateral cephalogram."
NOT_A_PHOTO = "It is not an intraoral photograph."


class NotWantedError(Exception):
    """The message says why."""


class _AlreadyThereError(Exception):
    pass


def study_receipt(header: Dataset) -> Receipt:
    """Some software gives two patients one study UID, and they must not share a case."""
    patient = [dicom.text(header, keyword) for keyword in ("PatientID", "IssuerOfPatientID")]
    name = "" if patient[0] else dicom.text(header, "PatientName")
    study = dicom.uid_of(header, "StudyInstanceUID")
    key = "\0".join([current_call.get().caller.tenant, "study", study, *patient, name])
    return Receipt(hashlib.sha256(key.encode()).hexdigest(), "study")


def _reference(header: Dataset) -> str:
    """Such as "Doe, Jane (1042)"."""
    spelling = next(filter(None, dicom.text(header, "PatientName").split("=")), "")
    family, _, rest = spelling.partition("^")
    name = ", ".join(filter(None, [family.strip(), re.sub(r"\^+", " ", rest).strip()]))[:130]
    number = (dicom.text(header, "PatientID") or dicom.text(header, "AccessionNumber"))[:64]
    return f"{name} ({number})" if name and number else name or number


class Joining(CaseService):
    """It adds the image as any caller does, and notes the instance in the same revision."""

    def __init__(self, cases: Cases, workflow: Workflow, header: Dataset, sender: str) -> None:
        super().__init__(cases, workflow)
        self._header, self._study = header, dicom.study_of(header)
        self._instance = self._study.instances.pop()
        self._instance.sender = sender
        self._receipt, self._unsure = study_receipt(header), False
        self.case_id = cases.made_by(self._receipt.key)
        self.image_id = ""

    def join(self, data: bytes) -> pb.Case | None:
        """None if the instance has joined before."""
        kind = self._instance.sop_class_uid
        # A Secondary Capture in colour may be either, and only the two services can tell.
        self._unsure = kind in dicom.FILM_CLASSES & dicom.PHOTO_CLASSES and not dicom.is_grey(
            self._header
        )
        try:
            if self.case_id:
                self._check_new(self._cases.load(self.case_id))
            if self._unsure or kind not in dicom.FILM_CLASSES:
                try:
                    return self.AddPhoto(pb.AddPhotoRequest(image=data))
                except NotWantedError:
                    if not self._unsure:
                        raise
                self._workflow.detect(data)
            return self.AddFilm(pb.AddFilmRequest(image=data))
        except NotACephalogramError:
            raise NotWantedError(f"{NOT_A_FILM} {NOT_A_PHOTO * self._unsure}".strip()) from None
        except _AlreadyThereError:
            return None

    def _add(
        self,
        request: pb.AddFilmRequest | pb.AddPhotoRequest,
        inspect: Callable[[bytes], object],
        attach: Callable[[pb.Case, pb.Image], None],
    ) -> pb.Case:
        inspect(request.image)
        if isinstance(request, pb.AddPhotoRequest):
            attach(alone := pb.Case(), pb.Image())
            self._check_intraoral(alone)
        self.case_id = request.case_id = self.case_id or self._commit(self._receipt, self._open).id

        def note(case: pb.Case, image: pb.Image) -> None:
            self._check_new(case)
            attach(case, image)
            self.image_id = self._instance.image_id = image.id
            case.study.instances.append(self._instance)

        return super()._add(request, lambda _: None, note)

    def _open(self) -> pb.Case:
        # Age and sex are left to each film's header, as the case's would override them.
        return pb.Case(id=new_id(), reference=_reference(self._header), study=self._study)

    def _check_new(self, case: pb.Case) -> None:
        for known in case.study.instances:
            if known.sop_instance_uid == self._instance.sop_instance_uid:
                self.image_id = known.image_id
                raise _AlreadyThereError

    def _check_intraoral(self, alone: pb.Case) -> None:
        views = [entry.assessment.view for entry in alone.assessed_photos]
        if self._unsure and not views:
            raise UnavailableError("The crossbite service is down. Send it again later.")
        if PHOTO_VIEW_NOT_INTRAORAL in views or (self._unsure and not any(views)):
            raise NotWantedError(NOT_A_PHOTO)
