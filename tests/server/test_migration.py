"""A store and a backup of format 3 open whole, on either database.

formats/3-backup.tar.xz is a backup that 28fa5d0 made, and 3-answers.json.xz is what its server
answered for that store: an approved case with an exercise, two DICOM studies of one patient, and
an empty case.
"""

import base64
import json
import lzma
import os
import subprocess
import sys
import tracemalloc
from contextlib import closing
from pathlib import Path

import pytest
from servers import Orthoscope
from sqlalchemy import exc, text

from orthoscope.core.serving.settings import read_settings
from orthoscope.gateway.settings import GatewaySettings
from orthoscope.records.store import backup
from orthoscope.records.store.blobs import open_blobs
from orthoscope.records.store.database import Database, stored_format, upgrade
from orthoscope.v1.cases_pb2 import Case
from orthoscope.v1.findings_pb2 import Findings

HERE = Path(__file__).parent
ANSWERS = json.loads(lzma.decompress((HERE / "formats/3-answers.json.xz").read_bytes()))
REVISIONS = [Case.FromString(base64.b64decode(one)) for one in ANSWERS["revisions"]]


@pytest.fixture(params=["sqlite", "postgres"])
def settings(request, tmp_path):
    if request.param == "sqlite":
        return {"data_dir": tmp_path}
    return {"data_dir": tmp_path} | request.getfixturevalue("postgres").new_database()


def opened(settings):
    return closing(Database(read_settings(GatewaySettings, **settings)))


def restore(settings):
    blobs = open_blobs(read_settings(GatewaySettings, **settings))
    with opened(settings) as database, open(HERE / "formats/3-backup.tar.xz", "rb") as file:
        assert backup.restore(database, blobs, file) == backup.Contents(4, 4, [])
        with database.reading() as connection:
            return stored_format(connection)


def restore_without_migrating(settings):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(backup, "upgrade", lambda connection, to="3": upgrade(connection, to))
        assert restore(settings) == "3"


def has_all_it_had(now, name):
    """Today's answer may have further fields."""

    def within(then, now):
        if not hasattr(then, "ListFields"):
            return then == now
        return all(
            len(value) == len(theirs := getattr(now, field.name))
            and all(map(within, value, theirs))
            if field.is_repeated
            else within(value, getattr(now, field.name))
            for field, value in then.ListFields()
        )

    return within(type(now).FromString(base64.b64decode(ANSWERS[name])), now)


def check_history(client):
    for case_id in {then.id for then in REVISIONS}:
        history = client.list_revisions(case_id).revisions
        assert all(made.differences for made in history if made.action == "CorrectFilm")
    for then in REVISIONS:
        now = client.get_case(then.id, then.revision)
        now.ClearField("record")
        assert now == then


def check_whole(server):
    client = server.client(ANSWERS["keys"]["tester"])
    check_history(client)
    for name in ("list_exercises", "list_deliveries", "list_arrivals"):
        assert has_all_it_had(getattr(client, name)(), name), name
    assert has_all_it_had(client.get_attempt(client.list_exercises().exercises[0].id), "attempt")
    assert "approve" in client.caller().scopes
    assert list(server.client(ANSWERS["keys"]["reader"]).caller().scopes) == ["read"]

    # Two studies with one ID stay two patients, and a reference is taken for no name.
    listed = client.list_patients().patients
    assert [one.case_count for one in listed] == [1] * 4
    assert [one.latest_case for one in listed] == list(client.list_cases().cases)
    known = [(p.record.identity.patient_id, p.record.identity.name) for p in listed]
    assert known == [("", ""), ("AB-1042", ""), ("AB-1042", ""), ("", "")]
    assert client.list_patients(patient_id="AB-1042").patients == listed[1:3]
    assert client.list_patients(search="obrien ab1042").patients == listed[1:3]
    [summary] = client.list_cases(search="ulle").cases
    events = client.list_audit_events(summary.id, page_size=500).events
    theirs = server.http(ANSWERS["keys"]["tester"]).get(
        "/v1/auditEvents", params={"record_id": summary.record_id, "page_size": 500}
    )
    assert len(theirs.json()["events"]) == len(events) > 5

    case = client.get_case(summary.id)
    film = client.get_image(case.id, case.films[0].image.id).content
    findings = Findings(upper_crowding_mm=3.5)
    again = client.create_case("Müller 7", age=12, sex="f", findings=findings, request_id="first")
    assert (again.id, again.revision) == (case.id, 1)
    assert client.add_film(case.id, film, mm_per_px=0.45, request_id="film").revision == 2
    edited = client.correct_film(case, case.films[0].image.id, {"N": (285, 111)})
    assert client.get_case(case.id) == edited
    check_history(client)


def test_the_releases_backup_opens_whole(settings):
    assert restore(settings) == "5"
    with Orthoscope(**settings) as server:
        check_whole(server)


def test_its_store_opens_whole_after_kills_all_through_the_migration(settings):
    restore_without_migrating(settings)
    env = os.environ | {f"ORTHOSCOPE_{name.upper()}": str(v) for name, v in settings.items()}
    command = [sys.executable, HERE.parent / "killed_migrations.py"]
    assert int(subprocess.check_output(command, env=env)) > 10
    with Orthoscope(**settings) as server:
        check_whole(server)


def test_a_large_store_is_migrated_in_little_memory(settings):
    case = Case(reference="Doe", revision=1, findings=Findings(notes="n" * 20_000))
    add_case = text(
        "INSERT INTO cases (id, tenant, reference, create_time, update_time, revision, status) "
        "VALUES (:id, 't', 'Doe', '', '', 1, 1)"
    )
    add_revision = text("INSERT INTO revisions VALUES (:id, 1, NULL, NULL, :change, :document)")
    rows = []
    for number in range(1000):
        case.id = f"{number:032x}"
        rows.append({"id": case.id, "change": b"", "document": case.SerializeToString()})
    with opened(settings) as database:
        with database.writing() as connection:
            upgrade(connection, "3")
            connection.execute(add_case, rows)
            connection.execute(add_revision, rows)
        tracemalloc.start()
        try:
            database.migrate()
            _, peak = tracemalloc.get_traced_memory()
        finally:
            tracemalloc.stop()
        assert peak < 8e6  # the cases take 20 MB
        with database.reading() as connection:
            assert connection.scalar(text("SELECT count(DISTINCT record_id) FROM cases")) == 1000


def test_a_gateway_of_format_3_that_still_runs_cannot_take_a_remainder_for_a_case(settings):
    restore(settings)
    with (
        opened(settings) as database,
        database.reading() as connection,
        pytest.raises(exc.DBAPIError, match="document"),
    ):
        connection.execute(text("SELECT revisions.document FROM revisions"))
