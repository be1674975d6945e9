"""What the services add: services.py FOLDER_OF_JPEG_FILMS, with ORTHOSCOPE_TEST_TRITON set."""

import http.client
import json
import re
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

from sqlalchemy import insert
from timing import medians

from orthoscope.embedded import analyze
from orthoscope.records.store import tables
from orthoscope.records.store.database import now
from orthoscope.records.store.ids import new_id
from orthoscope.v1.cases_pb2 import CASE_STATUS_ANALYZED, CASE_STATUS_EMPTY

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
from servers import ORTHOSCOPE, Orthoscope, Postgres, Triton, metric, separate

Way = Callable[[bytes], object]
CLIENTS, BATCH = 8, 400


def over_rest(server: Any) -> Way:
    """With one connection for each thread. The answer is parsed, as a caller would."""
    headers, local = {"Authorization": f"Bearer {server.key()}"}, threading.local()

    def call(film: bytes) -> object:
        if not hasattr(local, "connection"):
            local.connection = http.client.HTTPConnection("127.0.0.1", server.port)
        local.connection.request("POST", "/v1/cephalograms:analyze?mm_per_px=0.1", film, headers)
        answer = json.load(local.connection.getresponse())
        assert answer["measurements"]
        return answer

    return call


def latency(ways: dict[str, Way], films: list[bytes]) -> None:
    times = medians(
        {name: [partial(way, f) for f in films] for name, way in ways.items()}, rounds=15
    )
    in_process = times.pop("In process")
    print("| One film | Times the in-process call |\n|---|--:|")
    for name, ms in times.items():
        print(f"| {name} | {ms / in_process:.2f} |")


def load(way: Way, films: list[bytes], count: int) -> None:
    with ThreadPoolExecutor(CLIENTS) as pool:
        for _ in pool.map(way, films * (count // len(films))):
            pass


def command_line_rate(paths: list[Path]) -> Callable[[], float]:
    def rate() -> float:
        """Timed from its first line, so that its start does not count against it."""
        command = [ORTHOSCOPE, "analyze", "--mm-per-px=0.1", "--format=json"]
        with subprocess.Popen(
            [*command, *paths * (BATCH // len(paths))], stdout=subprocess.PIPE
        ) as run:
            stamps = [time.perf_counter() for _ in run.stdout or ()]
        return (len(stamps) - 1) / (stamps[-1] - stamps[0])

    return rate


def throughput(ways: dict[str, Way], paths: list[Path], films: list[bytes]) -> None:
    def rate(way: Way) -> float:
        start = time.perf_counter()
        load(way, films, BATCH)
        return BATCH / (time.perf_counter() - start)

    jobs = [command_line_rate(paths)]
    jobs += [partial(rate, way) for way in ways.values()]
    rounds = [[job() for job in jobs] for _ in range(3)]
    batch, *rates = (sorted(taken)[1] for taken in zip(*rounds, strict=True))
    print("\n| Eight clients | Films a second | Share of the command line's batch |\n|---|--:|--:|")
    for name, per_second in zip(ways, rates, strict=True):
        print(f"| {name} | {per_second:.0f} | {per_second / batch:.0%} |")


def memory(films: list[bytes]) -> None:
    with Orthoscope() as server:
        way, readings = over_rest(server), []
        for _ in range(5):
            load(way, films, 400)
            status = Path(f"/proc/{server.process.pid}/status").read_text()
            readings.append(int(re.findall(r"VmRSS:\s+(\d+)", status)[0]) // 1024)
    print(f"The one-process server held {min(readings)} to {max(readings)} MB in 2,000 requests.")


def listing(name: str, settings: Callable[[], dict[str, str]]) -> None:
    with Orthoscope(**settings()) as few, Orthoscope(**settings()) as many:
        jobs: dict[str, list[Callable[[], object]]] = {}
        for server, count in ((few, 1000), (many, 100_000)):
            same = {"tenant": "t", "revision": 1, "create_time": now(), "update_time": now()}
            rows: list[dict[str, Any]] = [
                same
                | {
                    "id": new_id(),
                    "reference": f"r{i}",
                    "status": CASE_STATUS_EMPTY if i < 60 else CASE_STATUS_ANALYZED,
                }
                for i in range(count)
            ]
            with server.database() as database, database.writing() as connection:
                connection.execute(insert(tables.cases), rows)
            client = server.client(server.key(tenant="t"))
            for kind, options in {
                "first page": {},
                "last page": {"page_token": rows[50]["id"]},
                "by status": {"status": CASE_STATUS_EMPTY},
                "by reference": {"reference": "r7", "status": CASE_STATUS_EMPTY},
            }.items():
                jobs[f"{kind}/{count}"] = [partial(client.list_cases, **options)] * 5
        times = medians(jobs, rounds=20)
    for kind in dict.fromkeys(job.split("/")[0] for job in jobs):
        small, large = times[f"{kind}/1000"], times[f"{kind}/100000"]
        print(f"| {name}, {kind} | {small:.1f} | {large:.1f} | {large / small:.2f} |")


def main(paths: list[Path]) -> None:
    films = [path.read_bytes() for path in paths]
    with (
        Orthoscope() as embedded,
        separate() as split,
        Triton() as triton,
        separate(triton) as full,
    ):
        rest = {
            "REST, embedded": over_rest(embedded),
            "REST, separate services": over_rest(split),
            "REST, separate services and Triton": over_rest(full),
        }
        latency({"In process": partial(analyze, mm_per_px=0.1)} | rest, films)

        def counts() -> list[float]:
            names = ("nv_inference_count", "nv_inference_exec_count")
            return [metric(triton.metrics, name, model="landmark_refiner") for name in names]

        before = counts()
        throughput(rest, paths, films)
        images, runs = (new - old for new, old in zip(counts(), before, strict=True))
        print(f"\nUnder that load Triton's batches held {images / runs:.1f} images on average.")
    memory(films)
    print("\n| Listing cases | ms at 1,000 | ms at 100,000 | Ratio |\n|---|--:|--:|--:|")
    listing("SQLite", dict)
    with Postgres() as postgres:
        listing("PostgreSQL", postgres.new_database)


if __name__ == "__main__":
    main(sorted(Path(sys.argv[1]).glob("*.jpg")))
