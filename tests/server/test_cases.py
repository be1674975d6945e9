"""Cases, on each kind of store."""

import csv
import io
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from films import dicom, encoded, measured, values
from pypdf import PdfReader
from servers import Orthoscope, until
from sqlalchemy import update

from orthoscope import client as sdk
from orthoscope.embedded import analyze
from orthoscope.records.store import tables
from orthoscope.v1 import cases_pb2 as pb
from orthoscope.v1.findings_pb2 import Findings
from orthoscope.v1.tracing_pb2 import (
    CALIBRATION_SOURCE_NONE,
    ORIGIN_DERIVED,
    ORIGIN_DETECTED,
    ORIGIN_PLACED,
    Landmark,
)


@pytest.fixture(scope="module")
def server(new_store):
    with Orthoscope(**new_store()) as running:
        yield running


@pytest.fixture
def client(server):
    with server.client() as connected:
        yield connected


@pytest.fixture
def case(client, film):
    return client.add_film(client.create_case("chart-1", age=12, sex="f").id, film, mm_per_px=0.15)


def together(count, work):
    gate = threading.Barrier(count)

    def attempt(i):
        gate.wait()
        try:
            return work(i)
        except sdk.ApiError as error:
            return error

    with ThreadPoolExecutor(count) as pool:
        return list(pool.map(attempt, range(count)))


def test_the_migrations_make_the_schema(server):
    with server.database() as database, database.reading() as connection:
        assert compare_metadata(MigrationContext.configure(connection), tables.metadata) == []


def test_an_approval_names_who_and_when_and_any_change_ends_it(client, case, film):
    def listed(**filters):
        return [(c.id, c.approval) for c in client.list_cases(**filters).cases]

    empty = client.create_case("chart-1")
    with pytest.raises(sdk.InvalidRequestError, match="wholly analysed"):
        client.approve_case(empty)
    for change in (
        lambda c: client.correct_film(c, c.films[0].image.id, {"N": (838, 325)}),
        lambda c: client.update_case(c, findings=Findings(notes="seen")),
        lambda c: client.add_film(c.id, film),
    ):
        approved = client.approve_case(case)
        assert approved.approval == pb.Approval(
            time=approved.change.time, approver_id=client.caller().id, approver_name="tester"
        )
        assert client.approve_case(approved) == client.analyze_case(case.id) == approved
        assert listed(approved=True, reference="chart-1") == [(case.id, approved.approval)]
        assert listed(approved=False) == [(empty.id, pb.Approval())]
        case = change(approved)
        assert not case.HasField("approval")
        assert not listed(approved=True)
        assert client.get_case(case.id, approved.revision) == approved
        with pytest.raises(sdk.ConflictError):
            client.approve_case(approved)


def test_a_film_is_stored_as_sent_and_analysed_as_anywhere(client, case, film):
    assert (case.revision, case.status) == (2, pb.CASE_STATUS_ANALYZED)
    assert case.films[0].analysis == analyze(film, mm_per_px=0.15, age=12, sex="f")
    assert client.get_case(case.id) == case
    stored = client.get_image(case.id, case.films[0].image.id)
    assert (stored.media_type, stored.content) == ("image/jpeg", film)


def test_a_correction_makes_a_revision_and_keeps_the_models_answer(server, film):
    first, second = (server.client(server.key(name, "shared-a")) for name in ("first", "second"))
    case = first.add_film(first.create_case().id, film)
    film_id = case.films[0].image.id
    moved = second.correct_film(case, film_id, {"N": (850, 330)})
    scaled = first.correct_film(moved, film_id, {"Ba": (240, 630)}, mm_per_px=0.15)
    assert scaled.films[0].analysis == analyze(
        film, mm_per_px=0.15, landmarks={"N": (850, 330), "Ba": (240, 630)}
    )
    assert scaled.films[0].detection == case.films[0].detection
    assert first.get_case(case.id, case.revision) == case
    assert [
        (r.number, r.author_name, r.action) for r in first.list_revisions(case.id).revisions
    ] == [
        (4, "first", "CorrectFilm"),
        (3, "second", "CorrectFilm"),
        (2, "first", "AddFilm"),
        (1, "first", "CreateCase"),
    ]
    undone = first.correct_film(scaled, film_id, reset_landmarks=["N", "Ba"], reset_scale=True)
    assert undone.films[0].analysis == case.films[0].analysis
    assert undone.films[0].analysis.calibration.source == CALIBRATION_SOURCE_NONE


def test_a_whole_tracing_sent_back_changes_only_what_moved_or_was_vouched_for(client, case):
    points = list(client.get_case(case.id).films[0].analysis.landmarks)
    points[0].x_px += 5
    points[1] = Landmark(code="N", x_px=points[1].x_px, y_px=points[1].y_px, origin=ORIGIN_PLACED)
    after = client.correct_film(case, case.films[0].image.id, points).films[0].analysis
    origins = [ORIGIN_PLACED] * 2 + [ORIGIN_DETECTED] * 27 + [ORIGIN_DERIVED] * 26
    assert [p.origin for p in after.landmarks] == origins

    # A constructed point follows the teeth, and is not taken for a person's when it comes back.
    film = case.films[0].image.id
    moved = client.correct_film(client.get_case(case.id), film, {"U1": (880, 850)})
    again = client.correct_film(moved, film, moved.films[0].analysis.landmarks).films[0].analysis
    front = [next(p for p in a.landmarks if p.code == "APOcc") for a in (after, again)]
    assert (front[1].origin, front[1].x_px > front[0].x_px) == (ORIGIN_DERIVED, True)


def test_a_person_overrides_the_headers_age_and_the_norms_follow(client, example):
    case = client.add_film(
        client.create_case().id, dicom(example, PatientAge="010Y", PatientSex="M")
    )
    assert measured(case.films[0].analysis)["ANB"].norm.norm_set == "kim_children"
    findings = Findings(upper_crowding_mm=0, notes="Ünïcode 試験 '; --")
    case = client.update_case(case, age=30, findings=findings)
    assert case.films[0].analysis.patient.age_years == 10  # a case's age is for films with none
    case = client.update_image(case, case.films[0].image.id, age=30)
    assert measured(case.films[0].analysis)["ANB"].norm.norm_set == "steiner"
    assert client.get_case(case.id).findings == findings
    assert client.update_case(case, reference="new").findings == findings


def test_of_two_editors_one_is_told(client, case):
    film_id = case.films[0].image.id
    results = together(6, lambda i: client.correct_film(case, film_id, {"N": (830 + i, 330)}))
    [winner] = [result for result in results if isinstance(result, pb.Case)]
    assert sum(isinstance(result, sdk.ConflictError) for result in results) == 5
    assert client.get_case(case.id) == winner
    with pytest.raises(sdk.InvalidRequestError, match="base_revision"):
        client.update_case(pb.Case(id=case.id), reference="blind")


def test_images_added_at_once_are_all_kept(client, case, example):
    photo = encoded(example[::8, ::8])
    together(10, lambda _: client.add_photo(case.id, photo))
    latest = client.get_case(case.id)
    assert (len(latest.photos), latest.revision) == (10, 12)


def test_a_repeated_request_id_changes_nothing_more(server, client, film, stored_files):
    cases = together(6, lambda _: client.create_case("x", request_id="once"))
    assert [case.id for case in cases] == [case.id for case in client.list_cases().cases] * 6
    added = together(4, lambda _: client.add_film(cases[0].id, film, request_id="once"))
    assert added == [client.get_case(cases[0].id)] * 4
    assert sum(key.startswith(cases[0].id) for key in stored_files(server)) == 1
    with pytest.raises(sdk.ConflictError, match="another request"):
        client.create_case("y", request_id="once")
    assert server.client().create_case("x", request_id="once").id != cases[0].id


def test_an_idempotency_key_marks_an_equal_request_as_a_repeat(server):
    with server.http() as http:
        a, again, b = (
            http.post("/v1/cases", json={"reference": r}, headers={"Idempotency-Key": "k"}).json()
            for r in "aab"
        )
    assert a == again
    assert b["reference"] == "b"


def test_what_is_refused_changes_and_stores_nothing(server, client, case, example, stored_files):
    film_id, before = case.films[0].image.id, stored_files(server)
    for code, call in [
        ("NOT_A_CEPHALOGRAM", lambda: client.add_film(case.id, encoded(0 * example))),
        ("UNREADABLE_IMAGE", lambda: client.add_photo(case.id, b"text")),
        ("INVALID_ARGUMENT", lambda: client.add_film(case.id, encoded(example), mm_per_px=-1)),
        ("INVALID_LANDMARKS", lambda: client.correct_film(case, film_id, {"Q": (1, 1)})),
        ("INVALID_LANDMARKS", lambda: client.correct_film(case, film_id, {"N": (9999, 1)})),
        ("NOT_FOUND", lambda: client.correct_film(case, "other", {"N": (1, 1)})),
        ("INVALID_ARGUMENT", lambda: client.update_case(case, population="martian")),
        ("INVALID_ARGUMENT", lambda: client.update_case(case, reference="a\0b")),
        (
            "INVALID_ARGUMENT",
            lambda: client.update_case(case, findings=Findings(upper_crowding_mm=99)),
        ),
        ("INVALID_ARGUMENT", lambda: client.create_case(norms="nobody")),
        ("NOT_FOUND", lambda: client.get_case(case.id, 9)),
    ]:
        with pytest.raises(sdk.ApiError) as raised:
            call()
        assert raised.value.code == code
    assert (client.analyze_case(case.id), stored_files(server)) == (case, before)
    assert len(client.list_cases().cases) == 1


def test_listing_pages_and_filters(client, case):
    ids = [case.id] + [client.create_case(f"r{i % 2}").id for i in range(6)]
    seen, token = [], ""
    for _ in range(3):
        page = client.list_cases(page_size=3, page_token=token)
        seen, token = seen + [c.id for c in page.cases], page.next_page_token
        client.create_case()  # a newer case does not shift the pages
    assert (seen, token) == (ids[::-1], "")
    assert [c.id for c in client.list_cases(reference="r1").cases] == ids[:0:-2]
    assert [c.id for c in client.list_cases(status=pb.CASE_STATUS_ANALYZED).cases] == [case.id]
    assert not client.list_cases(reference="r1", status=pb.CASE_STATUS_ANALYZED).cases
    with pytest.raises(sdk.InvalidRequestError):
        client.list_cases(page_token="' OR 1=1")


def test_reports_of_any_revision(client, case):
    later = client.correct_film(case, case.films[0].image.id, {"A": (860, 690)})
    for revision in (case, later):
        text = client.get_report(case.id, "csv", revision=revision.revision).content.decode(
            "utf-8-sig"
        )
        row = next(row for row in csv.DictReader(io.StringIO(text)) if row["code"] == "SNA")
        assert float(row["value"]) == values(revision.films[0].analysis)["SNA"]
    pdfs = together(4, lambda _: client.get_report(case.id).content)
    assert all(
        "chart-1, revision 3" in PdfReader(io.BytesIO(pdf)).pages[0].extract_text() for pdf in pdfs
    )
    assert client.get_report(case.id, "png").content.startswith(b"\x89PNG")


def test_deleting_takes_the_images_and_leaves_the_trail(server, client, case, film, stored_files):
    case = client.add_photo(client.update_case(case, reference="gone-for-good").id, film)
    film_key, photo_key = (
        f"{case.id}/{image.id}" for image in (case.films[0].image, case.photos[0])
    )
    assert {film_key, photo_key} <= stored_files(server)
    assert not client.delete_image(case, case.photos[0].id).photos
    assert stored_files(server) & {film_key, photo_key} == {film_key}
    client.get_image(case.id, case.films[0].image.id)
    client.delete_case(case.id)
    assert film_key not in stored_files(server)
    assert not any(
        b"gone-for-good" in path.read_bytes() for path in server.folder.glob("data/*.db*")
    )
    for call in (client.get_case, client.delete_case, client.list_revisions):
        with pytest.raises(sdk.NotFoundError):
            call(case.id)
    events = client.list_audit_events(case.id).events
    assert [e.action for e in events[::-1]] == [
        *(
            "CreateCase",
            "AddFilm",
            "UpdateCase",
            "AddPhoto",
            "DeleteImage",
            "GetImage",
            "DeleteCase",
        )
    ]
    assert {(e.actor_id, e.actor_name) for e in events} == {(client.caller().id, "tester")}


def test_every_acknowledged_case_survives_kill_9(new_store, film, example, stored_files):
    photo = encoded(example[::4, ::4])
    with Orthoscope(**new_store()) as server:
        client, acknowledged = server.client(), {}

        def write(_):
            for _ in range(500):
                case = client.create_case()
                acknowledged[case.id, 1] = case
                for step in (
                    lambda c: client.add_film(c.id, film),
                    lambda c: client.add_photo(c.id, photo),
                    lambda c: client.correct_film(c, c.films[0].image.id, {"N": (830, 330)}),
                ):
                    case = step(case)
                    acknowledged[case.id, case.revision] = case

        for enough in (25, 60, 100):
            with ThreadPoolExecutor(1) as pool:
                writers = pool.submit(together, 5, write)
                until(lambda: len(acknowledged) > enough)  # noqa: B023
                server.kill()
            assert all(isinstance(end, sdk.UnavailableError) for end in writers.result())
            with server.database() as database, database.writing() as connection:
                connection.execute(update(tables.litter).values(due_time="2000"))  # an hour passes
            server.start()

        for (case_id, revision), case in acknowledged.items():
            assert client.get_case(case_id, revision) == case
        owned = set()
        for summary in client.list_cases(page_size=500).cases:  # also those never acknowledged
            case = client.get_case(summary.id)
            for image, content in [
                *((f.image, film) for f in case.films),
                *((p, photo) for p in case.photos),
            ]:
                assert client.get_image(case.id, image.id).content == content
                owned.add(f"{case.id}/{image.id}")
        until(lambda: stored_files(server) == owned, 10)
