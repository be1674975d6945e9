"""Training one network: seeded, resumable, and replayed as a CUDA graph on a GPU."""

import copy
import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import torch
from torch import Tensor, nn
from tqdm import tqdm

from orthoscope.training.landmarks.record import Architecture

CHECKPOINTS = 12
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"

N = TypeVar("N", bound=nn.Module)


@dataclass(frozen=True)
class Plan:
    name: str
    shape: Architecture
    steps: int
    batch: int
    rate: float
    backbone_rate: float = 1.0  # relative to `rate`; at 0, every batch norm keeps its figures too
    drop_path: float = 0.0
    wide: bool = False
    style: float = 1.0  # how unlike their own machine the films are made to look
    context: float = 0.0  # the weight of the anatomical-context loss
    perturbation: float = 0.0  # the odds that the image is spoilt around a landmark
    schools: bool = False  # whether each set's habits are learnt apart from the anatomy


def checkpoint_of(plan: Plan, folder: Path) -> Path:
    return folder / f"{plan.name}.pt"


def half_precision(image: Tensor) -> torch.autocast:
    return torch.autocast(image.device.type, torch.bfloat16, image.is_cuda, cache_enabled=False)


def _as_graph(step: Callable[[], None]) -> Callable[[], None]:
    """Launching a small network's kernels one by one takes longer than running them."""
    torch.backends.cudnn.benchmark = True  # the shapes never change
    stream = torch.cuda.Stream()  # type: ignore[no-untyped-call]
    stream.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(stream):
        for _ in range(2):
            step()
    torch.cuda.current_stream().wait_stream(stream)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        step()
    return graph.replay


def _optimizer(plan: Plan, network: nn.Module) -> torch.optim.Optimizer:
    groups: dict[tuple[float, float], list[Tensor]] = {}
    for name, weight in network.named_parameters():
        rate = plan.rate * (plan.backbone_rate if "body" in name.split(".") else 1)
        if weight.requires_grad_(rate > 0).requires_grad:
            groups.setdefault((rate, 0.05 if weight.ndim > 1 else 0), []).append(weight)
    return torch.optim.AdamW(
        [{"params": p, "peak": rate, "weight_decay": decay} for (rate, decay), p in groups.items()],
        betas=(0.9, 0.99),
        fused=True,
        capturable=DEVICE == "cuda",
    )


def descend(
    plan: Plan,
    network: N,
    loss: Callable[[], Tensor],
    error_px: Callable[[N], float],
    folder: Path,
    seed: int,
    also_saved: dict[str, nn.Module] | None = None,
) -> N:
    """The weights' running average, at the checkpoint with the least `error_px`.

    A run resumes from its last checkpoint in `folder`.
    """
    network.to(DEVICE, memory_format=torch.channels_last)  # type: ignore[call-overload]
    average = copy.deepcopy(network).eval().requires_grad_(False)
    optimizer, checkpoint = _optimizer(plan, network), checkpoint_of(plan, folder)
    best, least_error, done = copy.deepcopy(average), math.inf, 0
    parts: dict[str, Any] = {
        "network": network,
        "average": average,
        "best": best,
        "optimizer": optimizer,
        **(also_saved or {}),
    }
    if checkpoint.exists():
        saved = torch.load(checkpoint, DEVICE)
        for name in parts.keys() & saved.keys():
            parts[name].load_state_dict(saved[name])
        least_error, done = saved["least_error"], saved["step"]
    if done >= plan.steps:
        return best
    for group in optimizer.param_groups:
        group["lr"] = torch.zeros((), device=DEVICE)
    live, kept = (
        [t for t in n.state_dict().values() if t.is_floating_point()] for n in (network, average)
    )

    def learn() -> None:
        optimizer.zero_grad()
        loss().backward()  # type: ignore[no-untyped-call]
        torch.nn.utils.clip_grad_norm_(network.parameters(), 2.0)
        optimizer.step()
        torch._foreach_lerp_(kept, live, min(1, 16 / plan.steps))

    step = _as_graph(learn) if DEVICE == "cuda" else learn
    bar = tqdm(range(done, plan.steps), plan.name, plan.steps, initial=done, disable=None)
    for number in bar:
        torch.manual_seed(seed * 1_000_003 + number)  # a resumed run draws the same views
        share = min(1, (number + 1) / min(150, plan.steps / 4))
        share *= 0.505 + 0.495 * math.cos(math.pi * number / plan.steps)
        for group in optimizer.param_groups:
            group["lr"].fill_(group["peak"] * share)
        step()
        if (number + 1) % math.ceil(plan.steps / CHECKPOINTS) == 0 or number + 1 == plan.steps:
            error = error_px(average)
            bar.write(f"{plan.name}: step {number + 1}, {error:.3f} px on the validation films")
            if error < least_error:
                least_error = error
                best.load_state_dict(average.state_dict())
            state = {name: part.state_dict() for name, part in parts.items()}
            torch.save(
                {**state, "step": number + 1, "least_error": least_error},
                checkpoint.with_suffix(".part"),
            )
            checkpoint.with_suffix(".part").replace(checkpoint)
    return best
