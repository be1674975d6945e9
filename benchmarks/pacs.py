"""From a film's receipt to its four results: pacs.py FOLDER_OF_JPEG_FILMS."""

import http.client
import queue
import re
import statistics
import sys
import threading
import time
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image
from pydicom import uid

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
from films import saved, twelve_bit
from hospital import Connected, instance, multipart

ROUNDS = 5
PLAIN = "A plain analysis by REST"
HEARD: queue.Queue[float] = queue.Queue()


class Sink(BaseHTTPRequestHandler):
    """A STOW-RS service that keeps nothing. All four are built before the first is sent."""

    def do_POST(self) -> None:
        at = time.perf_counter()
        self.rfile.read(int(self.headers["content-length"]))
        self.send_response(200)
        self.end_headers()
        HEARD.put(at)

    def log_message(self, *_: Any) -> None:
        pass


def ways(server: Any) -> dict[str, Callable[[bytes], float]]:
    """Each gives the seconds that it took."""
    key = {"Authorization": f"Bearer {server.key(tenant='default')}"}
    connection = http.client.HTTPConnection("127.0.0.1", server.port)

    def post(path: str, content: bytes, headers: dict[str, str]) -> float:
        """Gives the moment at which the last byte left."""
        connection.request("POST", path, content, key | headers)
        sent, answer = time.perf_counter(), connection.getresponse()
        assert answer.read()
        assert answer.status == 200
        return sent

    def by_rest(film: bytes) -> float:
        start = time.perf_counter()
        post("/v1/cephalograms:analyze", film, {})
        return time.perf_counter() - start

    def built_since(start: float) -> float:
        return min(HEARD.get(timeout=60) for _ in range(4)) - start

    def from_receipt(film: bytes) -> float:
        return built_since(post("/dicom-web/studies", **multipart(film)))

    def by_stow(film: bytes) -> float:
        request, start = multipart(film), time.perf_counter()
        post("/dicom-web/studies", **request)
        return built_since(start)

    def by_storescu(film: bytes) -> float:
        (file := server.folder / "film.dcm").write_bytes(film)
        start = time.perf_counter()
        assert server.scu("storescu", file).returncode == 0
        return built_since(start)

    return {
        PLAIN: by_rest,
        "From receipt to results built": from_receipt,
        "The same, with the upload by STOW-RS": by_stow,
        "The same, with starting `storescu` and its upload": by_storescu,
    }


def main(folder: Path) -> None:
    pictures = [Image.open(path).convert("L") for path in sorted(folder.glob("*.jpg"))]
    large = [p.resize((round(p.width * 10**0.5), round(p.height * 10**0.5))) for p in pictures[:1]]
    sink = ThreadingHTTPServer(("127.0.0.1", 0), Sink)
    threading.Thread(target=sink.serve_forever, daemon=True).start()
    with Connected(f'[pacs.sink]\nurl = "http://127.0.0.1:{sink.server_port}"') as server:
        jobs, columns = ways(server), []
        for films in (pictures, large):
            times: dict[str, list[float]] = {name: [] for name in jobs}
            for picture in [films[0], *films * ROUNDS]:
                film = instance(twelve_bit(np.asarray(picture)), PixelSpacing=[0.1, 0.1])
                for name, job in jobs.items():
                    film.StudyInstanceUID = uid.generate_uid()
                    file = saved(film)
                    time.sleep(0.1)  # for the last job's threads to come to rest
                    times[name].append(1000 * job(file))
            columns.append({name: statistics.median(taken[1:]) for name, taken in times.items()})
        status = Path(f"/proc/{server.process.pid}/status").read_text()
    print("| | 9 MB: ms | Times REST | 10x: ms | Times REST |\n|---|--:|--:|--:|--:|")
    for name in jobs:
        if name != PLAIN:
            cells = (f"{ms[name]:.0f} | {ms[name] / ms[PLAIN]:.1f}" for ms in columns)
            print(f"| {name} | {' | '.join(cells)} |")
    peak, held = (int(kb) // 1024 for kb in re.findall(r"Vm(?:HWM|RSS):\s+(\d+)", status))
    print(f"\nThe server held {held} MB after these films, and {peak} MB at its peak.")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
