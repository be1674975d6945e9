"""Saying that a result is a clinician's word."""

from orthoscope.v1.common_pb2 import Clinician


def stated_by(clinician: Clinician) -> str:
    """Who says it and why, as whole sentences."""
    who = f" ({clinician.name})" if clinician.name else ""
    reason = clinician.reason
    ending = "." if reason[-1:].isalnum() else ""
    return f"Stated by the clinician{who}. {reason}{ending}".strip()
