"""The tracing, drawn on the film with the head upright and facing right."""

import functools
import math
from collections.abc import Iterable, Mapping
from typing import cast

import cv2
import font_roboto
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from orthoscope.analysis.report import layout
from orthoscope.analysis.report.layout import SIDE
from orthoscope.analysis.report.lines import ANATOMY, Line, lines, pieces
from orthoscope.core.catalogue import is_doubtful
from orthoscope.core.geometry import Floats, magnification
from orthoscope.core.imaging import Film, Grey
from orthoscope.v1.analysis_pb2 import Analysis
from orthoscope.v1.measurement_pb2 import Superimposition
from orthoscope.v1.tracing_pb2 import ORIGIN_DERIVED, ORIGIN_PLACED, Landmark

FOOT, CAPTION = 84, 42
DASH = 14
FILM_BRIGHTNESS = 0.8  # so that a line shows on enamel too

Colour = tuple[int, int, int]
BLUE: Colour = (86, 180, 233)
YELLOW: Colour = (255, 221, 87)
PINK: Colour = (240, 160, 210)
TEAL: Colour = (70, 225, 200)
WHITE: Colour = (255, 255, 255)
SILVER: Colour = (192, 192, 192)
PLACED: Colour = (90, 255, 90)
REVIEW: Colour = (255, 130, 30)

# Any other group is of straight lines, which are blue and thin.
_COLOURS = {
    "bone": YELLOW,
    "vertebra": YELLOW,
    "tooth": WHITE,
    "airway": TEAL,
    "skin": PINK,
    "ruler": PLACED,
}
_KEY = [
    ("detected", WHITE),
    ("derived", PINK),
    ("placed by a person", PLACED),
    ("to check, in its 95% circle", REVIEW),
]
_DOUBT = "dashed or ?: uncertain"


def draw_tracing(analysis: Analysis, film: Film | None) -> Image.Image:
    to_film = layout.framing(analysis)
    to_picture = np.linalg.inv(to_film)
    canvas = _canvas(analysis, film, to_film, FILM_BRIGHTNESS)
    at, drawn = layout.places(analysis, to_picture), list(lines(analysis, to_picture))
    for line in drawn:
        _stroke(canvas, line, _COLOURS.get(line.group, BLUE))
    points = layout.marked(analysis)
    for point in points:
        if point.needs_review:
            _circle(canvas, at[point.code], point.radius95_px / magnification(to_film), REVIEW, 2)
        radius = 3.5 if _is_minor(point) else 4.5
        _circle(canvas, at[point.code], radius + 1.5, (0, 0, 0))
        _circle(canvas, at[point.code], radius, _colour(point))
    canvas[SIDE:] = 0

    picture = Image.fromarray(canvas)
    _label(picture, points, at, drawn)
    has_doubt = any(line.dashed for line in drawn) or any(map(is_doubtful, points))
    _foot(picture, analysis, to_film, _KEY, _DOUBT if has_doubt else "")
    return picture


def draw_overlay(
    before: Analysis, film: Film, after: Analysis, overlay: Superimposition, on: str
) -> Image.Image:
    """Both tracings on the earlier film."""
    to_film = layout.framing(before)
    canvas = _canvas(before, film, to_film, 0.5)
    later = np.vstack([np.reshape(overlay.after_to_before, (2, 3)), (0, 0, 1)])
    layers = []
    for analysis, to_before, colour in ((before, np.eye(3), BLUE), (after, later, REVIEW)):
        to_picture = np.linalg.solve(to_film, to_before)
        at = layout.places(analysis, to_picture)
        drawn = [line for line in lines(analysis, to_picture) if line.group != "ruler"]
        for line in drawn:
            _stroke(canvas, line, colour)
        for point in layout.marked(analysis):
            _circle(canvas, at[point.code], 4.5, colour)
        layers.append((at, drawn))
    canvas[SIDE:] = 0
    picture = Image.fromarray(canvas)
    _label(picture, layout.marked(before), *layers[0])
    _foot(picture, before, to_film, [("before", BLUE), (f"after, on {on}", REVIEW)])
    return picture


def with_caption(picture: Image.Image, words: str) -> Image.Image:
    taller = picture.crop((0, 0, picture.width, picture.height + CAPTION))
    _write(taller, (24, picture.height + 12), _lettering(words[:130], YELLOW, 24, bold=True))
    return taller


def _canvas(analysis: Analysis, film: Film | None, to_film: Floats, brightness: float) -> Grey:
    grey = np.full((SIDE, SIDE), 24, np.uint8)
    if film:
        grey = film.sample(to_film, SIDE, SIDE, outside=255 * analysis.film.negative)
        grey = ~grey if analysis.film.negative else grey
    dimmed = cv2.convertScaleAbs(grey, alpha=brightness)
    return cast(Grey, cv2.cvtColor(np.pad(dimmed, ((0, FOOT), (0, 0))), cv2.COLOR_GRAY2RGB))


def _stroke(canvas: Grey, line: Line, colour: Colour) -> None:
    paths = [piece.clip(-20 * SIDE, 20 * SIDE) for piece in pieces(line, DASH)]
    fixed = [(16 * path).round().astype(np.int32) for path in paths]
    width = 2 if line.group in (*ANATOMY, "ruler") else 1
    cv2.polylines(canvas, fixed, False, colour, width, cv2.LINE_AA, 4)


def _circle(canvas: Grey, place: Floats, radius: float, colour: Colour, stroke: int = -1) -> None:
    centre = round(place[0] * 16), round(place[1] * 16)
    cv2.circle(canvas, centre, round(radius * 16), colour, stroke, cv2.LINE_AA, 4)


@functools.lru_cache(256)
def _lettering(words: str, colour: Colour, size: int = 23, bold: bool = False) -> Image.Image:
    """Outlined in black. Drawing letters takes longer than all the rest of the picture."""
    font = ImageFont.truetype(font_roboto.RobotoMedium if bold else font_roboto.Roboto, size)
    tile = Image.new("RGBA", (math.ceil(font.getlength(words)) + 4, 36))
    ImageDraw.Draw(tile).text(
        (2, 18), words, colour, font, "lm", stroke_width=2, stroke_fill="black"
    )
    return tile


def _write(picture: Image.Image, left_middle: tuple[float, float], tile: Image.Image) -> None:
    x, y = left_middle
    picture.paste(tile, (round(x) - 2, round(y) - tile.height // 2), tile)


def _colour(point: Landmark) -> Colour:
    by_origin = {ORIGIN_PLACED: PLACED, ORIGIN_DERIVED: PINK}.get(point.origin, WHITE)
    return REVIEW if point.needs_review else by_origin


def _is_minor(point: Landmark) -> bool:
    return point.origin == ORIGIN_DERIVED


def _label(
    picture: Image.Image, points: list[Landmark], at: Mapping[str, Floats], drawn: Iterable[Line]
) -> None:
    sizes = {point.code: 18 if _is_minor(point) else 22 for point in points}
    tiles = {p.code: _lettering(layout.label(p), _colour(p), sizes[p.code], True) for p in points}
    for point, (x, y) in layout.labels(
        points, at, drawn, lambda point: (tiles[point.code].width, sizes[point.code])
    ):
        tile = tiles[point.code]
        _write(picture, (x - tile.width / 2 + 2, y), tile)


def _foot(
    picture: Image.Image,
    analysis: Analysis,
    to_film: Floats,
    key: list[tuple[str, Colour]],
    remark: str = "",
) -> None:
    draw = ImageDraw.Draw(picture)
    x, y = 24.0, SIDE + 24
    for words, colour in key:
        draw.circle((x + 6, y), 6, colour)
        _write(picture, (x + 20, y), tile := _lettering(words, WHITE))
        x += 48 + tile.width
    _write(picture, (x, y), _lettering(remark, WHITE))
    if mm_per_px := layout.mm_per_px(analysis, to_film):
        length = 20 / mm_per_px
        draw.line((SIDE - 24 - length, y, SIDE - 24, y), "white", 4)
        tile = _lettering("20 mm", WHITE)
        _write(picture, (SIDE - 32 - length - tile.width, y), tile)
    _write(picture, (24, y + 36), _lettering(analysis.disclaimer, SILVER))
