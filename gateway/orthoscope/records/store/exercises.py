"""Exercises and students' attempts. Every query here is confined to the caller's tenant."""

import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from sqlalchemy import ColumnElement, Connection, and_, delete, exc, func, insert, select, update

from orthoscope.core.errors import ConflictError, NotFoundError
from orthoscope.core.serving.calls import current_call
from orthoscope.records.store import audit
from orthoscope.records.store.database import Database
from orthoscope.records.store.pages import page
from orthoscope.records.store.tables import attempts, cases, exercises, files
from orthoscope.v1 import teaching_pb2 as pb

# An attempt that was removed leaves a row at the first stage, as its student has seen answers.
_BEGUN = attempts.c.stage > pb.STAGE_UNAIDED


@dataclass(frozen=True)
class Work:
    """One person's attempt at one exercise. It is empty until they submit."""

    case_id: str  # empty once the film is deleted
    answered: pb.AnsweredExercise
    student_id: str
    attempt: pb.Attempt

    @property
    def stage(self) -> pb.Stage:
        if self.attempt.assisted or self.attempt.HasField("score"):
            return pb.STAGE_DONE
        return pb.STAGE_ASSISTED if self.attempt.unaided else pb.STAGE_UNAIDED

    @property
    def is_counted(self) -> bool:
        return self.stage == pb.STAGE_DONE and not self.attempt.by_instructor


def _ours() -> ColumnElement[bool]:
    return exercises.c.tenant == current_call.get().caller.tenant


def _mine() -> ColumnElement[bool]:
    return attempts.c.student_id == current_call.get().caller.id


def _none() -> NotFoundError:
    return NotFoundError("There is no such exercise.")


def _folded(course: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", course).casefold().split())


class _Courses:
    """Spellings that differ in letter case or spacing are one course, which goes by its first."""

    def __init__(self, connection: Connection) -> None:
        used = select(exercises.c.course).where(_ours()).group_by(exercises.c.course)
        self._spellings: dict[str, list[str]] = {}
        for spelling in connection.scalars(used.order_by(func.min(exercises.c.id))):
            self._spellings.setdefault(_folded(spelling), []).append(spelling)

    def spellings(self, course: str) -> list[str]:
        return self._spellings.get(_folded(course), [course])

    def read(self, document: bytes) -> pb.AnsweredExercise:
        answered = pb.AnsweredExercise.FromString(document)
        answered.exercise.course = self.spellings(answered.exercise.course)[0]
        return answered


class Exercises:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, case_id: str, revision: int, answered: pb.AnsweredExercise, digest: str) -> str:
        """Gives its id, or that of the exercise that an equal request has already made."""
        row = {
            "id": answered.exercise.id,
            "tenant": current_call.get().caller.tenant,
            "case_id": case_id,
            "course": answered.exercise.course,
            "digest": digest,
            "document": answered.SerializeToString(),
        }
        # Locked, so that the film cannot be deleted and leave this copy of its tracing behind.
        film = select(files).where(
            files.c.case_id == case_id, files.c.image_id == answered.image_id
        )
        try:
            with self._database.adding() as connection:
                if not connection.execute(film.with_for_update()).first():
                    raise NotFoundError("The case has no such film.")
                connection.execute(insert(exercises), row)
                audit.record(connection, case_id, revision)
        except exc.IntegrityError:
            with self._database.reading() as connection:
                twin = connection.scalar(select(exercises.c.id).where(exercises.c.digest == digest))
            if not twin:
                raise NotFoundError("There is no such case.") from None
            return str(twin)
        return answered.exercise.id

    def load(self, exercise_id: str) -> Work:
        """The caller's."""
        query = (
            select(exercises.c.case_id, exercises.c.document, attempts.c.document.label("attempt"))
            .outerjoin(attempts, and_(attempts.c.exercise_id == exercises.c.id, _mine()))
            .where(_ours(), exercises.c.id == exercise_id)
        )
        with self._database.reading() as connection:
            if not (row := connection.execute(query).first()):
                raise _none()
            answered = _Courses(connection).read(row.document)
        attempt = pb.Attempt.FromString(row.attempt or b"")
        return Work(row.case_id or "", answered, current_call.get().caller.id, attempt)

    def others_tried(self, work: Work) -> Sequence[pb.AnsweredExercise]:
        """The caller's other exercises on the same film."""
        query = select(exercises.c.document).join(attempts).where(_mine())
        query = query.where(exercises.c.case_id == work.case_id)
        with self._database.reading() as connection:
            tried = [pb.AnsweredExercise.FromString(one) for one in connection.scalars(query)]
        ours = work.answered
        return [
            one
            for one in tried
            if one.image_id == ours.image_id and one.exercise.id != ours.exercise.id
        ]

    def save(self, work: Work) -> None:
        """Moves the caller on to the work's stage, unless a request of theirs got there first."""
        exercise_id = work.answered.exercise.id
        row = {"stage": work.stage, "document": work.attempt.SerializeToString()}
        earlier = attempts.c.exercise_id == exercise_id, attempts.c.stage == work.stage - 1, _mine()
        has_film = select(exercises.c.case_id).where(exercises.c.id == exercise_id)
        with suppress(exc.IntegrityError), self._database.adding() as connection:
            if not connection.scalar(has_film.with_for_update(read=True)):
                raise film_deleted()
            moved_on = connection.execute(update(attempts).where(*earlier).values(row)).rowcount
            if not moved_on and work.stage == pb.STAGE_ASSISTED:
                student = {"exercise_id": exercise_id, "student_id": work.student_id}
                connection.execute(insert(attempts), row | student)

    def list(self, request: pb.ListExercisesRequest) -> pb.ListExercisesResponse:
        query = (
            select(exercises.c.id, exercises.c.document, attempts.c.stage)
            .outerjoin(attempts, and_(attempts.c.exercise_id == exercises.c.id, _mine()))
            .where(_ours())
        )
        with self._database.reading() as connection:
            rows, token = page(connection, query, exercises.c.id, request)
            courses = _Courses(connection)
        response = pb.ListExercisesResponse(next_page_token=token)
        for row in rows:
            response.exercises.append(courses.read(row.document).exercise)
            response.exercises[-1].stage = row.stage or pb.STAGE_UNAIDED
        return response

    def of_course(self, course: str) -> Sequence[Work]:
        """Every attempt, finished or not."""
        with self._database.snapshot() as connection:
            spellings = _Courses(connection).spellings(course)
            found = _with_attempts(connection, exercises.c.course.in_(spellings))
        return [work for _, _, works in found for work in works]

    def of_patient(self, record_id: str) -> Sequence[pb.PatientExercise]:
        theirs = select(cases.c.id).where(cases.c.record_id == record_id)
        with self._database.snapshot() as connection:
            found = _with_attempts(connection, exercises.c.case_id.in_(theirs))
        listed = []
        for case_id, answered, works in found:
            stages = [work.stage for work in works if not work.attempt.by_instructor]
            listed.append(
                pb.PatientExercise(
                    case_id=case_id,
                    image_id=answered.image_id,
                    title=answered.exercise.title,
                    course=answered.exercise.course,
                    finished=stages.count(pb.STAGE_DONE),
                    half_done=stages.count(pb.STAGE_ASSISTED),
                )
            )
        return listed

    def delete(self, exercise_id: str) -> None:
        with self._database.writing() as connection:
            gone = delete(exercises).where(_ours(), exercises.c.id == exercise_id)
            if not (row := connection.execute(gone.returning(exercises.c.case_id)).first()):
                raise _none()
            audit.record(connection, row.case_id or "")

    def delete_attempt(self, exercise_id: str, student_id: str) -> None:
        case_id = self.load(exercise_id).case_id
        this = attempts.c.exercise_id == exercise_id, attempts.c.student_id == student_id, _BEGUN
        trace = pb.Attempt(could_know_answers=True).SerializeToString()
        with self._database.writing() as connection:
            emptied = update(attempts).where(*this).values(stage=pb.STAGE_UNAIDED, document=trace)
            if not connection.execute(emptied).rowcount:
                raise NotFoundError("There is no such attempt.")
            audit.record(connection, case_id)


def film_deleted() -> ConflictError:
    return ConflictError("The exercise's film has been deleted, so it takes no more tracings.")


def _with_attempts(
    connection: Connection, wanted: ColumnElement[bool]
) -> Sequence[tuple[str, pb.AnsweredExercise, Sequence[Work]]]:
    """Each exercise after its case's id and before the work on it, oldest first."""
    courses = _Courses(connection)
    found: dict[str, tuple[str, pb.AnsweredExercise, list[Work]]] = {}
    for row in connection.execute(
        select(exercises).where(_ours(), wanted).order_by(exercises.c.id)
    ):
        found[row.id] = row.case_id or "", courses.read(row.document), []
    for row in connection.execute(select(attempts).join(exercises).where(_ours(), wanted, _BEGUN)):
        case_id, answered, works = found[row.exercise_id]
        works.append(Work(case_id, answered, row.student_id, pb.Attempt.FromString(row.document)))
    return list(found.values())
