from orthoscope.v1 import common_pb2 as _common_pb2
from orthoscope.v1 import extraction_pb2 as _extraction_pb2
from orthoscope.v1 import findings_pb2 as _findings_pb2
from orthoscope.v1 import growth_pb2 as _growth_pb2
from orthoscope.v1 import measurement_pb2 as _measurement_pb2
from orthoscope.v1 import reasoning_pb2 as _reasoning_pb2
from orthoscope.v1 import tracing_pb2 as _tracing_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class AnalysisOptions(_message.Message):
    __slots__ = ("mm_per_px", "magnification", "patient", "norm_set", "landmarks", "values", "findings", "diagnosis", "use_scale", "checked", "outlines", "removed_outlines", "cervical_stage")
    MM_PER_PX_FIELD_NUMBER: _ClassVar[int]
    MAGNIFICATION_FIELD_NUMBER: _ClassVar[int]
    PATIENT_FIELD_NUMBER: _ClassVar[int]
    NORM_SET_FIELD_NUMBER: _ClassVar[int]
    LANDMARKS_FIELD_NUMBER: _ClassVar[int]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    FINDINGS_FIELD_NUMBER: _ClassVar[int]
    DIAGNOSIS_FIELD_NUMBER: _ClassVar[int]
    USE_SCALE_FIELD_NUMBER: _ClassVar[int]
    CHECKED_FIELD_NUMBER: _ClassVar[int]
    OUTLINES_FIELD_NUMBER: _ClassVar[int]
    REMOVED_OUTLINES_FIELD_NUMBER: _ClassVar[int]
    CERVICAL_STAGE_FIELD_NUMBER: _ClassVar[int]
    mm_per_px: float
    magnification: float
    patient: _common_pb2.Patient
    norm_set: str
    landmarks: _containers.RepeatedCompositeFieldContainer[_tracing_pb2.Landmark]
    values: _containers.RepeatedCompositeFieldContainer[_measurement_pb2.MeasuredValue]
    findings: _findings_pb2.Findings
    diagnosis: _reasoning_pb2.DiagnosisOptions
    use_scale: _tracing_pb2.ScaleChoice
    checked: bool
    outlines: _containers.RepeatedCompositeFieldContainer[_tracing_pb2.Outline]
    removed_outlines: _containers.RepeatedScalarFieldContainer[str]
    cervical_stage: int
    def __init__(self, mm_per_px: _Optional[float] = ..., magnification: _Optional[float] = ..., patient: _Optional[_Union[_common_pb2.Patient, _Mapping]] = ..., norm_set: _Optional[str] = ..., landmarks: _Optional[_Iterable[_Union[_tracing_pb2.Landmark, _Mapping]]] = ..., values: _Optional[_Iterable[_Union[_measurement_pb2.MeasuredValue, _Mapping]]] = ..., findings: _Optional[_Union[_findings_pb2.Findings, _Mapping]] = ..., diagnosis: _Optional[_Union[_reasoning_pb2.DiagnosisOptions, _Mapping]] = ..., use_scale: _Optional[_Union[_tracing_pb2.ScaleChoice, str]] = ..., checked: _Optional[bool] = ..., outlines: _Optional[_Iterable[_Union[_tracing_pb2.Outline, _Mapping]]] = ..., removed_outlines: _Optional[_Iterable[str]] = ..., cervical_stage: _Optional[int] = ...) -> None: ...

class Analysis(_message.Message):
    __slots__ = ("landmarks", "measurements", "omitted", "calibration", "patient", "analyses", "norm_sets", "notices", "film", "model", "disclaimer", "missing", "diagnosis", "extraction", "profile", "outlines", "growth")
    LANDMARKS_FIELD_NUMBER: _ClassVar[int]
    MEASUREMENTS_FIELD_NUMBER: _ClassVar[int]
    OMITTED_FIELD_NUMBER: _ClassVar[int]
    CALIBRATION_FIELD_NUMBER: _ClassVar[int]
    PATIENT_FIELD_NUMBER: _ClassVar[int]
    ANALYSES_FIELD_NUMBER: _ClassVar[int]
    NORM_SETS_FIELD_NUMBER: _ClassVar[int]
    NOTICES_FIELD_NUMBER: _ClassVar[int]
    FILM_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    DISCLAIMER_FIELD_NUMBER: _ClassVar[int]
    MISSING_FIELD_NUMBER: _ClassVar[int]
    DIAGNOSIS_FIELD_NUMBER: _ClassVar[int]
    EXTRACTION_FIELD_NUMBER: _ClassVar[int]
    PROFILE_FIELD_NUMBER: _ClassVar[int]
    OUTLINES_FIELD_NUMBER: _ClassVar[int]
    GROWTH_FIELD_NUMBER: _ClassVar[int]
    landmarks: _containers.RepeatedCompositeFieldContainer[_tracing_pb2.Landmark]
    measurements: _containers.RepeatedCompositeFieldContainer[_measurement_pb2.Measurement]
    omitted: _containers.RepeatedCompositeFieldContainer[_measurement_pb2.Omission]
    calibration: _tracing_pb2.Calibration
    patient: _common_pb2.Patient
    analyses: _containers.RepeatedCompositeFieldContainer[_measurement_pb2.AnalysisDefinition]
    norm_sets: _containers.RepeatedCompositeFieldContainer[_measurement_pb2.NormSet]
    notices: _containers.RepeatedCompositeFieldContainer[_common_pb2.Notice]
    film: _tracing_pb2.Film
    model: _common_pb2.Model
    disclaimer: str
    missing: _containers.RepeatedCompositeFieldContainer[MissingPart]
    diagnosis: _reasoning_pb2.Diagnosis
    extraction: _extraction_pb2.Extraction
    profile: _containers.RepeatedCompositeFieldContainer[_tracing_pb2.Polyline]
    outlines: _containers.RepeatedCompositeFieldContainer[_tracing_pb2.Outline]
    growth: _growth_pb2.Growth
    def __init__(self, landmarks: _Optional[_Iterable[_Union[_tracing_pb2.Landmark, _Mapping]]] = ..., measurements: _Optional[_Iterable[_Union[_measurement_pb2.Measurement, _Mapping]]] = ..., omitted: _Optional[_Iterable[_Union[_measurement_pb2.Omission, _Mapping]]] = ..., calibration: _Optional[_Union[_tracing_pb2.Calibration, _Mapping]] = ..., patient: _Optional[_Union[_common_pb2.Patient, _Mapping]] = ..., analyses: _Optional[_Iterable[_Union[_measurement_pb2.AnalysisDefinition, _Mapping]]] = ..., norm_sets: _Optional[_Iterable[_Union[_measurement_pb2.NormSet, _Mapping]]] = ..., notices: _Optional[_Iterable[_Union[_common_pb2.Notice, _Mapping]]] = ..., film: _Optional[_Union[_tracing_pb2.Film, _Mapping]] = ..., model: _Optional[_Union[_common_pb2.Model, _Mapping]] = ..., disclaimer: _Optional[str] = ..., missing: _Optional[_Iterable[_Union[MissingPart, _Mapping]]] = ..., diagnosis: _Optional[_Union[_reasoning_pb2.Diagnosis, _Mapping]] = ..., extraction: _Optional[_Union[_extraction_pb2.Extraction, _Mapping]] = ..., profile: _Optional[_Iterable[_Union[_tracing_pb2.Polyline, _Mapping]]] = ..., outlines: _Optional[_Iterable[_Union[_tracing_pb2.Outline, _Mapping]]] = ..., growth: _Optional[_Union[_growth_pb2.Growth, _Mapping]] = ...) -> None: ...

class MissingPart(_message.Message):
    __slots__ = ("service", "message")
    SERVICE_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    service: str
    message: str
    def __init__(self, service: _Optional[str] = ..., message: _Optional[str] = ...) -> None: ...
