"""A person's corrections to a film, and how far they move the model's points."""

from collections.abc import Iterable, Mapping, Sequence
from copy import deepcopy

from prometheus_client import Histogram

from orthoscope.analysis.corrected import as_drawn, is_unchanged, is_unmoved
from orthoscope.analysis.follower import Follower
from orthoscope.core.catalogue import check_landmarks, distance_px, is_from_outlines
from orthoscope.core.errors import InvalidLandmarksError
from orthoscope.core.outlines import check_outlines
from orthoscope.v1 import cases_pb2 as pb
from orthoscope.v1.analysis_pb2 import AnalysisOptions
from orthoscope.v1.machines_pb2 import ConfirmScaleRequest
from orthoscope.v1.tracing_pb2 import (
    ORIGIN_DERIVED,
    ORIGIN_PLACED,
    SCALE_CHOICE_GIVEN,
    Landmark,
    Outline,
)

_MM = Histogram(
    "orthoscope_correction_mm",
    "How far a person put a point from the model's, on films with a scale.",
    ["landmark"],
    buckets=(0.5, 1, 2, 4, 8, 16),
)
_RADII = Histogram(
    "orthoscope_correction_radii",
    "The same on any film, in the point's 95% radii.",
    ["landmark"],
    buckets=(0.25, 0.5, 1, 2, 4),
)


def record(film: pb.CaseFilm, codes: Iterable[str]) -> None:
    detected, placed = (
        {p.code: p for p in part.landmarks} for part in (film.detection, film.corrections)
    )
    scale = film.analysis.calibration
    for code in detected.keys() & placed.keys() & set(codes):
        moved = distance_px(detected[code], placed[code], scale)
        if radius := detected[code].radius95_px:
            _RADII.labels(code).observe(moved / radius)
        if scale.mm_per_px:
            _MM.labels(code).observe(moved * scale.mm_per_px)


def apply(film: pb.CaseFilm, request: pb.CorrectFilmRequest) -> None:
    before = _points(film)
    _place(film, request)
    _follow(film, before, film.corrections.outlines)
    _reshape(film, request)
    _catch_up(film, request)
    set_scale(film.corrections, request, request.reset_scale)
    in_conflict = any(notice.code == "SCALE_CONFLICT" for notice in film.analysis.notices)
    if request.use_scale:
        film.corrections.use_scale = request.use_scale
    elif in_conflict and request.HasField("mm_per_px"):  # whoever sends it has seen the others
        film.corrections.use_scale = SCALE_CHOICE_GIVEN
    if request.HasField("checked"):
        film.corrections.checked = request.checked
    if request.HasField("cervical_stage"):
        film.corrections.cervical_stage = request.cervical_stage


def _place(film: pb.CaseFilm, request: pb.CorrectFilmRequest) -> None:
    check_landmarks(request.landmarks)
    placed = {point.code: (point.x_px, point.y_px) for point in film.corrections.landmarks}
    detected = {point.code: point for point in film.detection.landmarks}
    derived = {p.code: p for p in film.analysis.landmarks if p.origin == ORIGIN_DERIVED}
    for code in request.reset_landmarks:
        if code not in placed.keys() | detected.keys() | derived.keys():
            raise InvalidLandmarksError("reset_landmarks names a point that the film lacks.")
        placed.pop(code, None)
    for point in request.landmarks:
        if any(is_unmoved(point, known.get(point.code)) for known in (detected, derived)):
            placed.pop(point.code, None)
        else:
            placed[point.code] = point.x_px, point.y_px
    film.corrections.ClearField("landmarks")
    for code, (x, y) in placed.items():
        film.corrections.landmarks.add(code=code, x_px=x, y_px=y, origin=ORIGIN_PLACED)


def _points(film: pb.CaseFilm) -> dict[str, Landmark]:
    placed = map(deepcopy, film.corrections.landmarks)  # they are about to change
    return {point.code: point for point in (*film.detection.landmarks, *placed)}


def _follow(film: pb.CaseFilm, before: Mapping[str, Landmark], outlines: Sequence[Outline]) -> None:
    """A person's outline is used as it is stored, so it follows a point now or never."""
    if not outlines:
        return
    moved = {
        code: point
        for code, point in _points(film).items()
        if not is_from_outlines(point)
        and (code not in before or distance_px(point, before[code], film.analysis.calibration))
    }
    follower = Follower(before, moved, film.analysis.calibration.pixel_aspect or 1)
    for outline in outlines:
        followed = follower.outline(outline)
        outline.x_px[:], outline.y_px[:] = followed.x_px[:], followed.y_px[:]


def _catch_up(film: pb.CaseFilm, request: pb.CorrectFilmRequest) -> None:
    """The request's own outlines follow the points that were moved after they were drawn."""
    given = {outline.code for outline in request.outlines}
    for drawn in request.drawn_with:
        if drawn.code not in given:
            raise InvalidLandmarksError("drawn_with may name only the given outlines, each once.")
        given.remove(drawn.code)
        check_landmarks(drawn.landmarks)
        before = _points(film) | {point.code: point for point in drawn.landmarks}
        _follow(film, before, [o for o in film.corrections.outlines if o.code == drawn.code])


def _reshape(film: pb.CaseFilm, request: pb.CorrectFilmRequest) -> None:
    check_outlines(request.outlines, request.reset_outlines, request.remove_outlines)
    drawn = {outline.code: deepcopy(outline) for outline in film.corrections.outlines}
    detected, shown = (
        {o.code: o for o in part.outlines} for part in (film.detection, film.analysis)
    )
    removed = {*film.corrections.removed_outlines} - {*request.reset_outlines}
    removed |= detected.keys() & request.remove_outlines
    for code in (*request.reset_outlines, *request.remove_outlines):
        drawn.pop(code, None)
    for outline in request.outlines:
        code = outline.code
        removed.discard(code)
        if is_unchanged(outline, detected.get(code)):
            drawn.pop(code, None)
        elif not is_unchanged(outline, shown.get(code)):
            drawn[code] = as_drawn(outline, shown.get(code) or detected.get(code))
    film.corrections.ClearField("outlines")
    film.corrections.outlines.extend(drawn.values())
    film.corrections.removed_outlines[:] = sorted(removed)


def set_scale(
    options: AnalysisOptions,
    request: pb.AddFilmRequest | pb.CorrectFilmRequest | ConfirmScaleRequest,
    reset: bool = False,
) -> None:
    if reset or request.HasField("mm_per_px"):
        options.ClearField("mm_per_px")
        options.ClearField("magnification")
        options.ClearField("use_scale")
    if request.HasField("mm_per_px"):
        options.mm_per_px = request.mm_per_px
    if request.HasField("magnification"):
        options.magnification = request.magnification
