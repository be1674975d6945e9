"""What a photo shows, which way up it is, and whether a bite can be judged from it."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from orthoscope.core.geometry import Floats
from orthoscope.core.imaging import Colour, resized
from orthoscope.core.runner import Runner
from orthoscope.crossbite.card import VIEWER, VIEWS, Card
from orthoscope.v1.common_pb2 import Notice

NOT_INTRAORAL = "NOT_AN_INTRAORAL_PHOTO"
MIN_SIDE_PX = 100
MAX_ASPECT = 5
MIN_COLOUR = 0.02  # see `colour_spread`
MIN_CONFIDENCE = 0.6
MAX_FAULT = 0.7

_OCCLUSAL = Notice(
    code="OCCLUSAL_VIEW",
    message="An occlusal view shows one arch, and not the bite. Give a frontal or side view.",
)
_UNCLEAR = Notice(
    code="UNCLEAR_VIEW",
    message="The view is unclear. Take the photo from the front or the side, cheeks held back.",
)
_TOO_SMALL = Notice(
    code="POOR_QUALITY", message="The photo is too small to judge. Export it at full size."
)
_POOR = Notice(
    code="POOR_QUALITY", message="The photo is too blurred, dark or bright to judge. Take it again."
)
_APART = Notice(
    code="TEETH_APART",
    message="The teeth are apart, or the bite is open. Take it with the back teeth together.",
)
_SIDEWAYS = Notice(
    code="SIDEWAYS", message="The photo lies on its side. Turn the upper teeth to the top."
)
_NO_MOUTH = Notice(
    code=NOT_INTRAORAL,
    message="This does not look like an intraoral photograph. "
    "Give a close-up of the teeth in colour, with lips and cheeks held back.",
)


@dataclass(frozen=True)
class Sight:
    view: str | None  # one of VIEWS
    confidence: float | None = None
    refusal: Notice | None = None
    upside_down: bool = False  # or a deep crossbite, which looks much the same
    teeth: Floats | None = None  # how much they cover of each cell of a grid
    faulty: bool = False  # whether it would be refused in any view


def as_input(photo: Colour, side: int) -> NDArray[np.uint8]:
    """The whole photo squeezed into a square, channels first, as every photo network takes it."""
    return np.ascontiguousarray(resized(photo, side, side).transpose(2, 0, 1))


def colour_spread(photo: Colour) -> float:
    """Colour that brightness does not explain, against the contrast. A tinted X-ray has none."""
    red, green, blue = resized(photo, 48, 48).reshape(-1, 3).T.astype(float)
    brightness = 0.299 * red + 0.587 * green + 0.114 * blue
    hues = np.column_stack([red - brightness, blue - brightness])
    powers = np.vander(brightness / 255, 4)
    unexplained = hues - powers @ np.linalg.lstsq(powers, hues)[0]
    return float(unexplained.std() / (brightness.std() + 1))


def look(runner: Runner, card: Card, photo: Colour) -> Sight:
    short, long = sorted(photo.shape[:2])
    if long > MAX_ASPECT * short or colour_spread(photo) < MIN_COLOUR:
        return Sight("other", refusal=_NO_MOUTH, faulty=True)
    answer = runner.run(VIEWER, {"image": as_input(photo, card.side)[None]})
    views, turns, (apart, poor) = (answer[name][0] for name in ("view", "turn", "faults"))
    view, confidence = VIEWS[int(views.argmax())], round(float(views.max()), 3)
    upright, quarter_turn, upside_down, three_quarter_turn = turns
    checks = (  # the first that fails is the refusal
        (view == "other", _NO_MOUTH),
        (view == "occlusal", _OCCLUSAL),
        (short < MIN_SIDE_PX, _TOO_SMALL),
        (poor > MAX_FAULT, _POOR),
        (confidence < MIN_CONFIDENCE, _UNCLEAR),
        (apart > MAX_FAULT, _APART),
        (quarter_turn + three_quarter_turn > 0.5, _SIDEWAYS),
    )
    refusals = [refusal for fails, refusal in checks if fails]
    return Sight(
        view,
        confidence,
        refusal=next(iter(refusals), None),
        upside_down=bool(upside_down > upright),
        teeth=answer["teeth"][0],
        faulty=any(refusal not in (_OCCLUSAL, _UNCLEAR) for refusal in refusals),
    )


def as_stated(sight: Sight, view: str | None, unfit: bool) -> Sight:
    """A clinician's view replaces the network's, and a view of the bite lifts its refusal."""
    view, refusal = view or sight.view, None
    if unfit:
        refusal = Notice(
            code="UNFIT", message="A clinician found that no bite can be judged from it."
        )
    elif view == "occlusal":
        refusal = _OCCLUSAL
    elif view == "other":
        refusal = Notice(code=NOT_INTRAORAL, message="It is not an intraoral photograph.")
    return replace(sight, view=view, confidence=None, refusal=refusal)
