"""Where landmarks meet the network's outlines, and the outlines bent to pass through them.

Unlike a person's outline, these have a known node for each landmark, so all bones bend in one go.
"""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from orthoscope.core.following import faded_shifts, moved_whole
from orthoscope.core.outlines import OUTLINES
from orthoscope.core.polylines import Places, feet, lengths
from orthoscope.landmarks.tracer import TracerCard

SLIDE = 3  # nodes: how far along its outline a landmark may lie from its own, unless it is a tip
APART_PX = 1e6  # outlines lie this far apart along the row of all nodes, so no bend reaches across


class Meeting(NamedTuple):
    position: float  # of the nearest place on the outline, counted in nodes
    miss: complex  # from there to the landmark


class _Knot(NamedTuple):
    position: float
    shift: complex
    target: complex


class Pinning:
    def __init__(self, card: TracerCard) -> None:
        self._named, self._parts = card.named, card.parts
        self.rows = {
            code: slice(first := card.parts.index(code), first + card.parts.count(code))
            for code in OUTLINES
            if code in card.parts
        }
        pairs = [(name, code) for code in self.rows for name in OUTLINES[code].landmarks]
        pairs = [(name, code) for name, code in pairs if name in card.named]
        own = [(name, code) for name, code in pairs if card.parts[card.named[name]] == code]
        self._codes = [name for name, _ in own]
        self._stretches = np.array([self._stretch(name, code) for name, code in own]).T
        self._shared = [(name, self.rows[code]) for name, code in pairs if (name, code) not in own]
        self._teeth = [code for code in self.rows if OUTLINES[code].tissue == "tooth"]
        self._loops = {row.start: row for code, row in self.rows.items() if OUTLINES[code].closed}
        self._gaps = APART_PX * np.array([card.parts.index(part) for part in card.parts])

    def meetings(self, nodes: Places, landmarks: Mapping[str, complex]) -> dict[str, Meeting]:
        """For those of the landmarks that have a node."""
        places = np.array([landmarks.get(code, 0) for code in self._codes], complex)
        found = feet(nodes[self._stretches], places)
        nearest = found.distances.argmin(0), np.arange(len(places))
        positions = self._stretches[nearest] + found.shares[nearest]
        rows = zip(positions.tolist(), (places - found.places[nearest]).tolist(), strict=True)
        return {
            c: Meeting(*row) for c, row in zip(self._codes, rows, strict=True) if c in landmarks
        }

    def pinned(
        self, nodes: Places, meetings: Mapping[str, Meeting], pins: Mapping[str, complex], mm: float
    ) -> Places:
        """The node nearest to each of `pins` comes to lie on it, and its neighbours follow."""
        nodes = self._with_teeth_moved(nodes, pins)
        knots = sorted(self._knots(nodes, meetings, pins), key=lambda knot: knot.position)
        along = lengths(nodes) + self._gaps
        places = np.interp([knot.position for knot in knots], np.arange(len(nodes)), along).tolist()
        shifts = {-np.inf: 0j, np.inf: 0j}
        for place, knot in zip(places, knots, strict=True):
            shifts[place] = knot.shift
            if knot.position in self._loops:  # its first node follows its last as well
                first = round(knot.position)
                last = self._loops[first].stop - 1
                shifts[along[last] + abs(nodes[last] - nodes[first])] = knot.shift
        order = sorted(shifts)
        nodes += faded_shifts(along, np.array(order), np.array([shifts[at] for at in order]), mm)
        for knot in knots:
            nodes[round(knot.position)] = knot.target
        return nodes

    def _knots(
        self, nodes: Places, meetings: Mapping[str, Meeting], pins: Mapping[str, complex]
    ) -> Iterator[_Knot]:
        for code, (position, miss) in meetings.items():
            if code in pins:
                node = self._named[code]
                has_moved = self._parts[node] in self._teeth
                yield _Knot(position, pins[code] - nodes[node] if has_moved else miss, pins[code])
        for code, row in self._shared:  # such as N, at which the nasal bone ends too
            if code in pins:
                first, last = row.start, row.stop - 1
                is_first = abs(nodes[first] - pins[code]) < abs(nodes[last] - pins[code])
                end = first if is_first else last
                yield _Knot(end, pins[code] - nodes[end], pins[code])

    def _with_teeth_moved(self, nodes: Places, pins: Mapping[str, complex]) -> Places:
        moved = nodes.copy()
        for code in self._teeth:
            ends = [name for name in OUTLINES[code].tips[:2] if name in pins]
            starts = [complex(nodes[self._named[name]]) for name in ends]
            row = self.rows[code]
            moved[row] = moved_whole(nodes[row], starts, [pins[name] for name in ends])
        return moved

    def _stretch(self, name: str, code: str) -> list[int]:
        node, row = self._named[name], self.rows[code]
        reach = 0 if name in OUTLINES[code].tips else SLIDE
        first, last = max(row.start, node - reach), min(row.stop - 1, node + reach)
        return [min(max(near, first), last) for near in range(node - SLIDE, node + SLIDE + 1)]
