"""The vertebrae's shapes, and the cervical stage."""

import csv
import io
import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pypdf import PdfReader
from sketches import UPRIGHT, Pose, through

from orthoscope import embedded
from orthoscope.analysis.report import data, text
from orthoscope.cli.analyze import EXAMPLE
from orthoscope.core.errors import InvalidArgumentError
from orthoscope.core.growth_phase import PHASES
from orthoscope.v1.growth_pb2 import (
    GROWTH_PHASE_AFTER_PEAK,
    GROWTH_PHASE_AT_PEAK,
    GROWTH_PHASE_BEFORE_PEAK,
)


def body(at, front, rear, depth):
    """14 mm wide, clockwise from the upper rear corner. `at` is the lower rear one."""
    border = (at + 14, at + 7 - depth * 1j, at)
    return through(at - rear * 1j, at + 14 - front * 1j, *border, at - rear * 1j)[:-1]


def neck(front=10.5, rear=14, depth=1.4):
    axis = through(-17 + 65j, -16 + 76j, -23 + (76 - depth) * 1j, -30 + 76j, -30 + 68j)
    c3, c4 = (body(at, front, rear, depth) for at in (-30 + 93j, -30 + 110j))
    return {"c2": axis, "c3": c3, "c4": c4}


def shapes(analysis):
    return {
        v.code: (v.concavity_percent, v.concavity_mm, v.height_percent, v.taper_percent)
        for v in analysis.growth.vertebrae
    }


@given(
    st.builds(Pose, st.floats(0, 360), st.booleans(), st.sampled_from([1, 0.5, 1.25])),
    st.integers(-30, 40),
    st.integers(0, 20),
    st.sampled_from([1, -1]),
)
def test_shapes_are_the_same_however_the_neck_lies_and_is_drawn(pose, lean, start, way):
    turn, pivot = np.exp(1j * np.radians(lean)), -23 + 60j
    drawn = {
        code: (np.roll(nodes, 0 if code == "c2" else start)[::way] - pivot) * turn + pivot
        for code, nodes in neck().items()
    }
    assert shapes(pose.analyze(drawn=drawn)) == {
        "c2": pytest.approx((10, 1.4, 0, 0), abs=0.11),
        "c3": pytest.approx((10, 1.4, 75, 75), abs=0.11),
        "c4": pytest.approx((10, 1.4, 75, 75), abs=0.11),
    }


def test_a_bulging_border_has_no_concavity():
    assert shapes(UPRIGHT.analyze(drawn=neck(depth=-1)))["c3"][:2] == (0, 0)


def test_ratios_need_no_scale():
    c3 = UPRIGHT.analyze(drawn=neck(), mm_per_px=None).growth.vertebrae[1]
    assert (c3.concavity_percent, c3.HasField("concavity_mm")) == (10, False)


def test_what_is_not_whole_is_not_measured():
    found = UPRIGHT.found()
    x, y = zip(*map(UPRIGHT.pixel, neck()["c4"][:-3]), strict=True)
    found.outlines.add(code="c4", x_px=x, y_px=y, closed=False)
    upper = {code: neck()[code] for code in ("c2", "c3")}
    assert list(shapes(UPRIGHT.analyze(drawn=upper, found=found))) == ["c2", "c3"]
    for line in (through(-30 + 110j, -16 + 110j), [-30 + 110j, -16 + 110j]):
        assert list(shapes(UPRIGHT.analyze(drawn=neck() | {"c4": line}))) == ["c2", "c3"]
    assert not UPRIGHT.analyze(drawn={"c3": neck()["c3"]}).HasField("growth")


def test_reports_give_the_stage_as_the_clinicians():
    analysis = UPRIGHT.analyze(drawn=neck(), cervical_stage=3)
    said = "Cervical stage: CS3, as entered by a clinician. The mandible's growth peak comes within"
    assert any(line.startswith(said) for line in text.conclusion(analysis))
    rows = csv.DictReader(io.StringIO(data.csv_header() + data.csv_lines("film", analysis)))
    cells = {row["code"]: row["value"] for row in rows if row["kind"] == "growth"}
    assert (cells["cervical_stage"], cells["c4_taper_percent"]) == ("3", "75.0")
    assert "c2_height_percent" not in cells


@pytest.mark.parametrize("stage", [-1, 7])
def test_there_are_six_stages(stage):
    with pytest.raises(InvalidArgumentError, match="cervical stage must be from 1 to 6"):
        embedded.analyze(EXAMPLE, cervical_stage=stage)


def test_the_command_line_takes_a_stage_as_people_write_it(cli_json, tmp_path):
    status, [line] = cli_json("analyze", EXAMPLE, "--cervical-stage", "cs 4", "--out", tmp_path)
    assert (status, line["growth"]["cervical_stage"]) == (0, 4)
    pages = PdfReader(tmp_path / "example.pdf").pages
    assert any("CS4, as entered by a clinician" in page.extract_text() for page in pages)


@pytest.mark.parametrize(
    ("shape", "phase"),
    [
        ((8, 11, 0.3), GROWTH_PHASE_BEFORE_PEAK),
        ((10, 12.5, 1.3), GROWTH_PHASE_AT_PEAK),
        ((14.5, 15, 1.8), GROWTH_PHASE_AFTER_PEAK),
    ],
)
def test_the_suggestion_follows_the_outlines(shape, phase):
    analysis = UPRIGHT.analyze(drawn=neck(*shape), age=12)
    assert analysis.growth.suggested_phase == phase
    assert "read the stage on the film" in analysis.growth.note


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"drawn": neck(), "age": 25}, "age says more"),
        ({"drawn": {code: neck()[code] for code in ("c2", "c3")}}, "the whole of C2, C3 and C4"),
        ({"drawn": neck(front=5)}, "unusual"),
    ],
)
def test_a_suggestion_that_cannot_be_trusted_is_withheld_with_the_reason(options, reason):
    growth = UPRIGHT.analyze(**options).growth
    assert not growth.suggested_phase
    assert reason in growth.note


def test_a_failed_tracing_gives_no_suggestion_until_it_is_checked(data):
    film = data / "cephalograms/isbi/194.webp"
    assert "must be checked first" in embedded.analyze(film).growth.note
    assert "must be checked first" not in embedded.analyze(film, checked=True).growth.note


def test_an_uncertain_outline_gives_no_suggestion():
    found = UPRIGHT.found()
    for code, nodes in neck().items():
        x, y = zip(*map(UPRIGHT.pixel, nodes), strict=True)
        found.outlines.add(code=code, x_px=x, y_px=y, closed=code != "c2", doubtful=code == "c4")
    growth = UPRIGHT.analyze(found=found).growth
    assert [vertebra.doubtful for vertebra in growth.vertebrae] == [False, False, True]
    assert not growth.suggested_phase
    assert UPRIGHT.analyze(found=found, drawn={"c4": neck(10)["c4"]}).growth.suggested_phase


def test_a_clinicians_stage_replaces_the_suggestion():
    growth = UPRIGHT.analyze(drawn=neck(), cervical_stage=6).growth
    assert (growth.cervical_stage, growth.suggested_phase, growth.note) == (6, 0, "")


def test_the_shipped_fit_suits_the_shipped_outlines(data):
    """Seven validation films of each phase. After a new outline model, run growth_stage.py."""
    folder, right = data / "cephalograms", 0
    rows = map(json.loads, (folder / "cases.jsonl").read_text().splitlines())
    valid = [row for row in rows if row["split"] == "valid"]
    for index, phase in enumerate(PHASES):
        for row in [row for row in valid if (row["cvm"] - 1) // 2 == index][:7]:
            right += embedded.analyze(folder / row["image"]).growth.suggested_phase == phase
    assert right >= 14
