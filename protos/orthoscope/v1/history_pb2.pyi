from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Optional as _Optional

DESCRIPTOR: _descriptor.FileDescriptor

class Difference(_message.Message):
    __slots__ = ("kind", "code", "image_id", "before", "after", "distance_px", "distance_mm", "text")
    KIND_FIELD_NUMBER: _ClassVar[int]
    CODE_FIELD_NUMBER: _ClassVar[int]
    IMAGE_ID_FIELD_NUMBER: _ClassVar[int]
    BEFORE_FIELD_NUMBER: _ClassVar[int]
    AFTER_FIELD_NUMBER: _ClassVar[int]
    DISTANCE_PX_FIELD_NUMBER: _ClassVar[int]
    DISTANCE_MM_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    kind: str
    code: str
    image_id: str
    before: str
    after: str
    distance_px: float
    distance_mm: float
    text: str
    def __init__(self, kind: _Optional[str] = ..., code: _Optional[str] = ..., image_id: _Optional[str] = ..., before: _Optional[str] = ..., after: _Optional[str] = ..., distance_px: _Optional[float] = ..., distance_mm: _Optional[float] = ..., text: _Optional[str] = ...) -> None: ...
