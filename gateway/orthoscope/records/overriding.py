"""Recording a clinician's overrides in a case, and working out what follows from them."""

import re
from collections.abc import Sequence

from orthoscope.analysis import photos
from orthoscope.analysis.overrides import conclusions, crossbites, films
from orthoscope.analysis.workflow import Workflow
from orthoscope.core.errors import InvalidArgumentError
from orthoscope.core.limits import Range
from orthoscope.core.serving.calls import current_call
from orthoscope.records.images import film_of, find_image
from orthoscope.records.intake import MAX_FILMS, MAX_PHOTOS
from orthoscope.records.store.cases import Cases
from orthoscope.records.store.database import now
from orthoscope.v1 import crossbite_pb2
from orthoscope.v1.cases_pb2 import Case, Image
from orthoscope.v1.overrides_pb2 import Override

_REASON = Range("The length of an override's reason", 0, 500)
_BLANKS = re.compile(r"[\s\x00-\x1f\x7f-\x9f]+")  # DICOM and FHIR allow no control character
_COUNT = Range("The number of overrides", 0, 3 * (MAX_FILMS + MAX_PHOTOS + 1))
_BITES = (crossbite_pb2.PHOTO_VIEW_FRONTAL_BITE, crossbite_pb2.PHOTO_VIEW_SIDE_BITE)


def enter(case: Case, overrides: Sequence[Override]) -> None:
    """Adds them to the case's, and leaves its results as they were."""
    _COUNT.check(len(overrides))
    for given in overrides:
        _record(case, given)
    _check_against_findings(case)


class Overriding:
    def __init__(self, cases: Cases, workflow: Workflow) -> None:
        self._cases, self._workflow = cases, workflow

    def follow(self, case: Case, before: Sequence[Override]) -> None:
        """For each image whose overrides have changed. `photos.follow` does the patient's."""
        changed = {o.image_id for o in case.overrides if o not in before}
        changed |= {o.image_id for o in before if o not in case.overrides}
        for film in case.films:
            if film.image.id in changed:
                films.apply(case, film)
        for photo in case.photos:
            if photo.id in changed:
                self._screen(case, photo)

    def _screen(self, case: Case, photo: Image) -> None:
        found = photos.restate(
            self._workflow.crossbite, case, photo, lambda image: self._cases.image(case, image)
        )
        overrides = conclusions.overrides_of(case, photo.id)
        view = overrides.pop(conclusions.VIEW, Override())
        if overrides and (found.view not in _BITES or view.value == conclusions.UNFIT):
            raise InvalidArgumentError(
                "Only a frontal or side view of the bite can have a crossbite finding. Correct the "
                "photo's view, or take back its finding."
            )


def _record(case: Case, given: Override) -> None:
    """Saying the same again keeps its first author."""
    conclusion, value = conclusions.spelled(given, _subject(case, given.image_id))
    _REASON.check(len(given.reason))
    reason = _BLANKS.sub(" ", given.reason).strip()
    earlier = conclusions.overrides_of(case, given.image_id).get(conclusion)
    if earlier and (earlier.value, earlier.reason) == (value, reason):
        return
    if earlier:
        case.overrides.remove(earlier)
    if value:
        caller = current_call.get().caller
        case.overrides.add(
            image_id=given.image_id,
            conclusion=conclusion,
            value=value,
            reason=reason,
            author_id=caller.id,
            author_name=caller.name,
            time=now(),
        )


def _subject(case: Case, image_id: str) -> str:
    if not image_id:
        return conclusions.PATIENT
    find_image(case, image_id)
    return conclusions.FILM if film_of(case, image_id) else conclusions.PHOTO


def _check_against_findings(case: Case) -> None:
    found, stated = crossbites.found_in_the_mouth(case), crossbites.of_patient(case)
    if found and stated and found.status != stated.lateral.status:
        raise InvalidArgumentError(
            "The patient's lateral crossbite and the posterior crossbite in the findings would "
            "disagree. Change both, or leave one of them unstated."
        )
