import json
import shutil
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
import torch

from orthoscope.core.runner import OnnxRunner, default_repository, model_folder
from orthoscope.landmarks.card import LOCATOR, MODELS, REFINER, read_card
from orthoscope.training.landmarks import fit as fitting
from orthoscope.training.landmarks import recipe
from orthoscope.training.landmarks.alignment import CANVAS_REACH, CANVAS_SIDE, Aligned, align
from orthoscope.training.landmarks.calibration import calibrate
from orthoscope.training.landmarks.dataset import divided, read_cases, training_cases
from orthoscope.training.landmarks.export import export, export_refiner
from orthoscope.training.landmarks.loop import Plan
from orthoscope.training.landmarks.network import Network, cell_centres, chances, peak, scatter
from orthoscope.training.landmarks.record import TRAINABLE, UNET, Architecture, read_architecture
from orthoscope.training.landmarks.views import Films

TINY = Plan("tiny", Architecture("mobilenetv4_conv_small_050", 24, 64), steps=4, batch=4, rate=4e-3)
PRUNABLE = replace(TINY.shape, backbone="mobilenetv3_small_050")
CODES, TEMPLATE = read_card(default_repository()).codes, read_card(default_repository()).template


@pytest.fixture(scope="module")
def films(data):
    return [
        align(case, CODES, TEMPLATE)
        for case in training_cases(read_cases(data / "cephalograms"))[::45]
    ]


@pytest.mark.parametrize("wide", [False, True])
def test_a_view_moves_points_with_the_picture(wide):
    at = cell_centres(CANVAS_SIDE, torch.zeros(1)).numpy() * CANVAS_REACH
    spot = 255 * np.exp(-((at - 0.3) ** 2 + (at[:, None] + 0.2) ** 2) / 0.0006)
    film = Aligned(spot.astype(np.uint8), np.tile([0.3, -0.2], (2, 1, 1)), np.eye(3), "any")
    torch.manual_seed(0)
    views = Films([film], 192, wide, "cpu").draw(12)
    share, at = views.image / views.image.sum((2, 3), True), cell_centres(192, views.image)
    seen = torch.stack([share.sum(2) @ at, share.sum(3) @ at], 2)
    assert (seen - views.tracings[:, 0]).abs().mean() * 96 < 0.1  # pixels


def test_a_network_learns_and_exports_as_it_is(films, tmp_path):
    plan = replace(TINY, steps=120, batch=8)
    network = fitting.fit(plan, films, films, tmp_path, pretrained=False)
    assert fitting.error_px([network], Films(films, 64, False, "cpu")) < 6  # by chance, about 25

    export(network, network, list(CODES), TEMPLATE, tmp_path)
    image = (Films(films, 64, False, "cpu").draw(3).image * 255).byte()
    answer = OnnxRunner(tmp_path, MODELS, 1).run(LOCATOR, {"image": image.numpy()})
    heatmaps = chances(network(image / 255)[0])
    points = peak(heatmaps**2)
    assert np.median(np.abs(answer["points"] - points.numpy())) < 1e-3
    spread = scatter(heatmaps, cell_centres(16, heatmaps), points).numpy()
    assert np.median(np.abs(answer["scatter"] / spread - 1)) < 0.02


@pytest.mark.parametrize(("furthest", "reach"), [(0.8, 416 / 448), (0.9, 1)])
def test_a_refiner_skips_its_rim_unless_a_point_lies_near_it(films, tmp_path, furthest, reach):
    shipped = model_folder(default_repository(), REFINER)
    network = Network(read_architecture(shipped), len(CODES)).eval().requires_grad_(False)
    network.load_state_dict(torch.load(shipped / TRAINABLE))
    shutil.copytree(default_repository() / LOCATOR, tmp_path / LOCATOR)
    card = export_refiner(network, list(CODES), TEMPLATE * furthest / 0.8, 192, tmp_path)
    assert card.reach == pytest.approx(reach, abs=1e-4)

    image = (Films(films, 448, False, "cpu").view(torch.arange(4), False).image * 255).byte()
    answer = OnnxRunner(tmp_path, MODELS, 1).run(REFINER, {"image": image.numpy()})
    points = peak(chances(network(image / 255)[0]) ** 2).numpy()
    assert np.abs(answer["points"] - points).mean() * 224 < 0.4  # pixels


def test_the_papers_network_learns_with_both_of_its_ideas(films, tmp_path):
    shape = Architecture(UNET, 8, 64)
    plan = replace(TINY, shape=shape, steps=150, batch=4, rate=6e-3, context=0.1, perturbation=0.5)
    network = fitting.fit(plan, films, films, tmp_path)
    assert fitting.error_px([network], Films(films, 64, False, "cpu")) < 10  # by chance, about 25


def test_a_resumed_run_ends_where_an_unbroken_one_does(films, tmp_path, monkeypatch):
    def run(folder, teachers=(), plan=TINY):
        (tmp_path / folder).mkdir(exist_ok=True)
        return fitting.fit(plan, films, films[:2], tmp_path / folder, teachers, pretrained=False)

    teachers = [run("teacher", plan=replace(TINY, wide=True))]

    def scoring(*errors):
        remaining = iter(errors)
        monkeypatch.setattr(fitting, "error_px", lambda *_: next(remaining))

    scoring(4, 3, 1, 2)
    whole = run("whole", teachers)
    scoring(4, 3)
    with pytest.raises(StopIteration):
        run("broken", teachers)
    scoring(1, 2)
    assert torch.equal(run("broken", teachers).head.weight, whole.head.weight)
    last = torch.load(tmp_path / "whole/tiny.pt")["average"]["head.weight"]
    assert not torch.equal(last, whole.head.weight)  # the third checkpoint was the best


def test_the_command_trains_and_does_not_pass_off_a_useless_model(cli, data, tmp_path, monkeypatch):
    rows = [
        json.loads(line) for line in (data / "cephalograms/cases.jsonl").read_text().splitlines()
    ]
    few = [
        row
        for split in ("train", "valid")
        for row in [r for r in rows if r["split"] == split][-10:]
    ]
    lines = (json.dumps(row | {"image": str(data / "cephalograms" / row["image"])}) for row in few)
    (tmp_path / "cases.jsonl").write_text("\n".join(lines))
    monkeypatch.setattr(recipe, "fit", partial(fitting.fit, pretrained=False))
    monkeypatch.setattr(recipe, "LOCATOR", replace(TINY, name="locator", wide=True))
    monkeypatch.setattr(recipe, "TEACHERS", [TINY])
    monkeypatch.setattr(recipe, "REFINER", replace(TINY, name="refiner", shape=PRUNABLE))
    status, _, errors = cli(
        "train", "landmarks", tmp_path, "--from-scratch", "--out", tmp_path / "run"
    )
    assert (status, "recognises 0 of 10" in errors) == (2, True)
    assert np.abs(read_card(tmp_path / "run/model_repository").template - TEMPLATE).max() < 0.1
    assert read_architecture(model_folder(tmp_path / "run/model_repository", REFINER)).kept


def test_the_shipped_card_is_what_calibration_gives(data, tmp_path):
    shutil.copytree(default_repository(), tmp_path / "models")
    lessons, valid = divided(read_cases(data / "cephalograms"))
    card, shipped = calibrate(tmp_path / "models", valid, lessons), read_card(default_repository())
    assert np.abs(card.floors - shipped.floors).max() < 0.02 * shipped.floors.max()
    assert card.review_radius == pytest.approx(shipped.review_radius, rel=0.02)
    assert np.abs(card.gains - shipped.gains).max() < 0.02 * shipped.gains.max()


def test_a_patchwork_lays_the_strangers_points_on_the_views_own():
    at = cell_centres(CANVAS_SIDE, torch.zeros(1)).numpy() * CANVAS_REACH

    def film(x, y):
        spot = 255 * np.exp(-((at - x) ** 2 + (at[:, None] - y) ** 2) / 0.0006)
        return Aligned(spot.astype(np.uint8), np.tile([x, y], (2, 1, 1)), np.eye(3), "any")

    torch.manual_seed(0)
    views = Films([film(0.3, -0.2), film(0.1, 0.1)], 192, False, "cpu").draw(12, patchwork=1)
    share, at = views.image / views.image.sum((2, 3), True), cell_centres(192, views.image)
    seen = torch.stack([share.sum(2) @ at, share.sum(3) @ at], 2)
    assert (seen - views.tracings[:, 0]).abs().max() * 96 < 0.5  # pixels
