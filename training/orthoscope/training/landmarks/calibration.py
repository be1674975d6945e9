"""Turning a refiner's heatmap scatter into honest error ellipses, on films that it never learnt."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from orthoscope.core.batches import in_order
from orthoscope.core.errors import InvalidArgumentError, NotACephalogramError
from orthoscope.core.geometry import Floats, apply, fit_similarity
from orthoscope.core.runner import OnnxRunner, model_folder
from orthoscope.landmarks.card import MODELS, REFINER, Card, radius95, read_card
from orthoscope.landmarks.detector import Detector
from orthoscope.training.landmarks.dataset import CODES, MIN_TRACED, Case

COVERAGE = 0.95
FLAGGED = 0.06  # of validation points are flagged: about the least that catches half the slips
FOLDS = 5
MIN_SCHOOL_FILMS = 30
PRIOR_FILMS = 6  # each landmark's shape leans towards the common one as if by this many films
DEGREES = 6  # errors are fitted as Student's t, so that one slip does not widen every ellipse


def calibrate(
    repository: Path,
    valid: Sequence[Case],
    lessons: Sequence[Case],
    no_surer_than: Path | None = None,
) -> Card:
    """Tracings that began as a model's flatter it, so its successor is `no_surer_than` it."""
    card, errors, scatters = _misses(repository, valid)
    card = fit_uncertainty(card, errors, scatters)
    card = replace(card, floors=_disagreement(card, lessons, valid) + _between_schools(card))
    if no_surer_than:
        old, _, old_scatters = _misses(no_surer_than, valid)
        known = len(old.codes)
        before, now = (
            np.median(radius95(c.covariances(s)), 0)[:known]
            for c, s in ((old, old_scatters), (card, scatters))
        )
        card.gains[:known] *= np.maximum(1, before / now)[:, None, None] ** 2
        card.floors[:known] = old.floors
    radii = radius95(card.covariances(scatters))
    card = replace(card, review_radius=float(np.quantile(radii, 1 - FLAGGED)))
    card.write(model_folder(repository, REFINER))
    return card


def measure_schools(repository: Path, lessons: Sequence[Case]) -> None:
    """Writes into the card where each set's clinicians put the points, from its training films."""
    card, names = read_card(repository), sorted({case.collection for case in lessons})
    sets = {name: [case for case in lessons if case.collection == name] for name in names}
    large = {name: cases for name, cases in sets.items() if len(cases) >= MIN_SCHOOL_FILMS}
    if len(large) < 2:
        return
    schools = {}
    for name, cases in large.items():
        errors = _misses(repository, cases)[1]
        errors[:, np.isnan(errors[..., 0]).all(0)] = 0  # the set does not have those points
        schools[name] = card.schools.get(name, 0) - np.nanmedian(errors, 0)
    replace(card, schools=schools).write(model_folder(repository, REFINER))


def _between_schools(card: Card) -> Floats:
    """How far from the model's point a school that it never met may put its own."""
    offsets = np.array([*card.schools.values()]).reshape(-1, len(card.codes), 2)
    return np.asarray(np.einsum("spi,spj->pij", offsets, offsets) / max(1, len(offsets) - 1))


def _misses(repository: Path, cases: Sequence[Case]) -> tuple[Card, Floats, Floats]:
    card = read_card(repository)
    detector = Detector(OnnxRunner(repository, MODELS, threads=1), card)
    places = [CODES.index(code) for code in card.codes]

    def miss(case: Case) -> tuple[Floats, Floats] | None:
        try:
            _, look = detector.detect(case.film())
        except NotACephalogramError:
            return None
        marked = apply(np.linalg.inv(look.pose), case.lessons.mean(0)[places])
        return look.points + card.schools.get(case.collection, 0) - marked, look.scatter

    found = [result for result in in_order(miss, cases) if result]
    if len(found) < 0.9 * len(cases):
        raise InvalidArgumentError(
            f"The model recognises {len(found)} of {len(cases)} validation films, too few to "
            "calibrate it. It needs nine in ten."
        )
    errors, scatters = map(np.array, zip(*found, strict=True))
    return card, errors, scatters


def _disagreement(card: Card, lessons: Sequence[Case], valid: Sequence[Case]) -> Floats:
    """How far the mean of two clinicians strays, in the sets that have no validation film.

    No model can foresee that part of an error, and the validation films cannot show it. Nor can
    a point that only one clinician traced.
    """
    places, seen = [CODES.index(code) for code in card.codes], {case.collection for case in valid}
    halves = [np.full((len(places), 2), np.nan)]
    for case in (case for case in lessons if case.collection not in seen):
        senior, junior = case.lessons[:, places]
        to_template = np.linalg.inv(fit_similarity(card.template, (senior + junior) / 2))
        half = (senior - junior) / 2 @ to_template[:2, :2].T
        halves.append(np.where(case.traced_twice[places, None], half, np.nan))
    floors = np.zeros((len(places), 2, 2))
    for floor, strays in zip(floors, np.swapaxes(halves, 0, 1), strict=True):
        if len(strays := strays[~np.isnan(strays[:, 0])]) >= MIN_TRACED:
            floor[:] = np.cov(strays.T)  # without their habits' steady difference, which is learnt
    return floors


def fit_uncertainty(card: Card, errors: Floats, scatters: Floats) -> Card:
    """Errors are (films, points, xy), with NaN where a point was not traced."""

    def radii(gains: Floats, scatters: Floats) -> Floats:
        return radius95(replace(card, gains=gains).covariances(scatters))

    # The size comes from films that the shapes were not fitted to, or it would flatter them.
    needed = np.linalg.norm(errors, axis=2)
    for fold in range(FOLDS):
        out = np.arange(len(errors)) % FOLDS == fold
        needed[out] /= radii(_shapes(errors[~out], scatters[~out]), scatters[out])
    gains = _shapes(errors, scatters) * np.nanquantile(needed, COVERAGE) ** 2
    return replace(card, gains=gains)


def _shapes(errors: Floats, scatters: Floats) -> Floats:
    known = ~np.isnan(errors[..., 0])
    z = np.linalg.solve(scatters, np.nan_to_num(errors)[..., None])[..., 0]
    products, films = z[..., None] * z[..., None, :], known.sum(0)[:, None, None]
    weights = np.ones(known.shape)
    for _ in range(10):
        sums = (weights[..., None, None] * products).sum(0)
        common = np.trace(sums.sum(0)) / (2 * films.sum()) * np.eye(2)
        gains: Floats = (sums + PRIOR_FILMS * common) / (films + PRIOR_FILMS)
        weights = (DEGREES + 2) / (
            DEGREES + np.einsum("fpi,pij,fpj->fp", z, np.linalg.inv(gains), z)
        )
    return gains
