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

class PhotoView(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    PHOTO_VIEW_UNSPECIFIED: _ClassVar[PhotoView]
    PHOTO_VIEW_FRONTAL_BITE: _ClassVar[PhotoView]
    PHOTO_VIEW_SIDE_BITE: _ClassVar[PhotoView]
    PHOTO_VIEW_OCCLUSAL: _ClassVar[PhotoView]
    PHOTO_VIEW_NOT_INTRAORAL: _ClassVar[PhotoView]

class CrossbiteStatus(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    CROSSBITE_STATUS_UNSPECIFIED: _ClassVar[CrossbiteStatus]
    CROSSBITE_STATUS_NOT_ASSESSED: _ClassVar[CrossbiteStatus]
    CROSSBITE_STATUS_ABSENT: _ClassVar[CrossbiteStatus]
    CROSSBITE_STATUS_UNSURE: _ClassVar[CrossbiteStatus]
    CROSSBITE_STATUS_PRESENT: _ClassVar[CrossbiteStatus]

class CrossbiteClass(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    CROSSBITE_CLASS_UNSPECIFIED: _ClassVar[CrossbiteClass]
    CROSSBITE_CLASS_NONE: _ClassVar[CrossbiteClass]
    CROSSBITE_CLASS_FRONTAL: _ClassVar[CrossbiteClass]
    CROSSBITE_CLASS_LATERAL: _ClassVar[CrossbiteClass]

class Referral(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    REFERRAL_UNSPECIFIED: _ClassVar[Referral]
    REFERRAL_NOT_ASSESSED: _ClassVar[Referral]
    REFERRAL_NO_CROSSBITE_SEEN: _ClassVar[Referral]
    REFERRAL_EXAMINE: _ClassVar[Referral]
    REFERRAL_REFER: _ClassVar[Referral]
PHOTO_VIEW_UNSPECIFIED: PhotoView
PHOTO_VIEW_FRONTAL_BITE: PhotoView
PHOTO_VIEW_SIDE_BITE: PhotoView
PHOTO_VIEW_OCCLUSAL: PhotoView
PHOTO_VIEW_NOT_INTRAORAL: PhotoView
CROSSBITE_STATUS_UNSPECIFIED: CrossbiteStatus
CROSSBITE_STATUS_NOT_ASSESSED: CrossbiteStatus
CROSSBITE_STATUS_ABSENT: CrossbiteStatus
CROSSBITE_STATUS_UNSURE: CrossbiteStatus
CROSSBITE_STATUS_PRESENT: CrossbiteStatus
CROSSBITE_CLASS_UNSPECIFIED: CrossbiteClass
CROSSBITE_CLASS_NONE: CrossbiteClass
CROSSBITE_CLASS_FRONTAL: CrossbiteClass
CROSSBITE_CLASS_LATERAL: CrossbiteClass
REFERRAL_UNSPECIFIED: Referral
REFERRAL_NOT_ASSESSED: Referral
REFERRAL_NO_CROSSBITE_SEEN: Referral
REFERRAL_EXAMINE: Referral
REFERRAL_REFER: Referral

class AssessPhotoRequest(_message.Message):
    __slots__ = ("image", "stated")
    IMAGE_FIELD_NUMBER: _ClassVar[int]
    STATED_FIELD_NUMBER: _ClassVar[int]
    image: bytes
    stated: StatedCrossbites
    def __init__(self, image: _Optional[bytes] = ..., stated: _Optional[_Union[StatedCrossbites, _Mapping]] = ...) -> None: ...

class StatedCrossbites(_message.Message):
    __slots__ = ("view", "unfit", "view_clinician", "frontal", "lateral")
    VIEW_FIELD_NUMBER: _ClassVar[int]
    UNFIT_FIELD_NUMBER: _ClassVar[int]
    VIEW_CLINICIAN_FIELD_NUMBER: _ClassVar[int]
    FRONTAL_FIELD_NUMBER: _ClassVar[int]
    LATERAL_FIELD_NUMBER: _ClassVar[int]
    view: PhotoView
    unfit: bool
    view_clinician: _common_pb2.Clinician
    frontal: CrossbiteFinding
    lateral: CrossbiteFinding
    def __init__(self, view: _Optional[_Union[PhotoView, str]] = ..., unfit: _Optional[bool] = ..., view_clinician: _Optional[_Union[_common_pb2.Clinician, _Mapping]] = ..., frontal: _Optional[_Union[CrossbiteFinding, _Mapping]] = ..., lateral: _Optional[_Union[CrossbiteFinding, _Mapping]] = ...) -> None: ...

class CrossbiteFinding(_message.Message):
    __slots__ = ("status", "probability", "reason", "clinician")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    PROBABILITY_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    CLINICIAN_FIELD_NUMBER: _ClassVar[int]
    status: CrossbiteStatus
    probability: float
    reason: str
    clinician: _common_pb2.Clinician
    def __init__(self, status: _Optional[_Union[CrossbiteStatus, str]] = ..., probability: _Optional[float] = ..., reason: _Optional[str] = ..., clinician: _Optional[_Union[_common_pb2.Clinician, _Mapping]] = ...) -> None: ...

class ClassProbabilities(_message.Message):
    __slots__ = ("none", "frontal", "lateral")
    NONE_FIELD_NUMBER: _ClassVar[int]
    FRONTAL_FIELD_NUMBER: _ClassVar[int]
    LATERAL_FIELD_NUMBER: _ClassVar[int]
    none: float
    frontal: float
    lateral: float
    def __init__(self, none: _Optional[float] = ..., frontal: _Optional[float] = ..., lateral: _Optional[float] = ...) -> None: ...

class ActivationMap(_message.Message):
    __slots__ = ("columns", "cells")
    COLUMNS_FIELD_NUMBER: _ClassVar[int]
    CELLS_FIELD_NUMBER: _ClassVar[int]
    columns: int
    cells: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, columns: _Optional[int] = ..., cells: _Optional[_Iterable[int]] = ...) -> None: ...

class PhotoAssessment(_message.Message):
    __slots__ = ("view", "view_confidence", "refusal", "frontal", "lateral", "either", "crossbite_class", "class_probabilities", "activation_map", "models", "notices", "disclaimer", "view_clinician")
    VIEW_FIELD_NUMBER: _ClassVar[int]
    VIEW_CONFIDENCE_FIELD_NUMBER: _ClassVar[int]
    REFUSAL_FIELD_NUMBER: _ClassVar[int]
    FRONTAL_FIELD_NUMBER: _ClassVar[int]
    LATERAL_FIELD_NUMBER: _ClassVar[int]
    EITHER_FIELD_NUMBER: _ClassVar[int]
    CROSSBITE_CLASS_FIELD_NUMBER: _ClassVar[int]
    CLASS_PROBABILITIES_FIELD_NUMBER: _ClassVar[int]
    ACTIVATION_MAP_FIELD_NUMBER: _ClassVar[int]
    MODELS_FIELD_NUMBER: _ClassVar[int]
    NOTICES_FIELD_NUMBER: _ClassVar[int]
    DISCLAIMER_FIELD_NUMBER: _ClassVar[int]
    VIEW_CLINICIAN_FIELD_NUMBER: _ClassVar[int]
    view: PhotoView
    view_confidence: float
    refusal: _common_pb2.Notice
    frontal: CrossbiteFinding
    lateral: CrossbiteFinding
    either: CrossbiteFinding
    crossbite_class: CrossbiteClass
    class_probabilities: ClassProbabilities
    activation_map: ActivationMap
    models: _containers.RepeatedCompositeFieldContainer[_common_pb2.Model]
    notices: _containers.RepeatedCompositeFieldContainer[_common_pb2.Notice]
    disclaimer: str
    view_clinician: _common_pb2.Clinician
    def __init__(self, view: _Optional[_Union[PhotoView, str]] = ..., view_confidence: _Optional[float] = ..., refusal: _Optional[_Union[_common_pb2.Notice, _Mapping]] = ..., frontal: _Optional[_Union[CrossbiteFinding, _Mapping]] = ..., lateral: _Optional[_Union[CrossbiteFinding, _Mapping]] = ..., either: _Optional[_Union[CrossbiteFinding, _Mapping]] = ..., crossbite_class: _Optional[_Union[CrossbiteClass, str]] = ..., class_probabilities: _Optional[_Union[ClassProbabilities, _Mapping]] = ..., activation_map: _Optional[_Union[ActivationMap, _Mapping]] = ..., models: _Optional[_Iterable[_Union[_common_pb2.Model, _Mapping]]] = ..., notices: _Optional[_Iterable[_Union[_common_pb2.Notice, _Mapping]]] = ..., disclaimer: _Optional[str] = ..., view_clinician: _Optional[_Union[_common_pb2.Clinician, _Mapping]] = ...) -> None: ...

class CombinePhotosRequest(_message.Message):
    __slots__ = ("photos", "overjet", "stated")
    PHOTOS_FIELD_NUMBER: _ClassVar[int]
    OVERJET_FIELD_NUMBER: _ClassVar[int]
    STATED_FIELD_NUMBER: _ClassVar[int]
    photos: _containers.RepeatedCompositeFieldContainer[PhotoAssessment]
    overjet: _measurement_pb2.Measurement
    stated: StatedCrossbites
    def __init__(self, photos: _Optional[_Iterable[_Union[PhotoAssessment, _Mapping]]] = ..., overjet: _Optional[_Union[_measurement_pb2.Measurement, _Mapping]] = ..., stated: _Optional[_Union[StatedCrossbites, _Mapping]] = ...) -> None: ...

class CrossbiteGrade(_message.Message):
    __slots__ = ("index", "finding", "grades", "note")
    INDEX_FIELD_NUMBER: _ClassVar[int]
    FINDING_FIELD_NUMBER: _ClassVar[int]
    GRADES_FIELD_NUMBER: _ClassVar[int]
    NOTE_FIELD_NUMBER: _ClassVar[int]
    index: str
    finding: str
    grades: _containers.RepeatedScalarFieldContainer[str]
    note: str
    def __init__(self, index: _Optional[str] = ..., finding: _Optional[str] = ..., grades: _Optional[_Iterable[str]] = ..., note: _Optional[str] = ...) -> None: ...

class ReverseOverjet(_message.Message):
    __slots__ = ("status", "overjet_mm", "interval95", "reason")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    OVERJET_MM_FIELD_NUMBER: _ClassVar[int]
    INTERVAL95_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    status: CrossbiteStatus
    overjet_mm: float
    interval95: _measurement_pb2.Interval
    reason: str
    def __init__(self, status: _Optional[_Union[CrossbiteStatus, str]] = ..., overjet_mm: _Optional[float] = ..., interval95: _Optional[_Union[_measurement_pb2.Interval, _Mapping]] = ..., reason: _Optional[str] = ...) -> None: ...

class CrossbiteAssessment(_message.Message):
    __slots__ = ("frontal", "lateral", "either", "crossbite_class", "reverse_overjet", "grades", "referral", "referral_hint", "photo_count", "assessed_photo_count", "models", "notices", "disclaimer")
    FRONTAL_FIELD_NUMBER: _ClassVar[int]
    LATERAL_FIELD_NUMBER: _ClassVar[int]
    EITHER_FIELD_NUMBER: _ClassVar[int]
    CROSSBITE_CLASS_FIELD_NUMBER: _ClassVar[int]
    REVERSE_OVERJET_FIELD_NUMBER: _ClassVar[int]
    GRADES_FIELD_NUMBER: _ClassVar[int]
    REFERRAL_FIELD_NUMBER: _ClassVar[int]
    REFERRAL_HINT_FIELD_NUMBER: _ClassVar[int]
    PHOTO_COUNT_FIELD_NUMBER: _ClassVar[int]
    ASSESSED_PHOTO_COUNT_FIELD_NUMBER: _ClassVar[int]
    MODELS_FIELD_NUMBER: _ClassVar[int]
    NOTICES_FIELD_NUMBER: _ClassVar[int]
    DISCLAIMER_FIELD_NUMBER: _ClassVar[int]
    frontal: CrossbiteFinding
    lateral: CrossbiteFinding
    either: CrossbiteFinding
    crossbite_class: CrossbiteClass
    reverse_overjet: ReverseOverjet
    grades: _containers.RepeatedCompositeFieldContainer[CrossbiteGrade]
    referral: Referral
    referral_hint: str
    photo_count: int
    assessed_photo_count: int
    models: _containers.RepeatedCompositeFieldContainer[_common_pb2.Model]
    notices: _containers.RepeatedCompositeFieldContainer[_common_pb2.Notice]
    disclaimer: str
    def __init__(self, frontal: _Optional[_Union[CrossbiteFinding, _Mapping]] = ..., lateral: _Optional[_Union[CrossbiteFinding, _Mapping]] = ..., either: _Optional[_Union[CrossbiteFinding, _Mapping]] = ..., crossbite_class: _Optional[_Union[CrossbiteClass, str]] = ..., reverse_overjet: _Optional[_Union[ReverseOverjet, _Mapping]] = ..., grades: _Optional[_Iterable[_Union[CrossbiteGrade, _Mapping]]] = ..., referral: _Optional[_Union[Referral, str]] = ..., referral_hint: _Optional[str] = ..., photo_count: _Optional[int] = ..., assessed_photo_count: _Optional[int] = ..., models: _Optional[_Iterable[_Union[_common_pb2.Model, _Mapping]]] = ..., notices: _Optional[_Iterable[_Union[_common_pb2.Notice, _Mapping]]] = ..., disclaimer: _Optional[str] = ...) -> None: ...
