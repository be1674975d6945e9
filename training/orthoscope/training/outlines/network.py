"""The outline network. Its nodes start at the mean shape, and each steps towards what it sees.

A heatmap for each of some 300 nodes would cost more than the rest of an analysis.
"""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from orthoscope.training.landmarks.network import Network
from orthoscope.training.landmarks.record import Architecture

WIDTH = 64  # of a node's state
STEPS = (0.08, 0.03, 0.015)  # about how far each round moves a node, in halves of the crop
USUAL_SPREAD = 0.01


class _Round(nn.Module):
    """Each node reads the map where it stands, and hears from all the others."""

    def __init__(self, nodes: int, channels: int) -> None:
        super().__init__()
        self.read = nn.Linear(channels + 2, WIDTH)
        self.norm = nn.LayerNorm(WIDTH)
        self.hear = nn.Parameter(_neighbourhood(nodes))
        self.think = nn.Sequential(
            nn.Linear(2 * WIDTH, 2 * WIDTH), nn.ReLU(), nn.Linear(2 * WIDTH, WIDTH)
        )
        self.step = nn.Linear(WIDTH, 2)
        nn.init.zeros_(self.step.weight)
        nn.init.zeros_(self.step.bias)

    def forward(self, state: Tensor, seen: Tensor) -> tuple[Tensor, Tensor]:
        state = state + self.read(seen)
        own = self.norm(state)
        state = state + self.think(torch.cat([own, self.hear @ own], 2))
        return state, self.step(state)


def _neighbourhood(nodes: int) -> Tensor:
    at = torch.arange(nodes)
    return (-0.5 * ((at - at[:, None]) / 2) ** 2).softmax(1)


class OutlineNetwork(nn.Module):
    """Grey crops to the nodes after each round (rounds, n, nodes, xy), and the last's spreads."""

    mean: Tensor

    def __init__(self, shape: Architecture, mean: Tensor) -> None:
        super().__init__()
        self.shape = shape
        self.maps = Network(shape, 1)
        self.register_buffer("mean", mean.float())
        self.identity = nn.Parameter(torch.randn(len(mean), WIDTH))
        self.rounds = nn.ModuleList(_Round(len(mean), shape.width) for _ in STEPS)
        self.spread = nn.Sequential(nn.LayerNorm(WIDTH), nn.Linear(WIDTH, 1))

    def forward(self, image: Tensor) -> tuple[Tensor, Tensor]:
        features = self.maps.features(image)[0].float().contiguous()
        # Half precision would round a node by a third of a millimetre.
        with torch.autocast(image.device.type, enabled=False):
            nodes, state, answers = self.mean.expand(image.shape[0], -1, -1), self.identity, []
            for one_round, reach in zip(self.rounds, STEPS, strict=True):
                nodes = nodes.detach()
                under = F.grid_sample(features, nodes[:, None], align_corners=False)[:, :, 0]
                strayed = (nodes - self.mean) / STEPS[0]
                state, step = one_round(state, torch.cat([under.transpose(1, 2), strayed], 2))
                answers.append(nodes := nodes + reach * step)
            return torch.stack(answers), USUAL_SPREAD * self.spread(state)[..., 0].exp()
