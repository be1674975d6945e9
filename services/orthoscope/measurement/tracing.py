"""A tracing in the head's own frame, with the small displacements that carry its uncertainty."""

from collections.abc import Sequence
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from orthoscope.core.catalogue import is_from_outlines, positions, typical_mm
from orthoscope.core.geometry import apply, fit_similarity, magnification
from orthoscope.v1.tracing_pb2 import Landmark

STEP = 1e-4  # of a standard deviation: small enough that a measurement changes in proportion
MIN_BREADTH = 0.12  # points that lie closer to one line than this do not show the face's side
MIN_SPAN_MM = 25  # points that span less do not show the skull's size
STRAY_MM = 25  # no training film's tracing has a point so far from its usual place

# The variants of a tracing, by their place in each point's array and in any value made from those.
AS_TRACED = 0
NUDGED = slice(1, -2)  # two for each point, which alone moves by `STEP` along an axis of its error
RESIZED = -2  # it shows whether a measurement needs the scale
MIRRORED = -1  # it shows whether a measurement needs to know which way the head faces


class Tracing:
    def __init__(self, landmarks: Sequence[Landmark], pixel_aspect: float) -> None:
        self.codes = [point.code for point in landmarks]
        self.variant_count = 2 * len(landmarks) + 3
        self._landmarks = landmarks
        self._aspect = pixel_aspect
        self.points = positions(landmarks) * (1, pixel_aspect)  # in square pixels
        leading = np.array([not is_from_outlines(point) for point in landmarks], bool)
        self._mirrored = False
        self.side_is_known = False
        self.size_px_per_mm: float | None = None  # pixel widths for each mm of a usual skull
        self.strays: list[str] = []
        codes = list(compress(self.codes, leading))
        usual, points = typical_mm(codes), self.points[leading]
        if len(usual) < 2:
            return
        pose = fit_similarity(usual, points)
        size = magnification(pose)
        if size < 1e-9:
            return
        self._mirrored = bool(np.linalg.det(pose) < 0)
        length, breadth = np.linalg.svd(usual - usual.mean(0), compute_uv=False)
        self.side_is_known = bool(breadth > MIN_BREADTH * length)
        if np.ptp(usual, axis=0).max() > MIN_SPAN_MM:
            self.size_px_per_mm = size
            off = np.hypot(*(apply(pose, usual) - points).T) / size
            self.strays = [code for code, mm in zip(codes, off, strict=True) if mm > STRAY_MM]

    def variants(self, mm_per_px: float) -> dict[str, NDArray[np.complex128]]:
        """Each point's place in every variant: `AS_TRACED`, `NUDGED`, `RESIZED`, `MIRRORED`."""
        n = len(self.codes)
        xx, xy, yy = (
            np.array(
                [(c.xx_px2, c.xy_px2, c.yy_px2) for c in (p.covariance for p in self._landmarks)]
            )
            .reshape(-1, 3)
            .T
        )
        # The Cholesky factor of each 2x2 covariance, as two complex steps.
        across = np.sqrt(xx.clip(0))
        shared = np.divide(xy, across, out=np.zeros(n), where=across > 0)
        down = np.sqrt((yy - shared**2).clip(0))
        points = np.repeat((self.points @ (1, 1j))[:, None], self.variant_count, axis=1)
        each, nudged = np.arange(n), points[:, NUDGED]
        nudged[each, 2 * each] += STEP * (across + 1j * shared * self._aspect)
        nudged[each, 2 * each + 1] += STEP * 1j * down * self._aspect
        points[:, RESIZED] *= 2
        points[:, MIRRORED] = points[:, MIRRORED].conj()
        # Images have y down, so an unmirrored one needs flipping to have it up.
        points = (points if self._mirrored else points.conj()) * mm_per_px
        return dict(zip(self.codes, points, strict=True))

    def pixel(self, place: complex, mm_per_px: float) -> tuple[float, float]:
        """Where a place in the head's frame lies on the film."""
        x, y = place.real / mm_per_px, place.imag / mm_per_px / self._aspect
        return round(x, 2), round(y if self._mirrored else -y, 2)
