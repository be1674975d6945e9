"""Films turned upright and brought to a typical skull's size, so that they can be compared."""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from orthoscope.core.catalogue import TRACED, typical_mm
from orthoscope.core.geometry import Floats, affine, apply, fit_similarity
from orthoscope.core.imaging import Grey
from orthoscope.landmarks.detector import Detector
from orthoscope.training.landmarks.dataset import Case

PX_PER_MM = 4
WIDTH, HEIGHT = 672, 768
TO_MM = affine(1 / PX_PER_MM, 1 / PX_PER_MM, -64, -36)  # from a crop's pixels to `typical_mm`
FROM_MM = np.linalg.inv(TO_MM)
TYPICAL = apply(FROM_MM, typical_mm(TRACED))
MID_GREY, GREYS_PER_SD = 128, 40  # how detail is kept in bytes


@dataclass(frozen=True)
class Crop:
    case: Case
    to_film: Floats
    pixels: Grey  # 0 beyond the film
    points: Floats  # by TRACED, in the crop's pixels


def crop_of(case: Case, detector: Detector) -> Crop:
    """The detector, which must know all of TRACED, supplies the points that nobody traced."""
    film, points = case.film(), case.lessons.mean(0)[: len(TRACED)]
    to_film = fit_similarity(TYPICAL, points)
    if np.isnan(points).any():
        points = np.where(np.isnan(points), detector.detect(film)[1].on_film, points)
    pixels = film.sample(to_film, WIDTH, HEIGHT)
    return Crop(case, to_film, pixels, apply(np.linalg.inv(to_film), points))


def blurred(image: NDArray[Any], sigma: float) -> NDArray[Any]:
    if sigma < 6:
        return cv2.GaussianBlur(image, (0, 0), sigma)
    small = cv2.resize(image, None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA)
    return cv2.resize(blurred(small, sigma / 4), image.shape[1::-1])


def levelled(detail: Floats, floor: float) -> Grey:
    """Equally strong everywhere, unless it is fainter than the floor."""
    even = detail / (np.sqrt(blurred(detail * detail, 18)) + floor)
    return np.asarray(np.clip(MID_GREY + GREYS_PER_SD * even, 0, 255), np.uint8)


def detail_of(crop: Crop, coarsest: float) -> Grey:
    """The film's lines and edges, up to that blur in pixels, whatever its machine and exposure."""
    pixels = crop.pixels.astype(np.float32)
    return levelled(blurred(pixels, 1) - blurred(pixels, coarsest), floor=coarsest / 5)


def shown(crop: Crop, nodes: Floats) -> NDArray[np.bool_]:
    """Not where the picture is one flat grey: beyond the film, masked or burnt out."""
    around = np.ones((3 * PX_PER_MM + 1,) * 2, np.uint8)
    contrast = cv2.morphologyEx(crop.pixels, cv2.MORPH_GRADIENT, around)
    return np.asarray(warped(contrast, nodes[None])[0] > 1)


def warped(image: NDArray[Any], where: NDArray[Any]) -> NDArray[Any]:
    """The image at each of those places."""
    places = where.astype(np.float32, copy=False)
    found = cv2.remap(image, places, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return np.asarray(found)
