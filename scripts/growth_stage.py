"""Fits and scores the suggested phase of growth: growth_stage.py FOLDER [--test] [--install]

A logistic regression reads before, at or after the growth peak from the shapes that an analysis
reports. It is cross-validated on `train` and `valid`. FOLDER's cases.jsonl gives each film's
cervical stage, 1 to 6, as `cvm`.
"""

import argparse
import json
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import confusion_matrix
from sklearn.model_selection import StratifiedGroupKFold, cross_val_predict
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

from orthoscope import embedded
from orthoscope.core import growth_phase
from orthoscope.core.geometry import Floats
from orthoscope.training.landmarks.dataset import Case, read_cases, training_cases

PHASES = ("before (CS1, CS2)", "at (CS3, CS4)", "after (CS5, CS6)")

# A suggestion must reach all three, in cross-validation and on `test`. A wrong phase mistimes a
# treatment, so it must be right far more often than not, and for every phase.
MIN_BALANCED_ACCURACY = 0.75
MIN_LOWER_BOUND = 0.6  # of its 95% interval
MIN_RECALL = 0.6


def table(cases: list[Case], stages: dict[str, int]) -> tuple[list[str], Floats, Any]:
    """The films whose three vertebrae are traced without doubt, their shapes and their phases."""
    rows = {}
    for case in cases:
        vertebrae = embedded.analyze(case.image).growth.vertebrae
        if row := growth_phase.shapes([v for v in vertebrae if not v.doubtful]):
            rows[case.id] = row
    print(f"{len(rows)} of {len(cases)} films have three vertebrae traced without doubt")
    phases = np.array([(stages[film] - 1) // 2 for film in rows])
    return list(rows), np.array(list(rows.values())), phases


def write(model: Pipeline, films: int) -> None:
    scaler, regression = model[0], model[1]
    fit = {
        "mean": scaler.mean_,
        "sd": scaler.scale_,
        "weights": regression.coef_,
        "intercepts": regression.intercept_,
    }
    lines = [
        f"# Written by scripts/growth_stage.py, from the stages of {films} films of the Aariz",
        "# set (Khalid and others, Scientific Data 12:1336, 2025) and our own outlines on them.",
        *(f"{name} = {values.round(4).tolist()}" for name, values in fit.items()),
    ]
    growth_phase.FILE.write_text("\n".join(lines) + "\n", "utf-8")


def report(name: str, truth: Any, guess: Any) -> None:
    counts = confusion_matrix(truth, guess)
    right, films = counts.diagonal(), counts.sum(1)
    # Jeffreys's posterior for each phase: resampling would take five right of five for certainty.
    draws = np.random.default_rng(0).beta(right + 0.5, films - right + 0.5, (100_000, len(PHASES)))
    low, high = np.percentile(draws.mean(1), [2.5, 97.5])
    recalls = right / films
    passes = (
        recalls.mean() >= MIN_BALANCED_ACCURACY
        and low >= MIN_LOWER_BOUND
        and recalls.min() >= MIN_RECALL
    )
    print(f"{name}: balanced accuracy {recalls.mean():.1%} ({low:.1%} to {high:.1%})")
    for phase, row, recall in zip(PHASES, counts, recalls, strict=True):
        print(f"  {phase}: {recall:.0%} right; read as before, at, after: {row}")
    print("  It passes the bar." if passes else "  It misses the bar.")


def main(folder: Path, test: bool, install: bool) -> None:
    rows = list(map(json.loads, (folder / "cases.jsonl").read_text("utf-8").splitlines()))
    original = {row["id"]: min([row["id"], *(row.get("same_film_as") or ())]) for row in rows}
    stages = {row["id"]: row["cvm"] for row in rows if row.get("cvm")}
    cases = [case for case in read_cases(folder) if case.id in stages]
    films, x, y = table(training_cases(cases) + [c for c in cases if c.split == "valid"], stages)
    model = make_pipeline(StandardScaler(), LogisticRegression(class_weight="balanced"))
    folds = StratifiedGroupKFold(10, shuffle=True, random_state=0)
    groups = [original[film] for film in films]  # a film's copies stay in one fold
    report("Cross-validation", y, cross_val_predict(model, x, y, groups=groups, cv=folds))
    model.fit(x, y)
    if install:
        write(model, len(films))
    if test:
        _, held, truth = table([case for case in cases if case.split.startswith("test")], stages)
        report("Test", truth, model.predict(held))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--test", action="store_true", help="also score the test split")
    parser.add_argument("--install", action="store_true", help="write core's growth_phase.toml")
    main(**vars(parser.parse_args()))
