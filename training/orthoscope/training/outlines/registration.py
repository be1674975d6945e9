"""Fitting one bone's outline to films, pinned at the landmarks that lie on it.

Each node has a patch: what the films show around it on average. A node moves to where its patch
matches the film, as far as a smooth deformation (a Gaussian process) of the whole outline allows.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from scipy.spatial.distance import cdist

from orthoscope.core.geometry import Floats, apply, fit_similarity
from orthoscope.core.imaging import Grey
from orthoscope.training.outlines.crops import GREYS_PER_SD, MID_GREY, PX_PER_MM, warped
from orthoscope.training.outlines.drawing import Part

PATCH_PX, SEARCH_PX = 16, 16  # both from the centre
WINDOW_SD_PX = 8
SHARPNESS = 14  # log-likelihood for a unit of match
SWAY_LENGTH_MM, BEND_LENGTH_MM = 20, 5
FOCUS_MM = np.repeat([2, 1.4, 1, 0.7, 0.5], 3)  # how far a node looks, step by step
MARGIN_PX = PATCH_PX + SEARCH_PX + 1
CELL_PX = 8

_SHIFTS = np.arange(-SEARCH_PX, SEARCH_PX + 1)
_BELL = cv2.getGaussianKernel(2 * PATCH_PX + 1, WINDOW_SD_PX)
_WINDOW = (_BELL @ _BELL.T).astype(np.float32)


@dataclass(frozen=True)
class Pin:
    node: int
    place: Floats
    sd_mm: float


@dataclass(frozen=True)
class Attempt:
    nodes: Floats
    matches: Floats  # how well each node's patch matches the film
    merit: float  # all the matches, less the cost of bending


class Bone:
    def __init__(self, part: Part) -> None:
        self._nodes, self._hidden = part.nodes, part.hidden
        self._corner = np.floor(part.nodes.min(0)) - MARGIN_PX
        self._centres = (part.nodes - self._corner).round().astype(int)
        columns, rows = (self._centres.max(0) + MARGIN_PX) // CELL_PX + 1
        cells = np.stack(np.meshgrid(np.arange(columns), np.arange(rows)), -1)
        self._cells = self._corner + cells * CELL_PX + (CELL_PX - 1) / 2
        self._sway_mm, self._bend_mm = part.sway_mm, part.bend_mm
        self._prior = self._covariance(part.nodes)
        noise = np.eye(len(part.nodes)) * (0.2 * PX_PER_MM) ** 2
        self._stiffness = np.linalg.inv(self._prior + noise)
        self._to_cells = self._covariance(self._cells.reshape(-1, 2)) @ self._stiffness

    def pinned(self, start: Floats, pins: Sequence[Pin]) -> Floats:
        return self._likeliest(start, pins, start, sd_px=1e4)

    def straightened(self, detail: Grey, nodes: Floats) -> Floats:
        """The film around the outline, bent so that its nodes lie as they do on the atlas."""
        pose = fit_similarity(self._nodes, nodes)
        bends = self._to_cells @ (nodes - apply(pose, self._nodes))
        coarse = (apply(pose, self._cells) + bends.reshape(self._cells.shape)).astype(np.float32)
        where = cv2.resize(coarse, None, fx=CELL_PX, fy=CELL_PX)
        return (warped(detail, where).astype(np.float32) - MID_GREY) / GREYS_PER_SD

    def patches(self, average: Floats) -> list[Floats]:
        """From the average of straightened films. A node on nothing distinct gets a faint one."""
        around = [self._around(average, centre, PATCH_PX) for centre in self._centres]
        even = [patch - (patch * _WINDOW).sum() for patch in around]
        for node in self._hidden:
            even[node][:] = 0
        return [_WINDOW * patch / ((_WINDOW * patch**2).sum() ** 0.5 + 0.15) for patch in even]

    def fitted(
        self, patches: list[Floats], detail: Grey, start: Floats, nodes: Floats, pins: Sequence[Pin]
    ) -> Attempt:
        """Searches around `nodes` for an outline that stays near the shape of `start`."""
        film = self.straightened(detail, nodes)
        matches = np.array(
            [
                cv2.matchTemplate(self._around(film, at, PATCH_PX + SEARCH_PX), patch, cv2.TM_CCORR)
                for at, patch in zip(self._centres, patches, strict=True)
            ]
        )
        likelihoods = np.exp(
            SHARPNESS * (matches - matches.max((1, 2), keepdims=True)), dtype=float
        )
        to_crop = fit_similarity(self._nodes, nodes)[:2, :2].T
        shifts = np.zeros_like(nodes)
        for focus in FOCUS_MM * PX_PER_MM:
            near = np.exp(-0.5 * ((_SHIFTS - shifts[..., None]) / focus) ** 2)
            weights = likelihoods * near[:, 0, None, :] * near[:, 1, :, None] + 1e-300
            wanted = np.stack([weights.sum(1), weights.sum(2)], 1) @ _SHIFTS
            wanted /= weights.sum((1, 2))[:, None]
            better = self._likeliest(start, pins, nodes + wanted @ to_crop, focus)
            shifts = (better - nodes) @ np.linalg.inv(to_crop)
        x, y = (shifts.round().clip(-SEARCH_PX, SEARCH_PX).astype(int) + SEARCH_PX).T
        found, moved = matches[np.arange(len(nodes)), y, x], better - start
        cost = np.sum(moved * (self._stiffness @ moved))
        return Attempt(better, found, float(SHARPNESS * found.sum() - cost))

    def _likeliest(self, start: Floats, pins: Sequence[Pin], seen: Floats, sd_px: float) -> Floats:
        weights = np.full(len(start), sd_px**-2.0)
        pulls = (seen - start) * weights[:, None]
        for pin in pins:
            weight = (pin.sd_mm * PX_PER_MM) ** -2
            weights[pin.node] += weight
            pulls[pin.node] += (pin.place - start[pin.node]) * weight
        system = self._prior + np.diag(1 / weights)
        return np.asarray(start + self._prior @ np.linalg.solve(system, pulls / weights[:, None]))

    def _covariance(self, places: Floats) -> Floats:
        apart_mm = cdist(places, self._nodes) / PX_PER_MM
        sway = self._sway_mm**2 * np.exp(-0.5 * (apart_mm / SWAY_LENGTH_MM) ** 2)
        bend = self._bend_mm**2 * np.exp(-0.5 * (apart_mm / BEND_LENGTH_MM) ** 2)
        return np.asarray((sway + bend) * PX_PER_MM**2)

    @staticmethod
    def _around(image: Floats, centre: Floats, reach: int) -> Floats:
        x, y = centre
        return image[y - reach : y + reach + 1, x - reach : x + reach + 1]
