"""Teaching the outline network from carried labels, whose random errors it averages out."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F
from numpy.typing import NDArray
from torch import Tensor

from orthoscope.core.batches import in_order
from orthoscope.core.catalogue import TRACED
from orthoscope.core.geometry import Floats, affine, apply, fit_similarity
from orthoscope.training.landmarks.alignment import Aligned, laid_out, mean_shape
from orthoscope.training.landmarks.dataset import CODES, Case, traced_codes
from orthoscope.training.landmarks.loop import DEVICE, Plan, descend, half_precision
from orthoscope.training.landmarks.record import Architecture
from orthoscope.training.landmarks.styles import restyle
from orthoscope.training.landmarks.views import Films
from orthoscope.training.outlines.network import OutlineNetwork

ALONG = 0.3  # what a miss along an outline counts for, against one across it
SMALL_MISS = 0.002  # in halves of the crop, about 0.15 mm: the loss is round within it
ROUNDS_SHARES = (0.25, 0.35, 1)
SPREAD_SHARE = 0.1
MARGIN = 0.06  # around the outermost nodes of nearly every film, in the landmark template's units


@dataclass(frozen=True)
class Labels:
    ids: list[str]  # of the films
    parts: list[str]  # for each node: its outline's code, or a lone point's
    named: dict[str, int]  # the node that each named point is
    corners: list[int]  # nodes where an outline turns sharply
    nodes: Floats  # (films, nodes, xy) in each film's pixels; NaN where unknown
    trust: Floats  # (films, nodes), from 0 to 1

    @property
    def sliding(self) -> NDArray[np.bool_]:
        """The nodes that mark only where an outline runs, and no one place on it."""
        parts = np.array(self.parts)
        sliding = (parts == np.roll(parts, 1)) & (parts == np.roll(parts, -1))
        sliding[[*self.named.values(), *self.corners]] = False
        return np.asarray(sliding)


@dataclass(frozen=True)
class Lessons:
    """Labelled films in the frame of the network's crop."""

    template: dict[str, list[float]]
    train: list[Aligned]
    valid: list[Aligned]
    trust: Floats  # of the training films' nodes
    sliding: NDArray[np.bool_]


def lessons_from(labels: Labels, train: Sequence[Case], valid: Sequence[Case]) -> Lessons:
    """The crop is the smallest square that holds the nodes of nearly every training film."""
    rows = {film: row for row, film in enumerate(labels.ids)}
    train, valid = ([case for case in cases if case.id in rows] for cases in (train, valid))
    codes = [code for code in traced_codes(list(train)) if code in TRACED]
    places, shape = [CODES.index(code) for code in codes], mean_shape(list(train), codes)

    def pose(case: Case, template: Floats) -> Floats:
        return fit_similarity(template, case.lessons.mean(0)[places])

    shapes = np.array(
        [apply(np.linalg.inv(pose(case, shape)), labels.nodes[rows[case.id]]) for case in train]
    )
    low = np.nanquantile(shapes, 0.02, axis=0).min(0)
    high = np.nanquantile(shapes, 0.98, axis=0).max(0)
    half = float((high - low).max() / 2 + MARGIN)
    template = apply(np.linalg.inv(affine(half, half, *(low + high) / 2)), shape).round(5)

    def aligned(case: Case) -> Aligned:
        return laid_out(case, pose(case, template), labels.nodes[None, rows[case.id]])

    return Lessons(
        dict(zip(codes, template.tolist(), strict=True)),
        list(in_order(aligned, train)),
        list(in_order(aligned, valid)),
        np.nan_to_num(labels.trust[[rows[case.id] for case in train]]),
        labels.sliding,
    )


def _misses(nodes: Tensor, truth: Tensor, sliding: Tensor) -> Tensor:
    """Distances, in which a sliding node's miss along its outline counts for little."""
    tangents = F.normalize((truth.roll(1, 1) - truth.roll(-1, 1)).nan_to_num(), dim=2)
    away = nodes - truth.nan_to_num()
    along = (away * tangents).sum(-1, keepdim=True) * tangents
    away = away - (1 - ALONG) * along * sliding[:, None]
    return (away.square().sum(-1) + SMALL_MISS**2).sqrt()


def _mean(values: Tensor, weights: Tensor) -> Tensor:
    return (values * weights).sum((-2, -1)) / weights.sum().clamp(min=1)


def _against(
    rounds: Tensor, spreads: Tensor, truth: Tensor, trust: Tensor, sliding: Tensor
) -> Tensor:
    weights = trust * (truth.abs() < 1).all(2)
    misses = _misses(rounds, truth, sliding)
    shares = zip(ROUNDS_SHARES, _mean(misses, weights), strict=True)
    placing = torch.stack([share * miss for share, miss in shares]).sum() / (5 * SMALL_MISS)
    doubting = _mean(misses[-1].detach() / spreads + spreads.log(), weights)  # Laplace's law
    return placing + SPREAD_SHARE * doubting


@torch.no_grad()
def error_px(network: OutlineNetwork, films: Films, sliding: Tensor) -> float:
    """The mean miss of the labels, in pixels of the crop."""
    misses = []
    for pick in torch.split(torch.arange(len(films.canvas), device=DEVICE), 16):
        views = films.view(pick, vary=False)
        truth = views.tracings[:, 0]
        misses.append(_misses(network(views.image)[0][-1], truth, sliding)[truth.isfinite().all(2)])
    return float(torch.cat(misses).mean()) * films.side / 2


def untaught(shape: Architecture, lessons: Lessons, refiner: dict[str, Tensor]) -> OutlineNetwork:
    """A network that answers with the mean shape, and sees with a landmark refiner's weights."""
    mean = torch.tensor(np.nanmean([film.tracings[0] for film in lessons.train], 0))
    network = OutlineNetwork(shape, mean)
    heatmaps = {f"head.{name}": t for name, t in network.maps.head.state_dict().items()}
    network.maps.load_state_dict(refiner | heatmaps)
    return network


def fit(
    plan: Plan, network: OutlineNetwork, lessons: Lessons, folder: Path, seed: int
) -> OutlineNetwork:
    network.train().requires_grad_(True)
    network.maps.body.eval()  # batches this small would spoil its norms
    films, held_out = (
        Films(each, plan.shape.side, False, DEVICE) for each in (lessons.train, lessons.valid)
    )
    trust = torch.tensor(lessons.trust, device=DEVICE).float()
    sliding = torch.tensor(lessons.sliding, device=DEVICE)

    def loss() -> Tensor:
        views = films.draw(plan.batch)
        image, _ = restyle(views, plan.style, negatives=0)
        with half_precision(image):
            rounds, spreads = network(image)
        return _against(rounds, spreads, views.tracings[:, 0], trust[views.films], sliding)

    return descend(plan, network, loss, lambda n: error_px(n, held_out, sliding), folder, seed)
