"""The arguments that several calls take."""

import contextlib
import datetime
import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Literal, TypedDict, get_args

from orthoscope.client.errors import InvalidRequestError
from orthoscope.v1 import options
from orthoscope.v1.analysis_pb2 import AnalysisOptions
from orthoscope.v1.cases_pb2 import ImageDetails
from orthoscope.v1.common_pb2 import Patient, Sex
from orthoscope.v1.identity_pb2 import Identity
from orthoscope.v1.tracing_pb2 import Landmark, Outline

Image = str | os.PathLike[str] | bytes
Points = Mapping[str, tuple[float, float]] | Iterable[Landmark]
Format = Literal["pdf", "png", "svg", "csv"]
Scale = Literal["given", "header", "ruler", "machine"]
Stage = Literal["before", "during", "after", ""]
Day = datetime.date | str  # such as "2026-03-14"
Who = options.PatientArguments
Outlines = options.Outlines


class Person(TypedDict, total=False):
    patient_id: str | None
    issuer: str | None
    name: str | None
    birth_date: Day | None
    sex: str | None


class Details(TypedDict, total=False):
    date: Day | None
    age: float | None
    stage: Stage | None
    overrule_reason: str | None


class Options(options.AnalysisArguments, total=False):
    landmarks: Points
    outlines: Outlines


@contextlib.contextmanager
def _as_invalid_request() -> Iterator[None]:
    try:
        yield
    except options.OptionError as error:
        raise InvalidRequestError(str(error), "INVALID_ARGUMENT") from None


def as_bytes(image: Image) -> bytes:
    return image if isinstance(image, bytes) else Path(image).read_bytes()


def as_points(points: Points) -> list[Landmark]:
    if isinstance(points, Mapping):
        return [Landmark(code=code, x_px=x, y_px=y) for code, (x, y) in points.items()]
    return list(points)


def as_outlines(outlines: Outlines) -> list[Outline]:
    with _as_invalid_request():
        return options.as_outlines(outlines)


def as_patient(given: Who, allowed: type = Who) -> Patient:
    options.check_names(given, allowed)
    with _as_invalid_request():
        return options.patient(given)


def as_identity(given: Person, earlier: Identity | None = None) -> Identity:
    """A part that is not given stays as it was."""
    options.check_names(given, Person)
    identity = Identity()
    identity.CopyFrom(earlier or Identity())
    for name, value in (given | {"birth_date": as_day(given.get("birth_date"))}).items():
        if value is not None:
            setattr(identity, name, _as_sex(given["sex"]) if name == "sex" else value)
    return identity


def as_details(given: Details) -> ImageDetails | None:
    options.check_names(given, Details)
    details = ImageDetails(
        date=as_day(given.get("date")),
        age_years=given.get("age"),
        stage=as_stage(given.get("stage")),
        overrule_reason=given.get("overrule_reason"),
    )
    # An empty part would make it differ from the same request of an older client, which a
    # `request_id` may have to match.
    return details if details.ListFields() else None


def as_day(day: Day | None) -> str | None:
    return f"{day:%Y-%m-%d}" if isinstance(day, datetime.date) else day


def as_stage(name: Stage | None) -> str | None:
    if name is None:
        return None
    if name.lower() not in get_args(Stage):
        raise InvalidRequestError("The stage must be before, during or after.", "INVALID_ARGUMENT")
    return f"TREATMENT_STAGE_{name.upper() or 'UNSPECIFIED'}"


def _as_sex(name: str | None) -> Sex:
    with _as_invalid_request():
        return options.sex(name)


def as_options(given: Options) -> AnalysisOptions:
    options.check_names(given, Options)
    with _as_invalid_request():
        points = as_points(given.get("landmarks", ()))
        return options.analysis_options(given, points, given.get("outlines", ()))


def as_scale_choice(name: Scale | None) -> str | None:
    with _as_invalid_request():
        return options.scale_choice(name)


def as_format(name: Format) -> str:
    return f"REPORT_FORMAT_{name.upper()}"
