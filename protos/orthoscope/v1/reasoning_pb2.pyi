from orthoscope.v1 import common_pb2 as _common_pb2
from orthoscope.v1 import measurement_pb2 as _measurement_pb2
from orthoscope.v1 import route_pb2 as _route_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Mandible(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    MANDIBLE_UNSPECIFIED: _ClassVar[Mandible]
    MANDIBLE_RETROGNATHIC: _ClassVar[Mandible]
    MANDIBLE_NORMAL: _ClassVar[Mandible]
    MANDIBLE_PROGNATHIC: _ClassVar[Mandible]

class DiagnosisBasis(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    DIAGNOSIS_BASIS_UNSPECIFIED: _ClassVar[DiagnosisBasis]
    DIAGNOSIS_BASIS_CLASSIFIER: _ClassVar[DiagnosisBasis]
    DIAGNOSIS_BASIS_LANGUAGE_MODEL: _ClassVar[DiagnosisBasis]
    DIAGNOSIS_BASIS_CLINICIAN: _ClassVar[DiagnosisBasis]
MANDIBLE_UNSPECIFIED: Mandible
MANDIBLE_RETROGNATHIC: Mandible
MANDIBLE_NORMAL: Mandible
MANDIBLE_PROGNATHIC: Mandible
DIAGNOSIS_BASIS_UNSPECIFIED: DiagnosisBasis
DIAGNOSIS_BASIS_CLASSIFIER: DiagnosisBasis
DIAGNOSIS_BASIS_LANGUAGE_MODEL: DiagnosisBasis
DIAGNOSIS_BASIS_CLINICIAN: DiagnosisBasis

class DiagnosisOptions(_message.Message):
    __slots__ = ("cohort", "classifier_only", "segments", "numeric", "examples", "remembered_only")
    COHORT_FIELD_NUMBER: _ClassVar[int]
    CLASSIFIER_ONLY_FIELD_NUMBER: _ClassVar[int]
    SEGMENTS_FIELD_NUMBER: _ClassVar[int]
    NUMERIC_FIELD_NUMBER: _ClassVar[int]
    EXAMPLES_FIELD_NUMBER: _ClassVar[int]
    REMEMBERED_ONLY_FIELD_NUMBER: _ClassVar[int]
    cohort: str
    classifier_only: bool
    segments: int
    numeric: bool
    examples: int
    remembered_only: bool
    def __init__(self, cohort: _Optional[str] = ..., classifier_only: _Optional[bool] = ..., segments: _Optional[int] = ..., numeric: _Optional[bool] = ..., examples: _Optional[int] = ..., remembered_only: _Optional[bool] = ...) -> None: ...

class DiagnoseRequest(_message.Message):
    __slots__ = ("measurements", "patient", "options", "earlier")
    MEASUREMENTS_FIELD_NUMBER: _ClassVar[int]
    PATIENT_FIELD_NUMBER: _ClassVar[int]
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    EARLIER_FIELD_NUMBER: _ClassVar[int]
    measurements: _containers.RepeatedCompositeFieldContainer[_measurement_pb2.Measurement]
    patient: _common_pb2.Patient
    options: DiagnosisOptions
    earlier: _containers.RepeatedCompositeFieldContainer[Diagnosis]
    def __init__(self, measurements: _Optional[_Iterable[_Union[_measurement_pb2.Measurement, _Mapping]]] = ..., patient: _Optional[_Union[_common_pb2.Patient, _Mapping]] = ..., options: _Optional[_Union[DiagnosisOptions, _Mapping]] = ..., earlier: _Optional[_Iterable[_Union[Diagnosis, _Mapping]]] = ...) -> None: ...

class StreamDiagnosisRequest(_message.Message):
    __slots__ = ("measurements", "patient", "options")
    MEASUREMENTS_FIELD_NUMBER: _ClassVar[int]
    PATIENT_FIELD_NUMBER: _ClassVar[int]
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    measurements: _containers.RepeatedCompositeFieldContainer[_measurement_pb2.Measurement]
    patient: _common_pb2.Patient
    options: DiagnosisOptions
    def __init__(self, measurements: _Optional[_Iterable[_Union[_measurement_pb2.Measurement, _Mapping]]] = ..., patient: _Optional[_Union[_common_pb2.Patient, _Mapping]] = ..., options: _Optional[_Union[DiagnosisOptions, _Mapping]] = ...) -> None: ...

class DiagnosisEvent(_message.Message):
    __slots__ = ("step", "diagnosis")
    STEP_FIELD_NUMBER: _ClassVar[int]
    DIAGNOSIS_FIELD_NUMBER: _ClassVar[int]
    step: Step
    diagnosis: Diagnosis
    def __init__(self, step: _Optional[_Union[Step, _Mapping]] = ..., diagnosis: _Optional[_Union[Diagnosis, _Mapping]] = ...) -> None: ...

class Diagnosis(_message.Message):
    __slots__ = ("mandible", "basis", "evidence", "left_out", "classifier", "language_model", "summary", "cohort", "notices", "disclaimer", "clinician")
    MANDIBLE_FIELD_NUMBER: _ClassVar[int]
    BASIS_FIELD_NUMBER: _ClassVar[int]
    EVIDENCE_FIELD_NUMBER: _ClassVar[int]
    LEFT_OUT_FIELD_NUMBER: _ClassVar[int]
    CLASSIFIER_FIELD_NUMBER: _ClassVar[int]
    LANGUAGE_MODEL_FIELD_NUMBER: _ClassVar[int]
    SUMMARY_FIELD_NUMBER: _ClassVar[int]
    COHORT_FIELD_NUMBER: _ClassVar[int]
    NOTICES_FIELD_NUMBER: _ClassVar[int]
    DISCLAIMER_FIELD_NUMBER: _ClassVar[int]
    CLINICIAN_FIELD_NUMBER: _ClassVar[int]
    mandible: Mandible
    basis: DiagnosisBasis
    evidence: _containers.RepeatedCompositeFieldContainer[Evidence]
    left_out: _containers.RepeatedCompositeFieldContainer[_measurement_pb2.Omission]
    classifier: Opinion
    language_model: Opinion
    summary: _containers.RepeatedCompositeFieldContainer[Statement]
    cohort: str
    notices: _containers.RepeatedCompositeFieldContainer[_common_pb2.Notice]
    disclaimer: str
    clinician: _common_pb2.Clinician
    def __init__(self, mandible: _Optional[_Union[Mandible, str]] = ..., basis: _Optional[_Union[DiagnosisBasis, str]] = ..., evidence: _Optional[_Iterable[_Union[Evidence, _Mapping]]] = ..., left_out: _Optional[_Iterable[_Union[_measurement_pb2.Omission, _Mapping]]] = ..., classifier: _Optional[_Union[Opinion, _Mapping]] = ..., language_model: _Optional[_Union[Opinion, _Mapping]] = ..., summary: _Optional[_Iterable[_Union[Statement, _Mapping]]] = ..., cohort: _Optional[str] = ..., notices: _Optional[_Iterable[_Union[_common_pb2.Notice, _Mapping]]] = ..., disclaimer: _Optional[str] = ..., clinician: _Optional[_Union[_common_pb2.Clinician, _Mapping]] = ...) -> None: ...

class Evidence(_message.Message):
    __slots__ = ("code", "value", "unit", "mean", "sd", "source", "z_score", "words")
    CODE_FIELD_NUMBER: _ClassVar[int]
    VALUE_FIELD_NUMBER: _ClassVar[int]
    UNIT_FIELD_NUMBER: _ClassVar[int]
    MEAN_FIELD_NUMBER: _ClassVar[int]
    SD_FIELD_NUMBER: _ClassVar[int]
    SOURCE_FIELD_NUMBER: _ClassVar[int]
    Z_SCORE_FIELD_NUMBER: _ClassVar[int]
    WORDS_FIELD_NUMBER: _ClassVar[int]
    code: str
    value: float
    unit: str
    mean: float
    sd: float
    source: str
    z_score: float
    words: str
    def __init__(self, code: _Optional[str] = ..., value: _Optional[float] = ..., unit: _Optional[str] = ..., mean: _Optional[float] = ..., sd: _Optional[float] = ..., source: _Optional[str] = ..., z_score: _Optional[float] = ..., words: _Optional[str] = ...) -> None: ...

class Opinion(_message.Message):
    __slots__ = ("mandible", "model", "probabilities", "steps")
    MANDIBLE_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    PROBABILITIES_FIELD_NUMBER: _ClassVar[int]
    STEPS_FIELD_NUMBER: _ClassVar[int]
    mandible: Mandible
    model: _common_pb2.Model
    probabilities: _containers.RepeatedCompositeFieldContainer[MandibleProbability]
    steps: _containers.RepeatedCompositeFieldContainer[Step]
    def __init__(self, mandible: _Optional[_Union[Mandible, str]] = ..., model: _Optional[_Union[_common_pb2.Model, _Mapping]] = ..., probabilities: _Optional[_Iterable[_Union[MandibleProbability, _Mapping]]] = ..., steps: _Optional[_Iterable[_Union[Step, _Mapping]]] = ...) -> None: ...

class MandibleProbability(_message.Message):
    __slots__ = ("mandible", "probability")
    MANDIBLE_FIELD_NUMBER: _ClassVar[int]
    PROBABILITY_FIELD_NUMBER: _ClassVar[int]
    mandible: Mandible
    probability: float
    def __init__(self, mandible: _Optional[_Union[Mandible, str]] = ..., probability: _Optional[float] = ...) -> None: ...

class Step(_message.Message):
    __slots__ = ("topic", "text", "withheld_reason")
    TOPIC_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    WITHHELD_REASON_FIELD_NUMBER: _ClassVar[int]
    topic: str
    text: str
    withheld_reason: str
    def __init__(self, topic: _Optional[str] = ..., text: _Optional[str] = ..., withheld_reason: _Optional[str] = ...) -> None: ...

class Statement(_message.Message):
    __slots__ = ("topic", "text", "measurement_codes")
    TOPIC_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    MEASUREMENT_CODES_FIELD_NUMBER: _ClassVar[int]
    topic: str
    text: str
    measurement_codes: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, topic: _Optional[str] = ..., text: _Optional[str] = ..., measurement_codes: _Optional[_Iterable[str]] = ...) -> None: ...
