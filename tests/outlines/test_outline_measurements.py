"""The points that come from outlines: where they lie, and what they may and may not decide."""

import math

import pytest
from films import USUAL, measured, omitted, values
from hypothesis import given
from hypothesis import strategies as st
from sketches import NODES, UPRIGHT, Pose, through

from orthoscope.core.catalogue import is_from_outlines
from orthoscope.core.ramus import condyle_neck, xi
from orthoscope.embedded import analyze
from orthoscope.v1 import tracing_pb2 as pb
from orthoscope.v1.findings_pb2 import Findings


@given(st.builds(Pose, st.floats(0, 360), st.booleans(), st.sampled_from([1, 0.5, 1.25])))
def test_the_constructed_points_on_any_film(pose):
    analysis = pose.analyze()
    points = pose.points(analysis)
    # The tongue is upright at x = 4, and the wall at x = -14. The jaw's border runs from 78j to Me.
    assert points["AwLF"] == pytest.approx(complex(4, 78 + 4 * 25.9 / 53.2), abs=0.05)
    assert values(analysis)["Lower_airway"] == pytest.approx(18, abs=0.02)
    # The palate's tip is 34.4 mm from PNS. Half as far from PNS, its back is at x = 5.6.
    assert values(analysis)["Upper_airway"] == pytest.approx(19.6, abs=0.15)
    assert points["Ptm"] == pytest.approx(20 + 34j, abs=0.01)
    # The tangents are Ar to (-11, 66), and Me to (0, 78).
    assert points["GoC"] == pytest.approx(-10.27 + 73j, abs=0.05)


def test_an_outline_may_be_drawn_from_either_end():
    crossing_twice = {**NODES, "airway_front": through(-13 + 62j, -8 + 68j, -4 + 90j)}
    forwards = UPRIGHT.analyze(drawn=crossing_twice)
    backwards = UPRIGHT.analyze(drawn={code: nodes[::-1] for code, nodes in crossing_twice.items()})
    assert UPRIGHT.points(forwards)["AwLF"].imag > 73
    for code in ("Upper_airway", "Lower_airway", "ABO_FMA", "Ar_Ptm"):
        assert values(backwards)[code] == pytest.approx(values(forwards)[code], abs=0.02)


def test_ricketts_constructions():
    jaw = [0, 10j, -2 + 30j, -2 + 60j, 40 + 60j]
    assert xi(28 + 40j, 12 + 20j, jaw, frankfort=1) == pytest.approx(13 + 40j)
    assert xi(28 + 40j, 12 + 20j, jaw[:-1], frankfort=1) is None
    assert condyle_neck(-20 + 5j, 60 + 5j, [10 + 10j, 10, 0, 10j]) == pytest.approx(5 + 5j)


def test_a_width_whose_outlines_end_too_soon_is_left_out():
    short = {"airway_back": NODES["airway_back"][:8]}
    assert "Upper_airway" in values(analysis := UPRIGHT.analyze(drawn=short))
    assert omitted(analysis)["Lower_airway"].reason == (
        "It needs AwLF, AwLB, which this film's outlines do not give."
    )
    low = {"airway_front": through(4 + 98j, 4 + 110j)}
    assert "Lower_airway" in omitted(UPRIGHT.analyze(drawn=low))


def test_a_closed_airway_has_no_negative_width():
    wall = {"airway_back": [node + 17.5 for node in NODES["airway_back"]]}
    width = measured(UPRIGHT.analyze(drawn=wall))["Lower_airway"]
    assert (width.value, width.interval95.low, width.interval95.high) == (0.5, 0, 1.5)


def test_doubt_reaches_the_intervals_and_asks_for_no_check():
    found = UPRIGHT.found()
    next(o for o in found.outlines if o.code == "airway_back").doubtful = True
    pt = next(point for point in found.landmarks if point.code == "Pt")
    pt.review_reason, pt.covariance.xx_px2 = pb.REVIEW_REASON_ESTIMATED, 900
    sure, analysis = measured(UPRIGHT.analyze()), UPRIGHT.analyze({"Sn": 1}, found=found)
    unsure = measured(analysis)

    def margin(m):
        return (m.interval95.high - m.interval95.low) / 2

    assert margin(sure["Lower_airway"]) == pytest.approx(math.hypot(1, 1), abs=0.02)
    assert margin(unsure["Facial_axis"]) > 2 * margin(sure["Facial_axis"])
    assert unsure["Facial_axis"].doubtful_landmarks == ["Pt"]
    assert unsure["Lower_airway"].doubtful_landmarks == ["AwLB"]
    assert not any(point.needs_review for point in analysis.landmarks)
    assert "REVIEW_LANDMARKS" not in [notice.code for notice in analysis.notices]


def test_even_wild_derived_points_change_no_conclusion():
    without, wild = UPRIGHT.found(), UPRIGHT.found()
    without.ClearField("outlines")
    for point in [point for point in without.landmarks if is_from_outlines(point)]:
        without.landmarks.remove(point)
    for point in filter(is_from_outlines, wild.landmarks):
        point.x_px, point.review_reason = 3000 + point.x_px / 4, pb.REVIEW_REASON_ESTIMATED
        point.covariance.xx_px2 = point.covariance.yy_px2 = 1e5
    findings = Findings(upper_crowding_mm=8, lower_crowding_mm=8)
    first, second = (UPRIGHT.analyze(found=f, age=20, findings=findings) for f in (without, wild))
    assert first.diagnosis.mandible
    assert first.extraction.HasField("primary")
    for part in ("diagnosis", "extraction", "notices", "calibration"):
        assert getattr(first, part) == getattr(second, part)
    assert all(measured(second)[m.code] == m for m in first.measurements)


def test_a_clinics_own_codes_stand_where_later_ones_are_the_same(tmp_path):
    (tmp_path / "own.toml").write_text("""
        [constructions]
        HP = "line(Po, Or)"
        Ptm = "mid(Pt, PNS)"
        [measurements.Upper_airway]
        unit = "mm"
        formula = "10 * along(HP, Po, Ptm)"
        definition = "Something else."
        [analyses.cogs]
        measurements = ["Upper_airway"]
        [norm_sets.burstone]
        citation = "Ours"
        norms = { Upper_airway = { mean = 400, sd = 20 } }
    """)
    usual = analyze(landmarks=USUAL, mm_per_px=0.1, age=20)
    own = analyze(landmarks=USUAL, mm_per_px=0.1, age=20, definitions=[tmp_path / "own.toml"])
    theirs = measured(own)["Upper_airway"]
    assert (theirs.value, theirs.norm.mean, theirs.unreliable) == (413, 400, False)
    assert [a.code for a in own.analyses if "Upper_airway" in a.measurement_codes] == ["cogs"]
    assert values(own)["Ar_Ptm"] == values(usual)["Ar_Ptm"]
