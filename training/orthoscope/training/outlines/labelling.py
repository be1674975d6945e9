"""The skull's and the neck's labels together, as the outline network learns them."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from orthoscope.core.outlines import OUTLINES
from orthoscope.core.polylines import tangents
from orthoscope.core.runner import OnnxRunner, default_repository
from orthoscope.landmarks.card import MODELS, read_card
from orthoscope.landmarks.detector import Detector
from orthoscope.training.landmarks.dataset import Case
from orthoscope.training.outlines.crops import crop_of
from orthoscope.training.outlines.drawing import read_drawing
from orthoscope.training.outlines.learning import Labels
from orthoscope.training.outlines.neck_labels import label_necks
from orthoscope.training.outlines.neck_shapes import POINTS, UVULA
from orthoscope.training.outlines.skull_labels import label_skulls

MAX_CORNER_SMOOTHNESS = 0.18  # as `tangents` gives it for a turn of 85 degrees


def label_films(cases: Sequence[Case], vertebrae: Path, growth: Path) -> Labels:
    models = default_repository()
    detector = Detector(OnnxRunner(models, MODELS, threads=1), read_card(models))
    crops = [crop_of(case, detector) for case in cases]
    return joined_labels(label_skulls(crops, growth), label_necks(crops, vertebrae))


def joined_labels(skull: Mapping[str, np.ndarray], neck: Mapping[str, np.ndarray]) -> Labels:
    """A landmark of two outlines, such as N, is named after its node on the first."""
    parts = [*skull["parts"].tolist(), *neck["parts"].tolist()]
    marked, corners = [], [parts.index("soft_palate") + UVULA]
    for part in read_drawing():
        first = parts.index(part.code)
        marked += [(code, first + node) for code, node in part.landmarks.items()]
        if entry := OUTLINES.get(part.code):
            smoothness = abs(tangents(part.nodes @ np.array([1, 1j]), entry.closed))
            corners += (first + np.flatnonzero(smoothness < MAX_CORNER_SMOOTHNESS)).tolist()
    marked += [(name, parts.index(code) + node) for name, (code, node) in POINTS.items()]

    named: dict[str, int] = {}
    for name, node in marked:
        named.setdefault(name, node)
        corners.append(node)
    nodes, trust = (np.concatenate([skull[key], neck[key]], 1) for key in ("nodes", "trust"))
    return Labels(skull["ids"].tolist(), parts, named, corners, nodes.astype(float), trust)
