"""Carrying the drawing to films, shown on copies of the example that are bent in a known way."""

import dataclasses
import json

import numpy as np
import pytest

from orthoscope.cli.analyze import EXAMPLE
from orthoscope.core.catalogue import LANDMARKS, TRACED
from orthoscope.core.geometry import apply
from orthoscope.core.imaging import read_film
from orthoscope.core.outlines import OUTLINES
from orthoscope.core.runner import OnnxRunner, default_repository
from orthoscope.landmarks.card import MODELS, read_card
from orthoscope.landmarks.detector import Detector
from orthoscope.training.landmarks.dataset import read_cases
from orthoscope.training.outlines.atlas import PIXELS
from orthoscope.training.outlines.crops import FROM_MM, PX_PER_MM, crop_of, warped
from orthoscope.training.outlines.drawing import read_drawing
from orthoscope.training.outlines.skull_labels import label_skulls

SAG_MM = 2
SAG_AT = apply(FROM_MM, np.array([22.0, 92.0]))  # the lower border, far from any landmark
BLANK_ABOVE_PX = 200  # hides sella


@pytest.fixture(scope="module")
def labelled(tmp_path_factory):
    """The crop, and the labels of it as it is, with a sagging jaw, and with its top masked."""
    folder, models = (
        tmp_path_factory.mktemp("films"),
        default_repository(),
    )
    detector = Detector(OnnxRunner(models, MODELS, 1), read_card(models))
    points = detector.detect(read_film(EXAMPLE.read_bytes()))[1].on_film.tolist()
    row = {"id": "a", "split": "train", "image": str(EXAMPLE), "senior": points}
    (folder / "cases.jsonl").write_text(json.dumps(row))
    usual = {code: entry.typical_mm for code, entry in LANDMARKS.items()}
    (folder / "visits.jsonl").write_text(json.dumps({"points": usual}))

    crop = crop_of(*read_cases(folder), detector)
    nearness = np.exp(-0.5 * ((PIXELS - SAG_AT) ** 2).sum(2) / (10 * PX_PER_MM) ** 2)
    sagging = warped(crop.pixels, PIXELS - nearness[..., None] * (0, SAG_MM * PX_PER_MM))
    masked = crop.pixels * (PIXELS[..., 1] > BLANK_ABOVE_PX)
    held_out = dataclasses.replace(crop.case, split="valid")
    others = [dataclasses.replace(crop, case=held_out, pixels=p) for p in (sagging, masked)]
    labels = label_skulls([crop, *others], folder / "visits.jsonl")
    return crop, labels["parts"], apply(np.linalg.inv(crop.to_film), labels["nodes"])


def test_the_drawing_names_the_catalogues_landmarks():
    for part in read_drawing():
        expected = OUTLINES[part.code].landmarks if part.code in OUTLINES else [part.code]
        assert set(part.landmarks) == set(expected)


def test_outlines_pass_through_the_traced_landmarks(labelled):
    crop, parts, (nodes, _, _) = labelled
    for part in read_drawing():
        for code in set(part.landmarks) & set(TRACED):
            miss = nodes[parts == part.code][part.landmarks[code]] - crop.points[TRACED.index(code)]
            assert np.hypot(*miss) < 0.5 * PX_PER_MM, code


def test_the_border_follows_the_film_where_no_landmark_moved(labelled):
    _, parts, (plain, sagging, _) = labelled
    heights = []
    for nodes in (plain, sagging):
        x, y = nodes[parts == "mandible"][17:28].T
        heights.append(np.interp(SAG_AT[0], x, y) / PX_PER_MM)
    assert heights[1] - heights[0] == pytest.approx(SAG_MM, abs=0.5)


def test_what_is_masked_has_no_label(labelled):
    _, parts, (plain, _, masked) = labelled
    assert np.isnan(masked[plain[:, 1] < BLANK_ABOVE_PX - 30]).all()
    assert np.isfinite(masked[parts == "mandible"]).all()
