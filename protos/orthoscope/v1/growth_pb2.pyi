from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class GrowthPhase(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    GROWTH_PHASE_UNSPECIFIED: _ClassVar[GrowthPhase]
    GROWTH_PHASE_BEFORE_PEAK: _ClassVar[GrowthPhase]
    GROWTH_PHASE_AT_PEAK: _ClassVar[GrowthPhase]
    GROWTH_PHASE_AFTER_PEAK: _ClassVar[GrowthPhase]
GROWTH_PHASE_UNSPECIFIED: GrowthPhase
GROWTH_PHASE_BEFORE_PEAK: GrowthPhase
GROWTH_PHASE_AT_PEAK: GrowthPhase
GROWTH_PHASE_AFTER_PEAK: GrowthPhase

class Growth(_message.Message):
    __slots__ = ("vertebrae", "cervical_stage", "stage_meaning", "note", "suggested_phase")
    VERTEBRAE_FIELD_NUMBER: _ClassVar[int]
    CERVICAL_STAGE_FIELD_NUMBER: _ClassVar[int]
    STAGE_MEANING_FIELD_NUMBER: _ClassVar[int]
    NOTE_FIELD_NUMBER: _ClassVar[int]
    SUGGESTED_PHASE_FIELD_NUMBER: _ClassVar[int]
    vertebrae: _containers.RepeatedCompositeFieldContainer[Vertebra]
    cervical_stage: int
    stage_meaning: str
    note: str
    suggested_phase: GrowthPhase
    def __init__(self, vertebrae: _Optional[_Iterable[_Union[Vertebra, _Mapping]]] = ..., cervical_stage: _Optional[int] = ..., stage_meaning: _Optional[str] = ..., note: _Optional[str] = ..., suggested_phase: _Optional[_Union[GrowthPhase, str]] = ...) -> None: ...

class Vertebra(_message.Message):
    __slots__ = ("code", "concavity_percent", "concavity_mm", "height_percent", "taper_percent", "doubtful")
    CODE_FIELD_NUMBER: _ClassVar[int]
    CONCAVITY_PERCENT_FIELD_NUMBER: _ClassVar[int]
    CONCAVITY_MM_FIELD_NUMBER: _ClassVar[int]
    HEIGHT_PERCENT_FIELD_NUMBER: _ClassVar[int]
    TAPER_PERCENT_FIELD_NUMBER: _ClassVar[int]
    DOUBTFUL_FIELD_NUMBER: _ClassVar[int]
    code: str
    concavity_percent: float
    concavity_mm: float
    height_percent: float
    taper_percent: float
    doubtful: bool
    def __init__(self, code: _Optional[str] = ..., concavity_percent: _Optional[float] = ..., concavity_mm: _Optional[float] = ..., height_percent: _Optional[float] = ..., taper_percent: _Optional[float] = ..., doubtful: _Optional[bool] = ...) -> None: ...
