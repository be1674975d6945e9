"""Whether a tracing can carry conclusions."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from orthoscope.core.geometry import Floats
from orthoscope.measurement.proportions import stretch
from orthoscope.measurement.tracing import Tracing
from orthoscope.v1.common_pb2 import Notice
from orthoscope.v1.tracing_pb2 import ORIGIN_DETECTED, Landmark

# docs/clinicians/trust.md says how each limit was set. Lengths are in a usual skull's mm.
MIN_FLAGGED = 5  # a few doubtful points spoil only the measurements that use them
MAX_FLAGGED_SHARE = 0.5
MAX_MEAN_ERROR_MM = 3.6
MAX_STRETCH_SDS = 3.25

WITHHOLDING = ("UNRELIABLE_TRACING", "DISTORTED")  # the notices of a tracing that decides nothing
_WITHHELD = "No classes, no diagnosis and no plan are worked out from it."
_VOUCH = "Mark the tracing as checked in the case, or pass --checked."


class Verdict(NamedTuple):
    withheld: bool
    notices: list[Notice]


def judge(landmarks: Sequence[Landmark], tracing: Tracing, checked: bool) -> Verdict:
    """`landmarks` are those of `tracing`. A point that a person placed adds no doubt."""
    if not tracing.size_px_per_mm:
        return Verdict(False, [])
    variances = [abs(p.covariance.xx_px2) + abs(p.covariance.yy_px2) for p in landmarks]
    errors_mm = np.sqrt(variances) / tracing.size_px_per_mm
    failure = _failure(landmarks, errors_mm)
    if failure and not checked:
        message = (
            f"The tracing failed: {failure}. {_WITHHELD} Move or confirm the flagged points; "
            f"or, if they are right, say so. {_VOUCH}"
        )
        return Verdict(True, [Notice(code="UNRELIABLE_TRACING", message=message)])

    notices = []
    if failure:
        message = f"A person has vouched for this tracing, though {failure}."
        notices.append(Notice(code="TRACING_CHECKED", message=message))
    traced_by_model = any(point.origin == ORIGIN_DETECTED for point in landmarks)
    if misshapen := _misshapen(tracing, errors_mm):
        if traced_by_model and not checked:
            message = (
                f"The image seems stretched: {misshapen}. That would change every angle. "
                f"{_WITHHELD} Export the film again without resizing it; or, if the patient's "
                f"face is like this, say so. {_VOUCH}"
            )
            return Verdict(True, [Notice(code="DISTORTED", message=message)])
        message = (
            f"A person has traced or checked this film, so its proportions are taken as true, "
            f"though {misshapen}. If the image was stretched, the angles are wrong."
        )
        notices.append(Notice(code="UNUSUAL_PROPORTIONS", message=message))
    return Verdict(False, notices)


def _failure(landmarks: Sequence[Landmark], errors_mm: Floats) -> str:
    detected = [row for row, point in enumerate(landmarks) if point.origin == ORIGIN_DETECTED]
    flagged = sum(landmarks[row].needs_review for row in detected)
    if flagged < MIN_FLAGGED:
        return ""
    unsure = f"the model is unsure of {flagged} of its {len(detected)} points"
    if flagged > MAX_FLAGGED_SHARE * len(detected):
        return unsure
    if errors_mm[detected].mean() > MAX_MEAN_ERROR_MM:
        return f"{unsure}, and could not find several at all"
    return ""


def _misshapen(tracing: Tracing, errors_mm: Floats) -> str:
    found = stretch(tracing.codes, tracing.points, errors_mm)
    if found is None or abs(found.amount) <= MAX_STRETCH_SDS * found.sd:
        return ""
    way = "wider, for its height," if found.amount > 0 else "taller, for its width,"
    percent = 5 * round(20 * math.expm1(abs(found.amount)))
    return f"the head is about {percent}% {way} than heads usually are"
