"""Draw the neck's outlines on the films of outline_sheets.py, for judging them by eye.

Usage: neck_sheets.py FOLDER OUT [SPLIT]. A "?" marks an outline that the analysis calls doubtful.
"""

import sys
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from outline_sheets import SUBPIXEL_BITS, chosen

from orthoscope import embedded
from orthoscope.core.catalogue import typical_mm
from orthoscope.core.geometry import affine, apply, fit_similarity
from orthoscope.core.imaging.film import Colour
from orthoscope.core.outlines import OUTLINES
from orthoscope.core.polylines import beziers, flattened, nodes_of
from orthoscope.training.landmarks.dataset import CODES, Case, read_cases
from orthoscope.training.outlines.crops import blurred, levelled


@dataclass(frozen=True)
class Layout:
    size_mm: tuple[int, int]
    px_per_mm: int
    columns: int  # a sheet has two rows


LAYOUTS = {"vertebra": Layout((34, 56), 8, 5), "airway": Layout((58, 100), 5, 4)}  # by tissue


def tile(case: Case, number: int, tissue: str) -> Colour:
    layout, found = LAYOUTS[tissue], embedded.analyze(case.image).outlines
    outlines = [outline for outline in found if OUTLINES[outline.code].tissue == tissue]
    upright = fit_similarity(typical_mm(CODES), case.reference)
    curves = (flattened(beziers(nodes_of(o, 1), o.closed), 6) for o in outlines)
    paths = [apply(np.linalg.inv(upright), np.column_stack([c.real, c.imag])) for c in curves]
    whole = np.vstack(paths or [typical_mm(["Go"])])
    corner = (whole.min(0) + whole.max(0) - layout.size_mm) / 2
    to_film = upright @ affine(1 / layout.px_per_mm, 1 / layout.px_per_mm, *corner)
    size = (side * layout.px_per_mm for side in layout.size_mm)
    grey = case.film().sample(to_film, *size).astype(np.float32)
    detail = levelled(blurred(grey, 1.2) - blurred(grey, 7 * layout.px_per_mm), floor=1)
    picture = cv2.cvtColor(detail, cv2.COLOR_GRAY2BGR)
    lines = [((p - corner) * layout.px_per_mm * 2**SUBPIXEL_BITS).astype(np.int32) for p in paths]
    cv2.polylines(picture, lines, False, (60, 60, 255), 1, cv2.LINE_AA, SUBPIXEL_BITS)
    title = " ".join([str(number), *(f"?{o.code}" for o in outlines if o.doubtful)])
    cv2.putText(picture, title, (3, 14), 0, 0.5, (255, 255, 0))
    return np.asarray(picture, np.uint8)


def main(folder: str, out: str, split: str = "test") -> None:
    Path(out).mkdir(parents=True, exist_ok=True)
    cases = chosen(read_cases(Path(folder)), split)
    for tissue, layout in LAYOUTS.items():
        tiles = [tile(case, number, tissue) for number, case in enumerate(cases, 1)]
        tiles += [0 * tiles[0]] * (-len(tiles) % layout.columns)
        rows = [
            np.hstack(tiles[i:][: layout.columns]) for i in range(0, len(tiles), layout.columns)
        ]
        for row in range(0, len(rows), 2):
            cv2.imwrite(str(Path(out, f"{tissue}{row // 2}.png")), np.vstack(rows[row : row + 2]))


if __name__ == "__main__":
    main(*sys.argv[1:])
