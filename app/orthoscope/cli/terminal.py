"""Results for a person at a terminal."""

import os
import shutil
import sys
import textwrap
from collections.abc import Sequence

from orthoscope.analysis.report import decisions, text
from orthoscope.analysis.report.growth import growth_section
from orthoscope.v1.analysis_pb2 import Analysis
from orthoscope.v1.common_pb2 import Error
from orthoscope.v1.extraction_pb2 import EXTRACTION_STATUS_NEEDS_FINDINGS
from orthoscope.v1.measurement_pb2 import Measurement

BOLD, DIM, RED, YELLOW = "1", "2", "31", "33"
_ALIGNMENTS = {  # of the measurements' columns, by heading
    "": "<",
    "Value": ">",
    "95% interval": ">",
    "Norm": ">",
    "z": ">",
    "Source": "<",
    "Reading": "<",
}
_NARROW_HEADINGS = ("", "Value", "Norm", "Reading")
_NARROW = 112  # columns; a narrower terminal does without the source and the interval


def styled(words: str, style: str) -> str:
    plain = not style or not sys.stdout.isatty() or os.environ.get("NO_COLOR")
    return words if plain else f"\033[{style}m{words}\033[0m"


def printable(words: str) -> str:
    """A file name must not be able to steer the terminal."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in words)


def width() -> int:
    return shutil.get_terminal_size((160, 24)).columns


def paragraph(words: str, style: str = "", indent: str = "") -> None:
    filled = textwrap.fill(
        words, min(width(), 120), initial_indent=indent, subsequent_indent=indent or "  "
    )
    print(styled(filled, style))


def columns(rows: Sequence[Sequence[str]], align: str) -> list[str]:
    """Each row as one line. `align` has a < or > for each column; the last may wrap."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    start = sum(widths[:-1]) + 2 * len(widths[:-1])
    lines = []
    for row in rows:
        *cells, last = (f"{c:{a}{w}}" for c, a, w in zip(row, align, widths, strict=True))
        if align[-1] == "<" and len(last := last.rstrip()) > (room := width() - start) >= 18:
            last = f"\n{'':{start}}".join(textwrap.wrap(last, room))
        lines.append("  ".join([*cells, last]).rstrip())
    return lines


def show_table(head: Sequence[str], rows: list[list[object]], digits: list[int]) -> None:
    cells = [
        [
            printable(str(name)),
            *("" if v is None else f"{v:.{d}f}" for v, d in zip(values, digits, strict=True)),
        ]
        for name, *values in rows
    ]
    top, *lines = columns([head, *cells], "<" + ">" * len(digits))
    print("", styled(top, BOLD), *lines, sep="\n")


def _cells(m: Measurement) -> tuple[str, ...]:
    name, reading = f"  {text.name(m)}", m.reading or m.note
    return (
        name,
        text.value(m),
        text.interval(m),
        text.norm(m),
        text.z_score(m),
        m.norm.norm_set,
        reading,
    )


def show_analysis(source: str, result: Analysis | Error, part: str = "") -> None:
    if isinstance(result, Error):
        print(styled(f"{printable(source)}: {result.message}", RED), file=sys.stderr)
        return
    print(styled(printable(source), BOLD))
    for label, words in text.facts(result):
        print(f"{label}: {words}")
    if not part:
        _show_measurements(result)
    if result.HasField("diagnosis") and part != "extraction":
        for section in decisions.diagnosis_sections(result.diagnosis):
            _show_section(section)
    if result.HasField("growth") and not part:
        _show_section(growth_section(result.growth))
    if result.HasField("extraction") and part != "diagnosis":
        _show_section(decisions.extraction_section(result.extraction))
        if result.extraction.status == EXTRACTION_STATUS_NEEDS_FINDINGS:
            paragraph("Pass --upper-crowding and --lower-crowding.", indent="  ")
    print()
    for notice in result.notices:
        paragraph(notice.message, YELLOW)
    paragraph(getattr(result, part).disclaimer if part else result.disclaimer, BOLD)
    print()


def _show_section(section: decisions.Section) -> None:
    print(f"\n{styled(section.title, BOLD)}")
    for term, words in section.entries:
        paragraph(printable(f"{term} {words}".strip()), indent="  " if term else "    ")
    rows = [(f"{'    ' if why else '  '}{name}", mm, why) for name, mm, why in section.sums]
    for (_, _, why), line in zip(rows, columns(rows, "<><") if rows else (), strict=True):
        print(styled(line, "" if why else BOLD))
    for note in section.notes:
        paragraph(note, DIM, "  ")


def _style_of(z_score: float) -> str:
    if abs(z_score) > 2:
        return RED
    if abs(z_score) > 1:
        return YELLOW
    return ""


def _show_measurements(result: Analysis) -> None:
    sections = list(text.sections(result))
    headings = tuple(_ALIGNMENTS) if width() >= _NARROW else _NARROW_HEADINGS
    rows = [headings]
    for _, measurements in sections:
        for m in measurements:
            cells = dict(zip(_ALIGNMENTS, _cells(m), strict=True))
            rows.append(tuple(cells[heading] for heading in headings))
    head, *body = columns(rows, "".join(_ALIGNMENTS[heading] for heading in headings))
    lines = iter(body)
    if sections:
        print(f"\n{styled(head, DIM)}")
    for title, measurements in sections:
        print(styled(title, BOLD))
        for m in measurements:
            print(styled(next(lines), _style_of(m.z_score)))

    print()
    for why, gaps in text.omissions(result).items():
        paragraph(f"Not measured: {', '.join(gap.code for gap in gaps)}. {why}", DIM)
    for note, measurements in text.notes(result).items():
        paragraph(f"{', '.join(m.code for m in measurements)}: {note}", DIM)
    paragraph(f"{text.LEGEND} `orthoscope define` explains every code and source.", DIM)
