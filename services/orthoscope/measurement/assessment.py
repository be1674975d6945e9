"""A value against its norm: its class, and how sure that is."""

from bisect import bisect
from collections.abc import Mapping
from dataclasses import dataclass

from orthoscope.measurement.model import Measure
from orthoscope.measurement.norms import Choice
from orthoscope.v1 import measurement_pb2 as pb

# A value that rests on a flagged point says nothing if its margin passes both of these. The second
# is for norms whose spread is a narrow ideal.
MAX_MARGIN_SPREADS = 3
MAX_MARGIN_OF_POSSIBLE = 1 / 8


@dataclass(frozen=True)
class Assessor:
    """What holds for all of one tracing's values."""

    norms: Mapping[str, Choice]
    life_size: bool
    withheld: bool
    checked: bool

    def fill(self, result: pb.Measurement, measure: Measure, value: float, margin: float) -> None:
        """`result` comes with its `doubtful_landmarks`."""
        result.code, result.name, result.unit = measure.code, measure.name, measure.unit
        digits = 4 if measure.unit == "1" else 2
        result.value = round(value, digits) + 0.0  # never -0.0
        if margin > 1e-6:
            is_width = measure.possible and measure.possible.low == 0 <= value  # never negative
            result.interval95.low = round(
                value - (min(margin, value) if is_width else margin), digits
            )
            result.interval95.high = round(value + margin, digits)
        choice = self.norms[measure.code]
        if measure.unit == "mm":
            result.enlargement_unknown = not self.life_size or choice.stretch != (1, 1)

        unchecked = result.doubtful_landmarks and not self.checked
        if self.withheld or (unchecked and _is_too_uncertain(measure, margin, choice)):
            _withhold(result)
        elif measure.possible and value not in measure.possible:
            _withhold(result)
            result.note = "No human skull has this value: check its points and the scale."
        else:
            _classify(result, measure, value, margin, choice)


def _withhold(result: pb.Measurement) -> None:
    result.unreliable, result.reading = True, "not classed until it is checked"


def _is_too_uncertain(measure: Measure, margin: float, choice: Choice) -> bool:
    if not (choice.norm or measure.possible):
        return False
    spread = choice.norm.spread if choice.norm else 0
    possible = measure.possible.high - measure.possible.low if measure.possible else 0
    return margin > max(MAX_MARGIN_SPREADS * spread, MAX_MARGIN_OF_POSSIBLE * possible)


def _classify(
    result: pb.Measurement, measure: Measure, value: float, margin: float, choice: Choice
) -> None:
    result.note = choice.note
    if measure.cutoffs:
        low, high = measure.cutoffs
    elif norm := choice.norm:
        low, high = norm.mean - norm.spread, norm.mean + norm.spread
        result.norm.CopyFrom(norm)
        result.z_score = round((value - norm.mean) / norm.spread, 2) + 0.0
    else:
        return

    edges = low - 1e-9, high + 1e-9
    ends = [x * k for x in (value - margin, value + margin) for k in (1, *choice.stretch)]
    borderline = bisect(edges, min(ends)) != bisect(edges, max(ends))
    category = (
        measure.zero if measure.zero and value == 0 else measure.readings[bisect(edges, value)]
    )
    result.category, result.borderline = category, borderline
    result.reading = f"{category} (borderline)" if borderline else category
