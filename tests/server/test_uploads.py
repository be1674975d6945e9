"""Files that wait for a person to say whose they are, and files that are sent twice."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from films import encoded
from servers import Orthoscope

from orthoscope import client as sdk
from orthoscope.v1.identity_pb2 import Identity
from orthoscope.v1.uploads_pb2 import NewPatient


@pytest.fixture(scope="module")
def server(new_store):
    with Orthoscope(**new_store()) as running:
        yield running


def test_a_file_waits_for_its_sender_alone_and_is_then_stored_once(server, film, stored_files):
    client, before = server.client(), stored_files(server)
    waiting = client.upload_image(film)
    assert (waiting.HasField("filed"), waiting.is_photo) == (False, False)
    assert not client.list_patients().patients
    to = {"upload_id": waiting.upload_id, "request_id": "once"}
    to["new_patient"] = NewPatient(identity=Identity(name="Roe, Sam"))
    with pytest.raises(sdk.NotFoundError, match="send it again"):
        server.client(server.key("colleague", client.caller().tenant)).upload_image(**to)
    filed = client.upload_image(**to).filed
    assert (filed.case.record.identity.name, filed.already_held) == ("Roe, Sam", False)
    assert client.upload_image(**to).filed == filed
    client.delete_upload(client.upload_image(film + b"\0").upload_id)
    assert stored_files(server) - before == {f"{filed.case.id}/{filed.image_id}"}


def test_a_file_makes_no_second_copy_until_it_is_deleted(server, film):
    client = server.client()
    with ThreadPoolExecutor(3) as pool:
        sent = list(
            pool.map(lambda new: client.upload_image(film, new_patient=new), [NewPatient()] * 3)
        )
    assert sorted(one.filed.already_held for one in sent) == [False, True, True]
    [patient] = client.list_patients().patients
    moved = client.move_image(sent[0].filed.case, sent[0].filed.image_id)
    for to in ({}, {"case_id": patient.latest_case.id}, {"record_id": patient.record.id}):
        again = client.upload_image(film, **to).filed
        assert (again.already_held, again.image_id) == (True, moved.image_id)
    assert server.client().upload_image(film).upload_id  # another tenant's
    client.delete_image(moved.case, moved.image_id)
    assert not client.upload_image(film, case_id=moved.case.id).filed.already_held


def test_a_refused_file_opens_nothing(server, example, stored_files):
    client, before = server.client(), stored_files(server)
    with pytest.raises(sdk.InvalidRequestError):
        client.upload_image(b"no image")
    with pytest.raises(sdk.InvalidRequestError):
        client.upload_image(encoded(0 * example, "PNG"), new_patient=NewPatient(reference="blank"))
    assert not client.list_patients().patients
    assert stored_files(server) == before
