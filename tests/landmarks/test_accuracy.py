"""The shipped model on the validation films. A guard on test films would choose by them."""

import contextlib
import io
import json

import pytest

from orthoscope.cli import main


@pytest.fixture(scope="module")
def figures(data):
    with contextlib.redirect_stdout(io.StringIO()) as out:
        films = str(data / "cephalograms")
        assert main(["evaluate", "landmarks", films, "--split", "valid", "--format", "json"]) == 0
    return json.loads(out.getvalue())


def row(rows, name):
    return next(r for r in rows if r["name"] == name)


def test_no_film_is_refused(figures):
    assert (figures["films"], figures["refused"]) == (82, [])


def test_the_points_and_their_classes_are_the_clinicians(figures):
    aariz = row(figures["overall"], "aariz valid")
    assert (aariz["films"], aariz["points"]) == (82, 29)
    assert aariz["model"]["mre_mm"] <= 1.16
    assert aariz["model"]["worst_mm"] <= 20
    assert row(figures["classification"]["aariz"], "mean")["model"]["plain"] >= 84


def test_radii_and_intervals_hold(figures):
    for group in figures["uncertainty"]:
        assert 92 <= group["within_radius"] <= 98
        assert 92 <= group["within_interval"] <= 98
        assert group["gross_errors_flagged"] > 3 * group["flagged"]


def test_every_photo_is_refused(data, cli_json):
    status, results = cli_json("analyze", data / "photos")
    assert (status, len(results)) == (1, 338)
    assert {result["error"]["code"] for result in results} == {"NOT_A_CEPHALOGRAM"}
