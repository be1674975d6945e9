"""The twelve points that come from the outlines, and how far each may be wrong."""

import math
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from orthoscope.core.catalogue import LANDMARKS
from orthoscope.core.outline_points import SDS_ROUND
from orthoscope.core.polylines import Places
from orthoscope.core.ramus import xi
from orthoscope.v1 import tracing_pb2 as pb

# No public film has a clinician's mark for these points, so their error cannot be measured here.
# A radius therefore starts from the mean error, in mm, of a model that did learn from such marks
# (table 2 of "Effectiveness of Human-Artificial Intelligence Collaboration in Cephalometric
# Landmark Detection"), and the network's own doubt is added to that.
# That study has neither DC, which takes the hinge axis's figure, nor Xi, which takes R3's.
LEAST_ERROR_MM = {
    "Ba": 2.09,
    "Hinge": 1.70,
    "Pt": 2.38,
    "Pm": 1.32,
    "R1": 2.32,
    "R3": 1.84,
    "DC": 1.70,
    "Xi": 1.84,
    "U6D": 1.41,
    "U6R": 2.20,
    "L6D": 1.64,
    "L6R": 2.97,
}
MEAN_ERROR_IN_SDS = math.sqrt(math.pi / 2)  # of a round normal error


class Estimate(NamedTuple):
    """In square pixels."""

    place: complex
    spread: float  # the network's expected miss
    doubtful: bool


def with_constructions(
    found: Mapping[str, Estimate], landmarks: Mapping[str, complex], mandible: Places | None
) -> dict[str, Estimate]:
    """DC put on Ba-N, and Xi. Each is left out if what defines it is absent."""
    points = dict(found)
    at = {code: point.place for code, point in found.items()} | dict(landmarks)
    if (neck := points.pop("DC", None)) and {"Ba", "N"} <= at.keys():
        line = at["N"] - at["Ba"]
        points["DC"] = neck._replace(place=at["Ba"] + line * ((neck.place - at["Ba"]) / line).real)
    if mandible is not None and {"R1", "R3", "Po", "Or"} <= at.keys():
        centre = xi(at["R1"], at["R3"], mandible, at["Or"] - at["Po"])
        sides = [found[code] for code in ("R1", "R3") if code in found]
        if centre is not None:
            spread = max((side.spread for side in sides), default=0)
            points["Xi"] = Estimate(centre, spread, any(side.doubtful for side in sides))
    return points


def as_landmarks(points: Mapping[str, Estimate], mm: float, aspect: float) -> Iterator[pb.Landmark]:
    for code, least_mm in LEAST_ERROR_MM.items():
        if point := points.get(code):
            sd = math.hypot(least_mm * mm, point.spread) / MEAN_ERROR_IN_SDS
            mark = pb.Landmark(
                code=code,
                x_px=round(point.place.real, 2),
                y_px=round(point.place.imag / aspect, 2),
                radius95_px=round(SDS_ROUND * sd, 2),
                origin=pb.ORIGIN_DERIVED,
            )
            mark.covariance.xx_px2 = round(sd**2, 2)
            mark.covariance.yy_px2 = round((sd / aspect) ** 2, 2)
            if point.doubtful or LANDMARKS[code].always_doubtful:
                mark.review_reason = pb.REVIEW_REASON_ESTIMATED
            yield mark
