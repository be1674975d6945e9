"""The shapes of C2 to C4, measured on outlines with any number of nodes, in either direction."""

from collections.abc import Iterable

import numpy as np

from orthoscope.core.polylines import Places, nodes_of, place_of
from orthoscope.v1.growth_pb2 import Vertebra
from orthoscope.v1.tracing_pb2 import Calibration, Landmark, Outline

CODES = ("c2", "c3", "c4")
IN_FRONT = ("Me", "Gn", "Pog", "B", "A")  # any of them shows which way the patient faces
MIN_NODES = 4

# The ways in which corners point, with x forward and y down the spine.
LOWER_FRONT, LOWER_REAR, UPPER_FRONT, UPPER_REAR = 1 + 1j, -1 + 1j, 1 - 1j, -1 - 1j


def measure_vertebrae(
    outlines: Iterable[Outline], landmarks: Iterable[Landmark], scale: Calibration
) -> list[Vertebra]:
    """It takes two bodies to show which way the spine runs."""
    aspect = scale.pixel_aspect or 1
    by_code = {o.code: o for o in outlines if len(o.x_px) >= MIN_NODES}
    bodies = {code: nodes_of(by_code[code], aspect) for code in CODES if code in by_code}
    face = next((place_of(p, aspect) for p in landmarks if p.code in IN_FRONT), None)
    centres = [nodes.mean() for nodes in bodies.values()]
    if face is None or len(centres) < 2 or centres[0] == centres[-1]:
        return []
    turn = 1j * abs(centres[-1] - centres[0]) / (centres[-1] - centres[0])
    faces_left = ((face - centres[0]) * turn).real < 0
    measured = []
    for code, nodes in bodies.items():
        upright = -(nodes * turn).conj() if faces_left else nodes * turn
        if vertebra := _measured(by_code[code], upright, scale.mm_per_px):
            measured.append(vertebra)
    return measured


def _measured(outline: Outline, nodes: Places, mm_per_px: float) -> Vertebra | None:
    """None for one that the film cuts off, or that lacks four corners."""
    corners = [
        int((nodes * way.conjugate()).real.argmax())
        for way in (LOWER_FRONT, LOWER_REAR, UPPER_FRONT, UPPER_REAR)
    ]
    is_axis = outline.code == "c2"  # its top is the dens, which is not traced
    if len(set(corners)) < len(corners) or not (outline.closed or is_axis):
        return None
    front, rear, upper_front, upper_rear = nodes[corners]
    border = _between(corners[0], corners[1], corners[2], len(nodes))
    if not outline.closed and {0, len(nodes) - 1} & set(border):
        return None
    depth = float(max(0, *-((nodes[border] - rear) / (front - rear)).imag))
    vertebra = Vertebra(
        code=outline.code, concavity_percent=round(100 * depth, 1), doubtful=outline.doubtful
    )
    if mm_per_px:
        vertebra.concavity_mm = round(depth * abs(front - rear) * mm_per_px, 2)
    if not is_axis:
        height = abs(upper_front - front)
        vertebra.height_percent = round(100 * height / abs(front - rear), 1)
        vertebra.taper_percent = round(100 * height / abs(upper_rear - rear), 1)
    return vertebra


def _between(first: int, second: int, avoided: int, count: int) -> list[int]:
    """The nodes of a ring from one to another, by the way that does not pass a third."""
    low, high = sorted((first, second))
    way = np.arange(high, low + count + 1) if low < avoided < high else np.arange(low, high + 1)
    return list((way % count).tolist())
