import io
import struct
import zlib

import imagecodecs
import numpy as np
import pytest
from films import encoded, shown, twelve_bit
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageOps

from orthoscope.core.errors import TooLargeError, UnreadableImageError
from orthoscope.core.files import read_bytes
from orthoscope.core.geometry import affine
from orthoscope.core.imaging import MAX_BYTES, read_film

KINDS = ["JPEG", "PNG", "TIFF", "BMP", "WEBP"]


@pytest.fixture(scope="module")
def small(example):
    return example[::5, ::6].copy()


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("mode", ["L", "RGB"])
def test_every_format(small, kind, mode):
    data = encoded(Image.fromarray(small).convert(mode), kind, quality=95)
    assert np.abs(shown(data) - small).mean() < 1.5


@pytest.mark.parametrize(
    ("mode", "kind"), [("P", "PNG"), ("RGBA", "PNG"), ("LA", "PNG"), ("CMYK", "JPEG")]
)
def test_other_modes(small, mode, kind):
    assert np.abs(shown(encoded(Image.fromarray(small).convert(mode), kind)) - small).mean() < 2.5


@pytest.mark.parametrize(
    ("kind", "dtype"), [("PNG", "u2"), ("TIFF", "u2"), ("TIFF", ">u2"), ("TIFF", "f4")]
)
@pytest.mark.parametrize("top", [1023, 4095, 65535])
def test_deep_images_keep_their_contrast(small, kind, dtype, top):
    deep = (small * (top / 255)).astype(dtype)
    deep[:8, :8] = 65535  # a burnt-in label
    seen = shown(encoded(deep, kind))[10:]
    assert np.corrcoef(seen.ravel(), small[10:].ravel())[0, 1] > 0.999
    assert np.ptp(seen) > 240


@pytest.mark.parametrize("encode", [imagecodecs.png_encode, imagecodecs.tiff_encode])
def test_twelve_bits_in_colour_keep_their_contrast(small, encode):
    seen = shown(bytes(encode(np.dstack([twelve_bit(small)] * 3))))
    assert len(np.unique(seen)) > 200


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "WEBP"])
def test_exif_orientation_is_as_a_viewer_shows_it(small, kind, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    data = encoded(small, kind, exif=exif, quality=95)
    expected = np.asarray(ImageOps.exif_transpose(Image.open(io.BytesIO(data))).convert("L"))
    assert expected.shape == small.shape[:: -1 if orientation > 4 else 1]
    assert np.abs(shown(data) - expected).mean() < 1
    assert np.abs(read_film(data).unscaled().astype(int) - expected).max() <= 1


@pytest.mark.parametrize("kind", ["JPEG", "PNG"])
@pytest.mark.parametrize("step", [1, 3, 7, 20])
def test_reduced_views_keep_a_spot_in_its_place(kind, step):
    ys, xs = np.ogrid[:4803, :2401]
    spot = (250 * np.exp(-((xs - 2001) ** 2 + (ys - 4300) ** 2) / 5000)).astype(np.uint8)
    side = 600 // step
    left, top = 2001 - step * (side - 1) / 2, 4300 - step * (side - 1) / 2
    view = read_film(encoded(spot, kind, quality=95)).sample(
        affine(step, step, left, top), side, side
    )
    centre = [view.sum(axis) @ np.arange(side) / view.sum() for axis in (0, 1)]
    assert np.abs(np.subtract(centre, (side - 1) / 2) * step).max() < 0.25


def test_dpi_is_never_a_scale(small):
    assert not read_film(encoded(small, "JPEG", dpi=(254, 254))).header.calibration.HasField(
        "mm_per_px"
    )


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("share", [0.002, 0.5, 0.95])
def test_a_cut_file_is_refused(example, kind, share):
    data = encoded(example, kind)
    with pytest.raises(UnreadableImageError, match="cut short"):
        read_film(data[: int(len(data) * share)])


@pytest.mark.parametrize(
    ("data", "cause"), [(b"", "empty"), (b"%PDF-1.7" * 40, "not a DICOM, JPEG")]
)
def test_other_files_are_refused(data, cause):
    with pytest.raises(UnreadableImageError, match=cause):
        read_film(data)


@pytest.mark.parametrize("size", [(10_001, 10_000), (30_000, 30_000), (40_000, 10)])
def test_too_many_pixels_are_refused_from_the_header_alone(small, size):
    data = bytearray(encoded(small))
    data[16:24] = struct.pack(">2I", *size)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    with pytest.raises(TooLargeError, match="100 megapixels"):
        read_film(bytes(data))


def test_too_many_bytes_are_refused(tmp_path):
    with open(tmp_path / "big", "wb") as file:
        file.truncate(MAX_BYTES + 1)
    with pytest.raises(TooLargeError, match="200 MB"):
        read_bytes(tmp_path / "big", MAX_BYTES)


@given(
    st.sampled_from(KINDS), st.dictionaries(st.integers(0, 300), st.integers(0, 255), max_size=4)
)
def test_a_damaged_file_gives_a_film_or_a_clear_error(small, kind, damage):
    data = bytearray(encoded(small, kind))
    for place, byte in damage.items():
        data[place] = byte
    try:
        film = read_film(bytes(data))
    except (UnreadableImageError, TooLargeError):
        return
    assert film.sample(affine(9, 9), 8, 8).shape == (8, 8)
