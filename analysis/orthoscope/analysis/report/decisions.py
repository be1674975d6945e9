"""The diagnosis and the extraction plan in words, for the terminal and the printed report."""

from dataclasses import dataclass, field

from orthoscope.analysis.report.clinician import stated_by
from orthoscope.v1 import extraction_pb2, reasoning_pb2
from orthoscope.v1.extraction_pb2 import Extraction, SpaceItem
from orthoscope.v1.reasoning_pb2 import Diagnosis, Opinion


@dataclass
class Section:
    title: str
    entries: list[tuple[str, str]] = field(default_factory=list)  # a term, and what is said of it
    sums: list[tuple[str, str, str]] = field(default_factory=list)  # name, mm, reason; "" a total's
    notes: list[str] = field(default_factory=list)
    has_typed_text: bool = False  # a person's own words, which may name the patient


def label(mandible: int) -> str:
    name = reasoning_pb2.Mandible.Name(mandible).removeprefix("MANDIBLE_").lower()
    return name if mandible else "not judged"


def diagnosis_sections(diagnosis: Diagnosis) -> list[Section]:
    """There is one diagnosis: an opinion with another label is not set out beside it."""
    opinions = [
        _opinion(who, getattr(diagnosis, name), diagnosis.mandible)
        for name, who in (("classifier", "Classifier"), ("language_model", "Language model"))
        if diagnosis.HasField(name)
    ]
    if diagnosis.basis == reasoning_pb2.DIAGNOSIS_BASIS_LANGUAGE_MODEL:
        opinions.reverse()
    mandible = Section(f"Mandible: {label(diagnosis.mandible)}")
    if diagnosis.HasField("clinician"):
        mandible.entries.append(("", stated_by(diagnosis.clinician)))
        mandible.has_typed_text = True
    mandible.entries += [entry for entries in opinions for entry in entries]
    mandible.entries += [(f"{gap.name} is left out.", gap.reason) for gap in diagnosis.left_out]
    mandible.notes = [notice.message for notice in diagnosis.notices]
    summary = Section("Summary", [(f"{s.topic}:", s.text) for s in diagnosis.summary])
    return [mandible, summary] if summary.entries else [mandible]


def _opinion(who: str, opinion: Opinion, mandible: int) -> list[tuple[str, str]]:
    chances = ", ".join(f"{label(p.mandible)} {p.probability:.0%}" for p in opinion.probabilities)
    about = "; ".join(filter(None, (opinion.model.name, chances)))
    if opinion.mandible != mandible:
        return [(f"{who}'s probabilities", f"({about})")] if chances else []
    if not any(step.text for step in opinion.steps):
        return []  # a notice says so
    steps = [
        ("", step.text or f"[One step is withheld. {step.withheld_reason}]")
        for step in opinion.steps
    ]
    return [(f"{who}: {label(opinion.mandible)}", f"({about})"), *steps]


def extraction_section(extraction: Extraction) -> Section:
    if extraction.HasField("clinician"):
        section = Section("Extraction plan (the clinician's)", has_typed_text=True)
        name = extraction.primary.name or "Undecided"
        section.entries.append((f"{name}.", stated_by(extraction.clinician)))
    else:
        section = _suggested(extraction)
    if extraction.HasField("upper"):
        section.sums = _sums(extraction)
    section.notes = [notice.message for notice in extraction.notices]
    return section


def _suggested(extraction: Extraction) -> Section:
    if extraction.status != extraction_pb2.EXTRACTION_STATUS_PLANNED:
        return Section("Extraction: no plan", [("", extraction.reason)])
    trained = extraction.basis == extraction_pb2.EXTRACTION_BASIS_TRAINED_MODEL
    marks = ["the clinic's model" if trained else "guideline-based"]
    if extraction.borderline:
        marks.append("borderline")
    section = Section(f"Extraction plan ({', '.join(marks)})")
    for name, term in (
        ("primary", "Primary"),
        ("alternate", "Alternate"),
        ("guideline", "Guideline"),
    ):
        if (plan := getattr(extraction, name)).name:
            section.entries.append((f"{term}: {plan.name}.", plan.reason))
    if extraction.tipping_points:
        section.entries.append(("What would tip it:", " ".join(extraction.tipping_points)))
    return section


def _sums(extraction: Extraction) -> list[tuple[str, str, str]]:
    sums = []
    for total, mm, items in (
        ("Upper arch needs", extraction.upper.needed_mm, extraction.upper.items),
        ("Lower arch needs", extraction.lower.needed_mm, extraction.lower.items),
        ("Each arch can find", extraction.allowance_mm, extraction.allowance),
    ):
        sums += [(total, f"{mm:z.1f} mm", ""), *map(_line, items)]
    return sums


def _line(item: SpaceItem) -> tuple[str, str, str]:
    return item.name, f"{item.mm:z.1f} mm", item.reason
