"""The shipped model on real films that it never learnt from."""

import contextlib
import io
import json

import pytest

from orthoscope.cli import main


@pytest.fixture(scope="module")
def figures(data):
    with contextlib.redirect_stdout(io.StringIO()) as out:
        assert main(["evaluate", "landmarks", str(data / "cephalograms"), "--format", "json"]) == 0
    return json.loads(out.getvalue())


def row(rows, name):
    return next(r for r in rows if r["name"] == name)


def test_no_test_film_is_refused(figures):
    assert (figures["films"], figures["refused"]) == (332, [])


def test_isbi(figures):
    eighteen = row(figures["overall"], "isbi, without Pog'")
    assert (eighteen["films"], eighteen["points"]) == (250, 18)
    assert eighteen["model"]["mre_mm"] <= 1.16
    assert row(figures["overall"], "isbi")["model"]["worst_mm"] <= 20
    assert row(figures["classification"]["isbi"], "mean")["model"]["plain"] >= 84


def test_aariz(figures):
    aariz = row(figures["overall"], "aariz test")
    assert (aariz["films"], aariz["points"]) == (82, 29)
    assert aariz["model"]["mre_mm"] <= 1.20


def test_radii_and_intervals_hold(figures):
    for group in figures["uncertainty"]:
        assert 92 <= group["within_radius"] <= 98
        assert 92 <= group["within_interval"] <= 98
        assert group["gross_errors_flagged"] > 3 * group["flagged"]


def test_every_photo_is_refused(data, cli_json):
    status, results = cli_json("analyze", data / "photos")
    assert (status, len(results)) == (1, 338)
    assert {result["error"]["code"] for result in results} == {"NOT_A_CEPHALOGRAM"}
