"""A first look at an image, before anything is stored: what it is, and what the models see."""

from dataclasses import dataclass
from enum import Enum, auto

from orthoscope.analysis import photos
from orthoscope.analysis.workflow import Workflow
from orthoscope.core.errors import NotACephalogramError, UnavailableError, UnreadableImageError
from orthoscope.core.imaging import read_film
from orthoscope.v1.cases_pb2 import CaseFilm
from orthoscope.v1.crossbite_pb2 import PHOTO_VIEW_NOT_INTRAORAL, PhotoAssessment
from orthoscope.v1.tracing_pb2 import REVIEW_REASON_OFF_FILM

NOT_A_FILM = "It is not a lateral cephalogram."
NOT_A_PHOTO = "It is not an intraoral photograph."


class Kind(Enum):
    FILM = auto()
    PHOTO = auto()


@dataclass(frozen=True)
class Labels:
    """What a file claims. It only says what to keep when no model is sure, or is there."""

    may_be_photo: bool = True
    is_photo: bool = False
    is_radiograph: bool = False


# A person chose the file, so a picture that the photos' model is unsure of is kept as a photo.
CHOSEN = Labels(is_photo=True)


@dataclass(frozen=True)
class Seen:
    """A film or a photo. Either lacks its model's answer while that service is down."""

    film: CaseFilm | None = None
    assessment: PhotoAssessment | None = None
    model_assessment: PhotoAssessment | None = None  # of a moved photo with overrides


def inspect(workflow: Workflow, data: bytes, kind: Kind | Labels) -> Seen:
    """With only labels, the picture decides. Raises NotACephalogramError for what is not wanted."""
    if kind is Kind.FILM:
        return _as_film(workflow, data)
    if kind is Kind.PHOTO:
        return Seen(assessment=photos.assess(workflow.crossbite, data))
    try:
        return _by_its_picture(workflow, data, kind)
    except NotACephalogramError:
        reasons = [NOT_A_FILM, NOT_A_PHOTO] if kind.may_be_photo else [NOT_A_FILM]
        raise NotACephalogramError(" ".join(reasons)) from None


def _as_film(workflow: Workflow, data: bytes) -> Seen:
    try:
        return Seen(CaseFilm(detection=workflow.detect(data)))
    except UnavailableError:
        read_film(data)  # it is kept for later, if it is an image at all
        return Seen(CaseFilm())


def _by_its_picture(workflow: Workflow, data: bytes, labels: Labels) -> Seen:
    assessment, is_no_mouth = None, True
    if labels.may_be_photo:
        try:
            assessment = photos.assess(workflow.crossbite, data)
        except UnreadableImageError:
            pass  # a film needs no colours, and says itself if it cannot be read either
        else:
            is_no_mouth = assessment is not None and assessment.view == PHOTO_VIEW_NOT_INTRAORAL
            if assessment and assessment.view and not is_no_mouth:
                return Seen(assessment=assessment)
    if labels.is_radiograph:
        return _as_film(workflow, data)
    try:
        return _as_whole_skull(workflow, data)
    except (NotACephalogramError, UnavailableError):
        if labels.is_photo and not is_no_mouth:
            return Seen(assessment=assessment)
        if assessment is None and not is_no_mouth:
            raise UnavailableError("A service is down. Send it again later.") from None
        raise


def _as_whole_skull(workflow: Workflow, data: bytes) -> Seen:
    """Jaws alone may be a panoramic film's, so they do not outweigh a label."""
    detection = workflow.detect(data)
    for point in detection.landmarks:
        if point.code in ("S", "N") and point.review_reason == REVIEW_REASON_OFF_FILM:
            raise NotACephalogramError(NOT_A_FILM)
    return Seen(CaseFilm(detection=detection))
