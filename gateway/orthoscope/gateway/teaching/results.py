"""The model, students alone and students with it, each against the instructor."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from orthoscope.core import scores
from orthoscope.core.catalogue import LANDMARKS
from orthoscope.records.scoring import score
from orthoscope.records.store.exercises import Work
from orthoscope.v1 import teaching_pb2 as pb

PointsOf = Mapping[str, Sequence[str]]  # by a measurement's code: the landmarks that it uses


@dataclass(frozen=True, slots=True)
class Placing:
    """One point of one attempt."""

    code: str
    model_mm: float | None  # None where the reference is the model's own point
    unaided_mm: float
    assisted_mm: float
    change: pb.ChangedDecision | None


class Scored:
    """A finished attempt."""

    def __init__(self, work: Work) -> None:
        self.work, found = work, score(work.answered, work.attempt)
        changes = {change.code: change for change in work.attempt.changes}
        self.classes = found.classes
        self.placings = [
            Placing(
                point.code,
                point.model_mm if point.HasField("model_mm") else None,
                point.unaided_mm,
                point.assisted_mm,
                changes.get(point.code),
            )
            for point in found.points
        ]
        self.moved = {placing.code for placing in self.placings if placing.model_mm is not None}


def in_order(works: Iterable[Work]) -> list[Work]:
    """By student, and then as the exercises were set."""
    return sorted(
        works,
        key=lambda w: (w.attempt.student_name.casefold(), w.student_id, w.answered.exercise.id),
    )


def course_results(works: Sequence[Work], points_of: PointsOf) -> pb.Results:
    rows, counted = [], []
    for work in in_order(works):
        scored = Scored(work) if work.stage == pb.STAGE_DONE else None
        rows.append(
            pb.AttemptRow(
                exercise_id=work.answered.exercise.id,
                title=work.answered.exercise.title,
                student_id=work.student_id,
                student_name=work.attempt.student_name,
                by_instructor=work.attempt.by_instructor,
                could_know_answers=work.attempt.could_know_answers,
                figures=figures("", scored.placings) if scored else None,
            )
        )
        if scored and work.is_counted:
            counted.append(scored)
    found = results(counted, points_of)
    found.by_attempt.extend(rows)
    if informed := sum(one.work.attempt.could_know_answers for one in counted):
        message = (
            f"In {informed} of these attempts the student could have known the answers: from an "
            "attempt that was removed, from another exercise on the same film, or through a key "
            "that reaches the case or the model. They are counted unless you remove them."
        )
        found.notices.add(code="ANSWERS_WITHIN_REACH", message=message)
    return found


def results(finished: Sequence[Scored], points_of: PointsOf) -> pb.Results:
    names = {one.work.student_id: one.work.attempt.student_name for one in finished}
    found = pb.Results(students=len(names), attempts=len(finished))
    if not finished:
        return found
    by_landmark: dict[str, list[Placing]] = defaultdict(list)
    by_student: dict[str, list[Placing]] = defaultdict(list)
    for one in finished:
        by_student[one.work.student_id] += one.placings
        for placing in one.placings:
            by_landmark[placing.code].append(placing)
    placings = [placing for one in finished for placing in one.placings]
    found.overall.CopyFrom(figures("All", placings))
    found.by_landmark.extend(figures(c, by_landmark[c]) for c in LANDMARKS if c in by_landmark)
    found.by_student.extend(figures(name, by_student[student]) for student, name in names.items())
    _classify(found, finished, points_of)
    if len(names) > 1:
        _test(found)
    moved = [placing for placing in placings if placing.model_mm is not None]
    if len(moved) < len(placings):
        message = (
            f"The instructor left {1 - len(moved) / len(placings):.0%} of the model's points where "
            "they were, so the model is not scored on those. A student who took the model's point "
            "there scores as perfect."
        )
        if moved:
            found.moved_points.CopyFrom(figures("Moved", moved))
            message += " The points that were moved are likely to be the model's worst."
        found.notices.add(code="REFERENCE_FROM_MODEL", message=message)
    return found


def figures(name: str, placings: Sequence[Placing]) -> pb.DetectionRow:
    changes = [placing.change for placing in placings if placing.change]
    return pb.DetectionRow(
        name=name,
        model=_detection([p.model_mm for p in placings if p.model_mm is not None]),
        unaided=_detection([placing.unaided_mm for placing in placings]),
        assisted=_detection([placing.assisted_mm for placing in placings]),
        changed=len(changes),
        took_model_point=sum(change.took_model_point for change in changes),
        improved=sum(change.gain_mm > 0 for change in changes),
    )


def _detection(errors_mm: Sequence[float]) -> pb.Detection | None:
    if not errors_mm:
        return None
    found = scores.detection(np.array(errors_mm))
    sdr = [found[f"sdr_{mm:g}mm"] for mm in scores.SDR_MM]
    return pb.Detection(mre_mm=found["mre_mm"], sd_mm=found["sd_mm"], sdr=sdr)


def _classify(found: pb.Results, finished: Sequence[Scored], points_of: PointsOf) -> None:
    for code in scores.ISBI_MEASUREMENTS:
        given = [(one, c) for one in finished for c in one.classes if c.code == code]
        of_model = [c.model for one, c in given if one.moved.issuperset(points_of[code])]
        if given:
            found.classification.add(
                name=code,
                model=100 * fmean(of_model) if of_model else None,
                unaided=100 * fmean(c.unaided for _, c in given),
                assisted=100 * fmean(c.assisted for _, c in given),
            )
    if rows := list(found.classification):
        has_all = all(row.HasField("model") for row in rows)
        found.classification.add(
            name="mean",
            model=fmean(row.model for row in rows) if has_all else None,
            unaided=fmean(row.unaided for row in rows),
            assisted=fmean(row.assisted for row in rows),
        )


def _test(found: pb.Results) -> None:
    from scipy.special import stdtr  # slow to import

    pairs = [[[d.mre_mm, *d.sdr] for d in (row.unaided, row.assisted)] for row in found.by_student]
    gains = np.diff(pairs, axis=1)[:, 0]
    names = ("MRE", *(f"SDR {mm:g} mm" for mm in scores.SDR_MM))
    for name, gain in zip(names, gains.T, strict=True):
        test = found.tests.add(name=name, difference=gain.mean())
        if np.ptp(gain) > 1e-9:
            test.t = gain.mean() / gain.std(ddof=1) * np.sqrt(len(gain))
            test.p = 2 * stdtr(len(gain) - 1, -abs(test.t))
