"""What a large case and a long list of patients cost, on SQLite and PostgreSQL.

records.py edits FOLDER_OF_JPEG_FILMS FOLDER_OF_JPEG_PHOTOS
records.py history FOLDER_OF_JPEG_FILMS FOLDER_OF_JPEG_PHOTOS
records.py search
"""

import itertools
import os
import random
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from sqlalchemy import insert

from orthoscope.client import Client
from orthoscope.records.store import tables, words
from orthoscope.records.store.database import now
from orthoscope.records.store.ids import new_id
from orthoscope.v1.cases_pb2 import CASE_STATUS_EMPTY
from orthoscope.v1.identity_pb2 import Identity, PatientRecord

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
from servers import Orthoscope, Postgres

Job = Callable[[], object]
NewStore = Callable[[], dict[str, str]]  # gives a server's settings
TURNS, CALLS = 7, 10
TENANT = "clinic"
SEARCHES: dict[str, dict[str, Any]] = {
    "a rare name": {"search": "ozdemir"},
    "an ID, as a word": {"search": "ab1042"},
    "an ID, exactly": {"patient_id": "AB-1042"},
    "a common first name and a rare name": {"search": "maria ozd"},
    "a common name, of 6% of patients": {"search": "maria"},
    "one letter": {"search": "m"},
    "two common names": {"search": "maria garcia"},
    "two common names that nobody has together": {"search": "john garcia"},
    "the first page": {},
}


def processor_ms(pid: int) -> float:
    """Of a process with its threads and children, from Linux's /proc."""
    total = 0.0
    for task in Path(f"/proc/{pid}/task").iterdir():
        total += int((task / "schedstat").read_text().split()[0]) / 1e6
        for child in (task / "children").read_text().split():
            with suppress(FileNotFoundError, ProcessLookupError):  # it has just ended
                total += processor_ms(int(child))
    return total


def cost_ms(job: Job) -> float:
    """The processor time of the client, the gateways and the database, which other work on the
    machine disturbs far less than the clock's. It leaves out waiting for the disk."""
    servers = processor_ms(os.getpid()) - 1000 * time.process_time()
    start = time.process_time()
    for _ in range(CALLS):
        job()
    client = 1000 * (time.process_time() - start)
    servers = processor_ms(os.getpid()) - 1000 * time.process_time() - servers
    return (client + servers) / CALLS


def compare(store: str, small: dict[str, Job], large: dict[str, Job]) -> None:
    """The two take turns, and the first turn warms them up."""
    for name in small:
        turns = [(cost_ms(small[name]), cost_ms(large[name])) for _ in range(TURNS + 1)][1:]
        low, high = map(statistics.median, zip(*turns, strict=True))
        print(f"| {store} | {name} | {low:.1f} | {high:.1f} | {high / low:.1f} |")


def stored_megabytes(server: Orthoscope) -> float:
    with server.database() as database, database.reading() as connection:
        if connection.dialect.name == "sqlite":
            query = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
        else:
            query = "SELECT sum(pg_total_relation_size(relid)) FROM pg_stat_user_tables"
        return float(connection.exec_driver_sql(query).scalar_one()) / 1e6


class Editing:
    """Moves one point of a case's first film a little further each time."""

    def __init__(self, server: Orthoscope, films: list[bytes], photos: list[bytes]) -> None:
        key = server.key()
        self._client, self._http = server.client(key), server.http(key)
        self._case = self._client.create_case(age=12)
        for film in films:
            self._case = self._client.add_film(self._case.id, film)
        for photo in photos:
            self._case = self._client.add_photo(self._case.id, photo)
        self._film = self._case.films[0].image.id
        point = next(p for p in self._case.films[0].analysis.landmarks if p.code == "N")
        self._places = ((point.x_px + step / 100, point.y_px) for step in itertools.count(100))

    def by_client(self, brief: bool = False) -> None:
        moved = {"N": next(self._places)}
        self._case = self._client.correct_film(self._case, self._film, moved, brief=brief)

    def by_json(self, brief: bool = False) -> None:
        x, y = next(self._places)
        body = {"base_revision": self._case.revision, "brief": brief}
        answer = self._http.post(
            f"/v1/cases/{self._case.id}/films/{self._film}:correct",
            json=body | {"landmarks": [{"code": "N", "x_px": x, "y_px": y}]},
        )
        self._case.revision = answer.raise_for_status().json()["revision"]

    def history(self, page_size: int) -> None:
        self._client.list_revisions(self._case.id, page_size=page_size)

    def jobs(self) -> dict[str, Job]:
        return {
            "Python client, the whole answer": self.by_client,
            "Python client, brief": partial(self.by_client, brief=True),
            "JSON, the whole answer": self.by_json,
            "JSON, brief": partial(self.by_json, brief=True),
        }


def files(folder: str, count: int) -> list[bytes]:
    paths = itertools.islice(itertools.cycle(sorted(Path(folder).glob("*.jpg"))), count)
    return [path.read_bytes() for path in paths]


def edits(store: str, new_store: NewStore, film_folder: str, photo_folder: str) -> float:
    """Prints its rows, and gives the large case's megabytes."""
    films, photos = files(film_folder, 20), files(photo_folder, 50)
    with Orthoscope(**new_store()) as server:
        empty = stored_megabytes(server)
        large = Editing(server, films, photos)
        for _ in range(200):
            large.by_client()
        megabytes = stored_megabytes(server) - empty
        compare(store, Editing(server, films[:1], []).jobs(), large.jobs())
    return megabytes


def history(store: str, new_store: NewStore, film_folder: str, photo_folder: str) -> float:
    """Prints its rows, and gives the megabytes of both cases."""
    films, photos = files(film_folder, 2), files(photo_folder, 5)

    def jobs(corrections: int) -> dict[str, Job]:
        case = Editing(server, films, photos)
        for _ in range(corrections):
            case.by_client(brief=True)
        return {
            "The newest 20, as the workbench asks": partial(case.history, 20),
            "All of them": partial(case.history, 500),
        }

    with Orthoscope(**new_store()) as server:
        empty = stored_megabytes(server)
        compare(store, jobs(22), jobs(292))
        return stored_megabytes(server) - empty


def identities(count: int) -> Iterator[Identity]:
    """The one who is looked for is the oldest, and so the last that a walk would reach."""
    chance = random.Random(0)

    def made_up() -> str:
        return "".join(chance.choice("bdfghklmnprstv") + chance.choice("aeiou") for _ in range(3))

    yield Identity(name="\u00d6zdemir, Maria", patient_id="AB-1042")
    for number in range(1, count):
        [first] = chance.choices(["Maria", "John", made_up()], [6, 6, 88])
        last = "Garcia" if first != "John" and chance.random() < 0.04 else made_up()
        yield Identity(name=f"{last}, {first}", patient_id=str(2_000_000 + number))


def fill(server: Orthoscope, count: int) -> Client:
    """With the rows that a listing reads: each patient, their terms, and one case."""
    patients, cases, terms = [], [], list[tuple[int, str]]()
    same = {"tenant": TENANT, "revision": 1}
    empty = {
        "reference": "",
        "status": CASE_STATUS_EMPTY,
        "create_time": now(),
        "update_time": now(),
    }
    for identity in identities(count):
        record = PatientRecord(id=new_id(), revision=1, create_time=now(), identity=identity)
        stored = {
            "document": record.SerializeToString(),
            "search_text": words.text_of_patient(record),
        }
        patients.append(same | stored | {"id": record.id})
        cases.append(same | empty | {"id": new_id(), "record_id": record.id})
        terms += [(term, record.id) for term in words.terms_of_patient(TENANT, record, [])]
    with server.database() as database, database.writing() as connection:
        connection.execute(insert(tables.patients), patients)
        connection.execute(insert(tables.cases), cases)
        if connection.dialect.name == "sqlite":
            connection.exec_driver_sql("PRAGMA cache_size=-500000")
            connection.exec_driver_sql("INSERT INTO terms VALUES (?, ?)", terms)
        else:
            connection.exec_driver_sql("SET LOCAL session_replication_role = replica")  # no checks
            with connection.connection.cursor().copy("COPY terms FROM STDIN") as copy:
                copy.write("".join(f"{term}\t{record_id}\n" for term, record_id in terms))
    if "database_url" in server.settings:
        with server.database() as database, database.reading() as connection:
            connection.execution_options(isolation_level="AUTOCOMMIT")
            connection.exec_driver_sql("VACUUM ANALYZE")  # as it soon would by itself
    return Client(server.url, server.key(tenant=TENANT))


def search(store: str, new_store: NewStore) -> float:
    """Prints its rows, and gives the megabytes of 100,000 patients."""

    def jobs(client: Client) -> dict[str, Job]:
        return {name: partial(client.list_patients, **how) for name, how in SEARCHES.items()}

    with Orthoscope(**new_store()) as few, Orthoscope(**new_store()) as many:
        compare(store, jobs(fill(few, 1000)), jobs(fill(many, 100_000)))
        return stored_megabytes(many)


def main(what: str, *folders: str) -> None:
    measure: Callable[[str, NewStore], float]
    if what == "edits":
        measure = partial(edits, film_folder=folders[0], photo_folder=folders[1])
        columns, stored = "Answer | One film, ms | The large case, ms", "The large case takes"
    elif what == "history":
        measure = partial(history, film_folder=folders[0], photo_folder=folders[1])
        columns, stored = "Revisions listed | Of 30, ms | Of 300, ms", "The two cases take"
    else:
        measure = search
        columns, stored = "Search for | 1,000 patients, ms | 100,000, ms", "100,000 patients take"
    print(f"| Store | {columns} | Ratio |\n|---|---|--:|--:|--:|")
    on_sqlite = measure("SQLite", dict)
    with Postgres() as postgres:
        on_postgres = measure("PostgreSQL", postgres.new_database)
    print(f"\n{stored} {on_sqlite:.1f} MB on SQLite, and {on_postgres:.1f} MB on PostgreSQL.")


if __name__ == "__main__":
    main(*sys.argv[1:])
