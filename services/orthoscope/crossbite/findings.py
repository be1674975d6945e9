"""From a network's class probabilities to findings, and from findings to a class."""

from collections.abc import Sequence

import numpy as np

from orthoscope.core.errors import InvalidArgumentError
from orthoscope.core.geometry import Floats
from orthoscope.crossbite.card import EITHER, FRONTAL, LATERAL, NONE, Cover
from orthoscope.v1 import crossbite_pb2 as pb
from orthoscope.v1.crossbite_pb2 import CrossbiteFinding

NOT_ASSESSED, ABSENT = pb.CROSSBITE_STATUS_NOT_ASSESSED, pb.CROSSBITE_STATUS_ABSENT
UNSURE, PRESENT = pb.CROSSBITE_STATUS_UNSURE, pb.CROSSBITE_STATUS_PRESENT
QUESTIONS = (FRONTAL, LATERAL, EITHER)
ASSESSED = (ABSENT, UNSURE, PRESENT)  # each outweighs those before it
DISCLAIMER = (
    "Decision support, not a certified medical device. "
    "Photographs screen for a crossbite; only an examination confirms or excludes one."
)


def chances(classes: Sequence[str], probabilities: Floats) -> dict[str, Floats]:
    """The probability for each question that these classes can answer.

    A mouth with both kinds is labelled frontal, so the lateral class is weighed against none alone.
    """
    p = dict(zip(classes, np.moveaxis(probabilities, -1, 0), strict=True))
    result = {}
    if FRONTAL in p:
        result[FRONTAL] = p[FRONTAL]
    if LATERAL in p:
        result[LATERAL] = p[LATERAL] / np.maximum(p[LATERAL] + p[NONE], 1e-30)
    if EITHER in p or len(result) == 2:
        result[EITHER] = 1 - p[NONE]
    return result


def judged(probability: float, cover: Cover) -> CrossbiteFinding:
    sure = PRESENT if probability > cover.present_above else UNSURE
    status = ABSENT if probability < cover.absent_below else sure
    return CrossbiteFinding(status=status, probability=round(probability, 4))


def not_assessed(reason: str) -> CrossbiteFinding:
    return CrossbiteFinding(status=NOT_ASSESSED, reason=reason)


def strongest(findings: Sequence[CrossbiteFinding]) -> CrossbiteFinding | None:
    assessed = (finding for finding in findings if finding.status in ASSESSED)

    def weight(finding: CrossbiteFinding) -> tuple[int, bool, float]:
        return ASSESSED.index(finding.status), finding.HasField("clinician"), finding.probability

    return max(assessed, key=weight, default=None)


def take_stated(
    result: pb.PhotoAssessment | pb.CrossbiteAssessment, stated: pb.StatedCrossbites
) -> bool:
    """Puts a clinician's findings in place of the models'. Says whether there was any."""
    pairs = (result.frontal, stated.frontal), (result.lateral, stated.lateral)
    if not any(theirs.status for _, theirs in pairs):
        return False
    for finding, theirs in pairs:
        if theirs.status not in (pb.CROSSBITE_STATUS_UNSPECIFIED, *ASSESSED):
            raise InvalidArgumentError("A stated finding must be present, absent or unsure.")
        if theirs.status:
            finding.CopyFrom(CrossbiteFinding(status=theirs.status, clinician=theirs.clinician))
    # A model's answer for either kind may rest on the very finding that was replaced.
    kinds = [result.frontal, result.lateral]
    either = strongest(kinds)
    if either is None or (either.status == ABSENT and any(f.status != ABSENT for f in kinds)):
        either = not_assessed("Only one kind of crossbite was assessed.")
    result.either.CopyFrom(either)
    return True


def conclude(result: pb.PhotoAssessment | pb.CrossbiteAssessment) -> None:
    """Makes the two-class and three-class results agree with the findings of each kind."""
    kind = strongest([result.frontal, result.lateral])
    stronger = strongest([result.either, kind]) if kind and kind.status != ABSENT else None
    if stronger and stronger.status != result.either.status:
        result.either.CopyFrom(stronger)
    kinds = result.frontal.status, result.lateral.status
    if kinds[0] == PRESENT:
        result.crossbite_class = pb.CROSSBITE_CLASS_FRONTAL
    elif kinds == (ABSENT, PRESENT):
        result.crossbite_class = pb.CROSSBITE_CLASS_LATERAL
    elif result.either.status == ABSENT or (
        kinds == (ABSENT, ABSENT) and result.either.status not in ASSESSED
    ):
        result.crossbite_class = pb.CROSSBITE_CLASS_NONE
    findings = result.frontal, result.lateral, result.either
    is_stated = any(finding.HasField("clinician") for finding in findings)
    if is_stated and not any(finding.HasField("probability") for finding in findings):
        result.ClearField("notices")  # they are about the models' findings, and none is left
    result.disclaimer = DISCLAIMER
