"""Teaching in the browser: a student's exercise, and the class's results."""

import csv

import numpy as np
import pytest
from playwright.sync_api import expect
from servers import until

from orthoscope.v1.tracing_pb2 import ORIGIN_PLACED, Landmark

CODES = ["S", "N", "B"]


@pytest.fixture
def approved(client, film_of):
    """The instructor has moved B by 3 mm."""
    case = client.import_image(film_of()).case
    moved = {"B": np.add(reference(case)["B"], (0, 20))}
    return client.approve_case(client.correct_film(case, case.films[0].image.id, moved))


@pytest.fixture
def exercise(client, approved):
    return client.create_exercise(approved.id, "Film A", "Year 5/6", landmark_codes=CODES)


@pytest.fixture
def student(server, client):
    return lambda name: server.key(name, client.caller().tenant, ["learn"])


def reference(case):
    return {p.code: (p.x_px, p.y_px) for p in case.films[0].analysis.landmarks if p.code in CODES}


def finish(learner, exercise, case, off_px=10):
    mine = {code: (x + off_px, y) for code, (x, y) in reference(case).items()}
    learner.submit_tracing(learner.submit_tracing(exercise, mine).exercise, mine)


def submit(tab):
    tab.button("Submit").click()
    tab.answer("Submit")


def cells(tab, row):
    return tab.page.get_by_role("row", name=row).first.get_by_role("cell")


def open_results(tab):
    tab.page.get_by_role("link", name="Learn").click()
    tab.page.get_by_role("link", name="The class's results").click()


def test_a_student_does_an_exercise(new_tab, approved, exercise, student):
    tab, film = new_tab(key=student("Student 1")), approved.films[0].analysis.film
    tab.page.get_by_role("link", name="Film A").click()
    expect(tab.button("Submit")).to_be_disabled()
    for code, (x, y) in reference(approved).items():
        expect(tab.page.get_by_label("The chosen point")).to_contain_text(f"{code} · ")
        tab.page.mouse.click(*tab.on_screen(x + 60 * (code == "N"), y, film))
    expect(tab.page.locator(".point.other")).to_have_count(0)
    tab.check_accessibility()
    submit(tab)
    expect(tab.page.locator(".point.other")).to_have_count(3)
    tab.button("N Nasion").click()
    tab.page.keyboard.press("t")
    submit(tab)
    tab.sees("Decisions changed: 1. Of those, 1 took the model's point and 1 came nearer")
    expect(cells(tab, "SDR 2 mm").nth(2)).to_have_text("66.7")
    expect(cells(tab, "SDR 2 mm").nth(3)).to_have_text("100.0")
    tab.check_accessibility()


def test_points_confirmed_unmoved_are_not_scored_for_the_model(
    new_tab, server, client, film_of, student
):
    case = client.import_image(film_of()).case
    confirmed = [
        Landmark(code=c, x_px=x, y_px=y, origin=ORIGIN_PLACED)
        for c, (x, y) in reference(case).items()
    ]
    case = client.approve_case(client.correct_film(case, case.films[0].image.id, confirmed))
    exercise = client.create_exercise(case.id, "Film A", "Year 5", landmark_codes=CODES)
    finish(server.client(student("Student 1")), exercise, case)
    tab = new_tab()
    open_results(tab)
    expect(cells(tab, "MRE, mm")).to_have_text(["MRE, mm", "\u2013", "1.50", "1.50"])
    tab.sees("so the model is not scored on those")


def test_an_instructor_is_not_counted_and_an_attempt_can_be_removed(
    new_tab, server, client, approved, exercise, student
):
    finish(client, exercise, approved, 100)
    for name, off_px in (("Student 1", 10), ("Student 2", 30)):
        finish(server.client(student(name)), exercise, approved, off_px)
    tab = new_tab(f"learn/{exercise.id}")
    tab.sees("your attempt is not counted")
    open_results(tab)
    tab.sees("Students: 2. Finished attempts: 2.")
    expect(tab.page.get_by_role("row", name="Dr Tester")).to_contain_text("not counted")
    expect(cells(tab, "MRE, mm").nth(2)).to_have_text("3.00")
    tab.check_accessibility()
    tab.page.get_by_role("row", name="Student 2").get_by_role("button").click()
    expect(tab.dialog).to_contain_text("Remove the attempt of Student 2?")
    tab.answer("Remove")
    tab.sees("Students: 1. Finished attempts: 1.")
    expect(cells(tab, "MRE, mm").nth(2)).to_have_text("1.50")


def test_two_spellings_are_one_course_whose_results_download(
    new_tab, server, approved, exercise, student
):
    tab = new_tab(f"cases/{approved.id}")
    tab.button("Case ▾").click()
    tab.button("Make an exercise…").click()
    tab.page.get_by_label("Title").fill("Film B")
    tab.page.get_by_label("Course").fill("year  5/6")
    tab.check_accessibility()
    tab.answer("Make it")
    tab.sees("The exercise is under Learn")
    finish(server.client(student("=1+1")), exercise, approved)
    tab.page.get_by_role("link", name="Learn").click()
    expect(tab.page.locator("main h2")).to_have_text(["Year 5/6"])
    expect(tab.page.locator("tbody a")).to_have_text(["Film A", "Film B"])
    tab.check_accessibility()
    open_results(tab)
    with tab.page.expect_download() as download:
        tab.button("CSV by attempt").click()
    assert download.value.suggested_filename.endswith(" by attempt.csv")
    with open(download.value.path(), encoding="utf-8-sig", newline="") as file:
        [row] = csv.DictReader(file)
    assert (row["student"], row["unaided_mre_mm"], row["model_mre_mm"]) == ("'=1+1", "1.5", "3.0")


@pytest.mark.parametrize("what", ["this film", "the case", "the patient"])
def test_deleting_names_the_patient_and_students_keep_their_scores(
    new_tab, server, client, approved, exercise, student, what
):
    key = student("Student 1")
    finish(server.client(key), exercise, approved)
    server.client(student("Student 2")).submit_tracing(exercise, reference(approved))
    if what == "the patient":
        tab = new_tab(f"patients/{approved.record.id}")
        tab.button("Delete…").click()
    else:
        tab = new_tab(f"cases/{approved.id}")
        tab.button("Case ▾").click()
        tab.button(f"Delete {what}…").click()
    for words in ("Doe, Jane", "Film A", "The scores of 1 student stay", "work of 1 student goes"):
        expect(tab.dialog).to_contain_text(words)
    tab.check_accessibility()
    tab.answer("Delete")
    until(lambda: client.list_exercises().exercises[0].film_deleted)
    theirs = new_tab(key=key)
    theirs.page.get_by_role("link", name="Film A").click()
    theirs.sees("film has been deleted. Your scores stay.")
    expect(cells(theirs, "MRE, mm").nth(2)).to_have_text("1.50")
    tab.allow_refusals(404)


def test_deleting_an_exercise_names_the_students(new_tab, server, approved, exercise, student):
    finish(server.client(student("Student 1")), exercise, approved)
    tab = new_tab("learn")
    tab.button("Delete…").click()
    expect(tab.dialog).to_contain_text("Student 1")
    tab.answer("Delete")
    tab.sees("There is no exercise yet.")
