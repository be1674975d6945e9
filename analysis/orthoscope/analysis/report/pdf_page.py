"""What every printed report is made of: its fonts, styles, sections and pages."""

import functools
import io
import re
import threading
from collections.abc import Callable
from typing import Any
from xml.sax.saxutils import escape

import font_roboto
from reportlab import rl_config
from reportlab.lib import colors
from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import ParagraphStyle
from reportlab.lib.units import mm
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import (
    Flowable,
    Paragraph,
    SimpleDocTemplate,
    Spacer,
    Table,
)

from orthoscope.analysis.report import decisions
from orthoscope.analysis.report.pdf_parts import usual_paragraph
from orthoscope.analysis.report.pdf_table import BOLD, INK, MUTED, REGULAR, RULE

MARGIN = 16 * mm
WIDTH = A4[0] - 2 * MARGIN

BODY = ParagraphStyle("body", fontName=REGULAR, fontSize=8.5, leading=11.5, textColor=INK)
SMALL = ParagraphStyle("small", BODY, fontSize=7.5, leading=10, textColor=MUTED, spaceAfter=2)
WARNING = ParagraphStyle("warning", BODY, textColor=colors.HexColor("#9a4a00"), spaceBefore=2)
_TERM = ParagraphStyle("term", BODY, spaceBefore=2, spaceAfter=1)
_STEP = ParagraphStyle("step", BODY, leftIndent=10, spaceAfter=1)
_TITLE = ParagraphStyle("title", BODY, fontName=BOLD, fontSize=19, leading=23, spaceAfter=8)
HEADING = ParagraphStyle(
    "heading",
    BODY,
    fontName=BOLD,
    fontSize=11,
    leading=14,
    spaceBefore=9,
    spaceAfter=3,
    keepWithNext=1,
)
# Roboto has Latin, Greek and Cyrillic. PDF viewers supply these fonts for East Asian names.
_SCRIPTS = {
    "HYGothic-Medium": "[\u1100-\u11ff\uac00-\ud7af]+",
    "HeiseiKakuGo-W5": "[\u3040-\u30ff\uff61-\uff9f]+",
    "STSong-Light": "[\u3000-\u303f\u3400-\u9fff\uf900-\ufaff]+",
}

_ONE_AT_A_TIME = threading.Lock()  # documents share each font's file, and their place in it
rl_config.useA85 = 0  # it would spell the picture out in ASCII, slowly


@functools.cache
def _register_fonts() -> None:
    pdfmetrics.registerFont(TTFont(REGULAR, font_roboto.Roboto))
    pdfmetrics.registerFont(TTFont(BOLD, font_roboto.RobotoMedium))
    pdfmetrics.registerFontFamily(REGULAR, normal=REGULAR, bold=BOLD)
    for font in _SCRIPTS:
        pdfmetrics.registerFont(UnicodeCIDFont(font))


def markup(words: str) -> str:
    """Anyone's words as paragraph markup that shows them as they are."""
    marked = escape(words)
    for font, script in _SCRIPTS.items():
        marked = re.sub(script, rf'<font name="{font}">\g<0></font>', marked)
    return marked


def line(marked: str, style: ParagraphStyle) -> Paragraph:
    """It is remembered, so it must not name the patient."""
    return usual_paragraph(marked, style, WIDTH)


def entry(term: str, words: str, style: ParagraphStyle = SMALL) -> Paragraph:
    return line(f"<b>{markup(term)}</b> {markup(words)}", style)


def section(part: decisions.Section) -> list[Flowable]:
    story: list[Flowable] = [line(markup(part.title), HEADING)]
    paragraph = Paragraph if part.has_typed_text else line
    for term, words in part.entries:
        story.append(paragraph(f"<b>{markup(term)}</b> {markup(words)}", _TERM if term else _STEP))
    if part.sums:
        style: list[Any] = [
            ("FONT", (0, 0), (-1, -1), REGULAR, 8, 9),
            ("TEXTCOLOR", (0, 0), (1, -1), INK),
            ("TEXTCOLOR", (2, 0), (2, -1), MUTED),
            ("ALIGN", (1, 0), (1, -1), "RIGHT"),
            ("TOPPADDING", (0, 0), (-1, -1), 1.5),
            ("BOTTOMPADDING", (0, 0), (-1, -1), 1.5),
        ]
        for row in (i for i, (*_, reason) in enumerate(part.sums) if not reason):
            style += [
                ("FONT", (0, row), (-1, row), BOLD, 8, 9),
                ("LINEABOVE", (0, row), (-1, row), 0.4, RULE),
                ("LEFTPADDING", (0, row), (0, row), 0),
            ]
        widths = [34 * mm, 18 * mm, WIDTH - 52 * mm]
        story += [Spacer(0, 4), Table(part.sums, widths, style=style)]
    return [*story, Spacer(0, 3), *(line(markup(note), SMALL) for note in part.notes)]


def document(title: str, disclaimer: str, story: Callable[[], list[Flowable]]) -> bytes:
    def foot(canvas: Canvas, _: object) -> None:
        canvas.setFont(REGULAR, 7.5)
        canvas.setFillColor(MUTED)
        canvas.drawString(MARGIN, 10 * mm, disclaimer)
        canvas.drawRightString(
            A4[0] - MARGIN, 10 * mm, f"Orthoscope, page {canvas.getPageNumber()}"
        )

    file = io.BytesIO()
    inset = MARGIN - 6  # a frame pads itself by 6 points
    template = SimpleDocTemplate(
        file,
        pagesize=A4,
        leftMargin=inset,
        rightMargin=inset,
        topMargin=inset,
        bottomMargin=inset,
        title=title,
        author="Orthoscope",
    )
    with _ONE_AT_A_TIME:
        _register_fonts()
        template.build([line(title, _TITLE), *story()], onFirstPage=foot, onLaterPages=foot)
    return file.getvalue()
