"""The ruler's scale and the derived points, as an analysis gives them."""

import math

import numpy as np
import pytest
from films import dicom, values, without_ruler
from PIL import Image

from orthoscope.analysis.report.lines import lines
from orthoscope.cli.analyze import EXAMPLE
from orthoscope.core.catalogue import LANDMARKS, TRACED
from orthoscope.embedded import analyze
from orthoscope.v1 import tracing_pb2 as pb


@pytest.fixture
def film(data):
    return data / "timing/isbi-151.jpg"


def test_the_ruler_gives_the_scale_only_when_nothing_else_does(film):
    read = analyze(film)
    scale, ruler = read.calibration, read.calibration.ruler
    assert (scale.source, read.notices[0].code) == (pb.CALIBRATION_SOURCE_RULER, "SCALE_FROM_RULER")
    span = math.dist((ruler.x1_px, ruler.y1_px), (ruler.x2_px, ruler.y2_px))
    assert span * scale.mm_per_px == pytest.approx(ruler.length_mm, rel=0.002)
    assert "Co_Gn" in values(read)

    header = dicom(np.asarray(Image.open(film).convert("L")), PixelSpacing=[0.1, 0.1])
    for other in (analyze(film, mm_per_px=0.1), analyze(header)):
        assert (other.calibration.mm_per_px, other.calibration.HasField("ruler")) == (0.1, False)
    assert analyze(film, magnification=1.1).calibration == scale  # already life size
    bare = analyze(without_ruler(film))
    assert (bare.notices[0].code, "Co_Gn" in values(bare)) == ("NO_SCALE", False)


def test_constructed_points_change_no_measurement_until_a_person_moves_one():
    found = analyze(EXAMPLE, mm_per_px=0.15)
    derived = [p.code for p in found.landmarks if p.origin == pb.ORIGIN_DERIVED]
    assert set(derived) == LANDMARKS.keys() - {*TRACED}
    places = {p.code: (p.x_px, p.y_px) for p in found.landmarks}
    assert values(analyze(landmarks=places, mm_per_px=0.15)) == values(found)
    assert values(found)["Wits"] != values(found)["Wits_bisected"]

    x, y = places["APOcc"]
    moved = values(analyze(EXAMPLE, mm_per_px=0.15, landmarks={"APOcc": (x, y + 20)}))
    assert moved["Wits"] == moved["Wits_bisected"] != values(found)["Wits_bisected"]


def test_a_mirrored_film_has_mirrored_teeth(example):
    def teeth(pixels):
        drawn = lines(analyze(dicom(pixels)), np.eye(3))
        return np.array([line.path for line in drawn if line.group == "tooth"][:1])

    usual, mirrored = teeth(example), teeth(example[:, ::-1])
    mirrored[..., 0] = example.shape[1] - 1 - mirrored[..., 0]
    assert (len(usual), np.abs(usual - mirrored).max() < 3) == (1, True)
