"""The calls for a program that a person sits at: signing in, and filing what they drop."""

from orthoscope.client.attempts import Call
from orthoscope.client.calls.arguments import Image, as_bytes
from orthoscope.v1 import gateway_pb2 as gateway
from orthoscope.v1 import uploads_pb2 as uploads


def sign_in() -> Call[gateway.SignInResponse]:
    """A token that stands for the key until it is idle. Called with that token, it renews it."""
    return Call(gateway.SignInRequest(), gateway.SignInResponse)


def sign_out() -> Call[gateway.SignOutResponse]:
    """Ends the token that it is called with."""
    return Call(gateway.SignOutRequest(), gateway.SignOutResponse)


def upload_image(
    image: Image = b"",
    *,
    upload_id: str = "",
    case_id: str = "",
    record_id: str = "",
    new_patient: uploads.NewPatient | None = None,
    overrule_reason: str = "",
    request_id: str = "",
) -> Call[uploads.Upload]:
    """Files an image unless a case holds it. If its patient is not known, it waits for an hour."""
    request = uploads.UploadImageRequest(
        request_id=request_id,
        image=as_bytes(image),
        upload_id=upload_id,
        case_id=case_id,
        record_id=record_id,
        new_patient=new_patient,
        overrule_reason=overrule_reason,
    )
    return Call(request, uploads.Upload)


def delete_upload(upload_id: str) -> Call[uploads.DeleteUploadResponse]:
    """Erases a waiting file."""
    return Call(uploads.DeleteUploadRequest(upload_id=upload_id), uploads.DeleteUploadResponse)
