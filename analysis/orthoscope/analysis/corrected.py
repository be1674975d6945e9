"""A film's tracing: what the model found, with what people changed and all that follows from it."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from orthoscope.analysis.follower import Follower
from orthoscope.core.errors import InvalidLandmarksError
from orthoscope.core.occlusion import constructed
from orthoscope.core.outline_points import with_outline_points
from orthoscope.core.outlines import OUTLINES
from orthoscope.v1.analysis_pb2 import AnalysisOptions
from orthoscope.v1.landmarks_pb2 import DetectResponse
from orthoscope.v1.tracing_pb2 import ORIGIN_PLACED, Film, Landmark, Outline, Polyline

MAX_OVERHANG = 0.1  # of the image's side: a person may continue a contour a little past the edge


class Tracing(NamedTuple):
    landmarks: list[Landmark]
    outlines: list[Outline]
    profile: Sequence[Polyline]


def corrected(found: DetectResponse, options: AnalysisOptions) -> Tracing:
    aspect = found.calibration.pixel_aspect or 1
    points = {point.code: point for point in found.landmarks}
    outlines = {outline.code: outline for outline in found.outlines}
    profile: Sequence[Polyline] = found.profile
    placed = _placed(found.film, options.landmarks, points)
    if placed or options.outlines or options.removed_outlines:
        follower = Follower(points, placed, aspect)
        followed = {
            code: follower.outline(outline)
            for code, outline in outlines.items()
            if code not in options.removed_outlines
        }
        followed |= _drawn(found.film, options.outlines, outlines, followed)
        points = follower.points(outlines, followed) | placed
        points = with_outline_points(points, followed, aspect)
        outlines, profile = followed, follower.profile(profile)
    if found.landmarks:
        points |= {point.code: point for point in constructed(points)}
    in_order = [outlines[code] for code in OUTLINES if code in outlines]
    return Tracing(list(points.values()), in_order, profile)


def is_unmoved(given: Landmark, known: Landmark | None) -> bool:
    """A point handed back unmoved is still the model's, unless a person says that it is theirs."""
    same = known is not None and (known.x_px, known.y_px) == (given.x_px, given.y_px)
    return same and given.origin != ORIGIN_PLACED


def is_unchanged(given: Outline, known: Outline | None) -> bool:
    """The same holds for an outline."""
    same = known is not None and (known.x_px, known.y_px) == (given.x_px, given.y_px)
    return same and given.origin != ORIGIN_PLACED


def as_drawn(given: Outline, known: Outline | None) -> Outline:
    """A person's outline. Unless they say, it is closed as the one that it replaces."""
    usually_closed = known.closed if known else OUTLINES[given.code].closed
    closed = given.closed if given.HasField("closed") else usually_closed
    return Outline(
        code=given.code, x_px=given.x_px, y_px=given.y_px, closed=closed, origin=ORIGIN_PLACED
    )


def _placed(
    film: Film, given: Iterable[Landmark], known: Mapping[str, Landmark]
) -> dict[str, Landmark]:
    placed = {}
    for point in given:
        if not is_unmoved(point, known.get(point.code)):
            _check_on_film(point.code, [point.x_px], [point.y_px], film)
            placed[point.code] = Landmark(
                code=point.code, x_px=point.x_px, y_px=point.y_px, origin=ORIGIN_PLACED
            )
    return placed


def _drawn(
    film: Film,
    given: Iterable[Outline],
    found: Mapping[str, Outline],
    followed: Mapping[str, Outline],
) -> dict[str, Outline]:
    drawn = {}
    for outline in given:
        if not any(is_unchanged(outline, known.get(outline.code)) for known in (found, followed)):
            _check_on_film(f"A node of {outline.code}", outline.x_px, outline.y_px, film)
            drawn[outline.code] = as_drawn(outline, found.get(outline.code))
    return drawn


def _check_on_film(what: str, xs: Iterable[float], ys: Iterable[float], film: Film) -> None:
    for places, side in ((xs, film.width_px), (ys, film.height_px)):
        if side and any(abs(at / side - 0.5) > 0.5 + MAX_OVERHANG for at in places):
            raise InvalidLandmarksError(
                f"{what} lies outside the image, which has {film.width_px} x {film.height_px} "
                "pixels. Give pixels of this image, from its top left."
            )
