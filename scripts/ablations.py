"""Small refiners that a CPU can train, each unlike the first in one thing: ablations.py FOLDER OUT.

They show what leaving a machine out costs, and whether the ideas of Oh et al. help. All are
scored on the crops that the shipped model chooses. Run it again to resume.
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from orthoscope.core.batches import in_order
from orthoscope.core.geometry import Floats, apply, from_pixels, magnification
from orthoscope.core.runner import OnnxRunner, default_repository
from orthoscope.landmarks.card import MODELS, read_card
from orthoscope.landmarks.detector import Detector
from orthoscope.training.landmarks.alignment import align
from orthoscope.training.landmarks.dataset import SOFT_POGONION, Case, divided, read_cases
from orthoscope.training.landmarks.fit import fit
from orthoscope.training.landmarks.loop import Plan
from orthoscope.training.landmarks.network import Heatmaps, chances, peak
from orthoscope.training.landmarks.recipe import LOCATOR
from orthoscope.training.landmarks.record import UNET, Architecture

SIDE = 256
PLAIN = Plan("plain", replace(LOCATOR.shape, side=SIDE), steps=1000, batch=8, rate=2e-3)
CONTEXT = replace(PLAIN, name="context", context=1)
IDEAS = (
    PLAIN,
    replace(PLAIN, name="reseeded"),
    CONTEXT,
    replace(PLAIN, name="perturbation", perturbation=0.9),
    replace(CONTEXT, name="unet", shape=Architecture(UNET, 8, SIDE), batch=4, perturbation=0.9),
)
MACHINES = ("Soredex", "Veraviewepocs", "Hyperion", "ProMax", "Smart3D")  # how their names begin
CARD = read_card(default_repository())


class HeldOut:
    """Every validation and test film. Points are in the template's units."""

    def __init__(self, cases: list[Case]) -> None:
        detector = Detector(OnnxRunner(default_repository(), MODELS, threads=1), CARD)

        def cropped(case: Case) -> tuple[object, Floats, float]:
            pose = detector.detect(film := case.film())[1].pose
            truth = apply(np.linalg.inv(pose), case.reference[: len(CARD.codes)])
            if case.collection == "isbi":
                truth[SOFT_POGONION] = np.nan
            crop = film.sample(pose @ from_pixels(SIDE), SIDE, SIDE)
            return crop, truth, magnification(pose) * case.scoring_scale

        self.crops, self.truth, self.mm = map(np.array, zip(*in_order(cropped, cases), strict=True))
        self.valid = np.array([case.split == "valid" for case in cases])
        self.devices = np.array([case.device for case in cases])

    @torch.no_grad()
    def errors_mm(self, network: Heatmaps) -> Floats:
        """Each film's mean."""
        batches = torch.split(torch.tensor(self.crops)[:, None], 8)
        points = torch.cat([peak(chances(network.cpu()(x / 255)[0]) ** 2) for x in batches])
        misses = np.linalg.norm(points.numpy() - self.truth, axis=2)
        return np.asarray(np.nanmean(misses, 1) * self.mm)


def main(folder: Path, out: Path) -> None:
    out.mkdir(parents=True, exist_ok=True)
    cases = read_cases(folder)
    held_out = HeldOut([case for case in cases if case.split != "train"])
    sets = [
        list(in_order(lambda c: align(c, CARD.codes, CARD.template), s)) for s in divided(cases)
    ]

    def trained(plan: Plan) -> Floats:
        train, valid = ([f for f in s if not f.device.startswith(plan.name)] for s in sets)
        return held_out.errors_mm(fit(plan, train, valid, out, seed=int(plan.name == "reseeded")))

    errors = {
        plan.name: trained(plan) for plan in (*IDEAS, *(replace(PLAIN, name=m) for m in MACHINES))
    }
    usual = (errors["plain"] + errors["reseeded"]) / 2
    print("| Run | Films | Error, mm | Against the two plain runs |\n|---|--:|--:|--:|")
    for name, by_film in errors.items():
        films = np.char.startswith(held_out.devices, name) if name in MACHINES else held_out.valid
        change = (by_film - usual)[films]
        margin = 1.96 * change.std(ddof=1) / len(change) ** 0.5
        against = f"{change.mean():+.2f} ± {margin:.2f}"
        print(f"| {name} | {len(change)} | {by_film[films].mean():.2f} | {against} |")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
