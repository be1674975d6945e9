"""From the outline network's nodes to outlines, derived points and flags on landmarks.

Places are complex numbers in square pixels, and `mm` is a usual skull's millimetre in those.
"""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from operator import itemgetter

import numpy as np

from orthoscope.core.catalogue import is_on_film, typical_mm
from orthoscope.core.geometry import fit_similarity, magnification
from orthoscope.core.imaging import Film
from orthoscope.core.outlines import OUTLINES
from orthoscope.core.polylines import Places, place_of
from orthoscope.landmarks import second_opinion
from orthoscope.landmarks.derived import LEAST_ERROR_MM, Estimate, as_landmarks, with_constructions
from orthoscope.landmarks.pinning import Pinning
from orthoscope.landmarks.tracer import Traced, TracerCard
from orthoscope.landmarks.visibility import nodes_shown
from orthoscope.v1 import tracing_pb2 as pb
from orthoscope.v1.landmarks_pb2 import DetectResponse

# Of a node's spread, the network's expected miss. Nearly all validation films stay under these.
MAX_SPREAD_MM = 4.0  # beyond it a node is left out
MAX_POINT_SPREAD_MM = 2.5  # beyond it a derived point is only an estimate
MAX_MEAN_SPREAD_MM = 1.6  # beyond it an outline is doubtful
MIN_SHARE_SHOWN = 1 / 3  # of an outline's nodes, in one run
MIN_SHARE_TRUSTED = 0.8  # with less, the network has had to guess at much, and the rest may suffer
RADIUS_IN_SPREADS = 3  # holds 95% of misses that follow Laplace's law, as the network takes them to
LEAST_RADIUS_MM = 1.0  # the network knows nothing of its labels' own error


@dataclass(frozen=True)
class Nodes:
    """The network's answer on one film, before any landmark has had a say."""

    places: Places
    spreads: list[float]
    shown: list[bool]
    mm: float
    aspect: float


class Outliner:
    def __init__(self, card: TracerCard) -> None:
        self._card, self.pinning = card, Pinning(card)
        template = np.array(list(card.template.values()))
        self._mm_in_crop = magnification(fit_similarity(typical_mm(card.template), template))

    def nodes(self, film: Film, traced: Traced) -> Nodes:
        (x, y), aspect = traced.on_film.T, 1 / float(film.from_square[1, 1])
        shown = nodes_shown(traced.nodes, traced.view, self._mm_in_crop)
        shown &= (x > -0.5) & (x < film.width - 0.5) & (y > -0.5) & (y < film.height - 0.5)
        shown &= traced.spreads < MAX_SPREAD_MM * self._mm_in_crop
        to_px = magnification(traced.pose) * aspect**0.5
        places, spreads = x + 1j * aspect * y, traced.spreads * to_px
        return Nodes(places, spreads.tolist(), shown.tolist(), self._mm_in_crop * to_px, aspect)

    def add_to(self, response: DetectResponse, nodes: Nodes) -> None:
        """A disputed landmark does not bend its outline, which shows where it should rather be."""
        marks = {point.code: point for point in response.landmarks}
        places = {c: place_of(p, nodes.aspect) for c, p in marks.items() if is_on_film(p)}
        meetings = self.pinning.meetings(nodes.places, places)
        disputed = second_opinion.disputed(meetings, nodes.shown, nodes.mm)
        for code in disputed:
            marks[code].needs_review, marks[code].review_reason = True, pb.REVIEW_REASON_OFF_OUTLINE
        pins = {code: place for code, place in places.items() if code not in disputed}

        fitted, drawn = self.pinning.pinned(nodes.places, meetings, pins, nodes.mm), {}
        for code, row in self.pinning.rows.items():
            run = _longest_run(nodes.shown, row, OUTLINES[code].closed)
            if len(run) >= MIN_SHARE_SHOWN * (row.stop - row.start):
                drawn[code] = run
        self._draw(response, nodes, fitted, drawn, disputed)

        found = self._estimates(nodes, fitted, drawn)
        jaw = fitted[drawn["mandible"]] if "mandible" in drawn else None
        points = with_constructions(found, places, jaw)
        unlearnt = {code: point for code, point in points.items() if code not in marks}
        response.landmarks.extend(as_landmarks(unlearnt, nodes.mm, nodes.aspect))

    def _draw(
        self,
        response: DetectResponse,
        nodes: Nodes,
        fitted: Places,
        drawn: Mapping[str, Sequence[int]],
        disputed: set[str],
    ) -> None:
        x, y = (values.round(2).tolist() for values in (fitted.real, fitted.imag / nodes.aspect))
        for code, run in drawn.items():
            entry, row, of_run = OUTLINES[code], self.pinning.rows[code], itemgetter(*run)
            spread = sum(of_run(nodes.spreads)) / len(run)
            share = len(run) / (row.stop - row.start)
            unsure = spread > MAX_MEAN_SPREAD_MM * nodes.mm or share < MIN_SHARE_TRUSTED
            response.outlines.add(
                code=code,
                x_px=of_run(x),
                y_px=of_run(y),
                closed=entry.closed and share == 1,
                origin=pb.ORIGIN_DETECTED,
                doubtful=entry.always_doubtful
                or unsure
                or not disputed.isdisjoint(entry.landmarks),
                radius95_px=round(max(RADIUS_IN_SPREADS * spread, LEAST_RADIUS_MM * nodes.mm), 2),
            )

    def _estimates(
        self, nodes: Nodes, fitted: Places, drawn: Mapping[str, Sequence[int]]
    ) -> dict[str, Estimate]:
        """A point goes with its outline. The lone ones lie in the condyle, and move as it did."""
        named, on_outlines = self._card.named, set().union(*drawn.values())
        condyle = [named["Co"], named["Ar"]]
        shift = complex((fitted[condyle] - nodes.places[condyle]).sum() / 2)
        found = {}
        for code in LEAST_ERROR_MM.keys() & named.keys():
            node = named[code]
            is_lone = self._card.parts[node] == code
            if (nodes.shown[node] and "mandible" in drawn) if is_lone else node in on_outlines:
                place, spread = complex(fitted[node]) + shift * is_lone, nodes.spreads[node]
                found[code] = Estimate(place, spread, spread > MAX_POINT_SPREAD_MM * nodes.mm)
        return found


def _longest_run(shown: Sequence[bool], row: slice, closed: bool) -> list[int]:
    """Of the row's nodes that are shown. On a closed outline it may pass the first node."""
    order = list(range(row.start, row.stop))
    if all(shown[row]):
        return order
    runs = itertools.groupby(order * 2 if closed else order, key=shown.__getitem__)
    return max((list(run) for is_shown, run in runs if is_shown), key=len, default=[])
