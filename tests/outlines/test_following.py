"""What follows when a person moves a point, reshapes an outline or removes one."""

import cmath
from itertools import chain, pairwise

import numpy as np
import pytest
from films import measured, omitted, values
from hypothesis import given
from hypothesis import strategies as st
from sketches import AT, NODES, PROFILE, UPRIGHT, Pose

from orthoscope import embedded
from orthoscope.cli.analyze import EXAMPLE
from orthoscope.core.catalogue import is_from_outlines
from orthoscope.core.errors import InvalidLandmarksError
from orthoscope.core.outlines import OUTLINES
from orthoscope.records.outdated import add_outlines
from orthoscope.v1 import tracing_pb2 as pb

ON_OUTLINES = sorted({code for outline in NODES for code in OUTLINES[outline].landmarks})
poses = st.builds(Pose, st.floats(0, 360), st.booleans(), st.sampled_from([1, 0.5, 1.25]))


def off(place, nodes):
    """How far a place is from the straight lines between the nodes."""
    fine = np.concatenate([np.linspace(a, b, 200) for a, b in pairwise(nodes)])
    return abs(fine - place).min()


def after(moved=(), drawn=(), **options):
    analysis = UPRIGHT.analyze(moved, drawn, **options)
    return UPRIGHT.outlines(analysis), UPRIGHT.points(analysis)


@given(st.sampled_from(ON_OUTLINES), st.floats(0.5, 6), st.floats(0, 6.28), poses)
def test_an_outline_passes_through_a_moved_point_on_any_film(code, mm, way, pose):
    moved = {code: cmath.rect(mm, way)}
    outlines, points = after(moved)
    for name, nodes in outlines.items():
        if code in OUTLINES[name].landmarks:
            assert min(abs(node - points[code]) for node in nodes) < 0.01
            assert len(nodes) == len(NODES[name])
        else:
            assert nodes == pytest.approx(NODES[name], abs=0.01)

    posed = pose.analyze(moved)
    for name, nodes in pose.outlines(posed).items():  # a node may slide along the same curve
        assert max(off(node, outlines[name]) for node in nodes) < 0.5
    assert pose.points(posed) == pytest.approx(points, abs=0.5)


def test_a_bend_is_local_and_leaves_the_other_points_on_the_outline():
    outlines, points = after({"Go": -3 + 3j})
    shifts = {
        old: abs(new - old)
        for old, new in zip(NODES["mandible"], outlines["mandible"], strict=True)
    }
    assert all(shift < 0.01 for node, shift in shifts.items() if abs(node - AT["Go"]) > 15)
    assert sum(shift > 0.3 for shift in shifts.values()) >= 4
    assert max(shifts.values()) < 4.3
    assert points["GoC"].imag > after()[1]["GoC"].imag + 1

    mandible = after({"Gn": 2 + 2j})[0]["mandible"]
    assert max(off(AT[code], mandible) for code in ("Me", "Pog", "B")) < 0.05


def test_a_point_that_slides_along_its_outline_leaves_the_shape():
    along = (AT["Ar"] - AT["R"]) * 0.45
    assert max(off(node, NODES["mandible"]) for node in after({"R": along})[0]["mandible"]) < 0.05


def test_a_point_brought_back_to_its_outline_leaves_the_shape():
    found = UPRIGHT.found()
    [go] = (point for point in found.landmarks if point.code == "Go")
    go.x_px -= 120
    assert after({"Go": 0}, found=found)[0]["mandible"] == pytest.approx(
        NODES["mandible"], abs=0.01
    )


def test_a_spine_is_shortened_and_a_thin_bone_keeps_its_far_side():
    maxilla = after({"PNS": 5})[0]["maxilla"]
    assert min(node.real for node in maxilla) == pytest.approx(AT["PNS"].real + 5, abs=0.01)
    floor = slice(NODES["maxilla"].index(AT["PNS"]), None)
    assert after({"A": -5 - 3j})[0]["maxilla"][floor] == pytest.approx(
        NODES["maxilla"][floor], abs=0.01
    )


def test_a_tooth_turns_whole_and_grows_only_in_length():
    axis, tooth = AT["U1"] - AT["UIA"], np.array(NODES["upper_incisor"]) - AT["UIA"]
    turn = cmath.rect(1, 0.3)
    turned = np.array(after({"U1": axis * turn - axis})[0]["upper_incisor"]) - AT["UIA"]
    assert turned == pytest.approx(tooth * turn, abs=0.01)
    longer = np.array(after({"U1": axis * 0.2})[0]["upper_incisor"]) - AT["UIA"]
    assert (longer / axis).imag == pytest.approx((tooth / axis).imag, abs=0.001)


def test_a_molar_takes_its_derived_points_along():
    outlines, points = after({"UMT": 4 + 1j})
    assert outlines["upper_molar"] == pytest.approx(np.add(NODES["upper_molar"], 4 + 1j), abs=0.01)
    assert [points[code] - AT[code] for code in ("U6D", "U6R")] == pytest.approx(
        [4 + 1j] * 2, abs=0.01
    )


def test_constructed_points_follow_until_a_person_places_them():
    assert after({"R1": 4})[1]["Xi"] - AT["Xi"] == pytest.approx(2, abs=0.01)
    assert after({"R1": 4, "Xi": 1j})[1]["Xi"] - AT["Xi"] == pytest.approx(1j, abs=0.01)
    assert (after({"Ba": 4j})[1]["DC"] - AT["DC"]).imag > 2
    assert (after({"Co": -2 - 3j})[1]["Hinge"] - AT["Hinge"]).imag < -0.5
    assert (after({"Pog": 3, "B": 3})[1]["Pm"] - AT["Pm"]).real > 2
    assert after({"Sn": 2})[1]["Xi"] == pytest.approx(AT["Xi"], abs=0.01)


def test_the_profile_follows_a_lip():
    nodes = UPRIGHT.nodes(UPRIGHT.analyze({"Ls": 3}).profile[0])
    assert max(off(place, nodes) for place in (AT["Ls"] + 3, AT["A'"], AT["Stms"])) < 0.05
    assert nodes[:15] == pytest.approx(PROFILE[:15], abs=0.01)


def test_a_reshaped_outline_stays_as_given_and_is_measured():
    wall = [node + 3 for node in NODES["airway_back"][::2]]
    before, analysis = UPRIGHT.analyze(), UPRIGHT.analyze({"Go": 2}, {"airway_back": wall})
    assert UPRIGHT.outlines(analysis)["airway_back"] == pytest.approx(wall, abs=0.01)
    assert values(analysis)["Lower_airway"] == pytest.approx(values(before)["Lower_airway"] - 3)
    now, then = (measured(a)["Lower_airway"].interval95 for a in (analysis, before))
    assert 0 < now.high - now.low < then.high - then.low

    ramus = [node + 2 for node in NODES["ramus"]]
    assert after(drawn={"ramus": ramus})[1]["Xi"].real == pytest.approx(AT["Xi"].real + 1, abs=0.3)
    analysis = UPRIGHT.analyze(drawn={"maxilla": NODES["maxilla"][::2]})
    assert [(o.code, o.closed) for o in analysis.outlines if o.origin == pb.ORIGIN_PLACED] == [
        ("maxilla", True)
    ]


def test_a_result_that_is_handed_back_stays_the_models():
    first = UPRIGHT.analyze()
    again = embedded.options(mm_per_px=0.1, outlines=first.outlines)
    again.landmarks.extend(first.landmarks)
    assert embedded.workflow().measure(UPRIGHT.found(), again) == first


def test_a_removed_outline_takes_its_derived_points_and_their_measurements():
    analysis = UPRIGHT.analyze(remove_outlines=["upper_molar", "soft_palate", "ramus"])
    gone = UPRIGHT.points(UPRIGHT.analyze()).keys() - UPRIGHT.points(analysis).keys()
    assert gone == {"U6D", "U6R", "R1", "R3", "Xi", "AwUF", "AwUB"}
    assert {"U6_PTV", "Upper_airway", "Mandibular_arc"} <= omitted(analysis).keys()
    assert len(analysis.outlines) == len(NODES) - 3


@pytest.mark.parametrize(
    ("outline", "removed", "cause"),
    [
        ({"code": "Jane Doe"}, [], "must be one of: skull_base"),
        ({"code": "orbit"}, [], "2 to 200 nodes, and has 0"),
        ({"code": "orbit", "x_px": range(201), "y_px": range(201)}, [], "and has 201"),
        ({"code": "orbit", "x_px": [1, 2], "y_px": [1]}, [], "2 x_px and 1 y_px"),
        ({"code": "orbit", "x_px": [1, np.nan], "y_px": [1, 2]}, [], "must have coordinates"),
        ({"code": "orbit", "x_px": [5, 5], "y_px": [5, 5]}, [], "in one place"),
        ({"code": "orbit", "x_px": [5, 9000], "y_px": [5, 6]}, [], "outside the image"),
        ({"code": "orbit", "x_px": [5, 9], "y_px": [5, 6]}, ["orbit"], "named twice"),
    ],
)
def test_a_bad_outline_is_refused_with_the_cause(outline, removed, cause):
    options = {"outlines": [pb.Outline(**outline)], "remove_outlines": removed}
    with pytest.raises(InvalidLandmarksError, match=cause) as refusal:
        embedded.analyze(EXAMPLE, **options)
    assert "Jane" not in str(refusal.value)


@given(
    st.sampled_from(sorted(NODES)),
    st.lists(
        st.sampled_from([0j, 1, 50 + 50j, AT["Go"], AT["Me"], AT["Ar"]]), min_size=2, max_size=6
    ),
    st.dictionaries(st.sampled_from(sorted(AT)), st.sampled_from([0, 40, -60j]), max_size=4),
)
def test_any_scribble_gives_numbers(code, nodes, moved):
    analysis = UPRIGHT.analyze(moved, {code: [*nodes, 3 + 7j]})
    places = [*UPRIGHT.points(analysis).values(), *chain(*UPRIGHT.outlines(analysis).values())]
    assert np.isfinite([*places, *values(analysis).values()]).all()


def test_a_film_traced_earlier_gains_outlines_that_fit_its_own_points():
    stored = UPRIGHT.found()
    stored.ClearField("outlines")
    for point in list(filter(is_from_outlines, stored.landmarks)):
        stored.landmarks.remove(point)
    next(point for point in stored.landmarks if point.code == "UMT").x_px += 30
    before = UPRIGHT.points(stored)
    add_outlines(stored, UPRIGHT.found())
    assert before.items() < UPRIGHT.points(stored).items()
    assert UPRIGHT.points(stored)["U6D"] == pytest.approx(AT["U6D"] + 3)
    assert UPRIGHT.outlines(stored)["upper_molar"][0] == pytest.approx(AT["UMT"] + 3)
