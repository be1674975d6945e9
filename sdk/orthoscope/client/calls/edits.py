"""The calls of a program that lets people edit a case."""

from collections.abc import Iterable

from orthoscope.client.attempts import Call
from orthoscope.v1 import edits_pb2 as pb
from orthoscope.v1.analysis_pb2 import Analysis
from orthoscope.v1.cases_pb2 import Case


def view_case(case_id: str, revision: int = 0) -> Call[pb.CaseView]:
    """A case with its images' ages, and the digest that `approve_case` can check."""
    return Call(pb.ViewCaseRequest(case_id=case_id, revision=revision), pb.CaseView)


def get_latest_revision(case_id: str) -> Call[pb.LatestRevision]:
    """How far a case has come. It is cheap to poll."""
    return Call(pb.GetLatestRevisionRequest(case_id=case_id), pb.LatestRevision)


def edit_case(case: Case, edits: pb.CaseEdits) -> Call[pb.CaseView]:
    """Saves the edits as one revision, unless the case has moved on from this one."""
    request = pb.EditCaseRequest(case_id=case.id, base_revision=case.revision, edits=edits)
    return Call(request, pb.CaseView)


def preview_edits(case: Case, edits: pb.CaseEdits) -> Call[pb.CaseView]:
    """The case as `edit_case` would save it."""
    request = pb.PreviewEditsRequest(case_id=case.id, base_revision=case.revision, edits=edits)
    return Call(request, pb.CaseView)


def measure_edits(
    case: Case, film_id: str, edits: pb.CaseEdits, codes: Iterable[str]
) -> Call[Analysis]:
    """Some of one film's measurements, as `edit_case` would save them."""
    request = pb.MeasureEditsRequest(
        case_id=case.id, film_id=film_id, base_revision=case.revision, edits=edits, codes=codes
    )
    return Call(request, Analysis)
