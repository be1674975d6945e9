from orthoscope.v1 import common_pb2 as _common_pb2
from orthoscope.v1 import gateway_pb2 as _gateway_pb2
from orthoscope.v1 import route_pb2 as _route_pb2
from orthoscope.v1 import tracing_pb2 as _tracing_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Stage(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    STAGE_UNSPECIFIED: _ClassVar[Stage]
    STAGE_UNAIDED: _ClassVar[Stage]
    STAGE_ASSISTED: _ClassVar[Stage]
    STAGE_DONE: _ClassVar[Stage]
STAGE_UNSPECIFIED: Stage
STAGE_UNAIDED: Stage
STAGE_ASSISTED: Stage
STAGE_DONE: Stage

class Exercise(_message.Message):
    __slots__ = ("id", "title", "course", "landmark_codes", "film", "calibration", "stage", "film_deleted")
    ID_FIELD_NUMBER: _ClassVar[int]
    TITLE_FIELD_NUMBER: _ClassVar[int]
    COURSE_FIELD_NUMBER: _ClassVar[int]
    LANDMARK_CODES_FIELD_NUMBER: _ClassVar[int]
    FILM_FIELD_NUMBER: _ClassVar[int]
    CALIBRATION_FIELD_NUMBER: _ClassVar[int]
    STAGE_FIELD_NUMBER: _ClassVar[int]
    FILM_DELETED_FIELD_NUMBER: _ClassVar[int]
    id: str
    title: str
    course: str
    landmark_codes: _containers.RepeatedScalarFieldContainer[str]
    film: _tracing_pb2.Film
    calibration: _tracing_pb2.Calibration
    stage: Stage
    film_deleted: bool
    def __init__(self, id: _Optional[str] = ..., title: _Optional[str] = ..., course: _Optional[str] = ..., landmark_codes: _Optional[_Iterable[str]] = ..., film: _Optional[_Union[_tracing_pb2.Film, _Mapping]] = ..., calibration: _Optional[_Union[_tracing_pb2.Calibration, _Mapping]] = ..., stage: _Optional[_Union[Stage, str]] = ..., film_deleted: _Optional[bool] = ...) -> None: ...

class AnsweredExercise(_message.Message):
    __slots__ = ("exercise", "image_id", "reference", "detected", "model", "reference_classes", "detected_classes")
    EXERCISE_FIELD_NUMBER: _ClassVar[int]
    IMAGE_ID_FIELD_NUMBER: _ClassVar[int]
    REFERENCE_FIELD_NUMBER: _ClassVar[int]
    DETECTED_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    REFERENCE_CLASSES_FIELD_NUMBER: _ClassVar[int]
    DETECTED_CLASSES_FIELD_NUMBER: _ClassVar[int]
    exercise: Exercise
    image_id: str
    reference: _containers.RepeatedCompositeFieldContainer[_tracing_pb2.Landmark]
    detected: _containers.RepeatedCompositeFieldContainer[_tracing_pb2.Landmark]
    model: _common_pb2.Model
    reference_classes: _containers.RepeatedScalarFieldContainer[str]
    detected_classes: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, exercise: _Optional[_Union[Exercise, _Mapping]] = ..., image_id: _Optional[str] = ..., reference: _Optional[_Iterable[_Union[_tracing_pb2.Landmark, _Mapping]]] = ..., detected: _Optional[_Iterable[_Union[_tracing_pb2.Landmark, _Mapping]]] = ..., model: _Optional[_Union[_common_pb2.Model, _Mapping]] = ..., reference_classes: _Optional[_Iterable[str]] = ..., detected_classes: _Optional[_Iterable[str]] = ...) -> None: ...

class Attempt(_message.Message):
    __slots__ = ("exercise", "student_name", "unaided", "detected", "assisted", "changes", "reference", "results", "unaided_classes", "assisted_classes", "unaided_time", "assisted_time", "by_instructor", "could_know_answers", "score")
    EXERCISE_FIELD_NUMBER: _ClassVar[int]
    STUDENT_NAME_FIELD_NUMBER: _ClassVar[int]
    UNAIDED_FIELD_NUMBER: _ClassVar[int]
    DETECTED_FIELD_NUMBER: _ClassVar[int]
    ASSISTED_FIELD_NUMBER: _ClassVar[int]
    CHANGES_FIELD_NUMBER: _ClassVar[int]
    REFERENCE_FIELD_NUMBER: _ClassVar[int]
    RESULTS_FIELD_NUMBER: _ClassVar[int]
    UNAIDED_CLASSES_FIELD_NUMBER: _ClassVar[int]
    ASSISTED_CLASSES_FIELD_NUMBER: _ClassVar[int]
    UNAIDED_TIME_FIELD_NUMBER: _ClassVar[int]
    ASSISTED_TIME_FIELD_NUMBER: _ClassVar[int]
    BY_INSTRUCTOR_FIELD_NUMBER: _ClassVar[int]
    COULD_KNOW_ANSWERS_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    exercise: Exercise
    student_name: str
    unaided: _containers.RepeatedCompositeFieldContainer[_tracing_pb2.Landmark]
    detected: _containers.RepeatedCompositeFieldContainer[_tracing_pb2.Landmark]
    assisted: _containers.RepeatedCompositeFieldContainer[_tracing_pb2.Landmark]
    changes: _containers.RepeatedCompositeFieldContainer[ChangedDecision]
    reference: _containers.RepeatedCompositeFieldContainer[_tracing_pb2.Landmark]
    results: Results
    unaided_classes: _containers.RepeatedScalarFieldContainer[str]
    assisted_classes: _containers.RepeatedScalarFieldContainer[str]
    unaided_time: str
    assisted_time: str
    by_instructor: bool
    could_know_answers: bool
    score: Score
    def __init__(self, exercise: _Optional[_Union[Exercise, _Mapping]] = ..., student_name: _Optional[str] = ..., unaided: _Optional[_Iterable[_Union[_tracing_pb2.Landmark, _Mapping]]] = ..., detected: _Optional[_Iterable[_Union[_tracing_pb2.Landmark, _Mapping]]] = ..., assisted: _Optional[_Iterable[_Union[_tracing_pb2.Landmark, _Mapping]]] = ..., changes: _Optional[_Iterable[_Union[ChangedDecision, _Mapping]]] = ..., reference: _Optional[_Iterable[_Union[_tracing_pb2.Landmark, _Mapping]]] = ..., results: _Optional[_Union[Results, _Mapping]] = ..., unaided_classes: _Optional[_Iterable[str]] = ..., assisted_classes: _Optional[_Iterable[str]] = ..., unaided_time: _Optional[str] = ..., assisted_time: _Optional[str] = ..., by_instructor: _Optional[bool] = ..., could_know_answers: _Optional[bool] = ..., score: _Optional[_Union[Score, _Mapping]] = ...) -> None: ...

class Score(_message.Message):
    __slots__ = ("points", "classes")
    POINTS_FIELD_NUMBER: _ClassVar[int]
    CLASSES_FIELD_NUMBER: _ClassVar[int]
    points: _containers.RepeatedCompositeFieldContainer[PointScore]
    classes: _containers.RepeatedCompositeFieldContainer[ClassScore]
    def __init__(self, points: _Optional[_Iterable[_Union[PointScore, _Mapping]]] = ..., classes: _Optional[_Iterable[_Union[ClassScore, _Mapping]]] = ...) -> None: ...

class PointScore(_message.Message):
    __slots__ = ("code", "model_mm", "unaided_mm", "assisted_mm")
    CODE_FIELD_NUMBER: _ClassVar[int]
    MODEL_MM_FIELD_NUMBER: _ClassVar[int]
    UNAIDED_MM_FIELD_NUMBER: _ClassVar[int]
    ASSISTED_MM_FIELD_NUMBER: _ClassVar[int]
    code: str
    model_mm: float
    unaided_mm: float
    assisted_mm: float
    def __init__(self, code: _Optional[str] = ..., model_mm: _Optional[float] = ..., unaided_mm: _Optional[float] = ..., assisted_mm: _Optional[float] = ...) -> None: ...

class ClassScore(_message.Message):
    __slots__ = ("code", "model", "unaided", "assisted")
    CODE_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    UNAIDED_FIELD_NUMBER: _ClassVar[int]
    ASSISTED_FIELD_NUMBER: _ClassVar[int]
    code: str
    model: bool
    unaided: bool
    assisted: bool
    def __init__(self, code: _Optional[str] = ..., model: _Optional[bool] = ..., unaided: _Optional[bool] = ..., assisted: _Optional[bool] = ...) -> None: ...

class ChangedDecision(_message.Message):
    __slots__ = ("code", "moved_mm", "took_model_point", "gain_mm")
    CODE_FIELD_NUMBER: _ClassVar[int]
    MOVED_MM_FIELD_NUMBER: _ClassVar[int]
    TOOK_MODEL_POINT_FIELD_NUMBER: _ClassVar[int]
    GAIN_MM_FIELD_NUMBER: _ClassVar[int]
    code: str
    moved_mm: float
    took_model_point: bool
    gain_mm: float
    def __init__(self, code: _Optional[str] = ..., moved_mm: _Optional[float] = ..., took_model_point: _Optional[bool] = ..., gain_mm: _Optional[float] = ...) -> None: ...

class Results(_message.Message):
    __slots__ = ("students", "attempts", "overall", "by_landmark", "by_student", "classification", "tests", "notices", "moved_points", "by_attempt")
    STUDENTS_FIELD_NUMBER: _ClassVar[int]
    ATTEMPTS_FIELD_NUMBER: _ClassVar[int]
    OVERALL_FIELD_NUMBER: _ClassVar[int]
    BY_LANDMARK_FIELD_NUMBER: _ClassVar[int]
    BY_STUDENT_FIELD_NUMBER: _ClassVar[int]
    CLASSIFICATION_FIELD_NUMBER: _ClassVar[int]
    TESTS_FIELD_NUMBER: _ClassVar[int]
    NOTICES_FIELD_NUMBER: _ClassVar[int]
    MOVED_POINTS_FIELD_NUMBER: _ClassVar[int]
    BY_ATTEMPT_FIELD_NUMBER: _ClassVar[int]
    students: int
    attempts: int
    overall: DetectionRow
    by_landmark: _containers.RepeatedCompositeFieldContainer[DetectionRow]
    by_student: _containers.RepeatedCompositeFieldContainer[DetectionRow]
    classification: _containers.RepeatedCompositeFieldContainer[ClassificationRow]
    tests: _containers.RepeatedCompositeFieldContainer[PairedTest]
    notices: _containers.RepeatedCompositeFieldContainer[_common_pb2.Notice]
    moved_points: DetectionRow
    by_attempt: _containers.RepeatedCompositeFieldContainer[AttemptRow]
    def __init__(self, students: _Optional[int] = ..., attempts: _Optional[int] = ..., overall: _Optional[_Union[DetectionRow, _Mapping]] = ..., by_landmark: _Optional[_Iterable[_Union[DetectionRow, _Mapping]]] = ..., by_student: _Optional[_Iterable[_Union[DetectionRow, _Mapping]]] = ..., classification: _Optional[_Iterable[_Union[ClassificationRow, _Mapping]]] = ..., tests: _Optional[_Iterable[_Union[PairedTest, _Mapping]]] = ..., notices: _Optional[_Iterable[_Union[_common_pb2.Notice, _Mapping]]] = ..., moved_points: _Optional[_Union[DetectionRow, _Mapping]] = ..., by_attempt: _Optional[_Iterable[_Union[AttemptRow, _Mapping]]] = ...) -> None: ...

class AttemptRow(_message.Message):
    __slots__ = ("exercise_id", "title", "student_id", "student_name", "by_instructor", "could_know_answers", "figures")
    EXERCISE_ID_FIELD_NUMBER: _ClassVar[int]
    TITLE_FIELD_NUMBER: _ClassVar[int]
    STUDENT_ID_FIELD_NUMBER: _ClassVar[int]
    STUDENT_NAME_FIELD_NUMBER: _ClassVar[int]
    BY_INSTRUCTOR_FIELD_NUMBER: _ClassVar[int]
    COULD_KNOW_ANSWERS_FIELD_NUMBER: _ClassVar[int]
    FIGURES_FIELD_NUMBER: _ClassVar[int]
    exercise_id: str
    title: str
    student_id: str
    student_name: str
    by_instructor: bool
    could_know_answers: bool
    figures: DetectionRow
    def __init__(self, exercise_id: _Optional[str] = ..., title: _Optional[str] = ..., student_id: _Optional[str] = ..., student_name: _Optional[str] = ..., by_instructor: _Optional[bool] = ..., could_know_answers: _Optional[bool] = ..., figures: _Optional[_Union[DetectionRow, _Mapping]] = ...) -> None: ...

class Detection(_message.Message):
    __slots__ = ("mre_mm", "sd_mm", "sdr")
    MRE_MM_FIELD_NUMBER: _ClassVar[int]
    SD_MM_FIELD_NUMBER: _ClassVar[int]
    SDR_FIELD_NUMBER: _ClassVar[int]
    mre_mm: float
    sd_mm: float
    sdr: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, mre_mm: _Optional[float] = ..., sd_mm: _Optional[float] = ..., sdr: _Optional[_Iterable[float]] = ...) -> None: ...

class DetectionRow(_message.Message):
    __slots__ = ("name", "model", "unaided", "assisted", "changed", "took_model_point", "improved")
    NAME_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    UNAIDED_FIELD_NUMBER: _ClassVar[int]
    ASSISTED_FIELD_NUMBER: _ClassVar[int]
    CHANGED_FIELD_NUMBER: _ClassVar[int]
    TOOK_MODEL_POINT_FIELD_NUMBER: _ClassVar[int]
    IMPROVED_FIELD_NUMBER: _ClassVar[int]
    name: str
    model: Detection
    unaided: Detection
    assisted: Detection
    changed: int
    took_model_point: int
    improved: int
    def __init__(self, name: _Optional[str] = ..., model: _Optional[_Union[Detection, _Mapping]] = ..., unaided: _Optional[_Union[Detection, _Mapping]] = ..., assisted: _Optional[_Union[Detection, _Mapping]] = ..., changed: _Optional[int] = ..., took_model_point: _Optional[int] = ..., improved: _Optional[int] = ...) -> None: ...

class ClassificationRow(_message.Message):
    __slots__ = ("name", "model", "unaided", "assisted")
    NAME_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    UNAIDED_FIELD_NUMBER: _ClassVar[int]
    ASSISTED_FIELD_NUMBER: _ClassVar[int]
    name: str
    model: float
    unaided: float
    assisted: float
    def __init__(self, name: _Optional[str] = ..., model: _Optional[float] = ..., unaided: _Optional[float] = ..., assisted: _Optional[float] = ...) -> None: ...

class PairedTest(_message.Message):
    __slots__ = ("name", "difference", "t", "p")
    NAME_FIELD_NUMBER: _ClassVar[int]
    DIFFERENCE_FIELD_NUMBER: _ClassVar[int]
    T_FIELD_NUMBER: _ClassVar[int]
    P_FIELD_NUMBER: _ClassVar[int]
    name: str
    difference: float
    t: float
    p: float
    def __init__(self, name: _Optional[str] = ..., difference: _Optional[float] = ..., t: _Optional[float] = ..., p: _Optional[float] = ...) -> None: ...

class CreateExerciseRequest(_message.Message):
    __slots__ = ("case_id", "film_id", "title", "course", "landmark_codes")
    CASE_ID_FIELD_NUMBER: _ClassVar[int]
    FILM_ID_FIELD_NUMBER: _ClassVar[int]
    TITLE_FIELD_NUMBER: _ClassVar[int]
    COURSE_FIELD_NUMBER: _ClassVar[int]
    LANDMARK_CODES_FIELD_NUMBER: _ClassVar[int]
    case_id: str
    film_id: str
    title: str
    course: str
    landmark_codes: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, case_id: _Optional[str] = ..., film_id: _Optional[str] = ..., title: _Optional[str] = ..., course: _Optional[str] = ..., landmark_codes: _Optional[_Iterable[str]] = ...) -> None: ...

class ListExercisesRequest(_message.Message):
    __slots__ = ("page_size", "page_token")
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    page_size: int
    page_token: str
    def __init__(self, page_size: _Optional[int] = ..., page_token: _Optional[str] = ...) -> None: ...

class ListExercisesResponse(_message.Message):
    __slots__ = ("exercises", "next_page_token")
    EXERCISES_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    exercises: _containers.RepeatedCompositeFieldContainer[Exercise]
    next_page_token: str
    def __init__(self, exercises: _Optional[_Iterable[_Union[Exercise, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class GetAttemptRequest(_message.Message):
    __slots__ = ("exercise_id",)
    EXERCISE_ID_FIELD_NUMBER: _ClassVar[int]
    exercise_id: str
    def __init__(self, exercise_id: _Optional[str] = ...) -> None: ...

class GetExerciseImageRequest(_message.Message):
    __slots__ = ("exercise_id",)
    EXERCISE_ID_FIELD_NUMBER: _ClassVar[int]
    exercise_id: str
    def __init__(self, exercise_id: _Optional[str] = ...) -> None: ...

class SubmitTracingRequest(_message.Message):
    __slots__ = ("exercise_id", "stage", "landmarks")
    EXERCISE_ID_FIELD_NUMBER: _ClassVar[int]
    STAGE_FIELD_NUMBER: _ClassVar[int]
    LANDMARKS_FIELD_NUMBER: _ClassVar[int]
    exercise_id: str
    stage: Stage
    landmarks: _containers.RepeatedCompositeFieldContainer[_tracing_pb2.Landmark]
    def __init__(self, exercise_id: _Optional[str] = ..., stage: _Optional[_Union[Stage, str]] = ..., landmarks: _Optional[_Iterable[_Union[_tracing_pb2.Landmark, _Mapping]]] = ...) -> None: ...

class DeleteExerciseRequest(_message.Message):
    __slots__ = ("exercise_id",)
    EXERCISE_ID_FIELD_NUMBER: _ClassVar[int]
    exercise_id: str
    def __init__(self, exercise_id: _Optional[str] = ...) -> None: ...

class DeleteExerciseResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class GetCourseResultsRequest(_message.Message):
    __slots__ = ("course",)
    COURSE_FIELD_NUMBER: _ClassVar[int]
    course: str
    def __init__(self, course: _Optional[str] = ...) -> None: ...

class ExportCourseResultsRequest(_message.Message):
    __slots__ = ("course", "by_point")
    COURSE_FIELD_NUMBER: _ClassVar[int]
    BY_POINT_FIELD_NUMBER: _ClassVar[int]
    course: str
    by_point: bool
    def __init__(self, course: _Optional[str] = ..., by_point: _Optional[bool] = ...) -> None: ...

class DeleteAttemptRequest(_message.Message):
    __slots__ = ("exercise_id", "student_id")
    EXERCISE_ID_FIELD_NUMBER: _ClassVar[int]
    STUDENT_ID_FIELD_NUMBER: _ClassVar[int]
    exercise_id: str
    student_id: str
    def __init__(self, exercise_id: _Optional[str] = ..., student_id: _Optional[str] = ...) -> None: ...

class DeleteAttemptResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class ListPatientExercisesRequest(_message.Message):
    __slots__ = ("record_id",)
    RECORD_ID_FIELD_NUMBER: _ClassVar[int]
    record_id: str
    def __init__(self, record_id: _Optional[str] = ...) -> None: ...

class ListPatientExercisesResponse(_message.Message):
    __slots__ = ("exercises",)
    EXERCISES_FIELD_NUMBER: _ClassVar[int]
    exercises: _containers.RepeatedCompositeFieldContainer[PatientExercise]
    def __init__(self, exercises: _Optional[_Iterable[_Union[PatientExercise, _Mapping]]] = ...) -> None: ...

class PatientExercise(_message.Message):
    __slots__ = ("case_id", "image_id", "title", "course", "finished", "half_done")
    CASE_ID_FIELD_NUMBER: _ClassVar[int]
    IMAGE_ID_FIELD_NUMBER: _ClassVar[int]
    TITLE_FIELD_NUMBER: _ClassVar[int]
    COURSE_FIELD_NUMBER: _ClassVar[int]
    FINISHED_FIELD_NUMBER: _ClassVar[int]
    HALF_DONE_FIELD_NUMBER: _ClassVar[int]
    case_id: str
    image_id: str
    title: str
    course: str
    finished: int
    half_done: int
    def __init__(self, case_id: _Optional[str] = ..., image_id: _Optional[str] = ..., title: _Optional[str] = ..., course: _Optional[str] = ..., finished: _Optional[int] = ..., half_done: _Optional[int] = ...) -> None: ...
