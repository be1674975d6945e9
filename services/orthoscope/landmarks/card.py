"""What the detector needs to know about a trained model, stored beside the refiner's weights."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

import numpy as np

from orthoscope.core.errors import ModelUnavailableError
from orthoscope.core.geometry import Floats
from orthoscope.core.runner import model_folder

LOCATOR = "landmark_locator"
REFINER = "landmark_refiner"
MODELS = (LOCATOR, REFINER)
FILE = "landmarks.json"
MAX_SD = 0.15
_ARRAYS = {"template": 5, "gains": 5, "floors": 8}  # each with the digits that are kept


@dataclass(frozen=True)
class Card:
    """Lengths are in the template's units, in which the refiner's square is -1..1."""

    version: str
    codes: list[str]
    template: Floats  # the mean shape, upright and facing right
    locator_side: int
    refiner_side: int
    gains: Floats  # a 2x2 matrix for each point, from calibration
    floors: Floats  # a covariance for each point's radius: what clinicians themselves leave open
    review_radius: float  # a point is flagged if its 95% radius, without the floor, is larger
    reach: float = 1  # how far from its square's centre the refiner sees
    # By the name of a set of training films: from the model's points to that set's clinicians'.
    schools: dict[str, Floats] = field(default_factory=dict)

    def covariances(self, scatter: Floats) -> Floats:
        """Errors grow about as the square of a heatmap's spread, up to the heatmap's reach."""
        covariances = scatter @ self.gains @ scatter
        size = np.trace(covariances, axis1=-2, axis2=-1)[..., None, None]
        return np.asarray(covariances * np.minimum(1, MAX_SD**2 / size))

    def write(self, folder: Path) -> None:
        fields = asdict(self)
        for name, digits in _ARRAYS.items():
            fields[name] = fields[name].round(digits).tolist()
        fields["schools"] = {name: o.round(5).tolist() for name, o in self.schools.items()}
        lines = (f"  {json.dumps(name)}: {json.dumps(value)}" for name, value in fields.items())
        (folder / FILE).write_text("{\n" + ",\n".join(lines) + "\n}\n", "utf-8")


def read_card(repository: Path) -> Card:
    path = model_folder(repository, REFINER) / FILE
    try:
        fields = json.loads(path.read_bytes())
        arrays = {name: np.array(fields[name]) for name in _ARRAYS}
        schools = {name: np.array(offsets) for name, offsets in fields.get("schools", {}).items()}
        return Card(**fields | arrays | {"schools": schools})
    except (OSError, ValueError, TypeError, KeyError, AttributeError) as error:
        raise ModelUnavailableError(f"{REFINER}'s {FILE} is missing or damaged.") from error


def radius95(covariances: Floats) -> Floats:
    """The circle that holds 95% of a normal error: 1.96 SD if flat, 2.45 if round (within 1%)."""
    minor, major = np.moveaxis(np.sqrt(np.linalg.eigvalsh(covariances).clip(1e-30)), -1, 0)
    ratio = minor / major
    return np.asarray(major * (1.96 + 0.122 * ratio**2 + 0.37 * ratio**3))
