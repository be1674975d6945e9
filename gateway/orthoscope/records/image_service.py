"""Importing an image, saying when it was taken, and moving it."""

from orthoscope.analysis.workflow import Workflow
from orthoscope.core.errors import InvalidArgumentError
from orthoscope.records.editing import Editor
from orthoscope.records.edits import Edits
from orthoscope.records.inspection import CHOSEN
from orthoscope.records.intake import Intake, Move, NewImage
from orthoscope.records.placing import Destination, ToCase, ToPatient
from orthoscope.records.receipts import receipt_of
from orthoscope.records.store.cases import Cases, Change
from orthoscope.v1 import images_pb2 as pb
from orthoscope.v1.cases_pb2 import Case
from orthoscope.v1.edits_pb2 import CaseEdits


class ImageService:
    def __init__(self, cases: Cases, workflow: Workflow) -> None:
        self._editor, self._intake = Editor(cases), Intake(cases, workflow)
        self._edits = Edits(cases, workflow)

    def ImportImage(self, request: pb.ImportImageRequest) -> pb.FiledImage:
        to = _destination(request.case_id, request.record_id, or_anyone_new=False)
        new = NewImage(request.image, CHOSEN, request.details)
        return self._intake.add(new, to, receipt_of(request))

    def MoveImage(self, request: pb.MoveImageRequest) -> pb.FiledImage:
        to = _destination(request.to_case_id, request.to_record_id, or_anyone_new=True)
        move = Move(
            request.case_id, request.image_id, request.base_revision, request.overrule_reason
        )
        return self._intake.move(move, to, receipt_of(request))

    def UpdateImage(self, request: pb.UpdateImageRequest) -> Case:
        def update() -> Change:
            case = self._editor.editable(request.case_id, request.base_revision)
            self._edits.apply(case, CaseEdits(images=[request]))
            return Change([case])

        return self._editor.commit(receipt_of(request), update)


def _destination(case_id: str, record_id: str, or_anyone_new: bool) -> Destination:
    if case_id and record_id:
        raise InvalidArgumentError("Name the image's case or its patient, and not both.")
    return ToCase(case_id) if case_id else ToPatient(record_id, or_anyone_new)
