"""The catalogue of outlines."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Entry:
    """outlines.toml explains the fields."""

    code: str
    name: str
    definition: str
    tissue: str
    closed: bool = False
    passes: Sequence[str] = ()
    tips: Sequence[str] = ()
    always_doubtful: bool = False

    @property
    def landmarks(self) -> tuple[str, ...]:
        return (*self.tips, *self.passes)


OUTLINES = {
    code: Entry(code, **fields)
    for code, fields in tomllib.loads(
        Path(__file__).with_name("outlines.toml").read_text("utf-8")
    ).items()
}
