"""The outlines as they are drawn on the atlas."""

import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from orthoscope.core.catalogue import typical_mm
from orthoscope.core.geometry import Floats, apply
from orthoscope.training.outlines.crops import FROM_MM


@dataclass(frozen=True)
class Part:
    """An outline or a lone point. skull.toml explains the fields."""

    code: str
    nodes: Floats  # in the atlas's pixels
    landmarks: dict[str, int]  # the node that each is
    sway_mm: float = 2.2
    bend_mm: float = 0
    held_by: dict[str, list[int]] = field(default_factory=dict)
    hinted: dict[str, int] = field(default_factory=dict)
    hidden: list[int] = field(default_factory=list)
    evenly_spaced: bool = False
    start: str | list[str] = "flow"
    trust: float = 1


def read_drawing() -> list[Part]:
    parts = tomllib.loads(Path(__file__).with_name("skull.toml").read_text("utf-8"))
    return [_part(code, **fields) for code, fields in parts.items()]


def _part(code: str, nodes: list[Any], **settings: Any) -> Part:
    rows = [[*typical_mm([node])[0], node] if isinstance(node, str) else node for node in nodes]
    landmarks = {row[2]: index for index, row in enumerate(rows) if len(row) == 3}
    return Part(code, apply(FROM_MM, np.array([row[:2] for row in rows])), landmarks, **settings)
