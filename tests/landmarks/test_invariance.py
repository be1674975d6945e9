"""However a film is stored, the answer is the same, in that file's own coordinates."""

import cv2
import numpy as np
import pytest
from films import dicom, encoded, notices, omitted, points, twelve_bit, values
from PIL import Image

from orthoscope.cli.analyze import EXAMPLE_MM_PER_PX
from orthoscope.core.errors import InvalidLandmarksError, NotACephalogramError
from orthoscope.embedded import analyze
from orthoscope.v1 import tracing_pb2

SAME = np.eye(3)[:2]


def warped(pixels, matrix, size, fill=0):
    matrix = np.array(matrix, float)
    return encoded(cv2.warpAffine(pixels, matrix, size, borderValue=fill), "BMP"), matrix


def turned(pixels, degrees):
    height, width = pixels.shape
    side = round(np.hypot(height, width))
    matrix = cv2.getRotationMatrix2D((width // 2, height // 2), degrees, 1)
    matrix[:, 2] += (side - width) // 2, (side - height) // 2
    return warped(pixels, matrix, (side, side))


def framed(pixels, share, fill):
    height, width = pixels.shape
    edge = round(share * height)
    return warped(
        pixels, [[1, 0, edge], [0, 1, edge // 2]], (width + 2 * edge, height + 2 * edge), fill
    )


COPIES = {
    "mirrored": lambda x: warped(x, [[-1, 0, x.shape[1] - 1], [0, 1, 0]], x.shape[::-1]),
    "quarter turn": lambda x: warped(x, [[0, -1, x.shape[0] - 1], [1, 0, 0]], x.shape),
    "upside down": lambda x: turned(x, 180),
    "turned 12": lambda x: turned(x, 12),
    "turned 135": lambda x: turned(x, 135),
    "inverted": lambda x: (encoded(255 - x, "BMP"), SAME),
    "white frame": lambda x: framed(x, 0.1, 255),
    "black frame": lambda x: framed(x, 0.3, 0),
    "huge grey frame": lambda x: framed(x, 1.2, 128),
    "inverted and framed": lambda x: framed(255 - x, 0.2, 255),
    "12-bit": lambda x: (encoded(twelve_bit(x), "TIFF"), SAME),
    "MONOCHROME1": lambda x: (dicom(4095 - twelve_bit(x), "MONOCHROME1"), SAME),
}


def shift_px(pixels, copy):
    data, matrix = COPIES[copy](pixels)
    expected = points(analyze(encoded(pixels, "BMP"))) @ matrix[:, :2].T + matrix[:, 2]
    return np.linalg.norm(points(analyze(data)) - expected, axis=1).mean()


@pytest.mark.parametrize("copy", COPIES)
def test_copies_of_real_films_agree(data, copy):
    films = [
        np.asarray(Image.open(path).convert("L")) for path in sorted(data.glob("timing/*.jpg"))
    ]
    shifts = [0.1 * shift_px(film, copy) for film in films]
    print(f"{copy}: mean {np.mean(shifts):.3f} mm, worst film {max(shifts):.3f} mm")
    assert max(shifts) <= 0.4


@pytest.mark.parametrize("copy", COPIES)
def test_copies_of_the_example_agree(example, copy):
    assert shift_px(example, copy) * EXAMPLE_MM_PER_PX <= 0.4


def test_polarity_is_reported(example):
    assert [analyze(encoded(x)).film.negative for x in (example, 255 - example)] == [False, True]


@pytest.mark.parametrize("orientation", range(2, 9))
def test_every_exif_orientation_gives_the_same_result(example, orientation):
    undo = [
        "FLIP_LEFT_RIGHT",
        "ROTATE_180",
        "FLIP_TOP_BOTTOM",
        "TRANSPOSE",
        "ROTATE_90",
        "TRANSVERSE",
        "ROTATE_270",
    ]
    exif = Image.Exif()
    exif[0x0112] = orientation
    stored = Image.fromarray(example).transpose(Image.Transpose[undo[orientation - 2]])
    result = analyze(encoded(stored, "JPEG", exif=exif, quality=98))
    assert (result.film.height_px, result.film.width_px) == example.shape
    assert np.abs(points(result) - points(analyze(encoded(example)))).max() < 1


@pytest.mark.parametrize(("across", "down"), [(1, 0.6), (0.7, 1)])
def test_unequal_spacing_gives_right_angles_and_lengths(example, across, down):
    mm = EXAMPLE_MM_PER_PX
    squeezed = cv2.resize(example, None, fx=across, fy=down, interpolation=cv2.INTER_AREA)
    result = analyze(dicom(squeezed, PixelSpacing=[round(mm / down, 6), round(mm / across, 6)]))
    square = values(analyze(dicom(example, PixelSpacing=[mm, mm])))
    assert values(result) == pytest.approx(square, abs=1)
    assert result.calibration.pixel_aspect == pytest.approx(across / down, rel=1e-4)


def test_the_users_scale_beats_the_headers_and_magnification_applies_once(example):
    detector = dicom(example, ImagerPixelSpacing=[0.165, 0.165])
    corrected = dicom(
        example, ImagerPixelSpacing=[0.165, 0.165], EstimatedRadiographicMagnificationFactor=1.1
    )
    for film, options in [
        (detector, {"mm_per_px": 0.15}),
        (detector, {"magnification": 1.1}),
        (corrected, {}),
        (corrected, {"magnification": 1.1}),
        (corrected, {"mm_per_px": 0.165, "magnification": 1.1}),
    ]:
        analysis = analyze(film, **options)
        assert (analysis.calibration.mm_per_px, analysis.calibration.life_size) == (
            pytest.approx(0.15),
            True,
        )
        assert values(analysis)["S_N"] == pytest.approx(66, abs=1.5)


def test_a_headers_implausible_scale_is_not_used(example):
    analysis = analyze(dicom(example, PixelSpacing=[1, 1]))
    assert "DICOM header" in notices(analysis)["IMPLAUSIBLE_SCALE"]
    assert "S_N" in omitted(analysis)


def test_a_point_off_the_film_is_flagged_and_not_measured(example):
    nose = {p.code: p for p in analyze(encoded(example)).landmarks}["Pn"]
    analysis = analyze(encoded(example[:, : int(nose.x_px) - 50]), mm_per_px=EXAMPLE_MM_PER_PX)
    off = [
        p.code for p in analysis.landmarks if p.review_reason == tracing_pb2.REVIEW_REASON_OFF_FILM
    ]
    assert off == ["Pn"]
    assert "off the film" in omitted(analysis)["Ls_E"].reason
    assert "Pn" in notices(analysis)["REVIEW_LANDMARKS"]


def test_a_hidden_point_gets_a_wider_circle_and_a_flag(example):
    seen = {p.code: p for p in analyze(encoded(example)).landmarks}["Go"]
    covered = cv2.circle(example.copy(), (int(seen.x_px) + 20, int(seen.y_px)), 190, 255, -1)
    hidden = {p.code: p for p in analyze(encoded(covered)).landmarks}["Go"]
    assert hidden.radius95_px > 1.3 * seen.radius95_px
    assert hidden.needs_review


def test_placed_points_override_the_models(example):
    film = encoded(example)
    before = analyze(film)
    sella = before.landmarks[0]
    after = analyze(
        film, landmarks={"n": (830, 330), "Ba": (240, 630), "S": (sella.x_px, sella.y_px)}
    )
    marks = {p.code: p for p in after.landmarks}
    assert (marks["N"].x_px, marks["N"].origin) == (830, tracing_pb2.ORIGIN_PLACED)
    assert not marks["N"].HasField("radius95_px")
    assert marks["S"] == sella
    assert values(before)["NSBa"] != values(after)["NSBa"]
    assert 120 < values(after)["NSBa"] < 140
    with pytest.raises(InvalidLandmarksError, match="outside the image"):
        analyze(film, landmarks={"N": (8300, 330)})


OTHERS = {
    "black": lambda x: 0 * x,
    "white": lambda x: 0 * x + 255,
    "noise": lambda x: np.random.default_rng(0).integers(0, 256, x.shape, np.uint8),
    "one pixel": lambda x: x[:1, :1],
    "a strip": lambda x: x[:3],
    "the teeth alone": lambda x: x[650:1000, 500:900],
    "the back of the head": lambda x: x[:, :450],
    "the upper half": lambda x: x[:600],
    "symmetrical, as from the front": lambda x: np.hstack([x[:, :620], x[:, 620::-1]]),
    "a silhouette": lambda x: (x > 60).astype(np.uint8) * 200,
    "a thumbnail": lambda x: x[::12, ::12],
}


@pytest.mark.parametrize("other", OTHERS)
def test_what_is_no_lateral_cephalogram_is_refused(example, other):
    with pytest.raises(NotACephalogramError):
        analyze(encoded(OTHERS[other](example)))
