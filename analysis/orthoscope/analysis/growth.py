"""What the neck tells of growth: the vertebrae's shapes, and a stage or a suggested phase."""

from orthoscope.core.growth_phase import phase_of, shapes
from orthoscope.core.vertebrae import measure_vertebrae
from orthoscope.v1.analysis_pb2 import Analysis
from orthoscope.v1.growth_pb2 import Growth, Vertebra

# After Baccetti, Franchi and McNamara (2005).
MEANINGS = {
    1: "The mandible's growth peak is two or more years ahead.",
    2: "The mandible's growth peak is about a year ahead.",
    3: "The mandible's growth peak comes within the year.",
    4: "The mandible's growth peak came in the last year or two.",
    5: "The mandible's growth peak ended at least a year ago.",
    6: "The mandible's growth peak ended at least two years ago.",
}
ADULT_YEARS = 18
WITHHOLDING = ("UNRELIABLE_TRACING", "DISTORTED")  # notices
RELIABILITY = (
    "The suggestion rests on the vertebrae's shapes alone. It differs from orthodontists' reading "
    "on about one film in five, so read the stage on the film before timing a treatment."
)


def growth(analysis: Analysis, cervical_stage: int) -> Growth | None:
    """None if there is nothing to tell."""
    vertebrae = measure_vertebrae(analysis.outlines, analysis.landmarks, analysis.calibration)
    if cervical_stage:
        meaning = MEANINGS[cervical_stage]
        return Growth(vertebrae=vertebrae, cervical_stage=cervical_stage, stage_meaning=meaning)
    return _suggested(analysis, vertebrae) if vertebrae else None


def _suggested(analysis: Analysis, vertebrae: list[Vertebra]) -> Growth:
    if analysis.patient.age_years >= ADULT_YEARS:
        reason = f"from {ADULT_YEARS} on, age says more than the vertebrae do"
    elif any(notice.code in WITHHOLDING for notice in analysis.notices):
        reason = "the film or its tracing must be checked first"
    elif not (values := shapes(vertebrae)):
        reason = "that needs the whole of C2, C3 and C4"
    elif any(vertebra.doubtful for vertebra in vertebrae):
        reason = "a vertebra's outline is uncertain"
    elif phase := phase_of(values):
        return Growth(vertebrae=vertebrae, suggested_phase=phase, note=RELIABILITY)
    else:
        reason = "these shapes are unusual, and the outlines may be wrong"
    return Growth(vertebrae=vertebrae, note=f"No phase of growth is suggested: {reason}.")
