"""What each request does to a case."""

from contextlib import suppress
from copy import deepcopy

from orthoscope.analysis import photos
from orthoscope.analysis.workflow import Workflow
from orthoscope.core.errors import (
    AnotherPatientError,
    ConflictError,
    InvalidArgumentError,
    NotFoundError,
    UnavailableError,
)
from orthoscope.core.serving.calls import current_call
from orthoscope.records import corrections, explanations, ownership
from orthoscope.records.editing import Editor
from orthoscope.records.edits import Edits
from orthoscope.records.film_analysis import FilmAnalysis
from orthoscope.records.history.cases import differences
from orthoscope.records.images import find_film, find_image, images_of, remove_image, traced_film
from orthoscope.records.inspection import Kind
from orthoscope.records.intake import Intake, NewImage
from orthoscope.records.other_cases import OtherCases
from orthoscope.records.patients import PatientService, check_room
from orthoscope.records.placing import ToCase
from orthoscope.records.receipts import receipt_of
from orthoscope.records.reports import case_report, photos_report
from orthoscope.records.store.cases import Cases, Change, OvertakenError
from orthoscope.records.store.ids import new_id
from orthoscope.records.views import digest_of
from orthoscope.v1 import cases_pb2 as pb
from orthoscope.v1.edits_pb2 import CaseEdits
from orthoscope.v1.gateway_pb2 import REPORT_FORMAT_PDF, File
from orthoscope.v1.identity_pb2 import PatientRecord


class CaseService:
    def __init__(self, cases: Cases, workflow: Workflow) -> None:
        self._cases, self._workflow = cases, workflow
        self._editor, self._intake = Editor(cases), Intake(cases, workflow)
        self._films, self._patients = FilmAnalysis(cases, workflow), PatientService(cases, workflow)
        self._other_cases = OtherCases(cases, self._editor, self._films)
        self._edits = Edits(cases, workflow)

    def CreateCase(self, request: pb.CreateCaseRequest) -> pb.Case:
        def create() -> Change:
            record = PatientRecord(id=new_id(), implicit=True)
            if request.record_id:
                record = self._cases.patients.load(request.record_id)
                check_room(self._cases, record.id)
            case = pb.Case(id=new_id(), record=record)
            self._edits.describe(case, request)
            return Change([case])

        return self._editor.commit(receipt_of(request), create)

    def GetCase(self, request: pb.GetCaseRequest) -> pb.Case:
        return self._cases.read(request.case_id, request.revision)

    def ListCases(self, request: pb.ListCasesRequest) -> pb.ListCasesResponse:
        return self._cases.list(request)

    def ListRevisions(self, request: pb.ListRevisionsRequest) -> pb.ListRevisionsResponse:
        return self._cases.revisions(request, differences)

    def UpdateCase(self, request: pb.UpdateCaseRequest) -> pb.Case:
        def update() -> Change:
            case = self._editor.editable(request.case_id, request.base_revision)
            self._edits.apply(case, CaseEdits(details=request))
            return Change([case])

        return self._editor.commit(receipt_of(request), update)

    def DeleteCase(self, request: pb.DeleteCaseRequest) -> pb.DeleteCaseResponse:
        self.delete(request.case_id)
        return pb.DeleteCaseResponse()

    def delete(self, case_id: str, only_at: int | None = None) -> None:
        record = self._cases.load(case_id).record
        self._cases.delete(case_id, only_at)
        if any(case_id in header.case_ids for header in record.headers):
            self._patients.forget_deleted(record.id)

    def AddFilm(self, request: pb.AddFilmRequest) -> pb.Case:
        film = NewImage(request.image, Kind.FILM, request.details)
        corrections.set_scale(film.scale, request)
        return self._intake.add(film, ToCase(request.case_id), receipt_of(request)).case

    def AddPhoto(self, request: pb.AddPhotoRequest) -> pb.Case:
        photo = NewImage(request.image, Kind.PHOTO, request.details)
        return self._intake.add(photo, ToCase(request.case_id), receipt_of(request)).case

    def CorrectFilm(self, request: pb.CorrectFilmRequest) -> pb.Case:
        def correct() -> Change:
            case = self._editor.editable(request.case_id, request.base_revision)
            overjet = photos.overjet_for(case)
            self._edits.correct(case, request)
            self._films.measure(case, find_film(case, request.film_id))
            if photos.overjet_for(case) != overjet:
                photos.combine(self._workflow.crossbite, case)
            return Change([case])

        case = self._editor.commit(receipt_of(request), correct)
        film = find_film(case, request.film_id)
        if not current_call.get().repeated:
            corrections.record(film, (point.code for point in request.landmarks))
        return _brief(case, film) if request.brief else case

    def AnalyzeCase(self, request: pb.AnalyzeCaseRequest) -> pb.Case:
        """Waits for the language model only once all else is stored."""
        stored = self._analyze(request.case_id)
        fresh = explanations.asked(
            stored, lambda case, film: self._films.measure(case, film, wait=True)
        )
        if explanations.relabels(stored, fresh):
            with suppress(OvertakenError):  # by an edit, which the label may not fit
                self._editor.save(Change([fresh]))
                return fresh
        return explanations.with_explanations(stored, fresh)

    def _analyze(self, case_id: str) -> pb.Case:
        """With all that is known today, and without the language model."""

        def renew() -> Change | pb.Case:
            case = self._editor.load(case_id)
            before = deepcopy(case)
            if case.HasField("approval"):
                for film in case.films:
                    self._films.mark(case, film)
                return case if case == before else Change([case], keeps_approval=True)
            for film in case.films:
                self._films.renew(case, film)
            crossbite = self._workflow.crossbite
            photos.assess_again(crossbite, case, lambda image: self._cases.image(case, image))
            photos.combine(crossbite, case)
            if case.missing and before.HasField("crossbite"):
                raise UnavailableError(case.missing[0].message)
            return Change([case]) if explanations.needs_revision(before, case) else case

        return self._editor.commit(None, renew)

    def ApproveCase(self, request: pb.ApproveCaseRequest) -> pb.Case:
        def approve() -> Change | pb.Case:
            case = self._editor.editable(request.case_id, request.base_revision)
            if request.seen_digest not in ("", digest_of(case)):
                raise ConflictError(
                    "The case is not as it was shown, so it is not approved. Look at it again."
                )
            if case.status == pb.CASE_STATUS_INCOMPLETE or not images_of(case):
                raise InvalidArgumentError(
                    "Only a case that is wholly analysed can be approved. Add an image, wait for "
                    "the service that is down, or delete the image that was refused."
                )
            if any(ownership.is_misfiled(image, case.record) for image in images_of(case)):
                raise AnotherPatientError(
                    "An image's header names another patient. Move it, or say why it is this one's."
                )
            return case if case.HasField("approval") else Change([case])

        return self._editor.commit(receipt_of(request), approve)

    def GetImage(self, request: pb.GetImageRequest) -> File:
        case = self._cases.read(request.case_id)
        image = find_image(case, request.image_id)
        return File(media_type=image.media_type, content=self._cases.image(case, image))

    def DeleteImage(self, request: pb.DeleteImageRequest) -> pb.Case:
        def remove() -> Change:
            case = self._editor.editable(request.case_id, request.base_revision)
            before = self._films.inputs(case)
            remove_image(case, request.image_id)
            ownership.learn(case.record, case)
            self._films.follow(case, before)
            return self._other_cases.include(Change([case], removed=(case.id, request.image_id)))

        return self._editor.commit(receipt_of(request), remove)

    def GetReport(self, request: pb.GetReportRequest) -> File:
        case = self._cases.read(request.case_id, request.revision)

        def read(photo: pb.Image) -> bytes | None:
            with suppress(NotFoundError):  # a later revision has deleted it
                return self._cases.image(case, photo)
            return None

        if case.photos and not case.films and request.format <= REPORT_FORMAT_PDF:
            return photos_report(case, read)
        film = traced_film(case, request.film_id)
        report = case_report(case, film, self._cases.image(case, film.image), read)
        return report.file(request.format)


def _brief(case: pb.Case, film: pb.CaseFilm) -> pb.Case:
    film = deepcopy(film)
    case.ClearField("assessed_photos")
    case.ClearField("films")
    case.films.append(film)
    return case
