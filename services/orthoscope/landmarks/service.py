"""Detecting landmarks in a file."""

from collections.abc import Iterable, Iterator

import numpy as np

from orthoscope.core.detection import FilmToDetect
from orthoscope.core.geometry import Floats, apply
from orthoscope.core.imaging import Film, read_film
from orthoscope.core.occlusion import constructed
from orthoscope.core.outline_points import add_outline_points
from orthoscope.core.runner import Runner
from orthoscope.core.scales import offered, readings_of
from orthoscope.core.serving.stages import stage
from orthoscope.landmarks.card import Card, radius95
from orthoscope.landmarks.detector import Detector, Look
from orthoscope.landmarks.machine import identify
from orthoscope.landmarks.outlining import Outliner
from orthoscope.landmarks.profile import Profile, trace_profile
from orthoscope.landmarks.ruler import Ruler, read_ruler
from orthoscope.landmarks.tracer import Tracer
from orthoscope.landmarks.visibility import not_shown
from orthoscope.v1 import tracing_pb2 as pb
from orthoscope.v1.common_pb2 import Model
from orthoscope.v1.landmarks_pb2 import DetectRequest, DetectResponse

MAX_DISAGREEMENT = 0.1  # between the two networks, in the template's units: about 7 mm
READING_VERSION = 1


class Landmarks:
    def __init__(self, runner: Runner, card: Card, tracer: Tracer) -> None:
        self._detector, self._card, self._tracer = Detector(runner, card), card, tracer
        self._outliner = Outliner(tracer.card)

    def Detect(self, request: DetectRequest | FilmToDetect) -> DetectResponse:
        with stage("decode"):
            film = read_film(request.image)
        rough, fine = self._detector.detect(film)
        detected = dict(zip(self._card.codes, fine.on_film, strict=True))
        traced = self._tracer.start(film, detected, fine.negative)
        response = film.described()
        response.film.negative, response.reading_version = fine.negative, READING_VERSION
        response.model.CopyFrom(Model(name="orthoscope-landmarks", version=self._card.version))

        linear = fine.pose[:2, :2]
        in_crop = self._card.covariances(fine.scatter)
        covariances, floors = (linear @ c @ linear.T for c in (in_crop, self._card.floors))
        found = _marks(self._card.codes, fine.on_film, covariances, pb.ORIGIN_DETECTED, floors)
        with stage("profile"):
            profile = trace_profile(film, fine.pose, detected, fine.negative)
        reasons = dict(zip(detected, self._reasons(film, rough, fine, in_crop), strict=True))
        unsure = {code for code, reason in reasons.items() if reason}
        for code in not_shown(self._card.codes, fine.points, fine.view, profile, unsure):
            if reasons[code] != pb.REVIEW_REASON_OFF_FILM:
                reasons[code] = pb.REVIEW_REASON_NOT_SHOWN
        for point in found:
            if reason := reasons[point.code]:
                point.needs_review, point.review_reason = True, reason
            response.landmarks.append(point)
        _add_profile(response, profile)
        response.landmarks.extend(constructed({p.code: p for p in response.landmarks}))

        has_scale = request.scale_known or response.calibration.HasField("mm_per_px")
        with stage("ruler"):
            ruler = read_ruler(film, fine.pose, fine.negative, thorough=not has_scale)
        readings = [*readings_of(response.calibration).values(), *_readings(ruler)]
        response.calibration.CopyFrom(offered(response.calibration, readings))
        if machine := identify(film, ruler):
            response.machine.CopyFrom(machine)
        if nodes := traced():
            with stage("outlines"):
                self._outliner.add_to(response, self._outliner.nodes(film, nodes))
                add_outline_points(response)
        return response

    def _reasons(
        self, film: Film, rough: Look, fine: Look, in_crop: Floats
    ) -> list[pb.ReviewReason]:
        points = fine.on_film
        guesses = apply(np.linalg.inv(fine.pose), rough.on_film)
        guesses = np.concatenate([guesses, fine.points[len(guesses) :]])
        reasons = np.select(
            [
                ((points < -0.5) | (points > (film.width - 0.5, film.height - 0.5))).any(1),
                radius95(in_crop) > self._card.review_radius,
                np.hypot(*(guesses - fine.points).T) > MAX_DISAGREEMENT,
            ],
            [
                pb.REVIEW_REASON_OFF_FILM,
                pb.REVIEW_REASON_UNCERTAIN,
                pb.REVIEW_REASON_NETWORKS_DISAGREE,
            ],
        )
        return list(reasons.tolist())


def _add_profile(response: DetectResponse, profile: Profile) -> None:
    """A point that the model has learnt is not derived."""
    for part in profile.outline:
        x, y = part.T.round(1).tolist()
        response.profile.add(x_px=x, y_px=y)
    detected = {point.code for point in response.landmarks}
    if derived := {c: p for c, p in profile.points.items() if c not in detected}:
        places, covariances = map(np.array, zip(*derived.values(), strict=True))
        response.landmarks.extend(_marks(derived, places, covariances, pb.ORIGIN_DERIVED))


def _marks(
    codes: Iterable[str],
    places: Floats,
    covariances: Floats,
    origin: pb.Origin,
    floors: Floats | int = 0,
) -> Iterator[pb.Landmark]:
    radii = radius95(covariances + floors)
    rows = np.column_stack([places, radii, covariances.reshape(-1, 4)]).round(2)
    for code, (x, y, radius, xx, xy, _, yy) in zip(codes, rows.tolist(), strict=True):
        yield pb.Landmark(
            code=code,
            x_px=x,
            y_px=y,
            radius95_px=radius,
            covariance=pb.Covariance(xx_px2=xx, xy_px2=xy, yy_px2=yy),
            origin=origin,
        )


def _readings(ruler: Ruler | None) -> Iterator[pb.ScaleReading]:
    if ruler:
        x1, y1, x2, y2 = ruler.ends.round(1).ravel().tolist()
        length = (ruler.ticks - 1) * ruler.mm_per_tick
        yield pb.ScaleReading(
            source=pb.CALIBRATION_SOURCE_RULER,
            mm_per_px=float(f"{ruler.mm_per_px:.5g}"),
            life_size=not (ruler.drawn or ruler.unit_inferred),
            inferred=ruler.unit_inferred,
            ruler=pb.Ruler(x1_px=x1, y1_px=y1, x2_px=x2, y2_px=y2, length_mm=length),
        )
