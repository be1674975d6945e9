"""An average skull sharp enough to draw on, and the map from it to any film."""

from collections.abc import Sequence

import cv2
import numpy as np
from scipy.interpolate import RBFInterpolator

from orthoscope.core.catalogue import TRACED
from orthoscope.core.geometry import Floats
from orthoscope.core.imaging import Grey
from orthoscope.training.outlines.crops import (
    HEIGHT,
    MID_GREY,
    TYPICAL,
    WIDTH,
    Crop,
    blurred,
    detail_of,
    levelled,
    warped,
)

ROUNDS = 3
COARSEST_PX = 9
CELL_PX = 16  # a map by landmarks is smooth, so it is worked out only this far apart
PIXELS = np.stack(np.meshgrid(np.arange(WIDTH), np.arange(HEIGHT)), -1).astype(np.float32)


def build_atlas(crops: Sequence[Crop]) -> Grey:
    """Each round registers the films to their average. Its landmarks keep their typical places."""
    details = [detail_of(crop, COARSEST_PX) for crop in crops]
    starts = [by_landmarks(crop.points) for crop in crops]
    atlas = _average(details, starts)
    for _ in range(ROUNDS):
        flows = [_flow(atlas, *film) for film in zip(details, starts, strict=True)]
        drift = sum(flows) / len(flows)
        maps = [warped(s, PIXELS + flow - drift) for s, flow in zip(starts, flows, strict=True)]
        atlas = _average(details, maps)
    return atlas


def by_landmarks(points: Floats) -> Floats:
    """Where each pixel of the atlas lies in a crop that has those landmarks."""
    cells = PIXELS[::CELL_PX, ::CELL_PX] + (CELL_PX - 1) / 2
    shifts = RBFInterpolator(TYPICAL, points - TYPICAL, smoothing=400)(cells.reshape(-1, 2))
    coarse = shifts.reshape(cells.shape).astype(np.float32)
    return np.asarray(PIXELS + cv2.resize(coarse, (WIDTH, HEIGHT), interpolation=cv2.INTER_CUBIC))


def by_image(atlas: Grey, crop: Crop) -> Floats:
    """The same map, improved by optical flow."""
    start = by_landmarks(crop.points)
    return warped(start, PIXELS + _flow(atlas, detail_of(crop, COARSEST_PX), start))


def _average(details: Sequence[Grey], maps: Sequence[Floats]) -> Grey:
    total = np.zeros((HEIGHT, WIDTH), np.float32)
    for detail, where in zip(details, maps, strict=True):
        total += warped(detail, where)
    return levelled(total / len(details) - MID_GREY, floor=6)


def _flow(atlas: Grey, detail: Grey, start: Floats) -> Floats:
    finder = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)
    finder.setFinestScale(1)
    finder.setPatchSize(14)
    finder.setPatchStride(6)
    finder.setVariationalRefinementIterations(0)
    flow = finder.calc(atlas, warped(detail, start), None)  # type: ignore[call-overload]
    return np.asarray(blurred(flow, 8) * _FLOW_COUNTS)


def _away_from_ramus() -> Floats:
    """The airway and the spine slide behind the ramus, and would drag its border with them."""
    border = TYPICAL[[TRACED.index(code) for code in ("Co", "Ar", "R", "Go")]]
    mask = np.ones((HEIGHT, WIDTH), np.float32)
    cv2.polylines(mask, [border.astype(np.int32)], isClosed=False, color=0, thickness=50)
    return blurred(mask, 12)[..., None]


_FLOW_COUNTS = _away_from_ramus()
