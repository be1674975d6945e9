"""Stored films that an earlier version read.

Version 0.1.0 took some rulers and headers on trust, and swapped x and y in colour DICOM films.
What people placed or approved on such a film is kept as it is, and marked.
"""

import math
from collections.abc import Iterator, Sequence
from copy import deepcopy

from orthoscope.analysis.follower import Follower
from orthoscope.core.catalogue import distance_px, is_from_outlines, is_on_film, positions
from orthoscope.core.imaging import Film, read_film
from orthoscope.core.imaging.transposed import was_read_transposed
from orthoscope.core.outline_points import CONSTRUCTED, add_outline_points
from orthoscope.v1.analysis_pb2 import Analysis
from orthoscope.v1.cases_pb2 import CaseFilm
from orthoscope.v1.common_pb2 import Notice
from orthoscope.v1.landmarks_pb2 import DetectResponse
from orthoscope.v1.tracing_pb2 import Landmark, Outline, Polyline

MISREAD = Notice(
    code="MISREAD_FILM",
    message="An earlier version read this colour film with x and y swapped, and its points are "
    "stored so. Its values are as they were, but no other program can lay those points on the "
    "film. Trace the film again, which drops the points that people placed.",
)
NOT_REREAD = Notice(
    code="OUTDATED_READING",
    message="An earlier version read this film, and did not check its scale. Analyse it again.",
)
DIFFERS = "OUTDATED_RESULT"
_MARKS = (MISREAD.code, DIFFERS, "ANOTHER_PATIENT")


def is_outdated(film: CaseFilm) -> bool:
    return film.HasField("detection") and not film.detection.reading_version


def may_be_misread(film: CaseFilm) -> bool:
    """It spares fetching the image of any other."""
    return is_outdated(film) and film.image.media_type == "application/dicom"


def is_misread(film: CaseFilm, image: bytes) -> bool:
    return may_be_misread(film) and was_read_transposed(image)


def as_traced(film: CaseFilm, image: bytes) -> Film:
    """The picture that the film's stored points lie on."""
    read = read_film(image)
    return read.with_axes_swapped() if is_misread(film, image) else read


def as_set(
    film: CaseFilm, image: bytes, detected: Sequence[Landmark]
) -> tuple[Film, list[Landmark]]:
    """The picture that an exercise's points lie on, and the film's own points on that picture.

    The film may have been traced anew since the exercise was set with those `detected` points.
    """
    picture, points = as_traced(film, image), list(film.detection.landmarks)
    now = {point.code: point for point in points}
    then = [point for point in detected if point.code in now]
    here, there = positions(now[point.code] for point in then), positions(then)
    if abs(here[:, ::-1] - there).sum() < abs(here - there).sum() and was_read_transposed(image):
        swapped = [Landmark(code=p.code, x_px=p.y_px, y_px=p.x_px) for p in points]
        return picture.with_axes_swapped(), swapped
    return picture, points


def on_the_file(film: CaseFilm, image: bytes) -> CaseFilm:
    """With its analysis's points where another program, that reads the file rightly, needs them."""
    if not is_misread(film, image):
        return film
    film = deepcopy(film)
    for point in film.analysis.landmarks:
        point.x_px, point.y_px = point.y_px, point.x_px
    lines: list[Polyline | Outline] = [*film.analysis.profile, *film.analysis.outlines]
    for part in lines:
        part.x_px[:], part.y_px[:] = part.y_px[:], part.x_px[:]
    scale = film.analysis.calibration
    for r in (scale.ruler, *(reading.ruler for reading in scale.readings)):
        if r.length_mm:
            r.x1_px, r.y1_px, r.x2_px, r.y2_px = r.y1_px, r.x1_px, r.y2_px, r.x2_px
    return film


def take_up(film: CaseFilm, fresh: DetectResponse) -> None:
    """Today's reading of the film. Beside points that a person placed, no other is moved."""
    if not (film.corrections.landmarks or film.corrections.outlines):
        film.detection.CopyFrom(fresh)
        return
    film.detection.calibration.CopyFrom(fresh.calibration)
    if fresh.HasField("machine"):
        film.detection.machine.CopyFrom(fresh.machine)
    film.detection.reading_version = fresh.reading_version
    add_outlines(film.detection, fresh)


def add_outlines(stored: DetectResponse, fresh: DetectResponse) -> None:
    """Today's outlines and their points, fitted to the stored points, of which none is moved."""
    kept = {point.code: point for point in stored.landmarks}
    today = {point.code: point for point in fresh.landmarks}
    elsewhere = {
        code: point
        for code, point in kept.items()
        if code in today
        and is_on_film(point)
        and distance_px(point, today[code], fresh.calibration)
    }
    follower = Follower(today, elsewhere, fresh.calibration.pixel_aspect or 1)
    outlines = {outline.code: outline for outline in fresh.outlines}
    fitted = {code: follower.outline(outline) for code, outline in outlines.items()}
    derived = filter(is_from_outlines, follower.points(outlines, fitted).values())
    stored.landmarks.extend([point for point in derived if point.code not in {*kept, *CONSTRUCTED}])
    stored.outlines.extend(fitted.values())
    add_outline_points(stored)


def mark(approved: Analysis, today: Analysis, lasting: list[Notice]) -> None:
    """Adds what a reader must know, in place of earlier marks, and changes no value."""
    notices = list(lasting)
    if changes := list(_changes(approved, today)):
        message = (
            f"Analysed today, this film would have {' and '.join(changes)}. The approved values "
            "stand. To replace them, save any change, and analyse the case again."
        )
        notices.append(Notice(code=DIFFERS, message=message))
    notices += [deepcopy(n) for n in approved.notices if n.code not in _MARKS]
    approved.ClearField("notices")
    approved.notices.extend(notices)


def _changes(approved: Analysis, today: Analysis) -> Iterator[str]:
    was, person = approved.patient, today.patient
    same_age = math.isclose(was.age_years, person.age_years, abs_tol=0.25)
    if not same_age or (was.sex, was.population) != (person.sex, person.population):
        yield "norms for another age, sex or population"
    then, now = approved.calibration.mm_per_px, today.calibration.mm_per_px
    if then and not math.isclose(then, now, rel_tol=0.02):
        yield f"a scale of {now:.4g} mm a pixel, not {then:.4g}" if now else "no usable scale"
    measured = {m.code for m in today.measurements}
    if now and any(m.code not in measured for m in approved.measurements):
        yield "fewer measurements"
    if approved.diagnosis.mandible not in (
        0,
        today.diagnosis.mandible,
        today.diagnosis.classifier.mandible,
    ):
        yield "another diagnosis" if today.diagnosis.mandible else "no diagnosis"
    kept = {step.text for step in today.diagnosis.language_model.steps}
    if any(step.text and step.text not in kept for step in approved.diagnosis.language_model.steps):
        yield "less of the language model's text, which is now checked more strictly"
    if approved.extraction.HasField("primary"):
        if not today.extraction.HasField("primary"):
            yield "no extraction plan"
        elif approved.extraction.primary.teeth != today.extraction.primary.teeth:
            yield "another extraction plan"
