"""The exported network's last step: it takes the wobble out of each outline.

The network places every node with a little noise of its own. A Wiener filter keeps the ways in
which the training films' outlines really vary, and damps the rest.
"""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from orthoscope.core.geometry import Floats
from orthoscope.core.outlines import OUTLINES

NOISE = 0.005  # of a node, in halves of the crop: about 0.4 mm
ONE_BONE = {"ramus": "mandible", "Hinge": "mandible", "DC": "mandible"}


class Smoothing(nn.Module):
    """`shapes` are the training films' labels in the crop: (films, nodes, xy), with gaps as NaN."""

    usual: Tensor
    filter: Tensor

    def __init__(self, shapes: Floats, parts: Sequence[str]) -> None:
        super().__init__()
        rows = shapes.reshape(len(shapes), -1)
        bones = np.repeat([ONE_BONE.get(part, part) for part in parts], 2)
        weights = np.eye(len(bones))
        # A vertebra is left alone: the growth stage rests on a hollow little deeper than the noise.
        for bone in {bone for bone in bones if OUTLINES[bone].tissue != "vertebra"}:
            own = bones == bone
            whole = rows[np.isfinite(rows[:, own]).all(1)][:, own]
            spread = np.cov(whole.T)
            noisy = spread + NOISE**2 * np.eye(len(spread))
            weights[np.ix_(own, own)] = np.linalg.solve(noisy, spread)
        self.register_buffer("usual", torch.tensor(np.nanmean(shapes, 0)).float())
        self.register_buffer("filter", torch.tensor(weights).float())

    def forward(self, nodes: Tensor) -> Tensor:
        strayed = (nodes - self.usual).flatten(1)
        return self.usual + (strayed @ self.filter).reshape(-1, *self.usual.shape)
