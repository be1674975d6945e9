"""Time an analysis in Python and from the command line: analyze.py FOLDER_OF_JPEG_FILMS."""

import io
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from baseline import yardstick
from PIL import Image
from pydicom import Dataset, uid
from timing import medians

from orthoscope.embedded import analyze

COMMAND = [str(Path(sys.executable).with_name("orthoscope")), "analyze", "--mm-per-px", "0.1"]
# A child's peak memory starts at its parent's, so a small go-between starts and measures it.
PEAK = (
    "import resource as r, subprocess as s, sys; s.run(sys.argv[1:], stdout=s.DEVNULL, check=True);"
    "print(r.getrusage(r.RUSAGE_CHILDREN).ru_maxrss)"
)


def run(*command: str | Path) -> None:
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def peak_mb(*command: str | Path) -> float:
    return (
        int(
            subprocess.check_output(
                [sys.executable, "-c", PEAK, *command], stderr=subprocess.DEVNULL
            )
        )
        / 1024
    )


def as_dicom(film: Image.Image) -> bytes:
    dataset, file = Dataset(), io.BytesIO()
    dataset.SOPClassUID = uid.DigitalXRayImageStorageForPresentation
    dataset.set_pixel_data(np.asarray(film.convert("L")).astype(np.uint16) * 16, "MONOCHROME2", 12)
    dataset.save_as(file, enforce_file_format=True)
    return file.getvalue()


def without_ruler(path: Path) -> bytes:
    film, ruler, file = Image.open(path), analyze(path).calibration.ruler, io.BytesIO()
    x, y = round(ruler.x1_px), round(ruler.y1_px + ruler.y2_px) // 2
    film.paste("gray", (x - 150, y - 200, x + 150, y + 200))
    film.save(file, "JPEG", quality="keep")
    assert not analyze(file.getvalue()).calibration.HasField("ruler")
    return file.getvalue()


def main(films: list[Path], scratch: Path) -> None:
    usual = Image.open(films[0])
    large = usual.resize((round(usual.width * 10**0.5), round(usual.height * 10**0.5)))
    files = {name: scratch / name for name in ("usual.dcm", "large.jpg", "large.dcm")}
    files["usual.dcm"].write_bytes(as_dicom(usual))
    files["large.dcm"].write_bytes(as_dicom(large))
    large.save(files["large.jpg"], quality=90)

    bare = [without_ruler(film) for film in films]

    def python(path: Path, scale: float = 0.1) -> Callable[[], object]:
        return partial(analyze, path, mm_per_px=scale)

    warm = medians(
        {
            "Bare DenseNet-121": [yardstick("densenet", scratch)] * 2,
            "Bare attention U-Net": [yardstick("unet", scratch)],
            "JPEG": [python(film) for film in films] * 2,
            "JPEG, with the scale from its ruler": [partial(analyze, film) for film in films],
            "JPEG, searched in vain for a ruler": [partial(analyze, film) for film in bare],
            "12-bit DICOM": [python(files["usual.dcm"])] * 4,
            "JPEG, 10x the pixels": [python(files["large.jpg"], 0.1 / 10**0.5)],
            "DICOM, 10x the pixels": [python(files["large.dcm"], 0.1 / 10**0.5)],
        },
        rounds=7,
    )
    print("| In Python, file to measurements | ms | Times faster than DenseNet |\n|---|--:|--:|")
    for name, ms in warm.items():
        print(f"| {name} | {ms:.1f} | {warm['Bare DenseNet-121'] / ms:.2f} |")

    commands: dict[str, list[str | Path]] = {
        "Importing numpy, OpenCV, Pillow and ONNX Runtime": [
            sys.executable,
            "-c",
            "import numpy, cv2, PIL.Image, onnxruntime",
        ],
        "JPEG": [*COMMAND, films[0]],
        "JPEG, with `--out`": [*COMMAND, films[0], "--out", scratch / "out"],
        "12-bit DICOM": [*COMMAND, files["usual.dcm"]],
        "JPEG, 10x the pixels": [*COMMAND, files["large.jpg"]],
        "DICOM, 10x the pixels": [*COMMAND, files["large.dcm"]],
    }
    cold = medians({name: [partial(run, *c)] for name, c in commands.items()}, rounds=7)
    print("\n| A cold command | ms | Times the imports | Peak MB |\n|---|--:|--:|--:|")
    for name, ms in cold.items():
        ratio = ms / next(iter(cold.values()))
        print(f"| {name} | {ms:.0f} | {ratio:.1f} | {peak_mb(*commands[name]):.0f} |")

    print("\n| A batch, as JSON | Films a second | Peak MB |\n|---|--:|--:|")
    for times in (10, 100):
        start = time.perf_counter()
        peak = peak_mb(*COMMAND, "--format", "json", *films * times)
        count = len(films) * times
        print(f"| {count} JPEGs | {count / (time.perf_counter() - start):.0f} | {peak:.0f} |")


if __name__ == "__main__":
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed program has its bytecode
    with tempfile.TemporaryDirectory() as folder:
        main(sorted(Path(sys.argv[1]).glob("*.jpg")), Path(folder))
