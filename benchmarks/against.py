"""Time an analysis against another checkout's, in turns: against.py FOLDER_OF_JPEG_FILMS CHECKOUT.

The other checkout needs its generated protos (`python scripts/generate.py`).
"""

import os
import subprocess
import sys
from functools import partial
from pathlib import Path

from timing import medians

PACKAGES = ("protos", "sdk", "core", "services", "analysis", "gateway", "app", "training")
WORKER = """
import sys
from orthoscope.embedded import analyze
for path in sys.stdin:
    analyze(path.strip())
    print(flush=True)
"""


def worker(checkout: Path) -> subprocess.Popen[str]:
    path = os.pathsep.join(str(checkout.resolve() / package) for package in PACKAGES)
    return subprocess.Popen(
        [sys.executable, "-c", WORKER],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        env=os.environ | {"PYTHONPATH": path},
    )


def analyze(process: subprocess.Popen[str], film: Path) -> None:
    assert process.stdin
    assert process.stdout
    print(film, file=process.stdin, flush=True)
    if not process.stdout.readline():
        sys.exit("The analysis failed.")


def main(folder: Path, other: Path) -> None:
    films = sorted(folder.glob("*.jpg"))
    with worker(other) as theirs, worker(Path(__file__).parents[1]) as ours:
        workers = {"The other checkout": theirs, "This one": ours}
        jobs = {name: [partial(analyze, w, film) for film in films] for name, w in workers.items()}
        times = medians(jobs, rounds=15)
    print("| A default analysis of a JPEG | ms | Ratio |\n|---|--:|--:|")
    for name, ms in times.items():
        print(f"| {name} | {ms:.1f} | {ms / times['The other checkout']:.2f} |")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
