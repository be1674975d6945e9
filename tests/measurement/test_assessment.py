"""Norms, intervals, classes and scales."""

import math

import numpy as np
import pytest
from films import USUAL, measured, notices, omitted, values

from orthoscope.core.errors import InvalidArgumentError
from orthoscope.embedded import analyze, workflow
from orthoscope.v1 import measurement_pb2 as pb
from orthoscope.v1 import tracing_pb2
from orthoscope.v1.tracing_pb2 import Calibration, Covariance, Landmark


def usual(**options):
    return measured(analyze(landmarks=USUAL, mm_per_px=0.1, **options))


def measure(changes=None, calibration=None, tracing=USUAL, **fields):
    marks = [
        Landmark(code=c, x_px=x, y_px=y, **(changes or {}).get(c, {}))
        for c, (x, y) in tracing.items()
    ]
    request = pb.MeasureRequest(
        landmarks=marks, calibration=calibration or Calibration(mm_per_px=0.1), **fields
    )
    return workflow().measurement.Measure(request)


@pytest.mark.parametrize(
    ("options", "source", "mean"),
    [
        ({}, "steiner", 2),
        ({"age": 10}, "kim_children", 3.3),
        ({"age": 30}, "steiner", 2),
        ({"age": 10, "norms": "Eastman"}, "eastman", 3),
        ({"age": 30, "sex": "F", "population": "Chinese"}, "gu", 3.9),
        ({"sex": "m", "population": "chinese"}, "gu", 3.5),
        ({"age": 10, "sex": "f", "population": "chinese"}, "kim_children", 3.3),
    ],
)
def test_the_norm_follows_the_patient(options, source, mean):
    anb = usual(**options)["ANB"]
    assert (anb.norm.norm_set, anb.norm.mean) == (source, mean)
    assert anb.z_score == pytest.approx((anb.value - mean) / anb.norm.spread, abs=0.01)


def test_an_adult_has_a_cited_norm_for_all_but_the_childrens_lengths():
    analysis = analyze(landmarks=USUAL, mm_per_px=0.1, age=25, sex="f")
    bare = {
        m.code for m in analysis.measurements if not m.HasField("norm") and "ISBI" not in m.code
    }
    by_limits = {"Upper_airway", "Lower_airway"}
    assert bare == {"N_ANS", "PNS_ANS", "Co_Go", "S_Ba", "Ba_N", "Overjet_percent"} | by_limits
    assert {s.code for s in analysis.norm_sets if s.citation} == {
        m.norm.norm_set for m in analysis.measurements
    } - {""}
    assert all(m.reading or m.note for m in analysis.measurements)


def test_published_lengths_lose_their_film_enlargement():
    assert usual(age=25, sex="m")["Co_Gn"].norm.mean == pytest.approx(134.3 / 1.08, abs=0.01)
    child = usual(age=9, sex="m")["Co_Gn"].norm
    assert (child.norm_set, child.mean) == ("riolo", pytest.approx(111.7 / 1.13, abs=0.5))


def test_a_growing_length_is_not_judged_without_the_age():
    length = usual(sex="f")["Co_Gn"]
    assert not length.HasField("norm")
    assert not length.HasField("z_score")
    assert "age" in length.note


def test_an_unknown_sex_pools_both_and_says_so():
    length = usual(age=25)["Co_Gn"]
    assert length.norm.mean == pytest.approx((120.2 + 134.3) / 2 / 1.08, abs=0.01)
    assert length.norm.spread == pytest.approx(
        math.sqrt((5.3**2 + 6.8**2) / 2 + 7.05**2) / 1.08, abs=0.01
    )
    assert "pooled" in length.note


def test_an_enlarged_film_meets_the_norm_as_published_and_is_borderline():
    detector = Calibration(
        source=tracing_pb2.CALIBRATION_SOURCE_DICOM_IMAGER_PIXEL_SPACING, mm_per_px=0.11
    )
    result = measure(calibration=detector, patient={"age_years": 25, "sex": "SEX_FEMALE"})
    length = measured(result)["Co_Gn"]
    assert (length.norm.mean, length.category, length.borderline) == (
        120.2,
        "within the norm",
        True,
    )
    assert "UNKNOWN_ENLARGEMENT" in notices(result)


def test_an_interval_follows_the_direction_of_the_error():
    along, across = (
        measured(measure({"Po": {"covariance": c}}))["FMA"]
        for c in (Covariance(xx_px2=100), Covariance(yy_px2=100))
    )
    assert not along.HasField("interval95")  # Frankfort is level, so sliding Po along it is free
    margin = 1.96 * math.degrees(10 / (USUAL["Or"][0] - USUAL["Po"][0]))
    assert across.interval95.high - across.value == pytest.approx(margin, abs=0.01)
    assert across.value - across.interval95.low == pytest.approx(margin, abs=0.01)


def test_intervals_match_a_simulation():
    spread = np.array([[60, 35], [35, 90]])
    covariance = {"covariance": Covariance(xx_px2=60, xy_px2=35, yy_px2=90)}
    carried = measured(measure(dict.fromkeys(USUAL, covariance)))
    rng = np.random.default_rng(1)
    shakes = rng.multivariate_normal([0, 0], spread, (400, len(USUAL))) + list(USUAL.values())
    draws = [values(measure(tracing=dict(zip(USUAL, shake, strict=True)))) for shake in shakes]
    for code in ("ANB", "IMPA", "Wits", "Co_Gn", "Jarabak_ratio", "Ls_E"):
        width = carried[code].interval95.high - carried[code].interval95.low
        assert width == pytest.approx(2 * 1.96 * np.std([d[code] for d in draws]), rel=0.12)


@pytest.mark.parametrize(
    ("variance", "reading"), [(1, "skeletal Class I"), (100, "skeletal Class I (borderline)")]
)
def test_an_interval_across_a_boundary_is_borderline(variance, reading):
    anb = measured(measure({"A": {"covariance": Covariance(xx_px2=variance)}}))["ANB"]
    assert (anb.reading, anb.borderline) == (reading, anb.interval95.high > 4)


def test_a_missing_point_is_named():
    gaps = omitted(analyze(landmarks={c: p for c, p in USUAL.items() if c != "LIA"}, mm_per_px=0.1))
    angles = "IMPA FMIA L1_GoGn L1_OP L1_NB_deg L1_APog_deg ABO_L1_MP Interincisal"
    assert set(gaps) == set(angles.split())
    assert (list(gaps["IMPA"].missing_landmarks), gaps["IMPA"].reason) == (["LIA"], "It needs LIA.")


def test_doubtful_points_are_named_and_those_off_the_film_are_not_used():
    off = {"needs_review": True, "review_reason": tracing_pb2.REVIEW_REASON_OFF_FILM}
    result = measure({"B": {"needs_review": True, "covariance": Covariance(xx_px2=50)}, "Po": off})
    assert list(measured(result)["SNB"].doubtful_landmarks) == ["B"]
    assert not measured(result)["SNA"].doubtful_landmarks
    assert omitted(result)["FMA"].reason == "It needs Po (off the film)."


def test_without_a_scale_angles_and_ratios_remain():
    scaled, bare = analyze(landmarks=USUAL, mm_per_px=0.1), analyze(landmarks=USUAL)
    lengths = {m.code for m in scaled.measurements if m.unit == "mm"} | {"H_NB_excess"}
    assert set(omitted(bare)) == lengths
    assert values(bare) == {code: v for code, v in values(scaled).items() if code not in lengths}
    assert bare.calibration.source == tracing_pb2.CALIBRATION_SOURCE_NONE
    assert "--mm-per-px" in notices(bare)["NO_SCALE"]


@pytest.mark.parametrize("scale", [0.01, 0.05, 0.2, 1])
def test_an_implausible_scale_is_not_used(scale):
    analysis = analyze(landmarks=USUAL, mm_per_px=scale)
    assert not analysis.calibration.HasField("mm_per_px")
    assert "Wits" in omitted(analysis)
    assert "IMPLAUSIBLE_SCALE" in notices(analysis)


def test_a_point_far_from_its_place_is_pointed_out():
    assert "Go" in notices(analyze(landmarks=USUAL | {"Go": USUAL["N"]}))["STRAY_LANDMARKS"]
    assert "STRAY_LANDMARKS" not in notices(analyze(landmarks=USUAL))


@pytest.mark.parametrize(
    "options",
    [
        {"age": -1},
        {"age": math.nan},
        {"mm_per_px": 0},
        {"mm_per_px": math.inf},
        {"magnification": 110},
        {"sex": "x"},
        {"population": "martian"},
        {"norms": "nobody"},
    ],
    ids=str,
)
def test_a_wrong_option_is_refused(options):
    with pytest.raises(InvalidArgumentError):
        analyze(landmarks=USUAL, **options)
