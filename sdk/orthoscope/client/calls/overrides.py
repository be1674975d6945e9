"""The call that puts a clinician's word in place of a model's."""

from collections.abc import Sequence

from orthoscope.client.attempts import Call
from orthoscope.v1.cases_pb2 import Case, UpdateCaseRequest
from orthoscope.v1.overrides_pb2 import Override


def override(
    case: Case,
    conclusion: str,
    value: str | Sequence[int] | None,
    *,
    image_id: str = "",
    reason: str = "",
) -> Call[Case]:
    """Overrides a conclusion of a film, of a photo or, with no `image_id`, of the patient.

    `Override` lists the conclusions and their values. An extraction plan may be a list of teeth.
    None gives the conclusion back to the model. It is refused if the case has moved on.
    """
    if value is not None and not isinstance(value, str):
        value = ", ".join(map(str, value)) or "none"
    stated = Override(image_id=image_id, conclusion=conclusion, value=value, reason=reason)
    request = UpdateCaseRequest(case_id=case.id, base_revision=case.revision, overrides=[stated])
    return Call(request, Case)
