from orthoscope.v1 import analysis_pb2 as _analysis_pb2
from orthoscope.v1 import common_pb2 as _common_pb2
from orthoscope.v1 import crossbite_pb2 as _crossbite_pb2
from orthoscope.v1 import extraction_pb2 as _extraction_pb2
from orthoscope.v1 import findings_pb2 as _findings_pb2
from orthoscope.v1 import gateway_pb2 as _gateway_pb2
from orthoscope.v1 import history_pb2 as _history_pb2
from orthoscope.v1 import identity_pb2 as _identity_pb2
from orthoscope.v1 import landmarks_pb2 as _landmarks_pb2
from orthoscope.v1 import overrides_pb2 as _overrides_pb2
from orthoscope.v1 import reasoning_pb2 as _reasoning_pb2
from orthoscope.v1 import route_pb2 as _route_pb2
from orthoscope.v1 import tracing_pb2 as _tracing_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class CaseStatus(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    CASE_STATUS_UNSPECIFIED: _ClassVar[CaseStatus]
    CASE_STATUS_EMPTY: _ClassVar[CaseStatus]
    CASE_STATUS_ANALYZED: _ClassVar[CaseStatus]
    CASE_STATUS_INCOMPLETE: _ClassVar[CaseStatus]

class TreatmentStage(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    TREATMENT_STAGE_UNSPECIFIED: _ClassVar[TreatmentStage]
    TREATMENT_STAGE_BEFORE: _ClassVar[TreatmentStage]
    TREATMENT_STAGE_DURING: _ClassVar[TreatmentStage]
    TREATMENT_STAGE_AFTER: _ClassVar[TreatmentStage]
CASE_STATUS_UNSPECIFIED: CaseStatus
CASE_STATUS_EMPTY: CaseStatus
CASE_STATUS_ANALYZED: CaseStatus
CASE_STATUS_INCOMPLETE: CaseStatus
TREATMENT_STAGE_UNSPECIFIED: TreatmentStage
TREATMENT_STAGE_BEFORE: TreatmentStage
TREATMENT_STAGE_DURING: TreatmentStage
TREATMENT_STAGE_AFTER: TreatmentStage

class Case(_message.Message):
    __slots__ = ("id", "revision", "reference", "status", "patient", "norm_set", "findings", "films", "photos", "create_time", "change", "assessed_photos", "crossbite", "missing", "approval", "study", "record", "overrides", "model_crossbite")
    ID_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    REFERENCE_FIELD_NUMBER: _ClassVar[int]
    STATUS_FIELD_NUMBER: _ClassVar[int]
    PATIENT_FIELD_NUMBER: _ClassVar[int]
    NORM_SET_FIELD_NUMBER: _ClassVar[int]
    FINDINGS_FIELD_NUMBER: _ClassVar[int]
    FILMS_FIELD_NUMBER: _ClassVar[int]
    PHOTOS_FIELD_NUMBER: _ClassVar[int]
    CREATE_TIME_FIELD_NUMBER: _ClassVar[int]
    CHANGE_FIELD_NUMBER: _ClassVar[int]
    ASSESSED_PHOTOS_FIELD_NUMBER: _ClassVar[int]
    CROSSBITE_FIELD_NUMBER: _ClassVar[int]
    MISSING_FIELD_NUMBER: _ClassVar[int]
    APPROVAL_FIELD_NUMBER: _ClassVar[int]
    STUDY_FIELD_NUMBER: _ClassVar[int]
    RECORD_FIELD_NUMBER: _ClassVar[int]
    OVERRIDES_FIELD_NUMBER: _ClassVar[int]
    MODEL_CROSSBITE_FIELD_NUMBER: _ClassVar[int]
    id: str
    revision: int
    reference: str
    status: CaseStatus
    patient: _common_pb2.Patient
    norm_set: str
    findings: _findings_pb2.Findings
    films: _containers.RepeatedCompositeFieldContainer[CaseFilm]
    photos: _containers.RepeatedCompositeFieldContainer[Image]
    create_time: str
    change: Revision
    assessed_photos: _containers.RepeatedCompositeFieldContainer[AssessedPhoto]
    crossbite: _crossbite_pb2.CrossbiteAssessment
    missing: _containers.RepeatedCompositeFieldContainer[_analysis_pb2.MissingPart]
    approval: Approval
    study: Study
    record: _identity_pb2.PatientRecord
    overrides: _containers.RepeatedCompositeFieldContainer[_overrides_pb2.Override]
    model_crossbite: _crossbite_pb2.CrossbiteAssessment
    def __init__(self, id: _Optional[str] = ..., revision: _Optional[int] = ..., reference: _Optional[str] = ..., status: _Optional[_Union[CaseStatus, str]] = ..., patient: _Optional[_Union[_common_pb2.Patient, _Mapping]] = ..., norm_set: _Optional[str] = ..., findings: _Optional[_Union[_findings_pb2.Findings, _Mapping]] = ..., films: _Optional[_Iterable[_Union[CaseFilm, _Mapping]]] = ..., photos: _Optional[_Iterable[_Union[Image, _Mapping]]] = ..., create_time: _Optional[str] = ..., change: _Optional[_Union[Revision, _Mapping]] = ..., assessed_photos: _Optional[_Iterable[_Union[AssessedPhoto, _Mapping]]] = ..., crossbite: _Optional[_Union[_crossbite_pb2.CrossbiteAssessment, _Mapping]] = ..., missing: _Optional[_Iterable[_Union[_analysis_pb2.MissingPart, _Mapping]]] = ..., approval: _Optional[_Union[Approval, _Mapping]] = ..., study: _Optional[_Union[Study, _Mapping]] = ..., record: _Optional[_Union[_identity_pb2.PatientRecord, _Mapping]] = ..., overrides: _Optional[_Iterable[_Union[_overrides_pb2.Override, _Mapping]]] = ..., model_crossbite: _Optional[_Union[_crossbite_pb2.CrossbiteAssessment, _Mapping]] = ...) -> None: ...

class Study(_message.Message):
    __slots__ = ("study_instance_uid", "patient_id", "issuer_of_patient_id", "accession_number", "date", "instances")
    STUDY_INSTANCE_UID_FIELD_NUMBER: _ClassVar[int]
    PATIENT_ID_FIELD_NUMBER: _ClassVar[int]
    ISSUER_OF_PATIENT_ID_FIELD_NUMBER: _ClassVar[int]
    ACCESSION_NUMBER_FIELD_NUMBER: _ClassVar[int]
    DATE_FIELD_NUMBER: _ClassVar[int]
    INSTANCES_FIELD_NUMBER: _ClassVar[int]
    study_instance_uid: str
    patient_id: str
    issuer_of_patient_id: str
    accession_number: str
    date: str
    instances: _containers.RepeatedCompositeFieldContainer[StudyInstance]
    def __init__(self, study_instance_uid: _Optional[str] = ..., patient_id: _Optional[str] = ..., issuer_of_patient_id: _Optional[str] = ..., accession_number: _Optional[str] = ..., date: _Optional[str] = ..., instances: _Optional[_Iterable[_Union[StudyInstance, _Mapping]]] = ...) -> None: ...

class StudyInstance(_message.Message):
    __slots__ = ("image_id", "series_instance_uid", "sop_instance_uid", "sop_class_uid", "modality", "sender")
    IMAGE_ID_FIELD_NUMBER: _ClassVar[int]
    SERIES_INSTANCE_UID_FIELD_NUMBER: _ClassVar[int]
    SOP_INSTANCE_UID_FIELD_NUMBER: _ClassVar[int]
    SOP_CLASS_UID_FIELD_NUMBER: _ClassVar[int]
    MODALITY_FIELD_NUMBER: _ClassVar[int]
    SENDER_FIELD_NUMBER: _ClassVar[int]
    image_id: str
    series_instance_uid: str
    sop_instance_uid: str
    sop_class_uid: str
    modality: str
    sender: str
    def __init__(self, image_id: _Optional[str] = ..., series_instance_uid: _Optional[str] = ..., sop_instance_uid: _Optional[str] = ..., sop_class_uid: _Optional[str] = ..., modality: _Optional[str] = ..., sender: _Optional[str] = ...) -> None: ...

class Approval(_message.Message):
    __slots__ = ("time", "approver_id", "approver_name")
    TIME_FIELD_NUMBER: _ClassVar[int]
    APPROVER_ID_FIELD_NUMBER: _ClassVar[int]
    APPROVER_NAME_FIELD_NUMBER: _ClassVar[int]
    time: str
    approver_id: str
    approver_name: str
    def __init__(self, time: _Optional[str] = ..., approver_id: _Optional[str] = ..., approver_name: _Optional[str] = ...) -> None: ...

class Revision(_message.Message):
    __slots__ = ("number", "time", "author_id", "author_name", "action", "differences")
    NUMBER_FIELD_NUMBER: _ClassVar[int]
    TIME_FIELD_NUMBER: _ClassVar[int]
    AUTHOR_ID_FIELD_NUMBER: _ClassVar[int]
    AUTHOR_NAME_FIELD_NUMBER: _ClassVar[int]
    ACTION_FIELD_NUMBER: _ClassVar[int]
    DIFFERENCES_FIELD_NUMBER: _ClassVar[int]
    number: int
    time: str
    author_id: str
    author_name: str
    action: str
    differences: _containers.RepeatedCompositeFieldContainer[_history_pb2.Difference]
    def __init__(self, number: _Optional[int] = ..., time: _Optional[str] = ..., author_id: _Optional[str] = ..., author_name: _Optional[str] = ..., action: _Optional[str] = ..., differences: _Optional[_Iterable[_Union[_history_pb2.Difference, _Mapping]]] = ...) -> None: ...

class Image(_message.Message):
    __slots__ = ("id", "media_type", "size_bytes", "sha256", "header", "date", "age_years", "stage", "overruling")
    ID_FIELD_NUMBER: _ClassVar[int]
    MEDIA_TYPE_FIELD_NUMBER: _ClassVar[int]
    SIZE_BYTES_FIELD_NUMBER: _ClassVar[int]
    SHA256_FIELD_NUMBER: _ClassVar[int]
    HEADER_FIELD_NUMBER: _ClassVar[int]
    DATE_FIELD_NUMBER: _ClassVar[int]
    AGE_YEARS_FIELD_NUMBER: _ClassVar[int]
    STAGE_FIELD_NUMBER: _ClassVar[int]
    OVERRULING_FIELD_NUMBER: _ClassVar[int]
    id: str
    media_type: str
    size_bytes: int
    sha256: str
    header: ImageHeader
    date: str
    age_years: float
    stage: TreatmentStage
    overruling: _identity_pb2.Overruling
    def __init__(self, id: _Optional[str] = ..., media_type: _Optional[str] = ..., size_bytes: _Optional[int] = ..., sha256: _Optional[str] = ..., header: _Optional[_Union[ImageHeader, _Mapping]] = ..., date: _Optional[str] = ..., age_years: _Optional[float] = ..., stage: _Optional[_Union[TreatmentStage, str]] = ..., overruling: _Optional[_Union[_identity_pb2.Overruling, _Mapping]] = ...) -> None: ...

class ImageHeader(_message.Message):
    __slots__ = ("identity", "date", "age_years")
    IDENTITY_FIELD_NUMBER: _ClassVar[int]
    DATE_FIELD_NUMBER: _ClassVar[int]
    AGE_YEARS_FIELD_NUMBER: _ClassVar[int]
    identity: _identity_pb2.Identity
    date: str
    age_years: float
    def __init__(self, identity: _Optional[_Union[_identity_pb2.Identity, _Mapping]] = ..., date: _Optional[str] = ..., age_years: _Optional[float] = ...) -> None: ...

class ImageDetails(_message.Message):
    __slots__ = ("date", "age_years", "stage", "overrule_reason")
    DATE_FIELD_NUMBER: _ClassVar[int]
    AGE_YEARS_FIELD_NUMBER: _ClassVar[int]
    STAGE_FIELD_NUMBER: _ClassVar[int]
    OVERRULE_REASON_FIELD_NUMBER: _ClassVar[int]
    date: str
    age_years: float
    stage: TreatmentStage
    overrule_reason: str
    def __init__(self, date: _Optional[str] = ..., age_years: _Optional[float] = ..., stage: _Optional[_Union[TreatmentStage, str]] = ..., overrule_reason: _Optional[str] = ...) -> None: ...

class AssessedPhoto(_message.Message):
    __slots__ = ("image_id", "assessment", "model_assessment")
    IMAGE_ID_FIELD_NUMBER: _ClassVar[int]
    ASSESSMENT_FIELD_NUMBER: _ClassVar[int]
    MODEL_ASSESSMENT_FIELD_NUMBER: _ClassVar[int]
    image_id: str
    assessment: _crossbite_pb2.PhotoAssessment
    model_assessment: _crossbite_pb2.PhotoAssessment
    def __init__(self, image_id: _Optional[str] = ..., assessment: _Optional[_Union[_crossbite_pb2.PhotoAssessment, _Mapping]] = ..., model_assessment: _Optional[_Union[_crossbite_pb2.PhotoAssessment, _Mapping]] = ...) -> None: ...

class CaseFilm(_message.Message):
    __slots__ = ("image", "detection", "corrections", "analysis", "error", "model_diagnosis", "model_extraction")
    IMAGE_FIELD_NUMBER: _ClassVar[int]
    DETECTION_FIELD_NUMBER: _ClassVar[int]
    CORRECTIONS_FIELD_NUMBER: _ClassVar[int]
    ANALYSIS_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    MODEL_DIAGNOSIS_FIELD_NUMBER: _ClassVar[int]
    MODEL_EXTRACTION_FIELD_NUMBER: _ClassVar[int]
    image: Image
    detection: _landmarks_pb2.DetectResponse
    corrections: _analysis_pb2.AnalysisOptions
    analysis: _analysis_pb2.Analysis
    error: _common_pb2.Error
    model_diagnosis: _reasoning_pb2.Diagnosis
    model_extraction: _extraction_pb2.Extraction
    def __init__(self, image: _Optional[_Union[Image, _Mapping]] = ..., detection: _Optional[_Union[_landmarks_pb2.DetectResponse, _Mapping]] = ..., corrections: _Optional[_Union[_analysis_pb2.AnalysisOptions, _Mapping]] = ..., analysis: _Optional[_Union[_analysis_pb2.Analysis, _Mapping]] = ..., error: _Optional[_Union[_common_pb2.Error, _Mapping]] = ..., model_diagnosis: _Optional[_Union[_reasoning_pb2.Diagnosis, _Mapping]] = ..., model_extraction: _Optional[_Union[_extraction_pb2.Extraction, _Mapping]] = ...) -> None: ...

class CreateCaseRequest(_message.Message):
    __slots__ = ("request_id", "reference", "patient", "norm_set", "findings", "record_id")
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    REFERENCE_FIELD_NUMBER: _ClassVar[int]
    PATIENT_FIELD_NUMBER: _ClassVar[int]
    NORM_SET_FIELD_NUMBER: _ClassVar[int]
    FINDINGS_FIELD_NUMBER: _ClassVar[int]
    RECORD_ID_FIELD_NUMBER: _ClassVar[int]
    request_id: str
    reference: str
    patient: _common_pb2.Patient
    norm_set: str
    findings: _findings_pb2.Findings
    record_id: str
    def __init__(self, request_id: _Optional[str] = ..., reference: _Optional[str] = ..., patient: _Optional[_Union[_common_pb2.Patient, _Mapping]] = ..., norm_set: _Optional[str] = ..., findings: _Optional[_Union[_findings_pb2.Findings, _Mapping]] = ..., record_id: _Optional[str] = ...) -> None: ...

class GetCaseRequest(_message.Message):
    __slots__ = ("case_id", "revision")
    CASE_ID_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    case_id: str
    revision: int
    def __init__(self, case_id: _Optional[str] = ..., revision: _Optional[int] = ...) -> None: ...

class ListCasesRequest(_message.Message):
    __slots__ = ("page_size", "page_token", "reference", "status", "search", "record_id", "approved")
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    REFERENCE_FIELD_NUMBER: _ClassVar[int]
    STATUS_FIELD_NUMBER: _ClassVar[int]
    SEARCH_FIELD_NUMBER: _ClassVar[int]
    RECORD_ID_FIELD_NUMBER: _ClassVar[int]
    APPROVED_FIELD_NUMBER: _ClassVar[int]
    page_size: int
    page_token: str
    reference: str
    status: CaseStatus
    search: str
    record_id: str
    approved: bool
    def __init__(self, page_size: _Optional[int] = ..., page_token: _Optional[str] = ..., reference: _Optional[str] = ..., status: _Optional[_Union[CaseStatus, str]] = ..., search: _Optional[str] = ..., record_id: _Optional[str] = ..., approved: _Optional[bool] = ...) -> None: ...

class ListCasesResponse(_message.Message):
    __slots__ = ("cases", "next_page_token")
    CASES_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    cases: _containers.RepeatedCompositeFieldContainer[CaseSummary]
    next_page_token: str
    def __init__(self, cases: _Optional[_Iterable[_Union[CaseSummary, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class CaseSummary(_message.Message):
    __slots__ = ("id", "revision", "reference", "status", "create_time", "update_time", "record_id", "approval")
    ID_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    REFERENCE_FIELD_NUMBER: _ClassVar[int]
    STATUS_FIELD_NUMBER: _ClassVar[int]
    CREATE_TIME_FIELD_NUMBER: _ClassVar[int]
    UPDATE_TIME_FIELD_NUMBER: _ClassVar[int]
    RECORD_ID_FIELD_NUMBER: _ClassVar[int]
    APPROVAL_FIELD_NUMBER: _ClassVar[int]
    id: str
    revision: int
    reference: str
    status: CaseStatus
    create_time: str
    update_time: str
    record_id: str
    approval: Approval
    def __init__(self, id: _Optional[str] = ..., revision: _Optional[int] = ..., reference: _Optional[str] = ..., status: _Optional[_Union[CaseStatus, str]] = ..., create_time: _Optional[str] = ..., update_time: _Optional[str] = ..., record_id: _Optional[str] = ..., approval: _Optional[_Union[Approval, _Mapping]] = ...) -> None: ...

class UpdateCaseRequest(_message.Message):
    __slots__ = ("case_id", "base_revision", "request_id", "reference", "patient", "norm_set", "findings", "overrides")
    CASE_ID_FIELD_NUMBER: _ClassVar[int]
    BASE_REVISION_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    REFERENCE_FIELD_NUMBER: _ClassVar[int]
    PATIENT_FIELD_NUMBER: _ClassVar[int]
    NORM_SET_FIELD_NUMBER: _ClassVar[int]
    FINDINGS_FIELD_NUMBER: _ClassVar[int]
    OVERRIDES_FIELD_NUMBER: _ClassVar[int]
    case_id: str
    base_revision: int
    request_id: str
    reference: str
    patient: _common_pb2.Patient
    norm_set: str
    findings: _findings_pb2.Findings
    overrides: _containers.RepeatedCompositeFieldContainer[_overrides_pb2.Override]
    def __init__(self, case_id: _Optional[str] = ..., base_revision: _Optional[int] = ..., request_id: _Optional[str] = ..., reference: _Optional[str] = ..., patient: _Optional[_Union[_common_pb2.Patient, _Mapping]] = ..., norm_set: _Optional[str] = ..., findings: _Optional[_Union[_findings_pb2.Findings, _Mapping]] = ..., overrides: _Optional[_Iterable[_Union[_overrides_pb2.Override, _Mapping]]] = ...) -> None: ...

class DeleteCaseRequest(_message.Message):
    __slots__ = ("case_id",)
    CASE_ID_FIELD_NUMBER: _ClassVar[int]
    case_id: str
    def __init__(self, case_id: _Optional[str] = ...) -> None: ...

class DeleteCaseResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class AddFilmRequest(_message.Message):
    __slots__ = ("case_id", "request_id", "image", "mm_per_px", "magnification", "details")
    CASE_ID_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    IMAGE_FIELD_NUMBER: _ClassVar[int]
    MM_PER_PX_FIELD_NUMBER: _ClassVar[int]
    MAGNIFICATION_FIELD_NUMBER: _ClassVar[int]
    DETAILS_FIELD_NUMBER: _ClassVar[int]
    case_id: str
    request_id: str
    image: bytes
    mm_per_px: float
    magnification: float
    details: ImageDetails
    def __init__(self, case_id: _Optional[str] = ..., request_id: _Optional[str] = ..., image: _Optional[bytes] = ..., mm_per_px: _Optional[float] = ..., magnification: _Optional[float] = ..., details: _Optional[_Union[ImageDetails, _Mapping]] = ...) -> None: ...

class AddPhotoRequest(_message.Message):
    __slots__ = ("case_id", "request_id", "image", "details")
    CASE_ID_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    IMAGE_FIELD_NUMBER: _ClassVar[int]
    DETAILS_FIELD_NUMBER: _ClassVar[int]
    case_id: str
    request_id: str
    image: bytes
    details: ImageDetails
    def __init__(self, case_id: _Optional[str] = ..., request_id: _Optional[str] = ..., image: _Optional[bytes] = ..., details: _Optional[_Union[ImageDetails, _Mapping]] = ...) -> None: ...

class CorrectFilmRequest(_message.Message):
    __slots__ = ("case_id", "film_id", "base_revision", "request_id", "landmarks", "reset_landmarks", "mm_per_px", "magnification", "reset_scale", "use_scale", "checked", "retrace", "brief", "outlines", "reset_outlines", "remove_outlines", "drawn_with", "cervical_stage")
    CASE_ID_FIELD_NUMBER: _ClassVar[int]
    FILM_ID_FIELD_NUMBER: _ClassVar[int]
    BASE_REVISION_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    LANDMARKS_FIELD_NUMBER: _ClassVar[int]
    RESET_LANDMARKS_FIELD_NUMBER: _ClassVar[int]
    MM_PER_PX_FIELD_NUMBER: _ClassVar[int]
    MAGNIFICATION_FIELD_NUMBER: _ClassVar[int]
    RESET_SCALE_FIELD_NUMBER: _ClassVar[int]
    USE_SCALE_FIELD_NUMBER: _ClassVar[int]
    CHECKED_FIELD_NUMBER: _ClassVar[int]
    RETRACE_FIELD_NUMBER: _ClassVar[int]
    BRIEF_FIELD_NUMBER: _ClassVar[int]
    OUTLINES_FIELD_NUMBER: _ClassVar[int]
    RESET_OUTLINES_FIELD_NUMBER: _ClassVar[int]
    REMOVE_OUTLINES_FIELD_NUMBER: _ClassVar[int]
    DRAWN_WITH_FIELD_NUMBER: _ClassVar[int]
    CERVICAL_STAGE_FIELD_NUMBER: _ClassVar[int]
    case_id: str
    film_id: str
    base_revision: int
    request_id: str
    landmarks: _containers.RepeatedCompositeFieldContainer[_tracing_pb2.Landmark]
    reset_landmarks: _containers.RepeatedScalarFieldContainer[str]
    mm_per_px: float
    magnification: float
    reset_scale: bool
    use_scale: _tracing_pb2.ScaleChoice
    checked: bool
    retrace: bool
    brief: bool
    outlines: _containers.RepeatedCompositeFieldContainer[_tracing_pb2.Outline]
    reset_outlines: _containers.RepeatedScalarFieldContainer[str]
    remove_outlines: _containers.RepeatedScalarFieldContainer[str]
    drawn_with: _containers.RepeatedCompositeFieldContainer[DrawnWith]
    cervical_stage: int
    def __init__(self, case_id: _Optional[str] = ..., film_id: _Optional[str] = ..., base_revision: _Optional[int] = ..., request_id: _Optional[str] = ..., landmarks: _Optional[_Iterable[_Union[_tracing_pb2.Landmark, _Mapping]]] = ..., reset_landmarks: _Optional[_Iterable[str]] = ..., mm_per_px: _Optional[float] = ..., magnification: _Optional[float] = ..., reset_scale: _Optional[bool] = ..., use_scale: _Optional[_Union[_tracing_pb2.ScaleChoice, str]] = ..., checked: _Optional[bool] = ..., retrace: _Optional[bool] = ..., brief: _Optional[bool] = ..., outlines: _Optional[_Iterable[_Union[_tracing_pb2.Outline, _Mapping]]] = ..., reset_outlines: _Optional[_Iterable[str]] = ..., remove_outlines: _Optional[_Iterable[str]] = ..., drawn_with: _Optional[_Iterable[_Union[DrawnWith, _Mapping]]] = ..., cervical_stage: _Optional[int] = ...) -> None: ...

class DrawnWith(_message.Message):
    __slots__ = ("code", "landmarks")
    CODE_FIELD_NUMBER: _ClassVar[int]
    LANDMARKS_FIELD_NUMBER: _ClassVar[int]
    code: str
    landmarks: _containers.RepeatedCompositeFieldContainer[_tracing_pb2.Landmark]
    def __init__(self, code: _Optional[str] = ..., landmarks: _Optional[_Iterable[_Union[_tracing_pb2.Landmark, _Mapping]]] = ...) -> None: ...

class AnalyzeCaseRequest(_message.Message):
    __slots__ = ("case_id",)
    CASE_ID_FIELD_NUMBER: _ClassVar[int]
    case_id: str
    def __init__(self, case_id: _Optional[str] = ...) -> None: ...

class ApproveCaseRequest(_message.Message):
    __slots__ = ("case_id", "base_revision", "request_id", "seen_digest")
    CASE_ID_FIELD_NUMBER: _ClassVar[int]
    BASE_REVISION_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    SEEN_DIGEST_FIELD_NUMBER: _ClassVar[int]
    case_id: str
    base_revision: int
    request_id: str
    seen_digest: str
    def __init__(self, case_id: _Optional[str] = ..., base_revision: _Optional[int] = ..., request_id: _Optional[str] = ..., seen_digest: _Optional[str] = ...) -> None: ...

class ListRevisionsRequest(_message.Message):
    __slots__ = ("case_id", "page_size", "page_token")
    CASE_ID_FIELD_NUMBER: _ClassVar[int]
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    case_id: str
    page_size: int
    page_token: str
    def __init__(self, case_id: _Optional[str] = ..., page_size: _Optional[int] = ..., page_token: _Optional[str] = ...) -> None: ...

class ListRevisionsResponse(_message.Message):
    __slots__ = ("revisions", "next_page_token")
    REVISIONS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    revisions: _containers.RepeatedCompositeFieldContainer[Revision]
    next_page_token: str
    def __init__(self, revisions: _Optional[_Iterable[_Union[Revision, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class GetImageRequest(_message.Message):
    __slots__ = ("case_id", "image_id")
    CASE_ID_FIELD_NUMBER: _ClassVar[int]
    IMAGE_ID_FIELD_NUMBER: _ClassVar[int]
    case_id: str
    image_id: str
    def __init__(self, case_id: _Optional[str] = ..., image_id: _Optional[str] = ...) -> None: ...

class DeleteImageRequest(_message.Message):
    __slots__ = ("case_id", "image_id", "base_revision", "request_id")
    CASE_ID_FIELD_NUMBER: _ClassVar[int]
    IMAGE_ID_FIELD_NUMBER: _ClassVar[int]
    BASE_REVISION_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    case_id: str
    image_id: str
    base_revision: int
    request_id: str
    def __init__(self, case_id: _Optional[str] = ..., image_id: _Optional[str] = ..., base_revision: _Optional[int] = ..., request_id: _Optional[str] = ...) -> None: ...

class GetReportRequest(_message.Message):
    __slots__ = ("case_id", "film_id", "revision", "format")
    CASE_ID_FIELD_NUMBER: _ClassVar[int]
    FILM_ID_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    FORMAT_FIELD_NUMBER: _ClassVar[int]
    case_id: str
    film_id: str
    revision: int
    format: _gateway_pb2.ReportFormat
    def __init__(self, case_id: _Optional[str] = ..., film_id: _Optional[str] = ..., revision: _Optional[int] = ..., format: _Optional[_Union[_gateway_pb2.ReportFormat, str]] = ...) -> None: ...
