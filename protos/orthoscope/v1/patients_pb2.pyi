from orthoscope.v1 import cases_pb2 as _cases_pb2
from orthoscope.v1 import identity_pb2 as _identity_pb2
from orthoscope.v1 import route_pb2 as _route_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class AgeSource(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    AGE_SOURCE_UNSPECIFIED: _ClassVar[AgeSource]
    AGE_SOURCE_IMAGE: _ClassVar[AgeSource]
    AGE_SOURCE_BIRTH_DATE: _ClassVar[AgeSource]
    AGE_SOURCE_HEADER: _ClassVar[AgeSource]
    AGE_SOURCE_CASE: _ClassVar[AgeSource]
AGE_SOURCE_UNSPECIFIED: AgeSource
AGE_SOURCE_IMAGE: AgeSource
AGE_SOURCE_BIRTH_DATE: AgeSource
AGE_SOURCE_HEADER: AgeSource
AGE_SOURCE_CASE: AgeSource

class CreatePatientRequest(_message.Message):
    __slots__ = ("request_id", "identity", "population")
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    IDENTITY_FIELD_NUMBER: _ClassVar[int]
    POPULATION_FIELD_NUMBER: _ClassVar[int]
    request_id: str
    identity: _identity_pb2.Identity
    population: str
    def __init__(self, request_id: _Optional[str] = ..., identity: _Optional[_Union[_identity_pb2.Identity, _Mapping]] = ..., population: _Optional[str] = ...) -> None: ...

class GetPatientRequest(_message.Message):
    __slots__ = ("record_id",)
    RECORD_ID_FIELD_NUMBER: _ClassVar[int]
    record_id: str
    def __init__(self, record_id: _Optional[str] = ...) -> None: ...

class ListPatientsRequest(_message.Message):
    __slots__ = ("page_size", "page_token", "search", "patient_id")
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    SEARCH_FIELD_NUMBER: _ClassVar[int]
    PATIENT_ID_FIELD_NUMBER: _ClassVar[int]
    page_size: int
    page_token: str
    search: str
    patient_id: str
    def __init__(self, page_size: _Optional[int] = ..., page_token: _Optional[str] = ..., search: _Optional[str] = ..., patient_id: _Optional[str] = ...) -> None: ...

class ListPatientsResponse(_message.Message):
    __slots__ = ("patients", "next_page_token")
    PATIENTS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    patients: _containers.RepeatedCompositeFieldContainer[PatientSummary]
    next_page_token: str
    def __init__(self, patients: _Optional[_Iterable[_Union[PatientSummary, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class PatientSummary(_message.Message):
    __slots__ = ("record", "case_count", "to_review_count", "latest_case")
    RECORD_FIELD_NUMBER: _ClassVar[int]
    CASE_COUNT_FIELD_NUMBER: _ClassVar[int]
    TO_REVIEW_COUNT_FIELD_NUMBER: _ClassVar[int]
    LATEST_CASE_FIELD_NUMBER: _ClassVar[int]
    record: _identity_pb2.PatientRecord
    case_count: int
    to_review_count: int
    latest_case: _cases_pb2.CaseSummary
    def __init__(self, record: _Optional[_Union[_identity_pb2.PatientRecord, _Mapping]] = ..., case_count: _Optional[int] = ..., to_review_count: _Optional[int] = ..., latest_case: _Optional[_Union[_cases_pb2.CaseSummary, _Mapping]] = ...) -> None: ...

class GetTimelineRequest(_message.Message):
    __slots__ = ("record_id",)
    RECORD_ID_FIELD_NUMBER: _ClassVar[int]
    record_id: str
    def __init__(self, record_id: _Optional[str] = ...) -> None: ...

class Timeline(_message.Message):
    __slots__ = ("record", "cases", "images")
    RECORD_FIELD_NUMBER: _ClassVar[int]
    CASES_FIELD_NUMBER: _ClassVar[int]
    IMAGES_FIELD_NUMBER: _ClassVar[int]
    record: _identity_pb2.PatientRecord
    cases: _containers.RepeatedCompositeFieldContainer[_cases_pb2.CaseSummary]
    images: _containers.RepeatedCompositeFieldContainer[TimelineImage]
    def __init__(self, record: _Optional[_Union[_identity_pb2.PatientRecord, _Mapping]] = ..., cases: _Optional[_Iterable[_Union[_cases_pb2.CaseSummary, _Mapping]]] = ..., images: _Optional[_Iterable[_Union[TimelineImage, _Mapping]]] = ...) -> None: ...

class TimelineImage(_message.Message):
    __slots__ = ("case_id", "image", "is_film", "age_years", "age_source", "differences")
    CASE_ID_FIELD_NUMBER: _ClassVar[int]
    IMAGE_FIELD_NUMBER: _ClassVar[int]
    IS_FILM_FIELD_NUMBER: _ClassVar[int]
    AGE_YEARS_FIELD_NUMBER: _ClassVar[int]
    AGE_SOURCE_FIELD_NUMBER: _ClassVar[int]
    DIFFERENCES_FIELD_NUMBER: _ClassVar[int]
    case_id: str
    image: _cases_pb2.Image
    is_film: bool
    age_years: float
    age_source: AgeSource
    differences: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, case_id: _Optional[str] = ..., image: _Optional[_Union[_cases_pb2.Image, _Mapping]] = ..., is_film: _Optional[bool] = ..., age_years: _Optional[float] = ..., age_source: _Optional[_Union[AgeSource, str]] = ..., differences: _Optional[_Iterable[str]] = ...) -> None: ...

class UpdatePatientRequest(_message.Message):
    __slots__ = ("record_id", "base_revision", "identity", "population", "overrule_reason")
    RECORD_ID_FIELD_NUMBER: _ClassVar[int]
    BASE_REVISION_FIELD_NUMBER: _ClassVar[int]
    IDENTITY_FIELD_NUMBER: _ClassVar[int]
    POPULATION_FIELD_NUMBER: _ClassVar[int]
    OVERRULE_REASON_FIELD_NUMBER: _ClassVar[int]
    record_id: str
    base_revision: int
    identity: _identity_pb2.Identity
    population: str
    overrule_reason: str
    def __init__(self, record_id: _Optional[str] = ..., base_revision: _Optional[int] = ..., identity: _Optional[_Union[_identity_pb2.Identity, _Mapping]] = ..., population: _Optional[str] = ..., overrule_reason: _Optional[str] = ...) -> None: ...

class MergePatientsRequest(_message.Message):
    __slots__ = ("record_id", "other_record_id", "overrule_reason")
    RECORD_ID_FIELD_NUMBER: _ClassVar[int]
    OTHER_RECORD_ID_FIELD_NUMBER: _ClassVar[int]
    OVERRULE_REASON_FIELD_NUMBER: _ClassVar[int]
    record_id: str
    other_record_id: str
    overrule_reason: str
    def __init__(self, record_id: _Optional[str] = ..., other_record_id: _Optional[str] = ..., overrule_reason: _Optional[str] = ...) -> None: ...

class DeletePatientRequest(_message.Message):
    __slots__ = ("record_id",)
    RECORD_ID_FIELD_NUMBER: _ClassVar[int]
    record_id: str
    def __init__(self, record_id: _Optional[str] = ...) -> None: ...

class DeletePatientResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...
