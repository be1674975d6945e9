"""An analysis for other programs: JSON and CSV."""

import csv
import io
import json
from collections.abc import Iterable, Iterator

from orthoscope.analysis.report.clinician import stated_by
from orthoscope.analysis.report.decisions import label
from orthoscope.analysis.report.growth import PHASES, SHAPES, stage_entry
from orthoscope.analysis.report.subject import Subject, Taken
from orthoscope.core.json_form import as_dict
from orthoscope.v1.analysis_pb2 import Analysis
from orthoscope.v1.common_pb2 import Error, Notice
from orthoscope.v1.crossbite_pb2 import CrossbiteAssessment
from orthoscope.v1.extraction_pb2 import Extraction, ExtractionBasis, ExtractionStatus
from orthoscope.v1.growth_pb2 import Growth
from orthoscope.v1.reasoning_pb2 import Diagnosis, DiagnosisBasis
from orthoscope.v1.tracing_pb2 import CalibrationSource, Origin

COLUMNS = (
    *("source", "kind", "code", "name", "value", "unit", "low95", "high95"),
    *("norm_mean", "norm_spread", "norm_set", "z_score", "reading"),
    *("x_px", "y_px", "radius95_px", "origin", "needs_review", "note"),
)
_Rows = Iterator[dict[str, object]]
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def json_line(source: str, result: Analysis | Error, part: str = "") -> str:
    """`part` names the one field to give, with what a reader must know of the film beside it."""
    if isinstance(result, Error):
        fields: dict[str, object] = {"error": as_dict(result)}
    elif part:
        fields = as_dict(getattr(result, part))
        fields |= {"calibration": as_dict(result.calibration), "patient": as_dict(result.patient)}
        fields["film_notices"] = [as_dict(notice) for notice in result.notices]
    else:
        fields = as_dict(result)
    return json.dumps({"source": source, **fields}) + "\n"


def csv_header() -> str:
    return ",".join(COLUMNS) + "\n"


def csv_lines(source: str, result: Analysis | Error, part: str = "") -> str:
    return _lines(source, _rows(result, part))


def crossbite_lines(source: str, patient: CrossbiteAssessment) -> str:
    from orthoscope.analysis.report.crossbite import patient_facts

    facts = patient_facts(patient)
    return _lines(
        source, ({"kind": "crossbite", "name": name, "reading": words} for name, words in facts)
    )


def subject_lines(source: str, subject: Subject) -> str:
    return _lines(source, _subject(subject))


def _subject(subject: Subject) -> _Rows:
    for code in ("name", "patient_id", "issuer", "birth_date"):
        if words := getattr(subject.identity, code):
            yield {"kind": "patient", "code": code, "reading": words}
    yield from _taken("film", subject.film)
    for taken in subject.photos:
        yield from _taken("photos", taken)
    for kind, doubts in (("film", subject.film_doubts), ("photos", subject.photo_doubts)):
        for words in doubts:
            yield {"kind": kind, "code": "identity", "note": words}


def _taken(kind: str, taken: Taken) -> _Rows:
    if taken.date:
        yield {"kind": kind, "code": "date", "reading": taken.date}
    if taken.age_years:
        yield {"kind": kind, "code": "age_years", "value": taken.age_years}
    if taken.stage:
        yield {"kind": kind, "code": "stage", "reading": taken.stage_name}


def _lines(source: str, rows: _Rows) -> str:
    text = io.StringIO()
    writer = csv.DictWriter(text, COLUMNS, lineterminator="\n")
    for row in rows:
        writer.writerow({key: inert(cell) for key, cell in {"source": source, **row}.items()})
    return text.getvalue()


def inert(cell: object) -> object:
    """A spreadsheet would run text that starts like a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) else cell


def _rows(result: Analysis | Error, part: str) -> _Rows:
    if isinstance(result, Error):
        yield {"kind": "error", "code": result.code, "note": result.message}
        return
    if not part:
        yield from _tracing(result)
        yield from _growth(result.growth)
    if result.HasField("diagnosis") and part != "extraction":
        yield from _diagnosis(result.diagnosis)
    if result.HasField("extraction") and part != "diagnosis":
        yield from _extraction(result.extraction)
    scale, source = result.calibration.mm_per_px or None, result.calibration.source
    yield {
        "kind": "calibration",
        "code": CalibrationSource.Name(source),
        "value": scale,
        "unit": "mm",
    }
    yield from _notices(result.notices)
    if result.HasField("model"):
        yield {"kind": "model", "code": result.model.version, "name": result.model.name}
    yield {"kind": "disclaimer", "note": result.disclaimer}


def _growth(growth: Growth) -> _Rows:
    for vertebra in growth.vertebrae:
        for field, value in vertebra.ListFields():
            if field.name in SHAPES:
                name, unit = SHAPES[field.name]
                yield {
                    "kind": "growth",
                    "code": f"{vertebra.code}_{field.name}",
                    "name": f"{vertebra.code.upper()}, {name}",
                    "value": value,
                    "unit": unit,
                    "needs_review": vertebra.doubtful,
                }
    if growth.cervical_stage:
        row = {"kind": "growth", "code": "cervical_stage", "note": " ".join(stage_entry(growth))}
        yield {**row, "value": growth.cervical_stage}
    if growth.note:
        row = {"kind": "growth", "code": "suggested_phase", "note": growth.note}
        yield {**row, "reading": PHASES.get(growth.suggested_phase)}


def _diagnosis(diagnosis: Diagnosis) -> _Rows:
    basis = DiagnosisBasis.Name(diagnosis.basis)
    yield {
        "kind": "diagnosis",
        "code": "mandible",
        "reading": label(diagnosis.mandible),
        "note": basis,
    }
    if diagnosis.HasField("clinician"):
        yield {"kind": "diagnosis", "code": "clinician", "note": stated_by(diagnosis.clinician)}
    for name in ("classifier", "language_model"):
        opinion = getattr(diagnosis, name)
        if opinion.mandible:
            yield {
                "kind": name,
                "code": "mandible",
                "name": opinion.model.name,
                "reading": label(opinion.mandible),
            }
        for p in opinion.probabilities:
            yield {
                "kind": name,
                "code": "probability",
                "value": p.probability,
                "reading": label(p.mandible),
            }
        for step in opinion.steps:
            yield {
                "kind": name,
                "code": step.topic,
                "reading": step.text,
                "note": step.withheld_reason,
            }
    for statement in diagnosis.summary:
        yield {"kind": "summary", "name": statement.topic, "reading": statement.text}
    yield from _notices(diagnosis.notices)


def _extraction(extraction: Extraction) -> _Rows:
    status, basis = ExtractionStatus.Name(extraction.status), ExtractionBasis.Name(extraction.basis)
    yield {"kind": "extraction", "code": status, "note": extraction.reason or basis}
    if extraction.HasField("clinician"):
        yield {"kind": "extraction", "code": "clinician", "note": stated_by(extraction.clinician)}
    for name in ("primary", "alternate", "guideline"):
        if (plan := getattr(extraction, name)).name:
            row = {"kind": "plan", "code": name, "name": " ".join(map(str, plan.teeth))}
            yield {
                **row,
                "value": plan.probability or None,
                "reading": plan.name,
                "note": plan.reason,
            }
    for tip in extraction.tipping_points:
        yield {"kind": "extraction", "code": "tipping_point", "note": tip}
    arches = {"upper": extraction.upper.items, "lower": extraction.lower.items}
    for code, items in (*arches.items(), ("allowance", extraction.allowance)):
        for item in items:
            row = {"kind": "space", "code": code, "name": item.name}
            yield {**row, "value": item.mm, "unit": "mm", "note": item.reason}
    yield from _notices(extraction.notices)


def _notices(notices: Iterable[Notice]) -> _Rows:
    return ({"kind": "notice", "code": n.code, "note": n.message} for n in notices)


def _tracing(result: Analysis) -> _Rows:
    for m in result.measurements:
        row: dict[str, object] = {"kind": "measurement", "code": m.code, "name": m.name}
        row |= {"value": m.value, "unit": m.unit, "reading": m.reading, "note": m.note}
        row["needs_review"] = bool(m.doubtful_landmarks)
        if m.HasField("interval95"):
            row |= {"low95": m.interval95.low, "high95": m.interval95.high}
        if m.HasField("norm"):
            row |= {"norm_mean": m.norm.mean, "norm_spread": m.norm.spread}
            row |= {"norm_set": m.norm.norm_set, "z_score": m.z_score}
        yield row
    for gap in result.omitted:
        yield {"kind": "omitted", "code": gap.code, "name": gap.name, "note": gap.reason}
    for point in result.landmarks:
        yield {
            "kind": "landmark",
            "code": point.code,
            "x_px": point.x_px,
            "y_px": point.y_px,
            "radius95_px": point.radius95_px or None,
            "origin": Origin.Name(point.origin),
            "needs_review": point.needs_review,
        }
