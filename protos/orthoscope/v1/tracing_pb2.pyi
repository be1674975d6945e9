from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Origin(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    ORIGIN_UNSPECIFIED: _ClassVar[Origin]
    ORIGIN_DETECTED: _ClassVar[Origin]
    ORIGIN_DERIVED: _ClassVar[Origin]
    ORIGIN_PLACED: _ClassVar[Origin]

class ReviewReason(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    REVIEW_REASON_UNSPECIFIED: _ClassVar[ReviewReason]
    REVIEW_REASON_UNCERTAIN: _ClassVar[ReviewReason]
    REVIEW_REASON_NETWORKS_DISAGREE: _ClassVar[ReviewReason]
    REVIEW_REASON_OFF_FILM: _ClassVar[ReviewReason]
    REVIEW_REASON_NOT_SHOWN: _ClassVar[ReviewReason]
    REVIEW_REASON_OFF_OUTLINE: _ClassVar[ReviewReason]
    REVIEW_REASON_ESTIMATED: _ClassVar[ReviewReason]

class CalibrationSource(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    CALIBRATION_SOURCE_UNSPECIFIED: _ClassVar[CalibrationSource]
    CALIBRATION_SOURCE_NONE: _ClassVar[CalibrationSource]
    CALIBRATION_SOURCE_USER: _ClassVar[CalibrationSource]
    CALIBRATION_SOURCE_DICOM_CALIBRATED: _ClassVar[CalibrationSource]
    CALIBRATION_SOURCE_DICOM_MAGNIFICATION_CORRECTED: _ClassVar[CalibrationSource]
    CALIBRATION_SOURCE_DICOM_PIXEL_SPACING: _ClassVar[CalibrationSource]
    CALIBRATION_SOURCE_DICOM_IMAGER_PIXEL_SPACING: _ClassVar[CalibrationSource]
    CALIBRATION_SOURCE_DICOM_SCANNED_PIXEL_SPACING: _ClassVar[CalibrationSource]
    CALIBRATION_SOURCE_RULER: _ClassVar[CalibrationSource]
    CALIBRATION_SOURCE_MACHINE: _ClassVar[CalibrationSource]

class ScaleChoice(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    SCALE_CHOICE_UNSPECIFIED: _ClassVar[ScaleChoice]
    SCALE_CHOICE_GIVEN: _ClassVar[ScaleChoice]
    SCALE_CHOICE_HEADER: _ClassVar[ScaleChoice]
    SCALE_CHOICE_RULER: _ClassVar[ScaleChoice]
    SCALE_CHOICE_MACHINE: _ClassVar[ScaleChoice]
ORIGIN_UNSPECIFIED: Origin
ORIGIN_DETECTED: Origin
ORIGIN_DERIVED: Origin
ORIGIN_PLACED: Origin
REVIEW_REASON_UNSPECIFIED: ReviewReason
REVIEW_REASON_UNCERTAIN: ReviewReason
REVIEW_REASON_NETWORKS_DISAGREE: ReviewReason
REVIEW_REASON_OFF_FILM: ReviewReason
REVIEW_REASON_NOT_SHOWN: ReviewReason
REVIEW_REASON_OFF_OUTLINE: ReviewReason
REVIEW_REASON_ESTIMATED: ReviewReason
CALIBRATION_SOURCE_UNSPECIFIED: CalibrationSource
CALIBRATION_SOURCE_NONE: CalibrationSource
CALIBRATION_SOURCE_USER: CalibrationSource
CALIBRATION_SOURCE_DICOM_CALIBRATED: CalibrationSource
CALIBRATION_SOURCE_DICOM_MAGNIFICATION_CORRECTED: CalibrationSource
CALIBRATION_SOURCE_DICOM_PIXEL_SPACING: CalibrationSource
CALIBRATION_SOURCE_DICOM_IMAGER_PIXEL_SPACING: CalibrationSource
CALIBRATION_SOURCE_DICOM_SCANNED_PIXEL_SPACING: CalibrationSource
CALIBRATION_SOURCE_RULER: CalibrationSource
CALIBRATION_SOURCE_MACHINE: CalibrationSource
SCALE_CHOICE_UNSPECIFIED: ScaleChoice
SCALE_CHOICE_GIVEN: ScaleChoice
SCALE_CHOICE_HEADER: ScaleChoice
SCALE_CHOICE_RULER: ScaleChoice
SCALE_CHOICE_MACHINE: ScaleChoice

class Covariance(_message.Message):
    __slots__ = ("xx_px2", "xy_px2", "yy_px2")
    XX_PX2_FIELD_NUMBER: _ClassVar[int]
    XY_PX2_FIELD_NUMBER: _ClassVar[int]
    YY_PX2_FIELD_NUMBER: _ClassVar[int]
    xx_px2: float
    xy_px2: float
    yy_px2: float
    def __init__(self, xx_px2: _Optional[float] = ..., xy_px2: _Optional[float] = ..., yy_px2: _Optional[float] = ...) -> None: ...

class Landmark(_message.Message):
    __slots__ = ("code", "x_px", "y_px", "radius95_px", "covariance", "origin", "needs_review", "review_reason")
    CODE_FIELD_NUMBER: _ClassVar[int]
    X_PX_FIELD_NUMBER: _ClassVar[int]
    Y_PX_FIELD_NUMBER: _ClassVar[int]
    RADIUS95_PX_FIELD_NUMBER: _ClassVar[int]
    COVARIANCE_FIELD_NUMBER: _ClassVar[int]
    ORIGIN_FIELD_NUMBER: _ClassVar[int]
    NEEDS_REVIEW_FIELD_NUMBER: _ClassVar[int]
    REVIEW_REASON_FIELD_NUMBER: _ClassVar[int]
    code: str
    x_px: float
    y_px: float
    radius95_px: float
    covariance: Covariance
    origin: Origin
    needs_review: bool
    review_reason: ReviewReason
    def __init__(self, code: _Optional[str] = ..., x_px: _Optional[float] = ..., y_px: _Optional[float] = ..., radius95_px: _Optional[float] = ..., covariance: _Optional[_Union[Covariance, _Mapping]] = ..., origin: _Optional[_Union[Origin, str]] = ..., needs_review: _Optional[bool] = ..., review_reason: _Optional[_Union[ReviewReason, str]] = ...) -> None: ...

class Ruler(_message.Message):
    __slots__ = ("x1_px", "y1_px", "x2_px", "y2_px", "length_mm")
    X1_PX_FIELD_NUMBER: _ClassVar[int]
    Y1_PX_FIELD_NUMBER: _ClassVar[int]
    X2_PX_FIELD_NUMBER: _ClassVar[int]
    Y2_PX_FIELD_NUMBER: _ClassVar[int]
    LENGTH_MM_FIELD_NUMBER: _ClassVar[int]
    x1_px: float
    y1_px: float
    x2_px: float
    y2_px: float
    length_mm: float
    def __init__(self, x1_px: _Optional[float] = ..., y1_px: _Optional[float] = ..., x2_px: _Optional[float] = ..., y2_px: _Optional[float] = ..., length_mm: _Optional[float] = ...) -> None: ...

class Polyline(_message.Message):
    __slots__ = ("x_px", "y_px")
    X_PX_FIELD_NUMBER: _ClassVar[int]
    Y_PX_FIELD_NUMBER: _ClassVar[int]
    x_px: _containers.RepeatedScalarFieldContainer[float]
    y_px: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, x_px: _Optional[_Iterable[float]] = ..., y_px: _Optional[_Iterable[float]] = ...) -> None: ...

class Outline(_message.Message):
    __slots__ = ("code", "x_px", "y_px", "closed", "origin", "doubtful", "radius95_px")
    CODE_FIELD_NUMBER: _ClassVar[int]
    X_PX_FIELD_NUMBER: _ClassVar[int]
    Y_PX_FIELD_NUMBER: _ClassVar[int]
    CLOSED_FIELD_NUMBER: _ClassVar[int]
    ORIGIN_FIELD_NUMBER: _ClassVar[int]
    DOUBTFUL_FIELD_NUMBER: _ClassVar[int]
    RADIUS95_PX_FIELD_NUMBER: _ClassVar[int]
    code: str
    x_px: _containers.RepeatedScalarFieldContainer[float]
    y_px: _containers.RepeatedScalarFieldContainer[float]
    closed: bool
    origin: Origin
    doubtful: bool
    radius95_px: float
    def __init__(self, code: _Optional[str] = ..., x_px: _Optional[_Iterable[float]] = ..., y_px: _Optional[_Iterable[float]] = ..., closed: _Optional[bool] = ..., origin: _Optional[_Union[Origin, str]] = ..., doubtful: _Optional[bool] = ..., radius95_px: _Optional[float] = ...) -> None: ...

class ScaleReading(_message.Message):
    __slots__ = ("source", "mm_per_px", "life_size", "ruler", "inferred")
    SOURCE_FIELD_NUMBER: _ClassVar[int]
    MM_PER_PX_FIELD_NUMBER: _ClassVar[int]
    LIFE_SIZE_FIELD_NUMBER: _ClassVar[int]
    RULER_FIELD_NUMBER: _ClassVar[int]
    INFERRED_FIELD_NUMBER: _ClassVar[int]
    source: CalibrationSource
    mm_per_px: float
    life_size: bool
    ruler: Ruler
    inferred: bool
    def __init__(self, source: _Optional[_Union[CalibrationSource, str]] = ..., mm_per_px: _Optional[float] = ..., life_size: _Optional[bool] = ..., ruler: _Optional[_Union[Ruler, _Mapping]] = ..., inferred: _Optional[bool] = ...) -> None: ...

class Calibration(_message.Message):
    __slots__ = ("source", "mm_per_px", "pixel_aspect", "life_size", "ruler", "inferred", "readings", "choice", "header_unreadable")
    SOURCE_FIELD_NUMBER: _ClassVar[int]
    MM_PER_PX_FIELD_NUMBER: _ClassVar[int]
    PIXEL_ASPECT_FIELD_NUMBER: _ClassVar[int]
    LIFE_SIZE_FIELD_NUMBER: _ClassVar[int]
    RULER_FIELD_NUMBER: _ClassVar[int]
    INFERRED_FIELD_NUMBER: _ClassVar[int]
    READINGS_FIELD_NUMBER: _ClassVar[int]
    CHOICE_FIELD_NUMBER: _ClassVar[int]
    HEADER_UNREADABLE_FIELD_NUMBER: _ClassVar[int]
    source: CalibrationSource
    mm_per_px: float
    pixel_aspect: float
    life_size: bool
    ruler: Ruler
    inferred: bool
    readings: _containers.RepeatedCompositeFieldContainer[ScaleReading]
    choice: ScaleChoice
    header_unreadable: bool
    def __init__(self, source: _Optional[_Union[CalibrationSource, str]] = ..., mm_per_px: _Optional[float] = ..., pixel_aspect: _Optional[float] = ..., life_size: _Optional[bool] = ..., ruler: _Optional[_Union[Ruler, _Mapping]] = ..., inferred: _Optional[bool] = ..., readings: _Optional[_Iterable[_Union[ScaleReading, _Mapping]]] = ..., choice: _Optional[_Union[ScaleChoice, str]] = ..., header_unreadable: _Optional[bool] = ...) -> None: ...

class Machine(_message.Message):
    __slots__ = ("id", "description", "known_by_ruler")
    ID_FIELD_NUMBER: _ClassVar[int]
    DESCRIPTION_FIELD_NUMBER: _ClassVar[int]
    KNOWN_BY_RULER_FIELD_NUMBER: _ClassVar[int]
    id: str
    description: str
    known_by_ruler: bool
    def __init__(self, id: _Optional[str] = ..., description: _Optional[str] = ..., known_by_ruler: _Optional[bool] = ...) -> None: ...

class Film(_message.Message):
    __slots__ = ("width_px", "height_px", "negative")
    WIDTH_PX_FIELD_NUMBER: _ClassVar[int]
    HEIGHT_PX_FIELD_NUMBER: _ClassVar[int]
    NEGATIVE_FIELD_NUMBER: _ClassVar[int]
    width_px: int
    height_px: int
    negative: bool
    def __init__(self, width_px: _Optional[int] = ..., height_px: _Optional[int] = ..., negative: _Optional[bool] = ...) -> None: ...
