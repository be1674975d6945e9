"""Another patient's film in a case, as an earlier release accepted it."""

import pytest
from playwright.sync_api import expect


@pytest.fixture
def mixed(client, film_of, rewrite):
    """No request makes such a case now, so its overruling is taken out of the store."""
    case = client.import_image(film_of()).case
    other = film_of("Roe^Sam", "2077", "20080101", "M", date="20220401")
    client.import_image(other, case_id=case.id, overrule_reason="For now")
    with rewrite(case) as stored:
        stored.films[1].image.ClearField("overruling")
    return client.analyze_case(case.id)


def test_it_is_compared_with_nothing_until_a_person_says_why(new_tab, client, mixed):
    tab = new_tab(f"cases/{mixed.id}/images/{mixed.films[0].image.id}")
    expect(tab.open("Compare")).to_contain_text("This patient has no other film")
    tab.page.get_by_role("combobox", name="Film").select_option(mixed.films[1].image.id)
    tab.sees("so it is compared with none")
    tab.open("Measures")
    tab.check_accessibility()
    tab.button("It is the same patient\u2026").click()
    names = tab.dialog.get_by_role("row", name="Name").get_by_role("cell")
    expect(names).to_have_text(["Name differs", "Doe, Jane", "Roe, Sam"])
    tab.check_accessibility()
    tab.page.get_by_label("Why is it").fill("Wrong worklist entry")
    tab.answer("It is the same patient")
    expect(tab.page.get_by_role("tabpanel")).to_contain_text("Overruled by Dr Tester")
    assert client.get_case(mixed.id).films[1].image.overruling.reason == "Wrong worklist entry"


def test_the_timeline_marks_it_and_moves_it_to_its_patient(new_tab, client, mixed):
    tab = new_tab(f"patients/{mixed.record.id}")
    tile = tab.page.locator(".tile", has_text="names another patient: Roe, Sam")
    expect(tile.get_by_role("button", name="Same patient")).to_be_visible()
    tab.check_accessibility()
    tile.get_by_role("button", name="Move").click()
    tab.page.get_by_label("The patient whom its header names").check()
    tab.answer("Move")
    expect(tab.page.locator(".tile")).to_have_count(1)
    names = [patient.record.identity.name for patient in client.list_patients().patients]
    assert names == ["Roe, Sam", "Doe, Jane"]
