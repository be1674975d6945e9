"""The vertebrae and the cervical stage in words, for the terminal and the printed report."""

from orthoscope.analysis.report.decisions import Section
from orthoscope.v1 import growth_pb2
from orthoscope.v1.growth_pb2 import Growth, Vertebra

# By the name of each of a vertebra's fields.
SHAPES = {
    "concavity_percent": ("concavity over width", "%"),
    "concavity_mm": ("concavity", "mm"),
    "height_percent": ("front height over width", "%"),
    "taper_percent": ("front over rear height", "%"),
}
PHASES = {
    growth_pb2.GROWTH_PHASE_BEFORE_PEAK: "before the growth peak (CS1 or CS2)",
    growth_pb2.GROWTH_PHASE_AT_PEAK: "around the growth peak (CS3 or CS4)",
    growth_pb2.GROWTH_PHASE_AFTER_PEAK: "after the growth peak (CS5 or CS6)",
}


def stage_entry(growth: Growth) -> tuple[str, str]:
    term = f"Cervical stage: CS{growth.cervical_stage}, as entered by a clinician."
    return term, growth.stage_meaning


def growth_section(growth: Growth) -> Section:
    section = Section("Growth stage", notes=[growth.note] if growth.note else [])
    if growth.cervical_stage:
        section.entries.append(stage_entry(growth))
    if growth.suggested_phase:
        section.entries.append(("Suggested:", f"{PHASES[growth.suggested_phase]}."))
    section.entries += [(f"{v.code.upper()}:", _shape(v)) for v in growth.vertebrae]
    return section


def _shape(vertebra: Vertebra) -> str:
    depth = f" ({vertebra.concavity_mm:.1f} mm)" if vertebra.HasField("concavity_mm") else ""
    words = (
        f"The lower border's concavity is {vertebra.concavity_percent:.0f}% of its width{depth}."
    )
    if vertebra.HasField("height_percent"):
        words += (
            f" The front height is {vertebra.height_percent:.0f}% of the width, and"
            f" {vertebra.taper_percent:.0f}% of the rear height."
        )
    return f"{words} Its outline is uncertain." if vertebra.doubtful else words
