from orthoscope.v1 import common_pb2 as _common_pb2
from orthoscope.v1 import findings_pb2 as _findings_pb2
from orthoscope.v1 import measurement_pb2 as _measurement_pb2
from orthoscope.v1 import route_pb2 as _route_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class ExtractionStatus(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    EXTRACTION_STATUS_UNSPECIFIED: _ClassVar[ExtractionStatus]
    EXTRACTION_STATUS_PLANNED: _ClassVar[ExtractionStatus]
    EXTRACTION_STATUS_NEEDS_FINDINGS: _ClassVar[ExtractionStatus]
    EXTRACTION_STATUS_DECLINED: _ClassVar[ExtractionStatus]

class ExtractionBasis(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    EXTRACTION_BASIS_UNSPECIFIED: _ClassVar[ExtractionBasis]
    EXTRACTION_BASIS_GUIDELINE: _ClassVar[ExtractionBasis]
    EXTRACTION_BASIS_TRAINED_MODEL: _ClassVar[ExtractionBasis]
    EXTRACTION_BASIS_CLINICIAN: _ClassVar[ExtractionBasis]
EXTRACTION_STATUS_UNSPECIFIED: ExtractionStatus
EXTRACTION_STATUS_PLANNED: ExtractionStatus
EXTRACTION_STATUS_NEEDS_FINDINGS: ExtractionStatus
EXTRACTION_STATUS_DECLINED: ExtractionStatus
EXTRACTION_BASIS_UNSPECIFIED: ExtractionBasis
EXTRACTION_BASIS_GUIDELINE: ExtractionBasis
EXTRACTION_BASIS_TRAINED_MODEL: ExtractionBasis
EXTRACTION_BASIS_CLINICIAN: ExtractionBasis

class PlanExtractionRequest(_message.Message):
    __slots__ = ("measurements", "findings", "patient")
    MEASUREMENTS_FIELD_NUMBER: _ClassVar[int]
    FINDINGS_FIELD_NUMBER: _ClassVar[int]
    PATIENT_FIELD_NUMBER: _ClassVar[int]
    measurements: _containers.RepeatedCompositeFieldContainer[_measurement_pb2.Measurement]
    findings: _findings_pb2.Findings
    patient: _common_pb2.Patient
    def __init__(self, measurements: _Optional[_Iterable[_Union[_measurement_pb2.Measurement, _Mapping]]] = ..., findings: _Optional[_Union[_findings_pb2.Findings, _Mapping]] = ..., patient: _Optional[_Union[_common_pb2.Patient, _Mapping]] = ...) -> None: ...

class Extraction(_message.Message):
    __slots__ = ("status", "reason", "primary", "alternate", "basis", "borderline", "tipping_points", "upper", "lower", "allowance", "allowance_mm", "guideline", "model", "extraction_probability", "features", "notices", "disclaimer", "clinician")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    PRIMARY_FIELD_NUMBER: _ClassVar[int]
    ALTERNATE_FIELD_NUMBER: _ClassVar[int]
    BASIS_FIELD_NUMBER: _ClassVar[int]
    BORDERLINE_FIELD_NUMBER: _ClassVar[int]
    TIPPING_POINTS_FIELD_NUMBER: _ClassVar[int]
    UPPER_FIELD_NUMBER: _ClassVar[int]
    LOWER_FIELD_NUMBER: _ClassVar[int]
    ALLOWANCE_FIELD_NUMBER: _ClassVar[int]
    ALLOWANCE_MM_FIELD_NUMBER: _ClassVar[int]
    GUIDELINE_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    EXTRACTION_PROBABILITY_FIELD_NUMBER: _ClassVar[int]
    FEATURES_FIELD_NUMBER: _ClassVar[int]
    NOTICES_FIELD_NUMBER: _ClassVar[int]
    DISCLAIMER_FIELD_NUMBER: _ClassVar[int]
    CLINICIAN_FIELD_NUMBER: _ClassVar[int]
    status: ExtractionStatus
    reason: str
    primary: Plan
    alternate: Plan
    basis: ExtractionBasis
    borderline: bool
    tipping_points: _containers.RepeatedScalarFieldContainer[str]
    upper: ArchSpace
    lower: ArchSpace
    allowance: _containers.RepeatedCompositeFieldContainer[SpaceItem]
    allowance_mm: float
    guideline: Plan
    model: _common_pb2.Model
    extraction_probability: float
    features: _containers.RepeatedCompositeFieldContainer[_measurement_pb2.MeasuredValue]
    notices: _containers.RepeatedCompositeFieldContainer[_common_pb2.Notice]
    disclaimer: str
    clinician: _common_pb2.Clinician
    def __init__(self, status: _Optional[_Union[ExtractionStatus, str]] = ..., reason: _Optional[str] = ..., primary: _Optional[_Union[Plan, _Mapping]] = ..., alternate: _Optional[_Union[Plan, _Mapping]] = ..., basis: _Optional[_Union[ExtractionBasis, str]] = ..., borderline: _Optional[bool] = ..., tipping_points: _Optional[_Iterable[str]] = ..., upper: _Optional[_Union[ArchSpace, _Mapping]] = ..., lower: _Optional[_Union[ArchSpace, _Mapping]] = ..., allowance: _Optional[_Iterable[_Union[SpaceItem, _Mapping]]] = ..., allowance_mm: _Optional[float] = ..., guideline: _Optional[_Union[Plan, _Mapping]] = ..., model: _Optional[_Union[_common_pb2.Model, _Mapping]] = ..., extraction_probability: _Optional[float] = ..., features: _Optional[_Iterable[_Union[_measurement_pb2.MeasuredValue, _Mapping]]] = ..., notices: _Optional[_Iterable[_Union[_common_pb2.Notice, _Mapping]]] = ..., disclaimer: _Optional[str] = ..., clinician: _Optional[_Union[_common_pb2.Clinician, _Mapping]] = ...) -> None: ...

class Plan(_message.Message):
    __slots__ = ("teeth", "name", "reason", "probability")
    TEETH_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    PROBABILITY_FIELD_NUMBER: _ClassVar[int]
    teeth: _containers.RepeatedScalarFieldContainer[int]
    name: str
    reason: str
    probability: float
    def __init__(self, teeth: _Optional[_Iterable[int]] = ..., name: _Optional[str] = ..., reason: _Optional[str] = ..., probability: _Optional[float] = ...) -> None: ...

class ArchSpace(_message.Message):
    __slots__ = ("items", "needed_mm", "right_mm", "left_mm")
    ITEMS_FIELD_NUMBER: _ClassVar[int]
    NEEDED_MM_FIELD_NUMBER: _ClassVar[int]
    RIGHT_MM_FIELD_NUMBER: _ClassVar[int]
    LEFT_MM_FIELD_NUMBER: _ClassVar[int]
    items: _containers.RepeatedCompositeFieldContainer[SpaceItem]
    needed_mm: float
    right_mm: float
    left_mm: float
    def __init__(self, items: _Optional[_Iterable[_Union[SpaceItem, _Mapping]]] = ..., needed_mm: _Optional[float] = ..., right_mm: _Optional[float] = ..., left_mm: _Optional[float] = ...) -> None: ...

class SpaceItem(_message.Message):
    __slots__ = ("name", "mm", "reason")
    NAME_FIELD_NUMBER: _ClassVar[int]
    MM_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    name: str
    mm: float
    reason: str
    def __init__(self, name: _Optional[str] = ..., mm: _Optional[float] = ..., reason: _Optional[str] = ...) -> None: ...
