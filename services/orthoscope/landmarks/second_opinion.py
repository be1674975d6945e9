"""Which landmarks lie away from the outlines, which were traced without them."""

from collections.abc import Mapping, Sequence

from orthoscope.landmarks.pinning import Meeting

# How far the two networks may disagree, in a usual skull's mm. `benchmarks/outlines.py --split
# valid` prints how far they do.
MAX_OFF_MM = {
    "N": 4.0,
    "Or": 4.0,
    "A": 4.0,
    "B": 4.0,
    "Pog": 4.0,
    "Me": 4.0,
    "Gn": 4.0,
    "Go": 4.0,
    "L1": 4.0,
    "U1": 4.0,
    "PNS": 4.0,
    "ANS": 4.0,
    "Ar": 4.0,
    "R": 4.0,
    "Co": 4.0,
    "LMT": 4.0,
    "UIA": 4.0,
    "UMT": 4.0,
    "LIA": 4.0,
}


def disputed(meetings: Mapping[str, Meeting], shown: Sequence[bool], mm: float) -> set[str]:
    """Where the film does not show the outline, there is no opinion."""
    return {
        code
        for code, (position, miss) in meetings.items()
        if code in MAX_OFF_MM and shown[round(position)] and abs(miss) > MAX_OFF_MM[code] * mm
    }
