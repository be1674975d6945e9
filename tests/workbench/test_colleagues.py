"""Two people on one case: nothing is signed unseen, and nothing saved is lost unasked."""

import pytest
from films import values
from playwright.sync_api import expect

from orthoscope.v1.edits_pb2 import CaseEdits
from orthoscope.v1.findings_pb2 import Findings
from orthoscope.v1.overrides_pb2 import Override


@pytest.fixture
def colleague(server, client):
    return server.client(server.key("Dr Other", client.caller().tenant))


@pytest.fixture
def tab(new_tab, case):
    """It learns of a newer revision only when a request of its own is refused."""
    opened = new_tab(f"cases/{case.id}")
    opened.page.route("**/latest", lambda route: route.fulfill(json={"revision": 1}))
    opened.drawn()
    yield opened
    opened.allow_refusals(409)


def move(client, case, code, right):
    film = case.films[0]
    at = next(point for point in film.analysis.landmarks if point.code == code)
    return client.correct_film(case, film.image.id, {code: (at.x_px + right, at.y_px)})


def placed(case):
    return {point.code: point.x_px for point in case.films[0].corrections.landmarks}


def badge(tab):
    return tab.page.locator(".bar .badge")


def anb(case):
    return f"{values(case.films[0].analysis)['ANB']:.1f}°"


def crowding(tab):
    return tab.open("Extraction").get_by_label("Upper crowding")


@pytest.mark.parametrize("has_edits", [True, False])
def test_a_revision_that_was_not_seen_is_shown_and_not_approved(tab, colleague, case, has_edits):
    if has_edits:
        tab.drag("Go", 9, 0)
        tab.settled()
    theirs = move(colleague, case, "A", 60)
    tab.approve()
    tab.sees("Nothing is approved")
    expect(tab.value("ANB")).to_have_text(anb(theirs))
    expect(tab.page.locator(".news")).to_contain_text("Dr Other, revision 3: A moved 6.0 mm")
    if has_edits:
        tab.button("Discard").click()
    expect(badge(tab)).to_have_text("To review")
    assert colleague.get_case(case.id) == theirs


def test_a_revision_that_comes_during_the_question_is_not_approved(new_tab, colleague, case):
    tab = new_tab(f"cases/{case.id}")
    tab.button("Approve").click()
    theirs = move(colleague, case, "A", 60)
    expect(tab.dialog).to_contain_text("A moved")
    tab.answer("Approve")
    tab.sees("Nothing is approved")
    assert colleague.get_case(case.id) == theirs


def test_a_save_that_gives_other_values_than_were_shown_is_not_approved(
    new_tab, client, colleague, film
):
    """Confirming a machine's scale makes no revision, so only the digest can tell."""
    case, other = (client.add_film(client.create_case(age=20).id, film) for _ in range(2))
    tab = new_tab(f"cases/{case.id}")
    tab.drag("A", 9, 0)
    tab.settled()
    colleague.confirm_scale(other.id, other.films[0].image.id, mm_per_px=0.1)
    tab.approve()
    tab.sees("the case is no longer as you saw it")
    tab.sees("as confirmed for this machine")
    assert not client.get_case(case.id).HasField("approval")
    tab.allow_refusals(409)


def test_an_override_is_drafted_and_merged_like_any_edit(tab, colleague, case):
    tab.open("Diagnosis")
    tab.button("Correct the mandible's diagnosis").click()
    tab.dialog.get_by_label("Your answer").select_option("Retrognathic")
    tab.answer("Apply")
    theirs = Override(image_id=case.films[0].image.id, conclusion="mandible", value="normal")
    colleague.edit_case(case, CaseEdits(details={"overrides": [theirs]}))
    tab.page.on("dialog", lambda dialog: dialog.accept())
    tab.page.reload()
    tab.button("Choose…").click()
    expect(tab.dialog.get_by_role("cell")).to_have_text(["Mandible", "Normal", "Retrognathic"])
    tab.dialog.get_by_role("radio", name="theirs").check()
    tab.answer("Keep these")
    expect(badge(tab)).to_have_text("To review")
    expect(tab.open("Diagnosis")).to_contain_text("Mandible: normal")


def test_a_refused_delete_does_not_hide_a_conflict(tab, colleague, case):
    crowding(tab).fill("4")
    tab.settled()
    colleague.update_case(case, findings=Findings(upper_crowding_mm=7, lower_crowding_mm=3))
    tab.button("Case ▾").click()
    tab.button("Delete this film…").click()
    tab.answer("Delete")
    tab.sees("Nothing was done")
    tab.button("Save").click()
    expect(tab.dialog.get_by_role("row").nth(1).get_by_role("cell")).to_have_text(
        ["Upper crowding, mm", "7", "4"]
    )
    tab.check_accessibility()
    tab.answer("Keep these")  # nothing is chosen for anyone
    assert colleague.get_case(case.id).findings.upper_crowding_mm == 7
    tab.dialog.get_by_role("radio", name="yours").check()
    tab.answer("Keep these")
    tab.sees("Saved as revision 4")
    assert colleague.get_case(case.id).findings == Findings(
        upper_crowding_mm=4, lower_crowding_mm=3
    )


def test_each_conflict_is_chosen_by_itself_and_the_rest_is_merged(tab, colleague, case):
    for code in ("N", "Me", "Po"):
        tab.drag(code, -10, 0)
    tab.settled()
    theirs = case
    for code in ("S", "N", "Me"):
        theirs = move(colleague, theirs, code, 10)
    tab.button("Save").click()
    tab.dialog.get_by_role("radio", name="Point N, theirs").check()
    tab.dialog.get_by_role("radio", name="Point Me, yours").check()
    tab.answer("Keep these")
    tab.sees("Saved as revision 6")
    merged, before = placed(colleague.get_case(case.id)), placed(theirs)
    assert set(merged) == {"S", "N", "Me", "Po"}
    assert (merged["S"], merged["N"]) == (before["S"], before["N"])
    assert merged["Me"] < before["Me"] - 10


def test_an_edit_to_a_film_that_a_colleague_deleted_is_named(tab, colleague, case):
    tab.drag("N", 10, 0)
    tab.settled()
    colleague.delete_image(case, case.films[0].image.id)
    tab.button("Save").click()
    expect(tab.dialog).to_contain_text("Point N")
    expect(tab.dialog).to_contain_text("Its image was deleted")
    tab.answer("Keep these")
    expect(badge(tab)).to_have_text("Empty")


def test_saving_on_a_colleagues_approval_says_that_it_ends(tab, colleague, case):
    tab.drag("A", 9, 0)
    tab.settled()
    approved = colleague.approve_case(case)
    tab.button("Save").click()
    expect(tab.dialog).to_contain_text("Dr Other approved this case")
    tab.answer("Cancel")
    tab.sees("Saving ends the approval by Dr Other")
    assert colleague.get_case(case.id) == approved
    tab.button("Save").click()
    tab.answer("Save and end the approval")
    expect(badge(tab)).to_have_text("To review")


def test_a_correction_of_an_open_approved_case_appears_by_itself(new_tab, client, colleague, case):
    case = client.approve_case(case)
    tab = new_tab(f"cases/{case.id}")
    expect(badge(tab)).to_have_text("Approved")
    theirs = move(colleague, case, "A", 60)
    expect(badge(tab)).to_have_text("To review")
    expect(tab.value("ANB")).to_have_text(anb(theirs))
    expect(tab.page.locator(".news")).to_contain_text("approval", ignore_case=True)
    tab.check_accessibility()
    tab.button("I have seen this").click()
    expect(tab.page.locator(".news")).to_have_count(0)


def test_a_download_first_looks_for_a_newer_revision(new_tab, client, colleague, case):
    case = client.approve_case(case)
    tab, downloads = new_tab(f"cases/{case.id}"), []
    tab.page.on("download", downloads.append)
    tab.button("Download ▾").click()
    tab.page.evaluate("Object.defineProperty(document, 'hidden', { value: true })")  # no polling
    move(colleague, case, "A", 60)
    tab.button("PDF report").click()
    tab.sees("Nothing was downloaded")
    expect(badge(tab)).to_have_text("To review")
    assert downloads == []


def test_a_case_that_a_colleague_deleted_says_so(new_tab, colleague, case):
    tab = new_tab(f"cases/{case.id}")
    tab.drawn()
    colleague.delete_case(case.id)
    tab.sees("Someone has deleted this case")
    expect(tab.button("Approve")).to_be_disabled()
    tab.allow_refusals(404)


def test_approving_works_after_a_reload_and_a_discard(tab, colleague, case):
    tab.drag("A", 9, 0)
    move(colleague, case, "B", 10)
    tab.page.on("dialog", lambda dialog: dialog.accept())
    tab.page.reload()
    tab.button("Discard").click()
    tab.approve()
    expect(badge(tab)).to_have_text("Approved")


def test_a_double_click_saves_and_approves_once(tab, client, case):
    tab.drag("A", 9, 0)
    tab.settled()
    tab.button("Approve").dblclick()
    tab.dialog.get_by_role("button", name="Approve").dblclick()
    expect(badge(tab)).to_have_text("Approved")
    expect(tab.page.locator(".toast.error, .news, dialog")).to_have_count(0)
    after = client.get_case(case.id)
    assert (after.revision, list(placed(after))) == (case.revision + 2, ["A"])


@pytest.mark.parametrize("then", ["5", "6"])
def test_a_lost_answer_is_no_conflict_with_oneself(tab, client, case, then):
    def lose(route):
        route.fetch()
        route.abort()

    crowding(tab).fill("5")
    tab.settled()
    tab.page.route("**/*:edit", lose)
    tab.button("Save").click()
    tab.sees("The server cannot be reached")
    tab.page.unroute("**/*:edit")
    crowding(tab).fill(then)
    tab.save()
    expect(badge(tab)).to_have_text("To review")
    expect(tab.page.locator(".news, dialog")).to_have_count(0)
    after = client.get_case(case.id)
    assert after.findings.upper_crowding_mm == int(then)
    assert after.revision == case.revision + (1 if then == "5" else 2)
    tab.allow_lost_requests()
