"""A student's two tracings and the model's, each against the instructor's."""

from collections.abc import Sequence

from orthoscope.core.catalogue import distance_px
from orthoscope.core.scores import ISBI_MEASUREMENTS
from orthoscope.v1 import teaching_pb2 as pb
from orthoscope.v1.tracing_pb2 import Landmark

SAME_POINT_MM = 0.5  # a student who comes this near to the model's point has taken it
UNMOVED_PX = 0.1  # a point that was only confirmed may have been rounded


def score(answered: pb.AnsweredExercise, attempt: pb.Attempt) -> pb.Score:
    """Of a finished attempt."""
    if attempt.HasField("score"):
        return attempt.score
    found, scale = pb.Score(), answered.exercise.calibration
    tracings = answered.reference, answered.detected, attempt.unaided, attempt.assisted
    for reference, *others in zip(*tracings, strict=True):
        model, unaided, assisted = (distance_px(point, reference, scale) for point in others)
        found.points.add(
            code=reference.code,
            model_mm=model * scale.mm_per_px if model > UNMOVED_PX else None,
            unaided_mm=unaided * scale.mm_per_px,
            assisted_mm=assisted * scale.mm_per_px,
        )
    for place, code in enumerate(ISBI_MEASUREMENTS):
        if right := answered.reference_classes[place]:
            found.classes.add(
                code=code,
                model=answered.detected_classes[place] == right,
                unaided=attempt.unaided_classes[place] == right,
                assisted=attempt.assisted_classes[place] == right,
            )
    return found


def _mm(
    answered: pb.AnsweredExercise, these: Sequence[Landmark], those: Sequence[Landmark]
) -> list[float]:
    scale = answered.exercise.calibration
    return [distance_px(p, q, scale) * scale.mm_per_px for p, q in zip(these, those, strict=False)]


def changed_decisions(
    answered: pb.AnsweredExercise, attempt: pb.Attempt
) -> list[pb.ChangedDecision]:
    distances = (
        _mm(answered, attempt.assisted, attempt.unaided),
        _mm(answered, attempt.assisted, answered.detected),
        _mm(answered, attempt.unaided, answered.reference),
        _mm(answered, attempt.assisted, answered.reference),
    )
    return [
        pb.ChangedDecision(
            code=point.code,
            moved_mm=round(moved, 2),
            took_model_point=from_model <= SAME_POINT_MM,
            gain_mm=round(before - after, 2),
        )
        for point, moved, from_model, before, after in zip(
            attempt.assisted, *distances, strict=False
        )
        if moved
    ]
