"""The wording and number formats that every report shares."""

from collections.abc import Iterator

from orthoscope.analysis.report import decisions, growth
from orthoscope.analysis.report.clinician import stated_by
from orthoscope.v1 import tracing_pb2
from orthoscope.v1.analysis_pb2 import Analysis
from orthoscope.v1.cases_pb2 import Case
from orthoscope.v1.common_pb2 import SEX_FEMALE, SEX_MALE, Patient
from orthoscope.v1.measurement_pb2 import NORM_STATUS_UNVERIFIED, Measurement, Omission

UNVERIFIED_MARK = "\u2020"
DOUBT_MARK = "*"
LEGEND = (
    f"{DOUBT_MARK} rests on a point that needs checking or is only an estimate. {UNVERIFIED_MARK} "
    "a customary norm, not traced to a publication. Borderline: the class could differ within the "
    "value's uncertainty."
)

# The notices that a reader must see before any value.
URGENT = (
    "UNRELIABLE_TRACING",
    "DISTORTED",
    "SCALE_CONFLICT",
    "MISREAD_FILM",
    "ANOTHER_PATIENT",
    "OUTDATED_RESULT",
)

_UNITS = {"deg": "\u00b0", "mm": " mm", "%": "%", "1": ""}
_SOURCES = {
    tracing_pb2.CALIBRATION_SOURCE_USER: "as given",
    tracing_pb2.CALIBRATION_SOURCE_DICOM_CALIBRATED: "calibrated, from DICOM",
    tracing_pb2.CALIBRATION_SOURCE_DICOM_MAGNIFICATION_CORRECTED: "from DICOM, at life size",
    tracing_pb2.CALIBRATION_SOURCE_DICOM_PIXEL_SPACING: "from DICOM",
    tracing_pb2.CALIBRATION_SOURCE_DICOM_IMAGER_PIXEL_SPACING: "from DICOM's detector spacing",
    tracing_pb2.CALIBRATION_SOURCE_DICOM_SCANNED_PIXEL_SPACING: "from DICOM's scanner spacing",
    tracing_pb2.CALIBRATION_SOURCE_RULER: "from the film's ruler",
    tracing_pb2.CALIBRATION_SOURCE_MACHINE: "as confirmed for this machine",
}


def number(value: float, unit: str) -> str:
    return f"{value:z.{3 if unit == '1' else 1}f}"


def name(m: Measurement) -> str:
    return f"{m.name} {DOUBT_MARK}" if m.doubtful_landmarks else m.name


def value(m: Measurement) -> str:
    return number(m.value, m.unit) + _UNITS[m.unit]


def interval(m: Measurement) -> str:
    if not m.HasField("interval95"):
        return ""
    return f"{number(m.interval95.low, m.unit)} to {number(m.interval95.high, m.unit)}"


def norm(m: Measurement) -> str:
    if not m.HasField("norm"):
        return ""
    mark = UNVERIFIED_MARK if m.norm.status == NORM_STATUS_UNVERIFIED else ""
    return f"{number(m.norm.mean, m.unit)} \u00b1 {number(m.norm.spread, m.unit)}{mark}"


def z_score(m: Measurement) -> str:
    return f"{m.z_score:+z.1f}" if m.HasField("z_score") else ""


def usual_range(m: Measurement) -> tuple[float, float]:
    return round(m.norm.mean - m.norm.spread, 4), round(m.norm.mean + m.norm.spread, 4)


def side(m: Measurement) -> int:
    """-1 below the usual range, 1 above it, and 0 within."""
    low, high = usual_range(m)
    return (m.value > high) - (m.value < low)


def norm_source(m: Measurement, analysis: Analysis) -> str:
    cited = next((s.citation for s in analysis.norm_sets if s.code == m.norm.norm_set), "")
    source = cited or m.norm.norm_set
    if m.norm.status == NORM_STATUS_UNVERIFIED:
        return f"{source}; a customary norm, not traced to it"
    return source


def caveats(m: Measurement) -> str:
    doubtful = ", ".join(m.doubtful_landmarks)
    return f"{doubtful and f'It rests on uncertain points: {doubtful}.'} {m.note}".strip()


def standing(case: Case) -> str:
    if not case.HasField("approval"):
        return "Unverified: no clinician has approved it"
    return f"Approved by {case.approval.approver_name} on {case.approval.time[:10]} (UTC)"


def conclusion(analysis: Analysis) -> list[str]:
    """The diagnosis, and any cervical stage and extraction plan, each with its own limits."""
    diagnosis, lines = analysis.diagnosis, []
    if diagnosis.mandible:
        whose = f" {stated_by(diagnosis.clinician)}" if diagnosis.HasField("clinician") else ""
        lines.append(f"Mandible: {decisions.label(diagnosis.mandible)}.{whose}")
    lines += [f"{statement.topic}: {statement.text}" for statement in diagnosis.summary]
    lines += [notice.message for notice in diagnosis.notices]
    if analysis.growth.cervical_stage:
        lines.append(" ".join(growth.stage_entry(analysis.growth)))
    if analysis.extraction.HasField("primary") or analysis.extraction.HasField("clinician"):
        plan = decisions.extraction_section(analysis.extraction)
        lines += [f"{plan.title}. {' '.join(plan.entries[0])}", *plan.notes]
    return lines


def person(patient: Patient) -> str:
    who = [
        f"age {round(patient.age_years, 1):g}" if patient.HasField("age_years") else "age unknown",
        {SEX_FEMALE: "female", SEX_MALE: "male"}.get(patient.sex, "sex unknown"),
        patient.population,
    ]
    return ", ".join(filter(None, who))


def scale_words(scale: tracing_pb2.Calibration) -> str:
    if not scale.mm_per_px:
        return "none"
    inferred = ", with its unit inferred" if scale.inferred else ""
    return f"{scale.mm_per_px:.4g} mm a pixel, {_SOURCES[scale.source]}{inferred}"


def facts(analysis: Analysis) -> list[tuple[str, str]]:
    """Where the result came from."""
    origins = [point.origin for point in analysis.landmarks]
    placed, derived = map(origins.count, (tracing_pb2.ORIGIN_PLACED, tracing_pb2.ORIGIN_DERIVED))
    detected = len(origins) - placed - derived
    points = [
        f"{detected} detected (model {analysis.model.version})" if detected else "",
        f"{derived} derived" if derived else "",
        f"{placed} placed by a person" if placed else "",
    ]
    return [
        ("Norms for", person(analysis.patient)),
        ("Scale", scale_words(analysis.calibration)),
        ("Landmarks", ", ".join(filter(None, points)) or "none"),
        *([("Outlines", _outlines(analysis))] if analysis.outlines else []),
    ]


def _outlines(analysis: Analysis) -> str:
    drawn = sum(outline.origin == tracing_pb2.ORIGIN_PLACED for outline in analysis.outlines)
    doubtful = sum(outline.doubtful for outline in analysis.outlines)
    traced = len(analysis.outlines) - drawn
    counts = [
        f"{traced} traced" if traced else "",
        f"{doubtful} of them uncertain (dashed)" if doubtful else "",
        f"{drawn} drawn by a person" if drawn else "",
    ]
    return ", ".join(filter(None, counts))


def sections(analysis: Analysis) -> Iterator[tuple[str, list[Measurement]]]:
    measured = {m.code: m for m in analysis.measurements}
    for group in analysis.analyses:
        if rows := [measured[code] for code in group.measurement_codes if code in measured]:
            yield group.name, rows


def omissions(analysis: Analysis) -> dict[str, list[Omission]]:
    by_reason: dict[str, list[Omission]] = {}
    for omission in analysis.omitted:
        by_reason.setdefault(omission.reason, []).append(omission)
    return by_reason


def notes(analysis: Analysis) -> dict[str, list[Measurement]]:
    """Each sentence of the measurements' notes, with the measurements that it is said of."""
    by_note: dict[str, list[Measurement]] = {}
    for m in analysis.measurements:
        for sentence in filter(None, m.note.split(". ")):
            by_note.setdefault(sentence.rstrip(".") + ".", []).append(m)
    return by_note
