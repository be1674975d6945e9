"""The networks that make an outline model, and its entry in a model repository."""

import hashlib
from pathlib import Path

from torch import Tensor, nn

from orthoscope.landmarks.tracer import TRACER, TracerCard
from orthoscope.training.landmarks.loop import Plan
from orthoscope.training.landmarks.record import Architecture
from orthoscope.training.landmarks.to_onnx import to_onnx, triton_config
from orthoscope.training.outlines.learning import Labels, Lessons, fit
from orthoscope.training.outlines.network import OutlineNetwork

SIDE = 352

TEACHER = Plan(
    "outline_teacher",
    Architecture("convnext_tiny.fb_in22k_ft_in1k", width=96, side=SIDE),
    steps=2400,
    batch=24,
    rate=1.2e-3,
    backbone_rate=0.25,
    drop_path=0.3,
    style=0.7,
)

STUDENT = Plan(
    "outline_tracer",
    Architecture("mobilenetv4_conv_small.e2400_r224_in1k", width=48, side=SIDE),
    steps=8000,
    batch=16,
    rate=2.5e-3,
    drop_path=0.05,
)


def from_scratch(labels: Labels, lessons: Lessons, folder: Path, seed: int) -> Path:
    teacher = fit(TEACHER, lessons, folder, seed=seed)
    repository = folder / "model_repository"
    export(fit(STUDENT, lessons, folder, teacher, seed), labels, lessons, repository)
    return repository


class _Decoded(nn.Module):
    def __init__(self, network: OutlineNetwork) -> None:
        super().__init__()
        self.network = network

    def forward(self, image: Tensor) -> tuple[Tensor, Tensor]:
        rounds, spreads = self.network(image.float())
        return rounds[-1], spreads


def export(network: OutlineNetwork, labels: Labels, lessons: Lessons, repository: Path) -> None:
    side, count = network.shape.side, len(labels.parts)
    outputs = {"nodes": [count, 2], "spreads": [count]}
    model = to_onnx(_Decoded(network), side, outputs)
    version = hashlib.sha256(model).hexdigest()[:12]
    folder = repository / TRACER / "1"
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "model.onnx").write_bytes(model)
    config = triton_config(TRACER, side, outputs, version)
    folder.with_name("config.pbtxt").write_text(config, "utf-8")
    TracerCard(version, side, lessons.template, labels.parts, labels.named).write(folder)
