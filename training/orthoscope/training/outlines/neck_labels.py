"""Labels for the neck's outlines, spread from a few dozen films to all.

A finder learns from the seeds: published points for the spine, and `neck_seeds.toml` for the
airway. What it finds on the training films is moved onto their edges, and teaches it further. An
outline is kept where several views of the film agree on it.
"""

import json
import tomllib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from orthoscope.core.errors import InvalidArgumentError
from orthoscope.core.geometry import Floats, apply
from orthoscope.core.imaging import Grey
from orthoscope.training.landmarks.network import Network
from orthoscope.training.outlines.crops import Crop, shown
from orthoscope.training.outlines.neck_finder import Window, find, learn, new_finder
from orthoscope.training.outlines.neck_shapes import (
    AIRWAY,
    PARTS,
    POINT_NODES,
    POINTS,
    SPINE,
    Airway,
    airway_nodes,
    spine_nodes,
)

STEPS = 900  # of each of a finder's two lessons
SEED_SHARE = 0.3  # of the second lesson


@dataclass(frozen=True)
class Region:
    window: Window
    codes: tuple[str, ...]
    taught: list[int]  # the nodes that its finder learns
    nodes: Callable[[Grey, Floats], Floats]  # all of them, from those
    max_spread_px: float

    @property
    def parts(self) -> np.ndarray:
        return np.asarray(PARTS[np.isin(PARTS, self.codes)])


AIRWAY_NODES = sum(AIRWAY.values())
AIRWAY_REGION = Region(
    Window(240, 437, 235),
    tuple(AIRWAY),
    list(range(AIRWAY_NODES)),
    lambda crop, found: airway_nodes(crop, Airway.of_nodes(found)),
    max_spread_px=2.4,
)
SPINE_REGION = Region(
    Window(150, 512, 172),
    tuple(SPINE),
    [node - AIRWAY_NODES for node in POINT_NODES],
    spine_nodes,
    max_spread_px=1.6,
)


def read_vertebrae(path: Path) -> dict[str, Floats]:
    """Each film's POINTS in its pixels, with NaN for those that the file lacks."""
    rows = map(json.loads, path.read_text("utf-8").splitlines())
    return {
        row["id"]: np.array([row["points"].get(code) or (np.nan, np.nan) for code in POINTS])
        for row in rows
    }


def label_necks(
    crops: Sequence[Crop], vertebrae: Path, steps: int = STEPS
) -> dict[str, np.ndarray]:
    """`ids`, `parts`, `nodes` and `trust`. Only films of the training split teach."""
    points = read_vertebrae(vertebrae)
    curves = tomllib.loads(Path(__file__).with_name("neck_seeds.toml").read_text("utf-8"))
    airway_seeds, spine_seeds = {}, {}
    for index, crop in enumerate(crops):
        to_crop, film = np.linalg.inv(crop.to_film), crop.case.id
        if crop.case.split == "train" and film in points:
            spine_seeds[index] = apply(to_crop, points[film])
        if crop.case.split == "train" and film in curves:
            rows = (np.reshape(curves[film].get(name, []), (-1, 2)) for name in Airway._fields)
            rough = Airway(*(apply(to_crop, row) for row in rows))
            airway_seeds[index] = airway_nodes(crop.pixels, rough)
    if not (airway_seeds and spine_seeds):
        raise InvalidArgumentError(
            f"The neck is learnt from the training films of {vertebrae.name} and of "
            "neck_seeds.toml, and the folder lacks those of one of them."
        )
    airway = _spread(AIRWAY_REGION, crops, airway_seeds, steps)
    for index, seed in airway_seeds.items():
        airway[index] = np.where(np.isnan(seed), airway[index], seed)
    nodes = np.concatenate([airway, _spread(SPINE_REGION, crops, spine_seeds, steps)], axis=1)
    on_films = np.array([apply(c.to_film, row) for c, row in zip(crops, nodes, strict=True)])
    return {
        "ids": np.array([crop.case.id for crop in crops]),
        "parts": PARTS,
        "nodes": on_films.astype(np.float32),
        "trust": np.isfinite(nodes[..., 0]).astype(np.float32),
    }


def _spread(region: Region, crops: Sequence[Crop], seeds: dict[int, Floats], steps: int) -> Floats:
    """The region's nodes on every crop."""
    pixels, points = [crops[i].pixels for i in seeds], np.array(list(seeds.values()))
    network = new_finder(len(region.taught))
    learn(network, pixels, points, region.window, steps)
    others = [c for i, c in enumerate(crops) if c.case.split == "train" and i not in seeds]
    found = [_traced(region, network, crop)[region.taught] for crop in others]
    repeats = max(1, round(SEED_SHARE / (1 - SEED_SHARE) * len(others) / len(seeds)))
    pixels = pixels * repeats + [crop.pixels for crop in others]
    learn(network, pixels, np.array([*points] * repeats + found), region.window, steps)
    return np.array([_traced(region, network, crop) for crop in crops])


def _traced(region: Region, network: Network, crop: Crop) -> Floats:
    """NaN for an outline on which the views disagree, and for nodes that the film does not show."""
    points, spreads = find(network, crop.pixels, region.window)
    nodes = region.nodes(crop.pixels, points)
    nodes[~shown(crop, nodes)] = np.nan
    for code in region.codes:
        if spreads[region.parts[region.taught] == code].mean() > region.max_spread_px:
            nodes[region.parts == code] = np.nan
    return nodes
