"""Parts that are down, slow, full or going away."""

import contextlib
import http.client
import json
import os
import shutil
import signal
import threading
import time

import httpx
import pytest
from films import USUAL, dicom, encoded, notices, values
from hospital import settled
from pods import name_server
from rpcs import is_serving, rpc, rpc_status
from servers import Orthoscope, Postgres, Triton, free_ports, metric, separate, until

from orthoscope import client as sdk
from orthoscope.core.runner import default_repository
from orthoscope.embedded import analyze
from orthoscope.v1 import cases_pb2 as pb
from orthoscope.v1.findings_pb2 import Findings


@pytest.fixture(scope="module")
def gateway():
    with separate(service_timeout_s=5) as running:
        yield running


@contextlib.contextmanager
def down(gateway, service):
    service.kill()
    try:
        yield
    finally:
        service.start()
        client, probes = gateway.client(), ("Detect", "Diagnose", "PlanExtraction", "CombinePhotos")
        until(
            lambda: (
                client.catalogue()
                and all(
                    rpc_status(gateway.address, m, gateway.key()) != "UNAVAILABLE" for m in probes
                )
            )
        )


@contextlib.contextmanager
def frozen(process):
    os.kill(process.process.pid, signal.SIGSTOP)
    try:
        yield
    finally:
        os.kill(process.process.pid, signal.SIGCONT)


def missing(analysis):
    return [part.service for part in analysis.missing]


def completed(client, case):
    """With no help: nothing but reading is asked of the server."""
    until(lambda: client.get_case(case.id).status == pb.CASE_STATUS_ANALYZED, 90)
    return client.get_case(case.id)


def test_an_edit_with_measurement_down_loses_nothing(gateway, film):
    client = gateway.client()
    case = client.add_film(client.create_case(age=12).id, film, mm_per_px=0.15)
    whole = client.add_photo(case.id, film)
    findings = Findings(upper_crowding_mm=9, lower_crowding_mm=9, notes="seen again")
    with down(gateway, gateway.measurement):
        case = client.update_case(whole, findings=Findings(notes="seen"), age=12)
        assert (case.films, case.crossbite) == (whole.films, whole.crossbite)
        case = client.update_case(case, findings=findings)
        assert case.films[0].analysis == analyze(film, mm_per_px=0.15, age=12, findings=findings)
        for wrong in (
            lambda: client.update_case(case, norms="nobody"),
            lambda: client.update_case(case, population="martian"),
            lambda: client.update_patient(case.record, population="martian"),
            lambda: client.create_patient(population="martian"),
        ):
            with pytest.raises(sdk.UnavailableError):
                wrong()
        assert client.get_case(case.id) == case
        case = client.update_image(case, case.films[0].image.id, age=20)
    case = completed(client, case)
    assert case.films[0].analysis == analyze(film, mm_per_px=0.15, age=20, findings=findings)
    assert (case.findings, case.crossbite) == (findings, whole.crossbite)


def test_an_outage_leaves_an_approved_case_whole(gateway, film):
    client = gateway.client()
    case = client.add_film(client.create_case().id, film, date="2026-01-01")
    with down(gateway, gateway.reasoning):
        case = client.update_case(case, age=9)
    approved = client.approve_case(client.analyze_case(case.id))  # before its turn to complete
    with down(gateway, gateway.measurement):
        client.update_patient(approved.record, birth_date="2010-01-01")
    settled(client)
    case = client.get_case(case.id)
    assert (case.revision, case.status) == (approved.revision + 1, pb.CASE_STATUS_ANALYZED)
    assert case.approval == approved.approval
    assert case.films[0].analysis.measurements == approved.films[0].analysis.measurements
    assert "another age" in notices(case.films[0].analysis)["OUTDATED_RESULT"]


def test_without_the_measurement_service_the_landmarks_still_come(gateway, film):
    client = gateway.client()
    whole = client.add_film(client.create_case().id, film)
    with down(gateway, gateway.measurement):
        partial = client.analyze(film, mm_per_px=0.15)
        assert (len(partial.landmarks), len(partial.measurements)) == (55, 0)
        assert missing(partial) == ["measurement"]
        assert "measurement service" in notices(partial)["PARTIAL_RESULT"]
        assert client.report(film).content.startswith(b"%PDF")
        assert httpx.get(f"{gateway.url}/readyz").is_success
        with pytest.raises(sdk.UnavailableError):  # rather than trade a whole result for a part
            client.analyze_case(whole.id)
        case = client.correct_film(whole, whole.films[0].image.id, {"N": (850, 330)})
        assert (case.status, values(case.films[0].analysis)) == (pb.CASE_STATUS_INCOMPLETE, {})
    assert completed(client, case).films[0].analysis == analyze(film, landmarks={"N": (850, 330)})
    assert (
        metric(gateway.metrics, "orthoscope_upstream_failures_total", upstream="measurement") >= 4
    )


def test_a_film_added_while_landmarks_are_down_completes_itself(gateway, film, example):
    client, three = gateway.client(), {code: USUAL[code] for code in ("S", "N", "Or")}
    tall_pixels = dicom(example.repeat(2, 1), PixelAspectRatio=[2, 1])
    with down(gateway, gateway.landmarks):
        with pytest.raises(sdk.UnavailableError, match="landmarks"):
            client.analyze(film)
        partial = client.analyze(tall_pixels, landmarks=three | {"A": (1448, 1200)})
        assert (missing(partial), partial.calibration.pixel_aspect) == (["landmarks"], 2)
        assert "SNA" in values(partial)
        case = client.add_film(client.create_case().id, film)
        case = client.add_film(case.id, encoded(0 * example))
        assert (case.status, missing(case.films[0].analysis)) == (
            pb.CASE_STATUS_INCOMPLETE,
            ["landmarks"],
        )
        with pytest.raises(sdk.NotFoundError, match="no tracing"):
            client.get_report(case.id)
        with pytest.raises(sdk.InvalidRequestError):
            client.add_film(case.id, b"no image")
    until(lambda: client.get_case(case.id).films[1].HasField("error"), 90)
    good, bad = client.get_case(case.id).films
    assert good.analysis == analyze(film)
    assert (bad.error.code, missing(bad.analysis)) == ("NOT_A_CEPHALOGRAM", [])


@pytest.mark.parametrize(
    ("service", "part"), [("reasoning", "diagnosis"), ("extraction", "extraction")]
)
def test_without_a_deciding_service_the_rest_still_comes(gateway, film, service, part):
    client = gateway.client()
    with down(gateway, getattr(gateway, service)):
        case = client.add_film(client.create_case().id, film)
        partial = case.films[0].analysis
        assert (missing(partial), case.status) == ([service], pb.CASE_STATUS_INCOMPLETE)
        assert [partial.HasField(p) for p in ("diagnosis", "extraction")].count(True) == 1
        assert not partial.HasField(part)
        assert client.get_report(case.id).content.startswith(b"%PDF")
        case = client.update_case(case, findings=(findings := Findings(upper_crowding_mm=9)))
        assert case.films[0].analysis.measurements == partial.measurements
    assert completed(client, case).films[0].analysis == analyze(film, findings=findings)


def test_overrides_outlast_an_outage_and_the_completion_after_it(gateway, film, bites):
    client = gateway.client()
    case = client.add_photo(client.add_film(client.create_case().id, film).id, bites["missed"])
    film_id, photo_id = case.films[0].image.id, case.photos[0].id
    case = client.override(case, "frontal_crossbite", "present", image_id=photo_id)
    case = client.override(case, "mandible", "prognathic", image_id=film_id)
    with down(gateway, gateway.crossbite):
        gateway.reasoning.kill()
        with pytest.raises(sdk.UnavailableError):  # it could not be screened as that view
            client.override(case, "view", "side_bite", image_id=photo_id)
        case = client.add_photo(client.update_case(case, age=13).id, bites["normal"])
        assert (missing(case), missing(case.films[0].analysis)) == (["crossbite"], ["reasoning"])
        assert case.films[0].analysis.diagnosis.clinician.name == "tester"
        gateway.reasoning.start()
    case = completed(client, case)
    [stored] = case.films
    assert stored.analysis.diagnosis.mandible != stored.model_diagnosis.mandible != 0
    assert (case.crossbite.photo_count, case.crossbite.frontal.clinician.name) == (2, "tester")


def test_without_the_crossbite_service_a_photo_is_kept_for_later(gateway, film):
    client = gateway.client()
    case = client.add_photo(client.create_case().id, film)
    with down(gateway, gateway.crossbite):
        with pytest.raises(sdk.UnavailableError):  # rather than trade a whole result for none
            client.analyze_case(case.id)
        with pytest.raises(sdk.InvalidRequestError):
            client.add_photo(case.id, b"no image")
        unscaled = client.add_film(case.id, film)  # it gives no overjet, so the result stands
        assert client.delete_image(unscaled, unscaled.films[0].image.id).crossbite == case.crossbite
        case = client.add_photo(case.id, film)
        assert (missing(case), case.status) == (["crossbite"], pb.CASE_STATUS_INCOMPLETE)
        assert (len(case.assessed_photos), case.HasField("crossbite")) == (1, False)
    assert completed(client, case).crossbite.photo_count == 2


def test_a_deadline_is_passed_on_in_time_for_a_partial_result(gateway, film):
    key = gateway.key()
    rpc(gateway.address, "AnalyzeCephalogram", key, image=film)
    with frozen(gateway.measurement):  # the service's own limit is 5 s, past either deadline
        assert missing(gateway.client(key, timeout=3).analyze(film)) == ["measurement"]
        assert missing(rpc(gateway.address, "AnalyzeCephalogram", key, image=film, timeout=3)) == [
            "measurement"
        ]


def stalled_upload(server, key, film, **headers):
    """A request that holds its place until the rest of its body is sent."""
    connection = http.client.HTTPConnection("127.0.0.1", server.port, timeout=20)
    headers |= {"Authorization": f"Bearer {key}", "Content-Length": len(film)}
    connection.request("POST", "/v1/cephalograms:analyze", film[:10], headers)
    return connection


def test_overload_is_refused_and_not_queued(film):
    with Orthoscope(max_pending=2) as server:
        key = server.key()
        held = [
            stalled_upload(server, key, film),
            stalled_upload(server, key, film, **{"X-Request-Timeout": 4}),
        ]
        until(lambda: metric(server.metrics, "orthoscope_pending_requests") == 2)
        with server.http(key) as rest:
            response = rest.post("/v1/cephalograms:analyze", content=film)
        assert (response.status_code, response.headers["retry-after"]) == (429, "1")
        assert (
            rpc_status(server.address, "AnalyzeCephalogram", key, image=film)
            == "RESOURCE_EXHAUSTED"
        )
        assert httpx.get(f"{server.url}/healthz").is_success
        assert (
            server.client(key, retries=6).analyze(film).measurements
        )  # once a stalled one expires
        assert held[1].getresponse().status == 504
        for connection in held:
            connection.close()
        until(lambda: metric(server.metrics, "orthoscope_pending_requests") == 0)


def test_sigterm_finishes_what_has_begun(film):
    with separate() as gateway:
        key, answers = gateway.key(), []
        upload = stalled_upload(gateway, key, film)
        call = threading.Thread(
            target=lambda: answers.append(rpc(gateway.address, "Detect", key, image=film))
        )
        with frozen(gateway.landmarks):
            call.start()
            until(lambda: metric(gateway.metrics, "orthoscope_pending_requests") == 2)
            gateway.process.terminate()
            until(lambda: rpc_status(gateway.address, "GetCaller", key, timeout=1) == "UNAVAILABLE")
        upload.send(film[10:])
        assert json.load(upload.getresponse())["measurements"]
        call.join()
        assert len(answers[0].landmarks) == 55
        assert gateway.process.wait(20) == 0
        for process in (gateway.landmarks, gateway.measurement):
            process.process.terminate()
            assert process.process.wait(20) == 0


def test_a_service_is_not_ready_until_triton_serves_its_model(film, tmp_path):
    other = shutil.copytree(default_repository(), tmp_path / "models")
    config = other / "landmark_refiner/config.pbtxt"
    right = config.read_text()
    config.write_text(right.replace('string_value: "', 'string_value: "other-'))
    with contextlib.ExitStack() as stack:
        triton = Triton(other)
        service = Orthoscope("landmarks", triton_address=triton.address)
        stack.push(triton), stack.push(service)
        service.start(ready=False)
        assert not is_serving(service.address)
        triton.start()
        until(lambda: "does not serve version" in service.logged("not ready")[-1]["reason"])
        assert rpc_status(service.address, "Detect", image=film) == "UNAVAILABLE"
        triton.kill()
        config.write_text(right)
        triton.start()
        until(lambda: is_serving(service.address))
        assert rpc_status(service.address, "Detect", image=film) == "OK"


def test_the_gateway_outlives_its_database():
    with Postgres() as postgres, Orthoscope(**postgres.new_database()) as server:
        client = server.client()
        case = client.create_case()
        postgres.kill()
        with pytest.raises(sdk.UnavailableError, match="database"):
            client.get_case(case.id)
        until(lambda: httpx.get(f"{server.url}/readyz").status_code == 503)
        postgres.start()
        until(lambda: httpx.get(f"{server.url}/readyz").is_success)
        assert client.get_case(case.id) == case


def test_an_image_that_cannot_be_stored_is_not_acknowledged(film):
    with Orthoscope() as server:
        client = server.client()
        case = client.create_case()
        (server.folder / "data/images" / case.id[-2:]).write_text("in the way")
        with pytest.raises(sdk.UnavailableError, match="image store"):
            client.add_film(case.id, film)
        assert client.get_case(case.id) == case


def test_one_channel_finds_replicas_that_are_added():
    [port], addresses = free_ports(1), ["127.0.0.1"]
    with contextlib.ExitStack() as stack:
        replicas = [
            stack.enter_context(
                Orthoscope("measurement", port, host=f"127.0.0.{n}", connection_age_s=1)
            )
            for n in (1, 2, 3)
        ]
        dns = stack.enter_context(name_server(lambda _: list(addresses)))
        target = f"dns://{dns}/measurement.test:{port}"
        client = stack.enter_context(Orthoscope("gateway", measurement_address=target)).client()

        def work(calls):
            for _ in range(calls):
                assert client.measure(USUAL).measurements  # none fails as connections age out
                time.sleep(0.01)
            return [metric(replica.metrics, "orthoscope_requests_total") for replica in replicas]

        assert work(10) == [10, 0, 0]
        addresses += ["127.0.0.2", "127.0.0.3"]
        assert any(min(work(30)) >= 30 for _ in range(30))


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"MAX_PENDING": "many"}, "ORTHOSCOPE_MAX_PENDING"),
        ({"TLS_CERT": __file__}, "TLS_KEY"),
        ({"DATABASE_URL": "mysql://user:hunter2@db"}, "postgresql://"),
        ({"OIDC_ISSUER": "http://127.0.0.1"}, "OIDC_AUDIENCE"),
    ],
)
def test_a_wrong_setting_is_named(cli, monkeypatch, tmp_path, settings, cause):
    for name, value in settings.items():
        monkeypatch.setenv(f"ORTHOSCOPE_{name}", value)
    status, _, errors = cli("keys", "list", "--data-dir", tmp_path)
    assert status == 2
    assert cause in errors
    assert "hunter2" not in errors
