"""Teaching one landmark network, by the clinicians or by other networks."""

import math
from collections.abc import Sequence
from pathlib import Path

import torch
import torch.nn.functional as F
from torch import Tensor

from orthoscope.training.landmarks import losses
from orthoscope.training.landmarks.alignment import Aligned
from orthoscope.training.landmarks.loop import DEVICE, Plan, checkpoint_of, descend, half_precision
from orthoscope.training.landmarks.network import Heatmaps, Network, chances, peak
from orthoscope.training.landmarks.record import UNET
from orthoscope.training.landmarks.schools import Schools
from orthoscope.training.landmarks.styles import impostors, perturbed, restyle
from orthoscope.training.landmarks.unet import AttentionUNet
from orthoscope.training.landmarks.views import Films

TEACHERS_SHARE = 0.8  # of a student's loss; the rest is the clinicians'
TEACHERS_STYLE = 0.4  # teachers see a milder style than their student must cope with
STYLES_A_VIEW = 2  # a student sees each taught view in this many styles
PATCHWORK = 0.35  # of its views are made of two films, whose points only teachers can tell exactly


def _run(network: Heatmaps, image: Tensor) -> tuple[Tensor, Tensor]:
    with half_precision(image):
        logits, negative = network(image)
    return logits.contiguous().float(), negative.float()


def _loss(network: Heatmaps, films: Films, plan: Plan, teachers: Sequence[Heatmaps]) -> Tensor:
    views = films.draw(plan.batch, PATCHWORK if teachers else 0)
    if teachers:
        with torch.no_grad():
            mild, _ = restyle(views, TEACHERS_STYLE, negatives=0)
            maps = [chances(_run(teacher, mild)[0]) for teacher in teachers]
            heatmaps = torch.stack(maps).mean(0).repeat(STYLES_A_VIEW, 1, 1, 1)
            points = torch.stack([peak(m) for m in maps]).mean(0).repeat(STYLES_A_VIEW, 1, 1)
        views = views.repeated(STYLES_A_VIEW)
    image, negative = restyle(views, plan.style, negatives=0.35 if plan.wide else 0.02)
    if plan.perturbation:
        image = perturbed(image, views.tracings, plan.perturbation)
    n = len(image)
    if plan.wide:
        image = torch.cat([image, impostors(image[: max(1, n // 8)])])
    logits, polarity = _run(network, image)
    log_p = logits.flatten(2).log_softmax(2).view_as(logits)
    loss = losses.against_tracings(log_p[:n], views.tracings)
    if plan.schools:
        marked = views.tracings.mean(1)
        misses = marked - peak(log_p[:n].detach().exp())
        films.schools.learn(
            films.school_rows[views.films], misses.where(marked.abs() < 1, math.nan)
        )
    if plan.context:
        loss = loss + plan.context * losses.against_context(log_p[:n], views.tracings)
    if teachers:
        loss = loss.lerp(losses.against_teachers(log_p, heatmaps, points), TEACHERS_SHARE)
    if plan.wide:
        loss = loss + 0.1 * losses.against_nothing(log_p[n:])
    return loss + 0.2 * F.binary_cross_entropy_with_logits(polarity[:n], negative.float())


@torch.no_grad()
def error_px(networks: Sequence[Heatmaps], films: Films) -> float:
    """The mean error of the networks' mean answer, in pixels of their input."""
    misses = []
    for pick in torch.split(torch.arange(len(films.canvas), device=films.canvas.device), 16):
        views = films.view(pick, vary=False)
        answers = [peak(chances(network(views.image)[0])) for network in networks]
        misses.append((torch.stack(answers).mean(0) - views.tracings.mean(1)).norm(dim=2))
    return float(torch.cat(misses).nanmean()) * films.side / 2


def _built(plan: Plan, points: int, pretrained: bool, start: dict[str, Tensor] | None) -> Heatmaps:
    """`start` are the weights of such a network, which may know only the first of the points."""
    network: Heatmaps
    if plan.shape.backbone == UNET:
        network = AttentionUNet(plan.shape, points)
    else:
        network = Network(plan.shape, points, pretrained, plan.drop_path)
    if start:
        grown = {
            f"head.{name}": torch.cat(
                [start[f"head.{name}"].float(), fresh[len(start[f"head.{name}"]) :]]
            )
            for name, fresh in network.head.state_dict().items()
        }
        network.load_state_dict(start | grown)
    return network.train(plan.backbone_rate > 0)


def fit(
    plan: Plan,
    train: list[Aligned],
    valid: list[Aligned],
    folder: Path,
    teachers: Sequence[Heatmaps] = (),
    seed: int = 0,
    pretrained: bool = True,
    start: dict[str, Tensor] | None = None,
) -> Heatmaps:
    """The network that does best on `valid`. A run resumes from its checkpoint in `folder`."""
    torch.manual_seed(seed)
    fetch = pretrained and not start and not checkpoint_of(plan, folder).exists()
    network = _built(plan, train[0].tracings.shape[1], fetch, start)
    schools = Schools(train).to(DEVICE)
    films, held_out = (
        Films(each, plan.shape.side, plan.wide, DEVICE, schools) for each in (train, valid)
    )
    return descend(
        plan,
        network,
        lambda: _loss(network, films, plan, teachers),
        lambda average: error_px([average], held_out),
        folder,
        seed,
        {"schools": schools},
    )
