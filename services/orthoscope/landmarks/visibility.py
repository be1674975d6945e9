"""Which points and nodes the film does not show. A network places them all, even in a blank."""

from collections.abc import Collection, Sequence

import numpy as np
from numpy.typing import NDArray

from orthoscope.core.geometry import Floats
from orthoscope.core.imaging import Grey
from orthoscope.landmarks.profile import TEMPLATE_MM, Profile

SKIN_POINTS = ("N'", "Pn", "Sn", "Ls", "Li", "Pog'")
BONE_REACH_MM, SKIN_REACH_MM = 4.0, 2.0  # how far around a point is looked at, in a usual skull
BLANK = 2  # grey levels
# No air lies beside these. A model that is unsure of one, and puts it at the rim of a black mask or
# of the film, has gone as far as it can towards a place that it cannot see.
INNER_POINTS = ("S", "Po", "Ar", "Co", "R")
MAX_BLACK_SHARE = 0.25
NODE_REACH_MM = 2.5
_GRID = np.linspace(-1, 1, 9)
_NODE_GRID = np.linspace(-1, 1, 3)


def not_shown(
    codes: Sequence[str], points: Floats, view: Grey, profile: Profile, unsure: Collection[str]
) -> set[str]:
    """`points` are in the square -1..1 of `view`. A point of the skin needs skin beside it."""
    on_skin = [code in SKIN_POINTS for code in codes]
    reaches = np.where(on_skin, SKIN_REACH_MM, BONE_REACH_MM) / TEMPLATE_MM
    around = points[:, :, None] + reaches[:, None, None] * _GRID
    x, y = ((around + 1) * len(view) / 2).astype(int).clip(0, len(view) - 1).swapaxes(0, 1)
    patches = view[y[:, :, None], x[:, None]].reshape(len(codes), -1)
    contrasts = np.ptp(patches, axis=1).tolist()
    black_shares = (patches <= BLANK).mean(1).tolist()

    absent = set()
    for code, contrast, black in zip(codes, contrasts, black_shares, strict=True):
        if code in SKIN_POINTS:
            shown = code in profile.passes or (bool(profile.outline) and contrast > BLANK)
        elif code in INNER_POINTS and code in unsure:
            shown = contrast > BLANK and black < MAX_BLACK_SHARE
        else:
            shown = contrast > BLANK
        if not shown:
            absent.add(code)
    return absent


def nodes_shown(nodes: Floats, view: Grey, mm: float) -> NDArray[np.bool_]:
    """An outline's nodes, in the square -1..1 of `view`, of which a millimetre is `mm`."""
    around = nodes.T[:, None] + NODE_REACH_MM * mm * _NODE_GRID[:, None]
    x, y = ((around + 1) * (len(view) / 2)).astype(int).clip(0, len(view) - 1)
    greys = view[y[:, None], x].reshape(-1, len(nodes))
    return np.asarray((np.ptp(greys, axis=0) > BLANK) & (abs(nodes.T) < 1).all(0))
