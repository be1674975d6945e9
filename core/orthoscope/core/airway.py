"""The ends of McNamara's two airway widths. Places are complex numbers, in square pixels."""

import numpy as np

from orthoscope.core.polylines import Places, feet, nearest

MAX_MISS = 0.5  # of the lower width: the tongue may pass this far behind the jaw's angle
_STEPS = np.arange(8) / 8  # the places tried on each segment


def on_palate(palate: Places, pns: complex, back: Places) -> complex:
    """The place on the soft palate's front half that is nearest to the rear wall."""
    places = _finer(palate)
    from_spine = abs(places - pns)
    places = places[from_spine <= max(from_spine.max() / 2, from_spine.min())]
    return complex(places[feet(back, places[:, None]).distances.min(1).argmin()])


def on_tongue(tongue: Places, jaw: Places, pns: complex, back: Places) -> complex | None:
    """Where the back of the tongue crosses the jaw's lower border, or passes closest to it."""
    places = _finer(tongue)
    gaps = feet(jaw, places[:, None]).distances.min(1)
    # It may cross the ramus's rear border as well, higher up.
    [touching] = np.nonzero(gaps[1:] + gaps[:-1] <= abs(places[1:] - places[:-1]))
    if len(touching):
        at = touching[abs(places[touching] - pns).argmax()]
        share = gaps[at] / (gaps[at] + gaps[at + 1] or 1)
        return complex(places[at] + share * (places[at + 1] - places[at]))
    place = complex(places[gaps.argmin()])
    return place if gaps.min() <= MAX_MISS * abs(nearest(back, place) - place) else None


def opposite(front: complex, back: Places) -> complex | None:
    """The nearest place on the rear wall, unless the wall's outline ends too soon."""
    rear = nearest(back, front)
    return rear if min(abs(rear - back[0]), abs(rear - back[-1])) > 1e-6 else None


def _finer(path: Places) -> Places:
    return np.append(path[:-1, None] + (path[1:] - path[:-1])[:, None] * _STEPS, path[-1])
