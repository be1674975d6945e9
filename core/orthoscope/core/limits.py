"""The ranges that inputs must lie in."""

import tomllib
from dataclasses import dataclass
from pathlib import Path

from orthoscope.core.errors import InvalidArgumentError

_UNIT_WORDS = {"": "", "1": "", "deg": " degrees", "%": "%"}


@dataclass(frozen=True)
class Range:
    what: str
    low: float
    high: float
    unit: str = ""  # "mm", "deg", "%", "years", or "1" for a ratio

    def __contains__(self, value: float) -> bool:
        return self.low <= value <= self.high

    def __str__(self) -> str:
        return f"from {self.low:g} to {self.high:g}{_UNIT_WORDS.get(self.unit, f' {self.unit}')}"

    def check(self, value: float) -> None:
        if value not in self:
            raise InvalidArgumentError(f"{self.what} must be {self}.")


AGE_YEARS = Range("The age", 1, 110, "years")
MM_PER_PX = Range("The scale of a pixel", 1e-6, 1000, "mm")
MAGNIFICATION = Range("The magnification", 1, 1.5)
CERVICAL_STAGE = Range("The cervical stage", 1, 6)
PIXEL_ASPECT = Range("A pixel's height over its width", 0.2, 5)
COORDINATE = Range("A landmark's coordinate", -1e6, 1e6)
VARIANCE = Range("A landmark's variance", 0, 1e12)


def humanly_possible(code: str, low: float, high: float, unit: str) -> Range:
    return Range(f"In a human skull, {code}", low, high, unit)


# By the code of each shipped measurement.
POSSIBLE = {
    code: humanly_possible(code, low, high, unit)
    for unit, ranges in tomllib.loads(
        Path(__file__).with_name("possible.toml").read_text("utf-8")
    ).items()
    for code, (low, high) in ranges.items()
}
