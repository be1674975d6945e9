"""The catalogue of outlines, and the checks on those that people give."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from orthoscope.core.errors import InvalidLandmarksError
from orthoscope.core.limits import COORDINATE
from orthoscope.v1.tracing_pb2 import Outline

MAX_NODES = 200  # of one outline: several times what the model gives

# The points that lie on the soft-tissue profile, from the forehead down.
PROFILE_LANDMARKS = ("G'", "N'", "Pn", "Cm", "Sn", "A'", "Ls", "Stms", "Stmi", "Li", "B'", "Pog'")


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
    gives: Sequence[str] = ()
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


def find_outline(spelling: str) -> str | None:
    """The code for a code or a name, in any letter case and with spaces or hyphens."""
    return _SPELLINGS.get(_plain(spelling))


def _plain(spelling: str) -> str:
    return "".join(filter(str.isalnum, spelling.casefold()))


_SPELLINGS = {_plain(name): e.code for e in OUTLINES.values() for name in (e.code, e.name)}


def check_outlines(given: Sequence[Outline], *named: Sequence[str]) -> None:
    """`named` are lists of further codes, such as those to remove. No code may come twice."""
    seen = set()
    for code in (*(o.code for o in given), *(code for codes in named for code in codes)):
        if code not in OUTLINES:  # it is not quoted, as a stray text may name a patient
            raise InvalidLandmarksError(f"An outline's code must be one of: {', '.join(OUTLINES)}.")
        if code in seen:
            raise InvalidLandmarksError(
                f"The outline {code} is named twice. Give it, reset it or remove it, once."
            )
        seen.add(code)
    for outline in given:
        _check_nodes(outline)


def _check_nodes(outline: Outline) -> None:
    what, xs, ys = f"The outline {outline.code}", outline.x_px, outline.y_px
    if len(xs) != len(ys):
        raise InvalidLandmarksError(f"{what} has {len(xs)} x_px and {len(ys)} y_px. Give as many.")
    if not 2 <= len(xs) <= MAX_NODES:
        raise InvalidLandmarksError(
            f"{what} must have 2 to {MAX_NODES} nodes, and has {len(xs)}. A smooth curve is drawn "
            "through them. To leave an outline out, remove it."
        )
    if not all(value in COORDINATE for value in (*xs, *ys)):
        raise InvalidLandmarksError(f"{what} must have coordinates {COORDINATE}.")
    if len(set(zip(xs, ys, strict=True))) < 2:
        raise InvalidLandmarksError(f"{what} has all its nodes in one place.")
