"""What a case's photos show."""

from collections.abc import Callable
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass
from typing import Final

from orthoscope.analysis.crossbite import assess_photo, combine_photos, overjet_of
from orthoscope.analysis.interfaces import CrossbiteService
from orthoscope.analysis.overrides import crossbites
from orthoscope.analysis.overrides.conclusions import overrides_of
from orthoscope.analysis.workflow import missing_part
from orthoscope.core.errors import UnavailableError
from orthoscope.core.imaging import read_photo
from orthoscope.v1.cases_pb2 import AssessedPhoto, Case, CaseFilm, Image
from orthoscope.v1.crossbite_pb2 import PhotoAssessment, StatedCrossbites
from orthoscope.v1.measurement_pb2 import Measurement

# The parts of a measurement that change with the patient's age, and that the result does not use.
_OF_THE_NORM: Final = ("norm", "z_score", "category", "borderline", "reading")


def assess(service: CrossbiteService, photo: bytes) -> PhotoAssessment | None:
    """None while the service is down: the photo is kept for later, if it is an image at all."""
    try:
        return assess_photo(service, photo)
    except UnavailableError:
        read_photo(photo, 32)
        return None


def assess_again(
    service: CrossbiteService, case: Case, read: Callable[[Image], bytes], only_unseen: bool = False
) -> None:
    """With today's models, as a clinic may have trained one since."""
    seen = {entry.image_id for entry in case.assessed_photos}
    with suppress(UnavailableError):
        for photo in case.photos:
            if not (only_unseen and photo.id in seen):
                restate(service, case, photo, read, anew=True)


def restate(
    service: CrossbiteService,
    case: Case,
    photo: Image,
    read: Callable[[Image], bytes],
    anew: bool = False,
) -> PhotoAssessment:
    """Gives the photo the case's overrides. The models' own answer is kept, unless asked `anew`."""
    entry, stated = entry_of(case, photo.id), crossbites.of_photo(case, photo.id)
    data = read(photo) if anew or stated or not entry else b""
    own = own_assessment(entry) if entry and not anew else assess_photo(service, data)
    fresh = AssessedPhoto(image_id=photo.id, assessment=own)
    if stated:
        fresh.model_assessment.CopyFrom(own)
        fresh.assessment.CopyFrom(assess_photo(service, data, stated))
    (entry or case.assessed_photos.add()).CopyFrom(fresh)
    return fresh.assessment


def entry_of(case: Case, photo_id: str) -> AssessedPhoto | None:
    return next((entry for entry in case.assessed_photos if entry.image_id == photo_id), None)


def own_assessment(entry: AssessedPhoto) -> PhotoAssessment:
    return entry.model_assessment if entry.HasField("model_assessment") else entry.assessment


@dataclass(frozen=True)
class Inputs:
    """What the photos' result is made from."""

    photo_ids: list[str]
    overjet: Measurement | None
    overridden: list[PhotoAssessment]
    stated: StatedCrossbites | None


def inputs(case: Case) -> Inputs:
    """To be given to `follow` after a change."""
    return Inputs(
        [photo.id for photo in case.photos],
        overjet_for(case),
        [deepcopy(e.assessment) for e in case.assessed_photos if e.HasField("model_assessment")],
        crossbites.of_patient(case),
    )


def overjet_for(case: Case) -> Measurement | None:
    """That of the film which was taken with the photos, or else of the latest film."""
    days = {photo.date for photo in case.photos if photo.date}

    def fitness(film: CaseFilm) -> tuple[bool, str, float]:
        return film.image.date in days, film.image.date, film.analysis.patient.age_years

    film = max(filter(_is_the_patients, reversed(case.films)), key=fitness, default=CaseFilm())
    overjet = overjet_of(film.analysis)
    if overjet:
        for name in _OF_THE_NORM:
            overjet.ClearField(name)
    return overjet


def _is_the_patients(film: CaseFilm) -> bool:
    misfiled = any(notice.code == "ANOTHER_PATIENT" for notice in film.analysis.notices)
    return not (misfiled or film.HasField("error"))


def follow(service: CrossbiteService, case: Case, before: Inputs) -> None:
    """A result that a change has not touched is kept, whether or not the service is there."""
    if inputs(case) != before:
        combine(service, case)


def combine(service: CrossbiteService, case: Case) -> None:
    """Brings the patient's result up to date with the case's photos and their film."""
    ids = {photo.id for photo in case.photos}
    for place in reversed(range(len(case.assessed_photos))):
        if case.assessed_photos[place].image_id not in ids:
            del case.assessed_photos[place]
    for name in ("crossbite", "model_crossbite", "missing"):
        case.ClearField(name)
    if not (ids or overrides_of(case, "")):
        return
    with suppress(UnavailableError):
        if len(case.assessed_photos) == len(ids):  # a photo not yet seen might be the one
            case.MergeFrom(_results(service, case))
            return
    case.missing.append(missing_part("crossbite", "the photos have no result"))


def _results(service: CrossbiteService, case: Case) -> Case:
    """A case that holds only the patient's result, and the models' own if that is another."""
    entries, overjet = case.assessed_photos, overjet_for(case)
    stated = crossbites.of_patient(case)
    shown = [_without_map(entry.assessment) for entry in entries]
    results = Case(crossbite=combine_photos(service, shown, overjet, stated))
    if stated or any(entry.HasField("model_assessment") for entry in entries):
        own = [_without_map(own_assessment(entry)) for entry in entries]
        results.model_crossbite.CopyFrom(combine_photos(service, own, overjet))
    return results


def _without_map(photo: PhotoAssessment) -> PhotoAssessment:
    photo = deepcopy(photo)
    photo.ClearField("activation_map")
    return photo
