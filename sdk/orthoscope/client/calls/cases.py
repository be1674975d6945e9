"""The calls on stored cases."""

from collections.abc import Iterable
from typing import Unpack

from orthoscope.client.attempts import Call
from orthoscope.client.calls.arguments import (
    Details,
    Format,
    Image,
    Outlines,
    Points,
    Scale,
    Who,
    as_bytes,
    as_details,
    as_format,
    as_outlines,
    as_patient,
    as_points,
    as_scale_choice,
)
from orthoscope.v1 import cases_pb2 as cases
from orthoscope.v1 import gateway_pb2 as gateway
from orthoscope.v1 import viewing_pb2 as viewing
from orthoscope.v1.findings_pb2 import Findings
from orthoscope.v1.options import as_codes


def create_case(
    reference: str = "",
    *,
    record_id: str = "",
    findings: Findings | None = None,
    request_id: str = "",
    **who: Unpack[Who],
) -> Call[cases.Case]:
    """Opens a case, for the patient with this `record_id` or else for a new one.

    With a `request_id` of your own, it is safe to repeat after a crash.
    """
    request = cases.CreateCaseRequest(
        request_id=request_id,
        reference=reference,
        record_id=record_id,
        patient=as_patient(who),
        norm_set=who.get("norms"),
        findings=findings,
    )
    return Call(request, cases.Case)


def get_case(case_id: str, revision: int = 0) -> Call[cases.Case]:
    """A case as it is, or as it was."""
    return Call(cases.GetCaseRequest(case_id=case_id, revision=revision), cases.Case)


def list_cases(
    *,
    reference: str = "",
    search: str = "",
    record_id: str = "",
    status: cases.CaseStatus | None = None,
    approved: bool | None = None,
    page_size: int = 0,
    page_token: str = "",
) -> Call[cases.ListCasesResponse]:
    """A page of cases, newest first."""
    request = cases.ListCasesRequest(
        reference=reference,
        search=search,
        record_id=record_id,
        status=status,
        approved=approved,
        page_size=page_size,
        page_token=page_token,
    )
    return Call(request, cases.ListCasesResponse)


def update_case(
    case: cases.Case,
    *,
    reference: str | None = None,
    findings: Findings | None = None,
    **who: Unpack[Who],
) -> Call[cases.Case]:
    """Changes what is given, unless the case has moved on from this revision."""
    request = cases.UpdateCaseRequest(
        case_id=case.id,
        base_revision=case.revision,
        reference=reference,
        findings=findings,
        norm_set=who.get("norms"),
    )
    if (change := as_patient(who)).ListFields():
        request.patient.CopyFrom(case.patient)
        request.patient.MergeFrom(change)
    return Call(request, cases.Case)


def delete_case(case_id: str) -> Call[cases.DeleteCaseResponse]:
    """Deletes a case with its revisions and images."""
    return Call(cases.DeleteCaseRequest(case_id=case_id), cases.DeleteCaseResponse)


def add_film(
    case_id: str,
    film: Image,
    *,
    mm_per_px: float | None = None,
    magnification: float | None = None,
    request_id: str = "",
    **details: Unpack[Details],
) -> Call[cases.Case]:
    """Stores a film and analyses it. Any of `date`, `age`, `stage` and `overrule_reason`."""
    request = cases.AddFilmRequest(
        case_id=case_id,
        image=as_bytes(film),
        mm_per_px=mm_per_px,
        magnification=magnification,
        request_id=request_id,
        details=as_details(details),
    )
    return Call(request, cases.Case)


def add_photo(
    case_id: str, photo: Image, *, request_id: str = "", **details: Unpack[Details]
) -> Call[cases.Case]:
    """Stores a photograph, and screens it for crossbites. It takes a film's details."""
    request = cases.AddPhotoRequest(
        case_id=case_id, image=as_bytes(photo), request_id=request_id, details=as_details(details)
    )
    return Call(request, cases.Case)


def correct_film(
    case: cases.Case,
    film_id: str,
    landmarks: Points = (),
    *,
    reset_landmarks: Iterable[str] = (),
    outlines: Outlines = (),
    reset_outlines: Iterable[str] = (),
    remove_outlines: Iterable[str] = (),
    mm_per_px: float | None = None,
    magnification: float | None = None,
    reset_scale: bool = False,
    use_scale: Scale | None = None,
    checked: bool | None = None,
    cervical_stage: int | None = None,
    retrace: bool = False,
    brief: bool = False,
) -> Call[cases.Case]:
    """Corrects the tracing or the scale, unless the case has moved on from this revision.

    `outlines` are messages, or a map from a code to all its nodes' (x, y). A `cervical_stage` of 0
    withdraws it. With `brief`, the answer leaves out the other films and each photo's assessment.
    """
    request = cases.CorrectFilmRequest(
        case_id=case.id,
        base_revision=case.revision,
        film_id=film_id,
        landmarks=as_points(landmarks),
        reset_landmarks=reset_landmarks,
        outlines=as_outlines(outlines),
        reset_outlines=as_codes(reset_outlines),
        remove_outlines=as_codes(remove_outlines),
        mm_per_px=mm_per_px,
        magnification=magnification,
        reset_scale=reset_scale,
        use_scale=as_scale_choice(use_scale),
        checked=checked,
        cervical_stage=cervical_stage,
        retrace=retrace,
        brief=brief,
    )
    return Call(request, cases.Case)


def analyze_case(case_id: str) -> Call[cases.Case]:
    """Fills in what a service that was down left missing, and takes up today's rules."""
    return Call(cases.AnalyzeCaseRequest(case_id=case_id), cases.Case)


def approve_case(case: cases.Case, *, seen_digest: str = "") -> Call[cases.Case]:
    """Approves a case in this key's name, unless the case has moved on from this revision.

    With the `seen_digest` of a view or a preview, the case must also say exactly what that did.
    """
    request = cases.ApproveCaseRequest(
        case_id=case.id, base_revision=case.revision, seen_digest=seen_digest
    )
    return Call(request, cases.Case)


def list_revisions(
    case_id: str, *, page_size: int = 0, page_token: str = ""
) -> Call[cases.ListRevisionsResponse]:
    """A page of a case's changes, newest first."""
    request = cases.ListRevisionsRequest(
        case_id=case_id, page_size=page_size, page_token=page_token
    )
    return Call(request, cases.ListRevisionsResponse)


def get_image(case_id: str, image_id: str) -> Call[gateway.File]:
    """A film or a photograph, as it was sent."""
    return Call(cases.GetImageRequest(case_id=case_id, image_id=image_id), gateway.File)


def get_preview(case_id: str, image_id: str) -> Call[gateway.File]:
    """A film or a photograph as a JPEG, without its header."""
    return Call(viewing.GetPreviewRequest(case_id=case_id, image_id=image_id), gateway.File)


def get_dicom(case_id: str, *, film_id: str = "", revision: int = 0) -> Call[gateway.File]:
    """A ZIP file of a film and its four DICOM results."""
    return Call(
        viewing.GetDicomRequest(case_id=case_id, film_id=film_id, revision=revision), gateway.File
    )


def delete_image(case: cases.Case, image_id: str) -> Call[cases.Case]:
    """Takes an image out of a case, unless the case has moved on from this revision."""
    return Call(
        cases.DeleteImageRequest(case_id=case.id, base_revision=case.revision, image_id=image_id),
        cases.Case,
    )


def get_report(
    case_id: str, format: Format = "pdf", *, film_id: str = "", revision: int = 0
) -> Call[gateway.File]:
    """A film's report: by default the last film's, at the latest revision."""
    request = cases.GetReportRequest(
        case_id=case_id, film_id=film_id, revision=revision, format=as_format(format)
    )
    return Call(request, gateway.File)


def list_audit_events(
    case_id: str = "", *, record_id: str = "", page_size: int = 0, page_token: str = ""
) -> Call[gateway.ListAuditEventsResponse]:
    """A page of who read or changed what, newest first: all, a case's or a patient's."""
    request = gateway.ListAuditEventsRequest(
        case_id=case_id, record_id=record_id, page_size=page_size, page_token=page_token
    )
    return Call(request, gateway.ListAuditEventsResponse)
