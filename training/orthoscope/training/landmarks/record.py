"""What is kept beside a refiner's weights: how to train on from them, and its model card."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from orthoscope.core.disclaimer import NOT_A_DEVICE
from orthoscope.core.errors import ModelUnavailableError
from orthoscope.core.runner import model_folder
from orthoscope.landmarks.card import REFINER, read_card
from orthoscope.training.landmarks.dataset import Case
from orthoscope.training.landmarks.validation import errors_mm, mean_error

TRAINABLE = "weights.pt"  # the refiner as torch holds it
ARCHITECTURE = "architecture.json"
UNET = "attention_unet"


@dataclass(frozen=True)
class Architecture:
    backbone: str  # a timm model name, or UNET
    width: int
    side: int
    stages: tuple[int, ...] = (-4, -3, -2, -1)  # the backbone's maps for strides 4 to 32
    kept: tuple[int, ...] = ()  # once pruned, the channels of each of the backbone's expansions

    def write(self, folder: Path) -> None:
        (folder / ARCHITECTURE).write_text(json.dumps(asdict(self)) + "\n", "utf-8")


def read_architecture(folder: Path) -> Architecture:
    try:
        fields = json.loads((folder / ARCHITECTURE).read_bytes())
        (folder / TRAINABLE).stat()
        lists: dict[str, Any] = {k: tuple(v) for k, v in fields.items() if isinstance(v, list)}
        return Architecture(**fields | lists)
    except (OSError, ValueError, TypeError, AttributeError) as error:
        raise ModelUnavailableError(
            f"{REFINER} lacks its {ARCHITECTURE} or {TRAINABLE}."
        ) from error


def write_model_card(
    repository: Path, origin: str, seed: int, lessons: Sequence[Case], valid: Sequence[Case]
) -> Path:
    card, folder = read_card(repository), model_folder(repository, REFINER)
    errors = errors_mm(repository, valid)
    devices = Counter(case.device for case in lessons)
    lines = [
        f"# Model card: orthoscope-landmarks {card.version}",
        "",
        f"Places {len(card.codes)} landmarks on a lateral cephalogram. {NOT_A_DEVICE}",
        "",
        f"It started from {origin}, with seed {seed}. Its refiner is "
        f"`{read_architecture(folder).backbone}`. It learnt from {len(lessons)} films; by device: "
        f"{', '.join(f'{device} {count}' for device, count in devices.most_common())}. The terms "
        "of what it started from, and of those films, hold for it too.",
        "",
        f"On the {len(valid)} validation films, which also chose its checkpoint and set its radii, "
        f"its mean error is {mean_error(errors, card.codes):.2f} mm. Score it on other films with "
        "`orthoscope evaluate landmarks`.",
        "",
        "| Point | Mean error, mm |",
        "|---|--:|",
        *(f"| {code} | {mean_error(errors, [code]):.2f} |" for code in card.codes),
    ]
    path = folder / "README.md"
    path.write_text("\n".join(lines).replace("| nan |", "| not traced |") + "\n", "utf-8")
    return path
