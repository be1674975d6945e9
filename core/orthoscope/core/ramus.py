"""The points constructed on the ramus. Places are complex numbers, in square pixels."""

from collections.abc import Sequence

import numpy as np

from orthoscope.core.polylines import Places, as_places, crossings


def xi(
    r1: complex, r3: complex, mandible: Sequence[complex] | Places, frankfort: complex
) -> complex | None:
    """The centre of the box round the ramus, square to `frankfort`, which points from Po to Or.

    Its sides pass through R1, the rear border opposite R1, R3, and the lower border beneath R3.
    """
    if not frankfort:
        return None
    forward, path = frankfort / abs(frankfort), as_places(mandible)
    down = 1j * forward if ((r1 - r3) / forward).imag > 0 else -1j * forward
    r2, r4 = _furthest(path, r1, -forward), _furthest(path, r3, down)
    if r2 is None or r4 is None:
        return None
    return forward * complex(((r1 + r2) / forward).real, ((r3 + r4) / forward).imag) / 2


def condyle_neck(ba: complex, n: complex, mandible: Sequence[complex] | Places) -> complex | None:
    """DC: midway between the two places where Ba-N crosses the condyle's neck."""
    crossed = crossings(as_places(mandible), ba, n - ba)
    return (crossed[0] + crossed[1]) / 2 if len(crossed) == 2 else None


def constructed_gonion(ar: complex, go: complex, me: complex, mandible: Places) -> complex | None:
    """Where the tangents from Ar and from Me to the jaw's angle meet."""
    down, back = _tangent(ar, go, me, mandible), _tangent(me, go, ar, mandible)
    if down is None or back is None or not (sine := (down / back).imag):
        return None
    corner = ar - down * ((ar - me) / back).imag / sine
    return corner if abs(corner - go) < abs(ar - go) / 2 else None


def _tangent(start: complex, go: complex, inside: complex, mandible: Places) -> complex | None:
    """The direction from `start` that touches the third of its border that is nearest to Go."""
    angle = mandible[abs(mandible - go) < abs(start - go) / 3]
    if not len(angle):
        return None
    inward = np.sign(((inside - start) / (go - start)).imag)
    return complex(angle[(inward * np.angle((angle - start) / (go - start))).argmin()] - start)


def _furthest(path: Places, start: complex, direction: complex) -> complex | None:
    ahead = [p for p in crossings(path, start, direction) if ((p - start) / direction).real > 0]
    return max(ahead, key=lambda place: abs(place - start), default=None)
