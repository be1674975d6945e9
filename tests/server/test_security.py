import contextlib
import io
import json
import re
import socket
import ssl
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer

import grpc
import httpx
import jwt
import numpy as np
import pytest
from certificates import certificates
from cryptography.hazmat.primitives.asymmetric import ec
from films import dicom
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import (
    ProtoReflectionDescriptorDatabase,
)
from PIL import Image
from proxies import overhearing
from rpcs import rest, rpc, rpc_status
from servers import SERVICES, Orthoscope, separate

from orthoscope import client as sdk
from orthoscope.records.store.keys import SCOPES
from orthoscope.v1.findings_pb2 import Findings
from orthoscope.v1.routes import METHODS, route_of


@pytest.fixture
def owned(server, film):
    """A key, its case, and for each method the fields of a request that the key may make."""
    key = server.key()
    client = server.client(key)
    record = client.create_patient(name="secret")
    case = client.create_case("secret", record_id=record.id)
    case = client.approve_case(client.add_film(case.id, film, mm_per_px=0.15))
    exercise = client.create_exercise(case.id, "secret", "", landmark_codes=["S"])
    image = case.films[0].image.id
    known = {
        "case_id": case.id,
        "record_id": record.id,
        "film_id": image,
        "image_id": image,
        "base_revision": 3,
        "exercise_id": exercise.id,
        "image": film,
    }

    def fields(name):
        if name == "SubmitTracing":
            return {
                "exercise_id": exercise.id,
                "stage": "STAGE_UNAIDED",
                "landmarks": [{"code": "S", "x_px": 400, "y_px": 400}],
            }
        if name in ("ConfirmScale", "DeleteConfirmedScale"):
            pixels = np.asarray(Image.open(io.BytesIO(film)))
            named = dicom(pixels, Manufacturer="secret", DeviceSerialNumber="4711")
            other = client.add_film(client.create_case().id, named, mm_per_px=0.15)
            ids = {"case_id": other.id, "film_id": other.films[0].image.id}
            if name == "ConfirmScale":
                return ids
            return {"machine_id": client.confirm_scale(**ids).machine.id}
        if name == "UpdatePatient":
            revision = case.record.revision
            return {"record_id": record.id, "base_revision": revision, "population": "chinese"}
        if name == "MergePatients":
            return {"record_id": record.id, "other_record_id": client.create_patient().id}
        if name == "DeleteAttempt":
            client.submit_tracing(exercise, {"S": (400, 400)})
        if name == "DeleteUpload":
            return {"upload_id": client.upload_image(film + b"\0").upload_id}
        if name in ("ImportImage", "UploadImage"):
            return {"record_id": record.id, "image": film}
        if name in ("ListCases", "ListAuditEvents"):  # a filter finds nothing, and is not refused
            return {"case_id": case.id} if name == "ListAuditEvents" else {}
        if name == "StoreInstance":
            return {"image": dicom(np.asarray(Image.open(io.BytesIO(film))))}
        return {k: v for k, v in known.items() if k in METHODS[name].input_type.fields_by_name}

    return key, case, fields


def test_the_walk_covers_all_that_the_server_offers(server):
    with grpc.insecure_channel(server.address) as channel:
        services = set(ProtoReflectionDescriptorDatabase(channel).get_services())
    ours = {method.containing_service.full_name for method in METHODS.values()}
    assert services - ours == {"grpc.health.v1.Health", "grpc.reflection.v1alpha.ServerReflection"}
    paths = httpx.get(f"{server.url}/openapi.json").json()["paths"]
    assert {o["operationId"] for verbs in paths.values() for o in verbs.values()} == set(METHODS)


@pytest.mark.parametrize("name", METHODS)
def test_every_route_and_rpc_refuses_all_but_its_owner(server, owned, name):
    key, case, fields = owned
    route, fields = route_of(METHODS[name]), fields(name)

    def answers(key):
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        with httpx.Client(base_url=server.url, headers=headers) as http:
            response = rest(http, name, **fields)
        assert b"secret" not in response.content
        assert case.id.encode() not in response.content
        assert case.record.id.encode() not in response.content
        return response.status_code, rpc_status(server.address, name, key, **fields)

    for wrong in (None, "nonsense", key[:-4] + "0000"):
        assert answers(wrong) == (401, "UNAUTHENTICATED")
    if route.scope:
        tenant = server.client(key).caller().tenant
        narrow = server.key(tenant=tenant, scopes=[s for s in SCOPES if s != route.scope])
        assert answers(narrow) == (403, "PERMISSION_DENIED")
    stranger = server.key()
    if name == "FetchStudy":  # this server knows no PACS; tests/pacs has one, and two tenants
        return
    if route.path_fields or "record_id" in fields:
        assert answers(stranger) == (404, "NOT_FOUND")
    else:  # it names no case or patient, so a stranger gets an answer, with nothing of ours in it
        assert answers(stranger) == (200, "OK")
        assert case.id not in str(rpc(server.address, name, stranger, **fields))
    assert server.client(key).get_case(case.id) == case
    assert rpc_status(server.address, name, key, **fields) == "OK"


def test_tenants_share_no_patient(server, example):
    image = dicom(example, PatientID="1042", PatientName="Doe^Jane")
    north, south = server.client(), server.client()
    theirs, ours = north.import_image(image).case, south.import_image(image).case
    assert theirs.record.id != ours.record.id
    image_id, sure = ours.films[0].image.id, {"overrule_reason": "The same"}
    for reach in (
        lambda: south.merge_patients(ours.record.id, theirs.record.id, **sure),
        lambda: south.merge_patients(theirs.record.id, ours.record.id, **sure),
        lambda: south.move_image(ours, image_id, to_case_id=theirs.id, **sure),
        lambda: south.move_image(ours, image_id, to_record_id=theirs.record.id, **sure),
        lambda: south.move_image(theirs, theirs.films[0].image.id, to_case_id=ours.id, **sure),
        lambda: south.import_image(image, record_id=theirs.record.id),
        lambda: south.import_image(image, case_id=theirs.id),
    ):
        with pytest.raises(sdk.NotFoundError):
            reach()
    with contextlib.suppress(sdk.NotFoundError):
        assert not south.list_cases(record_id=theirs.record.id).cases
    assert north.list_audit_events(record_id=theirs.record.id).events
    assert not south.list_audit_events(record_id=theirs.record.id).events
    for query in ({}, {"search": "doe"}, {"patient_id": "1042"}):
        assert [p.record.id for p in south.list_patients(**query).patients] == [ours.record.id]
    assert [case.id for case in south.list_cases(search="doe").cases] == [ours.id]
    assert south.get_case(ours.id) == ours
    south.delete_patient(ours.record.id)
    assert north.get_case(theirs.id) == theirs
    assert north.get_image(theirs.id, theirs.films[0].image.id).content == image
    assert theirs.record.id not in str(south.list_audit_events())
    one, other = (client.create_patient(request_id="once") for client in (north, south))
    assert one.id != other.id


def test_approving_is_a_right_of_its_own(server, cli, film):
    def client(*scopes):
        folder = "--data-dir", server.folder / "data"
        return server.client(cli("keys", "create", "n", "--tenant=ward", *scopes, *folder)[1])

    assistant = client("--scope=read,write")
    case = assistant.add_film(assistant.create_case().id, film)
    with pytest.raises(sdk.AuthError, match="scope approve"):
        assistant.approve_case(case)
    assert client().approve_case(case).HasField("approval")


def test_the_first_start_prints_a_link_once_and_keys_can_be_revoked(cli):
    with Orthoscope() as server:
        link, key = re.search(r"Sign in at (\S+)#key=(\S+)", server.text("out")).groups()
        assert "<title>Orthoscope</title>" in httpx.get(link).text
        assert list(server.client(key).caller().scopes) == list(SCOPES)
        with socket.socket() as other:  # 127.0.0.2 would answer if it listened on every address
            assert other.connect_ex(("127.0.0.2", server.port)) != 0

        folder = ("--data-dir", server.folder / "data")
        status, out, _ = cli("keys", "create", "front desk", "--scope", "read", *folder)
        client = server.client(out.removesuffix("\n"))
        key_id = client.caller().id.removeprefix("key:")
        assert (status, client.caller().name) == (0, "front desk")
        assert key_id in cli("keys", "list", *folder)[1]
        assert cli("keys", "revoke", key_id, *folder)[0] == 0
        with pytest.raises(sdk.AuthError):
            client.caller()
        assert [
            cli("keys", *a, *folder)[0]
            for a in (["revoke", "x"], ["create", "n", "--scope", "all"])
        ] == [2, 2]

        for path in (*server.folder.glob("data/*.db*"), server.folder / "log"):
            assert key[-64:].encode() not in path.read_bytes()
        assert (server.folder / "data").stat().st_mode & 0o077 == 0
        server.kill()
        server.start()
        assert "Sign in" not in server.text("out")


def test_no_patient_detail_reaches_a_log_or_a_metric(deployed, example):
    client, mark = deployed.client(), "Zzyzx"
    case = client.create_case(mark, age=47.25, findings=Findings(notes=mark))
    image = dicom(example, PatientName=mark, PatientID=mark, PatientBirthDate="19791001")
    case = client.add_film(case.id, image.replace(b"19791001", b"Zzyzx001"))
    client.get_report(case.id)
    client.list_cases(reference=mark)
    with deployed.http() as http:
        http.get(f"/{mark}", headers={"X-Request-Id": f"{mark} {mark}"})
        http.get(f"/v1/cases/{mark}?{mark}=1", headers={"X-Request-Id": f"{mark} {mark}"})
        http.post("/v1/cephalograms:analyze", json={"options": {"landmarks": [{"code": mark}]}})
    for process in (deployed, deployed.landmarks, deployed.measurement):
        seen = process.text("log") + httpx.get(process.metrics).text
        assert "orthoscope_requests_total" in seen
        assert mark not in seen
        assert all(json.loads(line)["time"] for line in process.text("log").splitlines())


def test_a_patients_identity_stays_in_their_record(deployed, film, example):
    """A DICOM file goes whole to the service that reads its pixels, and to no other."""
    jane = {"name": "Kowalczyk, Jane", "patient_id": "Q7-104", "birth_date": "2011-07-23"}
    header = {
        "PatientName": "Fitzgerald^John",
        "PatientID": "W3-208",
        "PatientBirthDate": "20080219",
    }
    of_record = ["kowalczyk", "q7-104", "2011-07-23", "20110723"]
    details = [*of_record, "fitzgerald", "w3-208", "2008-02-19", "20080219"]
    heard, errors = {name: bytearray() for name in SERVICES}, []

    def refused(call, *arguments, **options):
        with pytest.raises(sdk.ApiError) as raised:
            call(*arguments, **options)
        errors.append(str(raised.value))

    with contextlib.ExitStack() as stack:
        addresses = {
            f"{name}_address": stack.enter_context(overhearing(getattr(deployed, name), sent))
            for name, sent in heard.items()
        }
        gateway = stack.enter_context(Orthoscope("gateway", **addresses, log_level="debug"))
        client, johns = gateway.client(), dicom(example, **header)
        record = client.create_patient(**jane)
        case = client.create_case(record_id=record.id, findings=Findings(upper_crowding_mm=9))
        client.add_film(case.id, film, date="2020-01-01", mm_per_px=0.15)
        client.add_photo(case.id, film)
        refused(client.add_film, case.id, johns)
        refused(client.add_film, case.id, film, date="2009-01-01")
        refused(client.create_patient, **jane | {"birth_date": "20110723"})
        filed = client.import_image(
            johns, case_id=case.id, overrule_reason="Kowalczyk is Fitzgerald"
        )
        client.get_report(case.id)
        john = client.move_image(filed.case, filed.image_id).case.record
        refused(client.update_patient, john, **jane)
        refused(client.merge_patients, record.id, john.id)
        client.merge_patients(record.id, john.id, overrule_reason="Kowalczyk is Fitzgerald")
        client.list_patients(search="Kowalczyk", patient_id="Q7-104")
        client.get_timeline(record.id)
        client.delete_patient(record.id)
        with gateway.http() as http:
            for identity in (
                "Kowalczyk",
                ["Kowalczyk"],
                {"name": ["Kowalczyk"]},
                {"name": {"family": "Kowalczyk"}},
                {"birth_date": 20110723},
            ):
                answer = http.post("/v1/patients", json={"identity": identity})
                errors.append(answer.json()["error"]["message"])
        seen = [*errors, str(client.list_audit_events(page_size=500))]
        for process in (gateway, *(getattr(deployed, name) for name in SERVICES)):
            seen += [process.text("log"), httpx.get(process.metrics).text]

    assert "MergePatients" in seen[len(errors)]
    assert [detail for detail in details if detail in " ".join(seen).lower()] == []
    assert b"Fitzgerald" in heard["landmarks"]
    for name, sent in heard.items():
        barred = of_record if name in ("landmarks", "crossbite") else details
        assert sent, name
        assert [detail for detail in barred if detail.encode() in sent.lower()] == [], name


def test_tls_in_front_and_mutual_tls_behind(tmp_path, film):
    ours, theirs = certificates(tmp_path / "ours"), certificates(tmp_path / "theirs")
    ca, key, cert = (path.read_bytes() for path in ours.values())
    _, other_key, other_cert = (path.read_bytes() for path in theirs.values())
    with separate(
        **ours, public_tls_cert=ours["tls_cert"], public_tls_key=ours["tls_key"]
    ) as gateway:
        trusting = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        trusting.load_verify_locations(ours["tls_ca"])
        analysis = gateway.client(verify=trusting).analyze(film)
        assert analysis.measurements
        assert not analysis.missing
        public = grpc.ssl_channel_credentials(ca)
        assert rpc_status(gateway.address, "GetCaller", gateway.key(), credentials=public) == "OK"
        assert [
            rpc_status(gateway.measurement.address, "GetCatalogue", credentials=credentials)
            for credentials in (
                grpc.ssl_channel_credentials(ca, key, cert),
                grpc.ssl_channel_credentials(ca, other_key, other_cert),
                public,
                None,
            )
        ] == ["OK", "UNAVAILABLE", "UNAVAILABLE", "UNAVAILABLE"]


@pytest.fixture
def provider():
    """An OpenID provider's two documents, and a way to sign what no real one would."""
    secret = ec.generate_private_key(ec.SECP256R1())
    public = jwt.algorithms.ECAlgorithm.to_jwk(secret.public_key(), as_dict=True) | {"kid": "1"}

    class Documents(BaseHTTPRequestHandler):
        def do_GET(self):
            documents = {
                "/.well-known/openid-configuration": {"jwks_uri": f"{url}/keys"},
                "/keys": {"keys": [public]},
            }
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps(documents[self.path]).encode())

    def token(key=secret, algorithm="ES256", kid="1", **changes):
        claims = {
            "iss": url,
            "aud": "ortho",
            "sub": "u1",
            "exp": time.time() + 60,
            "tenant": "north",
        }
        claims |= {
            "roles": ["orthoscope:read", "orthoscope:write"],
            "name": "A clinician",
        } | changes
        return jwt.encode({k: v for k, v in claims.items() if v}, key, algorithm, {"kid": kid})

    with HTTPServer(("127.0.0.1", 0), Documents) as http:
        url = f"http://127.0.0.1:{http.server_port}"
        threading.Thread(target=http.serve_forever, daemon=True).start()
        yield url, token
        http.shutdown()


def test_oidc_tokens(provider, film):
    url, token = provider
    with Orthoscope(oidc_issuer=url, oidc_audience="ortho") as server:
        assert "Sign in" not in server.text("out")
        case = server.client(token()).create_case()
        assert (case.change.author_id, case.change.author_name) == ("oidc:u1", "A clinician")
        assert server.client(server.key(tenant="north")).get_case(case.id) == case

        def status(bearer, name="GetCase"):
            with server.http(bearer) as http:
                return rest(http, name, case_id=case.id).status_code

        assert status(token(roles=["orthoscope:read"])) == 200
        assert status(token(tenant="south")) == 404
        assert [status(t) for t in (token(tenant=None), token(roles=["read"]))] == [403, 403]
        for wrong in (
            token(exp=time.time() - 120),
            token(exp=None),
            token(aud="other"),
            token(aud=None),
            token(aud={"odd": 1}),
            token(iss=None),
            "not.a.token",
            token(iss="other"),
            token(kid="2"),
            token(ec.generate_private_key(ec.SECP256R1())),
            token("s" * 32, "HS256"),
            token(None, "none"),
        ):
            assert status(wrong) == 401
