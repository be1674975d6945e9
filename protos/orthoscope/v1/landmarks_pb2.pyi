from orthoscope.v1 import common_pb2 as _common_pb2
from orthoscope.v1 import route_pb2 as _route_pb2
from orthoscope.v1 import tracing_pb2 as _tracing_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class DetectRequest(_message.Message):
    __slots__ = ("image", "scale_known")
    IMAGE_FIELD_NUMBER: _ClassVar[int]
    SCALE_KNOWN_FIELD_NUMBER: _ClassVar[int]
    image: bytes
    scale_known: bool
    def __init__(self, image: _Optional[bytes] = ..., scale_known: _Optional[bool] = ...) -> None: ...

class DetectResponse(_message.Message):
    __slots__ = ("landmarks", "film", "calibration", "patient", "model", "profile", "machine", "reading_version", "outlines")
    LANDMARKS_FIELD_NUMBER: _ClassVar[int]
    FILM_FIELD_NUMBER: _ClassVar[int]
    CALIBRATION_FIELD_NUMBER: _ClassVar[int]
    PATIENT_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    PROFILE_FIELD_NUMBER: _ClassVar[int]
    MACHINE_FIELD_NUMBER: _ClassVar[int]
    READING_VERSION_FIELD_NUMBER: _ClassVar[int]
    OUTLINES_FIELD_NUMBER: _ClassVar[int]
    landmarks: _containers.RepeatedCompositeFieldContainer[_tracing_pb2.Landmark]
    film: _tracing_pb2.Film
    calibration: _tracing_pb2.Calibration
    patient: _common_pb2.Patient
    model: _common_pb2.Model
    profile: _containers.RepeatedCompositeFieldContainer[_tracing_pb2.Polyline]
    machine: _tracing_pb2.Machine
    reading_version: int
    outlines: _containers.RepeatedCompositeFieldContainer[_tracing_pb2.Outline]
    def __init__(self, landmarks: _Optional[_Iterable[_Union[_tracing_pb2.Landmark, _Mapping]]] = ..., film: _Optional[_Union[_tracing_pb2.Film, _Mapping]] = ..., calibration: _Optional[_Union[_tracing_pb2.Calibration, _Mapping]] = ..., patient: _Optional[_Union[_common_pb2.Patient, _Mapping]] = ..., model: _Optional[_Union[_common_pb2.Model, _Mapping]] = ..., profile: _Optional[_Iterable[_Union[_tracing_pb2.Polyline, _Mapping]]] = ..., machine: _Optional[_Union[_tracing_pb2.Machine, _Mapping]] = ..., reading_version: _Optional[int] = ..., outlines: _Optional[_Iterable[_Union[_tracing_pb2.Outline, _Mapping]]] = ...) -> None: ...
