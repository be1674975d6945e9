"""Scoring the product against clinicians, through the same workflow that users run."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from orthoscope.analysis.workflow import Workflow
from orthoscope.core import scores
from orthoscope.core.batches import in_order
from orthoscope.core.errors import InvalidArgumentError, NotACephalogramError, OrthoscopeError
from orthoscope.core.files import read_bytes
from orthoscope.core.geometry import Floats, fit_similarity
from orthoscope.core.imaging import MAX_BYTES
from orthoscope.core.scores import ISBI_MEASUREMENTS
from orthoscope.landmarks.card import Card
from orthoscope.training.landmarks.dataset import CODES, SOFT_POGONION, Case
from orthoscope.v1.analysis_pb2 import Analysis, AnalysisOptions
from orthoscope.v1.tracing_pb2 import Landmark

GROSS_MM = 4

Figures = dict[str, Any]


@dataclass(frozen=True)
class Scored:
    """One film. The arrays follow `CODES`, with NaN where the clinicians traced no point."""

    case: Case
    errors_mm: Floats
    errors_with_school_mm: Floats | None  # if the model knows the habits of the film's set
    clinicians_mm: Floats  # NaN too where only one of them did
    radii_mm: Floats
    flagged: Floats
    classes: dict[str, list[str]]  # of ISBI_MEASUREMENTS, by whose points they come from
    intervals_hold: list[bool]


def score_film(workflow: Workflow, card: Card, case: Case) -> Scored | None:
    """None if the film is refused."""
    reference, scale = case.reference, case.scoring_scale
    try:
        # The model is scored on every film, at the scale of the reference, with nothing withheld.
        options = AnalysisOptions(mm_per_px=scale, use_scale="SCALE_CHOICE_GIVEN", checked=True)
        found = workflow.analyze(read_bytes(case.image, MAX_BYTES), options)
    except NotACephalogramError:
        return None
    except OrthoscopeError as error:
        raise InvalidArgumentError(f"Film {case.id}: {error}") from error

    def measured(tracing: Floats) -> Analysis:
        points = zip(CODES, tracing.tolist(), strict=True)
        marks = [Landmark(code=code, x_px=x, y_px=y) for code, (x, y) in points if not np.isnan(x)]
        return workflow.analyze(None, AnalysisOptions(mm_per_px=scale, landmarks=marks))

    by_code = {p.code: (p.x_px, p.y_px, p.radius95_px, p.needs_review) for p in found.landmarks}
    x_px, y_px, radii_px, flagged = np.array([by_code.get(c, [np.nan] * 4) for c in CODES]).T
    senior, junior = np.where(case.traced_twice[:, None], case.tracings, np.nan)
    analyses = {"model": found, "reference": measured(reference)}
    if case.traced_twice.any():
        analyses |= {"senior": measured(senior), "junior": measured(junior)}
    truth = {m.code: m.value for m in analyses["reference"].measurements}
    points, with_school = np.column_stack([x_px, y_px]), None
    if case.collection in card.schools:
        with_school = np.hypot(*(_as_school(points, card, case.collection) - reference).T) * scale
    return Scored(
        case,
        errors_mm=np.hypot(*(points - reference).T) * scale,
        errors_with_school_mm=with_school,
        clinicians_mm=np.hypot(*(senior - junior).T) * scale,
        radii_mm=radii_px * scale,
        flagged=flagged,
        classes={who: scores.classes(analysis.measurements) for who, analysis in analyses.items()},
        intervals_hold=[
            m.interval95.low <= truth[m.code] <= m.interval95.high
            for m in found.measurements
            if m.code in truth and m.code not in ISBI_MEASUREMENTS
        ],
    )


def _as_school(points: Floats, card: Card, school: str) -> Floats:
    """The model's points, moved to where that school's clinicians put them in training."""
    places, moved = [CODES.index(code) for code in card.codes], points.copy()
    pose = fit_similarity(card.template, points[places])
    moved[places] += card.schools[school] @ pose[:2, :2].T
    return moved


def evaluate(workflow: Workflow, card: Card, cases: Sequence[Case]) -> Figures:
    results = list(in_order(lambda case: score_film(workflow, card, case), cases))
    films = [result for result in results if result]
    sets = _grouped(films, lambda case: case.collection)
    return {
        "films": len(cases),
        "refused": [case.id for case, result in zip(cases, results, strict=True) if not result],
        "scored_with_stand_in_scale": sum(film.case.mm_per_px is None for film in films),
        "traced_by_two": sum(bool(film.case.traced_twice.any()) for film in films),
        "points_let_stand": sum(_let_stand(film) for film in films),
        "overall": [row for name, group in sets.items() for row in _overall(name, group)],
        "with_school": [
            row for name, group in sets.items() for row in _overall(name, _with_school(group))
        ],
        "by_device": [
            _row(device, group) for device, group in _grouped(films, lambda c: c.device).items()
        ],
        "by_landmark": {
            name: [_row(CODES[i], group, [i]) for i in _traced(group)]
            for name, group in sets.items()
        },
        "classification": {name: _classification(group) for name, group in sets.items()},
        "uncertainty": [_uncertainty(name, group) for name, group in sets.items()],
    }


def _with_school(films: list[Scored]) -> list[Scored]:
    known = ((film, film.errors_with_school_mm) for film in films)
    return [replace(film, errors_mm=errors) for film, errors in known if errors is not None]


def _let_stand(film: Scored) -> int:
    """How many of the scored points are a model's own, which a clinician did not move."""
    return int((np.isin(CODES, film.case.accepted) & ~np.isnan(film.errors_mm)).sum())


def _grouped(films: list[Scored], key: Callable[[Case], str]) -> dict[str, list[Scored]]:
    groups: dict[str, list[Scored]] = {}
    for film in films:
        groups.setdefault(key(film.case), []).append(film)
    return groups


def _traced(films: list[Scored]) -> list[int]:
    return [i for i in range(len(CODES)) if any(not np.isnan(f.errors_mm[i]) for f in films)]


def _row(name: str, films: list[Scored], points: list[int] | None = None) -> Figures:
    points = points or _traced(films)
    return {
        "name": name,
        "films": len(films),
        "points": len(points),
        "model": scores.detection(np.array([f.errors_mm[points] for f in films])),
        "clinicians": scores.detection(np.array([f.clinicians_mm[points] for f in films])),
    }


def _overall(name: str, films: list[Scored]) -> list[Figures]:
    groups = {f"{name} {split}": g for split, g in _grouped(films, lambda c: c.split).items()}
    if len(groups) > 1:
        groups[name] = films
    unseen = [film for film in films if not film.case.repeats_other_split]
    if name == "isbi" and 0 < len(unseen) < len(films):  # other sets' repeats are not trained on
        groups[f"{name}, no repeats"] = unseen
    rows = [_row(label, group) for label, group in groups.items()]
    if name == "isbi":
        rest = [i for i in _traced(films) if i != SOFT_POGONION]
        rows += [_row(f"{label}, without Pog'", group, rest) for label, group in groups.items()]
    return rows


def _classification(films: list[Scored]) -> list[Figures]:
    def rates(i: int, truth: str, given: str) -> dict[str, float]:
        known = (film.classes for film in films if truth in film.classes)
        pairs = [(classes[truth][i], classes[given][i]) for classes in known if classes[truth][i]]
        return scores.classification(*zip(*pairs, strict=True)) if pairs else {}

    rows: list[Figures] = [
        {"name": code, "model": model, "clinicians": rates(i, "senior", "junior")}
        for i, code in enumerate(ISBI_MEASUREMENTS)
        if (model := rates(i, "reference", "model"))
    ]
    mean = {who: _mean([row[who] for row in rows if row[who]]) for who in ("model", "clinicians")}
    return [*rows, {"name": "mean", **mean}] if rows else []


def _mean(rates: list[dict[str, float]]) -> dict[str, float]:
    forms = rates[0] if rates else ()
    return {form: float(np.mean([rate[form] for rate in rates])) for form in forms}


def _uncertainty(name: str, films: list[Scored]) -> Figures:
    points = [i for i in _traced(films) if name != "isbi" or i != SOFT_POGONION]
    errors, radii, flagged = (
        np.array([getattr(film, field)[points] for film in films]).ravel()
        for field in ("errors_mm", "radii_mm", "flagged")
    )
    known, gross = ~np.isnan(errors), errors > GROSS_MM

    def percent(share: Any) -> float | None:
        return 100 * float(np.mean(share)) if len(share) else None

    return {
        "name": f"{name}, without Pog'" if name == "isbi" else name,
        "median_radius_mm": float(np.median(radii[known])),
        "within_radius": percent((errors <= radii)[known]),
        "flagged": percent(flagged[known]),
        "gross_errors_flagged": percent(flagged[gross]),
        "within_interval": percent([holds for film in films for holds in film.intervals_hold]),
    }
