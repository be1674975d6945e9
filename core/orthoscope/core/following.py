"""Bending an outline so that it passes through its landmarks.

Places are complex numbers in square pixels, and `mm` is the number of pixels in a millimetre.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from orthoscope.core.geometry import Floats
from orthoscope.core.outlines import OUTLINES
from orthoscope.core.polylines import Places, as_places, feet, joined, lengths, tangents

AT_NODE_MM = 0.5
ON_MM = 1.5  # a landmark this near lies on the outline
NEAR_MM = 10  # one that neither was nor is this near belongs to a part that was not traced
REACH_MM = 12  # a bend fades out over this much of the outline,
REACH_PER_MOVE = 3  # or over so many times its own depth


class Pin(NamedTuple):
    """A landmark of an outline. One that has not moved has no `target`."""

    was: complex
    target: complex | None
    is_tip: bool = False


class _Knot(NamedTuple):
    along: float
    shift: complex


def pinned(
    code: str,
    nodes: Sequence[complex] | Places,
    closed: bool,
    targets: Mapping[str, complex],
    mm: float,
    were: Mapping[str, complex] | None = None,
) -> Places:
    """As many nodes, through each of the outline's landmarks that has a target.

    `were` says where the landmarks lay on the outline. One that has no target holds it still.
    """
    entry, places = OUTLINES[code], {**targets, **(were or {})}
    pins = {
        name: Pin(places[name], targets.get(name), name in entry.tips)
        for name in entry.landmarks
        if name in places
    }
    nodes = as_places(nodes)
    if entry.tissue != "tooth":
        return bent(nodes, closed, pins.values(), mm)

    # A tooth moves whole with its tip and apex. Only a further point may bend it.
    at = {name: tip_node(nodes, closed, pin.was, mm) for name, pin in pins.items()}
    ends = {name: pins[name].target for name in entry.tips[:2] if name in pins}
    starts = [nodes[at[name]] for name in ends]
    goals = [nodes[at[name]] if end is None else end for name, end in ends.items()]
    nodes = moved_whole(nodes, starts, goals)
    further = [
        Pin(nodes[at[name]], None if name in ends else pin.target, True)
        for name, pin in pins.items()
    ]
    return bent(nodes, closed, further, mm)


def bent(nodes: Places, closed: bool, pins: Iterable[Pin], mm: float) -> Places:
    """Smoothly and locally. A point that slides along the outline leaves its shape as it is."""
    pins = list(pins)
    if all(pin.target is None for pin in pins):
        return nodes
    row = _Row(nodes, closed, mm)
    for pin in sorted(pins, key=lambda pin: (pin.target is not None, not pin.is_tip)):
        row.add(pin)
    return row.bent()


def tip_node(nodes: Places, closed: bool, place: complex, mm: float) -> int:
    """The node at the place; or else a corner or an end that is near it; or else the nearest."""
    distances = abs(nodes - place)
    if distances.min() > AT_NODE_MM * mm:
        to_corners = np.where(abs(tangents(nodes, closed)) < 0.99, distances, np.inf)
        if to_corners.min() < distances.min() + NEAR_MM / 2 * mm:
            return int(to_corners.argmin())
    return int(distances.argmin())


def moved_whole(nodes: Places, starts: Sequence[complex], goals: Sequence[complex]) -> Places:
    """With two points it turns, and stretches along their axis alone."""
    if not starts:
        return nodes
    before, after = starts[-1] - starts[0], goals[-1] - goals[0]
    if not (before and after):
        return nodes + (goals[0] - starts[0])
    local = (nodes - starts[0]) / before
    return np.asarray(goals[0] + after * (local.real + 1j * local.imag * abs(before / after)))


def faded_shifts(here: Floats, along: Floats, shifts: Places, mm: float) -> Places:
    """How far the nodes `here` along a row move, if the places `along` it, in order, shift so."""
    reaches = np.maximum(REACH_MM * mm, REACH_PER_MOVE * abs(shifts))
    ahead = along[1:-1].searchsorted(here, "right") + 1
    gaps = np.maximum(along[ahead] - along[ahead - 1], 1e-9)
    sides = np.array([ahead - 1, ahead])
    shares = np.minimum(abs(here - along[sides]) / np.minimum(reaches[sides], gaps), 1)
    return np.asarray((shifts[sides] * (1 + np.cos(np.pi * shares)) / 2).sum(0))


class _Row:
    """An outline's nodes, and what its landmarks ask of them."""

    def __init__(self, nodes: Places, closed: bool, mm: float) -> None:
        self._nodes, self._closed, self._mm = nodes, closed, mm
        self._path = joined(nodes, closed)
        self._along = lengths(self._path)
        self._corners: list[bool] = (tangents(nodes, closed) == 0).tolist()
        self._knots: list[_Knot] = []
        self._held: set[int] = set()
        self._placed: dict[int, complex] = {}

    def add(self, pin: Pin) -> None:
        before = feet(self._path, pin.was)
        segment = int(before.distances.argmin())
        off_mm = before.distances[segment] / self._mm
        if pin.target is None:
            if off_mm < ON_MM:
                self._hold(segment, before.shares[segment])
            return
        after = feet(self._path, pin.target) if pin.target != pin.was else before
        if min(off_mm, after.distances.min() / self._mm) > NEAR_MM:
            return
        if pin.is_tip or self._is_on_corner(pin.was):
            anchor = pin.was if off_mm <= NEAR_MM else pin.target
            node = tip_node(self._nodes, self._closed, anchor, self._mm)
            self._knots.append(_Knot(self._along[node], pin.target - self._nodes[node]))
            self._placed[node] = pin.target
            return
        if off_mm < ON_MM:  # it must not jump to the far side of a thin bone
            side = self._side(segment, abs(pin.target - pin.was))
            segment = side[after.distances[side].argmin()]
        else:
            segment = int(after.distances.argmin())
        share = after.shares[segment]
        self._knots.append(_Knot(self._at(segment, share), pin.target - after.places[segment]))
        if free := [node for node in self._ends(segment, share) if node not in self._placed]:
            self._placed[min(free, key=lambda node: self._is_wanted(node, segment, share))] = (
                pin.target
            )

    def bent(self) -> Places:
        if not self._placed:
            return self._nodes
        knots = sorted(self._knots, key=lambda knot: knot.along)
        whole = self._along[-1]
        if self._closed:
            first = _Knot(knots[-1].along - whole, knots[-1].shift)
            last = _Knot(knots[0].along + whole, knots[0].shift)
        else:
            first, last = _Knot(-np.inf, 0), _Knot(np.inf, 0)
        along, shifts = map(np.array, zip(first, *knots, last, strict=True))
        nodes = self._nodes + faded_shifts(self._along[: len(self._nodes)], along, shifts, self._mm)
        nodes[list(self._placed)] = list(self._placed.values())
        return nodes

    def _is_on_corner(self, place: complex) -> bool:
        """From there a point could slide down either side, so it takes the corner along."""
        distances = abs(self._nodes - place)
        return self._corners[distances.argmin()] and distances.min() < AT_NODE_MM * self._mm

    def _hold(self, segment: int, share: float) -> None:
        self._knots.append(_Knot(self._at(segment, share), 0))
        self._held.add(self._ends(segment, share)[0])

    def _at(self, segment: int, share: float) -> float:
        start, end = self._along[segment : segment + 2]
        return float(start + share * (end - start))

    def _ends(self, segment: int, share: float) -> list[int]:
        """The segment's two nodes, the nearer first."""
        ends = [segment, (segment + 1) % len(self._nodes)]
        return ends if share < 0.5 else ends[::-1]

    def _is_wanted(self, node: int, segment: int, share: float) -> bool:
        """Whether the node should rather not slide to that place: it marks another."""
        is_there = share in (0, 1) and node == self._ends(segment, share)[0]
        return node in self._held or (self._corners[node] and not is_there)

    def _side(self, segment: int, moved: float) -> list[int]:
        """The segments that a point can slide to from this one, without passing a corner."""
        count, side = len(self._path) - 1, [segment]
        for step in (-1, 1):
            at, left = segment, 2 * moved
            while left > 0 and len(side) < count:
                if self._corners[(at + (step > 0)) % len(self._nodes)]:
                    break
                at = (at + step) % count
                side.append(at)
                left -= self._along[at + 1] - self._along[at]
        return side
