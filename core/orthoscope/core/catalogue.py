"""The landmark catalogue, and how a tracing lies against a usual skull."""

import difflib
import math
import re
import tomllib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from orthoscope.core.errors import InvalidLandmarksError
from orthoscope.core.geometry import Floats
from orthoscope.core.limits import COORDINATE, VARIANCE
from orthoscope.core.unplaced import unplaced
from orthoscope.v1.tracing_pb2 import (
    ORIGIN_DERIVED,
    REVIEW_REASON_ESTIMATED,
    REVIEW_REASON_NOT_SHOWN,
    REVIEW_REASON_OFF_FILM,
    Calibration,
    Landmark,
)


@dataclass(frozen=True)
class Entry:
    code: str
    name: str
    definition: str
    typical_mm: Sequence[float]
    aliases: Sequence[str] = ()
    from_outlines: bool = False
    always_doubtful: bool = False


LANDMARKS = {
    code: Entry(code, **fields)
    for code, fields in tomllib.loads(
        Path(__file__).with_name("landmarks.toml").read_text("utf-8")
    ).items()
}

# The order of points in training data. ISBI 2015 has the first 19 and Aariz has all.
TRACED = (
    *("S", "N", "Or", "Po", "A", "B", "Pog", "Me", "Gn", "Go", "L1", "U1", "Ls", "Li", "Sn"),
    *("Pog'", "PNS", "ANS", "Ar", "Pn", "R", "Co", "LPM", "LMT", "UPM", "UIA", "UMT", "LIA", "N'"),
)


class Line(NamedTuple):
    group: str
    start: str
    end: str
    before: float = 0  # how far it runs on past each end, in its own length
    after: float = 0


TRACING_LINES = (
    Line("planes", "S", "N"),
    Line("planes", "Po", "Or", 0, 0.25),
    Line("planes", "PNS", "ANS", 0.2, 0),
    Line("planes", "Go", "Me", 0.1, 0.1),
    Line("planes", "Ba", "N"),
    Line("jaws", "N", "A"),
    Line("jaws", "N", "B"),
    Line("jaws", "A", "Pog"),
    Line("jaws", "S", "Gn"),
    Line("jaws", "S", "Ar"),
    Line("jaws", "Ar", "Go"),
    Line("teeth", "UIA", "U1", 0.4, 0.2),
    Line("teeth", "LIA", "L1", 0.8, 0.2),
    Line("teeth", "PPOcc", "APOcc", 0.6, 0.2),
    Line("planes", "Pn", "Pog'"),
)


class Tooth(NamedTuple):
    """A usual tooth's outline, in its own length from the apex."""

    apex: str
    tip: str
    behind: str
    along: Sequence[float]
    forward: Sequence[float]


_UP = (0, 0.02, 0.1, 0.3, 0.5, 0.56, 0.64, 0.76, 0.9, 0.98, 1)
_FRONT = (0, 0.025, 0.06, 0.105, 0.125, 0.13, 0.15, 0.135, 0.08, 0.03, 0)
_BACK = (0, 0.025, 0.055, 0.1, 0.125, 0.135, 0.14, 0.065, 0.03, 0.02)
INCISORS = tuple(
    Tooth(
        apex,
        tip,
        "S",
        (*_UP, *_UP[-2::-1]),
        tuple(round(x * girth, 3) for x in (*_FRONT, *(-x for x in _BACK[::-1]))),
    )
    for apex, tip, girth in (("UIA", "U1", 1.05), ("LIA", "L1", 0.95))
)


def _plain(spelling: str) -> str:
    primed = re.sub("[`\u00b4\u2018\u2019\u2032]", "'", spelling.casefold())
    return re.sub(r"[\s_.-]", "", primed)


_SPELLINGS = {
    _plain(spelling): entry.code
    for entry in LANDMARKS.values()
    for spelling in (entry.code, entry.name, *entry.aliases)
}


def find_code(spelling: str) -> str | None:
    """The code for a code, name or alias in any letter case."""
    ends = re.split(r"[ -]+", spelling.strip())
    if len(ends) > 1 and all(_plain(end) in _SPELLINGS for end in ends):
        return None  # S-N is a line, and not the point Sn
    return _SPELLINGS.get(_plain(spelling))


def unknown_landmark(spelling: str) -> str:
    """Says what was probably meant. It quotes nothing, as a stray cell may name a patient."""
    close = difflib.get_close_matches(_plain(spelling[:40]), _SPELLINGS, 1)
    guess = f" Is {_SPELLINGS[close[0]]} meant?" if close else ""
    return f"is not a known landmark.{guess} `orthoscope define` lists the codes."


def typical_mm(codes: Iterable[str]) -> Floats:
    return np.array([LANDMARKS[code].typical_mm for code in codes], float).reshape(-1, 2)


def positions(landmarks: Iterable[Landmark]) -> Floats:
    return np.array([(point.x_px, point.y_px) for point in landmarks]).reshape(-1, 2)


def is_on_film(point: Landmark) -> bool:
    """Otherwise its place is the model's guess, which nothing is measured or learnt from."""
    return point.review_reason not in (REVIEW_REASON_OFF_FILM, REVIEW_REASON_NOT_SHOWN)


def is_from_outlines(point: Landmark) -> bool:
    """Such a point is measured, but has no say in whether a tracing or a scale is trusted."""
    return point.origin == ORIGIN_DERIVED and LANDMARKS[point.code].from_outlines


def is_doubtful(point: Landmark) -> bool:
    return point.needs_review or point.review_reason == REVIEW_REASON_ESTIMATED


def distance_px(p: Landmark, q: Landmark, calibration: Calibration) -> float:
    """In pixel widths."""
    return math.hypot(p.x_px - q.x_px, (p.y_px - q.y_px) * (calibration.pixel_aspect or 1))


def without_coordinates(landmarks: Sequence[Landmark], on_film: bool) -> list[str]:
    codes = [point.code for point in landmarks]
    lost = unplaced(positions(landmarks), typical_mm(codes), on_film)
    return [code for code, is_lost in zip(codes, lost, strict=True) if is_lost]


def no_coordinates(codes: Sequence[str]) -> str:
    return (
        f"No coordinates were given for {', '.join(codes)}: x and y are 0, or the same as other "
        "points'. Give each its own x and y, or leave it out."
    )


def check_landmarks(landmarks: Sequence[Landmark], on_film: bool = True) -> None:
    """For points that a caller has just sent. Only without a film may one lie at 0, 0."""
    check_codes_and_ranges(landmarks)
    if lost := without_coordinates(landmarks, on_film):
        raise InvalidLandmarksError(no_coordinates(lost))


def check_codes_and_ranges(landmarks: Iterable[Landmark]) -> None:
    """What holds for every point, and so for those that a case has stored."""
    seen = set()
    for number, point in enumerate(landmarks, 1):
        if point.code not in LANDMARKS:
            raise InvalidLandmarksError(f"Landmark {number} {unknown_landmark(point.code)}")
        if point.code in seen:
            raise InvalidLandmarksError(f"{point.code} is given twice. Keep one.")
        seen.add(point.code)
        COORDINATE.check(point.x_px)
        COORDINATE.check(point.y_px)
        for variance in (point.covariance.xx_px2, point.covariance.yy_px2, point.covariance.xy_px2):
            VARIANCE.check(abs(variance))
