"""What is on a film beside the anatomy: metal, a drawn tracing, and the marks of a small copy.

Images are (n, 1, side, side) in 0..1. Points are (n, points, xy) in -1..1, and NaN if unknown.
"""

import math

import torch
import torch.nn.functional as F
from torch import Tensor

from orthoscope.training.landmarks.dice import Dice

CHAINS, BEADS = 4, 6  # of metal: a row of brackets on its wire, or a plate with its screws
LINES, DOTS = 10, 24  # of a drawn tracing
BLOCK = 8  # pixels, of JPEG


def with_metal(image: Tensor, points: Tensor) -> Tensor:
    """Braces where a chain starts at a tooth, and a surgeon's plate where it starts on bone."""
    roll = Dice(image)
    starts = roll.places_among(points, CHAINS, spread=0.05)
    turn, length = torch.rand(2, roll.n, CHAINS, device=roll.device)
    turn = math.pi + (2 * turn - 1) ** 3 * math.pi  # mostly backwards, as an arch wire runs
    ends = starts + (0.15 + 0.4 * length[..., None]) * torch.stack([turn.cos(), turn.sin()], 2)
    beads = _along(starts, ends, BEADS)
    beads = _thickened(_marked(beads + 0.008 * torch.randn_like(beads), roll.side), 0.022)
    wires = _thickened(_marked(_along(starts, ends, roll.side), roll.side), 0.004)
    metal = F.avg_pool2d(torch.maximum(beads, wires * (roll() < 0.7)), 3, 1, 1)
    return torch.lerp(image, roll(0.85, 1), metal * roll(0.5, 1.2).clamp(max=1))


def with_tracing(image: Tensor, points: Tensor, smooth: Tensor) -> Tensor:
    """Somebody else's lines and dots, which are near our points and not on them.

    The curves are a contour of `smooth`, a blurred copy of the image, so they follow its edges.
    """
    roll = Dice(image)
    starts, ends = (roll.places_among(points, LINES, spread=0.025) for _ in range(2))
    beyond = 0.3 * (ends - starts)
    lines = _marked(_along(starts - beyond, ends + beyond, 2 * roll.side), roll.side)
    lines = torch.where(roll() < 0.35, _thickened(lines, 0.004), lines)
    dots = _thickened(_marked(roll.places_among(points, DOTS, spread=0.03), roll.side), 0.009)
    above = (smooth > roll(0.15, 0.7) + 0.1 * roll.field(4)).float()
    curves = _thickened(above, 0.004) - above
    ink = lines * (roll() < 0.8) + dots * (roll() < 0.6) + curves * (roll() < 0.6)
    return torch.lerp(image, roll(-0.5, 2).clamp(0, 1), ink.clamp(max=1) * roll(0.5, 1))


def as_small_copy(image: Tensor) -> Tensor:
    """Half the size, through JPEG's rounding of each block's frequencies, and enlarged again."""
    roll, small = Dice(image), F.avg_pool2d(image, 2)
    at = torch.arange(BLOCK, device=roll.device)
    waves = F.normalize(torch.cos(math.pi / BLOCK * at[:, None] * (at + 0.5)), dim=1)
    blocks = F.pixel_unshuffle(small, BLOCK).movedim(1, 3)
    both_ways = torch.kron(waves, waves)
    steps = roll(0.15, 1) ** 2 * 0.06 * (1 + 0.6 * (at[:, None] + at).flatten())
    blocks = ((blocks @ both_ways.T / steps).round() * steps) @ both_ways
    small = F.pixel_shuffle(blocks.movedim(3, 1), BLOCK)
    small = torch.lerp(small, F.avg_pool2d(small, 3, 1, 1, count_include_pad=False), roll() ** 2)
    return F.interpolate(small, size=roll.side, mode="bilinear")


def _along(starts: Tensor, ends: Tensor, count: int) -> Tensor:
    shares = torch.linspace(0, 1, count, device=starts.device)[:, None]
    return torch.lerp(starts[:, :, None], ends[:, :, None], shares).flatten(1, 2)


def _marked(places: Tensor, side: int) -> Tensor:
    """An image that is 1 at each place's pixel. Places outside it fall on a rim that is cut off."""
    x, y = ((places.nan_to_num(9) + 1) * side / 2 + 1).clamp(0, side + 1).long().unbind(2)
    rimmed = torch.zeros(len(places), (side + 2) ** 2, device=places.device)
    rimmed.scatter_(1, y * (side + 2) + x, 1.0)
    return rimmed.view(-1, 1, side + 2, side + 2)[:, :, 1:-1, 1:-1]


def _thickened(marks: Tensor, reach: float) -> Tensor:
    pixels = round(reach * marks.shape[-1] / 2)
    across = F.max_pool2d(marks, (1, 2 * pixels + 1), 1, (0, pixels))
    return F.max_pool2d(across, (2 * pixels + 1, 1), 1, (pixels, 0))
