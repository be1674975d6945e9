"""Storing and editing never wait for the language model, whose explanation is still at hand."""

import contextlib
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from films import notices, saved
from hospital import Connected, instance
from rpcs import rpc
from scripted_model import GOOD, LOW, scripted, truthful
from servers import Orthoscope, separate, until

from orthoscope import embedded
from orthoscope.cli.analyze import EXAMPLE
from orthoscope.v1.cases_pb2 import CASE_STATUS_ANALYZED, Case
from orthoscope.v1.landmarks_pb2 import DetectResponse
from orthoscope.v1.reasoning_pb2 import Opinion

FILM = EXAMPLE.read_bytes()


@contextlib.contextmanager
def hanging():
    with scripted([never := threading.Event()]) as model:
        try:
            yield model
        finally:
            never.set()


def diagnosis(case):
    return case.films[0].analysis.diagnosis


def nudged(client, case, by):
    [nasion] = (point for point in case.films[0].analysis.landmarks if point.code == "N")
    return client.correct_film(case, case.films[0].image.id, {"N": (nasion.x_px + by, nasion.y_px)})


def store_and_edit(client):
    case = client.add_film(client.create_case(age=12).id, FILM)
    case = client.update_case(nudged(client, client.add_photo(case.id, FILM), 3), age=13)
    return client.approve_case(case)


def test_no_way_of_storing_or_editing_asks_it(example):
    with (
        hanging() as model,
        Connected(llm_url=model.url, llm_model="m", llm_timeout_s=1) as server,
    ):
        client = server.client()
        case = store_and_edit(client)
        assert server.storescu(instance(example)).returncode == 0
        assert model.requests == []
        assert "LANGUAGE_MODEL_NOT_ASKED" in notices(diagnosis(case))

        again = client.analyze_case(case.id)
        assert "in time" in notices(diagnosis(again))["LANGUAGE_MODEL_FAILED"]
        assert client.get_case(case.id) == case


@pytest.fixture(scope="module")
def apart():
    with hanging() as model, separate(llm_url=model.url, llm_model="m") as gateway:
        yield model, gateway


def test_a_case_that_completes_itself_does_not_ask(apart, example):
    (model, gateway), film = apart, saved(instance(example))
    key = gateway.key()
    client = gateway.client(key)
    gateway.reasoning.kill()
    case_id = rpc(gateway.address, "StoreInstance", key, image=film).case_id
    assert client.get_case(case_id).status != CASE_STATUS_ANALYZED
    gateway.reasoning.start()
    until(lambda: model.requests or client.get_case(case_id).status == CASE_STATUS_ANALYZED)
    assert model.requests == []


def test_with_separate_services_a_hung_model_leaves_places_for_edits(apart):
    model, gateway = apart
    client = gateway.client()
    with ThreadPoolExecutor(12) as pool:
        values = [{"SNB": 70 + n, "Facial_angle": 81} for n in range(12)]
        waiting = [pool.submit(client.analyze, values=each) for each in values]
        try:
            until(lambda: sum(call.done() for call in waiting) + len(model.requests) >= 12, 20)
            assert len(model.requests) == 8
            assert store_and_edit(client).status == CASE_STATUS_ANALYZED
            assert len(model.requests) == 8
        finally:
            gateway.reasoning.kill()


@pytest.fixture
def explaining():
    with scripted(truthful) as model, Orthoscope(llm_url=model.url, llm_model="m") as server:
        yield model, server


def test_a_clinician_can_withhold_an_explanation_and_none_argues_with_their_diagnosis(explaining):
    model, server = explaining
    client = server.client()
    case = client.add_film(client.create_case().id, FILM)
    film_id = case.films[0].image.id
    case = client.override(case, "mandible", "prognathic", image_id=film_id)
    assert (client.analyze_case(case.id), model.requests) == (case, [])

    client.analyze_case(client.override(case, "mandible", None, image_id=film_id).id)
    explained = client.update_case(client.get_case(case.id), reference="now stored")
    text = diagnosis(explained).language_model.steps[-1].text
    case = explained
    for conclusion, value in (("explanation", "withheld"), ("mandible", "prognathic")):
        assert text in client.get_report(case.id, "csv").content.decode()
        case = client.override(case, conclusion, value, image_id=film_id)
        assert client.analyze_case(case.id) == case
        assert text not in client.get_report(case.id, "csv").content.decode()
        assert case.films[0].model_diagnosis == diagnosis(explained)
        case = client.override(case, conclusion, None, image_id=film_id)
    assert case.films == explained.films


def test_an_explanation_comes_when_asked_and_lasts_as_long_as_it_holds(explaining):
    model, server = explaining
    key = server.key()
    client = server.client(key)
    approved = client.approve_case(client.add_film(client.create_case().id, FILM))
    assert not diagnosis(approved).HasField("language_model")

    asked = client.analyze_case(approved.id)
    assert all(step.text for step in diagnosis(asked).language_model.steps)
    assert len(diagnosis(asked).language_model.steps) == 3
    assert (asked.revision, asked.approval) == (approved.revision, approved.approval)
    assert client.get_case(approved.id) == approved

    edited = client.update_case(approved, findings={"notes": "seen"})
    assert diagnosis(edited) == diagnosis(asked)  # remembered, and now stored
    server.kill()
    server.start()
    client = server.client(key)
    edited = client.update_case(edited, findings={"notes": "seen twice"})
    assert diagnosis(edited) == diagnosis(asked)
    assert client.analyze_case(edited.id) == edited
    assert not diagnosis(nudged(client, edited, 40)).HasField("language_model")
    assert len(model.requests) == 1


def test_stored_text_that_fails_the_checks_is_dropped_unless_approved():
    from orthoscope.records.explanations import needs_revision

    workflow, options = embedded.workflow(), embedded.options(values=LOW)
    stored = Case(films=[{"analysis": workflow.analyze(None, options)}])
    steps = [{"topic": topic, "text": text} for topic, text in GOOD.items() if topic != "mandible"]
    diagnosis(stored).language_model.CopyFrom(
        Opinion(mandible="MANDIBLE_RETROGNATHIC", steps=steps)
    )

    def again():
        analysis = workflow.measure(DetectResponse(), options, earlier=[diagnosis(stored)])
        return Case(films=[{"analysis": analysis}], approval=approval)

    approval = None
    assert diagnosis(again()).language_model == diagnosis(stored).language_model
    assert not needs_revision(stored, again())
    diagnosis(stored).language_model.steps[0].text += " The patient has a tumour."
    assert "tumour" not in str(again())
    assert needs_revision(stored, again())
    stored.approval.approver_name, approval = "Dr", stored.approval
    assert not needs_revision(stored, again())
