"""A timm backbone, attention over its coarsest map, and one heatmap a landmark."""

from typing import cast

import timm
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from orthoscope.training.landmarks.expansions import Expansion, expansions
from orthoscope.training.landmarks.record import Architecture

STRIDE = 4  # input pixels a heatmap cell
WINDOW = 3.0  # cells: how far around its peak a heatmap is averaged


class Heatmaps(nn.Module):
    """Grey images of any range to heatmap logits, and the logit that bone is dark (a negative)."""

    body: nn.Module
    head: nn.Conv2d

    def __init__(self, shape: Architecture, points: int) -> None:
        super().__init__()
        self.shape, self.points = shape, points

    def in_any_order(self, image: Tensor) -> tuple[Tensor, Tensor]:
        """The same, with the heatmaps' rows and columns at `centres`, which may be quicker."""
        return cast(tuple[Tensor, Tensor], self(image))

    @property
    def centres(self) -> Tensor:
        return cell_centres(self.shape.side // STRIDE, torch.zeros(()))


def standardised(image: Tensor) -> Tensor:
    return F.instance_norm(image, eps=1e-6)


def _conv(inputs: int, outputs: int, kernel: int = 1, groups: int = 1) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, kernel, padding=kernel // 2, groups=groups, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(),
    )


class _Context(nn.Module):
    """Self-attention, so that each point is placed with the whole skull in view."""

    HEADS = 4

    def __init__(self, width: int) -> None:
        super().__init__()
        self.position = nn.Conv2d(width, width, 5, padding=2, groups=width)
        self.norm = nn.LayerNorm(width)
        self.qkv = nn.Linear(width, 3 * width)
        self.out = nn.Linear(width, width)
        self.mlp = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 2 * width), nn.ReLU(), nn.Linear(2 * width, width)
        )

    def forward(self, x: Tensor) -> Tensor:
        c, h, w = (int(n) for n in x.shape[1:])
        t = (x + self.position(x)).flatten(2).transpose(1, 2)
        heads = self.qkv(self.norm(t)).reshape(-1, h * w, 3, self.HEADS, c // self.HEADS)
        q, k, v = heads.permute(2, 0, 3, 1, 4)
        t = t + self.out(F.scaled_dot_product_attention(q, k, v).transpose(1, 2).flatten(2))
        return cast(Tensor, (t + self.mlp(t)).transpose(1, 2).reshape(-1, c, h, w))


class Network(Heatmaps):
    """The decoder stops at stride 8 and unfolds its channels into cells of stride 4, because
    convolutions at stride 4 would take a third of the time on a CPU.
    """

    def __init__(
        self, shape: Architecture, points: int, pretrained: bool = False, drop_path: float = 0
    ) -> None:
        super().__init__(shape, points)
        fixed_size = {"img_size": shape.side} if shape.backbone.startswith("vit") else {}
        self.body = timm.create_model(
            shape.backbone,
            pretrained=pretrained,
            features_only=True,
            in_chans=1,
            out_indices=shape.stages,
            drop_path_rate=drop_path,
            **fixed_size,  # type: ignore[arg-type]
        )
        finest, *channels = self.body.feature_info.channels()  # type: ignore[union-attr, operator]
        widths = [shape.width * n // 3 for n in (3, 4, 6)]
        self.detail = nn.Sequential(
            nn.Conv2d(finest, widths[0], 2, 2, bias=False), nn.BatchNorm2d(widths[0]), nn.ReLU()
        )
        self.lateral = nn.ModuleList(map(_conv, channels, widths))
        self.context = nn.Sequential(_Context(widths[2]), _Context(widths[2]))
        self.narrow = nn.ModuleList(_conv(widths[i + 1], widths[i]) for i in range(2))
        self.mix = nn.ModuleList(
            nn.Sequential(_conv(w, w, 5, w), _conv(w, w), _conv(w, w, 3, w), _conv(w, w))
            for w in widths[:2]
        )
        self.head = nn.Conv2d(widths[0], 4 * points, 1)
        self.polarity = nn.Linear(widths[2], 1)
        if shape.kept:
            for expansion, count in zip(self.expansions(), shape.kept, strict=True):
                expansion.keep(torch.arange(count))

    def expansions(self) -> list[Expansion]:
        return expansions(self.body, self.lateral[2])

    def forward(self, image: Tensor) -> tuple[Tensor, Tensor]:
        features, negative = self.features(image)
        return F.pixel_shuffle(self.head(features), 2), negative

    def in_any_order(self, image: Tensor) -> tuple[Tensor, Tensor]:
        """Even rows and columns come before odd ones: to interleave them takes a millisecond."""
        features, negative = self.features(image)
        cells = self.head(features)
        half = int(cells.shape[-1])
        quarters = cells.reshape(-1, 2, half, half).transpose(1, 2)
        return quarters.reshape(-1, self.points, 2 * half, 2 * half), negative

    @property
    def centres(self) -> Tensor:
        return super().centres.view(-1, 2).T.flatten()

    def features(self, image: Tensor) -> tuple[Tensor, Tensor]:
        """The map at stride 8 that the heatmaps are read from, and the polarity's logit."""
        finest, *maps = self.body(standardised(image))
        x = self.context(self._at(32, self.lateral[2](maps[2])))
        negative = self.polarity(x.mean((2, 3)))
        for i in (1, 0):
            x = F.interpolate(self.narrow[i](x), scale_factor=2.0, mode="bilinear")
            x = x + self._at(8 << i, self.lateral[i](maps[i]))
            if i == 0:
                x = x + self._at(8, self.detail(finest))
            x = x + self.mix[i](x)
        return x, negative

    def _at(self, stride: int, x: Tensor) -> Tensor:
        """A transformer's maps all have one stride, and are resized to the one wanted."""
        side = self.shape.side // stride
        return x if int(x.shape[-1]) == side else F.interpolate(x, side, mode="bilinear")


def cell_centres(side: int, like: Tensor) -> Tensor:
    """The centres of a row of cells, in the image's square -1..1."""
    return (torch.arange(side, device=like.device) + 0.5) * (2 / side) - 1


def chances(logits: Tensor) -> Tensor:
    _, points, height, width = (int(n) for n in logits.shape)
    return logits.flatten(2).softmax(2).reshape(-1, points, height, width)


def peak(p: Tensor, centres: Tensor | None = None) -> Tensor:
    """Each heatmap's main mode, as (x, y) in -1..1, by two steps of mean shift."""
    side = int(p.shape[-1])
    at, reach = cell_centres(side, p) if centres is None else centres, WINDOW * 2 / side
    x, y = at[p.sum(2).argmax(2, True)], at[p.sum(3).argmax(2, True)]
    for _ in range(2):
        away = (((at - c.detach()) / reach).square().clamp(max=60) for c in (x, y))
        near_x, near_y = (torch.exp(-0.5 * squares) for squares in away)
        rows = torch.stack([near_y, near_y * at], 2) @ p
        sums = rows @ torch.stack([near_x, near_x * at], 3)
        mass = sums[:, :, 0, :1] + 1e-20
        x, y = sums[:, :, 0, 1:] / mass, sums[:, :, 1, :1] / mass
    return torch.cat([x, y], 2)


def scatter(p: Tensor, centres: Tensor, points: Tensor) -> Tensor:
    """Each heatmap's second moments about its point, as a 2x2 matrix."""
    dx, dy = centres - points[..., :1], centres - points[..., 1:]
    powers = torch.stack([torch.ones_like(dy), dy, dy * dy], 2) @ p
    xx, xy, yy = (
        (powers[:, :, 0] * dx * dx).sum(2),
        (powers[:, :, 1] * dx).sum(2),
        powers[:, :, 2].sum(2),
    )
    return torch.stack([torch.stack([xx, xy], 2), torch.stack([xy, yy], 2)], 2)
