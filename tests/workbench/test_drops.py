"""Dropped files, and whose they become."""

import re

import pytest
from films import encoded
from playwright.sync_api import expect


@pytest.fixture
def scans(example):
    """Three different films with no header."""
    return {f"scan-{i}.jpg": encoded(example[i:], "JPEG") for i in range(3)}


def holdings(client):
    """By patient's name or reference: how many images each of their cases has."""
    found = {}
    for patient in client.list_patients().patients:
        timeline = client.get_timeline(patient.record.id)
        counts = [sum(i.case_id == case.id for i in timeline.images) for case in timeline.cases]
        found[patient.record.identity.name or patient.latest_case.reference] = sorted(counts)
    return found


def test_eighteen_patients_films_get_a_case_each(new_tab, client, film_of):
    names = [f"Child{letter}" for letter in "abcdefghijklmnopqr"]
    films = {f"IM{i:04}": film_of(name, f"70{i}") for i, name in enumerate(names)}
    tab = new_tab()
    tab.drop({"notes.txt": b"no image", **films})
    summary = "Added 18 films for 18 patients. 1 file was not added."
    expect(tab.dialog).to_contain_text(summary, timeout=120_000)
    expect(tab.dialog.get_by_role("row", name="notes.txt")).to_contain_text("Not added")
    assert holdings(client) == {name: [1] for name in names}
    tab.check_accessibility()
    tab.answer("Close")
    expect(tab.page.locator("tbody tr")).to_have_count(18)
    tab.check_accessibility()
    tab.allow_refusals(400, 415, 422)


def test_films_with_no_header_are_asked_about(new_tab, client, scans):
    tab = new_tab()
    tab.drop(scans)
    tab.sees("Whose are these 3 files?")
    tab.answer("Go on")  # with no answer chosen
    tab.check_accessibility()
    tab.answer("Leave them out")
    expect(tab.dialog).to_contain_text("3 files were not added")
    assert holdings(client) == {}
    tab.answer("Close")
    tab.drop(scans)
    tab.page.get_by_label("Each is a different patient's").check()
    tab.answer("Go on")
    tab.sees("Added 3 films for 3 patients.")
    assert holdings(client) == {"scan-0": [1], "scan-1": [1], "scan-2": [1]}
    tab.allow_refusals(422)


def test_files_go_to_a_patient_who_is_found_by_search(new_tab, client, scans):
    client.create_patient(name="\u00d6zdemir, Ay\u015fe", patient_id="77")
    tab = new_tab()
    tab.drop(scans)
    tab.page.get_by_label("They are all one patient's").check()
    tab.page.get_by_label("Find a patient").fill("ozdemir")
    tab.page.get_by_label("\u00d6zdemir").check()
    tab.check_accessibility()
    tab.answer("Go on")
    expect(tab.value("ANB")).to_be_visible()
    assert holdings(client) == {"\u00d6zdemir, Ay\u015fe": [3]}
    tab.allow_refusals(422)


def test_files_are_assigned_one_by_one(new_tab, client, scans, film_of):
    tab = new_tab()
    tab.drop({"IM0001": film_of(), **scans})
    tab.page.get_by_label("I will say for each file").check()
    tab.answer("Go on")
    tab.sees("Whose is scan-0.jpg?")
    tab.page.get_by_label("A new patient").check()
    tab.page.get_by_label("Name, if known").fill("Roe, Sam")
    tab.check_accessibility()
    tab.answer("Add it")
    tab.sees("Whose is scan-1.jpg?")
    tab.page.get_by_label("Doe, Jane").check()
    tab.answer("Add it")
    tab.answer("Leave it out")
    tab.sees("Added 3 films for 2 patients. 1 file was not added.")
    assert holdings(client) == {"Doe, Jane": [1, 1], "Roe, Sam": [1]}
    tab.allow_refusals(422)


def test_a_refused_file_names_no_case(new_tab, client, scans, photos):
    tab = new_tab()
    tab.drop({"a-letter.txt": b"no image", **photos, "scan-0.jpg": scans["scan-0.jpg"]})
    expect(tab.value("ANB")).to_be_visible()
    assert holdings(client) == {"scan-0": [3]}
    tab.allow_refusals(400, 415, 422)


def test_a_drop_on_a_patient_is_sorted_by_date(new_tab, client, film_of, photos, scans):
    first = client.import_image(film_of())
    tab = new_tab(f"patients/{first.case.record.id}")
    tab.drop({**photos, "IM0002": film_of(date="20250401")})
    tab.sees("Added 1 film and 2 photos for Doe, Jane.")
    assert holdings(client) == {"Doe, Jane": [1, 1, 2]}
    tab.answer("Close")
    expect(tab.page.locator(".visit")).to_have_count(3)
    for words in ("Added 1 film for Doe, Jane.", "1 file was there already."):
        tab.drop({"scan.jpg": scans["scan-0.jpg"]}, on=f'[data-case="{first.case.id}"]')
        tab.sees(words)
        expect(tab.page.locator(".tile")).to_have_count(5)
    assert len(client.get_case(first.case.id).films) == 2


def test_another_patients_film_is_refused_until_a_person_says_why(new_tab, client, film_of):
    case = client.import_image(film_of()).case
    other = {"IM0007": film_of("Roe^Sam", "2077", "20080101", "M")}
    tab = new_tab(f"cases/{case.id}")
    tab.drop(other, on=".workspace")
    expect(tab.dialog).to_contain_text("differs from this patient in ID, name, birth date and sex.")
    expect(tab.dialog.get_by_role("row", name="differs")).to_have_count(4)
    expect(tab.dialog).not_to_contain_text("overrule_reason")
    tab.check_accessibility()
    tab.answer("Leave it out")
    tab.answer("Close")
    assert client.get_case(case.id).revision == case.revision

    tab.drop(other, on=".workspace")
    tab.page.get_by_label("Why is it the same patient?").fill("The <b>worklist</b> was wrong")
    tab.answer("It is the same patient")
    tab.sees("Added 1 film")
    tab.page.get_by_role("link", name="Doe, Jane").click()
    expect(tab.page.locator(".tile").last).to_contain_text("The <b>worklist</b> was wrong")
    tab.allow_refusals(409, 422)


def test_each_file_is_sent_once_and_a_second_drop_makes_no_copy(new_tab, client, scans, photos):
    files = {**photos, "scan-0.jpg": scans["scan-0.jpg"]}
    tab, bodies = new_tab(), []
    tab.page.on("request", lambda request: bodies.append(request.headers.get("content-type")))
    tab.drop(files)
    expect(tab.value("ANB")).to_be_visible()
    assert bodies.count("application/octet-stream") == 3
    tab.page.go_back()
    tab.drop(files)
    tab.sees("3 files were there already.")

    other = client.create_case("chart-2")
    tab.page.evaluate(f"location.hash = '#/cases/{other.id}'")
    tab.sees("This case has no film")
    tab.drop({"copy.jpg": files["scan-0.jpg"]}, on=".workspace")
    expect(tab.dialog).to_contain_text("Already held by scan-0")
    assert holdings(client) == {"scan-0": [3], "chart-2": [0]}


def slow_down(tab):
    """To 20 kB a second, so that a film is part-way for a long time."""
    session = tab.page.context.new_cdp_session(tab.page)
    session.send("Network.enable")
    rates = {"offline": False, "latency": 0, "downloadThroughput": -1, "uploadThroughput": 20_000}
    session.send("Network.emulateNetworkConditions", rates)


def test_progress_and_a_reload_half_way(new_tab, client, film_of):
    tab, warnings = new_tab(), []
    tab.page.get_by_label("Search").click()  # a browser warns only someone who has used the page
    slow_down(tab)
    tab.drop({"IM0001": film_of(), "IM0002": film_of("Roe^Sam", "7")})
    tab.sees(re.compile(r"Adding IM0001 \(1 of 2\): [1-9]\d?% sent"))
    tab.check_accessibility()
    tab.page.on("dialog", lambda dialog: (warnings.append(dialog.type), dialog.accept()))
    tab.page.reload()
    expect(tab.dialog).to_contain_text("before it had finished with 2 files")
    expect(tab.dialog).to_contain_text("IM0001, IM0002")
    assert (warnings, holdings(client)) == (["beforeunload"], {})


def test_a_drop_can_be_stopped(new_tab, client, film_of):
    tab = new_tab()
    slow_down(tab)
    tab.drop({"IM0001": film_of(), "IM0002": film_of("Roe^Sam", "7")})
    tab.button("Stop").click()
    expect(tab.dialog.get_by_role("row", name="You stopped")).to_have_count(2)
    assert holdings(client) == {}


def test_no_empty_case_or_waiting_file_stays(new_tab, server, client, scans, example):
    def files():
        return set(server.folder.glob("data/images/*/*/*"))

    tab, before = new_tab(), files()
    tab.drop({"blank.png": encoded(0 * example, "PNG")})
    expect(tab.dialog).to_contain_text("It is not a lateral cephalogram")
    tab.answer("Close")
    tab.drop(scans)
    tab.answer("Leave them out")
    expect(tab.dialog).to_contain_text("3 files were not added")
    tab.answer("Close")
    assert files() == before
    tab.drop(scans)
    tab.sees("Whose are these 3 files?")
    tab.page.on("dialog", lambda dialog: dialog.accept())
    tab.page.reload()
    expect(tab.dialog).to_contain_text("scan-0.jpg, scan-1.jpg, scan-2.jpg")
    assert holdings(client) == {}
    tab.allow_refusals(400, 422)
