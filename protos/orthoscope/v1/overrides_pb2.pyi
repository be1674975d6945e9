from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Optional as _Optional

DESCRIPTOR: _descriptor.FileDescriptor

class Override(_message.Message):
    __slots__ = ("image_id", "conclusion", "value", "reason", "author_id", "author_name", "time")
    IMAGE_ID_FIELD_NUMBER: _ClassVar[int]
    CONCLUSION_FIELD_NUMBER: _ClassVar[int]
    VALUE_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    AUTHOR_ID_FIELD_NUMBER: _ClassVar[int]
    AUTHOR_NAME_FIELD_NUMBER: _ClassVar[int]
    TIME_FIELD_NUMBER: _ClassVar[int]
    image_id: str
    conclusion: str
    value: str
    reason: str
    author_id: str
    author_name: str
    time: str
    def __init__(self, image_id: _Optional[str] = ..., conclusion: _Optional[str] = ..., value: _Optional[str] = ..., reason: _Optional[str] = ..., author_id: _Optional[str] = ..., author_name: _Optional[str] = ..., time: _Optional[str] = ...) -> None: ...
