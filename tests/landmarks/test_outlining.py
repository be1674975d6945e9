"""What the service makes of the outline network's nodes. Here they are the atlas's own drawing."""

import cv2
import numpy as np
import pytest
from films import dicom, encoded

from orthoscope.core.catalogue import LANDMARKS, TRACED, typical_mm
from orthoscope.core.geometry import affine, apply
from orthoscope.core.imaging import read_film
from orthoscope.core.polylines import feet, joined, nodes_of, place_of
from orthoscope.landmarks.derived import LEAST_ERROR_MM
from orthoscope.landmarks.outlining import Outliner
from orthoscope.landmarks.tracer import Traced, TracerCard
from orthoscope.training.outlines.crops import TO_MM
from orthoscope.training.outlines.drawing import read_drawing
from orthoscope.v1 import tracing_pb2 as pb
from orthoscope.v1.landmarks_pb2 import DetectResponse

SIDE, MM = 400, 2  # the film's pixels, and how many make a millimetre
TO_CROP = affine(1 / 100, 1 / 100, -0.3, -0.45)  # from typical_mm
DRAWING = read_drawing()
PARTS = [part.code for part in DRAWING for _ in part.nodes]
NAMED = {c: PARTS.index(p.code) + node for p in DRAWING[::-1] for c, node in p.landmarks.items()}
NODES = apply(TO_CROP @ TO_MM, np.concatenate([part.nodes for part in DRAWING]))
TEMPLATE = dict(zip(TRACED, apply(TO_CROP, typical_mm(TRACED)).tolist(), strict=True))
NOISE = np.random.default_rng(0).integers(0, 256, (SIDE, SIDE), np.uint8)


def traced(moved=None, view=NOISE, spreads_mm=0.5, height=SIDE, aspect=1):
    """`moved` shifts landmarks from their typical places, by mm."""
    pose = affine(1, 1 / aspect) @ affine(SIDE / 2, SIDE / 2, SIDE / 2, SIDE / 2)
    pixels = cv2.resize(view, None, fx=1, fy=1 / aspect)[:height]
    image = encoded(pixels) if aspect == 1 else dicom(pixels, PixelSpacing=[0.2 * aspect, 0.2])
    response = DetectResponse()
    for code, shift in (dict.fromkeys(TRACED, (0, 0)) | (moved or {})).items():
        if shift:
            x, y = apply(pose @ TO_CROP, typical_mm([code])[0] + shift)
            response.landmarks.add(code=code, x_px=x, y_px=y, origin=pb.ORIGIN_DETECTED)
    outliner = Outliner(TracerCard("1", SIDE, TEMPLATE, PARTS, NAMED))
    answer = Traced(pose, NODES, np.broadcast_to(spreads_mm, len(NODES)) / 100, view)
    outliner.add_to(response, outliner.nodes(read_film(image), answer))
    assert len({point.code for point in response.landmarks}) == len(response.landmarks)
    return ({item.code: item for item in row} for row in (response.outlines, response.landmarks))


def mm_off(outline, point):
    path = joined(nodes_of(outline, 1), outline.closed)
    return feet(path, place_of(point, 1)).distances.min() / MM


def test_the_twelve_points_are_derived_with_a_radius_beyond_a_trained_models_error():
    _, points = traced()
    assert points.keys() - set(TRACED) == LEAST_ERROR_MM.keys()
    for code, least in LEAST_ERROR_MM.items():
        assert (points[code].origin, points[code].needs_review) == (pb.ORIGIN_DERIVED, False)
        assert 1.9 * least < points[code].radius95_px / MM < 2.2 * least
    ba, dc, n = (place_of(points[code], 1) for code in ("Ba", "DC", "N"))
    assert ((dc - ba) / (n - ba)).imag == pytest.approx(0, abs=1e-3)


def test_outlines_pass_through_landmarks_that_nearly_agree():
    outlines, points = traced({"Go": (-1, 1), "A": (1, 0), "U1": (1, 0.5), "Me": (0, 1)})
    pairs = ("Go", "mandible"), ("A", "maxilla"), ("U1", "upper_incisor"), ("Me", "symphysis")
    for code, outline in pairs:
        assert mm_off(outlines[outline], points[code]) < 0.01
    assert not any(point.needs_review for point in points.values())


def test_a_landmark_far_from_its_outline_is_flagged_and_does_not_bend_it():
    outlines, points = traced({"Go": (-7, 3)})
    assert [code for code, point in points.items() if point.needs_review] == ["Go"]
    assert points["Go"].review_reason == pb.REVIEW_REASON_OFF_OUTLINE
    assert mm_off(outlines["mandible"], points["Go"]) > 6
    assert outlines["mandible"].doubtful


def test_a_landmark_that_only_slides_along_its_outline_is_not_flagged():
    _, points = traced({"R": (0.5, 8)})
    assert not points["R"].needs_review


def test_a_clinics_model_keeps_a_point_that_it_has_learnt():
    outlines, points = traced({"Ba": (1.5, 1)})
    assert points["Ba"].origin == pb.ORIGIN_DETECTED
    assert mm_off(outlines["skull_base"], points["Ba"]) < 0.01


def test_a_clinics_model_may_lack_points():
    outlines, points = traced(dict.fromkeys(["Po", "Co", "UIA", "N"]))
    assert {"mandible", "upper_incisor", "skull_base"} <= outlines.keys()
    assert LEAST_ERROR_MM.keys() - points.keys() == {"Xi", "DC"}


def test_a_masked_part_is_left_out_with_its_points():
    masked = NOISE.copy()
    masked[:, :130] = 0  # all that lies over 5 mm behind sella
    (whole, _), (outlines, points) = traced(), traced(view=masked)
    assert not points.keys() & {"Ba", "Hinge", "DC", "Xi"}
    assert min(outlines["mandible"].x_px) > 130 - 3.5 * MM
    assert outlines["mandible"].doubtful
    assert outlines["maxilla"] == whole["maxilla"]


def test_a_closed_outline_that_leaves_the_film_is_open():
    outlines, points = traced(height=262)  # through the lower molar's roots
    molar = outlines["lower_molar"]
    assert (molar.closed, max(molar.y_px) < 262, "L6R" in points) == (False, True, False)
    assert abs(np.diff(nodes_of(molar, 1))).max() < 7 * MM


def test_an_unsure_outline_is_doubtful_and_a_lost_one_is_left_out():
    spreads = {"skull_base": 6, "pterygomaxillary_fissure": 3}
    outlines, points = traced(spreads_mm=[spreads.get(code, 0.5) for code in PARTS])
    assert outlines["pterygomaxillary_fissure"].doubtful
    assert points["Pt"].review_reason == pb.REVIEW_REASON_ESTIMATED
    assert not outlines["mandible"].doubtful
    assert "skull_base" not in outlines
    assert "Ba" not in points


def test_points_that_are_seldom_accepted_are_estimates():
    _, points = traced()
    estimates = {c for c, p in points.items() if p.review_reason == pb.REVIEW_REASON_ESTIMATED}
    assert estimates == {code for code, entry in LANDMARKS.items() if entry.always_doubtful}


def test_oblong_pixels_change_nothing():
    moved = {"Go": (-1, 1), "U1": (1, 0.5)}
    (square, on_square), (oblong, on_oblong) = traced(moved), traced(moved, aspect=2)
    for code, outline in square.items():
        assert nodes_of(oblong[code], 2) == pytest.approx(nodes_of(outline, 1), abs=0.05)
    for code, point in on_square.items():
        assert place_of(on_oblong[code], 2) == pytest.approx(place_of(point, 1), abs=0.05)
        assert on_oblong[code].radius95_px == pytest.approx(point.radius95_px, abs=0.05)
