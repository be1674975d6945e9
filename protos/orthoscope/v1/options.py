"""Python's keyword arguments for an analysis, as its messages.

It is here for both `orthoscope.embedded` and the client, which may import only `orthoscope.v1`.
"""

from collections.abc import Iterable, Mapping
from typing import TypedDict

from orthoscope.v1.analysis_pb2 import AnalysisOptions
from orthoscope.v1.common_pb2 import SEX_FEMALE, SEX_MALE, SEX_UNSPECIFIED, Patient, Sex
from orthoscope.v1.findings_pb2 import Findings
from orthoscope.v1.measurement_pb2 import MeasuredValue
from orthoscope.v1.reasoning_pb2 import DiagnosisOptions
from orthoscope.v1.tracing_pb2 import Landmark, Outline, ScaleChoice

Outlines = Iterable[Outline] | Mapping[str, Iterable[tuple[float, float]]]

_SEXES = {"f": SEX_FEMALE, "female": SEX_FEMALE, "m": SEX_MALE, "male": SEX_MALE}


class OptionError(ValueError):
    """An argument has a value that it may not have. Callers raise it again as their own error."""


class PatientArguments(TypedDict, total=False):
    age: float | None
    sex: str | None
    population: str | None
    norms: str | None


class AnalysisArguments(PatientArguments, total=False):
    """All but the landmarks and outlines, which each caller takes in forms of its own."""

    mm_per_px: float | None
    magnification: float | None
    use_scale: str | None
    checked: bool
    cervical_stage: int | None
    values: Mapping[str, float]
    findings: Findings
    diagnosis: DiagnosisOptions
    remove_outlines: Iterable[str]


def check_names(given: Mapping[str, object], allowed: type) -> None:
    """Refuses a keyword that the TypedDict `allowed` lacks, as a plain function would."""
    if unknown := given.keys() - allowed.__annotations__.keys():
        raise TypeError(f"unexpected argument {unknown.pop()!r}")


def sex(name: str | None) -> Sex:
    if not name:
        return SEX_UNSPECIFIED
    if name.lower() not in _SEXES:
        raise OptionError("The sex must be f or m.")
    return _SEXES[name.lower()]


def patient(given: PatientArguments) -> Patient:
    return Patient(
        age_years=given.get("age"), sex=sex(given.get("sex")), population=given.get("population")
    )


def scale_choice(name: str | None) -> str | None:
    if not name:
        return None
    choice = f"SCALE_CHOICE_{name.upper()}"
    if choice not in ScaleChoice.DESCRIPTOR.values_by_name:
        raise OptionError("use_scale must be given, header, ruler or machine.")
    return choice


def as_outlines(given: Outlines) -> list[Outline]:
    """From messages, or from a map of each code to its nodes' (x, y)."""
    if not isinstance(given, Mapping):
        return list(given)
    outlines = [Outline(code=code) for code in given]
    for outline, nodes in zip(outlines, given.values(), strict=True):
        try:
            for x, y in nodes:
                outline.x_px.append(x)
                outline.y_px.append(y)
        except (TypeError, ValueError):
            raise OptionError("Each node of an outline must be two numbers: (x, y).") from None
    return outlines


def as_codes(given: Iterable[str]) -> list[str]:
    return [given] if isinstance(given, str) else list(given)


def analysis_options(
    given: AnalysisArguments, landmarks: Iterable[Landmark], outlines: Outlines
) -> AnalysisOptions:
    values = given.get("values", {})
    return AnalysisOptions(
        patient=patient(given),
        norm_set=given.get("norms"),
        mm_per_px=given.get("mm_per_px"),
        magnification=given.get("magnification"),
        use_scale=scale_choice(given.get("use_scale")),
        checked=given.get("checked"),
        cervical_stage=given.get("cervical_stage"),
        landmarks=landmarks,
        outlines=as_outlines(outlines),
        removed_outlines=as_codes(given.get("remove_outlines", ())),
        values=[MeasuredValue(code=code, value=value) for code, value in values.items()],
        findings=given.get("findings"),
        diagnosis=given.get("diagnosis"),
    )
