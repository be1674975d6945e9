"""Reshaping, resetting and removing a stored film's outlines."""

import io
import zipfile

import numpy as np
import pydicom
import pytest
from films import values
from hospital import faults

from orthoscope import client as sdk
from orthoscope.v1.edits_pb2 import CaseEdits
from orthoscope.v1.tracing_pb2 import ORIGIN_DETECTED, ORIGIN_PLACED


@pytest.fixture
def client(server):
    return server.client()


@pytest.fixture
def case(client, film):
    return client.add_film(client.create_case("<b>chart</b>").id, film, mm_per_px=0.15)


@pytest.fixture
def correct(client, case):
    def send(*points, **more):
        return client.correct_film(
            client.get_case(case.id), case.films[0].image.id, *points, **more
        )

    return send


def outlines(case):
    return {outline.code: outline for outline in case.films[0].analysis.outlines}


def nodes(case, code):
    return np.column_stack([outlines(case)[code].x_px, outlines(case)[code].y_px])


def place(case, code, right, down):
    [point] = (point for point in case.films[0].analysis.landmarks if point.code == code)
    return point.x_px + right, point.y_px + down


def test_an_outline_follows_a_point_and_returns_with_it(case, correct):
    go = place(case, "Go", -15, 15)
    moved = correct({"Go": go})
    assert np.hypot(*(nodes(moved, "mandible") - go).T).min() < 0.02
    assert outlines(moved)["mandible"].origin == ORIGIN_DETECTED
    assert place(moved, "GoC", 0, 0)[0] < place(case, "GoC", -5, 0)[0]
    assert moved.films[0].detection == case.films[0].detection
    assert not correct(outlines=outlines(moved).values()).films[0].corrections.outlines
    assert correct(reset_landmarks=["Go"]).films == case.films


def test_a_reshaped_outline_follows_only_later_moves(case, correct):
    drawn = nodes(case, "mandible")[::2] + 4
    reshaped = correct({"Me": place(case, "Me", 0, 9)}, outlines={"mandible": drawn})
    assert nodes(reshaped, "mandible") == pytest.approx(drawn)
    assert nodes(correct(mm_per_px=0.151), "mandible") == pytest.approx(drawn)

    go = place(case, "Go", -15, 15)
    later = correct({"Go": go})
    assert np.hypot(*(nodes(later, "mandible") - go).T).min() < 0.02
    assert nodes(later, "mandible")[-4:] == pytest.approx(drawn[-4:])
    assert outlines(later)["mandible"].origin == ORIGIN_PLACED
    assert outlines(correct(reset_outlines="mandible"))["mandible"].origin == ORIGIN_DETECTED


def test_a_removed_outline_comes_back_by_a_reset_or_a_new_tracing(case, correct):
    removed = correct(remove_outlines=["airway_back", "orbit"])
    assert outlines(case).keys() - outlines(removed).keys() == {"airway_back", "orbit"}
    assert "Upper_airway" not in values(removed.films[0].analysis)
    assert "Upper_airway" in values(correct(reset_outlines=["airway_back"]).films[0].analysis)
    assert outlines(correct(retrace=True)) == outlines(case)


def test_a_bad_outline_changes_nothing(client, case, correct):
    for bad in (
        {"outlines": {"orbit": [(5, 5), (90000, 5)]}},
        {"outlines": {"orbit": [5, 5]}},
        {"remove_outlines": ["jaw"]},
        {"remove_outlines": ["orbit"], "reset_outlines": ["orbit"]},
    ):
        with pytest.raises(sdk.InvalidRequestError, match=r"outline|orbit"):
            correct(**bad)
    assert client.get_case(case.id) == case


def test_a_preview_has_the_outlines_that_saving_gives(client, case):
    (x, y), (xs, ys) = place(case, "Co", -12, -12), (nodes(case, "airway_back") + 9).T
    correction = {
        "film_id": case.films[0].image.id,
        "landmarks": [{"code": "Co", "x_px": x, "y_px": y}],
        "outlines": [{"code": "airway_back", "x_px": xs, "y_px": ys}],
        "remove_outlines": ["key_ridge"],
    }
    preview = client.preview_edits(case, CaseEdits(films=[correction])).case
    client.edit_case(case, CaseEdits(films=[correction]))
    assert preview.films == client.get_case(case.id).films != case.films


def test_outlines_reach_the_svg_and_the_dicom_overlay(client, case, tmp_path):
    svg = client.get_report(case.id, format="svg")
    assert (svg.media_type, b"&lt;b&gt;chart" in svg.content) == ("image/svg+xml", True)
    assert all(f'id="{code}"'.encode() in svg.content for code in outlines(case))

    zipfile.ZipFile(io.BytesIO(client.get_dicom(case.id).content)).extractall(tmp_path)
    assert not faults(tmp_path / "presentation.dcm")
    layers = pydicom.dcmread(tmp_path / "presentation.dcm").GraphicAnnotationSequence
    [layer] = (layer for layer in layers if layer.GraphicLayer == "OUTLINES")
    drawn = np.vstack([np.reshape(g.GraphicData, (-1, 2)) for g in layer.GraphicObjectSequence])
    for code, outline in outlines(case).items():
        misses = np.linalg.norm(nodes(case, code)[:, None] + 0.5 - drawn, axis=2).min(1)
        assert misses.max() < (6 if outline.doubtful else 0.01), code
