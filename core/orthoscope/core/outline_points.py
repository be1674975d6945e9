"""The points that are constructed on the outlines, anew after every change."""

from collections.abc import Iterator, Mapping

from orthoscope.core import airway
from orthoscope.core.catalogue import is_doubtful, is_on_film
from orthoscope.core.polylines import nodes_of, place_of
from orthoscope.core.ramus import constructed_gonion
from orthoscope.v1.landmarks_pb2 import DetectResponse
from orthoscope.v1.tracing_pb2 import ORIGIN_DERIVED, REVIEW_REASON_ESTIMATED, Landmark, Outline

UPPER_AIRWAY, LOWER_AIRWAY = ("AwUF", "AwUB"), ("AwLF", "AwLB")  # each in front, and behind
CONSTRUCTED = ("GoC", "Ptm", *UPPER_AIRWAY, *LOWER_AIRWAY)
SDS_ACROSS, SDS_ROUND = 1.96, 2.45  # that hold 95%: to either side of a line, and round a point

_Outlines = Mapping[str, Outline]
_Points = Mapping[str, Landmark]


def with_outline_points(points: _Points, outlines: _Outlines, aspect: float) -> dict[str, Landmark]:
    """One is left out if an outline that it needs is absent or too short. A placed one stays."""
    kept = {c: p for c, p in points.items() if c not in CONSTRUCTED or p.origin != ORIGIN_DERIVED}
    built = [*_on_bones(outlines, kept, aspect), *_on_airway(outlines, kept, aspect)]
    return kept | {point.code: point for point in built if point.code not in kept}


def add_outline_points(found: DetectResponse) -> None:
    """To a detection that has none yet."""
    points = {point.code: point for point in found.landmarks}
    outlines = {outline.code: outline for outline in found.outlines}
    whole = with_outline_points(points, outlines, found.calibration.pixel_aspect or 1)
    found.landmarks.extend([point for code, point in whole.items() if code not in points])


def _on_bones(outlines: _Outlines, points: _Points, aspect: float) -> Iterator[Landmark]:
    corners = [points[c] for c in ("Ar", "Go", "Me") if c in points and is_on_film(points[c])]
    if (jaw := outlines.get("mandible")) and len(corners) == 3:
        ar, go, me = (place_of(point, aspect) for point in corners)
        if (place := constructed_gonion(ar, go, me, nodes_of(jaw, aspect))) is not None:
            yield _point("GoC", place, jaw, aspect, is_doubtful(points["Go"]))
    if (fissure := outlines.get("pterygomaxillary_fissure")) and "S" in points:
        nodes = nodes_of(fissure, aspect)
        tip = nodes[abs(nodes - place_of(points["S"], aspect)).argmax()]
        yield _point("Ptm", complex(tip), fissure, aspect)


def _on_airway(outlines: _Outlines, points: _Points, aspect: float) -> Iterator[Landmark]:
    if not (wall := outlines.get("airway_back")) or "PNS" not in points:
        return
    back, pns = nodes_of(wall, aspect), place_of(points["PNS"], aspect)
    fronts: list[tuple[tuple[str, str], Outline, complex | None]] = []
    if palate := outlines.get("soft_palate"):
        fronts.append((UPPER_AIRWAY, palate, airway.on_palate(nodes_of(palate, aspect), pns, back)))
    if (tongue := outlines.get("airway_front")) and (jaw := outlines.get("mandible")):
        place = airway.on_tongue(nodes_of(tongue, aspect), nodes_of(jaw, aspect), pns, back)
        fronts.append((LOWER_AIRWAY, tongue, place))
    for (in_front, behind), outline, front in fronts:
        if in_front in points:  # a person has placed it
            front = place_of(points[in_front], aspect)
        if front is not None and (rear := airway.opposite(front, back)) is not None:
            yield _point(in_front, front, outline, aspect)
            yield _point(behind, rear, wall, aspect)


def _point(
    code: str, place: complex, outline: Outline, aspect: float, doubtful: bool = False
) -> Landmark:
    """It is as uncertain as its outline."""
    x, y = round(place.real, 2), round(place.imag / aspect, 2)
    point = Landmark(code=code, x_px=x, y_px=y, origin=ORIGIN_DERIVED)
    if sd := outline.radius95_px / SDS_ACROSS:
        point.radius95_px = round(SDS_ROUND * sd, 2)
        point.covariance.xx_px2 = round(sd**2, 2)
        point.covariance.yy_px2 = round((sd / aspect) ** 2, 2)
    if doubtful or outline.doubtful:
        point.review_reason = REVIEW_REASON_ESTIMATED
    return point
