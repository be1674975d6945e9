"""Time a photo's assessment against Pillow's full decode: crossbite.py FRONTAL_PHOTO [MODELS]."""

import io
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from analyze import peak_mb
from PIL import Image
from timing import medians

from orthoscope.crossbite.service import in_process
from orthoscope.v1.crossbite_pb2 import AssessPhotoRequest

SIZES = ((1500, 1000), (4032, 3024), (6000, 4000))
GRAIN = 4  # of 255: an enlarged photo is smoother, and so quicker to decode, than a camera's


def as_from_a_camera(photo: Image.Image, size: tuple[int, int]) -> bytes:
    grain = np.random.default_rng(0).standard_normal((*size[::-1], 1), np.float32) * GRAIN
    pixels = (np.asarray(photo.resize(size)) + grain).clip(0, 255).astype(np.uint8)
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "JPEG", quality=92, subsampling="4:2:2")
    return file.getvalue()


def decode(data: bytes) -> None:
    Image.open(io.BytesIO(data)).load()


def main(photo: str, models: str | None = None) -> None:
    service = in_process(Path(models) if models else None)
    command = [str(Path(sys.executable).with_name("orthoscope")), "crossbite"]
    command += ["--models", models] if models else []
    print("| Megapixels | Times Pillow's full decode | The command's peak MB |\n|--:|--:|--:|")
    for size in SIZES:
        data = as_from_a_camera(Image.open(photo).convert("RGB"), size)
        assess = partial(service.AssessPhoto, AssessPhotoRequest(image=data))
        jobs: dict[str, list[Callable[[], object]]] = {
            "pillow": [partial(decode, data)],
            "ours": [assess],
        }
        pillow, ours = medians(jobs, 15).values()
        with tempfile.NamedTemporaryFile() as file:
            Path(file.name).write_bytes(data)
            peak = peak_mb(*command, file.name)
        print(f"| {size[0] * size[1] / 1e6:.0f} | {ours / pillow:.2f} | {peak:.0f} |")


if __name__ == "__main__":
    main(*sys.argv[1:])
