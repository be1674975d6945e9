"""A film's diagnosis and plan as a clinician has overridden them."""

from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy

from orthoscope.analysis.overrides.conclusions import (
    EXPLANATION,
    EXTRACTION,
    MANDIBLE,
    NO_TEETH,
    UNDECIDED,
    clinician_of,
    overrides_of,
)
from orthoscope.core.disclaimer import NOT_A_DEVICE
from orthoscope.v1 import extraction_pb2, reasoning_pb2
from orthoscope.v1.cases_pb2 import Case, CaseFilm
from orthoscope.v1.common_pb2 import Notice
from orthoscope.v1.extraction_pb2 import Extraction
from orthoscope.v1.findings_pb2 import Findings
from orthoscope.v1.overrides_pb2 import Override
from orthoscope.v1.reasoning_pb2 import Diagnosis

# The notices that say whether a language model was asked, and how it fared.
OF_THE_LANGUAGE_MODEL = (
    "LANGUAGE_MODEL_FAILED",
    "LANGUAGE_MODEL_NOT_ASKED",
    "NO_LANGUAGE_MODEL",
    "LANGUAGE_MODEL_OVERRULED",
    "OPINIONS_DIFFER",
)
_OF_THE_SPACE_ANALYSIS = ("NOT_COUNTED", "ONE_SIDE_GIVEN", "REVIEW_LANDMARKS")
_BY_RULE = Notice(
    code="SPACE_BY_RULE", message="The space analysis is worked out by rule, whatever the plan."
)
_READINGS_STAND = Notice(
    code="READINGS_UNCHANGED",
    message="A measurement's reading only compares that one value with its norm. Where one "
    "suggests another position of the lower jaw, the clinician's diagnosis stands.",
)


@contextmanager
def lifted(case: Case, film: CaseFilm) -> Iterator[None]:
    """Inside, the film's analysis is the models' alone. The case's overrides then go back on."""
    lift(film)
    try:
        yield
    finally:
        apply(case, film)


def lift(film: CaseFilm) -> None:
    """A model's own answer is present and empty if it gave none, as when its service was down."""
    if film.HasField("model_diagnosis"):
        film.analysis.ClearField("diagnosis")
        if film.model_diagnosis.ListFields():
            film.analysis.diagnosis.CopyFrom(film.model_diagnosis)
        film.ClearField("model_diagnosis")
    if film.HasField("model_extraction"):
        film.analysis.ClearField("extraction")
        if film.model_extraction.ListFields():
            film.analysis.extraction.CopyFrom(film.model_extraction)
        film.ClearField("model_extraction")


def apply(case: Case, film: CaseFilm) -> None:
    lift(film)
    analysis, overrides = film.analysis, overrides_of(case, film.image.id)
    if MANDIBLE in overrides or (EXPLANATION in overrides and analysis.HasField("diagnosis")):
        film.model_diagnosis.CopyFrom(analysis.diagnosis)
        film.model_diagnosis.SetInParent()
        if EXPLANATION in overrides:
            _withhold_explanation(analysis.diagnosis)
        if MANDIBLE in overrides:
            _state_mandible(analysis.diagnosis, overrides[MANDIBLE])
    if EXTRACTION in overrides:
        film.model_extraction.CopyFrom(analysis.extraction)
        film.model_extraction.SetInParent()
        plan = _stated_plan(film.model_extraction, overrides[EXTRACTION], case.findings)
        analysis.extraction.CopyFrom(plan)


def own_diagnosis(film: CaseFilm) -> Diagnosis:
    return film.model_diagnosis if film.HasField("model_diagnosis") else film.analysis.diagnosis


def shows_explanation(case: Case, film: CaseFilm) -> bool:
    """Whether a language model's explanation of the models' diagnosis would be shown."""
    agrees = film.analysis.diagnosis.mandible == own_diagnosis(film).mandible
    return agrees and EXPLANATION not in overrides_of(case, film.image.id)


def _withhold_explanation(diagnosis: Diagnosis) -> None:
    diagnosis.ClearField("language_model")
    _drop_notices(diagnosis, *OF_THE_LANGUAGE_MODEL)
    message = "A clinician has withheld the language model's explanation."
    diagnosis.notices.add(code="EXPLANATION_WITHHELD", message=message)


def _state_mandible(diagnosis: Diagnosis, override: Override) -> None:
    """The models' reasons stay only if they are reasons for the clinician's label."""
    stated = Diagnosis(
        mandible=f"MANDIBLE_{override.value.upper()}",
        basis=reasoning_pb2.DIAGNOSIS_BASIS_CLINICIAN,
        clinician=clinician_of(override),
        disclaimer=diagnosis.disclaimer or NOT_A_DEVICE,
    )
    if stated.mandible != diagnosis.mandible:
        for name in ("classifier", "language_model", "left_out", "notices"):
            diagnosis.ClearField(name)
        diagnosis.notices.append(_READINGS_STAND)
    if stated.mandible != diagnosis.classifier.mandible:
        diagnosis.ClearField("classifier")
    if stated.mandible != diagnosis.language_model.mandible:
        diagnosis.ClearField("language_model")
    _drop_notices(diagnosis, "BORDERLINE", *OF_THE_LANGUAGE_MODEL)
    diagnosis.MergeFrom(stated)


def _drop_notices(diagnosis: Diagnosis, *codes: str) -> None:
    kept = [deepcopy(notice) for notice in diagnosis.notices if notice.code not in codes]
    diagnosis.ClearField("notices")
    diagnosis.notices.extend(kept)


def _stated_plan(own: Extraction, override: Override, findings: Findings) -> Extraction:
    """The space analysis stays, as it argues for no plan."""
    result = Extraction(
        basis=extraction_pb2.EXTRACTION_BASIS_CLINICIAN,
        clinician=clinician_of(override),
        disclaimer=own.disclaimer or NOT_A_DEVICE,
    )
    if override.value == UNDECIDED:
        result.status = extraction_pb2.EXTRACTION_STATUS_DECLINED
        result.reason = "A clinician has left the decision open."
        return result
    result.status = extraction_pb2.EXTRACTION_STATUS_PLANNED
    result.primary.reason = override.reason
    if override.value == NO_TEETH:
        result.primary.name = "No extraction"
    else:
        result.primary.name = f"Extract {override.value}"
        result.primary.teeth.extend(map(int, override.value.split(",")))
    if own.HasField("upper"):
        result.MergeFrom(
            Extraction(
                upper=own.upper,
                lower=own.lower,
                allowance=own.allowance,
                allowance_mm=own.allowance_mm,
                features=own.features,
                notices=[_BY_RULE, *(n for n in own.notices if n.code in _OF_THE_SPACE_ANALYSIS)],
            )
        )
    if gone := sorted(set(result.primary.teeth) & set(findings.missing_teeth)):
        message = f"The findings record {', '.join(map(str, gone))} as missing already."
        result.notices.add(code="ALREADY_MISSING", message=message)
    return result
