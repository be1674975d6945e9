"""A course's scores as CSV."""

import csv
import io
from collections.abc import Iterator, Sequence

from orthoscope.analysis.report.data import inert
from orthoscope.core.scores import SDR_MM
from orthoscope.gateway.teaching.results import Scored, figures, in_order
from orthoscope.records.store.exercises import Work
from orthoscope.v1.gateway_pb2 import File

_GROUPS = ("model", "unaided", "assisted")
_FIGURES = ("mre_mm", "sd_mm", *(f"sdr_{mm:g}mm" for mm in SDR_MM))
_WHOSE = ("course", "exercise", "exercise_id", "student", "student_id")
_WHEN = ("unaided_time", "assisted_time", "could_know_answers")
_CHANGES = ("changed", "took_model_point", "improved")
ATTEMPT_COLUMNS = (
    *_WHOSE,
    *_WHEN,
    *("points", "model_points"),
    *(f"{group}_{figure}" for group in _GROUPS for figure in _FIGURES),
    *_CHANGES,
)
POINT_COLUMNS = (*_WHOSE, *_WHEN, "landmark", *(f"{group}_mm" for group in _GROUPS), *_CHANGES)

_Row = dict[str, object]


def as_csv(works: Sequence[Work], by_point: bool) -> File:
    """Of the attempts that are counted."""
    text = io.StringIO()
    columns, rows = (POINT_COLUMNS, _points) if by_point else (ATTEMPT_COLUMNS, _attempt)
    writer = csv.DictWriter(text, columns, quoting=csv.QUOTE_NONNUMERIC)
    writer.writeheader()
    for work in in_order(works):
        if work.is_counted:
            whose = _whose(work)
            writer.writerows(whose | row for row in rows(Scored(work)))
    # Without the byte order mark, Excel garbles names that are not ASCII.
    return File(media_type="text/csv", content=text.getvalue().encode("utf-8-sig"))


def _whose(work: Work) -> _Row:
    exercise, attempt = work.answered.exercise, work.attempt
    cells = (
        *(exercise.course, exercise.title, exercise.id, attempt.student_name, work.student_id),
        *(attempt.unaided_time, attempt.assisted_time, int(attempt.could_know_answers)),
    )
    return dict(zip((*_WHOSE, *_WHEN), map(inert, cells), strict=True))


def _attempt(scored: Scored) -> Iterator[_Row]:
    found = figures("", scored.placings)
    row: _Row = {"points": len(scored.placings), "model_points": len(scored.moved)}
    for group, errors in zip(_GROUPS, (found.model, found.unaided, found.assisted), strict=True):
        if errors.sdr:
            values = zip(_FIGURES, (errors.mre_mm, errors.sd_mm, *errors.sdr), strict=True)
            row |= {f"{group}_{figure}": round(value, 2) for figure, value in values}
    counts = found.changed, found.took_model_point, found.improved
    yield row | dict(zip(_CHANGES, counts, strict=True))


def _points(scored: Scored) -> Iterator[_Row]:
    for placing in scored.placings:
        change = placing.change
        yield {
            "landmark": placing.code,
            "model_mm": None if placing.model_mm is None else round(placing.model_mm, 2),
            "unaided_mm": round(placing.unaided_mm, 2),
            "assisted_mm": round(placing.assisted_mm, 2),
            "changed": int(change is not None),
            "took_model_point": int(change is not None and change.took_model_point),
            "improved": int(change is not None and change.gain_mm > 0),
        }
