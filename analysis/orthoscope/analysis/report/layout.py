"""Where a tracing lies on its picture, and where its points' codes are written."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping

import numpy as np

from orthoscope.analysis.report.lines import ANATOMY, Line
from orthoscope.core.catalogue import LANDMARKS, is_doubtful, positions, typical_mm
from orthoscope.core.geometry import Floats, affine, apply, fit_similarity, magnification
from orthoscope.core.outline_points import LOWER_AIRWAY, UPPER_AIRWAY
from orthoscope.v1.analysis_pb2 import Analysis
from orthoscope.v1.tracing_pb2 import ORIGIN_DERIVED, Landmark

SIDE = 1500  # of the picture, which is square
FIELD_MM = 176  # of a usual skull
CENTRE_MM = (34, 46)  # from sella
LEVEL_DEGREES = 25  # a head that is tilted less is shown as it was taken

_LINE_ENDS = (*UPPER_AIRWAY, *LOWER_AIRWAY, "APOcc", "PPOcc", "GoC")
_TURNS = np.radians([-45, -135, 45, 135, -90, 90, 0, 180])
_SIDES = np.clip(1.4 * np.column_stack([np.cos(_TURNS), np.sin(_TURNS)]), -1, 1)


def framing(analysis: Analysis) -> Floats:
    """Takes the picture's pixels to the film's, so that the head is upright and faces right."""
    to_square = affine(1, analysis.calibration.pixel_aspect or 1)
    points = apply(to_square, positions(analysis.landmarks))
    usual = typical_mm(point.code for point in analysis.landmarks)
    pose = fit_similarity(usual, points) if len(points) > 1 else np.eye(3)
    if magnification(pose) < 1e-9:
        pose = np.eye(3)
    centre = apply(pose, np.array(CENTRE_MM))
    quarter = np.round(
        pose[:2, :2] / magnification(pose) / math.cos(math.radians(LEVEL_DEGREES)) / 2
    )
    if abs(np.linalg.det(quarter)) > 0.5:
        pose[:2, :2] = quarter * magnification(pose)
    pose[:2, 2] = centre
    nodes = [apply(to_square, np.column_stack([o.x_px, o.y_px])) for o in analysis.outlines]
    furthest = np.abs(apply(np.linalg.inv(pose), np.vstack([points, *nodes]))).max(initial=0)
    reach = max(FIELD_MM / 2, 1.08 * float(furthest))
    size = 2 * reach / SIDE
    return np.linalg.inv(to_square) @ pose @ affine(size, size, -reach, -reach)


def mm_per_px(analysis: Analysis, to_film: Floats) -> float:
    """Of the picture, whose pixels are square. It is 0 without a scale."""
    scale = analysis.calibration
    return scale.mm_per_px * magnification(to_film) * math.sqrt(scale.pixel_aspect or 1)


def places(analysis: Analysis, to_picture: Floats) -> dict[str, Floats]:
    found = apply(to_picture, positions(analysis.landmarks)).clip(-SIDE, 2 * SIDE)
    return {point.code: place for point, place in zip(analysis.landmarks, found, strict=True)}


def marked(analysis: Analysis) -> list[Landmark]:
    """The points that get a dot and a code. One constructed only to end a line gets neither."""
    return [p for p in analysis.landmarks if p.origin != ORIGIN_DERIVED or p.code not in _LINE_ENDS]


def label(point: Landmark) -> str:
    return f"{point.code}?" if is_doubtful(point) else point.code


def labels(
    points: Iterable[Landmark],
    at: Mapping[str, Floats],
    drawn: Iterable[Line],
    size: Callable[[Landmark], tuple[float, float]],
) -> Iterator[tuple[Landmark, Floats]]:
    """Each label's centre: on the side that is furthest from points, outlines and other labels."""
    points = sorted(points, key=lambda point: LANDMARKS[point.code].typical_mm[0])
    boxes = np.array([(*at[point.code], 7.0, 7.0) for point in points] * 2).reshape(-1, 4)
    edges = np.vstack([np.zeros((0, 2)), *(ln.path[::2] for ln in drawn if ln.group in ANATOMY)])
    for taken, point in enumerate(points, len(points)):
        half = np.array(size(point)) / 2
        centres = at[point.code] + _SIDES * (half + 6)
        gaps = (np.abs(centres[:, None] - boxes[:taken, :2]) - boxes[:taken, 2:] - half).max(2)
        near = edges[(np.abs(edges - at[point.code]) < 2 * half + 8).all(1)]
        covered = (np.abs(centres[:, None] - near) < half + 2).all(2).any(1)
        centre = centres[(np.exp(-gaps / 10).sum(1) + covered).round(1).argmin()]
        boxes[taken] = *centre, *half
        if centre[1] < SIDE:
            yield point, centre
