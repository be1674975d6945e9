"""What the neck tells of growth: the vertebrae's shapes, and the stage that a clinician read."""

from orthoscope.core.vertebrae import measure_vertebrae
from orthoscope.v1.analysis_pb2 import Analysis
from orthoscope.v1.growth_pb2 import Growth

# After Baccetti, Franchi and McNamara (2005).
MEANINGS = {
    1: "The mandible's growth peak is two or more years ahead.",
    2: "The mandible's growth peak is about a year ahead.",
    3: "The mandible's growth peak comes within the year.",
    4: "The mandible's growth peak came in the last year or two.",
    5: "The mandible's growth peak ended at least a year ago.",
    6: "The mandible's growth peak ended at least two years ago.",
}


def growth(analysis: Analysis, cervical_stage: int) -> Growth | None:
    """None if there is nothing to tell."""
    vertebrae = measure_vertebrae(analysis.outlines, analysis.landmarks, analysis.calibration)
    if cervical_stage:
        meaning = MEANINGS[cervical_stage]
        return Growth(vertebrae=vertebrae, cervical_stage=cervical_stage, stage_meaning=meaning)
    return Growth(vertebrae=vertebrae) if vertebrae else None
