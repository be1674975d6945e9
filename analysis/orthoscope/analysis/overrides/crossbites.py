"""A case's overrides as the crossbite service takes them."""

from collections.abc import Mapping

from orthoscope.analysis.overrides.conclusions import (
    FRONTAL,
    LATERAL,
    UNFIT,
    VIEW,
    clinician_of,
    overrides_of,
)
from orthoscope.v1 import crossbite_pb2 as pb
from orthoscope.v1 import findings_pb2
from orthoscope.v1.cases_pb2 import Case
from orthoscope.v1.common_pb2 import Clinician
from orthoscope.v1.overrides_pb2 import Override

_IN_THE_MOUTH = {
    findings_pb2.POSTERIOR_CROSSBITE_NONE: (pb.CROSSBITE_STATUS_ABSENT, "None"),
    findings_pb2.POSTERIOR_CROSSBITE_ONE_SIDE: (pb.CROSSBITE_STATUS_PRESENT, "One side"),
    findings_pb2.POSTERIOR_CROSSBITE_BOTH_SIDES: (pb.CROSSBITE_STATUS_PRESENT, "Both sides"),
}


def of_photo(case: Case, photo_id: str) -> pb.StatedCrossbites | None:
    overrides = overrides_of(case, photo_id)
    if not overrides:
        return None
    stated = _findings(overrides)
    if view := overrides.get(VIEW):
        stated.view_clinician.CopyFrom(clinician_of(view))
        if view.value == UNFIT:
            stated.unfit = True
        else:
            stated.MergeFrom(pb.StatedCrossbites(view=f"PHOTO_VIEW_{view.value.upper()}"))
    return stated


def of_patient(case: Case) -> pb.StatedCrossbites | None:
    """A posterior crossbite among the case's findings is a clinician's word too."""
    stated = _findings(overrides_of(case, ""))
    if not stated.HasField("lateral") and (found := found_in_the_mouth(case)):
        stated.lateral.CopyFrom(found)
    return stated if stated.ListFields() else None


def found_in_the_mouth(case: Case) -> pb.CrossbiteFinding | None:
    if case.findings.posterior_crossbite not in _IN_THE_MOUTH:
        return None
    status, words = _IN_THE_MOUTH[case.findings.posterior_crossbite]
    reason = f"{words}, as recorded in the case's findings."
    return pb.CrossbiteFinding(status=status, clinician=Clinician(reason=reason))


def _findings(overrides: Mapping[str, Override]) -> pb.StatedCrossbites:
    return pb.StatedCrossbites(
        frontal=_finding(overrides.get(FRONTAL)), lateral=_finding(overrides.get(LATERAL))
    )


def _finding(override: Override | None) -> pb.CrossbiteFinding | None:
    if override is None:
        return None
    status = f"CROSSBITE_STATUS_{override.value.upper()}"
    return pb.CrossbiteFinding(status=status, clinician=clinician_of(override))
