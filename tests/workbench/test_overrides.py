"""The clinician's word replaces a model's, on the page and on paper; History says what changed."""

import io

import pytest
from films import values
from playwright.sync_api import expect
from pypdf import PdfReader
from servers import until

from orthoscope.v1.findings_pb2 import Findings

STATED = "Stated by the clinician (Dr Tester"


def printed(client, case):
    pages = PdfReader(io.BytesIO(client.get_report(case.id).content)).pages
    return " ".join(" ".join(page.extract_text() for page in pages).split())


def correct(tab, what, answer, reason="", teeth=""):
    tab.button(f"Correct {what}").click()
    tab.dialog.get_by_label("Your answer").select_option(label=answer)
    if reason:
        tab.dialog.get_by_label("Reason").fill(reason)
    if teeth:
        tab.dialog.get_by_label("Teeth, as FDI numbers").fill(teeth)
    tab.answer("Apply")


@pytest.fixture
def with_photo(client, bites):
    return lambda name: client.add_photo(client.create_case().id, bites[name])


def test_a_wrong_crossbite_finding_is_replaced_and_can_be_taken_back(new_tab, client, with_photo):
    case = client.approve_case(with_photo("missed"))
    tab = new_tab(f"cases/{case.id}")
    patient = tab.page.get_by_role("region", name="The patient's crossbites")
    photo = tab.page.get_by_role("figure", name="Photo 1")
    expect(patient).to_contain_text("Not seen, 1%")
    expect(photo.locator("canvas")).to_be_visible()

    correct(tab, "the frontal crossbite of photo 1", "Seen", "<b>Tooth 52")
    expect(patient).to_contain_text("refer to an orthodontist")
    expect(patient).not_to_contain_text("Not seen")
    expect(photo).to_contain_text(f"{STATED}, not saved yet). <b>Tooth 52")
    expect(photo).to_contain_text("The model's answer: not seen, 1%.")
    expect(photo.locator("canvas")).to_have_count(0)
    tab.check_accessibility()
    tab.save()
    expect(photo).not_to_contain_text("not saved yet")
    text = printed(client, case)
    assert f"Frontal crossbite: seen. {STATED}). <b>Tooth 52." in text
    assert ("not seen" in text, "Unverified" in text) == (False, True)

    tab.button("Take back the frontal crossbite of photo 1").click()
    expect(patient).to_contain_text("Not seen, 1%")
    tab.save()
    assert client.get_case(case.id).crossbite == case.crossbite


def test_a_wrong_view_is_screened_again_and_takes_its_findings_along(new_tab, client, with_photo):
    case = with_photo("side")
    tab = new_tab(f"cases/{case.id}")
    photo = tab.page.get_by_role("figure", name="Photo 1")
    correct(tab, "the view of photo 1", "Frontal bite")
    expect(photo).to_contain_text("Photo 1: Frontal bite")
    expect(photo).to_contain_text("The model's answer: side bite.")
    expect(photo.locator("canvas")).to_be_visible()
    correct(tab, "the lateral crossbite of photo 1", "Seen")
    tab.sees("KIG, lateral crossbite")
    tab.save()

    tab.button("Correct the view of photo 1").click()
    tab.dialog.get_by_label("Your answer").select_option(label="Occlusal")
    expect(tab.dialog).to_contain_text("Your findings on this photo go with it.")
    tab.check_accessibility()
    tab.answer("Apply")
    expect(photo).to_contain_text("An occlusal view shows one arch")
    tab.save()
    assert [override.value for override in client.get_case(case.id).overrides] == ["occlusal"]
    assert f"Occlusal. {STATED})." in printed(client, case)


def test_the_patients_finding_outweighs_a_photos_and_is_approved_as_shown(
    new_tab, client, with_photo
):
    case = with_photo("crossbite")
    tab = new_tab(f"cases/{case.id}")
    correct(tab, "the frontal crossbite of the patient", "Not seen", "Examined")
    tab.sees("The clinician's finding for the patient stands.")
    tab.approve()
    until(lambda: client.get_case(case.id).HasField("approval"))
    text = printed(client, case)
    assert f"Frontal crossbite: not seen. {STATED}). Examined." in text
    assert "Approved by Dr Tester" in text


def test_the_diagnosis_and_the_plan_outlast_a_drag(new_tab, client, case):
    crowded = Findings(upper_crowding_mm=10, lower_crowding_mm=10)
    tab = new_tab(f"cases/{client.update_case(case, findings=crowded).id}")
    panel = tab.open("Diagnosis")
    tab.drag("N", -118, 0)
    expect(panel).to_contain_text("Classifier: prognathic")
    correct(tab, "the mandible's diagnosis", "Normal", "S-N is flat")
    expect(panel).to_contain_text("Mandible: normal")
    expect(panel).to_contain_text("The model's answer: prognathic")
    expect(panel).not_to_contain_text("Classifier")
    tab.drag("N", 236, 0)
    expect(panel).to_contain_text("The model's answer: retrognathic")
    expect(panel).to_contain_text("Mandible: normal")
    tab.drag("N", -118, 0)

    panel = tab.open("Extraction")
    expect(panel).to_contain_text("Alternate")
    correct(tab, "the extraction plan", "Extract these teeth", teeth="15-25")
    teeth = tab.dialog.get_by_label("Teeth, as FDI numbers")
    assert not teeth.evaluate("input => input.validity.valid")
    teeth.fill("25 15")
    tab.answer("Apply")
    expect(panel.get_by_role("heading", name="Extract 15, 25")).to_be_visible()
    expect(tab.button("15, extracted in the clinician's plan")).to_be_visible()
    expect(panel).to_contain_text("The model's answer: All four first premolars")
    expect(panel).not_to_contain_text("Alternate")
    tab.check_accessibility()
    tab.save()
    text = printed(client, case)
    assert f"Mandible: normal {STATED}). S-N is flat." in text
    assert f"Extract 15, 25. {STATED})." in text


def test_a_reader_sees_whose_word_it_is_and_is_offered_no_correction(new_tab, server, film):
    client = server.client(server.key("Dr Tester", "readers"))
    case = client.add_film(client.create_case().id, film)
    client.override(case, "mandible", "normal", image_id=case.films[0].image.id)
    panel = new_tab(f"cases/{case.id}", server.key("Reader", "readers", ["read"])).open("Diagnosis")
    expect(panel).to_contain_text(STATED)
    expect(panel.get_by_role("button")).to_have_count(0)


def test_history_says_what_changed_and_by_how_much(new_tab, client, case):
    [film] = case.films
    [nasion] = (point for point in film.analysis.landmarks if point.code == "N")
    for crowding in range(20):
        case = client.update_case(case, findings=Findings(upper_crowding_mm=crowding))
    case = client.correct_film(case, film.image.id, {"N": (nasion.x_px + 30, nasion.y_px + 40)})
    tab = new_tab(f"cases/{case.id}")
    panel = tab.open("History")
    revisions = panel.locator("ol > li")
    expect(revisions.nth(0)).to_contain_text("N moved 5.0 mm")
    expect(revisions.nth(0)).to_contain_text(f"ANB: from {values(film.analysis)['ANB']:.1f}° to")
    expect(revisions.nth(1)).to_contain_text("Upper crowding: from 18 mm to 19 mm")
    expect(revisions).to_have_count(20)
    tab.button("Show earlier revisions").click()
    expect(revisions).to_have_count(23)
    expect(revisions.last).to_contain_text("Reference: chart-1")
    tab.check_accessibility()

    client.override(case, "mandible", "retrognathic", image_id=film.image.id, reason="Seen")
    expect(revisions.nth(0)).to_contain_text("Mandible set to retrognathic (Seen)")
    expect(revisions).to_have_count(24)
