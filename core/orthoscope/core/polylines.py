"""Rows of nodes in a plane. A place is a complex number, in square pixels."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from orthoscope.core.geometry import Floats
from orthoscope.v1.tracing_pb2 import Landmark, Outline, Polyline

Places = NDArray[np.complex128]
_TINY = 1e-12


def place_of(point: Landmark, aspect: float) -> complex:
    return complex(point.x_px, point.y_px * aspect)


def nodes_of(line: Outline | Polyline, aspect: float) -> Places:
    nodes = np.array(line.x_px[:], complex)
    nodes.imag = aspect * np.array(line.y_px[:])
    return nodes


def set_nodes(line: Outline | Polyline, nodes: Places, aspect: float) -> None:
    line.x_px[:], line.y_px[:] = (v.round(2).tolist() for v in (nodes.real, nodes.imag / aspect))


def joined(nodes: Places, closed: bool) -> Places:
    """With the first node repeated at the end, if the row is closed."""
    return np.append(nodes, nodes[0]) if closed else nodes


def lengths(path: Places) -> Floats:
    """How far along the path each node lies."""
    return np.concatenate([[0], abs(path[1:] - path[:-1]).cumsum()])


class Feet(NamedTuple):
    """The place on each segment of a path that is nearest to a point."""

    places: Places
    shares: Floats  # from 0 at the segment's start to 1 at its end
    distances: Floats


def feet(path: Places, point: complex | Places) -> Feet:
    """Given a column of points, each field has a row for each."""
    starts, steps = path[:-1], path[1:] - path[:-1]
    along = ((point - starts) * steps.conj()).real / (abs(steps) ** 2 + _TINY)
    shares = np.minimum(np.maximum(along, 0), 1)
    places = starts + shares * steps
    return Feet(places, shares, abs(places - point))


def nearest(path: Places, point: complex) -> complex:
    found = feet(path, point)
    return complex(found.places[found.distances.argmin()])


def crossings(path: Places, start: complex, direction: complex) -> list[complex]:
    """Where the path crosses an endless straight line, in the path's order."""
    sides = ((path - start) * direction.conjugate()).imag
    [at] = np.nonzero((sides[:-1] > 0) != (sides[1:] > 0))
    shares = sides[at] / (sides[at] - sides[at + 1])
    return list((path[at] + shares * (path[at + 1] - path[at])).tolist())


def tangents(nodes: Places, closed: bool) -> Places:
    """The curve's direction at each node.

    Its length is 1 up to a turn of 60 degrees, and falls to 0 at a right angle and at an open end.
    """
    path = np.concatenate([nodes[-1:], nodes, nodes[:1]])
    steps = _unit(path[1:] - path[:-1])
    arriving, leaving = steps[:-1], steps[1:]
    smoothness = np.minimum(np.maximum(2 * (arriving * leaving.conj()).real, 0), 1)
    if not closed:
        smoothness[[0, -1]] = 0
    return np.asarray(_unit(arriving + leaving) * smoothness)


def beziers(nodes: Places, closed: bool) -> Places:
    """The smooth curve through the nodes: a row of four control points for each segment."""
    path, directions = joined(nodes, closed), joined(tangents(nodes, closed), closed)
    starts, ends = path[:-1], path[1:]
    reach = abs(ends - starts) / 3
    return np.column_stack(
        [starts, starts + directions[:-1] * reach, ends - directions[1:] * reach, ends]
    )


def flattened(curves: Places, steps: int) -> Places:
    """A row of `beziers` as a path with so many straight steps for each."""
    t = np.arange(steps) / steps
    weights = np.array([(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3])
    return np.append(curves @ weights, curves[-1, -1])


def as_places(nodes: Sequence[complex] | Places) -> Places:
    return np.array(nodes, complex)


def _unit(steps: Places) -> Places:
    return np.asarray(steps / (abs(steps) + _TINY))
