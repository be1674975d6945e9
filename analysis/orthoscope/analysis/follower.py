"""What follows when points are moved: the outlines, the profile, and the points derived on them."""

from collections.abc import Mapping, Sequence
from copy import deepcopy

import numpy as np

from orthoscope.core.catalogue import is_from_outlines, is_on_film, positions, typical_mm
from orthoscope.core.following import Pin, bent, pinned, tip_node
from orthoscope.core.geometry import fit_similarity, magnification
from orthoscope.core.outlines import OUTLINES, PROFILE_LANDMARKS
from orthoscope.core.polylines import Places, feet, joined, nearest, nodes_of, place_of, set_nodes
from orthoscope.core.ramus import condyle_neck, xi
from orthoscope.v1.tracing_pb2 import Landmark, Outline, Polyline

CONDYLE_MM = 9  # the hinge axis moves with the mandible's nodes that lie this near it

_Places = Mapping[str, complex]
_Outlines = Mapping[str, Outline]


class Follower:
    """`before` is a whole tracing's points, and `moved` are the new places of some."""

    def __init__(
        self, before: Mapping[str, Landmark], moved: Mapping[str, Landmark], aspect: float
    ) -> None:
        self._before, self._aspect = before, aspect
        self._were = {c: place_of(p, aspect) for c, p in before.items() if is_on_film(p)}
        self._targets = {code: place_of(point, aspect) for code, point in moved.items()}
        self._riders = {
            code for code in self._were if is_from_outlines(before[code])
        } - moved.keys()
        self._mm = _px_per_mm(list((before or moved).values()), aspect)

    def outline(self, outline: Outline) -> Outline:
        landmarks = OUTLINES[outline.code].landmarks
        if not any(code in self._targets for code in landmarks):
            return outline
        were = {c: self._were[c] for c in landmarks if c in self._were and c not in self._riders}
        nodes = nodes_of(outline, self._aspect)
        nodes = pinned(outline.code, nodes, outline.closed, self._targets, self._mm, were)
        outline = deepcopy(outline)
        set_nodes(outline, nodes, self._aspect)
        return outline

    def profile(self, parts: Sequence[Polyline]) -> Sequence[Polyline]:
        """Each point belongs to the part that it lay nearest to."""
        if not (parts and any(code in self._targets for code in PROFILE_LANDMARKS)):
            return parts
        paths = [nodes_of(part, self._aspect) for part in parts]
        pins: list[list[Pin]] = [[] for _ in parts]
        places = {**self._targets, **self._were}
        for code in (code for code in PROFILE_LANDMARKS if code in places):
            distances = [feet(path, places[code]).distances.min() for path in paths]
            pins[np.argmin(distances)].append(Pin(places[code], self._targets.get(code)))
        followed = [Polyline() for _ in parts]
        for part, path, of_part in zip(followed, paths, pins, strict=True):
            set_nodes(part, bent(path, False, of_part, self._mm), self._aspect)
        return followed

    def points(self, then: _Outlines, now: _Outlines) -> dict[str, Landmark]:
        """`before`, with each derived point carried along by its outline, or gone with it."""
        places = {**self._were, **self._targets}
        for code, outline in then.items():
            if code in now and now[code] != outline:
                places |= self._carried(outline, now[code])
        if "mandible" in then and "mandible" in now:
            self._construct(places, then["mandible"], now["mandible"])
        for entry in (OUTLINES[code] for code in then.keys() - now.keys()):
            for lost in self._riders.intersection([*entry.landmarks, *entry.gives]):
                places.pop(lost, None)

        points = {}
        for code, point in self._before.items():
            if code not in self._riders or places.get(code) == self._were[code]:
                points[code] = point
            elif code in places:
                points[code] = carried = deepcopy(point)
                carried.x_px = round(places[code].real, 2)
                carried.y_px = round(places[code].imag / self._aspect, 2)
        return points

    def _carried(self, then: Outline, now: Outline) -> dict[str, complex]:
        entry = OUTLINES[then.code]
        old, new = nodes_of(then, self._aspect), nodes_of(now, self._aspect)
        carried = {}
        for code in self._riders.intersection(entry.landmarks):
            was = self._were[code]
            if code in entry.passes:
                start = nearest(joined(old, then.closed), was)
                end = nearest(joined(new, now.closed), start)
            else:
                node = tip_node(old, then.closed, was, self._mm)
                start = old[node]
                same_nodes = len(new) == len(old)
                end = new[node if same_nodes else tip_node(new, now.closed, start, self._mm)]
            carried[code] = was + (end - start)
        return carried

    def _construct(self, places: dict[str, complex], then: Outline, now: Outline) -> None:
        """Each moves as far as its construction does, so that a small change has a small effect."""
        old, new = nodes_of(then, self._aspect), nodes_of(now, self._aspect)
        for code, construction in (("Xi", _xi), ("DC", _dc)):
            if code in self._riders:
                start, end = construction(self._were, old), construction(places, new)
                if start is not None and end is not None:
                    places[code] += end - start
        if "Hinge" in self._riders and now != then:
            [condyle] = np.nonzero(abs(old - places["Hinge"]) < CONDYLE_MM * self._mm)
            for node in condyle:
                place = new[node] if len(new) == len(old) else nearest(new, old[node])
                places["Hinge"] += (place - old[node]) / len(condyle)


def _xi(at: _Places, mandible: Places) -> complex | None:
    if not {"R1", "R3", "Po", "Or"} <= at.keys():
        return None
    return xi(at["R1"], at["R3"], mandible, at["Or"] - at["Po"])


def _dc(at: _Places, mandible: Places) -> complex | None:
    return condyle_neck(at["Ba"], at["N"], mandible) if {"Ba", "N"} <= at.keys() else None


def _px_per_mm(points: Sequence[Landmark], aspect: float) -> float:
    """In a usual skull, so that an outline follows alike with any scale or none."""
    if len(points) < 2:
        return 1
    usual = typical_mm(point.code for point in points)
    return magnification(fit_similarity(usual, positions(points) * (1, aspect))) or 1
