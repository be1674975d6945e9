"""Moves a rough curve onto the edge beside it, by dynamic programming."""

import numpy as np
from scipy.interpolate import make_interp_spline
from scipy.ndimage import gaussian_filter1d, map_coordinates

from orthoscope.core.geometry import Floats
from orthoscope.core.imaging.film import Grey

SAMPLES = 48  # along a curve
STEP_PX = 0.5  # across it
BENDING = 0.5  # the cost of a square pixel of sideways step, against an edge of usual strength
STRAYING = 0.8  # the cost of lying at the end of the reach


def spaced(points: Floats, count: int) -> Floats:
    """Points at even steps along a smooth curve through the given ones, with the same ends."""
    along = np.r_[0, np.cumsum(np.linalg.norm(np.diff(points, axis=0), axis=1) + 1e-6)]
    curve = make_interp_spline(along, points, k=min(2, len(points) - 1))
    return np.asarray(curve(np.linspace(0, along[-1], count)))


def onto_edge(crop: Grey, rough: Floats, reach_px: float, blur_px: float = 1) -> Floats:
    """A dense curve, within reach of the rough one, with the brighter side on its right.

    Where the crop shows no edge, the curve stays where it was.
    """
    curve = spaced(rough, SAMPLES)
    steps = np.gradient(curve, axis=0)
    step_px = np.linalg.norm(steps, axis=1, keepdims=True)
    right = steps[:, ::-1] * [-1, 1] / step_px
    offsets = np.arange(-reach_px, reach_px + STEP_PX / 2, STEP_PX)
    margin = round(4 * blur_px / STEP_PX)
    wider = STEP_PX * (np.arange(len(offsets) + 2 * margin) - margin) - reach_px
    places = curve[:, None] + wider[:, None] * right[:, None]
    strip = map_coordinates(crop, places.T[::-1], np.float32, order=1, mode="nearest").T
    rise = gaussian_filter1d(gaussian_filter1d(strip, 1, 0), blur_px / STEP_PX, 1, order=1)
    strength = 2 * np.tanh(rise / (2 * np.sqrt(np.mean(rise**2)) + 0.1))[:, margin:-margin]
    costs = STRAYING * (offsets / reach_px) ** 2 - strength
    bends = BENDING * (offsets[:, None] - offsets) ** 2 * 4 / step_px.mean() ** 2
    moves = gaussian_filter1d(offsets[_cheapest_path(costs, bends)], 2, mode="nearest")
    return np.asarray(curve + moves[:, None] * right)


def _cheapest_path(costs: Floats, bends: Floats) -> list[int]:
    """One column of `costs` in each row; `bends` is the price of going from one to another."""
    total, choices = costs[0], []
    for row in costs[1:]:
        options = total + bends
        choices.append(options.argmin(1))
        total = row + options.min(1)
    path = [int(total.argmin())]
    for choice in reversed(choices):
        path.append(int(choice[path[-1]]))
    return path[::-1]
