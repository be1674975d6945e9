"""The conclusions that a clinician can override, and what each can be set to."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from orthoscope.core.errors import InvalidArgumentError
from orthoscope.v1.cases_pb2 import Case
from orthoscope.v1.common_pb2 import Clinician
from orthoscope.v1.overrides_pb2 import Override

FILM, PHOTO, PATIENT = "a film", "a photo", "the patient"
VIEW, FRONTAL, LATERAL = "view", "frontal_crossbite", "lateral_crossbite"
MANDIBLE, EXPLANATION, EXTRACTION = "mandible", "explanation", "extraction"
UNFIT, NO_TEETH, UNDECIDED = "unfit", "none", "undecided"


@dataclass(frozen=True)
class Conclusion:
    name: str
    of: tuple[str, ...]
    values: Mapping[str, str]  # each with its words
    takes_teeth: bool = False


_CROSSBITE = {"present": "seen", "absent": "not seen", "unsure": "unsure"}
_VIEWS = {
    "frontal_bite": "frontal bite",
    "side_bite": "side bite",
    "occlusal": "occlusal",
    "not_intraoral": "not an intraoral photo",
    UNFIT: "unfit to judge",
}
_MANDIBLES = {label: label for label in ("retrognathic", "normal", "prognathic")}
_PLANS = {NO_TEETH: "no extraction", UNDECIDED: "undecided"}
CONCLUSIONS = {
    VIEW: Conclusion("View", (PHOTO,), _VIEWS),
    FRONTAL: Conclusion("Frontal crossbite", (PHOTO, PATIENT), _CROSSBITE),
    LATERAL: Conclusion("Lateral crossbite", (PHOTO, PATIENT), _CROSSBITE),
    MANDIBLE: Conclusion("Mandible", (FILM,), _MANDIBLES),
    EXPLANATION: Conclusion("Language model's explanation", (FILM,), {"withheld": "withheld"}),
    EXTRACTION: Conclusion("Extraction plan", (FILM,), _PLANS, takes_teeth=True),
}


def spelled(override: Override, subject: str) -> tuple[str, str]:
    """Its conclusion and its value as they are stored. `subject` is FILM, PHOTO or PATIENT."""
    code, value = _as_code(override.conclusion), _as_code(override.value)
    known = [name for name, conclusion in CONCLUSIONS.items() if subject in conclusion.of]
    if code not in known:
        hint = " Give image_id for a film's or a photo's." if subject == PATIENT else ""
        raise InvalidArgumentError(
            f"A conclusion of {subject} is one of: {', '.join(known)}.{hint}"
        )
    conclusion = CONCLUSIONS[code]
    if not value or value in conclusion.values:
        return code, value
    allowed = ", ".join(conclusion.values)
    if not conclusion.takes_teeth:
        raise InvalidArgumentError(f"The value of {code} is one of: {allowed}.")
    teeth = re.findall(r"[^\s,;]+", override.value)  # a dash is refused: 14-24 may be a range
    if not teeth or not all(re.fullmatch("[1-4][1-8]|[5-8][1-5]", tooth) for tooth in teeth):
        raise InvalidArgumentError(
            f'The value of {code} is FDI numbers, such as "15, 25", or one of: {allowed}.'
        )
    return code, ", ".join(sorted(set(teeth)))


def _as_code(typed: str) -> str:
    return "_".join(typed.lower().split())


def in_words(override: Override) -> str:
    return CONCLUSIONS[override.conclusion].values.get(override.value, f"extract {override.value}")


def overrides_of(case: Case, image_id: str) -> dict[str, Override]:
    """By conclusion. The patient's are those of no image."""
    return {each.conclusion: each for each in case.overrides if each.image_id == image_id}


def clinician_of(override: Override) -> Clinician:
    return Clinician(name=override.author_name, reason=override.reason)
