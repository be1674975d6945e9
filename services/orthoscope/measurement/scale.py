"""Comparing a film's scales with each other and with its skull (docs/clinicians/scale.md)."""

import numpy as np

from orthoscope.core.limits import MM_PER_PX, Range
from orthoscope.core.scales import Readings, calibrated, kind_of, readings_of
from orthoscope.measurement.norms import MAX_ENLARGEMENT
from orthoscope.v1 import tracing_pb2 as pb
from orthoscope.v1.common_pb2 import Notice

GIVEN, MACHINE = pb.SCALE_CHOICE_GIVEN, pb.SCALE_CHOICE_MACHINE
HEADER, RULER = pb.SCALE_CHOICE_HEADER, pb.SCALE_CHOICE_RULER

# The training films span 0.76 to 1.20; this adds room for a small child and an enlarged giant.
SKULL_SIZE = Range("A skull's size against the usual one", 0.68, 1.42)
# The same at life size, by age: about four SDs either side of serial tracings' mean.
_AGES = (1, 4, 8, 12, 16)
_SMALLEST = (0.55, 0.63, 0.72, 0.75, 0.77)
_LARGEST = (0.88, 0.92, 1.02, 1.12, 1.22)

ERROR = 1.025  # of any one reading
# If Soredex's notches are not 2 mm, its films' stated 0.1 mm over their enlargement may be right.
INFERRED_EXCESS = 1.2

_NAMES = {
    GIVEN: "the scale given",
    MACHINE: "the scale confirmed for this machine",
    HEADER: "the DICOM header's scale",
    RULER: "the ruler's scale",
}
_SET_IT = "Set it in the case, or pass --mm-per-px."
_CHOOSE = "Choose in the case, or pass --use-scale."


def settle_scale(
    offered: pb.Calibration, size_px_per_mm: float | None, age: float | None
) -> tuple[pb.Calibration, list[Notice]]:
    readings = readings_of(offered)
    if GIVEN in readings:
        MM_PER_PX.check(readings[GIVEN].mm_per_px)
    notices = []
    if offered.header_unreadable:
        message = "The DICOM header states a pixel spacing that cannot be read, so it is not used."
        notices.append(Notice(code="UNREADABLE_SCALE", message=message))

    lead = readings.get(offered.choice) if offered.choice else next(iter(readings.values()), None)
    if lead is None:
        lack = f"This film lacks {_NAMES[offered.choice]}" if offered.choice else ""
        message = f"{lack or 'No scale was found'}, so lengths are left out. {_SET_IT}"
        notices.append(Notice(code="NO_SCALE", message=message))
        return calibrated(offered, readings, None), notices

    objections = _impossible(lead, size_px_per_mm)
    if not offered.choice:
        if rivals := _rivals(lead, readings, size_px_per_mm):
            objections.insert(0, _conflict([lead, *rivals]))
        elif not objections and len(readings) == 1:
            objections = _wrong_for_age(lead, size_px_per_mm, age)
    if objections:
        return calibrated(offered, readings, None), notices + objections

    used, remarks = (lead, []) if offered.choice else _freed_of_enlargement(lead, readings)
    if offered.choice and (others := [r for r in readings.values() if not _agree(r, lead)]):
        message = f"A person chose {_stated(lead)}, over {' and '.join(map(_stated, others))}."
        remarks.append(Notice(code="SCALE_CHOSEN", message=message))
    return calibrated(offered, readings, used), notices + (remarks + _limits(used, remarks))


def is_life_size(scale: pb.Calibration) -> bool:
    """Beyond doubt: a ruler whose unit is inferred allows scales that differ from its own."""
    disputed = (
        r.inferred and not 1 / ERROR**2 <= r.mm_per_px / scale.mm_per_px <= ERROR**2
        for r in scale.readings
    )
    return scale.life_size and bool(scale.choice or not any(disputed))


def _stated(reading: pb.ScaleReading) -> str:
    return f"{_NAMES[kind_of(reading)]}, {reading.mm_per_px:.4g} mm a pixel"


def _capital(words: str) -> str:
    return words[0].upper() + words[1:]


def _life_size(reading: pb.ScaleReading) -> tuple[float, float]:
    """The least and the most that a pixel is in the patient, if the reading is right."""
    excess = 1.0
    if reading.inferred:
        excess = INFERRED_EXCESS
    elif not reading.life_size or kind_of(reading) == GIVEN:  # people often type the detector's
        excess = MAX_ENLARGEMENT
    return reading.mm_per_px / max(excess, ERROR), reading.mm_per_px * ERROR


def _agree(one: pb.ScaleReading, other: pb.ScaleReading) -> bool:
    (low, high), (other_low, other_high) = _life_size(one), _life_size(other)
    return low <= other_high and other_low <= high


def _rivals(
    lead: pb.ScaleReading, readings: Readings, size_px_per_mm: float | None
) -> list[pb.ScaleReading]:
    """A person's scale overrides a header that the skull or the ruler shows to be wrong."""
    rivals = {kind: r for kind, r in readings.items() if not _agree(lead, r)}
    if kind_of(lead) == GIVEN and HEADER in rivals:
        ruler_agrees = RULER in readings and RULER not in rivals
        if ruler_agrees or _impossible(rivals[HEADER], size_px_per_mm):
            del rivals[HEADER]
    return list(rivals.values())


def _conflict(readings: list[pb.ScaleReading]) -> Notice:
    values = [reading.mm_per_px for reading in readings]
    apart = max(values) / max(min(values), MM_PER_PX.low) - 1
    message = (
        f"{_capital(', and '.join(map(_stated, readings)))}, differ by {apart:.0%}. "
        f"Lengths are left out until a person chooses. {_CHOOSE}"
    )
    return Notice(code="SCALE_CONFLICT", message=message)


def _impossible(reading: pb.ScaleReading, size_px_per_mm: float | None) -> list[Notice]:
    size = size_px_per_mm * reading.mm_per_px if size_px_per_mm else 1
    if size in SKULL_SIZE and reading.mm_per_px in MM_PER_PX:
        return []
    message = (
        f"{_capital(_stated(reading))}, would make this skull {size:.2g} times the usual size, "
        "so lengths are left out. Measure the film's ruler in the case, or pass --mm-per-px."
    )
    return [Notice(code="IMPLAUSIBLE_SCALE", message=message)]


def _wrong_for_age(
    reading: pb.ScaleReading, size_px_per_mm: float | None, age: float | None
) -> list[Notice]:
    if age is None or not size_px_per_mm or kind_of(reading) == MACHINE:
        return []
    low, high = (size_px_per_mm * mm for mm in _life_size(reading))
    smallest, largest = (float(np.interp(age, _AGES, sizes)) for sizes in (_SMALLEST, _LARGEST))
    if low <= largest and smallest <= high:
        return []
    message = (
        f"{_capital(_stated(reading))}, would make this skull too "
        f"{'large' if low > largest else 'small'} for the age of {age:.3g}. Check both. "
        f"Lengths are left out until a person changes one, or chooses that scale. {_CHOOSE}"
    )
    return [Notice(code="SCALE_CONFLICT", message=message)]


def _freed_of_enlargement(
    lead: pb.ScaleReading, readings: Readings
) -> tuple[pb.ScaleReading, list[Notice]]:
    """A life-size reading shows by how much a larger one, that agrees with it, is enlarged."""
    truths = (r for r in readings.values() if r.life_size and r is not lead and _agree(lead, r))
    truth = next(truths, None)
    if truth is None or lead.mm_per_px <= truth.mm_per_px * ERROR**2:
        return lead, []
    excess = f"{lead.mm_per_px / truth.mm_per_px - 1:.0%}"
    if kind_of(lead) == HEADER:
        message = (
            f"{_capital(_stated(lead))}, is the detector's. The ruler shows that the film "
            f"enlarges the head by {excess}, and its scale is used."
        )
        return truth, [Notice(code="ENLARGEMENT_FROM_RULER", message=message)]
    enlarged = pb.ScaleReading(source=lead.source, mm_per_px=lead.mm_per_px)
    message = (
        f"{_capital(_stated(lead))}, is {excess} over {_stated(truth)}. It may be the detector's, "
        "so lengths are not taken as life size, and are borderline where that could change their "
        f"class. {_CHOOSE}"
    )
    return enlarged, [Notice(code="UNKNOWN_ENLARGEMENT", message=message)]


def _limits(used: pb.ScaleReading, said: list[Notice]) -> list[Notice]:
    notices = []
    if kind_of(used) == RULER:
        message = (
            f"The scale was read from {used.ruler.length_mm:g} mm of the film's ruler, which the "
            "tracing marks."
        )
        if used.life_size:
            message += " It is taken as life size."
        notices.append(Notice(code="SCALE_FROM_RULER", message=message))
    if used.inferred:
        message = (
            "That ruler's marks do not show their unit, which is inferred. Lengths are not taken "
            "as life size until the clinic confirms the scale, once for this machine. "
            "Confirm it in the case, or with `orthoscope machines confirm`."
        )
        notices.append(Notice(code="SCALE_INFERRED", message=message))
    elif not used.life_size and all(notice.code != "UNKNOWN_ENLARGEMENT" for notice in said):
        cause = "The header does not say how much the film enlarges the head"
        if kind_of(used) == RULER:
            cause = "That ruler seems drawn by software, which may not allow for enlargement"
        message = (
            f"{cause}, so lengths may be up to 15% over life size. They are compared with norms as "
            "published, and are borderline where the enlargement could change their class. "
            "Set the scale in the case, or pass --magnification."
        )
        notices.append(Notice(code="UNKNOWN_ENLARGEMENT", message=message))
    return notices
