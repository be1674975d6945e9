"""The tracing alone, as lines on white. With a scale, one unit is a millimetre and it prints so."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import numpy as np

from orthoscope.analysis.report import layout, text
from orthoscope.analysis.report.layout import FIELD_MM, SIDE
from orthoscope.analysis.report.lines import ANATOMY, Line, lines
from orthoscope.core.catalogue import LANDMARKS, is_on_film
from orthoscope.core.geometry import Floats
from orthoscope.core.outlines import OUTLINES
from orthoscope.v1.analysis_pb2 import Analysis
from orthoscope.v1.tracing_pb2 import ORIGIN_DERIVED, Landmark

INK, FAINT, REVIEW = "#111111", "#7f9db9", "#c25400"
# Sizes are in the picture's pixels, of which about 8 make a millimetre.
MARGIN, LEADING, LETTERS_IN_A_LINE = 40, 28, 120
_PENS = {
    "bone": (INK, 3),
    "skin": (INK, 3),
    "tooth": (INK, 2.4),
    "vertebra": (INK, 2.4),
    "airway": ("#666666", 2.4),
}
_NOT_IN_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")


class _Sheet(NamedTuple):
    root: Element
    unit: float  # the SVG's units in one of the picture's pixels

    def add(self, parent: Element, tag: str, words: str = "", **given: str | float) -> Element:
        """A number is a length in the picture's pixels."""
        attributes = {
            name.replace("_", "-"): value if isinstance(value, str) else self.length(value)
            for name, value in given.items()
        }
        element = SubElement(parent, tag, attributes)
        element.text = _NOT_IN_XML.sub(" ", words)
        return element

    def length(self, *pixels: float) -> str:
        return " ".join(f"{round(value * self.unit, 2):g}" for value in pixels)


def as_svg(analysis: Analysis, about: Sequence[str]) -> bytes:
    """`about` is written below the tracing, and may be anyone's words."""
    to_film = layout.framing(analysis)
    to_picture, mm_per_px = np.linalg.inv(to_film), layout.mm_per_px(analysis, to_film)
    remarks = [
        row
        for remark in (*about, *_remarks(analysis))
        for row in textwrap.wrap(remark, LETTERS_IN_A_LINE)
    ]
    height = SIDE + LEADING * len(remarks) + MARGIN

    sheet = _Sheet(Element("svg", xmlns="http://www.w3.org/2000/svg"), mm_per_px or FIELD_MM / SIDE)
    sheet.root.set("viewBox", sheet.length(0, 0, SIDE, height))
    sheet.root.set("font-family", "Roboto, Helvetica, Arial, sans-serif")
    if mm_per_px:
        sheet.root.set("width", f"{sheet.length(SIDE)}mm")
        sheet.root.set("height", f"{sheet.length(height)}mm")
    sheet.add(sheet.root, "title", "Cephalometric tracing")
    sheet.add(sheet.root, "rect", id="paper", width=SIDE, height=height, fill="white")

    drawn = [line for line in lines(analysis, to_picture) if line.group != "ruler"]
    _add_lines(sheet, drawn)
    _add_points(sheet, analysis, layout.places(analysis, to_picture), drawn)
    foot = sheet.add(sheet.root, "g", id="remarks", font_size=20, fill=INK)
    for row, words in enumerate(remarks):
        sheet.add(foot, "text", words, x=MARGIN, y=SIDE + LEADING * (row + 0.5))
    if mm_per_px:
        x, y = MARGIN + 20 / mm_per_px, SIDE - MARGIN
        sheet.add(foot, "line", id="scale", x1=MARGIN, y1=y, x2=x, y2=y, stroke=INK, stroke_width=3)
        sheet.add(foot, "text", "20 mm", x=x + 12, y=y + 7)
    indent(sheet.root)
    return bytes(tostring(sheet.root, "utf-8", xml_declaration=True))


def _remarks(analysis: Analysis) -> Iterator[str]:
    yield from (f"Warning: {n.message}" for n in analysis.notices if n.code in text.URGENT)
    if not analysis.calibration.mm_per_px:
        yield "There is no usable scale, so this drawing is not at true size."
    elif analysis.calibration.life_size:
        yield "True size, when printed at 100%."
    else:
        yield "The film's size, when printed at 100%. A film may be larger than life."
    yield "A dashed outline, or a point with a question mark, is uncertain."
    yield analysis.disclaimer


def _add_lines(sheet: _Sheet, drawn: Sequence[Line]) -> None:
    pen = {"fill": "none", "stroke_linecap": "round", "stroke_linejoin": "round"}
    straight = sheet.add(sheet.root, "g", id="planes", stroke=FAINT, stroke_width=1.2, **pen)
    anatomy = sheet.add(sheet.root, "g", id="anatomy", **pen)
    for line in drawn:
        if line.group not in ANATOMY:
            sheet.add(straight, "path", id=_id(line.code), d=_path(sheet, line))
            continue
        colour, width = _PENS[line.group]
        path = sheet.add(
            anatomy, "path", id=line.code, d=_path(sheet, line), stroke=colour, stroke_width=width
        )
        if line.dashed:
            path.set("stroke-dasharray", sheet.length(11, 9))
        if line.code in OUTLINES:
            sheet.add(path, "title", OUTLINES[line.code].name)


def _path(sheet: _Sheet, line: Line) -> str:
    command, rest = ("L", line.path[1:]) if line.curves is None else ("C", line.curves[:, 1:])
    end = " Z" if (line.path[0] == line.path[-1]).all() else ""
    start, places = sheet.length(*line.path[0].tolist()), sheet.length(*rest.ravel().tolist())
    return f"M {start} {command} {places}{end}"


def _add_points(
    sheet: _Sheet, analysis: Analysis, at: dict[str, Floats], drawn: Sequence[Line]
) -> None:
    points = list(filter(is_on_film, layout.marked(analysis)))
    dots = sheet.add(sheet.root, "g", id="landmarks")
    codes = sheet.add(sheet.root, "g", id="labels", text_anchor="middle")
    for point in points:
        x, y = at[point.code]
        dot = sheet.add(dots, "circle", id=_id(point.code), cx=x, cy=y, r=4, fill=_colour(point))
        sheet.add(dot, "title", LANDMARKS[point.code].name)
    for point, (x, y) in layout.labels(points, at, drawn, _label_size):
        size = _label_size(point)[1]
        words, colour = layout.label(point), _colour(point)
        sheet.add(codes, "text", words, x=x, y=y + size / 3, font_size=size, fill=colour)


def _label_size(point: Landmark) -> tuple[float, float]:
    height = 16 if point.origin == ORIGIN_DERIVED else 20
    return 0.6 * height * len(layout.label(point)), height


def _colour(point: Landmark) -> str:
    return REVIEW if point.needs_review else "#1d4f80"


def _id(code: str) -> str:
    """XML allows no prime in an id."""
    return code.replace("'", "_soft")
