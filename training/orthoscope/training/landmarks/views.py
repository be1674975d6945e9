"""Training views cut from aligned films: pose, deformation and the film's edges.

Everything is a tensor operation of fixed shape, so that a step can be replayed as a CUDA graph.
"""

import math
from collections import Counter
from dataclasses import dataclass

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from orthoscope.training.landmarks.alignment import CANVAS_REACH, Aligned
from orthoscope.training.landmarks.dice import Dice
from orthoscope.training.landmarks.network import cell_centres
from orthoscope.training.landmarks.schools import Schools

BEND_CELLS = 56  # across a view: a bend is worked out at this size, and then enlarged


@dataclass(frozen=True)
class Views:
    image: Tensor  # (n, 1, side, side) in 0..1
    on_film: Tensor  # the same shape; 0 beyond the film's edge
    tracings: Tensor  # (n, clinicians, points, xy) in -1..1; NaN where not traced
    films: Tensor  # (n,): which film each shows

    def repeated(self, times: int) -> "Views":
        parts = (self.image, self.on_film, self.tracings, self.films)
        return Views(*(torch.cat([part] * times) for part in parts))


class Films:
    """Aligned films on a device. A wide view has any framing, turn and mirror.

    A view's tracings are rid of the habits that `schools` has learnt.
    """

    def __init__(
        self,
        films: list[Aligned],
        side: int,
        wide: bool,
        device: str,
        schools: Schools | None = None,
    ) -> None:
        self.side, self.wide = side, wide
        self.schools = schools or Schools(films).to(device)
        self.school_rows = torch.tensor([self.schools.row_of(f) for f in films], device=device)
        canvases = (torch.tensor(film.canvas, device=device)[None] for film in films)
        self.canvas = torch.stack(
            [F.avg_pool2d(c.float(), 2).byte() if wide else c for c in canvases]
        )
        self.tracings = torch.tensor(np.array([f.tracings for f in films]), device=device).float()
        self.to_film = torch.tensor(np.array([f.to_film[:2] for f in films]), device=device).float()
        # Rare X-ray machines are drawn more often than their share, though less than equally.
        count = Counter(film.device for film in films)
        odds = torch.tensor([max(count[f.device], 30) ** -0.15 for f in films], device=device)
        self._cumulative = (odds / odds.sum()).cumsum(0)

    def draw(self, n: int, patchwork: float = 0) -> Views:
        return self.view(self._lots(n), vary=True, patchwork=patchwork)

    def _lots(self, n: int) -> Tensor:
        return torch.searchsorted(self._cumulative[:-1], torch.rand(n, device=self.canvas.device))

    def _tracings(self, pick: Tensor) -> Tensor:
        return self.tracings[pick] - self.schools.offsets[self.school_rows[pick], None]

    def _rendered(self, pick: Tensor, grid: Tensor) -> Tensor:
        image = F.grid_sample(self.canvas[pick].float(), grid / CANVAS_REACH, align_corners=False)
        return F.avg_pool2d(image, 2) / 255

    def _stranger(self, pick: Tensor, grid: Tensor, points: Tensor) -> Tensor:
        """Another film for each view, bent so that its points lie on the view's `points`."""
        other, at = self._lots(len(pick)), cell_centres(BEND_CELLS, pick)
        steps = (self._tracings(other) - self._tracings(pick)).mean(1)
        x, y = points.nan_to_num()[..., None, None].unbind(2)
        pulls = ((at - x) ** 2 + (at[:, None] - y) ** 2 + 0.002) ** -2
        pulls = pulls * steps[..., :1, None].isfinite() + 1e-6
        bend = torch.einsum("npyx,npc->ncyx", pulls / pulls.sum(1, True), steps.nan_to_num())
        bend = F.interpolate(bend, size=grid.shape[1], mode="bilinear")
        return self._rendered(other, grid + bend.permute(0, 2, 3, 1))

    def view(self, pick: Tensor, vary: bool, patchwork: float = 0) -> Views:
        """`patchwork` are the odds that parts of a view come from a stranger's film.

        That makes a person whom the network cannot have learnt by heart.
        """

        def even(*shape: int) -> Tensor:
            return (torch.rand(len(pick), *shape, device=pick.device) * 2 - 1) * vary

        angle, zoom, shift = even() * 0.17, (even() * 0.12 + 0.02 * vary).exp(), even(2) * 0.08
        mirror = torch.ones_like(angle)
        if self.wide:
            angle = even() * 0.4 + (even() > 0.3) * (even() * 2).round() * math.pi / 2
            angle = angle + (even() > 0.5) * even() * math.pi
            zoom = (0.45 + even() * 0.5 + (even() > 0.5) * even().abs() * 0.6).exp()
            shift = even(2) * (zoom[:, None] - 0.8) * 0.75
            mirror = 1 - 2.0 * (even() > 0.2)
        cos, sin = angle.cos() * zoom, angle.sin() * zoom
        linear = torch.stack([cos * mirror, -sin, sin * mirror, cos], 1).view(-1, 2, 2)
        linear = linear + linear @ (even(2, 2) * 0.06)

        # Rendered at twice the size and halved, as `Film.sample` does.
        render = 2 * self.side
        bend = F.interpolate(even(2, 6, 6), size=BEND_CELLS, mode="bicubic")
        bend = bend + 0.3 * F.interpolate(even(2, 14, 14), size=BEND_CELLS, mode="bicubic")
        bend = bend * (even(1, 1, 1) + 1) * (0.008 if self.wide else 0.021)
        bend = F.interpolate(bend, size=render, mode="bilinear")
        at = cell_centres(render, pick)
        grid = _mapped(linear, shift, bend[:, 0] + at, bend[:, 1] + at[:, None])
        image = self._rendered(pick, grid)
        tracings = _into_view(self._tracings(pick), linear, shift, bend)
        if patchwork:
            roll = Dice(image)
            theirs = (8 * roll.field(5)).sigmoid() * (roll() < patchwork)
            image = torch.lerp(image, self._stranger(pick, grid, tracings.mean(1)), theirs)

        coarse = grid[:, ::2, ::2]
        to_film = self.to_film[pick]
        place = _mapped(to_film[:, :, :2], to_film[:, :, 2], coarse[..., 0], coarse[..., 1])
        # A collimator may close in on the face, and now and then cuts a landmark off.
        reach = 0.86 + (even(2, 2) + 1) ** 2 * (0.6 if self.wide else 0.3) + 9 * (even(1, 1) < 0.2)
        reach = reach - (even(2, 2) > 0.9) * (reach - 0.6 - 0.25 * even(2, 2).abs())
        low, high = -reach[:, None, None, 0], reach[:, None, None, 1]
        on_film = ((place > 0) & (place < 1) & (coarse > low) & (coarse < high)).all(3)
        on_film &= (coarse.abs() < CANVAS_REACH).all(3)
        return Views(image, on_film[:, None], tracings, pick)


def _mapped(linear: Tensor, shift: Tensor, x: Tensor, y: Tensor) -> Tensor:
    columns = linear[:, None, None]
    return x[..., None] * columns[..., 0] + y[..., None] * columns[..., 1] + shift[:, None, None]


def _into_view(tracings: Tensor, linear: Tensor, shift: Tensor, bend: Tensor) -> Tensor:
    a, b, c, d = linear.flatten(1).unbind(1)
    inverse = torch.stack([d, -b, -c, a], 1).view(-1, 2, 2) / (a * d - b * c)[:, None, None]
    offset = tracings.nan_to_num() - shift[:, None, None]
    moved = straight = _mapped(inverse, torch.zeros_like(shift), offset[..., 0], offset[..., 1])
    for _ in range(8):  # the bend is undone by fixed-point iteration
        there = F.grid_sample(bend, moved, padding_mode="border", align_corners=False)
        moved = straight - there.permute(0, 2, 3, 1)
    return torch.where(tracings.isnan(), math.nan, moved)
