"""The outline network: every outline's nodes from one crop of the film.

The landmarks only pose the crop, all together, so no one of them decides where an outline runs.
"""

import json
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from orthoscope.core.alongside import alongside
from orthoscope.core.errors import ModelUnavailableError
from orthoscope.core.geometry import Floats, apply, fit_similarity, from_pixels, magnification
from orthoscope.core.imaging import Film, Grey
from orthoscope.core.runner import Runner, model_folder
from orthoscope.core.serving.stages import stage
from orthoscope.landmarks.vertebrae import on_edges

TRACER = "outline_tracer"
FILE = "outlines.json"


@dataclass(frozen=True)
class TracerCard:
    version: str
    side: int
    template: dict[str, list[float]]  # each landmark's usual place in the crop's square, -1..1
    parts: list[str]  # for each node: its outline's code, or a lone point's
    named: dict[str, int]  # the node that each named point is

    def write(self, folder: Path) -> None:
        fields = asdict(self).items()
        lines = (f"  {json.dumps(name)}: {json.dumps(value)}" for name, value in fields)
        (folder / FILE).write_text("{\n" + ",\n".join(lines) + "\n}\n", "utf-8")


def has_tracer(repository: Path) -> bool:
    return (repository / TRACER).is_dir()


def read_tracer_card(repository: Path) -> TracerCard:
    try:
        return TracerCard(**json.loads((model_folder(repository, TRACER) / FILE).read_bytes()))
    except (OSError, ValueError, TypeError) as error:
        raise ModelUnavailableError(f"{TRACER}'s {FILE} is missing or damaged.") from error


@dataclass(frozen=True)
class Traced:
    """The network's answer, in the square -1..1 that `pose` lays on the film."""

    pose: Floats
    nodes: Floats
    spreads: Floats  # each node's expected miss: mostly across its outline, unless it is named
    view: Grey  # what the network saw, but with the film's own polarity

    @property
    def on_film(self) -> Floats:
        return apply(self.pose, self.nodes)

    @property
    def spreads_px(self) -> Floats:
        return self.spreads * magnification(self.pose)


class Tracer:
    def __init__(self, runner: Runner, card: TracerCard) -> None:
        self._runner, self.card = runner, card

    def trace(self, film: Film, landmarks: Mapping[str, Floats], negative: bool) -> Traced | None:
        """None if a clinic's own model places too few of the landmarks that pose the crop."""
        return self.start(film, landmarks, negative)()

    def start(
        self, film: Film, landmarks: Mapping[str, Floats], negative: bool
    ) -> Callable[[], Traced | None]:
        """The same, but the network works while the caller goes on, until it asks."""
        known = [code for code in self.card.template if code in landmarks]
        if len(known) < len(self.card.template) / 2:
            return lambda: None
        usual = np.array([self.card.template[code] for code in known])
        square = apply(np.linalg.inv(film.from_square), np.array([landmarks[c] for c in known]))
        pose, side = film.from_square @ fit_similarity(usual, square), self.card.side
        view = film.sample(pose @ from_pixels(side), side, side, outside=255 if negative else 0)
        return alongside(lambda: self._run(pose, view, negative))

    def _run(self, pose: Floats, view: Grey, negative: bool) -> Traced:
        positive = ~view if negative else view
        with stage(TRACER):
            answer = self._runner.run(TRACER, {"image": positive[None, None]})
        nodes, spreads = (answer[name][0].astype(float) for name in ("nodes", "spreads"))
        return Traced(pose, on_edges(nodes, self.card.named, positive), spreads, view)
