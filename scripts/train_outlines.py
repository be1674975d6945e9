"""Label the training and validation films, and train the outline network on them."""

import argparse
from pathlib import Path

from orthoscope.core.runner import default_repository
from orthoscope.training.landmarks.dataset import divided, read_cases
from orthoscope.training.outlines.labelling import label_films
from orthoscope.training.outlines.learning import lessons_from
from orthoscope.training.outlines.recipe import train as train_network


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds cephalograms/ and growth/")
    parser.add_argument("out", type=Path, help="receives checkpoints and model_repository/")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()

    films = arguments.folder / "cephalograms"
    train, valid = divided(read_cases(films))
    arguments.out.mkdir(parents=True, exist_ok=True)
    labels = label_films(
        [*train, *valid], films / "vertebrae.jsonl", arguments.folder / "growth/visits.jsonl"
    )
    lessons = lessons_from(labels, train, valid)
    print(train_network(labels, lessons, default_repository(), arguments.out, arguments.seed))


if __name__ == "__main__":
    main()
