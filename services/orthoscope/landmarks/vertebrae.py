"""Lays the vertebrae's lower borders on the film's edges.

The network keeps them close to the average shape, and the growth stage is read from a concavity of
a millimetre or two. So each border is compared with a family of arcs round the network's.
"""

import itertools
from collections.abc import Mapping

import cv2
import numpy as np

from orthoscope.core.geometry import Floats
from orthoscope.core.imaging import Grey
from orthoscope.core.polylines import Places

BORDERS = (("C2a", "C2p"), ("C3la", "C3lp"), ("C4la", "C4lp"))  # the named nodes at their ends
REACH = 0.1  # of a border's width: about 1.5 mm
STRAYING = 0.3  # the cost of an arc at the end of the reach, against an edge of usual strength
SOFTNESS = 0.03  # arcs that score this close to the best share in the result, which keeps it steady

_TINY = 1e-9
_ALONG = np.linspace(0.06, 0.94, 12)  # the corners are rounded
_ACROSS = np.linspace(-1, 1, 13)  # in reaches, upwards
_ARCS = np.array(list(itertools.product(_ACROSS[2:-2:2], _ACROSS, _ACROSS[2:-2:2])))


def _parabolas(along: Floats) -> Floats:
    """How much the shifts of the front, the middle and the rear each count at those places."""
    t = along[..., None]
    return np.concatenate([(1 - t) * (1 - 2 * t), 4 * t * (1 - t), t * (2 * t - 1)], -1)


_SHIFTS = _ARCS @ _parabolas(_ALONG).T  # (arcs, along)
_NEARNESS = np.maximum(0, 1 - abs(_SHIFTS[..., None] - _ACROSS) / (_ACROSS[1] - _ACROSS[0]))
_MEAN_ON_ARC = (_NEARNESS.reshape(len(_ARCS), -1).T / len(_ALONG)).astype(np.float32)
_COSTS = STRAYING * (_ARCS**2).sum(1)


def on_edges(nodes: Floats, named: Mapping[str, int], view: Grey) -> Floats:
    """The nodes are in the square -1..1 of a view that faces right and has bright bone."""
    nodes = nodes.copy()
    rows = np.array([range(named[a], named[b] + 1) for a, b in BORDERS if a in named])
    if len(rows):
        moved = _fitted(nodes[rows] @ [1, 1j], view)
        nodes[rows] = np.stack([moved.real, moved.imag], -1)
    return nodes


def _fitted(places: Places, view: Grey) -> Places:
    """A row for each border, from its front corner to its rear one."""
    front, chord = places[:, :1], places[:, -1:] - places[:, :1] + _TINY
    up = 1j * chord * REACH
    along = ((places - front) / chord).real.clip(0, 1)
    # The network's own border, without its wobble.
    arch = 4 * along * (1 - along)
    rise = (((places - front) / up).real * arch).sum(1) / ((arch * arch).sum(1) + _TINY)
    line = front + _ALONG * chord + rise[:, None] * 4 * _ALONG * (1 - _ALONG) * up

    wider = np.linspace(-4 / 3, 4 / 3, len(_ACROSS) + 4)
    grid = (line[..., None] + wider * up[..., None] + 1 + 1j) * (len(view) / 2) - 0.5 - 0.5j
    where = grid.reshape(-1, len(wider), 1).astype(np.complex64).view(np.float32)
    greys = cv2.remap(view, where, None, cv2.INTER_CUBIC).astype(np.float32)
    edges = (greys[:, 4:] + greys[:, 3:-1] - greys[:, 1:-3] - greys[:, :-4]).reshape(len(up), -1)
    strength = np.tanh(edges / (2 * np.sqrt((edges * edges).mean(1, keepdims=True)) + 2))

    scores = 2 * strength @ _MEAN_ON_ARC - _COSTS
    shares = np.exp((scores - scores.max(1, keepdims=True)) / SOFTNESS)
    arcs = shares @ _ARCS / shares.sum(1, keepdims=True)
    shifts = rise[:, None] * arch + (_parabolas(along) * arcs[:, None]).sum(2)
    return np.asarray(front + along * chord + shifts * up)
