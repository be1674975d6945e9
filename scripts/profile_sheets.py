"""Draw contact sheets of traced profiles, and print the figures of docs/contributors/profile.md.

Usage: profile_sheets.py FOLDER OUT [SPLIT], where FOLDER holds cases.jsonl. It takes each device's
first eight films whose split starts with SPLIT, which is "test" unless given.
"""

import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import cast

import cv2
import numpy as np

from orthoscope.core.geometry import Floats, affine, apply, magnification
from orthoscope.core.imaging import Film, read_film
from orthoscope.core.imaging.film import Colour, Grey, reduction
from orthoscope.core.runner import OnnxRunner, default_repository
from orthoscope.landmarks.card import MODELS, read_card
from orthoscope.landmarks.detector import Detector, Look
from orthoscope.landmarks.profile import EXTREMES, TEMPLATE_MM, Profile, trace_profile
from orthoscope.training.landmarks.dataset import Case, read_cases

FILMS_A_DEVICE = 8
PX_PER_MM = 5
TILE_MM = (48, 160)
COLOURS = defaultdict(lambda: (0, 0, 255), Stmi=(0, 255, 255))
CARD = read_card(default_repository())


@dataclass(frozen=True)
class Traced:
    film: Film
    look: Look
    profile: Profile
    seconds: float

    @property
    def from_mm(self) -> Floats:
        return self.look.pose @ affine(1 / TEMPLATE_MM, 1 / TEMPLATE_MM)

    @property
    def in_mm(self) -> dict[str, complex]:
        """Detected and derived points, upright and facing right."""
        points = dict(zip(CARD.codes, self.look.on_film, strict=True))
        points |= {code: point.place for code, point in self.profile.points.items()}
        to_mm = np.linalg.inv(self.from_mm)
        return {code: complex(*apply(to_mm, place)) for code, place in points.items()}


def traced(detector: Detector, film: Film) -> Traced:
    _, look = detector.detect(film)
    points = dict(zip(CARD.codes, look.on_film, strict=True))
    start = time.perf_counter()
    profile = trace_profile(film, look.pose, points, look.negative)
    return Traced(film, look, profile, time.perf_counter() - start)


def tile(case: Case, one: Traced) -> Colour:
    left = one.in_mm["Pn"].real + 3 - TILE_MM[0]
    to_film = one.from_mm @ affine(1 / PX_PER_MM, 1 / PX_PER_MM, left, one.in_mm["N'"].imag - 35)
    view = one.film.sample(to_film, PX_PER_MM * TILE_MM[0], PX_PER_MM * TILE_MM[1])
    low, high = np.percentile(view[view > 0], [2, 95])
    lifted = 255 * ((view - low) / (high - low)).clip(0, 1) ** 0.6
    picture = cv2.cvtColor(lifted.astype(np.uint8), cv2.COLOR_GRAY2BGR)
    to_tile = np.linalg.inv(to_film)
    lines = [(16 * apply(to_tile, line)).astype(np.int32) for line in one.profile.outline]
    cv2.polylines(picture, lines, False, (0, 255, 0), 1, cv2.LINE_AA, 4)
    for code, point in one.profile.points.items():
        centre = apply(to_tile, point.place).round().astype(int).tolist()
        cv2.circle(picture, centre, 2 * PX_PER_MM, COLOURS[code], 1, cv2.LINE_AA)
        cv2.circle(picture, centre, 2, COLOURS[code], -1)
    cv2.putText(picture, case.id[-12:], (2, 14), 0, 0.5, (255, 128, 0))
    return cast(Colour, picture)


def copies(pixels: Grey) -> Iterator[tuple[bytes, Floats]]:
    """Turned, mirrored, inverted and halved files, each with the way there from the film."""
    height, width = pixels.shape
    turn = np.vstack([cv2.getRotationMatrix2D((width / 2, height / 2), 12, 1), [0, 0, 1]])
    turn = affine(1, 1, 0.1 * height, 0.1 * width) @ turn
    for copy, matrix in (
        (cv2.warpAffine(pixels, turn[:2], (width + height // 5, height + width // 5)), turn),
        (pixels[:, ::-1], affine(-1, 1, width - 1)),
        (~pixels, affine(1, 1)),
        (
            cv2.resize(pixels, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA),
            np.linalg.inv(reduction(2)),
        ),
    ):
        yield cv2.imencode(".bmp", copy)[1].tobytes(), matrix


def measures(at: dict[str, complex]) -> Iterator[tuple[str, float]]:
    def degrees(turn: complex) -> float:
        return float(np.angle(turn, deg=True))

    if "Cm" in at:
        yield "nasolabial angle", degrees((at["Ls"] - at["Sn"]) / (at["Cm"] - at["Sn"]))
    if "G'" in at:
        yield "soft convexity", degrees((at["Pog'"] - at["Sn"]) / (at["Sn"] - at["G'"]))
    if "A'" in at:
        yield "sulcus depth", (at["Ls"] - at["A'"]).real


def main(folder: Path, out: Path, split: str) -> None:
    cv2.setNumThreads(1)
    detector = Detector(OnnxRunner(default_repository(), MODELS, threads=1), CARD)
    tiles: dict[str, list[Colour]] = defaultdict(list)
    figures: dict[str, list[float]] = defaultdict(list)
    for case in read_cases(folder):
        if not case.split.startswith(split) or case.repeats_other_split:
            continue
        if len(tiles[case.device]) == FILMS_A_DEVICE:
            continue
        one = traced(detector, case.film())
        figures["milliseconds"].append(1000 * one.seconds)
        tiles[case.device].append(tile(case, one))
        for name, value in measures(one.in_mm):
            figures[name].append(value)
        mm = magnification(one.from_mm)
        for code, point in one.profile.points.items():
            across, along = np.sqrt(np.linalg.eigvalsh(point.covariance)) / mm
            figures[f"{code} SD across"].append(across)
            figures[f"{code} SD along"].append(along)
        for data, matrix in copies(cast(Grey, cv2.imread(str(case.image), cv2.IMREAD_GRAYSCALE))):
            again = traced(detector, read_film(data)).profile.points
            for code in EXTREMES.keys() & again & one.profile.points.keys():
                back = apply(np.linalg.inv(matrix), again[code].place)
                moved = np.hypot(*(back - one.profile.points[code].place)) / mm
                figures[f"{code} moves on copies"].append(moved)
    out.mkdir(parents=True, exist_ok=True)
    for device, row in tiles.items():
        cv2.imwrite(str(out / f"{device}.png"), np.hstack(row))
    print(f"{'':24}{'count':>6}{'mean':>8}{'SD':>8}{'5%':>8}{'median':>8}{'95%':>8}{'most':>8}")
    for name, values in sorted(figures.items()):
        columns = (np.mean(values), np.std(values), *np.percentile(values, [5, 50, 95, 100]))
        print(f"{name:24}{len(values):6}" + "".join(f"{column:8.2f}" for column in columns))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3] if len(sys.argv) > 3 else "test")
