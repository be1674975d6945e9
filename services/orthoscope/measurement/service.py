"""Measuring a tracing."""

import functools
import math
from itertools import compress
from typing import Any

import numpy as np

from orthoscope.core.catalogue import (
    INCISORS,
    LANDMARKS,
    TRACING_LINES,
    is_doubtful,
    is_from_outlines,
    is_on_film,
)
from orthoscope.core.errors import InvalidArgumentError
from orthoscope.core.limits import AGE_YEARS, PIXEL_ASPECT
from orthoscope.core.occlusion import redundant
from orthoscope.core.outlines import OUTLINES
from orthoscope.measurement.assessment import Assessor
from orthoscope.measurement.figure import Stroke, strokes
from orthoscope.measurement.formula import Values
from orthoscope.measurement.given import check_points, given_values
from orthoscope.measurement.model import Definitions, Measure
from orthoscope.measurement.norms import Audience, choose_norms
from orthoscope.measurement.scale import is_life_size, settle_scale
from orthoscope.measurement.superimposition import superimpose
from orthoscope.measurement.tracing import AS_TRACED, MIRRORED, NUDGED, RESIZED, STEP, Tracing
from orthoscope.measurement.trust import judge
from orthoscope.v1 import measurement_pb2 as pb
from orthoscope.v1.common_pb2 import Notice
from orthoscope.v1.tracing_pb2 import REVIEW_REASON_NOT_SHOWN, REVIEW_REASON_OFF_FILM

Z95 = 1.96
_ABSENT = {REVIEW_REASON_OFF_FILM: "off the film", REVIEW_REASON_NOT_SHOWN: "not seen on the film"}


class Measurements:
    def __init__(self, definitions: Definitions) -> None:
        self._definitions = definitions
        self._norms = functools.lru_cache(256)(functools.partial(choose_norms, definitions))

    def Measure(self, request: pb.MeasureRequest) -> pb.MeasureResponse:
        unplaced = check_points(request.landmarks)
        offered = request.calibration
        aspect = offered.pixel_aspect if offered.HasField("pixel_aspect") else 1
        PIXEL_ASPECT.check(aspect)
        absent = {p.code: _ABSENT[p.review_reason] for p in request.landmarks if not is_on_film(p)}
        unused = unplaced | absent.keys() | redundant({p.code: p for p in request.landmarks})
        landmarks = [point for point in request.landmarks if point.code not in unused]
        tracing = Tracing(landmarks, aspect)
        age = request.patient.age_years if request.patient.HasField("age_years") else None
        calibration, notices = settle_scale(offered, tracing.size_px_per_mm, age)
        norms = self._norms(self._audience(request, age, calibration.life_size))
        given = given_values(request.values, self._definitions.measures)
        if given and not landmarks:
            notices.clear()  # values need no scale
        if tracing.strays:
            message = f"Far from where they lie in any usual skull: {', '.join(tracing.strays)}."
            notices.append(Notice(code="STRAY_LANDMARKS", message=f"{message} Check them."))
        verdict = judge(landmarks, tracing, request.checked)
        assessor = Assessor(norms, is_life_size(calibration), verdict.withheld, request.checked)
        response = pb.MeasureResponse(calibration=calibration, notices=verdict.notices + notices)
        if not request.codes:
            response.analyses.extend(self._definitions.analyses.values())

        outlined = any(map(is_from_outlines, landmarks))
        measures = _asked(self._definitions.measures, request)
        with np.errstate(all="ignore"):
            values: Values = tracing.variants(calibration.mm_per_px or 1)
            table = np.full((len(measures), tracing.variant_count), np.nan)
            gaps = [
                _compute(measure, values, row) for measure, row in zip(measures, table, strict=True)
            ]
            as_traced = table[:, AS_TRACED, None]
            slopes = (table[:, NUDGED] - as_traced) / STEP
            margins = (Z95 * np.sqrt(np.square(slopes).sum(1))).tolist()
            changed = ~np.isclose(table[:, [RESIZED, MIRRORED]], as_traced, atol=1e-6)
            needs_scale, needs_side = changed.T
        flagged = [i for i, point in enumerate(landmarks) if is_doubtful(point)]
        doubts = [landmarks[i].code for i in flagged]
        moves = (abs(slopes.reshape(len(measures), -1, 2)[:, flagged]).sum(2) > 1e-5).tolist()

        for i, (measure, value) in enumerate(
            zip(measures, as_traced.ravel().tolist(), strict=True)
        ):
            if measure.code in given:
                result = response.measurements.add()
                assessor.fill(result, measure, given[measure.code], 0)
                result.note = f"Measured elsewhere. {result.note}".strip()
            elif gaps[i] is not None:
                lacks = [c for c in LANDMARKS if c in measure.term.needs and c not in values]
                _omit(response, measure, gaps[i] or _lacking(lacks, absent, outlined), lacks)
            elif not math.isfinite(value + margins[i]):
                _omit(response, measure, "Two of its points coincide, or its lines never meet.")
            elif not calibration.mm_per_px and (needs_scale[i] or measure.unit == "mm"):
                _omit(response, measure, "There is no usable scale.")
            elif needs_side[i] and not tracing.side_is_known:
                _omit(response, measure, "The points given do not show which way the head faces.")
            else:
                result = response.measurements.add(doubtful_landmarks=compress(doubts, moves[i]))
                assessor.fill(result, measure, value, margins[i])
                if measure.code == request.draw:
                    _draw(response, strokes(measure.term, values), tracing)
        cited = {m.norm.norm_set for m in response.measurements}
        response.norm_sets.extend(s for c, s in self._definitions.norm_sets.items() if c in cited)
        return response

    def Superimpose(self, request: pb.SuperimposeRequest) -> pb.Superimposition:
        return superimpose(request, self.Measure)

    def GetCatalogue(self, request: pb.GetCatalogueRequest) -> pb.GetCatalogueResponse:
        return pb.GetCatalogueResponse(
            landmarks=[
                pb.LandmarkDefinition(
                    code=e.code, name=e.name, definition=e.definition, aliases=e.aliases
                )
                for e in LANDMARKS.values()
            ],
            measurements=[
                pb.MeasurementDefinition(
                    code=m.code,
                    name=m.name,
                    unit=m.unit,
                    definition=m.definition,
                    formula=m.formula,
                    landmark_codes=[code for code in LANDMARKS if code in m.term.needs],
                    possible=pb.Interval(low=m.possible.low, high=m.possible.high)
                    if m.possible
                    else None,
                )
                for m in self._definitions.measures.values()
            ],
            analyses=self._definitions.analyses.values(),
            norm_sets=self._definitions.norm_sets.values(),
            constructions=self._definitions.constructions,
            tracing_lines=[pb.TracingLine(**line._asdict()) for line in TRACING_LINES],
            tooth_outlines=[pb.ToothOutline(**tooth._asdict()) for tooth in INCISORS],
            outlines=[
                pb.OutlineDefinition(
                    code=e.code,
                    name=e.name,
                    definition=e.definition,
                    tissue=e.tissue,
                    closed=e.closed,
                    landmark_codes=e.landmarks,
                )
                for e in OUTLINES.values()
            ],
        )

    def _audience(self, request: pb.MeasureRequest, age: float | None, life_size: bool) -> Audience:
        patient, sets = request.patient, self._definitions.norm_sets
        if age is not None:
            AGE_YEARS.check(age)
        population = patient.population.strip().lower()
        populations = sorted({s.population for s in sets.values()} - {""})
        if population and population not in populations:
            raise InvalidArgumentError(
                f"No norms are kept for that population, only for: {', '.join(populations)}. "
                "Leave it out, or add its norms in a definitions file."
            )
        norm_set = next((c for c in sets if c.lower() == request.norm_set.lower()), "")
        if request.norm_set and not norm_set:
            raise InvalidArgumentError(f"The norm set must be one of: {', '.join(sets)}.")
        return Audience(age, patient.sex, population, norm_set, life_size)


def _asked(known: dict[str, Measure], request: pb.MeasureRequest) -> list[Measure]:
    if {*request.codes, request.draw} - {""} - known.keys() or "" in request.codes:
        raise InvalidArgumentError("A code is no measurement's. The catalogue lists them.")
    return [known[code] for code in dict.fromkeys(request.codes or known)]


def _compute(measure: Measure, values: Values, row: Any) -> str | None:
    """Fills the row, or says why not; an empty reason means that points are lacking."""
    try:
        row[:] = measure.term.compute(values)
    except KeyError:
        return ""
    if rule := measure.only_if:
        try:
            holds = rule.low <= np.ravel(rule.term.compute(values))[AS_TRACED] <= rule.high
        except KeyError as lacking:
            return f"{rule.otherwise} Checking that needs {lacking.args[0]}."
        return None if holds else rule.otherwise
    return None


def _draw(response: pb.MeasureResponse, lines: list[Stroke], tracing: Tracing) -> None:
    for start, end, continuation in lines:
        (x1, y1), (x2, y2) = (
            tracing.pixel(p, response.calibration.mm_per_px or 1) for p in (start, end)
        )
        response.figure.add(x1_px=x1, y1_px=y1, x2_px=x2, y2_px=y2, continuation=continuation)


def _lacking(codes: list[str], absent: dict[str, str], outlined: bool) -> str:
    if outlined and all(LANDMARKS[code].from_outlines for code in codes):
        return f"It needs {', '.join(codes)}, which this film's outlines do not give."
    named = [f"{code} ({absent[code]})" if code in absent else code for code in codes]
    return f"It needs {', '.join(named)}."


def _omit(
    response: pb.MeasureResponse, measure: Measure, reason: str, lacks: list[str] | None = None
) -> None:
    response.omitted.add(
        code=measure.code, name=measure.name, reason=reason, missing_landmarks=lacks
    )
