"""The two clients' own behaviour, and every example in the docs."""

import datetime
import os
import re
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from films import dicom
from proxies import losing_the_first_answer
from servers import free_ports, needed, until

from orthoscope import client as sdk
from orthoscope.cli.analyze import EXAMPLE
from orthoscope.v1 import cases_pb2 as cases
from orthoscope.v1.routes import METHODS

ROOT = Path(__file__).parents[2]


def test_a_lost_answer_is_retried_and_the_change_is_made_once(server):
    key = server.key()
    direct = server.client(key)
    with losing_the_first_answer(server) as url:
        case = sdk.Client(url, key).create_case("once")
    assert [c.id for c in direct.list_cases().cases] == [case.id]
    with losing_the_first_answer(server) as url:
        assert sdk.Client(url, key).update_case(case, reference="twice").revision == 2
    with losing_the_first_answer(server) as url:
        sdk.Client(url, key).delete_case(case.id)
    assert not direct.list_cases().cases
    assert [e.action for e in direct.list_audit_events(case.id).events].count("UpdateCase") == 2
    with losing_the_first_answer(server) as url:
        record = sdk.Client(url, key).create_patient(name="Doe, Jane")
    with losing_the_first_answer(server) as url:
        assert sdk.Client(url, key).update_patient(record, sex="f").revision == 2
    with losing_the_first_answer(server) as url:
        sdk.Client(url, key).delete_patient(record.id)
    assert not direct.list_patients().patients


def test_the_python_client_follows_a_patient(server, example):
    client = server.client()
    jane = client.create_patient(name="Doe, Jane", birth_date=datetime.date(2010, 3, 14), sex="f")
    jane = client.update_patient(jane, patient_id="1042")
    assert (jane.identity.name, jane.identity.birth_date) == ("Doe, Jane", "2010-03-14")
    assert client.list_patients(patient_id="1042").patients[0].record == client.get_patient(jane.id)

    case = client.create_case(record_id=jane.id)
    case = client.add_film(case.id, EXAMPLE, date="2019-03-14", stage="before")
    film = case.films[0]
    assert film.analysis.patient.age_years == pytest.approx(9, abs=0.01)
    assert film.image.stage == cases.TREATMENT_STAGE_BEFORE
    case = client.update_image(case, film.image.id, age=10, stage="")
    image = case.films[0].image
    assert (image.date, image.age_years, image.stage) == ("2019-03-14", 10, 0)
    with pytest.raises(sdk.PatientUnknownError):
        client.import_image(EXAMPLE)

    johns = dicom(example, PatientID="77", PatientName="Roe^John", PatientSex="M")
    with pytest.raises(sdk.AnotherPatientError, match="name"):
        client.add_film(case.id, johns)
    filed = client.import_image(johns, case_id=case.id, overrule_reason="Mistyped")
    john = client.move_image(filed.case, filed.image_id).case.record
    assert john.identity.name == "Roe, John"
    assert [c.id for c in client.list_cases(record_id=jane.id).cases] == [case.id]
    client.merge_patients(jane.id, john.id, overrule_reason="Mistyped")
    assert len(client.get_timeline(jane.id).images) == 2
    client.delete_patient(jane.id)
    assert not client.list_patients().patients


def test_errors_are_typed(server):
    with pytest.raises(sdk.InvalidRequestError) as raised:
        server.client().analyze(b"text")
    assert raised.value.code == "UNREADABLE_IMAGE"
    until(lambda: raised.value.request_id in server.text("log"), 5)
    with pytest.raises(sdk.InvalidRequestError, match="case_id"):
        server.client().get_case("")
    with pytest.raises(TypeError, match="mm_per_pixel"):
        server.client().analyze(EXAMPLE, mm_per_pixel=0.1)
    with pytest.raises(sdk.UnavailableError):
        sdk.Client(f"http://127.0.0.1:{free_ports(1)[0]}", "key", retries=1).caller()
    with socket.create_server(("127.0.0.1", 0)) as silent, pytest.raises(sdk.DeadlineError):
        sdk.Client(f"http://127.0.0.1:{silent.getsockname()[1]}", "key", timeout=0.1).caller()


def test_both_python_clients_have_every_method():
    files = Path(sdk.calls.__file__).parent.glob("*.py")
    calls = "".join(path.read_text() for path in files if path.stem != "arguments")
    assert [name for name, method in METHODS.items() if method.input_type.name not in calls] == []
    for name in re.findall(r"^def ([a-z]\w+)", calls, re.M):
        assert getattr(sdk.Client, name).__doc__ == getattr(sdk.AsyncClient, name).__doc__


def environment(server):
    return os.environ | {
        "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
        "ORTHOSCOPE_URL": server.url,
        "ORTHOSCOPE_GRPC": server.address,
        "ORTHOSCOPE_KEY": server.key(),
        "ORTHOSCOPE_DATA_DIR": str(server.folder / "data"),
        "FILM": str(EXAMPLE),
    }


def test_the_typescript_client(server, typescript):
    subprocess.run([needed("npm"), "test"], cwd=typescript, env=environment(server), check=True)


def examples():
    for page in ("api.md", "sdks.md", "analyze.md"):
        blocks = re.findall(
            r"```(bash|python|ts)\n(.*?)```", (ROOT / "docs/integrators" / page).read_text(), re.S
        )
        for number, (language, code) in enumerate(blocks):
            yield pytest.param(language, code, id=f"{page}-{number}-{language}")


@pytest.mark.parametrize(("language", "code"), list(examples()))
def test_the_documented_examples(request, server, example, tmp_path, language, code):
    (tmp_path / "film.dcm").write_bytes(dicom(example, PixelSpacing=[0.15, 0.15]))
    shutil.copy(EXAMPLE, tmp_path / "scan.jpg")
    if language == "ts":
        folder = request.getfixturevalue("typescript")
        (folder / "example.ts").write_text(code)
        options = [
            "--strict",
            "--module",
            "nodenext",
            "--target",
            "es2022",
            "--rootDir",
            ".",
            "--outDir",
            "dist",
        ]
        subprocess.run(
            [folder / "node_modules/.bin/tsc", *options, "example.ts"], cwd=folder, check=True
        )
        command = [needed("node"), folder / "dist/example.js"]
    elif language == "bash":
        for program in {"curl", "jq", "grpcurl"} & set(re.findall(r"\w+", code)):
            needed(program)
        command = ["bash", "-euo", "pipefail", "-c", code]
    else:
        command = [sys.executable, "-c", code]
    printed = subprocess.check_output(command, cwd=tmp_path, env=environment(server), text=True)
    assert printed.strip()
    assert not re.search(r"\b(null|undefined)\b", printed)
