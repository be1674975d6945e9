"""The lines of a tracing: planes between landmarks, the outlines, the profile and the ruler."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from orthoscope.core import polylines
from orthoscope.core.catalogue import INCISORS, TRACING_LINES, is_on_film
from orthoscope.core.geometry import Floats, affine, apply
from orthoscope.core.outline_points import LOWER_AIRWAY, UPPER_AIRWAY
from orthoscope.core.outlines import OUTLINES
from orthoscope.core.polylines import Places
from orthoscope.core.scales import readings_of
from orthoscope.v1.analysis_pb2 import Analysis
from orthoscope.v1.tracing_pb2 import SCALE_CHOICE_RULER, Outline, Polyline

ANATOMY = ("bone", "tooth", "airway", "vertebra", "skin")  # the groups that are not straight lines
STEPS = 4  # straight steps that draw the curve between two nodes
MAX_DASHES = 200  # in one line
_SKETCH = (("S", "Ar"), ("Ar", "Go"))  # these stand in for bone that has no outline


class Line(NamedTuple):
    group: str
    code: str
    path: Floats  # a row of (x, y); a closed line ends where it starts
    curves: Floats | None = None  # the same as cubic Bezier curves: a row of four (x, y) for each
    dashed: bool = False


def lines(analysis: Analysis, to_picture: Floats) -> Iterator[Line]:
    """In the order of drawing, anatomy on top. `to_picture` starts from the film's pixels."""
    aspect = analysis.calibration.pixel_aspect or 1
    from_square = to_picture @ affine(1, 1 / aspect)
    at = {p.code: polylines.place_of(p, aspect) for p in analysis.landmarks if is_on_film(p)}

    def drawn(places: Places) -> Floats:
        return apply(from_square, np.stack([places.real, places.imag], -1))

    def curved(group: str, code: str, row: Outline | Polyline, closed: bool) -> Line:
        curves = polylines.beziers(polylines.nodes_of(row, aspect), closed)
        return Line(group, code, drawn(polylines.flattened(curves, STEPS)), drawn(curves))

    for group, a, b, before, after in TRACING_LINES:
        if a in at and b in at and not (analysis.outlines and (a, b) in _SKETCH):
            ends = at[a] + (at[b] - at[a]) * np.array([-before, 1 + after])
            yield Line(group, f"{a}-{b}", drawn(ends))
    for a, b in (UPPER_AIRWAY, LOWER_AIRWAY):
        if a in at and b in at:
            yield Line("planes", f"{a}-{b}", drawn(np.array([at[a], at[b]])))
    for apex, tip, behind, along, forward in INCISORS:
        if {apex, tip, behind} <= at.keys() and not analysis.outlines:
            axis = at[tip] - at[apex]
            side = -1j * np.sign(((at[behind] - at[apex]) * axis.conjugate()).imag)
            usual = at[apex] + axis * (np.array(along) + side * np.array(forward))
            yield Line("tooth", f"usual-{tip}", drawn(usual))
    for o in analysis.outlines:
        yield curved(OUTLINES[o.code].tissue, o.code, o, o.closed)._replace(dashed=o.doubtful)
    for number, part in enumerate(analysis.profile, 1):
        yield curved("skin", f"profile-{number}", part, closed=False)
    if reading := readings_of(analysis.calibration).get(SCALE_CHOICE_RULER):
        r = reading.ruler
        ticks = np.array([(r.x1_px, r.y1_px), (r.x2_px, r.y2_px)])
        yield Line("ruler", "ruler", apply(to_picture, ticks))


def pieces(line: Line, dash: float) -> list[Floats]:
    """What a pen draws of the line: all of it, or dashes about so long with half that between."""
    if not line.dashed:
        return [line.path]
    along = polylines.lengths(np.asarray(line.path @ (1, 1j), complex))
    count = int(np.clip(along[-1] / (1.5 * dash), 2, MAX_DASHES))
    places = np.linspace(0, along[-1], 3 * count)
    path = np.column_stack([np.interp(places, along, values) for values in line.path.T])
    return list(path.reshape(count, 3, 2))
