"""How a film's tracing, scale and results differ between two revisions."""

from collections.abc import Iterator

import numpy as np

from orthoscope.analysis.report import decisions, text
from orthoscope.core.catalogue import distance_px
from orthoscope.core.geometry import Floats
from orthoscope.core.outlines import OUTLINES
from orthoscope.records.history.wording import changed, changed_fields
from orthoscope.v1.analysis_pb2 import Analysis
from orthoscope.v1.cases_pb2 import CaseFilm
from orthoscope.v1.history_pb2 import Difference
from orthoscope.v1.tracing_pb2 import Calibration, Outline

# Nearly every value follows a change of scale or tracing, so only these are listed.
MAIN_MEASUREMENTS = ("SNA", "SNB", "ANB", "FMA", "U1_SN", "IMPA", "Overjet", "Overbite")


def differences(old: CaseFilm, new: CaseFilm) -> Iterator[Difference]:
    yield from _tracing(old, new)
    yield from _points(old, new)
    yield from _outlines(old, new)
    yield from changed("scale", "scale", "Scale", _scale(old.analysis), _scale(new.analysis))
    yield from changed_fields("scale", old.corrections, new.corrections, "magnification")
    yield from changed_fields("tracing", old.corrections, new.corrections, "cervical_stage")
    if old.analysis.measurements and new.analysis.measurements:
        then, now = text.person(old.analysis.patient), text.person(new.analysis.patient)
        yield from changed("conclusion", "norms", "Norms", then, now)
        yield from _measurements(old.analysis, new.analysis)
    yield from _conclusions(old.analysis, new.analysis)


def _tracing(old: CaseFilm, new: CaseFilm) -> Iterator[Difference]:
    if new.HasField("error") and not old.HasField("error"):
        yield Difference(kind="tracing", code="refused", text=f"Refused: {new.error.message}")
    if old.detection.landmarks != new.detection.landmarks:
        words = "Traced anew by the model" if old.detection.landmarks else "Traced by the model"
        before, after = old.detection.model.version, new.detection.model.version
        yield Difference(kind="tracing", code="model", before=before, after=after, text=words)
    if old.corrections.checked != new.corrections.checked:
        words = "marked as checked" if new.corrections.checked else "no longer marked as checked"
        yield Difference(kind="tracing", code="checked", text=f"Tracing {words}")


def _points(old: CaseFilm, new: CaseFilm) -> Iterator[Difference]:
    """Those that a person placed or gave back. A derived point only follows them."""
    was_placed, is_placed = ({p.code: p for p in f.corrections.landmarks} for f in (old, new))
    if was_placed == is_placed:
        return
    before, after = ({p.code: p for p in film.analysis.landmarks} for film in (old, new))
    scale = new.analysis.calibration
    for code in was_placed | is_placed:
        if was_placed.get(code) == is_placed.get(code):
            continue
        then, now = before.get(code), after.get(code)
        places = [f"{p.x_px:.1f}, {p.y_px:.1f}" if p else "" for p in (then, now)]
        difference = Difference(kind="point", code=code, before=places[0], after=places[1])
        if then and now:
            moved = _moved(difference, distance_px(then, now, scale), scale)
            if code not in is_placed:
                difference.text = f"{code} given back to the model, {moved} away"
            elif difference.distance_px:
                difference.text = f"{code} moved {moved}"
            else:
                difference.text = f"{code} confirmed where it was"
        else:
            difference.text = f"{code} placed" if now else f"{code} removed"
        yield difference


def _outlines(old: CaseFilm, new: CaseFilm) -> Iterator[Difference]:
    was_given, is_given = _given_outlines(old), _given_outlines(new)
    if was_given == is_given:
        return
    before, after = ({o.code: o for o in film.analysis.outlines} for film in (old, new))
    scale = new.analysis.calibration
    for code in was_given | is_given:
        if was_given.get(code) == is_given.get(code):
            continue
        difference = Difference(kind="outline", code=code)
        then, now = before.get(code), after.get(code)
        if not now:
            words = "removed"
        elif not then:
            words = "drawn" if code in is_given else "brought back"
        else:
            apart = max(_furthest(then, now, scale), _furthest(now, then, scale))
            verb = "reshaped" if code in is_given else "given back to the model"
            words = f"{verb}, by up to {_moved(difference, apart, scale)}"
        difference.text = f"{OUTLINES[code].name}: outline {words}"
        yield difference


def _given_outlines(film: CaseFilm) -> dict[str, Outline]:
    """One that was removed has no nodes."""
    removed = {code: Outline() for code in film.corrections.removed_outlines}
    return {outline.code: outline for outline in film.corrections.outlines} | removed


def _furthest(outline: Outline, other: Outline, scale: Calibration) -> float:
    """How far a node lies from the other's line, so that adding a node on the line is no change."""
    nodes, path = _nodes(outline, scale)[:, None], _nodes(other, scale)
    if other.closed:
        path = np.vstack([path, path[:1]])
    starts, steps = path[:-1], np.diff(path, axis=0)
    along = ((nodes - starts) * steps).sum(-1) / (steps**2).sum(-1).clip(1e-9)
    nearest = starts + along.clip(0, 1)[..., None] * steps
    return float(np.linalg.norm(nodes - nearest, axis=-1).min(1).max())


def _nodes(outline: Outline, scale: Calibration) -> Floats:
    return np.column_stack([outline.x_px, np.multiply(outline.y_px, scale.pixel_aspect or 1)])


def _moved(difference: Difference, pixels: float, scale: Calibration) -> str:
    """Records the distance, and gives it in words."""
    difference.distance_px = round(pixels, 2)
    if not scale.mm_per_px:
        return f"{pixels:.1f} pixels"
    difference.distance_mm = round(pixels * scale.mm_per_px, 2)
    return f"{pixels * scale.mm_per_px:.1f} mm"


def _scale(analysis: Analysis) -> str:
    return text.scale_words(analysis.calibration) if analysis.calibration.mm_per_px else ""


def _measurements(old: Analysis, new: Analysis) -> Iterator[Difference]:
    before, after = (
        {m.code: m for m in analysis.measurements if m.code in MAIN_MEASUREMENTS}
        for analysis in (old, new)
    )
    for code in MAIN_MEASUREMENTS:
        then, now = before.get(code), after.get(code)
        if either := now or then:
            values = (text.value(m) if m else "" for m in (then, now))
            yield from changed("measurement", code, either.name, *values)


def _conclusions(old: Analysis, new: Analysis) -> Iterator[Difference]:
    labels = (
        decisions.label(analysis.diagnosis.mandible) if analysis.diagnosis.mandible else ""
        for analysis in (old, new)
    )
    yield from changed("conclusion", "mandible", "Mandible", *labels)
    plans = old.extraction.primary.name, new.extraction.primary.name
    yield from changed("conclusion", "extraction", "Extraction plan", *plans)
    if old.diagnosis.language_model.steps != new.diagnosis.language_model.steps:
        is_shown = any(step.text for step in new.diagnosis.language_model.steps)
        words = f"The language model's explanation is {'new' if is_shown else 'left out'}"
        yield Difference(kind="conclusion", code="explanation", text=words)
