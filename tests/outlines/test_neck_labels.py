"""The neck's labels: rough points reach the film's edges, and only training films teach."""

import json

import cv2
import numpy as np
import pytest

from orthoscope.core.errors import InvalidArgumentError
from orthoscope.core.geometry import apply, fit_similarity
from orthoscope.training.landmarks.dataset import read_cases
from orthoscope.training.outlines import neck_labels
from orthoscope.training.outlines.crops import HEIGHT, TYPICAL, WIDTH, Crop
from orthoscope.training.outlines.neck_edges import onto_edge
from orthoscope.training.outlines.neck_finder import Window, find, learn, new_finder
from orthoscope.training.outlines.neck_shapes import PARTS, POINT_NODES


def test_a_rough_curve_finds_the_edge_that_is_bright_on_its_right():
    crop = np.random.default_rng(0).normal(60, 6, (200, 200)).astype(np.uint8)
    for radius, grey in ((63, 160), (56, 60)):
        cv2.circle(crop, (100, 100), radius, grey, cv2.FILLED)
    angles = np.linspace(0, np.pi, 7)
    clockwise = 100 + 60 * np.column_stack([np.cos(angles), np.sin(angles)])
    for rough, radius in ((clockwise, 63), (clockwise[::-1], 56)):
        found = np.linalg.norm(onto_edge(crop, rough, reach_px=7) - 100, axis=1)
        assert found[4:-4] == pytest.approx(radius, abs=1)


def test_a_curve_stays_where_there_is_no_edge():
    flat, rough = np.full((99, 99), 80, np.uint8), np.array([[10.0, 50], [90, 50]])
    assert onto_edge(flat, rough, reach_px=6)[:, 1] == pytest.approx(50)


def test_the_finder_learns_a_spot():
    def spot(x, y):
        return cv2.circle(np.full((300, 300), 60, np.uint8), (x, y), 9, 220, cv2.FILLED)

    finder, window = new_finder(1, pretrained=False), Window(150, 150, 100)
    learn(finder, [spot(150, 130)], np.array([[[150.0, 130]]]), window, steps=30)
    assert find(finder, spot(120, 150), window)[0][0] == pytest.approx((120, 150), abs=4)


def crops(folder, *ids):
    for case in read_cases(folder):
        if case.id in ids:
            to_film = fit_similarity(TYPICAL, case.reference[: len(TYPICAL)])
            points = apply(np.linalg.inv(to_film), case.reference[: len(TYPICAL)])
            yield Crop(case, to_film, case.film().sample(to_film, WIDTH, HEIGHT), points)


def test_labels_lie_at_the_points_that_the_finder_gives(data, monkeypatch):
    """The finder takes minutes to learn, so one that repeats its first lesson stands in."""
    folder = data / "cephalograms"
    monkeypatch.setattr(neck_labels, "new_finder", lambda _: [])
    monkeypatch.setattr(neck_labels, "learn", lambda seen, _, points, *__: seen.extend(points))
    monkeypatch.setattr(neck_labels, "find", lambda seen, *_: (seen[0], 0 * seen[0][:, 0]))
    published = neck_labels.read_vertebrae(folder / "vertebrae.jsonl")
    films = list(crops(folder, "isbi-006", "isbi-045"))
    labels = neck_labels.label_necks(films, folder / "vertebrae.jsonl")
    assert labels["nodes"].shape == (2, len(PARTS), 2)
    nodes = labels["nodes"][list(labels["ids"]).index("isbi-045")]
    assert np.linalg.norm(nodes[POINT_NODES] - published["isbi-045"], axis=1).mean() < 8  # 0.8 mm


def test_a_test_film_teaches_nothing(data, tmp_path):
    points = {"id": "isbi-151", "points": {"C2a": [600, 1800]}}
    (tmp_path / "vertebrae.jsonl").write_text(json.dumps(points))
    films = list(crops(data / "cephalograms", "isbi-006", "isbi-151"))
    with pytest.raises(InvalidArgumentError, match="training films"):
        neck_labels.label_necks(films, tmp_path / "vertebrae.jsonl")
