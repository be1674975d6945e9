"""One patient's result, from each photo's and from the film's overjet."""

from collections.abc import Sequence

from orthoscope.core.errors import InvalidArgumentError
from orthoscope.core.limits import Range
from orthoscope.crossbite import grades
from orthoscope.crossbite.card import FRONTAL, LATERAL
from orthoscope.crossbite.findings import (
    ABSENT,
    ASSESSED,
    NOT_ASSESSED,
    PRESENT,
    QUESTIONS,
    UNSURE,
    conclude,
    not_assessed,
    strongest,
    take_stated,
)
from orthoscope.v1 import crossbite_pb2 as pb
from orthoscope.v1.common_pb2 import Notice
from orthoscope.v1.measurement_pb2 import Measurement

OVERJET_MM = Range("The overjet in mm", -100, 100)
PROBABILITY = Range("A finding's probability", 0, 1)

_HINTS = {
    pb.REFERRAL_REFER: "Confirm it in the mouth, and refer to an orthodontist.",
    pb.REFERRAL_EXAMINE: "A finding is unsure. Examine the bite before deciding on a referral.",
    pb.REFERRAL_NO_CROSSBITE_SEEN: (
        "No crossbite was seen. Other reasons for a referral were not looked for."
    ),
    pb.REFERRAL_NOT_ASSESSED: "A crossbite is not excluded. Examine the bite.",
}
_CONFIRMED = "A clinician has found a crossbite. It needs an orthodontist."


def combine(
    photos: Sequence[pb.PhotoAssessment], overjet: Measurement | None, stated: pb.StatedCrossbites
) -> pb.CrossbiteAssessment:
    result = pb.CrossbiteAssessment(
        **{question: _across(photos, question) for question in QUESTIONS},  # type: ignore[arg-type]
        reverse_overjet=_reverse_overjet(overjet),
        photo_count=len(photos),
        assessed_photo_count=sum(
            any(getattr(photo, question).status in ASSESSED for question in QUESTIONS)
            for photo in photos
        ),
        models={(m.name, m.version): m for photo in photos for m in photo.models}.values(),
        notices={n.code: n for photo in photos for n in photo.notices}.values(),
    )
    take_stated(result, stated)
    conclude(result)

    film = result.reverse_overjet
    # The film is only a sign of a frontal crossbite, so a clinician's finding outweighs it.
    is_settled = stated.frontal.status in (ABSENT, PRESENT)
    for kind in (FRONTAL, LATERAL):
        if getattr(result, kind).status == PRESENT:
            result.grades.extend(grades.of_photos(kind))
    if overjet and film.status == PRESENT and stated.frontal.status != ABSENT:
        low, high = _bounds(overjet)
        result.grades.extend(grades.of_overjet(-high, -low))
    if {film.status, result.frontal.status} == {ABSENT, PRESENT}:
        other = "the clinician's finding" if result.frontal.HasField("clinician") else "the photos"
        message = (
            f"The film and {other} disagree on the front teeth. They may differ in date or in "
            "the jaw's position, and a film can miss a single tooth in crossbite."
        )
        result.notices.append(Notice(code="FILM_AND_PHOTOS_DISAGREE", message=message))

    statuses = {result.either.status} if is_settled else {result.either.status, film.status}
    if PRESENT in statuses:
        result.referral = pb.REFERRAL_REFER
    elif UNSURE in statuses:
        result.referral = pb.REFERRAL_EXAMINE
    elif result.crossbite_class == pb.CROSSBITE_CLASS_NONE:
        result.referral = pb.REFERRAL_NO_CROSSBITE_SEEN
    else:
        result.referral = pb.REFERRAL_NOT_ASSESSED
    result.referral_hint = _HINTS[result.referral]
    if PRESENT in (stated.frontal.status, stated.lateral.status):
        result.referral_hint = _CONFIRMED
    return result


def _across(photos: Sequence[pb.PhotoAssessment], question: str) -> pb.CrossbiteFinding:
    """One photo is enough to find a crossbite; excluding a lateral one takes both sides."""
    findings = [getattr(photo, question) for photo in photos]
    for finding in findings:
        PROBABILITY.check(finding.probability)
    best = strongest(findings)
    if best is None:
        # What stopped a good photo says more than what is wrong with a bad one.
        ranked = sorted(photos, key=lambda photo: photo.HasField("refusal"))
        reasons = (getattr(photo, question).reason for photo in ranked)
        return not_assessed(next(filter(None, reasons), "There is no photo that was assessed."))
    clear = (p for p, f in zip(photos, findings, strict=True) if f.status == ABSENT)
    views = list({_identity(p): p.view for p in clear}.values())  # a repeat counts once
    both_sides = pb.PHOTO_VIEW_FRONTAL_BITE in views or views.count(pb.PHOTO_VIEW_SIDE_BITE) > 1
    if best.status == ABSENT and question != FRONTAL and not both_sides:
        return not_assessed("Only one side was assessed. Give a photo of the other side as well.")
    return best


def _identity(photo: pb.PhotoAssessment) -> object:
    """Two results of a model are equal only for one photo. A clinician's may be for any two."""
    return object() if photo.lateral.HasField("clinician") else photo.SerializeToString()


def _bounds(overjet: Measurement) -> tuple[float, float]:
    interval = overjet.interval95
    ends = (interval.low, interval.high) if overjet.HasField("interval95") else ()
    for value in (overjet.value, *ends):
        OVERJET_MM.check(value)
    return min([overjet.value, *ends]), max([overjet.value, *ends])


def _reverse_overjet(overjet: Measurement | None) -> pb.ReverseOverjet:
    if overjet is None:
        return pb.ReverseOverjet(
            status=NOT_ASSESSED, reason="There is no overjet from a film with a scale."
        )
    if overjet.code not in ("Overjet", "") or overjet.unit not in ("mm", ""):
        raise InvalidArgumentError('The overjet must be the measurement "Overjet", in mm.')
    if overjet.unreliable:
        reason = "The film's overjet is not used until a person has checked its tracing."
        return pb.ReverseOverjet(status=NOT_ASSESSED, reason=reason)
    low, high = _bounds(overjet)
    if high < 0:
        status = PRESENT
    elif low > 0:
        status = ABSENT
    else:
        status = UNSURE
    result = pb.ReverseOverjet(
        status=status,
        overjet_mm=overjet.value,
        interval95=overjet.interval95 if overjet.HasField("interval95") else None,
    )
    if result.status == UNSURE:
        result.reason = "The incisors are edge to edge, or too near it to tell."
    elif {"U1", "L1"} & set(overjet.doubtful_landmarks):
        result.status, result.reason = UNSURE, "An incisor's tip is flagged for review."
    return result
