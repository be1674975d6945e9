"""A presentation state's content: the tracing over the film, shown as the film asks to be."""

import math
from collections.abc import Sequence
from fractions import Fraction

import cv2
import numpy as np
from pydicom import Dataset

from orthoscope.analysis.report import layout
from orthoscope.analysis.report.lines import ANATOMY, lines, pieces
from orthoscope.core.geometry import Floats, affine
from orthoscope.core.imaging.dicom_display import Rescale, Table, Window, read_greys
from orthoscope.gateway.dicom.content import on_film
from orthoscope.gateway.dicom.elements import item, set_sequence
from orthoscope.v1.analysis_pb2 import Analysis

_GREYS = {"LINES": 0xC000, "OUTLINES": 0xFFFF, "POINTS": 0xFFFF, "TO CHECK": 0xFFFF}
_COLOURS = {  # CIELab
    "LINES": (70, -12, -33),
    "OUTLINES": (82, -45, 2),
    "POINTS": (94, -14, 75),
    "TO CHECK": (67, 42, 69),
}


def _graphic(kind: str, *coordinates: float) -> bytes:
    """One that is closed must say whether it is filled (PS3.3 C.10.5)."""
    is_closed = kind == "CIRCLE" or (kind == "POLYLINE" and coordinates[:2] == coordinates[-2:])
    return item(
        GraphicAnnotationUnits="PIXEL",
        GraphicDimensions=[2],
        NumberOfGraphicPoints=[len(coordinates) // 2],
        GraphicData=coordinates,
        GraphicType=kind,
        **({"GraphicFilled": "N"} if is_closed else {}),
    )


def _polyline(path: Floats, width: int, height: int) -> list[bytes]:
    """As much of it as lies on the image."""
    if len(path) > 2:
        return [_graphic("POLYLINE", *path.clip(0, (width, height)).ravel().tolist())]
    ends = np.round(16 * path).astype(int).tolist()
    inside, a, b = cv2.clipLine((0, 0, 16 * width, 16 * height), *ends)
    return [_graphic("POLYLINE", *(v / 16 for v in (*a, *b)))] if inside else []


def _label(words: str, at: Sequence[float], units: str = "PIXEL") -> bytes:
    return item(
        AnchorPointAnnotationUnits=units,
        UnformattedTextValue=words,
        AnchorPoint=at,
        AnchorPointVisibility="N",
    )


def annotate(state: Dataset, analysis: Analysis, status: str) -> None:
    width, height = analysis.film.width_px, analysis.film.height_px
    graphics: dict[str, list[bytes]] = {layer: [] for layer in _GREYS}
    labels: dict[str, list[bytes]] = {layer: [] for layer in _GREYS}
    for line in lines(analysis, affine(1, 1, 0.5, 0.5)):
        # Few viewers know DICOM's line styles, so each dash is a line of its own.
        for piece in pieces(line, max(width, height) / 150):
            layer = "OUTLINES" if line.group in ANATOMY else "LINES"
            graphics[layer] += _polyline(piece, width, height)
    marked = {point.code for point in layout.marked(analysis)}
    for point, (x, y) in on_film(analysis):
        layer = "TO CHECK" if point.needs_review else "POINTS"
        graphics[layer].append(_graphic("POINT", x, y))
        if point.code in marked:
            rim = x + math.copysign(width / 400, width / 2 - x)  # a POINT is drawn as one pixel
            graphics[layer].append(_graphic("CIRCLE", x, y, rim, y))
            labels[layer].append(_label(layout.label(point), (x, y)))
    labels["POINTS"].append(_label(f"{status}\r\n{analysis.disclaimer}", (0.02, 0.94), "DISPLAY"))

    used = [layer for layer in _GREYS if graphics[layer] or labels[layer]]
    state.GraphicLayerSequence = []
    for order, layer in enumerate(used, 1):
        lightness, *chroma = _COLOURS[layer]
        entry = Dataset()
        entry.GraphicLayer, entry.GraphicLayerOrder = layer, order
        entry.GraphicLayerRecommendedDisplayGrayscaleValue = _GREYS[layer]
        entry.GraphicLayerRecommendedDisplayCIELabValue = [  # PS3.3 C.10.7.1.1
            round(lightness * 655.35),
            *((c + 128) * 257 for c in chroma),
        ]
        state.GraphicLayerSequence.append(entry)
    annotations = [
        item(
            GraphicLayer=name, TextObjectSequence=labels[name], GraphicObjectSequence=graphics[name]
        )
        for name in used
    ]
    set_sequence(state, "GraphicAnnotationSequence", annotations)
    aspect = Fraction(analysis.calibration.pixel_aspect or 1).limit_denominator(1000)
    [area] = state.DisplayedAreaSelectionSequence
    area.PresentationPixelAspectRatio = [aspect.numerator, aspect.denominator]


def _lookup_item(table: Table) -> Dataset:
    written, count = Dataset(), len(table.entries)
    truthful = 8 <= table.bits <= 16 and int(table.entries.max()) < 2**table.bits
    bits = table.bits if truthful else 16
    words = table.entries.astype("u1" if bits == 8 else "<u2").tobytes()  # PS3.3 C.11.2.1.1
    descriptor = [count % 2**16, table.first, bits]
    written.add_new("LUTDescriptor", "SS" if table.first < 0 else "US", descriptor)
    written.add_new("LUTData", "OW", words + bytes(len(words) % 2))
    return written


def keep_greys(state: Dataset, header: Dataset) -> None:
    """A state replaces the image's whole grey pipeline, so it must repeat it (PS3.4 N.2)."""
    greys, view = read_greys(header), Dataset()
    match greys.modality:
        case Table():
            state.ModalityLUTSequence = [_lookup_item(greys.modality)]
            state.ModalityLUTSequence[0].ModalityLUTType = "US"
        case Rescale(slope, intercept):
            state.RescaleSlope, state.RescaleIntercept = f"{slope:.9g}", f"{intercept:.9g}"
            state.RescaleType = "US"
    match greys.view:
        case Table():
            view.VOILUTSequence = [_lookup_item(greys.view)]
        case Window(centre, width, function):
            view.WindowCenter, view.WindowWidth = f"{centre:.9g}", f"{width:.9g}"
            if function != "LINEAR":
                view.VOILUTFunction = function
    if view:
        state.SoftcopyVOILUTSequence = [view]
    state.PresentationLUTShape = "INVERSE" if greys.inverse else "IDENTITY"
