"""What the refiner sees of its square, and what happens to a point near the edge of that."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pytest

from orthoscope.cli.analyze import EXAMPLE
from orthoscope.core.geometry import magnification
from orthoscope.core.imaging import read_film
from orthoscope.core.runner import OnnxRunner, default_repository, model_folder
from orthoscope.landmarks.card import FILE, MODELS, REFINER, read_card
from orthoscope.landmarks.detector import CROP_MARGIN, Detector

CARD = read_card(default_repository())


@pytest.fixture(scope="module")
def runner():
    return OnnxRunner(default_repository(), MODELS, 1)


def test_the_refiner_sees_as_far_as_its_card_says(runner):
    side = CARD.refiner_side
    rim = round(side * (1 - CARD.reach) / 2)
    images = np.random.default_rng(0).integers(0, 255, (1, 1, side, side), np.uint8).repeat(3, 0)
    images[1, :, :rim] = images[1, :, :, -rim:] = images[2, :, : rim + 1] = 0
    whole, without_rim, with_less = runner.run(REFINER, {"image": images})["scatter"]
    assert np.abs(without_rim - whole).max() < 1e-6 < np.abs(with_less - whole).max()


def test_a_point_near_the_edge_is_placed_from_a_wider_crop(runner):
    film = read_film(EXAMPLE.read_bytes())
    usual, crowded = (
        Detector(runner, replace(CARD, template=CARD.template * zoom)).detect(film)[1]
        for zoom in (1, 1.13)
    )
    assert np.abs(crowded.points).max() < CARD.reach - CROP_MARGIN
    assert np.hypot(*(crowded.on_film - usual.on_film).T).mean() < 0.005 * magnification(usual.pose)


def test_a_card_that_states_no_reach_sees_its_whole_square(tmp_path):
    shutil.copytree(default_repository() / REFINER, tmp_path / REFINER)
    path = model_folder(tmp_path, REFINER) / FILE
    path.write_text(
        json.dumps({k: v for k, v in json.loads(path.read_text()).items() if k != "reach"})
    )
    assert read_card(tmp_path).reach == 1
