"""Taking out of a trained refiner the channels that its points depend on least.

Each removed channel's work is handed to the others by least squares, so nothing is trained again.
"""

import copy
from dataclasses import dataclass, field, replace

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from tqdm import trange

from orthoscope.training.landmarks.alignment import Aligned
from orthoscope.training.landmarks.expansions import Expansion
from orthoscope.training.landmarks.network import Network, chances, peak
from orthoscope.training.landmarks.styles import restyle
from orthoscope.training.landmarks.views import Films

SHARE = 0.35  # of the expansions' arithmetic; more costs accuracy on unfamiliar films
STEPS, BATCH = 300, 2
STYLE = 1.3  # harsher than in training, so that what only odd films need is kept
GROUP = 8  # channels go in the blocks that a CPU computes at once


@dataclass
class _Use:
    """What an expansion was seen to do. A last channel of ones stands for a bias."""

    inputs: Tensor  # their products, weighted by how much each place moves the points
    outputs: Tensor  # the products of the points' gradients
    weight: float = 0
    work: int = 0  # multiplications, for one channel
    means: list[Tensor] = field(default_factory=list)  # what the gate read


@dataclass(frozen=True)
class _Cut:
    harm: float
    kept: Tensor
    weights: Tensor  # `gather`'s, with the bias last


def pruned(whole: Network, lessons: list[Aligned], seed: int, steps: int = STEPS) -> Network:
    network = copy.deepcopy(whole).cpu().eval().requires_grad_(False)
    parts = network.expansions()
    torch.manual_seed(seed)
    uses = _watch(network, Films(lessons, network.shape.side, False, "cpu"), steps)
    cuts = [_cuts(part, use) for part, use in zip(parts, uses, strict=True)]

    # The cheapest next cut anywhere is made, until enough work is gone.
    made, saved = [0] * len(parts), 0
    goal = SHARE * sum(use.work * len(c[0].kept) for use, c in zip(uses, cuts, strict=True))
    while saved < goal:
        open_ = (i for i in range(len(parts)) if made[i] + 1 < len(cuts[i]))
        best = min(open_, key=lambda i: cuts[i][made[i] + 1].harm / uses[i].work)
        made[best] += 1
        saved += GROUP * uses[best].work
    for part, use, choices, count in zip(parts, uses, cuts, made, strict=True):
        _apply(part, use, choices[count])
    network.shape = replace(network.shape, kept=tuple(p.gather.weight.shape[1] for p in parts))
    return network


def _watch(network: Network, films: Films, steps: int) -> list[_Use]:
    parts, seen = network.expansions(), {}

    def remember(layer: nn.Module, inputs: tuple[Tensor], output: Tensor) -> None:
        seen[layer] = inputs[0].detach(), output

    layers = (layer for p in parts for layer in (*p.layers, p.squeeze, p.gather) if layer)
    hooks = [layer.register_forward_hook(remember) for layer in layers]
    uses = [_Use(torch.zeros(1).double(), torch.zeros(1).double()) for _ in parts]
    for _ in trange(steps, desc="pruning", disable=None):
        image, _ = restyle(films.draw(BATCH), STYLE, negatives=0)
        points = peak(chances(network(image.requires_grad_())[0]))
        gradients = torch.autograd.grad(
            points, [seen[p.gather][1] for p in parts], torch.randn_like(points).sign()
        )
        # Or one view with a point torn between two places would decide everything.
        calm = gradients[-1].flatten(1).norm(dim=1).sqrt()[:, None, None, None]
        for part, use, gradient in zip(parts, uses, gradients, strict=True):
            x, g = (t.movedim(1, 3).flatten(0, 2) for t in (seen[part.gather][0], gradient / calm))
            x, weights = F.pad(x, (0, 1), value=1), g.square().sum(1, keepdim=True)
            weights = weights + 0.2 * weights.mean()
            use.inputs, use.outputs = use.inputs + (x * weights).T @ x, use.outputs + g.T @ g
            use.weight += float(weights.sum())
            if part.squeeze:
                use.means.append(seen[part.squeeze][0].flatten(1))
    for part, use in zip(parts, uses, strict=True):
        convolutions = (layer for layer in part.layers if isinstance(layer, nn.Conv2d))
        use.work = sum(c.weight[0].numel() * seen[c][1][0, 0].numel() for c in convolutions)
        use.work += seen[part.gather][1][0].numel()
    for hook in hooks:
        hook.remove()
    return uses


def _cuts(part: Expansion, use: _Use) -> list[_Cut]:
    """Ever fewer channels, the least missed first (Hassibi and Stork's optimal brain surgeon)."""
    products = use.inputs / use.weight
    inverse = (products + 1e-4 * products.diag().mean() * torch.eye(len(products))).inverse()
    weights = F.pad(part.gather.weight.flatten(1).double(), (0, 1))
    kept = torch.arange(len(products) - 1)
    cuts = [_Cut(0, kept, weights.float())]
    while len(kept) >= 2 * GROUP:
        harm = 0.0
        for _ in range(GROUP):
            harms = (((use.outputs @ weights) * weights).sum(0) / inverse.diag())[kept]
            gone = kept[harms.argmin()]
            harm, kept = harm + float(harms.min()), kept[kept != gone]
            shares = inverse[gone] / inverse[gone, gone]
            weights = weights - weights[:, gone, None] * shares
            inverse = inverse - inverse[:, gone, None] * shares
        cuts.append(_Cut(harm, kept, weights.float()))
    return cuts


def _apply(part: Expansion, use: _Use, cut: _Cut) -> None:
    part.gather.weight.data = cut.weights[:, :-1, None, None]
    part.norm.get_buffer("running_mean").sub_(cut.weights[:, -1])
    if part.squeeze:  # the gate learns the removed channels' means from the kept ones
        means, weights = torch.cat(use.means), part.squeeze.weight.data[:, :, 0, 0]
        lost = means @ weights.index_fill(1, cut.kept, 0).T
        centre = means[:, cut.kept].mean(0)
        known = means[:, cut.kept] - centre
        products = known.T @ known
        ridge = 0.1 * products.diag().mean() * torch.eye(len(products))
        shares = torch.linalg.solve(products + ridge, known.T @ lost)
        weights[:, cut.kept] += shares.T
        part.squeeze.get_parameter("bias").add_(lost.mean(0) - centre @ shares)
    part.keep(cut.kept)
