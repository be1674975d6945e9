"""Which landmarks lie away from the outlines, which were traced without them."""

from collections.abc import Mapping, Sequence

from orthoscope.landmarks.pinning import Meeting

# How far the two networks may disagree, in a usual skull's mm. On validation films under one
# landmark in 200 is further off; benchmarks/outlines.py prints the distances.
MAX_OFF_MM = {
    **dict.fromkeys(("Or", "A", "B", "Pog", "Gn", "Me", "Go", "R", "Ar", "Co"), 2.5),
    # A tip is compared with its own node, so it can be off in any direction.
    **dict.fromkeys(("N", "ANS", "PNS", "U1", "UIA", "L1", "LIA", "UMT", "LMT"), 3.5),
}


def disputed(meetings: Mapping[str, Meeting], shown: Sequence[bool], mm: float) -> set[str]:
    """Where the film does not show the outline, there is no opinion."""
    return {
        code
        for code, (position, miss) in meetings.items()
        if code in MAX_OFF_MM and shown[round(position)] and abs(miss) > MAX_OFF_MM[code] * mm
    }
