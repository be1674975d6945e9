"""Completing a case that was stored while a service was down."""

from copy import deepcopy
from dataclasses import dataclass, field

from orthoscope.analysis import photos
from orthoscope.analysis.workflow import Workflow
from orthoscope.records.cases import CaseService
from orthoscope.records.editing import Editor
from orthoscope.records.film_analysis import FilmAnalysis
from orthoscope.records.inspection import NOT_A_FILM, NOT_A_PHOTO
from orthoscope.records.store.cases import Cases, Change
from orthoscope.v1 import cases_pb2 as pb
from orthoscope.v1.crossbite_pb2 import PHOTO_VIEW_NOT_INTRAORAL


@dataclass
class Completed:
    case: pb.Case
    passed_over: list[tuple[pb.StudyInstance, str]] = field(default_factory=list)  # each with why
    deleted: bool = False

    @property
    def still_missing(self) -> str:
        parts = [*self.case.missing, *(p for f in self.case.films for p in f.analysis.missing)]
        return parts[0].message if parts else ""


def complete(cases: Cases, workflow: Workflow, case_id: str) -> Completed:
    """What a PACS forwarded and the models refuse is dropped. What a person added is kept."""
    service = CaseService(cases, workflow)
    done = Completed(_fill_in(cases, workflow, case_id))
    if done.case.HasField("approval"):
        return done
    unwanted = {film.image.id: NOT_A_FILM for film in done.case.films if film.HasField("error")}
    for photo in done.case.assessed_photos:
        if photo.assessment.view == PHOTO_VIEW_NOT_INTRAORAL:
            unwanted[photo.image_id] = NOT_A_PHOTO
    for override in done.case.overrides:  # a person has looked at that image, and left it there
        unwanted.pop(override.image_id, None)
    done.passed_over = [
        (instance, unwanted[instance.image_id])
        for instance in done.case.study.instances
        if instance.image_id in unwanted
    ]
    image_count = len(done.case.films) + len(done.case.photos)
    has_findings = done.case.findings.ListFields() or done.case.overrides
    if 0 < image_count == len(done.passed_over) and not has_findings:
        # It was opened for nothing, and holds a patient's name.
        service.delete(case_id, only_at=done.case.revision)
        done.deleted = True
        done.case.ClearField("films")
        done.case.ClearField("missing")
        return done
    for instance, _ in done.passed_over:
        request = pb.DeleteImageRequest(
            case_id=case_id, image_id=instance.image_id, base_revision=done.case.revision
        )
        done.case = service.DeleteImage(request)
    return done


def _fill_in(cases: Cases, workflow: Workflow, case_id: str) -> pb.Case:
    """Only what is missing: nobody has asked for anything else to change."""
    editor, films = Editor(cases), FilmAnalysis(cases, workflow)

    def fill() -> Change | pb.Case:
        case = editor.load(case_id)
        if case.HasField("approval"):
            return case
        before = deepcopy(case)
        for film in case.films:
            if film.analysis.missing:
                films.renew(case, film)
        if case.missing:
            photos.assess_again(
                workflow.crossbite, case, lambda image: cases.image(case, image), only_unseen=True
            )
            photos.combine(workflow.crossbite, case)
        else:
            photos.follow(workflow.crossbite, case, photos.inputs(before))
        return case if case == before else Change([case])

    return editor.commit(None, fill)
