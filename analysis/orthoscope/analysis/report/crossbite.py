"""Crossbite results in words, and a photo with its activation map."""

from collections.abc import Iterator

import cv2
import numpy as np
from PIL import Image

from orthoscope.analysis.report.clinician import stated_by
from orthoscope.core.imaging import read_photo
from orthoscope.v1 import crossbite_pb2 as pb

PICTURE_SIDE = 600
GLOW = (0, 200, 255)  # nothing in a mouth has this colour
MAX_OPACITY = 0.6
MAP_LEGEND = "Blue marks where the network found signs of a crossbite; it outlines no tooth."

_VIEWS = {
    pb.PHOTO_VIEW_FRONTAL_BITE: "frontal bite",
    pb.PHOTO_VIEW_SIDE_BITE: "side bite",
    pb.PHOTO_VIEW_OCCLUSAL: "occlusal",
    pb.PHOTO_VIEW_NOT_INTRAORAL: "not an intraoral photo",
}
_STATUSES = {
    pb.CROSSBITE_STATUS_ABSENT: "not seen",
    pb.CROSSBITE_STATUS_UNSURE: "unsure",
    pb.CROSSBITE_STATUS_PRESENT: "seen",
}

Result = pb.PhotoAssessment | pb.CrossbiteAssessment
Facts = Iterator[tuple[str, str]]  # each a label and its words


def view(photo: pb.PhotoAssessment) -> str:
    return _VIEWS.get(photo.view, "not recognised")


def caption(photo: pb.PhotoAssessment, with_findings: bool) -> str:
    """Its view, and all that a clinician has said of it."""
    words = view(photo).capitalize()
    if photo.HasField("view_clinician"):
        unfit = ", unfit to judge" if photo.refusal.code == "UNFIT" else ""
        words += f"{unfit}. {stated_by(photo.view_clinician)}"
    for kind, found in (("Frontal", photo.frontal), ("Lateral", photo.lateral)):
        if with_findings and found.HasField("clinician"):
            words = f"{words.removesuffix('.')}. {kind} crossbite: {finding(found)}"
    return words


def status(value: pb.CrossbiteFinding | pb.ReverseOverjet) -> str:
    return _STATUSES.get(value.status, "not assessed")


def finding(value: pb.CrossbiteFinding) -> str:
    if value.HasField("clinician"):
        return f"{status(value)}. {stated_by(value.clinician)}"
    if not value.HasField("probability"):
        return f"{status(value)}. {value.reason}".strip()
    return f"{status(value)} (probability {_percent(value.probability)})"


def _percent(probability: float) -> str:
    if probability < 0.01:
        return "under 1%"
    if probability > 0.99:
        return "over 99%"
    return f"{probability:.0%}"


def reverse_overjet(film: pb.ReverseOverjet) -> str:
    words = status(film)
    if film.HasField("overjet_mm"):
        overjet = f"overjet {film.overjet_mm:.1f} mm"
        if film.HasField("interval95"):
            overjet += f", 95% interval {film.interval95.low:.1f} to {film.interval95.high:.1f}"
        words += f" ({overjet})"
    return f"{words}. {film.reason}" if film.reason else words


def is_stated(result: Result) -> bool:
    return result.frontal.HasField("clinician") or result.lateral.HasField("clinician")


def photo_facts(photo: pb.PhotoAssessment) -> Facts:
    yield "View", view(photo)
    if photo.HasField("refusal"):
        yield "Not assessed", photo.refusal.message
    else:
        yield from _findings(photo)


def patient_facts(patient: pb.CrossbiteAssessment) -> Facts:
    yield "Photos assessed", f"{patient.assessed_photo_count} of {patient.photo_count}"
    yield from _findings(patient)
    yield "Reverse overjet on the film", reverse_overjet(patient.reverse_overjet)
    yield from advice(patient)


def advice(patient: pb.CrossbiteAssessment) -> Facts:
    for grade in patient.grades:
        yield f"{grade.index} for the {grade.finding}", f"{' or '.join(grade.grades)}. {grade.note}"
    yield "Referral", patient.referral_hint


def models(result: Result) -> str:
    return ", ".join(f"{model.name} {model.version}" for model in result.models)


def _findings(result: Result) -> Facts:
    yield "Frontal crossbite", finding(result.frontal)
    yield "Lateral crossbite", finding(result.lateral)
    # It is left out where it only repeats them.
    if result.either.HasField("probability") and result.either not in (
        result.frontal,
        result.lateral,
    ):
        yield "Either kind", finding(result.either)


def draw_map(photo: pb.PhotoAssessment, image: bytes, side: int = PICTURE_SIDE) -> Image.Image:
    """The photo, at most `side` on its shorter side, under its map if it has one."""
    pixels, grid = read_photo(image, side), photo.activation_map
    if grid.cells:
        cells = np.array(grid.cells, np.float32).reshape(-1, grid.columns) / 100
        glow = cv2.resize(cells, pixels.shape[1::-1], interpolation=cv2.INTER_CUBIC).clip(0, 1)
        pixels = (
            pixels + (np.array(GLOW, np.float32) - pixels) * MAX_OPACITY * glow[..., None]
        ).astype(np.uint8)
    return Image.fromarray(pixels)
