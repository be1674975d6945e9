"""What a person's edits make of a case. Saving them and previewing them both come here."""

from collections.abc import Sequence
from copy import deepcopy

from orthoscope.analysis.workflow import Workflow, check_options
from orthoscope.core.errors import InvalidArgumentError
from orthoscope.core.limits import Range
from orthoscope.records import corrections, explanations, overriding, ownership
from orthoscope.records.film_analysis import FilmAnalysis
from orthoscope.records.images import check_dates, find_film, find_image
from orthoscope.records.store.cases import Cases
from orthoscope.v1 import cases_pb2 as pb
from orthoscope.v1.analysis_pb2 import AnalysisOptions
from orthoscope.v1.edits_pb2 import CaseEdits
from orthoscope.v1.images_pb2 import UpdateImageRequest

REFERENCE_LENGTH = Range("The length of reference", 0, 200)


class Edits:
    def __init__(self, cases: Cases, workflow: Workflow) -> None:
        self._workflow, self._films = workflow, FilmAnalysis(cases, workflow)
        self._overriding = overriding.Overriding(cases, workflow)

    def apply(self, case: pb.Case, edits: CaseEdits) -> None:
        """Makes the edits, and works out again all that they touch."""
        before, overrides = self._films.inputs(case), deepcopy(list(case.overrides))
        self.enter(case, edits)
        self._overriding.follow(case, overrides)
        for correction in edits.films:
            self._films.measure(case, find_film(case, correction.film_id))
            del before.films[correction.film_id]  # it is up to date
        self._films.follow(case, before)
        if edits.HasField("details"):
            self._films.catch_up(case, explanations.is_awaited)  # one may have come since

    def change_nothing(self, case: pb.Case, edits: CaseEdits) -> bool:
        if any(correction.retrace for correction in edits.films):
            return False
        edited = deepcopy(case)
        self.enter(edited, edits)
        return edited == case

    def enter(self, case: pb.Case, edits: CaseEdits) -> None:
        """Makes the edits, and leaves the results as they were."""
        _check_once([image.image_id for image in edits.images])
        _check_once([correction.film_id for correction in edits.films])
        if edits.HasField("details"):
            self.describe(case, edits.details)
            overriding.enter(case, edits.details.overrides)
        for image in edits.images:
            _describe_image(case, image)
        for correction in edits.films:
            self.correct(case, correction)

    def describe(self, case: pb.Case, request: pb.CreateCaseRequest | pb.UpdateCaseRequest) -> None:
        """Copies what the request says of the case."""
        norms = case.patient.population, case.norm_set
        given = {field.name for field, _ in request.ListFields()}
        if "reference" in given:
            case.reference = request.reference
        if "norm_set" in given:
            case.norm_set = request.norm_set
        if "patient" in given:
            case.patient.CopyFrom(request.patient)
        if "findings" in given:
            case.findings.CopyFrom(request.findings)
        REFERENCE_LENGTH.check(len(case.reference))
        check_options(AnalysisOptions(patient=case.patient, findings=case.findings))
        if (case.patient.population, case.norm_set) != norms:  # refused while it cannot be checked
            self._workflow.check_norms(case.patient, case.norm_set)

    def correct(self, case: pb.Case, request: pb.CorrectFilmRequest) -> None:
        film = find_film(case, request.film_id)
        if request.retrace:
            self._films.retrace(case, film)
        elif (request.landmarks or request.outlines) and self._films.is_misread(case, film):
            raise InvalidArgumentError(
                "This film's points are stored with x and y swapped, so none can be moved. "
                "Trace it again first (`retrace`)."
            )
        corrections.apply(film, request)


def _describe_image(case: pb.Case, request: UpdateImageRequest) -> None:
    image = find_image(case, request.image_id)
    if request.HasField("date"):
        image.date = request.date or image.header.date
    if request.age_years:
        image.age_years = request.age_years
    elif request.HasField("age_years"):
        image.ClearField("age_years")
    if request.HasField("stage"):
        image.stage = request.stage
    if request.overrule_reason and ownership.is_misfiled(image, case.record):
        ownership.file_under(case, image, request.overrule_reason)
    check_dates(image, case.record)


def _check_once(image_ids: Sequence[str]) -> None:
    if len(set(image_ids)) < len(image_ids):
        raise InvalidArgumentError("The edits name an image twice. Join its changes into one.")
