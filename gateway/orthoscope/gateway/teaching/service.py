"""What each request does to an exercise."""

import functools
import hashlib
from collections.abc import Sequence
from copy import deepcopy

from orthoscope.analysis import previews
from orthoscope.analysis.workflow import Workflow
from orthoscope.core import scores
from orthoscope.core.catalogue import check_landmarks, is_on_film
from orthoscope.core.errors import (
    ConflictError,
    InvalidArgumentError,
    InvalidLandmarksError,
    NotFoundError,
)
from orthoscope.core.limits import Range
from orthoscope.core.serving.calls import current_call
from orthoscope.gateway.teaching.results import PointsOf, Scored, course_results, results
from orthoscope.gateway.teaching.table import as_csv
from orthoscope.records.images import film_of
from orthoscope.records.outdated import as_set
from orthoscope.records.scoring import changed_decisions
from orthoscope.records.store.cases import Cases
from orthoscope.records.store.database import now
from orthoscope.records.store.exercises import Exercises, Work, film_deleted
from orthoscope.records.store.ids import new_id
from orthoscope.v1 import teaching_pb2 as pb
from orthoscope.v1.gateway_pb2 import File
from orthoscope.v1.measurement_pb2 import GetCatalogueRequest, MeasureRequest
from orthoscope.v1.tracing_pb2 import (
    ORIGIN_DERIVED,
    ORIGIN_PLACED,
    Calibration,
    Landmark,
)

_NAME = Range("The length of a title or a course", 0, 200)


class TeachingService:
    def __init__(self, exercises: Exercises, cases: Cases, workflow: Workflow) -> None:
        self._exercises, self._cases, self._workflow = exercises, cases, workflow

    def CreateExercise(self, request: pb.CreateExerciseRequest) -> pb.Exercise:
        _NAME.check(max(len(request.title), len(request.course)))
        case = self._cases.load(request.case_id)
        film = next((f for f in reversed(case.films) if request.film_id in ("", f.image.id)), None)
        if film is None:
            raise NotFoundError("The case has no such film.")
        if not (case.HasField("approval") and film.analysis.calibration.mm_per_px):
            raise InvalidArgumentError(
                "Students are scored in mm against this tracing. Set its scale, and approve it."
            )
        detected, reference = (
            {p.code: p for p in points if is_on_film(p)}
            for points in (film.detection.landmarks, film.analysis.landmarks)
        )
        known = [c for c, p in detected.items() if c in reference and p.origin != ORIGIN_DERIVED]
        codes = list(dict.fromkeys(request.landmark_codes)) or known
        if not set(codes) <= set(known):
            raise InvalidArgumentError(f"An exercise may ask for these points: {', '.join(known)}.")
        exercise = pb.Exercise(
            id=new_id(),
            title=request.title.strip() or "Tracing",
            course=request.course.strip(),
            landmark_codes=codes,
            film=film.analysis.film,
            calibration=film.analysis.calibration,
        )
        answered = pb.AnsweredExercise(
            exercise=exercise,
            image_id=film.image.id,
            reference=[reference[code] for code in codes],
            detected=[detected[code] for code in codes],
            model=film.detection.model,
        )
        answered.reference_classes.extend(self._classes(answered.reference, exercise.calibration))
        answered.detected_classes.extend(self._classes(answered.detected, exercise.calibration))
        asked = request.SerializeToString(deterministic=True) + b"%d" % case.revision
        digest = hashlib.sha256(asked).hexdigest()
        exercise_id = self._exercises.add(case.id, case.revision, answered, digest)
        return _as_shown(self._exercises.load(exercise_id))

    def ListExercises(self, request: pb.ListExercisesRequest) -> pb.ListExercisesResponse:
        return self._exercises.list(request)

    def ListPatientExercises(
        self, request: pb.ListPatientExercisesRequest
    ) -> pb.ListPatientExercisesResponse:
        record = self._cases.patients.read(request.record_id)
        return pb.ListPatientExercisesResponse(exercises=self._exercises.of_patient(record.id))

    def GetAttempt(self, request: pb.GetAttemptRequest | pb.SubmitTracingRequest) -> pb.Attempt:
        """The one place where answers join a reply."""
        work = self._exercises.load(request.exercise_id)
        attempt = work.attempt
        attempt.exercise.CopyFrom(_as_shown(work))
        if work.stage >= pb.STAGE_ASSISTED:
            attempt.detected.extend(work.answered.detected)
        if work.stage == pb.STAGE_DONE:
            attempt.reference.extend(work.answered.reference)
            attempt.results.CopyFrom(results([Scored(work)], self._points_of))
        return attempt

    def GetExerciseImage(self, request: pb.GetExerciseImageRequest) -> File:
        work = self._exercises.load(request.exercise_id)
        answered = work.answered
        case = None if answered.exercise.film_deleted else self._cases.read(work.case_id)
        if case is None or (film := film_of(case, answered.image_id)) is None:
            raise NotFoundError("The exercise's film has been deleted.")
        traced, points = as_set(film, self._cases.image(case, film.image), answered.detected)
        picture, to_picture = previews.whole(traced)
        picture = ~picture if film.detection.film.negative else picture
        return previews.jpeg(previews.blanked(picture, to_picture, points))

    def SubmitTracing(self, request: pb.SubmitTracingRequest) -> pb.Attempt:
        work, stage = self._exercises.load(request.exercise_id), request.stage
        if work.answered.exercise.film_deleted:
            raise film_deleted()
        if stage not in (pb.STAGE_UNAIDED, pb.STAGE_ASSISTED) or stage > work.stage:
            raise InvalidArgumentError("Submit STAGE_UNAIDED first, and then STAGE_ASSISTED.")
        points = _whole_tracing(request.landmarks, work.answered.exercise.landmark_codes)
        if stage == work.stage:
            self._take(work, points)
            self._exercises.save(work)
        stored = self.GetAttempt(request)
        if list(stored.unaided if stage == pb.STAGE_UNAIDED else stored.assisted) != points:
            raise ConflictError("That tracing was already submitted, and cannot be changed.")
        return stored

    def DeleteExercise(self, request: pb.DeleteExerciseRequest) -> pb.DeleteExerciseResponse:
        self._exercises.delete(request.exercise_id)
        return pb.DeleteExerciseResponse()

    def DeleteAttempt(self, request: pb.DeleteAttemptRequest) -> pb.DeleteAttemptResponse:
        student_id = request.student_id or current_call.get().caller.id
        self._exercises.delete_attempt(request.exercise_id, student_id)
        return pb.DeleteAttemptResponse()

    def GetCourseResults(self, request: pb.GetCourseResultsRequest) -> pb.Results:
        return course_results(self._exercises.of_course(request.course), self._points_of)

    def ExportCourseResults(self, request: pb.ExportCourseResultsRequest) -> File:
        return as_csv(self._exercises.of_course(request.course), request.by_point)

    def _take(self, work: Work, points: Sequence[Landmark]) -> None:
        """Makes them the attempt's next tracing."""
        attempt, caller = work.attempt, current_call.get().caller
        classes = self._classes(points, work.answered.exercise.calibration)
        attempt.student_name = caller.name
        attempt.by_instructor |= "teach" in caller.scopes
        attempt.could_know_answers |= self._could_know_answers(work)
        if work.stage == pb.STAGE_UNAIDED:
            attempt.unaided.extend(points)
            attempt.unaided_classes.extend(classes)
            attempt.unaided_time = now()
        else:
            attempt.assisted.extend(points)
            attempt.assisted_classes.extend(classes)
            attempt.assisted_time = now()
            attempt.changes.extend(changed_decisions(work.answered, attempt))

    def _could_know_answers(self, work: Work) -> bool:
        if set(current_call.get().caller.scopes) - {"learn", "audit"}:
            return True
        asked = set(work.answered.exercise.landmark_codes)
        others = self._exercises.others_tried(work)
        return any(asked.intersection(other.exercise.landmark_codes) for other in others)

    @functools.cached_property
    def _points_of(self) -> PointsOf:
        catalogue = self._workflow.measurement.GetCatalogue(GetCatalogueRequest())
        return {one.code: list(one.landmark_codes) for one in catalogue.measurements}

    def _classes(self, points: Sequence[Landmark], calibration: Calibration) -> list[str]:
        request = MeasureRequest(
            landmarks=points, calibration=calibration, codes=scores.ISBI_MEASUREMENTS
        )
        return scores.classes(self._workflow.measurement.Measure(request).measurements)


def _as_shown(work: Work) -> pb.Exercise:
    exercise = deepcopy(work.answered.exercise)
    exercise.stage = work.stage
    return exercise


def _whole_tracing(landmarks: Sequence[Landmark], codes: Sequence[str]) -> list[Landmark]:
    check_landmarks(landmarks)
    given = {point.code: point for point in landmarks}
    if given.keys() != set(codes):
        raise InvalidLandmarksError(f"The tracing must have just these points: {', '.join(codes)}.")
    return [
        Landmark(code=c, x_px=given[c].x_px, y_px=given[c].y_px, origin=ORIGIN_PLACED)
        for c in codes
    ]
