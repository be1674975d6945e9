"""A difference in words."""

from collections.abc import Iterator

from google.protobuf.descriptor import FieldDescriptor
from google.protobuf.message import Message

from orthoscope.v1.history_pb2 import Difference

MAX_QUOTED = 80  # characters of a value in a difference's one line
# A field's name for people, where it is not its own, and its unit.
_NAMES = {
    "age_years": ("Age", " years"),
    "upper_crowding_mm": ("Upper crowding", " mm"),
    "lower_crowding_mm": ("Lower crowding", " mm"),
    "curve_of_spee_mm": ("Curve of Spee", " mm"),
    "upper_midline_mm": ("Upper midline", " mm"),
    "lower_midline_mm": ("Lower midline", " mm"),
}


def changed(kind: str, code: str, name: str, before: str, after: str) -> Iterator[Difference]:
    """Nothing, if the two are the same."""
    if before == after:
        return
    if before and after:
        text = f"{name}: from {_quoted(before)} to {_quoted(after)}"
    elif after:
        text = f"{name}: {_quoted(after)}"
    else:
        text = f"{name} removed (was {_quoted(before)})"
    yield Difference(kind=kind, code=code, before=before, after=after, text=text)


def changed_fields(kind: str, old: Message, new: Message, *codes: str) -> Iterator[Difference]:
    """Of the fields with these names, or else of all."""
    before, after = _values(old), _values(new)
    for code in codes or old.DESCRIPTOR.fields_by_name:
        name, unit = _NAMES.get(code, (code.replace("_", " ").capitalize(), ""))
        then, now = (values[code] + unit if code in values else "" for values in (before, after))
        yield from changed(kind, code, name, then, now)


def _quoted(value: str) -> str:
    line = " ".join(value.split())
    return line if len(line) <= MAX_QUOTED else f"{line[: MAX_QUOTED - 1]}\u2026"


def _values(message: Message) -> dict[str, str]:
    fields = message.ListFields()
    return {field.name: _value(field, value) for field, value in fields if not field.message_type}


def _value(field: FieldDescriptor, value: object) -> str:
    if field.is_repeated:
        return ", ".join(map(str, sorted(value)))  # type: ignore[call-overload]
    if field.enum_type and (known := field.enum_type.values_by_number.get(value)):  # type: ignore[call-overload]
        prefix = field.enum_type.values[0].name.removesuffix("UNSPECIFIED")
        words = known.name.removeprefix(prefix).split("_")
        return " ".join(word if set(word) == {"I"} else word.lower() for word in words)
    if isinstance(value, bool):
        return "yes" if value else "no"
    return f"{value:g}" if isinstance(value, float) else str(value)
