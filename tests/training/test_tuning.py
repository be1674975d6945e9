import json
import shutil

import numpy as np
import pytest

from orthoscope.core.runner import default_repository, model_folder
from orthoscope.landmarks.card import REFINER, read_card
from orthoscope.training.landmarks.dataset import CODES, read_cases
from orthoscope.training.landmarks.record import read_architecture
from orthoscope.training.landmarks.validation import errors_mm, mean_error

GO, SHIFT_MM = CODES.index("Go"), 4
OTHERS = [code for code in CODES[:29] if code != "Go"]


@pytest.fixture(scope="module")
def clinic(data, tmp_path_factory):
    """Films that the shipped model never learnt, traced with gonion further forward."""
    folder, source = tmp_path_factory.mktemp("clinic"), data / "cephalograms"
    rows = [json.loads(line) for line in (source / "cases.jsonl").read_text().splitlines()]
    rows = [row for row in rows if row["split"] == "valid"][:60]
    for number, row in enumerate(rows):
        forward = np.subtract(row["senior"][1], row["senior"][0]) / 71
        for tracing in (row["senior"], row["junior"]):
            tracing[GO] = (tracing[GO] + SHIFT_MM * forward).tolist()
        row.update(image=str(source / row["image"]), same_film_as=None)
        row["split"] = "test" if number % 2 else "train"
    (folder / "cases.jsonl").write_text("\n".join(map(json.dumps, rows)))
    return folder


def test_thirty_films_teach_a_convention_that_installs_and_is_undone(cli, clinic, tmp_path, capsys):
    run, models = tmp_path / "run", tmp_path / "models"
    assert cli("train", "landmarks", clinic, "--out", run)[0] == 0
    unseen = [case for case in read_cases(clinic) if case.split == "test"]
    before, after = (errors_mm(r, unseen) for r in (default_repository(), run / "model_repository"))
    with capsys.disabled():
        print([mean_error(e, codes) for codes in (["Go"], OTHERS) for e in (before, after)])
    assert mean_error(after, ["Go"]) < 0.65 * mean_error(before, ["Go"])
    assert mean_error(after, OTHERS) < mean_error(before, OTHERS) + 0.06
    shipped, tuned = read_card(default_repository()), read_card(run / "model_repository")
    assert shipped.version in next(run.rglob("README.md")).read_text()

    assert cli("train", "landmarks", clinic, "--out", run, "--seed", 1)[0] == 2  # another run's
    assert cli("install", "landmarks", run, "--models", models)[0] == 0
    assert read_card(models).version == tuned.version != shipped.version
    assert "already" in cli("install", "landmarks", run, "--models", models)[2]

    # The shipped model is now the worse one on this clinic's films.
    shutil.copytree(default_repository(), tmp_path / "old/model_repository")
    (tmp_path / "old/model_repository/landmark_refiner/1/README.md").touch()
    shutil.copy(run / "run.json", tmp_path / "old")
    status, _, errors = cli("install", "landmarks", tmp_path / "old", "--models", models)
    assert (status, "is not installed" in errors) == (2, True)
    assert read_card(models).version == tuned.version

    assert cli("rollback", "landmarks", "--models", models)[0] == 0
    assert read_card(models).version == shipped.version
    assert list(tmp_path.glob("models-retired/*/landmark_refiner/2/model.onnx"))
    assert cli("rollback", "landmarks", "--models", models)[0] == 2


def test_a_point_that_a_clinic_traces_is_detected_from_then_on(cli, clinic, tmp_path):
    rows = [json.loads(line) for line in (clinic / "cases.jsonl").read_text().splitlines()]
    for row in rows:  # articulare stands in for basion; most points are not traced at all
        points = dict(zip(CODES, row.pop("junior"), strict=False))
        row["senior"] = {code: points[code] for code in ("S", "N", "Me")} | {"Ba": points["Ar"]}
    (tmp_path / "cases.jsonl").write_text("\n".join(map(json.dumps, rows[:40])))
    assert cli("train", "landmarks", tmp_path, "--out", tmp_path / "run", "--steps", 2)[0] == 0
    card = read_card(tmp_path / "run/model_repository")
    assert card.codes == [*CODES[:29], "Ba"]
    status, out, _ = cli(
        "analyze",
        rows[1]["image"],
        "--models",
        tmp_path / "run/model_repository",
        "--format",
        "json",
    )
    basion = next(p for p in json.loads(out)["landmarks"] if p["code"] == "Ba")
    assert (status, basion["origin"]) == (0, "ORIGIN_DETECTED")
    assert basion["needs_review"]  # two steps teach nothing, and the model says so


def test_pruning_makes_a_smaller_model_that_places_points_much_as_before(cli, clinic, tmp_path):
    rows = (clinic / "cases.jsonl").read_text().splitlines()
    (tmp_path / "cases.jsonl").write_text("\n".join(rows[:50]))
    command = "train", "landmarks", tmp_path, "--prune", "--out", tmp_path / "run"
    assert cli(*command, "--from-scratch")[0] == 2
    assert cli(*command, "--steps", 12)[0] == 0
    repositories = default_repository(), tmp_path / "run/model_repository"
    whole, pruned = (read_architecture(model_folder(r, REFINER)).kept for r in repositories)
    assert sum(pruned) < 0.7 * sum(whole)
    unseen = [case for case in read_cases(clinic) if case.split == "test"][:10]
    before, after = (mean_error(errors_mm(r, unseen), OTHERS) for r in repositories)
    assert after < before + 0.12
