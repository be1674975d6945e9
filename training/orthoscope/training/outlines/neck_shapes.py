"""The neck's outlines: their nodes, and how rough points become nodes on the film's edges.

Everything is in the pixels of a crop that faces right, four to a typical skull's millimetre.
"""

from typing import NamedTuple

import numpy as np

from orthoscope.core.geometry import Floats
from orthoscope.core.imaging.film import Grey
from orthoscope.training.outlines.neck_edges import onto_edge, spaced

AIRWAY = {"soft_palate": 15, "airway_back": 21, "airway_front": 9}
SPINE = {"c2": 11, "c3": 14, "c4": 14}
PARTS = np.repeat(list(AIRWAY | SPINE), list((AIRWAY | SPINE).values()))
UVULA = 8  # the soft palate's tip; its back comes before, and its underside after

# Upper and lower, anterior and posterior corners; m is the deepest point of a lower border.
POINTS = {
    "C2a": ("c2", 3), "C2m": ("c2", 6), "C2p": ("c2", 8),
    "C3ua": ("c3", 3), "C3up": ("c3", 0), "C3la": ("c3", 6), "C3m": ("c3", 9), "C3lp": ("c3", 11),
    "C4ua": ("c4", 3), "C4up": ("c4", 0), "C4la": ("c4", 6), "C4m": ("c4", 9), "C4lp": ("c4", 11),
}  # fmt: skip
POINT_NODES = [list(PARTS).index(part) + node for part, node in POINTS.values()]

# C2's walls, as steps (forward, up) from its lower corners.
C2_FRONT = np.array([(-5, 40), (0, 26), (1, 13), (0, 0)])
C2_BACK = np.array([(0, 0), (-1, 14), (-1, 28)])
ROUNDING_PX = 1  # how far a front corner lies inside each of the two lines that meet there


class Airway(NamedTuple):
    """Rough curves, from the top down but for the underside. One may be empty."""

    palate_back: Floats
    underside: Floats
    wall: Floats
    tongue: Floats

    @classmethod
    def of_nodes(cls, nodes: Floats) -> "Airway":
        palate, wall, tongue = np.split(nodes, np.cumsum(list(AIRWAY.values()))[:-1])
        return cls(palate[: UVULA + 1], palate[UVULA:], wall, tongue)


def airway_nodes(crop: Grey, airway: Airway) -> Floats:
    """NaN for an empty curve."""

    def traced(rough: Floats, count: int, air_on_right: bool, reach: float = 6) -> Floats:
        if not len(rough):
            return np.full((count, 2), np.nan)
        way = -1 if air_on_right else 1
        return spaced(onto_edge(crop, rough[::way], reach, blur_px=1.6), count)[::way]

    back = traced(airway.palate_back, UVULA + 1, air_on_right=True)
    if len(airway.palate_back):
        back[-1] = airway.palate_back[-1]
    # The underside often lies on the tongue, with no air to mark it.
    under = traced(airway.underside, AIRWAY["soft_palate"] - UVULA, air_on_right=True, reach=3)
    wall = traced(airway.wall, AIRWAY["airway_back"], air_on_right=False)
    tongue = traced(airway.tongue, AIRWAY["airway_front"], air_on_right=True)
    return np.vstack([back, under[1:], wall, tongue])


def spine_nodes(crop: Grey, points: Floats) -> Floats:
    """From the thirteen POINTS."""
    front, deepest, back = points[:3]
    up = (points[3] + points[4] - points[5] - points[7]) / 2
    up /= np.linalg.norm(up)
    axes = np.array([[-up[1], up[0]], up])
    wall = onto_edge(crop, front + C2_FRONT @ axes, 6)
    lower = _lower_border(crop, front, deepest, back)
    behind = spaced(onto_edge(crop, back + C2_BACK @ axes, 4), 3)
    c2 = [_joined(wall, lower, 4), lower[1:], behind[1:]]
    return np.vstack([*c2, _body(crop, points[3:8]), _body(crop, points[8:])])


def _body(crop: Grey, points: Floats) -> Floats:
    """Clockwise from the upper back corner. Processes overlie the top and the back, so there the
    curve may stray little from the corners' line."""
    upper_front, upper_back, lower_front, deepest, lower_back = points
    top = onto_edge(crop, np.array([upper_back, upper_front]), 3)
    wall = onto_edge(crop, np.array([upper_front, lower_front]), 7)
    lower = _lower_border(crop, lower_front, deepest, lower_back)
    back = onto_edge(crop, np.array([lower_back, upper_back]), 3)
    upper = _joined(top, wall, 4)
    front = _joined(wall, lower, 4)
    return np.vstack([upper, front[1:], lower[1:], spaced(back, 4)[1:-1]])


def _lower_border(crop: Grey, front: Floats, deepest: Floats, back: Floats) -> Floats:
    """Six nodes from the front, the fourth of them beside `deepest`."""
    border = onto_edge(crop, np.array([front, deepest, back]), 5)
    split = int(np.clip(np.linalg.norm(border - deepest, axis=1).argmin(), 16, len(border) - 12))
    return np.vstack([spaced(border[: split + 1], 4), spaced(border[split:], 3)[1:]])


def _joined(side: Floats, following: Floats, count: int) -> Floats:
    """A side's nodes, with the corner as far along it as the following side begins."""
    along = side[-1] - side[len(side) // 2]
    along /= np.linalg.norm(along)
    nodes = spaced(side, count)
    nodes += np.linspace(0, 1, count)[:, None] * along * ((following[0] - side[-1]) @ along)
    nodes[-1] += ROUNDING_PX * np.array([-along[1] - along[0], along[0] - along[1]])
    return nodes
