"""How far the traced vertebrae lie from the published points: vertebrae.py FOLDER SPLIT..."""

import argparse
from collections import defaultdict
from pathlib import Path

import numpy as np

from orthoscope import embedded
from orthoscope.training.landmarks.dataset import read_cases
from orthoscope.training.outlines.neck_labels import read_vertebrae
from orthoscope.training.outlines.neck_shapes import POINTS, SPINE


def main(folder: Path, splits: list[str]) -> None:
    published = read_vertebrae(folder / "vertebrae.jsonl")
    cases = [c for c in read_cases(folder) if c.split in splits and c.id in published]
    unseen = [case for case in cases if not case.repeats_other_split]
    errors, left_out = defaultdict(list), 0
    for case in unseen:
        outlines = {outline.code: outline for outline in embedded.analyze(case.image).outlines}
        for (name, (code, node)), (x, y) in zip(POINTS.items(), published[case.id], strict=True):
            if np.isnan(x):
                continue
            if (body := outlines.get(code)) and len(body.x_px) == SPINE[code]:
                miss = np.hypot(body.x_px[node] - x, body.y_px[node] - y)
                errors[name].append(miss * case.scoring_scale)
            else:
                left_out += 1
    rows = {name: errors[name] for name in POINTS} | {"All": np.concatenate([*errors.values()])}
    print(f"{len(unseen)} films. {left_out} points lie on a body that was not traced whole.\n")
    print("| Point | Count | Mean, mm | Most, mm | Within 1.5 mm |\n|---|--:|--:|--:|--:|")
    for name, mm in rows.items():
        within = np.mean(np.array(mm) <= 1.5)
        print(f"| {name} | {len(mm)} | {np.mean(mm):.2f} | {max(mm):.1f} | {within:.0%} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds cases.jsonl and vertebrae.jsonl")
    parser.add_argument("splits", nargs="+")
    main(**vars(parser.parse_args()))
