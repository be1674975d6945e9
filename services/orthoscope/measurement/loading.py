"""Reading definition files, ours and a clinic's, and saying exactly what is wrong with one."""

import math
import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from orthoscope.core.catalogue import LANDMARKS
from orthoscope.core.errors import InvalidDefinitionsError, OrthoscopeError
from orthoscope.core.files import MEGABYTE, read_bytes
from orthoscope.core.limits import AGE_YEARS, MAGNIFICATION, POSSIBLE, humanly_possible
from orthoscope.measurement.formula import NUMBER, POINT, Term, constant, parse, variable
from orthoscope.measurement.model import ANY_AGE, Condition, Definitions, Measure, NormRow
from orthoscope.v1 import measurement_pb2 as pb
from orthoscope.v1.common_pb2 import SEX_FEMALE, SEX_MALE, SEX_UNSPECIFIED

MAX_BYTES = MEGABYTE
T = TypeVar("T")

_FOLDER = Path(__file__).parent / "definitions"
_SHIPPED = ("measurements", "further", "analyses", "norms", "growth", "abo", "cogs")
# Clinics may have used these files' codes for their own definitions, which then stand instead.
# No diagnosis or plan may therefore read a measurement of theirs.
_REPLACEABLE = ("further", "abo", "cogs")
_UNITS = {unit: unit for unit in ("deg", "mm", "%", "1")}
_SEXES = {
    "": SEX_UNSPECIFIED,
    "f": SEX_FEMALE,
    "female": SEX_FEMALE,
    "m": SEX_MALE,
    "male": SEX_MALE,
}
_STATUSES = {
    "second-hand": pb.NORM_STATUS_SECOND_HAND,
    "unverified": pb.NORM_STATUS_UNVERIFIED,
    "clinic": pb.NORM_STATUS_CLINIC,
}
_AGE = {"age": variable("age", NUMBER)}
_KINDS = {str: "text in quotes", bool: "true or false", dict: "a table", list: "a list"}


class _Table:
    """A TOML table whose every key must be asked for, so that a misspelt one is not ignored."""

    def __init__(self, fields: object) -> None:
        if not isinstance(fields, dict):
            raise ValueError("it must be a table")
        self._fields = dict(fields)
        self._asked: list[str] = []

    def __contains__(self, key: str) -> bool:
        return key in self._fields

    def take(self, key: str, kind: type[T], default: T | None = None) -> T:
        self._asked.append(key)
        value = self._fields.pop(key, default)
        if value is None:
            raise ValueError(f"{key} is missing")
        if not isinstance(value, kind):
            raise ValueError(f"{key} must be {_KINDS[kind]}")
        return value

    def choice(self, key: str, choices: Mapping[str, T], default: str | None = None) -> T:
        value = self.take(key, str, default).lower()
        if value not in choices:
            raise ValueError(f"{key} must be one of {', '.join(filter(None, choices))}")
        return choices[value]

    def pair(self, key: str, default: tuple[float, float] | None = None) -> tuple[float, float]:
        match self.take(key, list, default and list(default)):
            case [int() | float() as low, int() | float() as high] if low < high:
                return float(low), float(high)
        raise ValueError(f"{key} must be two numbers, the lower first")

    def by_age(self, key: str) -> Term:
        value = self.take(key, object)
        return (
            constant(float(value)) if isinstance(value, int | float) else _number(str(value), _AGE)
        )

    def finish(self) -> None:
        if self._fields:
            raise ValueError(
                f"{next(iter(self._fields))} is not expected; {', '.join(self._asked)} are"
            )


@contextmanager
def _at(place: str) -> Iterator[None]:
    try:
        yield
    except (ValueError, OverflowError, RecursionError, OrthoscopeError) as error:
        raise InvalidDefinitionsError(f"{place}: {str(error).rstrip('.')}.") from error


def load_definitions(clinic_files: Sequence[Path] = ()) -> Definitions:
    definitions = Definitions()
    names = {code: variable(code, POINT) for code in LANDMARKS}
    replaceable = {("name", code) for code, e in LANDMARKS.items() if e.from_outlines}
    for name in _SHIPPED:
        fields = _read(_FOLDER / f"{name}.toml")
        replaceable |= _codes(fields) if name in _REPLACEABLE else set()
        _add_file(definitions, names, _Table(fields), shipped=True)
    definitions.analyses["isbi"] = definitions.analyses.pop("isbi")  # after the clinical ones
    for path in clinic_files:
        with _at(path.name):
            fields = _read(path)
            for kind, code in replaceable & _codes(fields):
                _forget(definitions, names, kind, code)
            replaceable -= _codes(fields)
            _add_file(definitions, names, _Table(fields))
    grouped = {code for a in definitions.analyses.values() for code in a.measurement_codes}
    if rest := [code for code in definitions.measures if code not in grouped]:
        other = definitions.analyses.setdefault(
            "other", pb.AnalysisDefinition(code="other", name="Other")
        )
        other.measurement_codes.extend(rest)
    return definitions


def _read(path: Path) -> dict[str, Any]:
    return tomllib.loads(read_bytes(path, MAX_BYTES).decode("utf-8-sig"))


def _codes(fields: Mapping[str, Any]) -> set[tuple[str, str]]:
    """Each code that a file defines, with its kind. What formulas can name is of one kind."""
    return {
        ("name" if section in ("constructions", "measurements") else section, code)
        for section, entries in fields.items()
        if isinstance(entries, dict)
        for code in entries
    }


def _forget(definitions: Definitions, names: dict[str, Term], kind: str, code: str) -> None:
    if kind == "analyses":
        del definitions.analyses[code]
    elif kind == "norm_sets":
        del definitions.norm_sets[code]
        for rows in definitions.norms.values():
            rows[:] = [row for row in rows if row.source.code != code]
    else:
        for known in (names, definitions.constructions, definitions.measures, definitions.norms):
            known.pop(code, None)
        for group in definitions.analyses.values():
            group.measurement_codes[:] = [c for c in group.measurement_codes if c != code]


def _add_file(
    definitions: Definitions, names: dict[str, Term], file: _Table, shipped: bool = False
) -> None:
    for code, formula in _entries(file, "constructions", names):
        with _at(f"constructions.{code}"):
            names[code] = parse(str(formula), names)
            definitions.constructions[code] = formula
    for code, fields in _entries(file, "measurements", names):
        with _at(f"measurements.{code}"):
            definitions.measures[code] = _measure(code, _Table(fields), names, shipped)
            names[code] = definitions.measures[code].term
    for code, fields in _entries(file, "analyses", definitions.analyses):
        with _at(f"analyses.{code}"):
            table = _Table(fields)
            codes = [_known(definitions, str(c)) for c in table.take("measurements", list)]
            name = table.take("name", str, "") or code
            definitions.analyses[code] = pb.AnalysisDefinition(
                code=code, name=name, measurement_codes=codes
            )
            table.finish()
    for code, fields in _entries(file, "norm_sets", definitions.norm_sets):
        with _at(f"norm_sets.{code}"):
            _add_norm_set(definitions, code, _Table(fields))
    file.finish()


def _entries(file: _Table, section: str, taken: Mapping[str, object]) -> Iterator[tuple[str, Any]]:
    for code, fields in file.take(section, dict, {}).items():
        if not re.fullmatch(r"[A-Za-z]\w{0,39}", code, re.ASCII):
            raise ValueError(f"{section}: a code is a letter, then up to 39 letters, digits or _")
        if code in taken:
            raise ValueError(f"{section}.{code} is already defined; choose another code")
        yield code, fields


def _known(definitions: Definitions, code: str) -> str:
    if code not in definitions.measures:
        raise ValueError(f"{code} is not a measurement; `orthoscope define` lists them")
    return code


def _number(formula: str, names: Mapping[str, Term]) -> Term:
    term = parse(formula, names)
    if term.kind != NUMBER:
        raise ValueError(f"the formula gives {term.kind.value}, not a number")
    return term


def _measure(code: str, table: _Table, names: Mapping[str, Term], shipped: bool) -> Measure:
    formula, only_if = table.take("formula", str), None
    if "only_if" in table:
        condition = _Table(table.take("only_if", dict))
        term = _number(condition.take("formula", str), names)
        only_if = Condition(term, *condition.pair("range"), condition.take("otherwise", str))
        condition.finish()
    unit, possible = table.choice("unit", _UNITS), POSSIBLE[code] if shipped else None
    if "possible" in table:
        possible = humanly_possible(code, *table.pair("possible"), unit)
    measure = Measure(
        code=code,
        name=table.take("name", str, "") or code,
        unit=unit,
        formula=formula,
        term=_number(formula, names),
        definition=table.take("definition", str),
        readings=(
            table.take("below", str, "below the norm"),
            table.take("usual", str, "within the norm"),
            table.take("above", str, "above the norm"),
        ),
        grows=table.take("grows", bool, False),
        cutoffs=table.pair("cutoffs") if "cutoffs" in table else None,
        zero=table.take("zero", str, ""),
        only_if=only_if,
        possible=possible,
    )
    table.finish()
    if not measure.term.needs:
        raise ValueError("the formula uses no landmark")
    if measure.unit == "mm" and not measure.term.has_length:
        raise ValueError("the unit is mm, but the formula measures no length")
    return measure


def _add_norm_set(definitions: Definitions, code: str, table: _Table) -> None:
    source = definitions.norm_sets[code] = pb.NormSet(
        code=code,
        citation=table.take("citation", str),
        population=table.take("population", str, "").strip().lower(),
    )
    if "enlargement" in table:
        source.enlargement = float(str(table.take("enlargement", object)))
        MAGNIFICATION.check(source.enlargement)
    status, ages = table.take("status", str, "clinic"), table.pair("ages", ANY_AGE)
    for measurement, rows in table.take("norms", dict).items():
        norms = definitions.norms.setdefault(_known(definitions, measurement), [])
        with _at(measurement):
            if definitions.measures[measurement].cutoffs:
                raise ValueError("it has fixed cut-offs, so it takes no norm")
            for row in rows if isinstance(rows, list) else [rows]:
                norms.append(_norm(source, _Table(row), status, ages))
    table.finish()


def _norm(source: pb.NormSet, table: _Table, status: str, ages: tuple[float, float]) -> NormRow:
    is_sd = "sd" in table
    if "range" in table:
        low, high = table.pair("range")
        mean, spread = constant((low + high) / 2), constant((high - low) / 2)
    elif is_sd or "tolerance" in table:
        mean, spread = table.by_age("mean"), table.by_age("sd" if is_sd else "tolerance")
    else:
        raise ValueError("a norm needs a range, or a mean with an sd or a tolerance")
    row = NormRow(
        source,
        mean,
        spread,
        pb.SPREAD_KIND_SD if is_sd else pb.SPREAD_KIND_TOLERANCE,
        table.choice("status", _STATUSES, status),
        table.choice("sex", _SEXES, ""),
        table.pair("ages", ages),
        table.take("on_request", bool, False),
    )
    table.finish()
    for age in row.ages:
        at = {"age": min(max(age, AGE_YEARS.low), AGE_YEARS.high)}
        with np.errstate(all="ignore"):
            if not (math.isfinite(mean.compute(at)) and 0 < spread.compute(at) < math.inf):
                raise ValueError("the mean must be a number and the spread must be above 0")
    return row
