"""Labels for the skull's outlines: the drawing, carried from the atlas to traced films."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.interpolate import CubicSpline, RBFInterpolator
from scipy.ndimage import gaussian_filter1d

from orthoscope.core.catalogue import TRACED
from orthoscope.core.geometry import Floats, apply, fit_similarity
from orthoscope.core.imaging import Grey
from orthoscope.training.outlines.atlas import build_atlas, by_image
from orthoscope.training.outlines.crops import PX_PER_MM, TYPICAL, Crop, detail_of, shown, warped
from orthoscope.training.outlines.drawing import Part, read_drawing
from orthoscope.training.outlines.priors import growth_hints, regressed
from orthoscope.training.outlines.registration import Bone, Pin

MAX_ATLAS_FILMS = 200
ROUNDS = 3
FINE_PX = 5
PIN_SD_MM, HELD_SD_MM, HINT_SD_MM = 0.25, 0.5, 2
NOISE_MM = 1.5  # of a traced landmark, as a regression on them allows for it
SHIFTS_PX = PX_PER_MM * np.array([(-4, 0), (4, 0), (0, -3), (0, 3)])
MAX_BENT = 3.5  # times as much as on the median film
MIN_TRUST, HIDDEN_TRUST = 0.25, 0.7


@dataclass(frozen=True)
class Fit:
    nodes: Floats  # (films, nodes, xy), in the crops' pixels
    trust: Floats  # (films, nodes)


def label_skulls(crops: Sequence[Crop], growth: Path) -> dict[str, np.ndarray]:
    """`ids`, `parts`, `nodes` and `trust`. Only films of the training split shape the atlas."""
    drawing = read_drawing()
    whole = [c for c in crops if c.case.split == "train" and _fully_traced(c)]
    atlas = build_atlas(whole[:: -(-len(whole) // MAX_ATLAS_FILMS)])
    drawn = np.concatenate([part.nodes for part in drawing])
    carried = np.array([warped(by_image(atlas, crop), drawn[None])[0] for crop in crops])
    details = [detail_of(crop, FINE_PX) for crop in crops]
    fits = fit_drawing(crops, details, drawing, carried, growth_hints(growth, crops))
    return as_labels(crops, drawing, fits)


def fit_drawing(
    crops: Sequence[Crop],
    details: Sequence[Grey],
    drawing: list[Part],
    carried: Floats,
    hints: Mapping[str, Floats],
) -> dict[str, Fit]:
    """`carried` is where the whole skull's flow takes each node; `hints` are `growth_hints`."""
    ends = np.cumsum([len(part.nodes) for part in drawing])
    points = np.array([crop.points for crop in crops])
    placed = {code: (TYPICAL[[i]], points[:, [i]]) for i, code in enumerate(TRACED)}
    fits = {}
    for part, by_flow in zip(drawing, np.split(carried, ends[:-1], axis=1), strict=True):
        if isinstance(part.start, list):
            nodes = _following(part, [placed[code] for code in part.start])
            fit = Fit(nodes, np.ones(nodes.shape[:2]))
        else:
            starts = by_flow if part.start == "flow" else [_rigid(part, crop) for crop in crops]
            pins = [_pins(part, crop) for crop in crops]
            for node, places, sd_mm in _loose_pins(part, placed, hints):
                for held, place in zip(pins, places, strict=True):
                    held.append(Pin(node, place, sd_mm))
            fit = _registered(part, crops, details, np.array(starts), pins)
        fits[part.code], placed[part.code] = fit, (part.nodes, fit.nodes)
    return fits


def as_labels(
    crops: Sequence[Crop], drawing: list[Part], fits: Mapping[str, Fit]
) -> dict[str, np.ndarray]:
    nodes = np.concatenate([fits[part.code].nodes for part in drawing], axis=1)
    trust = np.concatenate([fits[part.code].trust * part.trust for part in drawing], axis=1)
    seen = np.array([shown(crop, row) for crop, row in zip(crops, nodes, strict=True)])
    on_films = np.array([apply(c.to_film, row) for c, row in zip(crops, nodes, strict=True)])
    return {
        "ids": np.array([crop.case.id for crop in crops]),
        "parts": np.array([part.code for part in drawing for _ in part.nodes]),
        "nodes": np.where(seen[..., None], on_films, np.nan).astype(np.float32),
        "trust": (trust * seen).astype(np.float32),
    }


def _fully_traced(crop: Crop) -> bool:
    return bool(np.isfinite(crop.case.reference[: len(TRACED)]).all())


def _pins(part: Part, crop: Crop) -> list[Pin]:
    return [
        Pin(node, crop.points[TRACED.index(code)], PIN_SD_MM)
        for code, node in part.landmarks.items()
        if code in TRACED
    ]


def _loose_pins(
    part: Part, placed: Mapping[str, tuple[Floats, Floats]], hints: Mapping[str, Floats]
) -> Iterator[tuple[int, Floats, float]]:
    """A node, its place on every film, and how far it may stray from there in mm."""
    for leader, nodes in part.held_by.items():
        moved = _following(part, [placed[leader]])
        yield from ((node, moved[:, node], HELD_SD_MM) for node in nodes)
    yield from ((part.hinted[name], hints[name], HINT_SD_MM) for name in part.hinted)


def _rigid(part: Part, crop: Crop) -> Floats:
    """A tooth is as thick as ever, however long its traced axis is."""
    tip, apex = _pins(part, crop)
    ends = [part.nodes[[tip.node, apex.node]], np.array([tip.place, apex.place])]
    drawn, traced = ([[*a, 1], [*b, 1], [*(a + _across(b - a)), 1]] for a, b in ends)
    return apply(np.linalg.solve(drawn, traced).T, part.nodes)


def _across(axis: Floats) -> Floats:
    return np.asarray(np.array([-axis[1], axis[0]]) / np.hypot(*axis))


def _registered(
    part: Part,
    crops: Sequence[Crop],
    details: Sequence[Grey],
    starts: Floats,
    pins: Sequence[list[Pin]],
) -> Fit:
    """Each round learns the outline's look and shape from the training films, then fits all."""
    bone = Bone(part)
    nodes = np.array([bone.pinned(*film) for film in zip(starts, pins, strict=True)])
    train = [index for index, crop in enumerate(crops) if crop.case.split == "train"]
    at_first = nodes[train].mean(0)
    for _ in range(ROUNDS):
        nodes -= nodes[train].mean(0) - at_first  # or the outline would creep off its drawing
        average = np.mean([bone.straightened(details[i], nodes[i]) for i in train], axis=0)
        patches = bone.patches(average)
        usual = starts if part.start == "pins" else _suggested(crops, nodes, train)
        best = []
        for detail, shape, last, held in zip(details, usual, nodes, pins, strict=True):
            guesses = [last, bone.pinned(shape, held)]
            if not held:  # nothing says which of several lines it is
                guesses += [shape + shift for shift in SHIFTS_PX]
            attempts = (bone.fitted(patches, detail, shape, guess, held) for guess in guesses)
            best.append(max(attempts, key=lambda attempt: attempt.merit))
        nodes = np.array([attempt.nodes for attempt in best])
        if part.evenly_spaced:
            nodes = np.array([_respaced(part, row) for row in nodes])
    matches = gaussian_filter1d([attempt.matches for attempt in best], 1.2, axis=1)
    trust = (matches / np.median(matches[train], axis=0).clip(0.05)).clip(MIN_TRUST, 1)
    trust[:, part.hidden] = HIDDEN_TRUST
    trust[:, [node for code, node in part.landmarks.items() if code in TRACED]] = 1
    return Fit(nodes, trust * _believable(part, nodes)[:, None])


def _respaced(part: Part, nodes: Floats) -> Floats:
    """The same curve, with the same ends and traced landmarks."""
    drawn, along = (np.r_[0, np.hypot(*np.diff(row.T)).cumsum()] for row in (part.nodes, nodes))
    traced = (node for code, node in part.landmarks.items() if code in TRACED)
    fixed = sorted({0, *traced, len(nodes) - 1})
    return np.asarray(CubicSpline(along, nodes)(np.interp(drawn, drawn[fixed], along[fixed])))


def _suggested(crops: Sequence[Crop], nodes: Floats, train: list[int]) -> Floats:
    """The outline that each film's landmarks alone suggest."""
    points = np.array([crop.points.ravel() for crop in crops])
    rows = nodes.reshape(len(crops), -1)
    return regressed(points[train], rows[train], points, NOISE_MM * PX_PER_MM).reshape(nodes.shape)


def _believable(part: Part, nodes: Floats) -> Floats:
    """0 for a film whose outline is bent out of shape, as when the tooth is missing."""
    bent = np.array(
        [np.std(row - apply(fit_similarity(part.nodes, row), part.nodes)) for row in nodes]
    )
    return np.asarray((MAX_BENT - bent / np.median(bent)).clip(0, 1))


def _following(part: Part, leaders: Sequence[tuple[Floats, Floats]]) -> Floats:
    """The part, moved as other nodes were: each pair has them as drawn, and on every film."""
    drawn = np.concatenate([on_atlas for on_atlas, _ in leaders])
    weights = RBFInterpolator(drawn, np.eye(len(drawn)), kernel="linear")(part.nodes)
    nodes = []
    for row in np.concatenate([on_films for _, on_films in leaders], axis=1):
        pose = fit_similarity(drawn, row)
        nodes.append(apply(pose, part.nodes) + weights @ (row - apply(pose, drawn)))
    return np.array(nodes)
