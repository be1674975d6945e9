"""Scoring outlines on real films. The benchmarks use it too."""

import functools
from dataclasses import dataclass

import cv2
import numpy as np

from orthoscope.core.geometry import apply
from orthoscope.core.imaging import read_film
from orthoscope.core.outlines import OUTLINES
from orthoscope.core.polylines import beziers, feet, flattened, nodes_of, place_of
from orthoscope.core.runner import default_repository
from orthoscope.embedded import landmark_service, tracer
from orthoscope.landmarks.outlining import Nodes, Outliner
from orthoscope.landmarks.second_opinion import disputed
from orthoscope.training.landmarks.dataset import CODES
from orthoscope.v1.landmarks_pb2 import DetectRequest, DetectResponse
from orthoscope.v1.tracing_pb2 import ORIGIN_DETECTED

ON_OUTLINES = ("R", "Go", "B", "Pog", "Me", "A", "Or")
SAME = np.eye(3)


@functools.cache
def shipped():
    network = tracer(default_repository(), threads=1)
    return landmark_service(default_repository(), 1), network, Outliner(network.card)


@dataclass
class Outlined:
    response: DetectResponse
    nodes: Nodes  # as the network gave them: every landmark is hidden from it

    @property
    def places(self):
        return {point.code: place_of(point, 1) for point in self.response.landmarks}

    def unpinned(self, code):
        row = self.nodes.places[np.array(shipped()[1].card.parts) == code]
        return curve(row, OUTLINES[code].closed)

    def meetings(self, landmarks):
        return shipped()[2].pinning.meetings(self.nodes.places, landmarks)

    def disputes(self, landmarks):
        return disputed(self.meetings(landmarks), self.nodes.shown, self.nodes.mm)

    def drawn(self):
        return {line.code: nodes_of(line, 1) for line in self.response.outlines}


def outlined(pixels):
    service, network, outliner = shipped()
    image = cv2.imencode(".bmp", pixels)[1].tobytes()
    response, film = service.Detect(DetectRequest(image=image, scale_known=True)), read_film(image)
    detected = [point for point in response.landmarks if point.origin == ORIGIN_DETECTED]
    places = {point.code: np.array([point.x_px, point.y_px]) for point in detected}
    traced = network.trace(film, places, response.film.negative)
    return Outlined(response, outliner.nodes(film, traced))


def curve(nodes, closed):
    return flattened(beziers(nodes, closed), 4)


def clinicians(case):
    places = zip(CODES, case.reference @ [1, 1j], strict=True)
    return {code: place for code, place in places if np.isfinite(place)}


def mm_to_outlines(case, found):
    truth, distances = clinicians(case), {}
    for code in (code for code in ON_OUTLINES if code in truth):
        owner = next(entry.code for entry in OUTLINES.values() if code in entry.passes)
        distances[code] = feet(found.unpinned(owner), truth[code]).distances.min()
    return {code: distance * case.scoring_scale for code, distance in distances.items()}


def mm_to_nodes(case, found):
    truth, named = clinicians(case), shipped()[1].card.named
    return {
        code: abs(found.nodes.places[named[code]] - place) * case.scoring_scale
        for code, place in truth.items()
        if code in named
    }


def saddle_angle(places):
    """N-S-Ba, in degrees."""
    return abs(np.angle((places["Ba"] - places["S"]) / (places["N"] - places["S"]), deg=True))


def mirrored(pixels):
    return pixels[:, ::-1], np.array([[-1, 0, pixels.shape[1] - 1], [0, 1, 0], [0, 0, 1]])


def turned(pixels, degrees=25):
    height, width = pixels.shape
    side = round(np.hypot(height, width))
    matrix = cv2.getRotationMatrix2D((width // 2, height // 2), degrees, 1)
    matrix[:, 2] += (side - width) // 2, (side - height) // 2
    return cv2.warpAffine(pixels, matrix, (side, side)), np.vstack([matrix, [0, 0, 1]])


def inverted(pixels):
    return 255 - pixels, SAME


COPIES = (mirrored, turned, inverted)


def px_between_copies(pixels, found, copy):
    """For each outline that both have, how far the copy's nodes lie from the original's curve."""
    changed, matrix = copy(pixels)
    own, distances = found.drawn(), {}
    for code, nodes in outlined(changed).drawn().items():
        if code in own:
            back = apply(np.linalg.inv(matrix), np.c_[nodes.real, nodes.imag]) @ [1, 1j]
            path = curve(own[code], OUTLINES[code].closed)
            distances[code] = feet(path, back[:, None]).distances.min(1).mean()
    return distances


def harsh(pixels):
    """Faint edges, such as the airway's walls, become as strong as the jaw's."""
    small = cv2.resize(pixels, None, fx=0.1, fy=0.1, interpolation=cv2.INTER_AREA)
    base = cv2.resize(cv2.GaussianBlur(small, (0, 0), len(small) / 100), pixels.shape[::-1])
    sharpened = cv2.addWeighted(pixels, 3, base, -2, 0)
    return cv2.createCLAHE(4, (8, 8)).apply(sharpened)


def go_on_airway(case, found):
    """The place on a wall of the airway that is nearest to Go, yet over 4 mm from the jaw."""
    go, jaw = clinicians(case)["Go"], found.unpinned("mandible")
    walls = np.concatenate([found.unpinned(code) for code in ("airway_back", "airway_front")])
    wrong = walls[feet(jaw, walls[:, None]).distances.min(1) * case.scoring_scale > 4]
    return wrong[abs(wrong - go).argmin()]
