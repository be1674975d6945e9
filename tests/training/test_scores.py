import json

import numpy as np
import pytest

from orthoscope.cli.analyze import EXAMPLE
from orthoscope.core import scores
from orthoscope.core.catalogue import TRACED
from orthoscope.core.errors import InvalidArgumentError
from orthoscope.core.runner import default_repository
from orthoscope.embedded import analyze
from orthoscope.landmarks.card import radius95, read_card
from orthoscope.training.landmarks.calibration import _disagreement
from orthoscope.training.landmarks.dataset import read_cases, training_cases


def test_detection_rates_include_their_ends():
    assert scores.detection(np.array([1, 2, 3, 6, np.nan])) == pytest.approx(
        {"mre_mm": 3, "sd_mm": 3.5**0.5, "worst_mm": 6}
        | {"sdr_2mm": 50, "sdr_2.5mm": 50, "sdr_3mm": 75, "sdr_4mm": 75}
    )


def test_plain_and_balanced_rates_differ():
    assert scores.classification(list("aaab"), list("aaaa")) == {"plain": 75, "balanced": 50}


@pytest.mark.parametrize("ratio", [0, 0.3, 0.6, 0.8, 1])
def test_the_radius_holds_95_percent(ratio):
    errors = np.random.default_rng(0).normal(size=(200_000, 2)) * (3, 3 * ratio)
    expected = np.quantile(np.hypot(*errors.T), 0.95)
    assert radius95(np.diag([9, 9 * ratio**2])) == pytest.approx(expected, rel=0.01)


def test_evaluate_finds_a_known_offset(cli, cli_json, tmp_path):
    found = np.array([(p.x_px, p.y_px) for p in analyze(EXAMPLE).landmarks if p.code in TRACED])
    senior, junior = ((found + offset).tolist() for offset in ((10, 0), (20, 0)))
    case = {"id": "a", "split": "test", "image": str(EXAMPLE), "mm_per_px": 0.15}
    (tmp_path / "cases.jsonl").write_text(json.dumps(case | {"senior": senior, "junior": junior}))
    [row] = cli_json("evaluate", "landmarks", tmp_path)[1][0]["overall"]
    assert (row["model"]["mre_mm"], row["clinicians"]["mre_mm"]) == pytest.approx(
        (2.25, 1.5), abs=0.01
    )
    assert (row["model"]["sdr_2mm"], row["model"]["sdr_2.5mm"]) == (0, 100)
    assert "2.250" in cli("evaluate", "landmarks", tmp_path)[1]


def traced(folder, *films):
    found = {p.code: np.array([p.x_px, p.y_px]) for p in analyze(EXAMPLE).landmarks}
    lines = []
    for number, shifts in enumerate(films):
        case = {"id": number, "split": "test", "image": str(EXAMPLE), "mm_per_px": 0.15}
        case |= {who: [(found[c] + by).tolist() for c in TRACED] for who, by in shifts.items()}
        lines.append(json.dumps(case | {"more": {"Cm": found["Cm"].tolist()}}))
    (folder / "cases.jsonl").write_text("\n".join(lines))
    return folder


ONE, COPIED = {"senior": (10, 0)}, {"senior": (10, 0), "junior": (10, 0)}


def test_one_clinician_does_not_agree_with_themselves(cli, cli_json, tmp_path):
    shown = cli("evaluate", "landmarks", traced(tmp_path, ONE, COPIED))[1]
    assert ("Clinicians" in shown, "MRE" in shown, "Balanced" in shown) == (False, True, True)
    [figures] = cli_json("evaluate", "landmarks", tmp_path)[1]
    rows = figures["overall"] + figures["by_landmark"]["films"] + figures["classification"]["films"]
    assert not any(row["clinicians"] for row in rows)


def test_only_what_two_traced_shows_their_agreement(cli_json, tmp_path):
    traced(tmp_path, ONE, {"senior": (10, 0), "junior": (30, 0)})
    [row] = cli_json("evaluate", "landmarks", tmp_path)[1][0]["overall"]
    assert (row["clinicians"]["mre_mm"], row["clinicians"]["sdr_2mm"]) == (pytest.approx(3), 0)


def test_films_of_one_clinician_do_not_lower_the_floors(tmp_path):
    shifts = np.random.default_rng(0).normal(0, 9, (12, 2))
    two = [{"senior": (0, 0), "junior": shift} for shift in shifts]
    cases, card = read_cases(traced(tmp_path, *two, *[ONE] * 12)), read_card(default_repository())
    floors = _disagreement(card, cases[:12], [])
    assert floors[:, 0, 0].all()
    assert np.allclose(_disagreement(card, cases, []), floors, atol=0)


@pytest.mark.parametrize("point", [5, [5], [5, 6, 7], [0, 0]])
def test_a_point_is_two_numbers_on_the_film(tmp_path, point):
    senior = {"S": point, "N": [9, 1], "A": [9, 5], "B": [8, 7]}
    case = {"id": "a", "split": "test", "image": "a.png", "senior": senior}
    (tmp_path / "cases.jsonl").write_text(json.dumps(case))
    with pytest.raises(InvalidArgumentError, match=r"Line 1 of cases.jsonl: S must be \[x, y\]"):
        read_cases(tmp_path)


def test_a_split_is_known_in_any_letter_case(tmp_path):
    case = {"id": "a", "split": "Train ", "image": "a.png", "senior": [[1, 1], [9, 1], [8, 7]]}
    (tmp_path / "cases.jsonl").write_text(json.dumps(case))
    assert len(training_cases(read_cases(tmp_path))) == 1


def test_a_bad_line_is_named(cli, tmp_path):
    (tmp_path / "cases.jsonl").write_text('\n{"id": 1}')
    assert cli("evaluate", "landmarks", tmp_path) == (
        2,
        "",
        "orthoscope: Line 2 of cases.jsonl: it has no 'senior'.\n",
    )


def test_training_leaves_out_held_out_films_and_their_repeats(data):
    cases = read_cases(data / "cephalograms")
    lessons = training_cases(cases)
    assert {case.split for case in lessons} == {"train"}
    assert {case.collection for case in lessons if case.repeats_other_split} == {"isbi"}
    assert sum(c.repeats_other_split for c in cases if c.split == "test1") == 20
