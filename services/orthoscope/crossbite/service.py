"""Assessing a photo, and combining a patient's."""

from collections.abc import Mapping
from pathlib import Path

from orthoscope.core.errors import InvalidArgumentError, ModelUnavailableError
from orthoscope.core.geometry import Floats
from orthoscope.core.imaging import Colour, read_photo
from orthoscope.core.model_versions import at_one_moment
from orthoscope.core.runner import OnnxRunner, Runner, default_repository
from orthoscope.crossbite.card import EITHER, FRONTAL, LATERAL, VIEWER, Card, read_cards
from orthoscope.crossbite.findings import (
    ASSESSED,
    QUESTIONS,
    UNSURE,
    chances,
    conclude,
    judged,
    not_assessed,
    take_stated,
)
from orthoscope.crossbite.framing import framed, front_teeth, unframed
from orthoscope.crossbite.patient import combine
from orthoscope.crossbite.viewer import Sight, as_input, as_stated, look
from orthoscope.v1 import crossbite_pb2 as pb
from orthoscope.v1.common_pb2 import Notice

READ_SIDE = 360  # no network takes more
MAP_CELLS = 16  # across a map of the front teeth, laid on the whole photo
VIEW_NAMES = {
    "frontal": pb.PHOTO_VIEW_FRONTAL_BITE,
    "side": pb.PHOTO_VIEW_SIDE_BITE,
    "occlusal": pb.PHOTO_VIEW_OCCLUSAL,
    "other": pb.PHOTO_VIEW_NOT_INTRAORAL,
}
_SUBJECTS = {
    FRONTAL: "frontal crossbites",
    LATERAL: "lateral crossbites",
    EITHER: "both kinds of crossbite",
}
_UPSIDE_DOWN = Notice(
    code="MAYBE_UPSIDE_DOWN",
    message=(
        "A photo may be upside down, which swaps a normal bite and a crossbite, so its findings "
        "are unsure. A deep crossbite can look like that too."
    ),
)
_FAULTY = Notice(
    code="SCREENED_DESPITE_FAULT",
    message=(
        "A photo was screened on a clinician's word, though the model would have refused it. The "
        "model was not made for such photos, so its findings there are unsure."
    ),
)
_NO_VIEWER = Notice(
    code="NO_VIEW_MODEL",
    message=f"The model repository has no {VIEWER}. Copy it there from the shipped one.",
)


class Crossbites:
    def __init__(self, runner: Runner, cards: Mapping[str, Card]) -> None:
        self._runner, self._viewer = runner, cards.get(VIEWER)
        self._classifiers = {name: card for name, card in cards.items() if name != VIEWER}

    def AssessPhoto(self, request: pb.AssessPhotoRequest) -> pb.PhotoAssessment:
        photo = read_photo(request.image, READ_SIDE)
        result, stated = pb.PhotoAssessment(), request.stated
        sight = Sight(None, refusal=_NO_VIEWER, faulty=True)
        if self._viewer:
            sight = look(self._runner, self._viewer, photo)
            _credit(result, VIEWER, self._viewer)
        if stated.view or stated.unfit:
            sight = as_stated(sight, _view_named(stated.view), stated.unfit)
            result.view_clinician.CopyFrom(stated.view_clinician)
            result.view_clinician.SetInParent()
        result.MergeFrom(
            pb.PhotoAssessment(
                view=VIEW_NAMES.get(str(sight.view)),
                view_confidence=sight.confidence,
                refusal=sight.refusal,
            )
        )
        for question in QUESTIONS:
            reason = sight.refusal.message if sight.refusal else self._uncovered(question)
            getattr(result, question).CopyFrom(not_assessed(reason))
        if not sight.refusal:
            for name, card in self._classifiers.items():
                self._classify(result, name, card, photo, sight)
        if (sight.upside_down or sight.faulty) and result.HasField("activation_map"):
            result.notices.append(_FAULTY if sight.faulty else _UPSIDE_DOWN)
            for finding in (result.frontal, result.lateral, result.either):
                finding.status = UNSURE if finding.status in ASSESSED else finding.status
        if take_stated(result, stated):
            for name in ("refusal", "activation_map", "class_probabilities"):
                result.ClearField(name)
        conclude(result)
        return result

    def CombinePhotos(self, request: pb.CombinePhotosRequest) -> pb.CrossbiteAssessment:
        overjet = request.overjet if request.HasField("overjet") else None
        return combine(request.photos, overjet, request.stated)

    def _uncovered(self, question: str) -> str:
        cards = self._classifiers.values()
        if views := [v for c in cards if question in c.covers for v in c.covers[question].views]:
            return f"The model for {_SUBJECTS[question]} was validated on {views[0]} views only."
        return (
            f"No validated model covers {_SUBJECTS[question]}. Train one on your own photos with "
            "`orthoscope train crossbite FOLDER`."
        )

    def _classify(
        self, result: pb.PhotoAssessment, name: str, card: Card, photo: Colour, sight: Sight
    ) -> None:
        """Answers those open questions that this model was validated on, in this view."""
        covers = {
            question: cover
            for question, cover in card.covers.items()
            if sight.view in cover.views and getattr(result, question).status not in ASSESSED
        }
        if not covers:
            return
        frame = None
        if card.front_only and sight.teeth is not None:
            frame = front_teeth(photo, sight.teeth)
        seen = photo if frame is None else framed(photo, frame, card.side)
        answer = self._runner.run(name, {"image": as_input(seen, card.side)[None]})
        probabilities = answer["probabilities"][0].astype(float)
        chance = chances(card.classes, probabilities)
        for question, cover in covers.items():
            getattr(result, question).CopyFrom(judged(float(chance[question]), cover))
        if LATERAL in covers and FRONTAL in chance and chance[FRONTAL] > 0.5:
            hidden = "The model cannot see a lateral crossbite behind a likely frontal one."
            result.lateral.CopyFrom(not_assessed(hidden))
        if len(covers) == len(QUESTIONS):
            rounded = dict(zip(card.classes, probabilities.round(4).tolist(), strict=True))
            result.class_probabilities.CopyFrom(pb.ClassProbabilities(**rounded))
        if not result.HasField("activation_map"):
            signs = answer["maps"][0, probabilities[1:].argmax()].clip(0)
            if frame is not None:
                signs = unframed(signs, frame, photo, MAP_CELLS)
            result.activation_map.CopyFrom(_grid(signs, 1 - probabilities[0]))
        _credit(result, name, card)


def in_process(repository: Path | None = None) -> Crossbites:
    """The service on ONNX Runtime. Its networks are too small to gain from a second thread."""
    repository = repository or default_repository()
    if not repository.is_dir():
        raise ModelUnavailableError("The model repository is not a folder.")

    def load() -> Crossbites:
        cards = read_cards(repository)
        return Crossbites(OnnxRunner(repository, tuple(cards), 1), cards)

    return at_one_moment(repository, load)


def _view_named(view: int) -> str | None:
    name = next((name for name, known in VIEW_NAMES.items() if known == view), None)
    if view and not name:
        raise InvalidArgumentError("The stated view is none of PhotoView's values.")
    return name


def _grid(signs: Floats, probability: float) -> pb.ActivationMap:
    """The peak is the probability, so that a normal bite does not glow like a crossbite."""
    cells = 100 * probability * signs / max(signs.max(), 1e-6)
    return pb.ActivationMap(columns=signs.shape[1], cells=cells.round().astype(int).ravel())


def _credit(result: pb.PhotoAssessment, name: str, card: Card) -> None:
    result.models.add(name=f"orthoscope-{name.replace('_', '-')}", version=card.version)
    result.notices.extend(Notice(code=code, message=text) for code, text in card.notices.items())
