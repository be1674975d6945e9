"""Before, at or after the growth peak, by a logistic regression on the vertebrae's shapes."""

import tomllib
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from orthoscope.core.vertebrae import CODES
from orthoscope.v1 import growth_pb2 as pb

FILE = Path(__file__).with_name("growth_phase.toml")
PHASES = (pb.GROWTH_PHASE_BEFORE_PEAK, pb.GROWTH_PHASE_AT_PEAK, pb.GROWTH_PHASE_AFTER_PEAK)
MAX_SDS = 5  # from the mean of the films that it learnt from

_FIT = {name: np.array(value) for name, value in tomllib.loads(FILE.read_text("utf-8")).items()}


def shapes(vertebrae: Sequence[pb.Vertebra]) -> list[float]:
    """The three concavities, then C3's and C4's height and taper. Empty if a vertebra is absent."""
    if len(vertebrae) < len(CODES):
        return []
    bodies = [value for v in vertebrae[1:] for value in (v.height_percent, v.taper_percent)]
    return [*(v.concavity_percent for v in vertebrae), *bodies]


def phase_of(values: Sequence[float]) -> pb.GrowthPhase | None:
    """None for `shapes` unlike any that it learnt from."""
    standard = (values - _FIT["mean"]) / _FIT["sd"]
    if abs(standard).max() > MAX_SDS:
        return None
    return PHASES[int((_FIT["weights"] @ standard + _FIT["intercepts"]).argmax())]
