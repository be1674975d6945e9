"""Each film's own date and age in a case, comparing in order, and who may approve."""

import re

import pytest
from films import encoded
from playwright.sync_api import expect


@pytest.fixture
def two_films(client, example):
    """A case of age 9, whose films have no date."""
    case = client.create_case("chart-3", age=9, sex="female")
    for top in (0, 1):
        case = client.add_film(case.id, encoded(example[top:], "JPEG"), mm_per_px=0.15)
    return case


def age_box(tab):
    return tab.page.get_by_role("textbox", name="Age", exact=True)


def with_chin_forward(client, case):
    """By 4 mm, on the film added last."""
    film = case.films[-1]
    chin = next(point for point in film.analysis.landmarks if point.code == "Pog")
    return client.correct_film(case, film.image.id, {"Pog": (chin.x_px + 4 / 0.15, chin.y_px)})


def chin_moved(panel):
    panel.get_by_text("How each point moved").click()
    row = panel.get_by_role("row", name=re.compile("^Pog [+\u2212]"))
    return float(row.get_by_role("cell").nth(1).inner_text().replace("\u2212", "-").split()[0])


def test_an_age_is_typed_for_one_film(new_tab, client, two_films):
    tab = new_tab(f"cases/{two_films.id}")
    age_box(tab).fill("15")
    tab.save()
    case = client.get_case(two_films.id)
    assert [film.analysis.patient.age_years for film in case.films] == [9, 15]
    tab.sees("as given for this film")
    age_box(tab).fill("")
    tab.save()
    expect(age_box(tab)).to_have_attribute("placeholder", "9")
    tab.sees("as given for the case")


def test_the_preview_has_the_patient_that_saving_gives(new_tab, client, film_of):
    record = client.create_patient(name="Doe, Jane", population="chinese")
    case = client.create_case(record_id=record.id, age=30)
    for date in ("20250401", "20190401"):
        case = client.import_image(film_of(date=date), case_id=case.id).case
    tab = new_tab(f"cases/{case.id}")
    films = tab.page.get_by_role("combobox", name="Film")
    expect(films.locator("option")).to_have_text(["Apr 1, 2019", "Apr 1, 2025"])
    expect(age_box(tab)).to_have_attribute("placeholder", "15.1")
    tab.page.get_by_label("Date").fill("2017-09-01")
    expect(age_box(tab)).to_have_attribute("placeholder", "7.5")
    tab.page.get_by_role("combobox", name="Stage", exact=True).select_option("Before treatment")
    tab.sees("from the birth date")
    tab.drag("A", 9, 0)
    tab.check_accessibility()
    tab.settled()
    tab.button("Approve").click()
    expect(tab.dialog).to_contain_text("Not opened: Apr 1, 2019")
    tab.answer("Approve")
    expect(tab.page.locator(".bar .badge")).to_have_text("Approved")
    saved = client.get_case(case.id).films[0].analysis.patient
    assert saved.age_years == pytest.approx(7.47, abs=0.01)
    expect(films.locator("option")).to_have_text(["Sep 1, 2017, before treatment", "Apr 1, 2019"])


def test_a_film_of_an_earlier_store_shows_its_headers_date(new_tab, client, film_of, rewrite):
    case = client.import_image(film_of()).case
    with rewrite(case) as stored:
        stored.films[0].image.ClearField("header")
        stored.films[0].image.ClearField("date")
    tab = new_tab(f"cases/{case.id}")
    expect(tab.page.get_by_label("Date")).to_have_value("2019-04-01")
    tab.approve()  # what was shown is what an approval reads from the file
    expect(tab.page.locator(".bar .badge")).to_have_text("Approved")


def test_an_older_film_that_was_added_later_is_the_earlier(new_tab, client, film_of):
    case = with_chin_forward(client, client.add_film(client.create_case().id, film_of()))
    client.add_film(case.id, film_of(date="20180401"))
    assert chin_moved(new_tab(f"cases/{case.id}").open("Compare")) == pytest.approx(4, abs=0.3)


def test_only_this_patients_films_are_offered_from_all_their_cases(new_tab, client, film_of):
    later = with_chin_forward(client, client.import_image(film_of(date="20250401")).case)
    client.import_image(film_of())
    client.import_image(film_of("Roe^Sam", "2077", date="20200101"))
    tab = new_tab(f"cases/{later.id}")
    panel = tab.open("Compare")
    expect(panel.get_by_role("button")).to_have_text(["Apr 1, 2019 · 9.1 years"])
    assert chin_moved(panel) == pytest.approx(4, abs=0.3)
    tab.check_accessibility()


def test_compare_asks_when_nothing_gives_the_order(new_tab, client, two_films):
    case = with_chin_forward(client, two_films)
    tab = new_tab(f"cases/{case.id}")
    panel = tab.open("Compare")
    tab.sees("which film came first")
    expect(panel.get_by_role("table")).to_have_count(0)
    tab.check_accessibility()
    tab.button("This film").click()
    assert chin_moved(panel) == pytest.approx(-4, abs=0.3)

    for film, age in zip(case.films, (9, 15), strict=True):
        case = client.update_image(case, film.image.id, age=age)
    tab.page.reload()
    assert chin_moved(tab.open("Compare")) == pytest.approx(4, abs=0.3)
    tab.sees("by their ages")


def test_a_correction_is_answered_briefly_and_made_once(new_tab, client, two_films, photos):
    case = client.add_photo(two_films.id, next(iter(photos.values())))
    tab, answers = new_tab(f"cases/{case.id}"), []

    def lose_the_first_answer(route):
        response = route.fetch()
        answers.append(response.json()["case"])
        route.fulfill(response=response) if answers[1:] else route.abort()

    tab.page.route("**/*:edit", lose_the_first_answer)
    tab.drag("A", 9, 0)
    tab.save()
    assert "ERR_FAILED" in tab.faults.pop()
    assert [(a["revision"], len(a["films"])) for a in answers] == [(case.revision + 1, 1)] * 2
    expect(tab.page.get_by_role("combobox", name="Film").locator("option")).to_have_count(2)
    expect(tab.open("Photos")).to_contain_text("Frontal bite")


def test_the_film_stays_still_on_a_tablet_when_a_change_begins(new_tab, client, film_of):
    case = client.import_image(film_of("Featherstonehaugh-Cholmondeley^Alexandra")).case
    tab = new_tab(f"cases/{case.id}", viewport={"width": 744, "height": 1133})
    tab.drawn()
    top = tab.page.locator(".stage").bounding_box()["y"]
    tab.drag("A", 9, 0)
    tab.sees("Unsaved changes")
    assert tab.page.locator(".stage").bounding_box()["y"] == top


def test_approving_is_a_right_of_its_own(new_tab, server, client, case):
    def tab_with(*scopes):
        return new_tab(f"cases/{case.id}", server.key("Other", client.caller().tenant, scopes))

    tab = tab_with("analyze", "read", "write")
    expect(tab.button("Save")).to_be_visible()
    expect(tab.button("Approve")).to_have_count(0)
    tab.sees("This key cannot approve")
    tab.check_accessibility()
    tab = tab_with("read", "approve")
    tab.button("Approve").click()
    tab.answer("Approve")  # of flagged points
    expect(tab.page.locator(".bar .badge")).to_have_text("Approved")
