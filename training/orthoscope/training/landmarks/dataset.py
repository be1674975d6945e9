"""A folder of traced films, listed in `cases.jsonl` (docs/operators/training.md)."""

import contextlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from orthoscope.core.catalogue import LANDMARKS, TRACED, find_code, typical_mm
from orthoscope.core.errors import InvalidArgumentError
from orthoscope.core.files import MEGABYTE, read_bytes
from orthoscope.core.geometry import Floats, fit_similarity, magnification
from orthoscope.core.imaging import MAX_BYTES, Film, read_film
from orthoscope.core.limits import MM_PER_PX
from orthoscope.core.typed import as_number, folded

CODES = (*TRACED, *(code for code in LANDMARKS if code not in TRACED))
MIN_TRACED = 10  # films, for a point to be learnt
MIN_VALID = 10
STAND_IN_SN_MM = 71  # only to score films whose scale is unknown; the product never assumes one
SOFT_POGONION = CODES.index("Pog'")


@dataclass(frozen=True)
class Case:
    id: str
    collection: str
    split: str
    device: str
    image: Path
    mm_per_px: float | None
    tracings: Floats  # (senior and junior, CODES, xy); NaN where a point was not traced
    traced_twice: NDArray[np.bool_]  # by CODES; elsewhere the second tracing copies the first
    accepted: list[str]  # points that are a model's own, which a clinician only let stand
    repeats_other_split: bool

    @property
    def scoring_scale(self) -> float:
        sella_to_nasion = float(np.linalg.norm(self.reference[0] - self.reference[1]))
        if self.mm_per_px or sella_to_nasion > 0:
            return self.mm_per_px or STAND_IN_SN_MM / sella_to_nasion
        return 1 / magnification(fit_similarity(typical_mm(CODES), self.reference))

    @property
    def reference(self) -> Floats:
        """What a detector is scored against: the mean of the clinicians."""
        return np.asarray(self.tracings.mean(0))

    @property
    def lessons(self) -> Floats:
        """The tracings to learn from. ISBI's senior put Pog' about 1 cm too low."""
        tracings = self.tracings.copy()
        if self.collection == "isbi":
            tracings[0, SOFT_POGONION] = tracings[1, SOFT_POGONION]
        return tracings

    def film(self) -> Film:
        return read_film(read_bytes(self.image, MAX_BYTES))


def read_cases(folder: Path) -> list[Case]:
    if not (folder / "cases.jsonl").is_file():
        raise InvalidArgumentError("The folder has no cases.jsonl. Name the folder that holds it.")
    lines = read_bytes(folder / "cases.jsonl", 500 * MEGABYTE).splitlines()
    rows = []
    for number, line in enumerate(lines, 1):
        try:
            if line.strip():
                row = json.loads(line)
                rows.append((_fields(folder, row), list(row.get("same_film_as") or ())))
        except (ValueError, TypeError, KeyError, AttributeError) as error:
            cause = f"it has no {error}" if isinstance(error, KeyError) else str(error)
            raise InvalidArgumentError(f"Line {number} of cases.jsonl: {cause}.") from error
    trains = {fields["id"]: fields["split"] == "train" for fields, _ in rows}
    return [
        Case(
            **fields,
            repeats_other_split=any(
                trains[o] != trains[fields["id"]] for o in twins if o in trains
            ),
        )
        for fields, twins in rows
    ]


def _fields(folder: Path, row: dict[str, Any]) -> dict[str, Any]:
    senior = _tracing(row["senior"])
    junior = _tracing(row.get("junior") or row["senior"])
    tracings, more = np.array([senior, junior]), _tracing(row.get("more") or {})
    further = ~np.isnan(more[:, 0])
    tracings[:, further] = more[further]
    # A copy of one clinician's tracing is no second opinion.
    two_clinicians = not np.array_equal(senior, junior, equal_nan=True)
    if np.isfinite(tracings.sum(0)).all(1).sum() < 3:
        raise ValueError("it has fewer than three points")
    return {
        "id": str(row["id"]),
        "collection": str(row.get("set", "films")),
        "split": split_name(row["split"]),
        "device": str(row.get("device") or "unknown"),
        "image": folder / row["image"],
        "mm_per_px": _scale(row.get("mm_per_px")),
        "tracings": tracings,
        "traced_twice": two_clinicians & ~further & ~np.isnan(senior + junior)[:, 0],
        "accepted": [code for code in CODES if code not in row.get("placed", CODES)],
    }


def split_name(given: object) -> str:
    """In lower case, or a film of "Train" would be left out of training without a word."""
    if given is None or not (name := folded(str(given)).removesuffix(".")):
        raise ValueError("its split is empty")
    return name


def _tracing(points: dict[str, Any] | list[Any]) -> Floats:
    tracing = np.full((len(CODES), 2), np.nan)
    named = points.items() if isinstance(points, dict) else zip(CODES, points, strict=False)
    for code, point in named:
        if not (known := find_code(code)):
            raise ValueError("a point's code is unknown; `orthoscope define` lists them")
        if point is None or point == []:
            continue
        if not isinstance(point, list) or len(point) != 2 or point == [0, 0]:
            raise ValueError(f"{known} must be [x, y] on the film, or null if it was not traced")
        tracing[CODES.index(known)] = point
    return tracing


def _scale(given: object) -> float | None:
    if not given:
        return None
    with contextlib.suppress(ValueError):
        if (mm_per_px := as_number(str(given))) in MM_PER_PX:
            return mm_per_px
    raise ValueError(f"mm_per_px must be a number {MM_PER_PX}")


def training_cases(cases: list[Case]) -> list[Case]:
    """The training split, without films that recur in another.

    ISBI keeps its repeats, as every published result on it does; scoring reports them apart.
    """
    return [
        case
        for case in cases
        if case.split == "train" and (case.collection == "isbi" or not case.repeats_other_split)
    ]


def divided(cases: list[Case]) -> tuple[list[Case], list[Case]]:
    """The films to learn from and to validate on. If the latter are too few, some move over."""
    lessons, valid = training_cases(cases), [case for case in cases if case.split == "valid"]
    lacking = max(0, MIN_VALID - len(valid))
    if len(lessons) - lacking < MIN_TRACED:
        raise InvalidArgumentError(
            f"Training needs {MIN_TRACED} films to learn from and {MIN_VALID} to validate on."
        )
    lent = {case.id for case in sorted(lessons, key=lambda case: case.id)[:lacking]}
    return [c for c in lessons if c.id not in lent], valid + [c for c in lessons if c.id in lent]


def traced_codes(cases: list[Case]) -> list[str]:
    """The points that enough of the films have."""
    counts = np.isfinite([case.reference[:, 0] for case in cases]).sum(0)
    return [code for code, count in zip(CODES, counts, strict=True) if count >= MIN_TRACED]
