"""Draw the skull's outlines and derived points on enlarged films, for judging them by eye.

Usage: outline_sheets.py FOLDER OUT [SPLIT], where FOLDER holds cases.jsonl. It takes 60 films whose
split starts with SPLIT, which is "test" unless given: each device's first, then its second, and on.
"""

import itertools
import sys
from collections import defaultdict
from pathlib import Path

import cv2
import numpy as np

from orthoscope.core.catalogue import TRACED, positions, typical_mm
from orthoscope.core.geometry import Floats, affine, apply, fit_similarity
from orthoscope.core.imaging.film import Colour
from orthoscope.core.outlines import OUTLINES
from orthoscope.core.polylines import beziers, flattened, nodes_of
from orthoscope.core.runner import default_repository
from orthoscope.embedded import landmark_service
from orthoscope.landmarks.derived import LEAST_ERROR_MM
from orthoscope.training.landmarks.dataset import Case, read_cases
from orthoscope.v1.landmarks_pb2 import DetectRequest

FILMS = 60
PX_PER_MM = 8.5
CORNER_MM, SIZE_MM = (-36, -18), (122, 130)
COLOURS = {"bone": (0, 255, 255), "tooth": (255, 255, 0)}
SUBPIXEL_BITS = 4


def chosen(cases: list[Case], split: str) -> list[Case]:
    by_device = defaultdict(list)
    for case in cases:
        if case.split.startswith(split) and not case.repeats_other_split:
            by_device[case.device].append(case)
    in_turn = itertools.chain(*itertools.zip_longest(*by_device.values()))
    return [case for case in in_turn if case][:FILMS]


def sheet(case: Case) -> Colour:
    request = DetectRequest(image=case.image.read_bytes(), scale_known=True)
    found = landmark_service(default_repository()).Detect(request)
    detected = [point for point in found.landmarks if point.code in TRACED]
    upright = fit_similarity(typical_mm(point.code for point in detected), positions(detected))
    to_film = upright @ affine(1 / PX_PER_MM, 1 / PX_PER_MM, *CORNER_MM)
    grey = case.film().sample(to_film, *(round(side * PX_PER_MM) for side in SIZE_MM))
    plain = cv2.cvtColor(cv2.createCLAHE(2, (4, 4)).apply(grey), cv2.COLOR_GRAY2BGR)

    def on_sheet(places: Floats) -> np.ndarray:
        return np.asarray(apply(np.linalg.inv(to_film), places) * 2**SUBPIXEL_BITS, np.int32)

    marked = plain.copy()
    for outline in found.outlines:
        if colour := COLOURS.get(OUTLINES[outline.code].tissue):
            path = flattened(beziers(nodes_of(outline, 1), outline.closed), 6)
            line = on_sheet(np.column_stack([path.real, path.imag]))
            cv2.polylines(marked, [line], False, colour, 1, cv2.LINE_AA, SUBPIXEL_BITS)
    derived = [point for point in found.landmarks if point.code in LEAST_ERROR_MM]
    for centre in on_sheet(positions(derived)).tolist():
        cv2.circle(marked, centre, 48, (0, 0, 255), cv2.FILLED, cv2.LINE_AA, SUBPIXEL_BITS)
    cv2.putText(marked, f"{case.id} {case.device}", (8, 20), 0, 0.6, (0, 255, 0))
    return np.asarray(cv2.addWeighted(marked, 0.7, plain, 0.3, 0), np.uint8)


def main(folder: str, out: str, split: str = "test") -> None:
    Path(out).mkdir(parents=True, exist_ok=True)
    for number, case in enumerate(chosen(read_cases(Path(folder)), split), 1):
        cv2.imwrite(str(Path(out, f"{number:02}.png")), sheet(case))


if __name__ == "__main__":
    main(*sys.argv[1:])
