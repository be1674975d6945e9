"""What becomes of exercises when their film is moved or deleted, in that same transaction."""

from collections.abc import Iterator

from sqlalchemy import Connection, delete, select, update

from orthoscope.records.scoring import score
from orthoscope.records.store.tables import attempts, exercises
from orthoscope.v1 import teaching_pb2 as pb


def move(
    connection: Connection, case_id: str, image_id: str, to_case_id: str, to_image_id: str
) -> None:
    for answered in _exercises_on(connection, case_id, image_id):
        answered.image_id = to_image_id
        _save(connection, answered, to_case_id)


def erase(connection: Connection, case_id: str, image_id: str = "") -> None:
    """Of one film, or of all of a case's. Every tracing goes, as it is the patient's anatomy.

    Students who have finished keep their scores. An exercise that none has finished goes whole.
    """
    for answered in _exercises_on(connection, case_id, image_id):
        exercise = answered.exercise
        theirs = attempts.c.exercise_id == exercise.id
        has_scores = False
        for row in connection.execute(select(attempts).where(theirs)).all():
            attempt = pb.Attempt.FromString(row.document)
            this = theirs, attempts.c.student_id == row.student_id
            if row.stage == pb.STAGE_DONE and not attempt.by_instructor:
                document = _only_scores(answered, attempt).SerializeToString()
                connection.execute(update(attempts).where(*this).values(document=document))
                has_scores = True
            else:
                connection.execute(delete(attempts).where(*this))
        if has_scores:
            _save(connection, pb.AnsweredExercise(exercise=_without_film(exercise)), None)
        else:
            connection.execute(delete(exercises).where(exercises.c.id == exercise.id))


def _exercises_on(
    connection: Connection, case_id: str, image_id: str
) -> Iterator[pb.AnsweredExercise]:
    """Each is locked, so that no tracing is submitted to it meanwhile."""
    query = select(exercises.c.document).where(exercises.c.case_id == case_id)
    for document in connection.scalars(query.order_by(exercises.c.id).with_for_update()).all():
        answered = pb.AnsweredExercise.FromString(document)
        if image_id in ("", answered.image_id):
            yield answered


def _save(connection: Connection, answered: pb.AnsweredExercise, case_id: str | None) -> None:
    this = update(exercises).where(exercises.c.id == answered.exercise.id)
    connection.execute(this.values(case_id=case_id, document=answered.SerializeToString()))


# These two name what stays, so that a field which is added later goes unless someone decides.


def _without_film(exercise: pb.Exercise) -> pb.Exercise:
    return pb.Exercise(
        id=exercise.id,
        title=exercise.title,
        course=exercise.course,
        landmark_codes=exercise.landmark_codes,
        film_deleted=True,
    )


def _only_scores(answered: pb.AnsweredExercise, attempt: pb.Attempt) -> pb.Attempt:
    return pb.Attempt(
        student_name=attempt.student_name,
        unaided_time=attempt.unaided_time,
        assisted_time=attempt.assisted_time,
        could_know_answers=attempt.could_know_answers,
        changes=attempt.changes,
        score=score(answered, attempt),
    )
