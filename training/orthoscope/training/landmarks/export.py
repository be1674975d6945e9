"""A trained network as an entry of a Triton model repository, which ONNX Runtime reads too."""

import copy
import hashlib
from dataclasses import replace
from pathlib import Path

import numpy as np
import onnx
import torch
from torch import Tensor, nn

from orthoscope.core.geometry import Floats
from orthoscope.landmarks.card import LOCATOR, MODELS, REFINER, Card
from orthoscope.training.landmarks.network import Heatmaps, chances, peak, scatter
from orthoscope.training.landmarks.record import TRAINABLE
from orthoscope.training.landmarks.to_onnx import Outputs, to_onnx, triton_config

# A refiner's heatmap fades beyond this distance from the template's point (about 24 mm), so that
# a look-alike across the film can neither win nor swell the scatter.
FREE_REACH, FADE = 0.32, 0.05
MIN_CHANCE = 1e-11  # so that no product is subnormal, which some processors are slow at
# Training shifts its views, and needs a rim around the points that an aligned crop does not.
RIM_PX, MIN_ROOM = 16, 0.12


def _reach(side: int, template: Floats | None) -> float:
    """How far a network sees. A refiner skips its rim, if that leaves room around every point."""
    inner = 1 - 2 * RIM_PX / side
    return inner if template is not None and abs(template).max() + MIN_ROOM < inner else 1


class _Decoded(nn.Module):
    """Bytes in and points out, so that no heatmap crosses a wire."""

    def __init__(self, network: Heatmaps, template: Floats | None) -> None:
        super().__init__()
        side = network.shape.side
        self.reach = _reach(side, template)
        rim = RIM_PX if self.reach < 1 else 0
        self.seen, self.network = slice(rim, side - rim), copy.copy(network)
        self.network.shape = replace(network.shape, side=side - 2 * rim)
        self.centres = self.network.centres
        self.fades = []
        if template is not None:
            distance = (self.reach * self.centres - torch.tensor(template).float()[..., None]).abs()
            fade = -0.5 * ((distance - FREE_REACH).clamp(0, 6 * FADE) / FADE) ** 2
            self.fades = [fade[:, 0, None, :], fade[:, 1, :, None]]

    def forward(self, image: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        logits, negative = self.network.in_any_order(image[:, :, self.seen, self.seen].float())
        for fade in self.fades:
            logits = logits + fade
        p = chances(logits).clamp(min=MIN_CHANCE)
        points = peak(p * p, self.centres)  # squared, a heatmap's tails pull less at its peak
        spread = scatter(p, self.centres, points)
        return self.reach * points, self.reach**2 * spread, negative.sigmoid()


def _outputs(points: int) -> Outputs:
    return {"points": [points, 2], "scatter": [points, 2, 2], "negative": [1]}


def _to_onnx(network: Heatmaps, template: Floats | None) -> bytes:
    return to_onnx(_Decoded(network, template), network.shape.side, _outputs(network.points))


def export(
    locator: Heatmaps, refiner: Heatmaps, codes: list[str], template: Floats, repository: Path
) -> Card:
    """Writes both networks, with a card that is not yet calibrated."""
    (repository / LOCATOR / "1").mkdir(parents=True, exist_ok=True)
    (repository / LOCATOR / "1/model.onnx").write_bytes(_to_onnx(locator, None))
    return export_refiner(refiner, codes, template, locator.shape.side, repository)


def export_refiner(
    refiner: Heatmaps, codes: list[str], template: Floats, locator_side: int, repository: Path
) -> Card:
    """The same, beside a locator that is already there."""
    folder = repository / REFINER / "1"
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "model.onnx").write_bytes(_to_onnx(refiner, template))
    models = [(repository / name / "1/model.onnx").read_bytes() for name in MODELS]
    version = hashlib.sha256(b"".join(models)).hexdigest()[:12]
    for name, model, side in zip(MODELS, models, (locator_side, refiner.shape.side), strict=True):
        points = (
            onnx.load_from_string(model).graph.output[0].type.tensor_type.shape.dim[1].dim_value
        )
        config = triton_config(name, side, _outputs(points), version)
        (repository / name / "config.pbtxt").write_text(config, "utf-8")
    state = {name: t.half() if t.ndim > 1 else t for name, t in refiner.state_dict().items()}
    torch.save(state, folder / TRAINABLE)
    refiner.shape.write(folder)
    card = Card(
        version=version,
        codes=codes,
        template=template,
        locator_side=locator_side,
        refiner_side=refiner.shape.side,
        gains=np.tile(np.eye(2) * (refiner.shape.side / 8) ** 2, (len(codes), 1, 1)),
        floors=np.zeros((len(codes), 2, 2)),
        review_radius=1,
        reach=round(_reach(refiner.shape.side, template), 5),
    )
    card.write(folder)
    return card
