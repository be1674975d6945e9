"""A clinic's labelled table. docs/operators/train-decisions.md gives the columns."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from orthoscope.analysis.workflow import Workflow
from orthoscope.core import tables
from orthoscope.core.errors import InvalidTableError
from orthoscope.core.files import read_bytes
from orthoscope.core.geometry import Floats
from orthoscope.core.headings import by_name
from orthoscope.core.limits import POSSIBLE
from orthoscope.reasoning.cohorts import ANGLES, CODES, LABELS, LENGTH
from orthoscope.training import patients
from orthoscope.v1.common_pb2 import Patient

Ints = NDArray[np.int64]
MIN_IN_CLASS = 6

_FIND = by_name(
    {
        **patients.COLUMNS,
        "SNB": ("SNB angle",),
        "Facial_angle": ("FAng",),
        LENGTH: ("MdUL", "MUL", "mandibular length", "mandibular unit length"),
        "mandible": ("label", "diagnosis", "class"),
        "split": (),
    }
)
_LABELS = {
    spelling: number
    for number, label in enumerate(map(str.lower, LABELS))
    for spelling in (label, f"mandible{label}", label[0], label.removesuffix("gnathic"))
} | {"retrognathia": 0, "orthognathic": 1, "prognathia": 2}


@dataclass(frozen=True)
class Labelled:
    codes: tuple[str, ...]
    values: Floats  # (patients, codes)
    labels: Ints  # places in LABELS
    held_out: NDArray[np.bool_]  # only ever scored
    patients: list[Patient]
    whose: str
    remarks: list[str]


def read_labelled(path: Path, workflow: Workflow) -> Labelled:
    table = tables.read_table(read_bytes(path, tables.MAX_BYTES), _FIND, ["mandible"])
    measure = patients.measurer(workflow, path.parent, {code: POSSIBLE[code] for code in CODES})
    measured, labels = [], []
    seen: dict[str, int] = {}
    for row in table.rows:
        measured.append(values := measure(row))
        labels.append(row.choice("mandible", _LABELS))
        for column in (*ANGLES, "mandible"):
            if (labels[-1] if column == "mandible" else values.get(column)) is None:
                raise row.fault(column, "is missing")
        if (name := row.name("patient")) and seen.setdefault(name, row.line) != row.line:
            raise row.fault("patient", f"is that of row {seen[name]}. Give each patient one row")
    remarks = [f"Passed over: {', '.join(table.passed_over)}."] if table.passed_over else []
    codes: tuple[str, ...] = CODES
    if lacking := sum(LENGTH not in values for values in measured):
        codes = ANGLES
        remarks.append(f"Co-Gn is left out, as {lacking} of {len(measured)} rows lack it.")
    held_out = np.array(
        [row.choice("split", {"train": False, "test": True}) for row in table.rows], bool
    )
    counts = np.bincount(np.array(labels)[~held_out], minlength=len(LABELS))
    if counts.min() < MIN_IN_CLASS:
        raise InvalidTableError(
            f"Each label needs {MIN_IN_CLASS} patients to learn from, and "
            f"{LABELS[counts.argmin()].lower()} has {counts.min()}."
        )
    matrix = np.array([[values[code] for code in codes] for values in measured])
    if matrix[(np.array(labels) == 1) & ~held_out].std(0).min() < 0.1:
        raise InvalidTableError("One measurement is the same for all normal mandibles. Check it.")
    return Labelled(
        codes,
        matrix,
        np.array(labels),
        held_out,
        [patients.patient(row) for row in table.rows],
        patients.whose(table, len(labels)),
        remarks,
    )
