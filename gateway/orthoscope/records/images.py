"""A case's images: finding one, and its date and age."""

from datetime import date
from typing import NamedTuple

from orthoscope.analysis.overrides.conclusions import overrides_of
from orthoscope.core.errors import InvalidArgumentError, NotFoundError
from orthoscope.core.identity import as_date
from orthoscope.core.limits import AGE_YEARS
from orthoscope.v1.cases_pb2 import Case, CaseFilm, Image
from orthoscope.v1.identity_pb2 import PatientRecord
from orthoscope.v1.patients_pb2 import (
    AGE_SOURCE_BIRTH_DATE,
    AGE_SOURCE_CASE,
    AGE_SOURCE_HEADER,
    AGE_SOURCE_IMAGE,
    AGE_SOURCE_UNSPECIFIED,
    AgeSource,
)

DAYS_A_YEAR = 365.25


def images_of(case: Case) -> list[Image]:
    return [*(film.image for film in case.films), *case.photos]


def find_image(case: Case, image_id: str) -> Image:
    for image in images_of(case):
        if image.id == image_id:
            return image
    raise NotFoundError("The case has no such image.")


def film_of(case: Case, image_id: str) -> CaseFilm | None:
    return next((film for film in case.films if film.image.id == image_id), None)


def find_film(case: Case, film_id: str) -> CaseFilm:
    if (film := film_of(case, film_id)) is None:
        raise NotFoundError("The case has no such image.")
    return film


def traced_film(case: Case, film_id: str) -> CaseFilm:
    """The one added last, unless another is named."""
    if not case.films:
        raise NotFoundError("The case has no film to report on. Add one.")
    film = find_film(case, film_id) if film_id else case.films[-1]
    if not film.analysis.landmarks:
        why = film.error.message or "Analyse the case first."
        raise NotFoundError(f"The film has no tracing to report on. {why}")
    return film


def remove_image(case: Case, image_id: str) -> None:
    if film := film_of(case, image_id):
        case.films.remove(film)
    else:
        case.photos.remove(find_image(case, image_id))
    for override in overrides_of(case, image_id).values():
        case.overrides.remove(override)


def has_anothers_header(image: Image) -> bool:
    """Whether a person has said that it is this patient's, though it bears someone else's name."""
    differing = set(image.overruling.differences)
    return "birth date" in differing or {"ID", "name"} <= differing


class Age(NamedTuple):
    years: float | None = None
    source: AgeSource = AGE_SOURCE_UNSPECIFIED


def own_age(image: Image, record: PatientRecord) -> Age:
    """A header's age stands unless a person has changed one of the dates behind it."""
    if image.HasField("age_years"):
        return Age(image.age_years, AGE_SOURCE_IMAGE)
    header, born = image.header, record.identity.birth_date
    counted = Age()
    if image.date and born:
        years = (date.fromisoformat(image.date) - date.fromisoformat(born)).days / DAYS_A_YEAR
        if years in AGE_YEARS:
            counted = Age(round(years, 2), AGE_SOURCE_BIRTH_DATE)
    if not header.age_years or has_anothers_header(image):
        return counted
    stated, is_redated = Age(header.age_years, AGE_SOURCE_HEADER), image.date != header.date
    if is_redated or header.identity.birth_date not in ("", born):
        return counted if counted.years or (is_redated and header.date) else stated
    # Dates are finer than a header's whole years, but anonymisers shift them.
    return counted if counted.years and abs(counted.years - header.age_years) <= 1 else stated


def age_of(case: Case, image: Image) -> Age:
    """The case's age is only for an image that has none."""
    if (own := own_age(image, case.record)).years:
        return own
    film = None if image.HasField("header") else film_of(case, image.id)
    if film and film.detection.patient.age_years:  # an earlier store kept it only there
        return Age(film.detection.patient.age_years, AGE_SOURCE_HEADER)
    return Age(case.patient.age_years, AGE_SOURCE_CASE) if case.patient.age_years else Age()


def age_in(case: Case, image: Image) -> float | None:
    return age_of(case, image).years


def check_dates(image: Image, record: PatientRecord) -> None:
    """Only what a person gave: a header's own faults are no reason to refuse its image."""
    if image.HasField("age_years"):
        AGE_YEARS.check(image.age_years)
    if image.date != image.header.date:
        as_date(image.date, "An image's date")
        if image.date < record.identity.birth_date:
            raise InvalidArgumentError("An image's date lies before the patient's birth date.")
