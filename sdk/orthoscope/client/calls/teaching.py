"""The calls on exercises."""

from collections.abc import Iterable

from orthoscope.client.attempts import Call
from orthoscope.client.calls.arguments import Points, as_points
from orthoscope.v1 import teaching_pb2 as pb
from orthoscope.v1.gateway_pb2 import File


def create_exercise(
    case_id: str, title: str, course: str, *, film_id: str = "", landmark_codes: Iterable[str] = ()
) -> Call[pb.Exercise]:
    """Makes an exercise of an approved case's film."""
    request = pb.CreateExerciseRequest(
        case_id=case_id, film_id=film_id, title=title, course=course, landmark_codes=landmark_codes
    )
    return Call(request, pb.Exercise)


def list_exercises(*, page_size: int = 0, page_token: str = "") -> Call[pb.ListExercisesResponse]:
    """A page of exercises, newest first."""
    return Call(
        pb.ListExercisesRequest(page_size=page_size, page_token=page_token),
        pb.ListExercisesResponse,
    )


def get_attempt(exercise_id: str) -> Call[pb.Attempt]:
    """The caller's work on an exercise, with the answers that it has earned."""
    return Call(pb.GetAttemptRequest(exercise_id=exercise_id), pb.Attempt)


def get_exercise_image(exercise_id: str) -> Call[File]:
    """An exercise's film, as a JPEG."""
    return Call(pb.GetExerciseImageRequest(exercise_id=exercise_id), File)


def submit_tracing(exercise: pb.Exercise, landmarks: Points) -> Call[pb.Attempt]:
    """Submits the tracing of the stage that the exercise is at."""
    request = pb.SubmitTracingRequest(
        exercise_id=exercise.id, stage=exercise.stage, landmarks=as_points(landmarks)
    )
    return Call(request, pb.Attempt)


def delete_exercise(exercise_id: str) -> Call[pb.DeleteExerciseResponse]:
    """Deletes an exercise with every student's work on it."""
    return Call(pb.DeleteExerciseRequest(exercise_id=exercise_id), pb.DeleteExerciseResponse)


def get_course_results(course: str) -> Call[pb.Results]:
    """The scores of a course's finished attempts."""
    return Call(pb.GetCourseResultsRequest(course=course), pb.Results)


def export_course_results(course: str, *, by_point: bool = False) -> Call[File]:
    """The same as CSV, with a row for each attempt or for each point of each."""
    return Call(pb.ExportCourseResultsRequest(course=course, by_point=by_point), File)


def delete_attempt(exercise_id: str, student_id: str = "") -> Call[pb.DeleteAttemptResponse]:
    """Removes a student's work on an exercise, or the caller's own."""
    request = pb.DeleteAttemptRequest(exercise_id=exercise_id, student_id=student_id)
    return Call(request, pb.DeleteAttemptResponse)


def list_patient_exercises(record_id: str) -> Call[pb.ListPatientExercisesResponse]:
    """The exercises on a patient's films, with how many students have worked on each."""
    request = pb.ListPatientExercisesRequest(record_id=record_id)
    return Call(request, pb.ListPatientExercisesResponse)
