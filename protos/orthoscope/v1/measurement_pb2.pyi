from orthoscope.v1 import common_pb2 as _common_pb2
from orthoscope.v1 import route_pb2 as _route_pb2
from orthoscope.v1 import tracing_pb2 as _tracing_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Registration(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    REGISTRATION_UNSPECIFIED: _ClassVar[Registration]
    REGISTRATION_CRANIAL_BASE: _ClassVar[Registration]
    REGISTRATION_MAXILLA: _ClassVar[Registration]
    REGISTRATION_MANDIBLE: _ClassVar[Registration]

class SpreadKind(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    SPREAD_KIND_UNSPECIFIED: _ClassVar[SpreadKind]
    SPREAD_KIND_SD: _ClassVar[SpreadKind]
    SPREAD_KIND_TOLERANCE: _ClassVar[SpreadKind]

class NormStatus(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    NORM_STATUS_UNSPECIFIED: _ClassVar[NormStatus]
    NORM_STATUS_SECOND_HAND: _ClassVar[NormStatus]
    NORM_STATUS_UNVERIFIED: _ClassVar[NormStatus]
    NORM_STATUS_CLINIC: _ClassVar[NormStatus]
REGISTRATION_UNSPECIFIED: Registration
REGISTRATION_CRANIAL_BASE: Registration
REGISTRATION_MAXILLA: Registration
REGISTRATION_MANDIBLE: Registration
SPREAD_KIND_UNSPECIFIED: SpreadKind
SPREAD_KIND_SD: SpreadKind
SPREAD_KIND_TOLERANCE: SpreadKind
NORM_STATUS_UNSPECIFIED: NormStatus
NORM_STATUS_SECOND_HAND: NormStatus
NORM_STATUS_UNVERIFIED: NormStatus
NORM_STATUS_CLINIC: NormStatus

class MeasureRequest(_message.Message):
    __slots__ = ("landmarks", "calibration", "patient", "norm_set", "values", "codes", "draw", "checked")
    LANDMARKS_FIELD_NUMBER: _ClassVar[int]
    CALIBRATION_FIELD_NUMBER: _ClassVar[int]
    PATIENT_FIELD_NUMBER: _ClassVar[int]
    NORM_SET_FIELD_NUMBER: _ClassVar[int]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    CODES_FIELD_NUMBER: _ClassVar[int]
    DRAW_FIELD_NUMBER: _ClassVar[int]
    CHECKED_FIELD_NUMBER: _ClassVar[int]
    landmarks: _containers.RepeatedCompositeFieldContainer[_tracing_pb2.Landmark]
    calibration: _tracing_pb2.Calibration
    patient: _common_pb2.Patient
    norm_set: str
    values: _containers.RepeatedCompositeFieldContainer[MeasuredValue]
    codes: _containers.RepeatedScalarFieldContainer[str]
    draw: str
    checked: bool
    def __init__(self, landmarks: _Optional[_Iterable[_Union[_tracing_pb2.Landmark, _Mapping]]] = ..., calibration: _Optional[_Union[_tracing_pb2.Calibration, _Mapping]] = ..., patient: _Optional[_Union[_common_pb2.Patient, _Mapping]] = ..., norm_set: _Optional[str] = ..., values: _Optional[_Iterable[_Union[MeasuredValue, _Mapping]]] = ..., codes: _Optional[_Iterable[str]] = ..., draw: _Optional[str] = ..., checked: _Optional[bool] = ...) -> None: ...

class MeasuredValue(_message.Message):
    __slots__ = ("code", "value")
    CODE_FIELD_NUMBER: _ClassVar[int]
    VALUE_FIELD_NUMBER: _ClassVar[int]
    code: str
    value: float
    def __init__(self, code: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...

class MeasureResponse(_message.Message):
    __slots__ = ("measurements", "omitted", "calibration", "analyses", "norm_sets", "notices", "figure")
    MEASUREMENTS_FIELD_NUMBER: _ClassVar[int]
    OMITTED_FIELD_NUMBER: _ClassVar[int]
    CALIBRATION_FIELD_NUMBER: _ClassVar[int]
    ANALYSES_FIELD_NUMBER: _ClassVar[int]
    NORM_SETS_FIELD_NUMBER: _ClassVar[int]
    NOTICES_FIELD_NUMBER: _ClassVar[int]
    FIGURE_FIELD_NUMBER: _ClassVar[int]
    measurements: _containers.RepeatedCompositeFieldContainer[Measurement]
    omitted: _containers.RepeatedCompositeFieldContainer[Omission]
    calibration: _tracing_pb2.Calibration
    analyses: _containers.RepeatedCompositeFieldContainer[AnalysisDefinition]
    norm_sets: _containers.RepeatedCompositeFieldContainer[NormSet]
    notices: _containers.RepeatedCompositeFieldContainer[_common_pb2.Notice]
    figure: _containers.RepeatedCompositeFieldContainer[Stroke]
    def __init__(self, measurements: _Optional[_Iterable[_Union[Measurement, _Mapping]]] = ..., omitted: _Optional[_Iterable[_Union[Omission, _Mapping]]] = ..., calibration: _Optional[_Union[_tracing_pb2.Calibration, _Mapping]] = ..., analyses: _Optional[_Iterable[_Union[AnalysisDefinition, _Mapping]]] = ..., norm_sets: _Optional[_Iterable[_Union[NormSet, _Mapping]]] = ..., notices: _Optional[_Iterable[_Union[_common_pb2.Notice, _Mapping]]] = ..., figure: _Optional[_Iterable[_Union[Stroke, _Mapping]]] = ...) -> None: ...

class Stroke(_message.Message):
    __slots__ = ("x1_px", "y1_px", "x2_px", "y2_px", "continuation")
    X1_PX_FIELD_NUMBER: _ClassVar[int]
    Y1_PX_FIELD_NUMBER: _ClassVar[int]
    X2_PX_FIELD_NUMBER: _ClassVar[int]
    Y2_PX_FIELD_NUMBER: _ClassVar[int]
    CONTINUATION_FIELD_NUMBER: _ClassVar[int]
    x1_px: float
    y1_px: float
    x2_px: float
    y2_px: float
    continuation: bool
    def __init__(self, x1_px: _Optional[float] = ..., y1_px: _Optional[float] = ..., x2_px: _Optional[float] = ..., y2_px: _Optional[float] = ..., continuation: _Optional[bool] = ...) -> None: ...

class SuperimposeRequest(_message.Message):
    __slots__ = ("before", "after", "registration", "before_date", "after_date", "same_patient")
    BEFORE_FIELD_NUMBER: _ClassVar[int]
    AFTER_FIELD_NUMBER: _ClassVar[int]
    REGISTRATION_FIELD_NUMBER: _ClassVar[int]
    BEFORE_DATE_FIELD_NUMBER: _ClassVar[int]
    AFTER_DATE_FIELD_NUMBER: _ClassVar[int]
    SAME_PATIENT_FIELD_NUMBER: _ClassVar[int]
    before: MeasureRequest
    after: MeasureRequest
    registration: Registration
    before_date: str
    after_date: str
    same_patient: bool
    def __init__(self, before: _Optional[_Union[MeasureRequest, _Mapping]] = ..., after: _Optional[_Union[MeasureRequest, _Mapping]] = ..., registration: _Optional[_Union[Registration, str]] = ..., before_date: _Optional[str] = ..., after_date: _Optional[str] = ..., same_patient: _Optional[bool] = ...) -> None: ...

class Superimposition(_message.Message):
    __slots__ = ("registration", "after_to_before", "shifts", "changes", "notices", "disclaimer")
    REGISTRATION_FIELD_NUMBER: _ClassVar[int]
    AFTER_TO_BEFORE_FIELD_NUMBER: _ClassVar[int]
    SHIFTS_FIELD_NUMBER: _ClassVar[int]
    CHANGES_FIELD_NUMBER: _ClassVar[int]
    NOTICES_FIELD_NUMBER: _ClassVar[int]
    DISCLAIMER_FIELD_NUMBER: _ClassVar[int]
    registration: Registration
    after_to_before: _containers.RepeatedScalarFieldContainer[float]
    shifts: _containers.RepeatedCompositeFieldContainer[Shift]
    changes: _containers.RepeatedCompositeFieldContainer[Change]
    notices: _containers.RepeatedCompositeFieldContainer[_common_pb2.Notice]
    disclaimer: str
    def __init__(self, registration: _Optional[_Union[Registration, str]] = ..., after_to_before: _Optional[_Iterable[float]] = ..., shifts: _Optional[_Iterable[_Union[Shift, _Mapping]]] = ..., changes: _Optional[_Iterable[_Union[Change, _Mapping]]] = ..., notices: _Optional[_Iterable[_Union[_common_pb2.Notice, _Mapping]]] = ..., disclaimer: _Optional[str] = ...) -> None: ...

class Shift(_message.Message):
    __slots__ = ("code", "forward_mm", "down_mm")
    CODE_FIELD_NUMBER: _ClassVar[int]
    FORWARD_MM_FIELD_NUMBER: _ClassVar[int]
    DOWN_MM_FIELD_NUMBER: _ClassVar[int]
    code: str
    forward_mm: float
    down_mm: float
    def __init__(self, code: _Optional[str] = ..., forward_mm: _Optional[float] = ..., down_mm: _Optional[float] = ...) -> None: ...

class Change(_message.Message):
    __slots__ = ("code", "name", "unit", "before", "after", "change", "margin95")
    CODE_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    UNIT_FIELD_NUMBER: _ClassVar[int]
    BEFORE_FIELD_NUMBER: _ClassVar[int]
    AFTER_FIELD_NUMBER: _ClassVar[int]
    CHANGE_FIELD_NUMBER: _ClassVar[int]
    MARGIN95_FIELD_NUMBER: _ClassVar[int]
    code: str
    name: str
    unit: str
    before: float
    after: float
    change: float
    margin95: float
    def __init__(self, code: _Optional[str] = ..., name: _Optional[str] = ..., unit: _Optional[str] = ..., before: _Optional[float] = ..., after: _Optional[float] = ..., change: _Optional[float] = ..., margin95: _Optional[float] = ...) -> None: ...

class Measurement(_message.Message):
    __slots__ = ("code", "name", "value", "unit", "interval95", "norm", "z_score", "category", "borderline", "reading", "note", "doubtful_landmarks", "unreliable", "enlargement_unknown")
    CODE_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    VALUE_FIELD_NUMBER: _ClassVar[int]
    UNIT_FIELD_NUMBER: _ClassVar[int]
    INTERVAL95_FIELD_NUMBER: _ClassVar[int]
    NORM_FIELD_NUMBER: _ClassVar[int]
    Z_SCORE_FIELD_NUMBER: _ClassVar[int]
    CATEGORY_FIELD_NUMBER: _ClassVar[int]
    BORDERLINE_FIELD_NUMBER: _ClassVar[int]
    READING_FIELD_NUMBER: _ClassVar[int]
    NOTE_FIELD_NUMBER: _ClassVar[int]
    DOUBTFUL_LANDMARKS_FIELD_NUMBER: _ClassVar[int]
    UNRELIABLE_FIELD_NUMBER: _ClassVar[int]
    ENLARGEMENT_UNKNOWN_FIELD_NUMBER: _ClassVar[int]
    code: str
    name: str
    value: float
    unit: str
    interval95: Interval
    norm: Norm
    z_score: float
    category: str
    borderline: bool
    reading: str
    note: str
    doubtful_landmarks: _containers.RepeatedScalarFieldContainer[str]
    unreliable: bool
    enlargement_unknown: bool
    def __init__(self, code: _Optional[str] = ..., name: _Optional[str] = ..., value: _Optional[float] = ..., unit: _Optional[str] = ..., interval95: _Optional[_Union[Interval, _Mapping]] = ..., norm: _Optional[_Union[Norm, _Mapping]] = ..., z_score: _Optional[float] = ..., category: _Optional[str] = ..., borderline: _Optional[bool] = ..., reading: _Optional[str] = ..., note: _Optional[str] = ..., doubtful_landmarks: _Optional[_Iterable[str]] = ..., unreliable: _Optional[bool] = ..., enlargement_unknown: _Optional[bool] = ...) -> None: ...

class Interval(_message.Message):
    __slots__ = ("low", "high")
    LOW_FIELD_NUMBER: _ClassVar[int]
    HIGH_FIELD_NUMBER: _ClassVar[int]
    low: float
    high: float
    def __init__(self, low: _Optional[float] = ..., high: _Optional[float] = ...) -> None: ...

class Norm(_message.Message):
    __slots__ = ("mean", "spread", "spread_kind", "norm_set", "status")
    MEAN_FIELD_NUMBER: _ClassVar[int]
    SPREAD_FIELD_NUMBER: _ClassVar[int]
    SPREAD_KIND_FIELD_NUMBER: _ClassVar[int]
    NORM_SET_FIELD_NUMBER: _ClassVar[int]
    STATUS_FIELD_NUMBER: _ClassVar[int]
    mean: float
    spread: float
    spread_kind: SpreadKind
    norm_set: str
    status: NormStatus
    def __init__(self, mean: _Optional[float] = ..., spread: _Optional[float] = ..., spread_kind: _Optional[_Union[SpreadKind, str]] = ..., norm_set: _Optional[str] = ..., status: _Optional[_Union[NormStatus, str]] = ...) -> None: ...

class NormSet(_message.Message):
    __slots__ = ("code", "citation", "population", "enlargement")
    CODE_FIELD_NUMBER: _ClassVar[int]
    CITATION_FIELD_NUMBER: _ClassVar[int]
    POPULATION_FIELD_NUMBER: _ClassVar[int]
    ENLARGEMENT_FIELD_NUMBER: _ClassVar[int]
    code: str
    citation: str
    population: str
    enlargement: float
    def __init__(self, code: _Optional[str] = ..., citation: _Optional[str] = ..., population: _Optional[str] = ..., enlargement: _Optional[float] = ...) -> None: ...

class Omission(_message.Message):
    __slots__ = ("code", "name", "reason", "missing_landmarks")
    CODE_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    MISSING_LANDMARKS_FIELD_NUMBER: _ClassVar[int]
    code: str
    name: str
    reason: str
    missing_landmarks: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, code: _Optional[str] = ..., name: _Optional[str] = ..., reason: _Optional[str] = ..., missing_landmarks: _Optional[_Iterable[str]] = ...) -> None: ...

class AnalysisDefinition(_message.Message):
    __slots__ = ("code", "name", "measurement_codes")
    CODE_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    MEASUREMENT_CODES_FIELD_NUMBER: _ClassVar[int]
    code: str
    name: str
    measurement_codes: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, code: _Optional[str] = ..., name: _Optional[str] = ..., measurement_codes: _Optional[_Iterable[str]] = ...) -> None: ...

class LandmarkDefinition(_message.Message):
    __slots__ = ("code", "name", "definition", "aliases")
    CODE_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    DEFINITION_FIELD_NUMBER: _ClassVar[int]
    ALIASES_FIELD_NUMBER: _ClassVar[int]
    code: str
    name: str
    definition: str
    aliases: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, code: _Optional[str] = ..., name: _Optional[str] = ..., definition: _Optional[str] = ..., aliases: _Optional[_Iterable[str]] = ...) -> None: ...

class OutlineDefinition(_message.Message):
    __slots__ = ("code", "name", "definition", "tissue", "closed", "landmark_codes")
    CODE_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    DEFINITION_FIELD_NUMBER: _ClassVar[int]
    TISSUE_FIELD_NUMBER: _ClassVar[int]
    CLOSED_FIELD_NUMBER: _ClassVar[int]
    LANDMARK_CODES_FIELD_NUMBER: _ClassVar[int]
    code: str
    name: str
    definition: str
    tissue: str
    closed: bool
    landmark_codes: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, code: _Optional[str] = ..., name: _Optional[str] = ..., definition: _Optional[str] = ..., tissue: _Optional[str] = ..., closed: _Optional[bool] = ..., landmark_codes: _Optional[_Iterable[str]] = ...) -> None: ...

class MeasurementDefinition(_message.Message):
    __slots__ = ("code", "name", "unit", "definition", "formula", "landmark_codes", "possible")
    CODE_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    UNIT_FIELD_NUMBER: _ClassVar[int]
    DEFINITION_FIELD_NUMBER: _ClassVar[int]
    FORMULA_FIELD_NUMBER: _ClassVar[int]
    LANDMARK_CODES_FIELD_NUMBER: _ClassVar[int]
    POSSIBLE_FIELD_NUMBER: _ClassVar[int]
    code: str
    name: str
    unit: str
    definition: str
    formula: str
    landmark_codes: _containers.RepeatedScalarFieldContainer[str]
    possible: Interval
    def __init__(self, code: _Optional[str] = ..., name: _Optional[str] = ..., unit: _Optional[str] = ..., definition: _Optional[str] = ..., formula: _Optional[str] = ..., landmark_codes: _Optional[_Iterable[str]] = ..., possible: _Optional[_Union[Interval, _Mapping]] = ...) -> None: ...

class TracingLine(_message.Message):
    __slots__ = ("group", "start", "end", "before", "after")
    GROUP_FIELD_NUMBER: _ClassVar[int]
    START_FIELD_NUMBER: _ClassVar[int]
    END_FIELD_NUMBER: _ClassVar[int]
    BEFORE_FIELD_NUMBER: _ClassVar[int]
    AFTER_FIELD_NUMBER: _ClassVar[int]
    group: str
    start: str
    end: str
    before: float
    after: float
    def __init__(self, group: _Optional[str] = ..., start: _Optional[str] = ..., end: _Optional[str] = ..., before: _Optional[float] = ..., after: _Optional[float] = ...) -> None: ...

class ToothOutline(_message.Message):
    __slots__ = ("apex", "tip", "behind", "along", "forward")
    APEX_FIELD_NUMBER: _ClassVar[int]
    TIP_FIELD_NUMBER: _ClassVar[int]
    BEHIND_FIELD_NUMBER: _ClassVar[int]
    ALONG_FIELD_NUMBER: _ClassVar[int]
    FORWARD_FIELD_NUMBER: _ClassVar[int]
    apex: str
    tip: str
    behind: str
    along: _containers.RepeatedScalarFieldContainer[float]
    forward: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, apex: _Optional[str] = ..., tip: _Optional[str] = ..., behind: _Optional[str] = ..., along: _Optional[_Iterable[float]] = ..., forward: _Optional[_Iterable[float]] = ...) -> None: ...

class GetCatalogueRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class GetCatalogueResponse(_message.Message):
    __slots__ = ("landmarks", "measurements", "analyses", "norm_sets", "constructions", "tracing_lines", "tooth_outlines", "outlines")
    class ConstructionsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    LANDMARKS_FIELD_NUMBER: _ClassVar[int]
    MEASUREMENTS_FIELD_NUMBER: _ClassVar[int]
    ANALYSES_FIELD_NUMBER: _ClassVar[int]
    NORM_SETS_FIELD_NUMBER: _ClassVar[int]
    CONSTRUCTIONS_FIELD_NUMBER: _ClassVar[int]
    TRACING_LINES_FIELD_NUMBER: _ClassVar[int]
    TOOTH_OUTLINES_FIELD_NUMBER: _ClassVar[int]
    OUTLINES_FIELD_NUMBER: _ClassVar[int]
    landmarks: _containers.RepeatedCompositeFieldContainer[LandmarkDefinition]
    measurements: _containers.RepeatedCompositeFieldContainer[MeasurementDefinition]
    analyses: _containers.RepeatedCompositeFieldContainer[AnalysisDefinition]
    norm_sets: _containers.RepeatedCompositeFieldContainer[NormSet]
    constructions: _containers.ScalarMap[str, str]
    tracing_lines: _containers.RepeatedCompositeFieldContainer[TracingLine]
    tooth_outlines: _containers.RepeatedCompositeFieldContainer[ToothOutline]
    outlines: _containers.RepeatedCompositeFieldContainer[OutlineDefinition]
    def __init__(self, landmarks: _Optional[_Iterable[_Union[LandmarkDefinition, _Mapping]]] = ..., measurements: _Optional[_Iterable[_Union[MeasurementDefinition, _Mapping]]] = ..., analyses: _Optional[_Iterable[_Union[AnalysisDefinition, _Mapping]]] = ..., norm_sets: _Optional[_Iterable[_Union[NormSet, _Mapping]]] = ..., constructions: _Optional[_Mapping[str, str]] = ..., tracing_lines: _Optional[_Iterable[_Union[TracingLine, _Mapping]]] = ..., tooth_outlines: _Optional[_Iterable[_Union[ToothOutline, _Mapping]]] = ..., outlines: _Optional[_Iterable[_Union[OutlineDefinition, _Mapping]]] = ...) -> None: ...
