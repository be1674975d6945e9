"""The printed report: the tracing and main findings, then each analysis with its chart."""

from collections.abc import Callable

from PIL import Image as Picture
from reportlab.lib.styles import ParagraphStyle
from reportlab.lib.units import mm
from reportlab.platypus import (
    Flowable,
    PageBreak,
    Paragraph,
    Spacer,
    Table,
)

from orthoscope.analysis.report import decisions, text
from orthoscope.analysis.report.growth import growth_section
from orthoscope.analysis.report.pdf_page import (
    BODY,
    HEADING,
    SMALL,
    WARNING,
    WIDTH,
    document,
    entry,
    line,
    markup,
    section,
)
from orthoscope.analysis.report.pdf_parts import Jpeg
from orthoscope.analysis.report.pdf_table import MeasurementTable
from orthoscope.analysis.report.subject import Subject, patient_facts
from orthoscope.core.catalogue import LANDMARKS
from orthoscope.v1.analysis_pb2 import Analysis

PICTURE_WIDTH = 130 * mm
HEADLINES = {
    "SNA": "Upper jaw",
    "SNB": "Lower jaw",
    "ANB": "Jaw relation",
    "FMA": "Jaw slope",
    "U1_SN": "Upper front teeth",
    "IMPA": "Lower front teeth",
    "Overjet": "",
    "Overbite": "",
    "Li_E": "Lips",
}
HOW_TO_READ = (
    "The dot shows how far a value lies from the norm, and the green band is the usual range. The "
    "line through the dot is the 95% interval: automatic points are never exact. Many healthy "
    "faces have some values outside the band; only a clinician can say what they mean."
)


def as_pdf(
    analysis: Analysis,
    picture: Picture.Image,
    source: str,
    subject: Subject,
    standing: str,
    photos: Callable[[], list[Flowable]],
) -> bytes:
    def story() -> list[Flowable]:
        front = _front(analysis, picture, source, subject, standing)
        of_photos = [*photos(), *photo_remarks(subject)]
        return [*front, *_decisions(analysis), *of_photos, *_tables(analysis), *_appendix(analysis)]

    return document("Cephalometric analysis", analysis.disclaimer, story)


def private_entry(term: str, words: str, style: ParagraphStyle = BODY) -> Paragraph:
    """Unlike an `entry`, it is not remembered, so it may say who the patient is."""
    return Paragraph(f"<b>{markup(term)}:</b> {markup(words)}", style)


def photo_remarks(subject: Subject) -> list[Flowable]:
    taken = "; ".join(filter(None, map(str, subject.photos)))
    remarks: list[Flowable] = [private_entry("Photos taken", taken)] if taken else []
    return remarks + [private_entry("Identity", words, WARNING) for words in subject.photo_doubts]


def _front(
    analysis: Analysis, picture: Picture.Image, source: str, subject: Subject, standing: str
) -> list[Flowable]:
    facts = [*patient_facts(subject.identity), ("Film taken", str(subject.film))]
    side: list[Flowable] = []
    for label, words in [*facts, ("Source", source), ("Status", standing), *text.facts(analysis)]:
        if words:
            side += [Paragraph(label, SMALL), Paragraph(markup(words[:200]), BODY), Spacer(0, 7)]
    top = Table(
        [[Jpeg(picture, PICTURE_WIDTH), side]],
        [PICTURE_WIDTH + 6 * mm, WIDTH - PICTURE_WIDTH - 6 * mm],
        style=[
            ("VALIGN", (0, 0), (-1, -1), "TOP"),
            ("LEFTPADDING", (0, 0), (-1, -1), 0),
            ("RIGHTPADDING", (0, 0), (-1, -1), 0),
        ],
    )
    urgent = [notice for notice in analysis.notices if notice.code in text.URGENT]
    story: list[Flowable] = [entry("Warning:", n.message, WARNING) for n in urgent]
    story += [*(private_entry("Identity", words, WARNING) for words in subject.film_doubts), top]
    measured = {m.code: m for m in analysis.measurements}
    rows = [
        (f"{plain} ({text.name(m)})" if plain else text.name(m), m)
        for code, plain in HEADLINES.items()
        if (m := measured.get(code))
    ]
    if rows:
        story += [line("Main findings", HEADING), MeasurementTable(rows), Spacer(0, 5)]
    story += [line(HOW_TO_READ, SMALL), line(text.LEGEND, SMALL)]
    story += [
        entry("Note:", notice.message, WARNING)
        for notice in analysis.notices
        if notice not in urgent
    ]
    return [*story, PageBreak()]


def _decisions(analysis: Analysis) -> list[Flowable]:
    sections = []
    if analysis.HasField("diagnosis"):
        sections += decisions.diagnosis_sections(analysis.diagnosis)
    if analysis.HasField("growth"):
        sections.append(growth_section(analysis.growth))
    if analysis.HasField("extraction"):
        sections.append(decisions.extraction_section(analysis.extraction))
    return [flowable for part in sections for flowable in section(part)]


def _tables(analysis: Analysis) -> list[Flowable]:
    story: list[Flowable] = []
    for title, rows in text.sections(analysis):
        story += [
            line(markup(title), HEADING),
            MeasurementTable([(text.name(m), m) for m in rows]),
        ]
    return story


def _appendix(analysis: Analysis) -> list[Flowable]:
    parts = {
        "Not measured": [
            entry("; ".join(gap.name for gap in gaps) + ".", why)
            for why, gaps in text.omissions(analysis).items()
        ],
        "Limits of the comparison": [
            entry(note, "; ".join(m.name for m in rows))
            for note, rows in text.notes(analysis).items()
        ],
        "Sources of the norms": [entry(f"{s.code}:", f"{s.citation}.") for s in analysis.norm_sets],
        "Landmarks": [
            line(
                "; ".join(f"<b>{p.code}</b> {LANDMARKS[p.code].name}" for p in analysis.landmarks),
                SMALL,
            )
        ],
    }
    return [
        f for title, entries in parts.items() if entries for f in (line(title, HEADING), *entries)
    ]
