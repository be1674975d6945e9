"""The list of patients, and a patient's page."""

import pytest
from playwright.sync_api import expect


@pytest.fixture
def jane(client, film_of):
    """Two cases, of which the later was added first."""
    later = client.import_image(film_of(date="20250401"), stage="after")
    client.approve_case(later.case)
    client.import_image(film_of(), stage="before")
    return later.case.record


def test_the_list_finds_patients_and_what_is_to_review(new_tab, client, film_of, jane):
    client.import_image(film_of("M\u00fcller^J\u00f6rg", "88"))
    client.create_patient(name="O\u2019Brien, Pat")
    client.create_case("chart-9")
    tab = new_tab()
    names = tab.page.locator("tbody td:first-child")
    expect(names).to_have_count(4)
    expect(tab.page.get_by_role("row", name="Doe, Jane")).to_contain_text("2 1 to review")
    tab.check_accessibility()
    for words, found in (
        ("Muller", "M\u00fcller, J\u00f6rg"),
        ("O'Brien", "O\u2019Brien, Pat"),
        ("1042", "Doe, Jane"),
        ("chart-9", "chart-9"),
    ):
        tab.page.get_by_label("Search").fill(words)
        expect(names).to_have_text([found])
    tab.page.get_by_role("link", name="Cases to review").click()
    expect(names).to_have_text(["M\u00fcller, J\u00f6rg", "Doe, Jane"])
    tab.check_accessibility()


def test_the_list_has_pages(new_tab, client):
    for number in range(51):
        client.create_patient(patient_id=f"p{number}")
    tab = new_tab()
    tab.button("Show more").click()
    expect(tab.page.locator("tbody tr")).to_have_count(51)


def test_the_timeline_is_in_order_of_date(new_tab, client, jane, photos):
    for photo in photos.values():
        client.import_image(photo, record_id=jane.id, date="2019-04-01")
    tab = new_tab(f"patients/{jane.id}")
    tiles = tab.page.locator(".tile")
    expect(tiles).to_contain_text(["9.1 years · Before", "Photo", "Photo", "15.1 years · After"])
    expect(tab.page.locator(".visit .badge")).to_have_text(["To review", "Approved"])
    expect(tiles.first.locator("img")).not_to_have_js_property("naturalWidth", 0)
    tab.check_accessibility()

    tiles.first.get_by_role("button", name="Date").click()
    tab.page.get_by_label("Date", exact=True).fill("2001-01-01")
    tab.answer("Save")
    expect(tab.dialog).to_contain_text("lies before the patient's birth date")
    tab.check_accessibility()
    tab.page.get_by_label("Date", exact=True).fill("2020-03-20")
    tab.answer("Save")
    expect(tiles).to_contain_text(["Photo", "Photo", "10 years", "15.1 years"])
    tiles.first.get_by_role("link").click()
    expect(tab.page.get_by_role("tab", name="Photos")).to_have_attribute("aria-selected", "true")
    tab.allow_refusals(400)


def test_a_new_patient_gets_a_case(new_tab, client):
    tab = new_tab()
    tab.button("New patient\u2026").click()
    tab.page.get_by_label("Name", exact=True).fill("<i>Roe</i>, Sam")
    tab.check_accessibility()
    tab.answer("Add")
    expect(tab.page.get_by_role("heading", name="<i>Roe</i>, Sam")).to_be_visible()
    tab.check_accessibility()
    tab.button("New case").click()
    tab.sees("Drop intraoral photos here")
    assert [patient.case_count for patient in client.list_patients().patients] == [1]


def test_an_identity_that_the_images_contradict_needs_a_reason(new_tab, client, jane):
    tab = new_tab(f"patients/{jane.id}")
    tab.button("Edit\u2026").click()
    tab.page.get_by_label("Name", exact=True).fill("Smith, Jane")
    tab.page.get_by_label("Population").select_option("chinese")
    tab.check_accessibility()
    tab.answer("Save")
    differing = tab.dialog.get_by_role("row", name="differs").get_by_role("cell")
    expect(differing).to_have_text(["Name differs", "Smith, Jane", "Doe, Jane"])
    tab.check_accessibility()
    tab.page.get_by_label("Why is it").fill("Adopted")
    tab.answer("It is the same patient")
    expect(tab.page.locator(".aliases")).to_contain_text("Doe, Jane")
    expect(tab.page.locator(".aliases")).to_contain_text("Adopted")
    record = client.get_patient(jane.id)
    assert (record.identity.name, record.population) == ("Smith, Jane", "chinese")
    tab.allow_refusals(409, 422)


def test_moving_an_image(new_tab, client, jane):
    other = client.create_patient(name="Roe, Sam", sex="male")
    tab = new_tab(f"patients/{jane.id}")
    tab.button("Move\u2026").first.click()
    tab.page.get_by_label("Its approval would end").check()
    tab.answer("Move")
    expect(tab.page.locator(".visit").first.locator(".tile")).to_have_count(2)

    tab.button("Move\u2026").first.click()
    tab.page.get_by_label("Another patient").check()
    tab.page.get_by_label("Find a patient").fill("roe")
    tab.page.get_by_label("Roe, Sam").check()
    tab.check_accessibility()
    tab.answer("Move")
    sexes = tab.dialog.get_by_role("row", name="Sex").get_by_role("cell")
    expect(sexes).to_have_text(["Sex differs", "Male", "Female"])
    assert not client.get_timeline(other.id).images
    tab.page.get_by_label("Why is it").fill("Taken under the sister's name")
    tab.answer("It is the same patient")
    expect(tab.page.locator(".tile")).to_have_count(1)
    assert [one.image.date for one in client.get_timeline(other.id).images] == ["2019-04-01"]
    tab.allow_refusals(409, 422)


def test_merging_and_deleting(new_tab, client, jane, film_of):
    client.import_image(film_of(number="5531", date="20220401"))
    tab = new_tab(f"patients/{jane.id}")
    tab.button("Merge\u2026").click()
    tab.page.get_by_label("Find a patient").fill("doe")
    tab.page.get_by_label("ID 5531").check()
    expect(tab.dialog.get_by_role("radio")).to_have_count(1)
    tab.check_accessibility()
    tab.answer("Go on")
    tab.sees("Merge these records?")
    tab.check_accessibility()
    tab.answer("Merge")
    differing = tab.dialog.get_by_role("row", name="differs").get_by_role("cell")
    expect(differing).to_have_text(["ID differs", "1042", "5531"])
    tab.page.get_by_label("Why is it").fill("Registered twice")
    tab.answer("It is the same patient")
    expect(tab.page.locator(".tile")).to_have_count(3)
    tab.check_accessibility()

    tab.button("Delete\u2026").click()
    expect(tab.dialog).to_contain_text("Delete Doe, Jane?")
    expect(tab.dialog).to_contain_text("3 cases (1 approved), 3 films and 0 photos")
    tab.check_accessibility()
    tab.answer("Delete")
    tab.sees("No patient is found.")
    assert not client.list_cases().cases
    tab.allow_refusals(409, 422)


def test_a_key_that_only_reads_is_offered_no_change(new_tab, server, client, jane):
    tab = new_tab(f"patients/{jane.id}", server.key("Reader", client.caller().tenant, ["read"]))
    expect(tab.page.locator(".tile")).to_have_count(2)
    expect(tab.page.locator("main button")).to_have_count(0)


def test_back_from_a_case_keeps_the_search(new_tab, client, jane):
    client.create_case("chart-9")
    tab = new_tab()
    for place in ("Patients", "Cases"):
        tab.page.get_by_role("link", name=place, exact=True).click()
        expect(tab.page.get_by_role("heading", name=place)).to_be_visible()
        tab.page.get_by_label("Search").fill("chart")
        expect(tab.page.locator("tbody tr")).to_have_count(1)
        assert "chart" not in tab.page.url
        tab.page.locator('tbody a[href^="#/cases/"]').click()
        expect(tab.page.locator(".workspace")).to_be_visible()
        tab.page.go_back()
        expect(tab.page.get_by_label("Search")).to_have_value("chart")
        expect(tab.page.locator("tbody tr")).to_have_count(1)


def test_a_blank_case_is_used_again_and_can_be_deleted(new_tab, client, jane):
    tab = new_tab(f"patients/{jane.id}")
    for _ in range(2):
        tab.button("New case").click()
        expect(tab.page.locator(".workspace")).to_be_visible()
        tab.page.go_back()
    expect(tab.page.locator(".visit")).to_have_count(3)
    tab.button("Delete this empty case\u2026").click()
    tab.answer("Delete")
    expect(tab.page.locator(".visit")).to_have_count(2)
