from orthoscope.v1 import identity_pb2 as _identity_pb2
from orthoscope.v1 import images_pb2 as _images_pb2
from orthoscope.v1 import route_pb2 as _route_pb2
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class UploadImageRequest(_message.Message):
    __slots__ = ("request_id", "image", "upload_id", "case_id", "record_id", "undated_case_id", "new_patient", "overrule_reason")
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    IMAGE_FIELD_NUMBER: _ClassVar[int]
    UPLOAD_ID_FIELD_NUMBER: _ClassVar[int]
    CASE_ID_FIELD_NUMBER: _ClassVar[int]
    RECORD_ID_FIELD_NUMBER: _ClassVar[int]
    UNDATED_CASE_ID_FIELD_NUMBER: _ClassVar[int]
    NEW_PATIENT_FIELD_NUMBER: _ClassVar[int]
    OVERRULE_REASON_FIELD_NUMBER: _ClassVar[int]
    request_id: str
    image: bytes
    upload_id: str
    case_id: str
    record_id: str
    undated_case_id: str
    new_patient: NewPatient
    overrule_reason: str
    def __init__(self, request_id: _Optional[str] = ..., image: _Optional[bytes] = ..., upload_id: _Optional[str] = ..., case_id: _Optional[str] = ..., record_id: _Optional[str] = ..., undated_case_id: _Optional[str] = ..., new_patient: _Optional[_Union[NewPatient, _Mapping]] = ..., overrule_reason: _Optional[str] = ...) -> None: ...

class NewPatient(_message.Message):
    __slots__ = ("identity", "reference")
    IDENTITY_FIELD_NUMBER: _ClassVar[int]
    REFERENCE_FIELD_NUMBER: _ClassVar[int]
    identity: _identity_pb2.Identity
    reference: str
    def __init__(self, identity: _Optional[_Union[_identity_pb2.Identity, _Mapping]] = ..., reference: _Optional[str] = ...) -> None: ...

class Upload(_message.Message):
    __slots__ = ("filed", "upload_id", "is_photo")
    FILED_FIELD_NUMBER: _ClassVar[int]
    UPLOAD_ID_FIELD_NUMBER: _ClassVar[int]
    IS_PHOTO_FIELD_NUMBER: _ClassVar[int]
    filed: _images_pb2.FiledImage
    upload_id: str
    is_photo: bool
    def __init__(self, filed: _Optional[_Union[_images_pb2.FiledImage, _Mapping]] = ..., upload_id: _Optional[str] = ..., is_photo: _Optional[bool] = ...) -> None: ...

class DeleteUploadRequest(_message.Message):
    __slots__ = ("upload_id",)
    UPLOAD_ID_FIELD_NUMBER: _ClassVar[int]
    upload_id: str
    def __init__(self, upload_id: _Optional[str] = ...) -> None: ...

class DeleteUploadResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...
