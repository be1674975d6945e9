"""Whether two tracings can be one patient's, and the second the later."""

from orthoscope.core.errors import AnotherPatientError, InvalidArgumentError
from orthoscope.core.identity import as_date
from orthoscope.v1.common_pb2 import Notice
from orthoscope.v1.measurement_pb2 import SuperimposeRequest

_LATER = "The film that is given as the later (`after`)"
_SWAP = "Every change would have the wrong sign. Swap the two films."
_AS_GIVEN = (
    "No date or age shows which film is the later, so the order is the one that you gave. If it "
    "is wrong, every change has the wrong sign."
)
_VOUCHED_FOR = "The two films differ in sex, and were compared as one patient's on your word."


def check_pair(request: SuperimposeRequest) -> list[Notice]:
    """Raises if the request shows that they are not. The notices say what it leaves open."""
    notices = []
    sexes = request.before.patient.sex, request.after.patient.sex
    if all(sexes) and sexes[0] != sexes[1]:
        if not request.same_patient:
            raise AnotherPatientError(
                "The two films differ in sex. If they are one patient's, set same_patient."
            )
        notices.append(Notice(code="MAY_BE_ANOTHER_PATIENT", message=_VOUCHED_FOR))

    days, years = _days_between(request), _years_between(request)
    if days < 0:
        raise InvalidArgumentError(f"{_LATER} has the earlier date. {_SWAP}")
    if days > 0 and years <= -1:  # by less, one age may only have been cut to whole years
        raise InvalidArgumentError(
            "One film has the later date but the lower age. Correct the one that is wrong."
        )
    if days == 0 and years < 0:
        raise InvalidArgumentError(f"{_LATER} has the lower age. {_SWAP}")
    if days == 0 and years == 0:
        notices.append(Notice(code="ORDER_AS_GIVEN", message=_AS_GIVEN))
    return notices


def _days_between(request: SuperimposeRequest) -> int:
    """0 unless both have a date."""
    before, after = (
        as_date(text, f'The date of the film "{which}"') if text else None
        for which, text in (("before", request.before_date), ("after", request.after_date))
    )
    return (after - before).days if before and after else 0


def _years_between(request: SuperimposeRequest) -> float:
    """0 unless both have an age."""
    before, after = request.before.patient.age_years, request.after.patient.age_years
    return after - before if before and after else 0
