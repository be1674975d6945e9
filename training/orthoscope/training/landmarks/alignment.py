"""The mean shape, and each film laid on one canvas in that shape's frame."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from orthoscope.core.catalogue import typical_mm
from orthoscope.core.geometry import Floats, affine, apply, fit_similarity, from_pixels
from orthoscope.core.imaging import Grey
from orthoscope.training.landmarks.dataset import CODES, Case

FILL = 0.8  # the share of the refiner's square that the mean shape spans
CANVAS_SIDE = 1440
CANVAS_REACH = 2.4  # half the canvas, in halves of the refiner's square: room for the whole head


@dataclass(frozen=True)
class Aligned:
    """Coordinates are the template's, in which the refiner's square is -1..1."""

    canvas: Grey
    tracings: Floats
    to_film: Floats  # to coordinates in which the film is 0..1 each way
    device: str
    school: str = ""


def mean_shape(cases: list[Case], codes: Sequence[str]) -> Floats:
    """The Procrustes mean, upright and facing right as the catalogue's skull is, within -1..1."""
    shapes = [_of(case, codes).mean(0) for case in cases]
    level = usual = typical_mm(codes)
    for _ in range(3):
        mean = np.nanmean([apply(np.linalg.inv(fit_similarity(level, s)), s) for s in shapes], 0)
        level = apply(np.linalg.inv(fit_similarity(usual, mean)), mean)
    centred = level - (level.min(0) + level.max(0)) / 2
    return np.asarray(centred / np.abs(centred).max() * FILL)


def _of(case: Case, codes: Sequence[str]) -> Floats:
    return case.lessons[:, [CODES.index(code) for code in codes]]


def align(case: Case, codes: Sequence[str], template: Floats) -> Aligned:
    """The template may hold only the first of the codes."""
    lessons = _of(case, codes)
    return laid_out(case, fit_similarity(template, lessons.mean(0)[: len(template)]), lessons)


def laid_out(case: Case, pose: Floats, tracings: Floats) -> Aligned:
    """`pose` takes the template's coordinates to the film's pixels, which `tracings` are in."""
    film = case.film()
    to_canvas = affine(CANVAS_REACH, CANVAS_REACH) @ from_pixels(CANVAS_SIDE)
    return Aligned(
        canvas=film.sample(pose @ to_canvas, CANVAS_SIDE, CANVAS_SIDE),
        tracings=apply(np.linalg.inv(pose), tracings),
        to_film=affine(1 / film.width, 1 / film.height) @ pose,
        device=case.device,
        school=case.collection,
    )
