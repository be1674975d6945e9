"""Files that a person drops. Each is sent once, and stored once."""

import hashlib
import re
from contextlib import suppress

from orthoscope.analysis import photos
from orthoscope.analysis.workflow import Workflow
from orthoscope.core import memory
from orthoscope.core.errors import (
    InvalidArgumentError,
    NotFoundError,
    UnavailableError,
    UnreadableImageError,
)
from orthoscope.core.identity import check_identity, real_id
from orthoscope.core.imaging import MAX_BYTES, read_film
from orthoscope.core.imaging.provenance import read_provenance
from orthoscope.core.serving.calls import current_call
from orthoscope.records.edits import REFERENCE_LENGTH
from orthoscope.records.inspection import CHOSEN
from orthoscope.records.intake import Intake, NewImage
from orthoscope.records.placing import Destination, ToCase, ToNewPatient, ToPatient
from orthoscope.records.receipts import receipt_of
from orthoscope.records.store.cases import Cases
from orthoscope.records.store.ids import new_id
from orthoscope.v1 import uploads_pb2 as pb
from orthoscope.v1.cases_pb2 import ImageDetails
from orthoscope.v1.crossbite_pb2 import PHOTO_VIEW_NOT_INTRAORAL, PHOTO_VIEW_UNSPECIFIED

_UPLOAD_ID = re.compile(r"[0-9a-f]{32}-(?P<size_bytes>[0-9]{1,10})")


class UploadService:
    def __init__(self, cases: Cases, workflow: Workflow) -> None:
        self._cases, self._workflow = cases, workflow
        self._intake = Intake(cases, workflow)

    def UploadImage(self, request: pb.UploadImageRequest) -> pb.Upload:
        to, receipt = self._destination(request), receipt_of(request)
        if earlier := self._intake.repeated(receipt):
            return pb.Upload(filed=earlier)
        data = self._waiting(request.upload_id) if request.upload_id else request.image
        filed = self._intake.held_anywhere(data)
        if filed is None:
            if to == ToPatient() and not real_id(read_provenance(data).identity):
                return self._let_wait(data, request.upload_id)
            details = ImageDetails(overrule_reason=request.overrule_reason)
            filed = self._intake.add(NewImage(data, CHOSEN, details), to, receipt)
        if request.upload_id:
            with suppress(UnavailableError):  # it goes within the hour anyway
                self._cases.litter.delete_if_unclaimed(_key(request.upload_id))
        return pb.Upload(filed=filed)

    def DeleteUpload(self, request: pb.DeleteUploadRequest) -> pb.DeleteUploadResponse:
        if not self._cases.litter.delete_if_unclaimed(_key(request.upload_id)):
            raise _not_waiting()
        return pb.DeleteUploadResponse()

    def _destination(self, request: pb.UploadImageRequest) -> Destination:
        is_new = request.HasField("new_patient")
        if sum(map(bool, (request.case_id, request.record_id, is_new))) > 1:
            raise InvalidArgumentError("Give only one of case_id, record_id and new_patient.")
        if request.case_id:
            self._cases.check_exists(request.case_id)
            return ToCase(request.case_id)
        if request.record_id:
            record = self._cases.patients.load(request.record_id)
            return ToPatient(record.id, undated_case_id=request.undated_case_id)
        if is_new:
            check_identity(request.new_patient.identity)
            REFERENCE_LENGTH.check(len(request.new_patient.reference))
            return ToNewPatient(request.new_patient.identity, request.new_patient.reference)
        return ToPatient()

    def _let_wait(self, data: bytes, upload_id: str) -> pb.Upload:
        is_photo = self._shows_a_mouth(data)
        if not upload_id:
            upload_id = f"{new_id()}-{len(data)}"  # so that memory is reserved before it is read
            self._cases.litter.put(_key(upload_id), data)
        return pb.Upload(upload_id=upload_id, is_photo=is_photo)

    def _shows_a_mouth(self, data: bytes) -> bool:
        """Raises for what is no image, so that nobody is asked whose that is."""
        try:
            seen = photos.assess(self._workflow.crossbite, data)
        except UnreadableImageError:
            read_film(data)  # a film needs no colours
            return False
        no_view = PHOTO_VIEW_UNSPECIFIED, PHOTO_VIEW_NOT_INTRAORAL
        return seen is not None and seen.view not in no_view

    def _waiting(self, upload_id: str) -> bytes:
        if not (parts := _UPLOAD_ID.fullmatch(upload_id)):
            raise _not_waiting()
        memory.reserve_file(min(int(parts["size_bytes"]), MAX_BYTES))
        try:
            return self._cases.litter.get(_key(upload_id))
        except NotFoundError:
            raise _not_waiting() from None


def _key(upload_id: str) -> str:
    """In the form CASE/IMAGE. It is made from the caller too, so nobody else reaches the file."""
    caller = current_call.get().caller
    owner, file = (
        hashlib.sha256(name.encode()).hexdigest()[:32]
        for name in (f"{caller.tenant}\0{caller.id}", upload_id)
    )
    return f"{owner}/{file}"


def _not_waiting() -> NotFoundError:
    return NotFoundError("That file is not waiting here. One waits for an hour, so send it again.")
