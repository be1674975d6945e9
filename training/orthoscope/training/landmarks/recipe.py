"""The networks that make a landmark model, and how long each is trained."""

import math
import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from orthoscope.core.batches import in_order
from orthoscope.core.errors import InvalidArgumentError
from orthoscope.training.landmarks import pruning
from orthoscope.training.landmarks.alignment import align, mean_shape
from orthoscope.training.landmarks.calibration import calibrate, measure_schools
from orthoscope.training.landmarks.dataset import Case, traced_codes
from orthoscope.training.landmarks.export import export
from orthoscope.training.landmarks.fit import fit
from orthoscope.training.landmarks.loop import Plan
from orthoscope.training.landmarks.network import Heatmaps, Network
from orthoscope.training.landmarks.record import UNET, Architecture

SIDE = 448
MIN_POINTS = 6  # to tell how a skull lies
TEACHING_STYLE = 0.7  # teachers are only ever asked about mild views

LOCATOR = Plan(
    "locator",
    Architecture("mobilenetv4_conv_small.e2400_r224_in1k", width=48, side=192),
    steps=7000,
    batch=96,
    rate=2.5e-3,
    wide=True,
)

# Three unlike networks err in unlike ways, so their mean is a better teacher than any one.
TEACHERS = (
    Plan(
        "convnext",
        Architecture("convnext_tiny.fb_in22k_ft_in1k", width=144, side=SIDE),
        steps=2000,
        batch=24,
        rate=1e-3,
        backbone_rate=0.25,
        drop_path=0.3,
        style=TEACHING_STYLE,
        schools=True,
    ),
    Plan(
        "efficientnet",
        Architecture("tf_efficientnetv2_s.in21k_ft_in1k", width=144, side=SIDE),
        steps=2000,
        batch=24,
        rate=1.2e-3,
        backbone_rate=0.6,
        drop_path=0.2,
        style=TEACHING_STYLE,
        schools=True,
    ),
    Plan(
        "dinov2",
        Architecture("vit_small_patch14_dinov2.lvd142m", 144, SIDE, stages=(2, 5, 8, 11)),
        steps=2400,
        batch=24,
        rate=1e-3,
        backbone_rate=0.06,
        drop_path=0.15,
        style=TEACHING_STYLE,
        schools=True,
    ),
)

REFINER = Plan(
    "refiner",
    Architecture("mobilenetv3_large_100.ra_in1k", width=72, side=SIDE),
    steps=10_000,
    batch=16,
    rate=2e-3,
    drop_path=0.05,
    schools=True,
)

# The paper's network, optimiser and batch, with both of its ideas, and no teacher.
PAPERS = Plan(
    "unet",
    Architecture(UNET, width=64, side=SIDE),
    steps=60_000,
    batch=2,
    rate=1e-4,
    context=1,
    perturbation=0.9,
)


def from_scratch(
    lessons: list[Case],
    valid: list[Case],
    folder: Path,
    seed: int,
    changes: dict[str, Any],
    papers: bool,
) -> Path:
    """`changes` are to every plan. `steps` are the refiner's; the others keep their share."""
    codes = traced_codes(lessons)
    if len(codes) < MIN_POINTS:
        raise InvalidArgumentError(
            f"The train split must trace {MIN_POINTS} points on enough films."
        )
    template = mean_shape(lessons, codes)
    films, held_out = (
        list(in_order(lambda c: align(c, codes, template), s)) for s in (lessons, valid)
    )
    last = PAPERS if papers else REFINER

    def share(steps: int) -> int:
        return math.ceil(steps * int(changes.get("steps", last.steps)) / last.steps)

    def trained(plan: Plan, teachers: Sequence[Heatmaps] = ()) -> Heatmaps:
        changed = replace(replace(plan, **changes), steps=share(plan.steps))
        return fit(changed, films, held_out, folder, teachers, seed)

    locator = trained(LOCATOR)
    refiner = trained(last, [] if papers else [trained(plan) for plan in TEACHERS])
    if isinstance(refiner, Network):
        refiner = pruning.pruned(refiner, films, seed, share(pruning.STEPS))
    repository = folder / "model_repository"
    shutil.rmtree(repository, ignore_errors=True)
    export(locator, refiner, codes, template, repository)
    if last.schools:
        measure_schools(repository, lessons)
    calibrate(repository, valid, lessons)
    return repository
