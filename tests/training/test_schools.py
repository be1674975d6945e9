"""Two sets whose clinicians place a point differently."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
import torch

from orthoscope.core.runner import default_repository, model_folder
from orthoscope.landmarks.card import REFINER, read_card
from orthoscope.training.landmarks.alignment import Aligned
from orthoscope.training.landmarks.calibration import measure_schools
from orthoscope.training.landmarks.dataset import CODES, divided, read_cases
from orthoscope.training.landmarks.schools import Schools


def film(school, points):
    return Aligned(np.zeros((1, 1), np.uint8), np.array([points, points]), np.eye(3), "any", school)


def test_offsets_take_up_a_habit_and_leave_the_middle_to_the_network():
    """The second point is traced by one school alone, so nobody differs on it."""
    films = [film("high", [[0, -0.01], [0.5, 0.5]])] * 300
    films += [film("low", [[0, 0.03], [np.nan, np.nan]])] * 100
    schools, answer = Schools(films), torch.tensor([[0.0, 0.0], [0.49, 0.5]])
    rows = torch.tensor([schools.row_of(each) for each in films])
    marks = torch.tensor(np.array([each.tracings[0] for each in films])).float()
    for _ in range(600):
        misses = marks - schools.offsets[rows] - answer
        schools.learn(rows, misses)
        answer += 0.05 * misses.nanmean(0)
    assert answer.flatten().tolist() == pytest.approx([0, 0.01, 0.5, 0.5], abs=1e-3)
    assert schools.offsets[:, 0, 1].tolist() == pytest.approx([-0.02, 0.02, 0], abs=1e-3)
    assert not schools.offsets[:, 1].any()
    assert schools.row_of(film("never met", [])) == 2


def test_a_habit_learnt_from_training_films_is_scored_apart(cli_json, data, tmp_path):
    models = tmp_path / "models"
    shutil.copytree(default_repository(), models)
    replace(read_card(models), schools={}).write(model_folder(models, REFINER))
    lessons, valid = divided(read_cases(data / "cephalograms"))

    def of_odd_school(case):
        tracings, go = case.tracings.copy(), CODES.index("Go")
        tracings[:, go] += 0.1 * (case.reference[CODES.index("Me")] - case.reference[go])
        return replace(case, collection="odd", tracings=tracings)

    measure_schools(models, lessons[-30:] + [of_odd_school(case) for case in lessons[-60:-30]])
    rows = (
        {"id": c.id, "set": "odd", "split": "valid", "image": str(c.image)}
        | {"senior": c.reference[:29].tolist()}
        for c in map(of_odd_school, valid[:10])
    )
    (tmp_path / "cases.jsonl").write_text("\n".join(map(json.dumps, rows)))
    _, (figures,) = cli_json(
        "evaluate", "landmarks", tmp_path, "--split", "valid", "--models", models
    )
    plain, with_school = (figures[table][0]["model"] for table in ("overall", "with_school"))
    assert with_school["mre_mm"] < plain["mre_mm"] - 0.1  # Go is 7 mm off, and one point of 29
