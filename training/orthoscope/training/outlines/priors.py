"""Where other landmarks suggest that a point lies."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from orthoscope.core.catalogue import TRACED, typical_mm
from orthoscope.core.geometry import Floats, apply, fit_similarity
from orthoscope.training.outlines.crops import FROM_MM, TO_MM, Crop

# The growth tracings' Go, Co and Po follow other conventions than the films' do.
SHARED = ("S", "N", "Or", "A", "B", "Pog", "Me", "U1", "L1", "ANS", "PNS", "Ar", "UMT", "LMT")
HINTED = ("Ba", "U6R", "L6R")


def regressed(known: Floats, answers: Floats, asked: Floats, noise: float) -> Floats:
    """Ridge regression, as if each number in a row of `known` had that much noise more."""
    centre, usual = known.mean(0), answers.mean(0)
    spread = (known - centre).T @ (known - centre) + len(known) * noise**2 * np.eye(len(centre))
    slopes = np.linalg.solve(spread, (known - centre).T @ (answers - usual))
    return np.asarray(usual + (asked - centre) @ slopes)


def growth_hints(visits: Path, crops: Sequence[Crop]) -> dict[str, Floats]:
    """Ba and the molars' front apices in each crop, learnt from the growth tracings."""
    codes, typical = (*SHARED, *HINTED), typical_mm(SHARED)
    tracings = [json.loads(line)["points"] for line in visits.read_bytes().splitlines()]
    whole = np.array([[t[code] for code in codes] for t in tracings if set(codes) <= set(t)])
    upright = np.array([apply(fit_similarity(t[: len(SHARED)], typical), t) for t in whole])
    known, answers = (half.reshape(len(whole), -1) for half in np.split(upright, [len(SHARED)], 1))

    films = [apply(TO_MM, crop.points[[TRACED.index(code) for code in SHARED]]) for crop in crops]
    poses = [fit_similarity(points, typical) for points in films]
    asked = np.array([apply(*film).ravel() for film in zip(poses, films, strict=True)])
    guesses = regressed(known, answers, asked, noise=1).reshape(len(crops), -1, 2)
    places = [apply(FROM_MM @ np.linalg.inv(p), g) for p, g in zip(poses, guesses, strict=True)]
    return dict(zip(HINTED, np.swapaxes(places, 0, 1), strict=True))
