"""What differs between X-ray machines and exports, and images that are no cephalogram at all."""

import math
from collections.abc import Callable
from itertools import pairwise

import torch
import torch.nn.functional as F
from torch import Tensor

from orthoscope.training.landmarks.artefacts import as_small_copy, with_metal, with_tracing
from orthoscope.training.landmarks.dice import Dice
from orthoscope.training.landmarks.network import cell_centres
from orthoscope.training.landmarks.views import Views

MILD = 0.5  # the strength up to which a style hides nothing


def _blurred(x: Tensor, factor: int) -> Tensor:
    small = F.avg_pool2d(x, factor)
    if factor > 4:
        small = F.pad(small, (1, 1, 1, 1), mode="replicate")
        small = F.avg_pool2d(small, 3, 1)
    return F.interpolate(small, size=x.shape[-1], mode="bilinear")


def _harsh(x: Tensor) -> Tensor:
    """Every size of detail brought to about one strength, as a machine's filters may leave it.

    Faint edges, such as the airway's walls, then look as strong as the jaw's.
    """
    roll, layers = Dice(x), [x, _blurred(x, 2), _blurred(x, 4), _blurred(x, 8), _blurred(x, 32)]
    harsh = 0.45 + (layers[-1] - 0.5) * roll(0.2, 1)
    floor, strength = roll(0.003, 0.02), roll(0.03, 0.09)
    for fine, coarse in pairwise(layers):
        detail = fine - coarse
        harsh = harsh + detail / (_blurred(detail.abs(), 32) + floor) * strength * roll(0.4, 1.3)
    return harsh.clamp(0, 1)


def _burnt_out(x: Tensor) -> Tensor:
    """So strongly exposed that the skin is as black as the air."""
    black = Dice(x)(0.3, 0.8) * x.mean((2, 3), True).clamp(0, 1)
    return (x - black) / (1 - black)


def restyle(views: Views, strength: float, negatives: float) -> tuple[Tensor, Tensor]:
    """The views as some machine might show them, and which of them became negatives."""
    x, roll, points = views.image, Dice(views.image), views.tracings.mean(1)

    def sometimes(odds: float) -> Tensor:
        return roll() < odds * strength

    def spoilt(x: Tensor, odds: float, spoil: Callable[[Tensor], Tensor]) -> Tensor:
        """A mild style has none of what may hide a point."""
        if strength <= MILD:
            return x
        return torch.where(roll() < odds * (strength - MILD) / (1 - MILD), spoil(x), x)

    across = cell_centres(roll.side, x)
    down = across[:, None]
    x = torch.lerp(x, x.roll(1, 0), sometimes(0.12) * roll(0, 0.2))  # overlapping structures
    x = spoilt(x, 0.15, lambda x: with_metal(x, points))
    x = spoilt(x, 0.13, _harsh)
    base = _blurred(x, 16)
    detail = x - base
    evened = detail / (_blurred(detail.abs(), 16) + 0.02) * 0.07
    x = torch.lerp(x, 0.45 + (base - 0.5) * roll(0, 0.8) + evened, sometimes(0.2) * roll())
    x = x + detail * sometimes(0.4) * roll(-0.6, 1.6)
    x = x + (x - _blurred(x, 4)) * sometimes(0.35) * roll(-0.8, 1.8)
    x = torch.lerp(x, _blurred(x, 2), sometimes(0.3) * roll(-1.5, 1))
    x = x * (1 + roll.field(4) * 0.18 * strength * roll())
    wedge = ((across - roll(0.3, 0.8)) * roll(5, 60)).sigmoid()  # the soft-tissue filter
    x = x + wedge * sometimes(0.25) * roll(-0.25, 0.25)
    x = (x - 0.5) * (roll(-0.45, 0.45) * strength).exp() + 0.5 + roll(-0.13, 0.13) * strength
    x = spoilt(x, 0.12, _burnt_out)
    x = x.clamp(1e-4, 1) ** (roll(-0.7, 0.7) * strength).exp()
    x = x + (x * roll(4, 12) + roll(0, math.tau)).sin() * sometimes(0.3) * roll(0, 0.07)
    x = x + torch.randn_like(x) * sometimes(0.6) * roll() ** 2 * 0.05
    x = x + roll.field(roll.side // 2) * sometimes(0.2) * roll(0, 0.035)
    for _ in range(3):  # labels, metal, and lines drawn on the film
        box = ((across - roll(-1, 1)).abs() < roll(0, 0.18)) & (
            (down - roll(-1, 1)).abs() < roll(0, 0.18)
        )
        x = torch.lerp(x, roll(), (box & sometimes(0.35)) * roll(0, 2).clamp(max=1))
        turn = roll(0, math.pi)
        line = (across * turn.cos() + down * turn.sin() - roll(-1, 1)).abs() < roll(0.002, 0.006)
        x = torch.where(line & sometimes(0.1), roll().round(), x)
    x = spoilt(x, 0.1, lambda x: with_tracing(x, points, _blurred(views.image, 4)))
    x = spoilt(x, 0.15, as_small_copy)

    negative = roll() < negatives
    x = torch.where(negative, 1 - x, x).clamp(0, 1)
    # Beyond the film there may be a frame of any shade, and beyond that, nothing.
    frame = (roll() < 0.4 * strength) * roll(-0.2, 1.6).clamp(0, 1)
    frame = torch.where(negative & (roll() < 0.5), 1 - frame, frame)
    framed = (across.abs() < roll(0.7, 1.5)) & (down.abs() < roll(0.7, 1.5))
    return torch.where(views.on_film, x, frame * framed), negative.flatten(1)


def perturbed(image: Tensor, tracings: Tensor, odds: float) -> Tensor:
    """The paper's local feature perturbation: a few landmarks must be found from their context."""
    roll, points = Dice(image), tracings.mean(1).nan_to_num(9)
    across = cell_centres(roll.side, image)
    for _ in range(4):
        chosen = (roll().flatten() * points.shape[1]).long().clamp(max=points.shape[1] - 1)
        x, y = points[torch.arange(roll.n, device=roll.device), chosen].T[..., None, None, None]
        near = ((across - x).abs() < roll(0.03, 0.1)) & (
            (across[:, None] - y).abs() < roll(0.03, 0.1)
        )
        kind, blurred = roll(), _blurred(image, 8)
        spoilt = torch.where(kind < 0.5, blurred + torch.randn_like(image) * roll(0, 0.1), roll())
        spoilt = torch.where(kind > 0.75, (image > blurred).float(), spoilt)
        image = torch.where(near & (roll() < odds), spoilt.clamp(0, 1), image)
    return image


def impostors(image: Tensor) -> Tensor:
    """Images that share a film's texture or outline, but show no skull from the side."""
    roll, side = Dice(image), image.shape[-1]
    tiles = image.reshape(-1, 1, 8, side // 8, 8, side // 8)
    shuffled = tiles.flip(2).transpose(2, 4).roll(3, 2).flip(5).reshape(image.shape)
    middle = image[..., side * 3 // 8 : side * 5 // 8, side * 3 // 8 : side * 5 // 8]
    close_up = F.interpolate(middle[..., : side // 8, : side // 8], size=side, mode="bicubic")
    outline = ((_blurred(image, 8) - image.mean((2, 3), True)) * roll(20, 80)).sigmoid()
    clouds = roll.field(5) * roll() + roll.field(16) * roll() + roll.field(48) * roll(0, 0.5)
    blobs = (clouds * roll(1, 12)).sigmoid() * roll(0.3, 1) + roll.field(4) * 0.1
    kind = roll()
    x = torch.where(kind < 0.25, shuffled, close_up)
    x = torch.where(kind > 0.45, outline * (roll(0.5, 0.9) + clouds * 0.05), x)
    x = torch.where(kind > 0.65, blobs, x)
    return torch.where(roll() < 0.4, (x + x.flip(3)) / 2, x).clamp(0, 1)  # seen from the front
