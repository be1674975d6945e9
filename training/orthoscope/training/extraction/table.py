"""A clinic's table of decisions. docs/operators/train-decisions.md gives the columns."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from orthoscope.analysis.workflow import Workflow
from orthoscope.core import tables
from orthoscope.core.errors import InvalidTableError
from orthoscope.core.files import read_bytes
from orthoscope.core.findings import read_findings
from orthoscope.core.geometry import Floats
from orthoscope.core.headings import by_name, plain
from orthoscope.core.typed import folded, spelling
from orthoscope.extraction.features import FEATURES, FROM_FILM, from_findings, mirror
from orthoscope.extraction.plans import PLANS, Teeth, mirrored
from orthoscope.training import patients

Ints = NDArray[np.int64]
ORDER = list(PLANS)  # no extraction is first
MIRRORED = np.array([ORDER.index(mirrored(teeth)) for teeth in ORDER])
MIN_PATIENTS = 30
MIN_KNOWN = 0.5  # the share of rows that must have a feature for it to be used

_ALIASES = {
    "U1_SN": ("U1 to SN",),
    "L1_APog": ("L1 to A-Pog",),
    "Ls_E": ("upper lip to E-line",),
    "Li_E": ("lower lip to E-line",),
    "curve_of_spee_mm": ("spee",),
}
_BY_NAME = by_name(
    {
        **patients.COLUMNS,
        **{name: (name.removesuffix("_mm"), *_ALIASES.get(name, ())) for name in FEATURES},
        "molars": ("molar relation", "molar class"),
        "expert": ("orthodontist", "rater", "clinician"),
        "primary": ("plan", "primary plan", "primary choice", "primary treatment"),
        "alternate": ("alternative", "alternate plan", "alternate choice", "alternate treatment"),
    }
)
_CHOICE = re.compile(r"(.*?)(primary|alternate|alternative)(.*)")
_NONE = ("none", "no", "ne", "0", "nonextraction", "noextraction")
_TOOTH = re.compile(r"([1-4])\.?4|([ul][rl]) ?4|([ul]) ?4(?:'?s)?")
_TEETH = re.compile(rf"(?:(?:{_TOOTH.pattern})(?:[ ,;/+&.-]|and)*)+")
_PALMER = {"u": (14, 24), "l": (34, 44), "ur": (14,), "ul": (24,), "ll": (34,), "lr": (44,)}


@dataclass(frozen=True)
class Decisions:
    """A row for each patient and expert."""

    features: list[str]
    values: Floats  # NaN where unknown
    mirrored_values: Floats
    primary: Ints  # places in ORDER
    alternate: Ints  # the primary where none was given
    patients: Ints
    experts: list[str]
    whose: str
    remarks: list[str]


def _find(heading: str) -> str | None:
    """With a pair of columns for each expert, a heading is like "primary A" or "Dr B alternate"."""
    if column := _BY_NAME(heading):
        return column
    match = _CHOICE.fullmatch(plain(heading[:80]))
    if not match:
        return None
    before, choice, after = match.groups()
    return f"{'primary' if choice == 'primary' else 'alternate'} {before}{after}"


def _plan(text: str) -> int:
    """Its place in ORDER. Each tooth must stand whole: U/L4 is not the upper left premolar."""
    if spelling(text) in _NONE:
        return 0
    text = folded(text)
    teeth: list[int] = []
    for quadrant, side, arch in _TOOTH.findall(text):
        teeth.extend([10 * int(quadrant) + 4] if quadrant else _PALMER[side or arch])
    if not _TEETH.fullmatch(text) or len(set(teeth)) < len(teeth) or Teeth(teeth) not in PLANS:
        raise ValueError(
            "must be none, or one of the 13 patterns of 14, 24, 34 and 44, such as 14 24"
        )
    return ORDER.index(Teeth(teeth))


def read_decisions(path: Path, workflow: Workflow) -> Decisions:
    table = tables.read_table(
        read_bytes(path, tables.MAX_BYTES), _find, ["upper_crowding_mm", "lower_crowding_mm"]
    )
    suffixes = [c.removeprefix("primary") for c in table.columns if c.startswith("primary")]
    if not suffixes:
        raise InvalidTableError("The table has no column named primary, for the first choice.")
    if "expert" in table.columns and "patient" not in table.columns:
        raise InvalidTableError("With a column of experts, the table needs one named patient too.")
    measure = patients.measurer(workflow, path.parent, FROM_FILM)
    rows: dict[tuple[str, str], tuple[dict[str, float], int, int]] = {}
    for row in table.rows:
        features = measure(row) | from_findings(read_findings(row.number, row.read))
        patient = row.name("patient") if "patient" in table.columns else str(row.line)
        firsts = {suffix: row.read(f"primary{suffix}", _plan) for suffix in suffixes}
        choices = {suffix: first for suffix, first in firsts.items() if first is not None}
        if not (patient and choices):
            raise row.fault("primary" if patient else "patient", "is missing")
        for suffix, first in choices.items():
            who = patient, (row.text("expert") + suffix).strip().casefold()
            if who in rows:
                raise row.fault("patient", "has an earlier row by the same expert. Keep one")
            second = row.read(f"alternate{suffix}", _plan)
            rows[who] = features, first, first if second is None else second

    known, primary, alternate = zip(*rows.values(), strict=True)
    names, numbers = np.unique([patient for patient, _ in rows], return_inverse=True)
    if len(names) < MIN_PATIENTS or not 5 <= primary.count(0) <= len(primary) - 5:
        raise InvalidTableError(
            f"The table needs {MIN_PATIENTS} patients, with at least five decisions to extract "
            "and five not to."
        )
    shares = {name: np.mean([name in features for features in known]) for name in FEATURES}
    used = {name for name, share in shares.items() if share >= MIN_KNOWN}
    used &= mirror(dict.fromkeys(used, 0.0)).keys()  # one side's molars are no use alone
    if not {"upper_crowding_mm", "lower_crowding_mm"} <= used:
        raise InvalidTableError("Most rows lack the crowding, without which nothing can be learnt.")
    features_used = [name for name in FEATURES if name in used]
    remarks = [f"Passed over: {', '.join(table.passed_over)}."] if table.passed_over else []
    if lacking := [name for name in FEATURES if name not in used]:
        remarks.append(f"Left out, as most rows lack them: {', '.join(lacking)}.")
    direct, reflected = (
        np.array([[features.get(name, np.nan) for name in features_used] for features in side])
        for side in (known, map(mirror, known))
    )
    return Decisions(
        features_used,
        direct,
        reflected,
        np.array(primary),
        np.array(alternate),
        numbers,
        [expert for _, expert in rows],
        patients.whose(table, len(names)),
        remarks,
    )
