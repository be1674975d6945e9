"""A usual skull with plain outlines, in mm and as the landmark service would give it."""

import cmath
import math

from orthoscope import embedded
from orthoscope.core.catalogue import LANDMARKS
from orthoscope.core.occlusion import constructed
from orthoscope.core.outline_points import CONSTRUCTED, add_outline_points
from orthoscope.core.outlines import OUTLINES
from orthoscope.v1 import tracing_pb2 as pb
from orthoscope.v1.landmarks_pb2 import DetectResponse

LATER = {"APOcc", "PPOcc", *CONSTRUCTED}
AT = {code: complex(*e.typical_mm) for code, e in LANDMARKS.items() if code not in LATER}


def through(*places):
    """Landmarks' codes and other places, with a node about every 4 mm between them."""
    corners = [AT.get(place, place) for place in places]
    nodes = [corners[0]]
    for end in corners[1:]:
        start, count = nodes[-1], max(1, round(abs(end - nodes[-1]) / 4))
        nodes += [start + (end - start) * step / count for step in range(1, count)] + [end]
    return nodes


NODES = {
    "skull_base": through("Ba", -6 + 2j, 5j, 6 - 3j, "N"),
    "pterygomaxillary_fissure": through("Pt", 22 + 17j, 20 + 34j, 18 + 24j),
    "maxilla": through("ANS", "A", 68 + 57j, 58 + 58j, 50 + 46j, "PNS", 62 + 41j),
    "mandible": through(
        *(-3 + 33j, -5 + 23j, -8 + 20j, "Co", -15 + 25j, "Ar", "R", -11 + 66j, "Go", 78j),
        *("Me", "Gn", "Pog", "Pm", "B", 62 + 77j),
    ),
    "ramus": through(-2 + 32j, "R3", 20 + 29j, "R1", 23 + 62j),
    "upper_incisor": through("U1", 71 + 59j, "UIA", 64 + 61j),
    "upper_molar": through("UMT", 43 + 58j, 42 + 45j, 38 + 52j, "U6R", "U6D", 33 + 63j),
    "soft_palate": through("PNS", 6 + 50j, 2 + 72j, 11 + 52j),
    "airway_back": through(-14 + 34j, -14 + 110j),
    "airway_front": through(4 + 72j, 4 + 100j),
}
PROFILE = through("G'", "N'", "Pn", "Cm", "Sn", "A'", "Ls", "Stms")


class Pose:
    """Takes a usual skull's mm to a film's pixels, and back."""

    def __init__(self, degrees=0, mirrored=False, aspect=1):
        self.turn, self.mirrored, self.aspect = (
            cmath.rect(10, math.radians(degrees)),
            mirrored,
            aspect,
        )

    def pixel(self, place):
        place = (-place.conjugate() if self.mirrored else place) * self.turn + 2000 + 2000j
        return round(place.real, 2), round(place.imag / self.aspect, 2)

    def mm(self, x, y):
        place = (complex(x, y * self.aspect) - 2000 - 2000j) / self.turn
        return -place.conjugate() if self.mirrored else place

    def nodes(self, line):
        return [self.mm(x, y) for x, y in zip(line.x_px, line.y_px, strict=True)]

    def outlines(self, analysis):
        return {outline.code: self.nodes(outline) for outline in analysis.outlines}

    def points(self, analysis):
        return {point.code: self.mm(point.x_px, point.y_px) for point in analysis.landmarks}

    def found(self):
        found = DetectResponse(
            film=pb.Film(width_px=4000, height_px=round(4000 / self.aspect)),
            calibration=pb.Calibration(pixel_aspect=None if self.aspect == 1 else self.aspect),
            model={"name": "sketch", "version": "1"},
            reading_version=1,
        )
        for code, place in AT.items():
            x, y = self.pixel(place)
            origin = pb.ORIGIN_DERIVED if LANDMARKS[code].from_outlines else pb.ORIGIN_DETECTED
            spread = pb.Covariance(xx_px2=25, yy_px2=25 / self.aspect**2)
            found.landmarks.add(code=code, x_px=x, y_px=y, origin=origin, covariance=spread)
        found.landmarks.extend(constructed({point.code: point for point in found.landmarks}))
        for code, nodes in NODES.items():
            x, y = zip(*map(self.pixel, nodes), strict=True)
            outline = found.outlines.add(code=code, x_px=x, y_px=y, closed=OUTLINES[code].closed)
            outline.origin, outline.radius95_px = pb.ORIGIN_DETECTED, 10
        x, y = zip(*map(self.pixel, PROFILE), strict=True)
        found.profile.add(x_px=x, y_px=y)
        add_outline_points(found)
        return found

    def analyze(self, moved=(), drawn=(), found=None, **options):
        """`moved` says how far each point goes, and `drawn` has whole outlines; both in mm."""
        options = embedded.options(
            landmarks={code: self.pixel(AT[code] + by) for code, by in dict(moved).items()},
            outlines={code: list(map(self.pixel, nodes)) for code, nodes in dict(drawn).items()},
            **{"mm_per_px": 0.1, **options},
        )
        return embedded.workflow().measure(found or self.found(), options)


UPRIGHT = Pose()
