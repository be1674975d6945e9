"""How right and how steady the outlines are: outlines.py DATA_FOLDER SPLIT... [--every N]."""

import argparse
import json
import sys
from collections import Counter, defaultdict
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from orthoscope.core.errors import NotACephalogramError
from orthoscope.core.imaging import Grey
from orthoscope.landmarks.second_opinion import MAX_OFF_MM
from orthoscope.training.landmarks.dataset import Case, read_cases
from orthoscope.v1.tracing_pb2 import REVIEW_REASON_OFF_OUTLINE

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
import outlined

WRONG_MM = 4
TO_OUTLINE, TO_NODE = "Clinicians' point to its outline, mm", "Hidden landmark to its node, mm"
APART = "Detected landmark to its outline, mm of a usual skull"


class Tally:
    def __init__(self) -> None:
        self.tables: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
        self.counts: Counter[str] = Counter()

    def add(self, table: str, values: Mapping[str, float], scale: float = 1) -> None:
        for row, value in values.items():
            self.tables[table][row].append(value * scale)

    def print(self) -> None:
        for title, rows in self.tables.items():
            print(f"\n| {title} | Films | Mean | SD | 95% | 99% | Most |\n|---|{'--:|' * 6}")
            pooled = {"All": [value for values in rows.values() for value in values]}
            for row, values in (rows | pooled if title.endswith("mm") else rows).items():
                figures = (np.mean(values), np.std(values), *np.percentile(values, [95, 99, 100]))
                print(f"| {row} | {len(values)} |", *(f"{figure:.2f} |" for figure in figures))
        print("\n| Count | |\n|---|--:|")
        for name, count in sorted(self.counts.items()):
            print(f"| {name} | {count} |")


def score(case: Case, tally: Tally, with_copies: bool) -> None:
    pixels = case.film().unscaled()
    found = outlined.outlined(pixels)
    tally.add(TO_OUTLINE, outlined.mm_to_outlines(case, found))
    tally.add(TO_NODE, outlined.mm_to_nodes(case, found))
    apart = {code: abs(miss) for code, (_, miss) in found.meetings(found.places).items()}
    tally.add(APART, {c: apart[c] for c in MAX_OFF_MM}, 1 / found.nodes.mm)
    if "Ba" in found.places:
        tally.add("N-S-Ba, degrees", {"Films": outlined.saddle_angle(found.places)})
    tally.counts["Films"] += 1
    tally.counts.update(f"Outline given: {code}" for code in found.drawn())
    count_flags("As filmed", case, found, tally)
    if with_copies:
        for copy in outlined.COPIES:
            distances = outlined.px_between_copies(pixels, found, copy)
            tally.add(f"The outlines of a copy, {copy.__name__}, mm", distances, case.scoring_scale)
        score_harsh(case, pixels, outlined.go_on_airway(case, found), tally)


def score_harsh(case: Case, pixels: Grey, wrong_go: complex, tally: Tally) -> None:
    """The landmark model seldom errs so on these films, so the error is also planted."""
    try:
        found = outlined.outlined(outlined.harsh(pixels))
    except NotACephalogramError:
        tally.counts["Harsh: films refused"] += 1
        return
    count_flags("Harsh", case, found, tally)
    caught = found.disputes({"Go": wrong_go})
    tally.counts[f"Harsh: Go put on the airway's wall, {'caught' if caught else 'missed'}"] += 1


def count_flags(kind: str, case: Case, found: "outlined.Outlined", tally: Tally) -> None:
    """Of the landmarks that lie on an outline."""
    truth = outlined.clinicians(case)
    for point in found.response.landmarks:
        if point.code in truth and point.code in MAX_OFF_MM:
            error = abs(found.places[point.code] - truth[point.code]) * case.scoring_scale
            flag = "flagged by the landmark model" if point.needs_review else "not flagged"
            if point.review_reason == REVIEW_REASON_OFF_OUTLINE:
                flag = "off their outline"
            size = "over" if error > WRONG_MM else "within"
            tally.counts[f"{kind}: points {size} {WRONG_MM} mm, {flag}"] += 1


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds cephalograms/ and growth/")
    parser.add_argument("splits", nargs="+")
    parser.add_argument("--every", type=int, default=1, help="make copies of every Nth film only")
    arguments, tally = parser.parse_args(), Tally()
    cases = read_cases(arguments.folder / "cephalograms")
    unseen = [c for c in cases if c.split in arguments.splits and not c.repeats_other_split]
    for number, case in enumerate(unseen):
        score(case, tally, with_copies=number % arguments.every == 0)
    for line in (arguments.folder / "growth/visits.jsonl").read_bytes().splitlines():
        places = {code: complex(*xy) for code, xy in json.loads(line)["points"].items()}
        if "Ba" in places:
            tally.add("N-S-Ba, degrees", {"Growth tracings": outlined.saddle_angle(places)})
    tally.print()


if __name__ == "__main__":
    main()
