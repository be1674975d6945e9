"""What a released version stored opens whole. formats/ has one database of each format."""

import gzip
import io
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from films import dicom, values
from servers import Orthoscope

from orthoscope.core.serving.settings import read_settings
from orthoscope.records.settings import StoreSettings
from orthoscope.records.store import backup
from orthoscope.records.store.blobs import open_blobs
from orthoscope.records.store.database import Database
from orthoscope.v1.exchange_pb2 import DELIVERY_STATE_FAILED, OUTCOME_PASSED_OVER
from orthoscope.v1.findings_pb2 import Findings

KEY = "osk_41c6db9ad6b5_" + "0" * 64
CASE, FILM = "066416bcbdc237c58c12bee3bd2d1c4b", "066416bcbe5ed3e6018879b730b4a50c"


def restore(folder, name, film):
    image = folder / "images" / CASE[-2:] / CASE / FILM
    image.parent.mkdir(parents=True)
    image.write_bytes(film)
    with closing(sqlite3.connect(folder / "orthoscope.db")) as database:
        database.executescript(
            gzip.decompress((Path(__file__).parent / "formats" / name).read_bytes()).decode()
        )


@pytest.fixture(params=["sqlite", "postgres"])
def store(request, tmp_path, film):
    """Gives the settings of a store of an earlier format. A backup carries it to PostgreSQL."""

    def make(name):
        restore(tmp_path, name, film)
        settings = {"data_dir": tmp_path}
        if request.param == "postgres":
            earlier, file = read_settings(StoreSettings, **settings), io.BytesIO()
            with closing(Database(earlier, read_only=True)) as database:
                backup.back_up(database, open_blobs(earlier), file)
            file.seek(0)
            settings |= request.getfixturevalue("postgres").new_database()
            with closing(Database(read_settings(StoreSettings, **settings))) as database:
                backup.restore(database, open_blobs(earlier), file)
        return settings

    return make


def test_format_1(store, film):
    settings = store("1.sql.gz")
    with Orthoscope(**settings) as server:
        client = server.client(KEY)
        assert len(client.list_audit_events().events) == 3
        case, findings = client.get_case(CASE), Findings(upper_crowding_mm=3.5)
        assert (case.reference, case.revision, case.findings) == ("chart-1", 3, findings)
        assert (case.patient.age_years, case.change.author_name) == (12, "tester")
        [stored] = case.films
        assert (values(stored.analysis)["SNA"], stored.detection.landmarks[1].x_px) == (
            80.72,
            836.79,
        )
        assert (stored.corrections.mm_per_px, stored.corrections.landmarks[0].x_px) == (0.15, 850)
        assert not client.get_case(CASE, 2).films[0].corrections.landmarks
        assert client.get_image(CASE, FILM).content == film
        assert client.get_report(CASE).content.startswith(b"%PDF")
        [moved, *_] = client.list_revisions(CASE).revisions[0].differences
        assert (moved.code, moved.distance_mm > 1) == ("N", True)
        assert (
            client.create_case("chart-1", age=12, sex="f", findings=findings, request_id="first").id
            == CASE
        )
        assert client.upload_image(film).filed.image_id == FILM
        assert client.correct_film(case, FILM, {"A": (830, 690)}).revision == 4


def test_format_2(store):
    settings = store("2.sql.gz")
    with Orthoscope(**settings) as server:
        client = server.client(KEY)
        case, [summary] = client.get_case(CASE), client.list_cases(approved=True).cases
        assert (case.revision, case.approval.approver_name) == (4, "tester")
        assert summary.approval == case.approval
        [arrival], [delivery] = client.list_arrivals().arrivals, client.list_deliveries().deliveries
        assert (arrival.sop_instance_uid, arrival.outcome) == ("2.25.2", OUTCOME_PASSED_OVER)
        assert (delivery.destination, delivery.state) == ("webhook.desk", DELIVERY_STATE_FAILED)


def test_format_3(store):
    settings = store("3.sql.gz")
    with Orthoscope(**settings) as server:
        client = server.client(KEY)
        [exercise] = client.list_exercises().exercises
        attempt = client.get_attempt(exercise.id)
        assert (exercise.title, attempt.unaided[0].x_px, attempt.changes[0].code) == (
            "Film A",
            400,
            "S",
        )
        [row] = client.get_course_results("Year 5").by_attempt
        assert (row.figures.unaided, row.by_instructor) == (attempt.results.overall.unaided, True)
        assert client.get_exercise_image(exercise.id).media_type == "image/jpeg"


def test_format_4(store, example):
    settings = store("4.sql.gz")
    unit = {"Manufacturer": "Maker", "DeviceSerialNumber": "4711"}
    with Orthoscope(**settings) as server:
        client = server.client(server.key(tenant="default"))
        scale = client.analyze(dicom(example, ImagerPixelSpacing=[0.165] * 2, **unit)).calibration
        assert (round(scale.mm_per_px, 4), scale.life_size) == (0.15, True)
        [patient] = client.list_patients(search="muller ab1042 chart").patients
        case = client.get_case(patient.latest_case.id)
        assert (case.revision, case.record.identity.name) == (4, "Müller, Jörg")
        assert case.approval.approver_name == "tester"
        assert case.films[0].corrections.landmarks[0].x_px == 850
        assert not client.get_case(case.id, 2).films[0].corrections.landmarks


def check_the_students_scores(client):
    """A student has finished both exercises, 3 mm off alone. The instructor moved only B."""
    results = client.get_course_results("YEAR 5")
    assert (results.students, results.attempts) == (1, 2)
    assert results.overall.unaided.mre_mm == pytest.approx(3, abs=0.3)
    assert [row.name for row in results.by_landmark if row.HasField("model")] == ["B"]
    assert results.overall.model.mre_mm == pytest.approx(1.5, abs=0.01)
    return results


def test_format_4_with_two_spellings_an_instructors_attempt_and_a_deleted_film(store, film):
    with Orthoscope(**store("4.teaching.sql.gz")) as server:
        client = server.client(server.key(tenant="default"))
        listed = [(e.title, e.course, e.film_deleted) for e in client.list_exercises().exercises]
        assert listed == [("Film B", "Year 5", True), ("Film A", "Year 5", False)]
        results = check_the_students_scores(client)
        assert [(row.student_name, row.by_instructor) for row in results.by_attempt] == [
            ("Latecomer", False),
            ("Student", False),
            ("Student", False),
            ("tester", True),
        ]
        held = client.upload_image(film).filed
        assert held.already_held
        client.approve_case(held.case)
        again = client.create_exercise(held.case.id, "Film C", "YEAR 5", landmark_codes=["S"])
        attempt = client.submit_tracing(again, {"S": (400, 400)})
        assert (again.course, attempt.by_instructor) == ("Year 5", True)
        client.delete_attempt(again.id)
        assert client.upload_image(film + b"\0").upload_id  # the deleted one
        client.delete_patient(held.case.record.id)
        assert check_the_students_scores(client).overall == results.overall


def test_format_5(store, film):
    with Orthoscope(**store("5.sql.gz")) as server:
        client = server.client(server.key(tenant="default"))
        assert [e.film_deleted for e in client.list_exercises().exercises] == [True, True]
        check_the_students_scores(client)
        assert client.upload_image(film).filed.case.reference == "chart-6"


def test_a_newer_format_is_refused_and_left_alone(cli, tmp_path, film):
    restore(tmp_path, "1.sql.gz", film)
    with closing(sqlite3.connect(tmp_path / "orthoscope.db")) as database, database:
        database.execute("UPDATE alembic_version SET version_num = '999'")
    status, _, errors = cli("keys", "list", "--data-dir", tmp_path)
    assert (status, "newer Orthoscope" in errors) == (2, True)


def test_a_case_gains_outlines_when_it_is_analysed_unless_it_is_approved(tmp_path, film):
    def places(analysis):
        return {point.code: (point.x_px, point.y_px) for point in analysis.landmarks}

    restore(tmp_path, "2.sql.gz", film)
    with Orthoscope(data_dir=tmp_path) as server:
        client = server.client(KEY)
        approved, kept = client.get_case(CASE).films[0].analysis, client.analyze_case(CASE)
        assert (kept.HasField("approval"), len(kept.films[0].analysis.outlines)) == (True, 0)
        assert values(kept.films[0].analysis) == values(approved)

        client.update_case(kept, reference="no longer approved")
        case = client.analyze_case(CASE)
        today = case.films[0].analysis
        assert places(approved).items() < places(today).items()
        [base] = (outline for outline in today.outlines if outline.code == "skull_base")
        assert (base.x_px[-1], base.y_px[-1]) == pytest.approx(places(today)["N"], abs=0.1)
        assert "Facial_axis" in values(today)
        assert client.analyze_case(CASE).revision == case.revision
