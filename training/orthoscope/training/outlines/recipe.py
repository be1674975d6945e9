"""How long the outline network is trained, and its entry in a model repository."""

import hashlib
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from orthoscope.core.runner import model_folder
from orthoscope.landmarks.card import REFINER
from orthoscope.landmarks.tracer import TRACER, TracerCard
from orthoscope.training.landmarks.loop import Plan
from orthoscope.training.landmarks.record import TRAINABLE, Architecture, read_architecture
from orthoscope.training.landmarks.to_onnx import to_onnx, triton_config
from orthoscope.training.outlines.learning import Labels, Lessons, fit, untaught
from orthoscope.training.outlines.network import OutlineNetwork
from orthoscope.training.outlines.smoothing import Smoothing

SIDE = 352


def plans(shape: Architecture) -> tuple[Plan, Plan]:
    """First on mild pictures, which are quick to make and to learn from, and then on harsh ones."""
    return (
        Plan("mild", shape, steps=3600, batch=4, rate=2e-3, backbone_rate=0.15, style=0.5),
        Plan("harsh", shape, steps=1800, batch=6, rate=1e-3, backbone_rate=0.2, style=0.9),
    )


def train(labels: Labels, lessons: Lessons, base: Path, folder: Path, seed: int) -> Path:
    """It starts from the refiner in `base`, which already knows skulls on many machines."""
    refiner = model_folder(base, REFINER)
    shape = replace(read_architecture(refiner), side=SIDE)
    torch.manual_seed(seed)
    network = untaught(shape, lessons, torch.load(refiner / TRAINABLE, "cpu"))
    for number, plan in enumerate(plans(shape)):
        network = fit(plan, network, lessons, folder, seed + number)
    repository = folder / "model_repository"
    export(network, labels, lessons, repository)
    return repository


class _Decoded(nn.Module):
    def __init__(self, network: OutlineNetwork, smoothing: Smoothing) -> None:
        super().__init__()
        self.network, self.smoothing = network, smoothing

    def forward(self, image: Tensor) -> tuple[Tensor, Tensor]:
        rounds, spreads = self.network(image.float())
        return self.smoothing(rounds[-1]), spreads


def export(network: OutlineNetwork, labels: Labels, lessons: Lessons, repository: Path) -> None:
    side, count = network.shape.side, len(labels.parts)
    outputs = {"nodes": [count, 2], "spreads": [count]}
    smoothing = Smoothing(np.array([film.tracings[0] for film in lessons.train]), labels.parts)
    model = to_onnx(_Decoded(network, smoothing), side, outputs)
    version = hashlib.sha256(model).hexdigest()[:12]
    folder = repository / TRACER / "1"
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "model.onnx").write_bytes(model)
    config = triton_config(TRACER, side, outputs, version)
    folder.with_name("config.pbtxt").write_text(config, "utf-8")
    TracerCard(version, side, lessons.template, labels.parts, labels.named).write(folder)
