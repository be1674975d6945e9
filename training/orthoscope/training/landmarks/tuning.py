"""Making a model from a trained one: with a clinic's own habits and points, or pruned."""

import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from orthoscope.core.batches import in_order
from orthoscope.core.errors import InvalidArgumentError, NotACephalogramError
from orthoscope.core.runner import OnnxRunner, model_folder
from orthoscope.landmarks.card import LOCATOR, MODELS, REFINER, read_card
from orthoscope.landmarks.detector import Detector
from orthoscope.training.landmarks import pruning
from orthoscope.training.landmarks.alignment import align
from orthoscope.training.landmarks.calibration import calibrate, measure_schools
from orthoscope.training.landmarks.dataset import CODES, Case, traced_codes
from orthoscope.training.landmarks.export import export_refiner
from orthoscope.training.landmarks.fit import fit
from orthoscope.training.landmarks.loop import Plan
from orthoscope.training.landmarks.network import Network
from orthoscope.training.landmarks.record import TRAINABLE, UNET, read_architecture

BATCH, RATE, STYLE = 4, 1.5e-3, 0.4
VIEWS_A_FILM, MIN_STEPS, MAX_STEPS = 16, 120, 3000
STEPS_FOR_NEW_POINTS = 600


def fine_tune(
    lessons: list[Case], valid: list[Case], base: Path, folder: Path, seed: int, steps: int | None
) -> Path:
    """The locator and the refiner's backbone are kept: a few films would only spoil them."""
    card, trained = read_card(base), model_folder(base, REFINER)
    new = [code for code in traced_codes(lessons) if code not in card.codes]
    codes, known = [*card.codes, *new], [CODES.index(code) for code in card.codes]
    detector = Detector(OnnxRunner(base, MODELS, threads=1), card)

    def completed(case: Case) -> Case:
        """The model's own points stand in for untraced ones, so that those do not drift."""
        try:
            found = detector.detect(case.film())[1].on_film
        except NotACephalogramError as error:
            raise InvalidArgumentError(f"Film {case.id}: {error}") from error
        tracings = case.tracings.copy()
        tracings[:, known] = np.where(np.isnan(tracings[:, known]), found, tracings[:, known])
        return replace(case, tracings=tracings)

    films, held_out = (
        list(in_order(lambda case: align(completed(case), codes, card.template), cases))
        for cases in (lessons, valid)
    )
    places = np.nanmean([film.tracings[:, len(known) :] for film in films], (0, 1))
    usual = np.clip(
        VIEWS_A_FILM * len(films) // BATCH, STEPS_FOR_NEW_POINTS if new else MIN_STEPS, MAX_STEPS
    )
    plan = Plan(
        "tuned",
        read_architecture(trained),
        steps or int(usual),
        BATCH,
        RATE,
        backbone_rate=0,
        style=STYLE,
    )
    start = torch.load(trained / TRAINABLE, "cpu")
    refiner = fit(plan, films, held_out, folder, seed=seed, start=start)

    repository = _with_locator(base, folder)
    template = np.concatenate([card.template, places])
    export_refiner(refiner, codes, template, card.locator_side, repository)
    calibrate(repository, valid, lessons, no_surer_than=base)
    return repository


def prune(
    lessons: list[Case], valid: list[Case], base: Path, folder: Path, seed: int, steps: int | None
) -> Path:
    """The last step of the recipe, on a model that is already trained."""
    card, trained = read_card(base), model_folder(base, REFINER)
    if (shape := read_architecture(trained)).backbone == UNET:
        raise InvalidArgumentError("A U-Net cannot be pruned.")
    if lacking := [code for code in card.codes if code not in traced_codes(valid)]:
        raise InvalidArgumentError(
            f"To calibrate a pruned model, ten validation films must have {', '.join(lacking)}."
        )
    whole = Network(shape, len(card.codes))
    whole.load_state_dict(torch.load(trained / TRAINABLE, "cpu"))
    films = list(in_order(lambda case: align(case, card.codes, card.template), lessons))
    refiner = pruning.pruned(whole, films, seed, steps or pruning.STEPS)
    repository = _with_locator(base, folder)
    export_refiner(refiner, card.codes, card.template, card.locator_side, repository)
    if card.schools:
        measure_schools(repository, lessons)
    calibrate(repository, valid, lessons)
    return repository


def _with_locator(base: Path, folder: Path) -> Path:
    repository = folder / "model_repository"
    shutil.rmtree(repository, ignore_errors=True)
    (repository / LOCATOR / "1").mkdir(parents=True)
    shutil.copy(model_folder(base, LOCATOR) / "model.onnx", repository / LOCATOR / "1")
    return repository
