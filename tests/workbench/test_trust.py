"""Conflicts, failed tracings and machines, as a clinician settles them on the page."""

import numpy as np
from films import dicom, notices
from PIL import Image
from playwright.sync_api import expect


def opened(new_tab, client, film, **scale):
    case = client.add_film(client.create_case("chart-2", age=25).id, film, **scale)
    return case, new_tab(f"cases/{case.id}")


def test_a_conflict_is_settled_by_choosing_a_scale(new_tab, client, film):
    case, tab = opened(new_tab, client, film, mm_per_px=0.132)
    tab.sees("differ by 21%")
    expect(tab.value("U1_NA_mm")).to_have_count(0)
    tab.check_accessibility()
    tab.page.get_by_role("button", name="from the ruler").click()
    shown = tab.value("U1_NA_mm").inner_text()
    tab.save()
    expect(tab.value("U1_NA_mm")).to_have_text(shown)
    assert "SCALE_CHOSEN" in notices(client.get_case(case.id).films[0].analysis)


def test_a_failed_tracing_has_no_diagnosis_until_it_is_checked(new_tab, client, data):
    case, tab = opened(new_tab, client, data / "cephalograms/isbi/194.webp")
    tab.sees("The tracing failed")
    tab.page.get_by_role("textbox", name="Age", exact=True).fill(
        "26"
    )  # a draft is withheld as the saved case is
    expect(tab.open("Diagnosis")).to_contain_text("Mandible: not judged")
    expect(tab.open("Extraction")).to_contain_text("no plan until")
    tab.open("Measures")
    tab.button("I have checked every point").click()
    tab.sees("A person has vouched")
    expect(tab.open("Diagnosis")).to_contain_text("Classifier")
    tab.save()
    assert client.get_case(case.id).films[0].analysis.diagnosis.mandible


def test_a_machines_enlargement_is_confirmed_once(new_tab, client, example):
    unit = {"Manufacturer": "<b>Maker</b>", "DeviceSerialNumber": "4711"}
    film = dicom(example, ImagerPixelSpacing=[0.165, 0.165], **unit)
    _, tab = opened(new_tab, client, film)
    tab.button("Confirm the scale for this machine\u2026").click()
    tab.sees("<b>Maker</b> 4711")
    tab.page.get_by_label("Its magnification").fill("1.1")
    tab.page.get_by_role("dialog").get_by_role("button", name="Confirm").click()
    tab.sees("0.15 mm a pixel, as confirmed for this machine")
    assert client.analyze(film).calibration.life_size


def test_an_inferred_unit_is_confirmed_once(new_tab, client, film):
    _, tab = opened(new_tab, client, film)
    tab.sees("which is inferred")
    tab.button("Confirm the scale for this machine\u2026").click()
    tab.page.get_by_role("dialog").get_by_role("button", name="Confirm").click()
    tab.sees("as confirmed for this machine")
    assert client.analyze(dicom(np.array(Image.open(film).convert("L")))).calibration.life_size
