"""Outlines in the picture and in the SVG, and outlines from a file."""

import json
import re
from xml.etree import ElementTree

import numpy as np
import pytest
from sketches import AT, NODES, UPRIGHT, Pose

from orthoscope.analysis.report import layout, picture
from orthoscope.analysis.report.files import Report
from orthoscope.cli.analyze import EXAMPLE
from orthoscope.core.geometry import apply
from orthoscope.core.polylines import beziers, flattened

POSES = [UPRIGHT, Pose(90, mirrored=True), Pose(-10, aspect=1.25), Pose(140, True, 0.5)]


def svg(analysis, source=""):
    root = ElementTree.fromstring(Report(analysis, None, source).svg())
    return root, {element.get("id"): element for element in root.iter()}


def path_nodes(path):
    numbers = np.array(re.findall(r"-?[\d.]+", path.get("d")), float)
    return numbers.view(complex)[::3]


def test_a_curve_is_round_where_the_row_bends_and_sharp_where_it_turns():
    circle = np.exp(2j * np.pi * np.arange(8) / 8)
    assert abs(flattened(beziers(circle, closed=True), 8)) == pytest.approx(1, abs=0.005)
    square = flattened(beziers(np.array([1 + 1j, -1 + 1j, -1 - 1j, 1 - 1j]), closed=True), 8)
    assert np.maximum(abs(square.real), abs(square.imag)) == pytest.approx(1)


@pytest.mark.parametrize("pose", POSES)
def test_the_svg_is_true_to_size_and_faces_right(pose):
    root, parts = svg(pose.analyze())
    assert [root.get("width"), root.get("height")] == [
        f"{side}mm" for side in root.get("viewBox").split()[2:]
    ]
    s, n = (complex(float(parts[c].get("cx")), float(parts[c].get("cy"))) for c in ("S", "N"))
    turn = (n - s) / (AT["N"] - AT["S"])
    assert (abs(turn), turn.real > 0.9) == (pytest.approx(1, abs=0.001), True)
    for code, nodes in NODES.items():
        drawn = (path_nodes(parts[code]) - s) / turn
        assert drawn[: len(nodes)] == pytest.approx(nodes, abs=0.05)
    assert [parts[code].get("d").endswith("Z") for code in ("maxilla", "mandible")] == [True, False]


def test_without_a_scale_the_svg_claims_no_size():
    root, parts = svg(UPRIGHT.analyze(mm_per_px=None))
    assert (root.get("width"), "scale" in parts) == (None, False)
    assert "not at true size" in "".join(root.itertext())


def test_a_users_words_stay_text_in_the_svg():
    root, _ = svg(UPRIGHT.analyze(), "</text><script>alert(1)</script> & \x00\ufffe 李")
    assert not [element for element in root.iter() if "script" in element.tag]
    assert "Source: </text><script>alert(1)</script> &    李" in list(root.itertext())


@pytest.mark.parametrize("pose", POSES)
def test_the_picture_shows_each_outline_and_dashes_a_doubtful_one(pose):
    def inked(analysis):
        pixels = np.asarray(Report(analysis, None, "").picture, int)
        wall = np.linspace(NODES["airway_back"][-8], NODES["airway_back"][-1], 200)
        on_film = np.array([pose.pixel(place) for place in wall])
        x, y = apply(np.linalg.inv(layout.framing(analysis)), on_film).round().astype(int).T
        return (abs(pixels[y, x] - picture.TEAL).sum(1) < 90).mean()

    analysis = pose.analyze()
    assert inked(analysis) > 0.95
    next(o for o in analysis.outlines if o.code == "airway_back").doubtful = True
    assert 0.5 < inked(analysis) < 0.9
    dashed = [code for code, part in svg(analysis)[1].items() if part.get("stroke-dasharray")]
    assert dashed == ["airway_back"]


@pytest.mark.parametrize(
    "document",
    [
        {"Key ridge": [[700, 600], [720, 660], [760, 610]]},
        [{"code": "KEY-RIDGE", "xPx": [700, 720, 760], "yPx": [600, 660, 610]}],
        {"outlines": [{"code": "key_ridge", "x_px": [700, 720, 760], "y_px": [600, 660, 610]}]},
    ],
)
def test_the_command_takes_outlines_and_writes_an_svg(cli_json, tmp_path, document):
    (tmp_path / "drawn.json").write_text(json.dumps(document), "utf-8-sig")
    options = "--outlines", tmp_path / "drawn.json", "--remove-outline", "Upper molar"
    status, [result] = cli_json("analyze", EXAMPLE, *options, "--out", tmp_path)
    outlines = {outline["code"]: outline for outline in result["outlines"]}
    assert (status, outlines["key_ridge"]["y_px"]) == (0, [600, 660, 610])
    assert "upper_molar" not in outlines
    assert 'id="key_ridge"' in (tmp_path / "example.tracing.svg").read_text()


@pytest.mark.parametrize(
    "text",
    ["", "code,x,y", "5", "null", "{}", "[1]", '{"orbit": []}', '{"orbit": [[1, 2, 3], [4, 5, 6]]}',
     '{"orbit": [["a", 1], [2, 3]]}', '[{"code": 4}]', "[" * 5000],
)  # fmt: skip
def test_a_file_that_holds_no_outlines_is_refused(cli_json, tmp_path, text):
    (tmp_path / "drawn.json").write_text(text)
    status, [result] = cli_json("analyze", EXAMPLE, "--outlines", tmp_path / "drawn.json")
    assert (status, "outlines file" in result["error"]["message"]) == (1, True)
