"""A vertebra's lower border follows the film, and not the average that the network gives."""

import numpy as np
import pytest

from orthoscope.landmarks.vertebrae import on_edges

SIDE, WIDTH = 352, 0.2
NAMED = {"C3la": 1, "C3lp": 7}


def border(depth, x):
    """Its y, for a depth as a share of the width."""
    return -depth * WIDTH * (1 - (2 * x / WIDTH) ** 2)


def nodes(depth):
    x = np.linspace(WIDTH / 2, -WIDTH / 2, 7)
    return np.vstack([[0.5, 0.5], np.column_stack([x, border(depth, x)])])


@pytest.mark.parametrize("depth", [0.02, 0.1, 0.16])
def test_a_border_takes_the_films_concavity(depth):
    y, x = (np.indices((SIDE, SIDE)) + 0.5) * 2 / SIDE - 1
    view = 100 + 40 * np.tanh((border(depth, x) - y) * SIDE / 2)
    view += np.random.default_rng(0).normal(0, 4, view.shape)
    fitted = on_edges(nodes(0.09), NAMED, view.astype(np.uint8))
    assert fitted == pytest.approx(nodes(depth), abs=0.02 * WIDTH)
    assert list(fitted[0]) == [0.5, 0.5]


def test_a_border_stays_where_the_film_shows_none():
    flat = np.full((SIDE, SIDE), 90, np.uint8)
    assert on_edges(nodes(0.09), NAMED, flat) == pytest.approx(nodes(0.09), abs=1e-6)
    assert np.isfinite(on_edges(np.zeros((8, 2)), NAMED, flat)).all()
