from orthoscope.v1 import analysis_pb2 as _analysis_pb2
from orthoscope.v1 import cases_pb2 as _cases_pb2
from orthoscope.v1 import images_pb2 as _images_pb2
from orthoscope.v1 import patients_pb2 as _patients_pb2
from orthoscope.v1 import route_pb2 as _route_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class CaseEdits(_message.Message):
    __slots__ = ("details", "images", "films")
    DETAILS_FIELD_NUMBER: _ClassVar[int]
    IMAGES_FIELD_NUMBER: _ClassVar[int]
    FILMS_FIELD_NUMBER: _ClassVar[int]
    details: _cases_pb2.UpdateCaseRequest
    images: _containers.RepeatedCompositeFieldContainer[_images_pb2.UpdateImageRequest]
    films: _containers.RepeatedCompositeFieldContainer[_cases_pb2.CorrectFilmRequest]
    def __init__(self, details: _Optional[_Union[_cases_pb2.UpdateCaseRequest, _Mapping]] = ..., images: _Optional[_Iterable[_Union[_images_pb2.UpdateImageRequest, _Mapping]]] = ..., films: _Optional[_Iterable[_Union[_cases_pb2.CorrectFilmRequest, _Mapping]]] = ...) -> None: ...

class CaseView(_message.Message):
    __slots__ = ("case", "digest", "images", "unchanged_image_ids")
    CASE_FIELD_NUMBER: _ClassVar[int]
    DIGEST_FIELD_NUMBER: _ClassVar[int]
    IMAGES_FIELD_NUMBER: _ClassVar[int]
    UNCHANGED_IMAGE_IDS_FIELD_NUMBER: _ClassVar[int]
    case: _cases_pb2.Case
    digest: str
    images: _containers.RepeatedCompositeFieldContainer[_patients_pb2.TimelineImage]
    unchanged_image_ids: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, case: _Optional[_Union[_cases_pb2.Case, _Mapping]] = ..., digest: _Optional[str] = ..., images: _Optional[_Iterable[_Union[_patients_pb2.TimelineImage, _Mapping]]] = ..., unchanged_image_ids: _Optional[_Iterable[str]] = ...) -> None: ...

class ViewCaseRequest(_message.Message):
    __slots__ = ("case_id", "revision")
    CASE_ID_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    case_id: str
    revision: int
    def __init__(self, case_id: _Optional[str] = ..., revision: _Optional[int] = ...) -> None: ...

class GetLatestRevisionRequest(_message.Message):
    __slots__ = ("case_id",)
    CASE_ID_FIELD_NUMBER: _ClassVar[int]
    case_id: str
    def __init__(self, case_id: _Optional[str] = ...) -> None: ...

class LatestRevision(_message.Message):
    __slots__ = ("revision",)
    REVISION_FIELD_NUMBER: _ClassVar[int]
    revision: int
    def __init__(self, revision: _Optional[int] = ...) -> None: ...

class EditCaseRequest(_message.Message):
    __slots__ = ("case_id", "base_revision", "request_id", "edits")
    CASE_ID_FIELD_NUMBER: _ClassVar[int]
    BASE_REVISION_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    EDITS_FIELD_NUMBER: _ClassVar[int]
    case_id: str
    base_revision: int
    request_id: str
    edits: CaseEdits
    def __init__(self, case_id: _Optional[str] = ..., base_revision: _Optional[int] = ..., request_id: _Optional[str] = ..., edits: _Optional[_Union[CaseEdits, _Mapping]] = ...) -> None: ...

class PreviewEditsRequest(_message.Message):
    __slots__ = ("case_id", "base_revision", "edits")
    CASE_ID_FIELD_NUMBER: _ClassVar[int]
    BASE_REVISION_FIELD_NUMBER: _ClassVar[int]
    EDITS_FIELD_NUMBER: _ClassVar[int]
    case_id: str
    base_revision: int
    edits: CaseEdits
    def __init__(self, case_id: _Optional[str] = ..., base_revision: _Optional[int] = ..., edits: _Optional[_Union[CaseEdits, _Mapping]] = ...) -> None: ...

class MeasureEditsRequest(_message.Message):
    __slots__ = ("case_id", "film_id", "base_revision", "edits", "codes")
    CASE_ID_FIELD_NUMBER: _ClassVar[int]
    FILM_ID_FIELD_NUMBER: _ClassVar[int]
    BASE_REVISION_FIELD_NUMBER: _ClassVar[int]
    EDITS_FIELD_NUMBER: _ClassVar[int]
    CODES_FIELD_NUMBER: _ClassVar[int]
    case_id: str
    film_id: str
    base_revision: int
    edits: CaseEdits
    codes: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, case_id: _Optional[str] = ..., film_id: _Optional[str] = ..., base_revision: _Optional[int] = ..., edits: _Optional[_Union[CaseEdits, _Mapping]] = ..., codes: _Optional[_Iterable[str]] = ...) -> None: ...
