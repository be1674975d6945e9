"""What the case's screen shows is what saving gives."""

import pytest
from films import values
from playwright.sync_api import expect

from orthoscope.v1.findings_pb2 import Findings


@pytest.fixture
def tab(new_tab, case):
    opened = new_tab(f"cases/{case.id}")
    opened.drawn()
    return opened


def test_a_letter_that_is_typed_and_deleted_is_no_change(new_tab, client, case):
    case = client.approve_case(client.update_case(case, findings=Findings(lower_crowding_mm=2)))
    tab = new_tab(f"cases/{case.id}")
    panel = tab.open("Extraction")
    boxes = [panel.get_by_label(name) for name in ("Notes", "Upper crowding", "Lower crowding")]
    for box in (tab.page.get_by_label("The case's reference"), *boxes):
        box.press("End")
        box.press("1")
        expect(tab.page.locator(".bar .badge")).to_have_text("Unsaved changes")
        box.press("Backspace")
        expect(tab.page.locator(".bar .badge")).to_have_text("Approved")
    expect(tab.button("Save")).to_be_disabled()


def test_a_number_out_of_range_is_refused_and_a_comma_is_a_decimal_point(tab, client, case):
    box = tab.open("Extraction").get_by_label("Upper crowding")
    box.press_sequentially("45")
    tab.open("Measures")  # the box is out of sight
    for attempt in ("Save", "Approve"):
        tab.button(attempt).click()
        tab.sees("Nothing is saved. Upper crowding, mm: Give a number from -30 to 30.")
    assert client.get_case(case.id) == case
    tab.open("Extraction")
    expect(box).to_have_value("45")
    expect(box).to_have_attribute("aria-invalid", "true")
    tab.check_accessibility()
    box.clear()
    box.press_sequentially("2,5")
    tab.save()
    expect(box).to_have_value("2.5")
    assert client.get_case(case.id).findings.upper_crowding_mm == 2.5


def test_half_a_date_is_not_saved_as_none(new_tab, client, case):
    case = client.update_image(case, case.films[0].image.id, date="2024-05-01")
    tab = new_tab(f"cases/{case.id}")
    tab.page.get_by_label("Date").press("Backspace")
    tab.button("Save").click()
    tab.sees("Nothing is saved. Date: Give a whole date")
    tab.button("Discard").click()
    expect(tab.page.get_by_label("Date")).to_have_value("2024-05-01")


def test_wits_is_the_same_before_and_after_saving(new_tab, client, case):
    film = case.films[0]
    back = next(point for point in film.analysis.landmarks if point.code == "PPOcc")
    client.correct_film(case, film.image.id, {"PPOcc": (back.x_px, back.y_px - 25)})
    tab = new_tab(f"cases/{case.id}")
    wits = next(one for one in client.catalogue().analyses if "Wits" in one.measurement_codes)
    tab.page.get_by_label("Analysis").select_option(wits.code)
    before = tab.value("Wits").inner_text()
    tab.page.route("**/*:preview", lambda route: None)  # so the drag's own answer is shown
    tab.drag("L1", 0, 25)
    expect(tab.page.locator(".panel.stale")).to_be_visible()
    shown = tab.value("Wits").inner_text()
    tab.save()
    saved = values(client.get_case(case.id).films[0].analysis)["Wits"]
    assert before != shown == tab.value("Wits").inner_text()
    assert shown == f"{saved:.1f} mm".replace("-", "\u2212")


def test_values_are_marked_while_offline_and_then_follow(tab):
    before = tab.value("ANB").inner_text()
    tab.page.context.set_offline(True)
    tab.drag("A", 15, 0)
    tab.sees("The values are out of date: the server cannot be reached")
    expect(tab.page.locator(".panel.stale")).to_be_visible()
    tab.check_accessibility()
    tab.button("Approve").click()
    tab.sees("were not shown yet")
    tab.page.context.set_offline(False)
    expect(tab.value("ANB")).not_to_have_text(before)
    expect(tab.page.locator(".panel.stale, .standing .callout")).to_have_count(0)
    tab.allow_lost_requests()


def test_a_click_on_save_outlasts_the_answers_that_come_during_it(tab, client, case):
    tab.open("Extraction").get_by_label("Upper crowding").fill("6")
    tab.button("Save").hover()
    tab.page.mouse.down()
    tab.settled()
    tab.page.mouse.up()
    tab.sees("Saved as revision 3")
    assert client.get_case(case.id).findings.upper_crowding_mm == 6


def test_enter_in_the_reference_saves_it(tab, client, case):
    box = tab.page.get_by_label("The case's reference")
    box.fill("chart-2")
    box.press("Enter")
    tab.sees("Saved as revision 3")
    assert client.get_case(case.id).reference == "chart-2"


@pytest.mark.parametrize(
    ("millimetres", "way_back"), [("10", "Go back to the film's own scale"), ("300", "Undo")]
)
def test_a_wrong_scale_says_why_and_is_undone_in_one_step(
    new_tab, client, film, millimetres, way_back
):
    case = client.add_film(client.create_case(age=20).id, film)
    tab, own = new_tab(f"cases/{case.id}"), case.films[0].analysis
    tab.drawn()
    tab.button("Set scale").click()
    for y in (300, 1300):
        tab.page.mouse.click(*tab.on_screen(1700, y, own.film))
    tab.page.get_by_label("Millimetres between").fill(millimetres)
    tab.answer("Set the scale")
    tab.save()
    tab.sees("times the usual size, so lengths are left out")
    tab.button(way_back).click()
    tab.sees("mm a pixel, from the ruler")
    tab.save()
    assert client.get_case(case.id).films[0].analysis.calibration == own.calibration


def test_many_errors_wait_their_turn_and_go(new_tab):
    tab = new_tab(viewport={"width": 360, "height": 640})
    tab.page.clock.install()
    tab.page.evaluate("""async () => {
        const { toast } = await import("./common/ui.js");
        for (let i = 1; i <= 12; i++) toast(`Error number ${i}.`, "error");
    }""")
    errors = tab.page.locator(".toast.error")
    expect(errors).to_have_count(3)
    tab.sees("And 9 more")
    expect(errors.first).to_be_in_viewport(ratio=1)
    tab.page.clock.run_for(16_000)
    expect(errors.first).to_contain_text("Error number 4.")
    tab.page.clock.run_for(60_000)
    expect(tab.page.locator(".toast")).to_have_count(0)


def test_a_key_that_only_reads_is_offered_nothing_else(new_tab, server, client, case):
    tab = new_tab(f"cases/{case.id}", server.key("Reader", client.caller().tenant, ["read"]))
    tab.page.get_by_role("button", name="ANB").first.click()
    tab.sees("Its lines are not drawn")
    for name in tab.page.get_by_role("tab").all_inner_texts():
        expect(tab.open(name)).not_to_be_empty()
        fields = tab.page.locator(":is(.bar, .panel) :is(input, textarea, .tooth):enabled")
        expect(fields).to_have_count(0)
    for name in ("Save", "Approve", "Undo", "Set scale"):
        expect(tab.button(name)).to_have_count(0)
    tab.drag("A", 20, 0)
    expect(tab.page.locator(".bar .badge")).to_have_text("To review")
    tab.button("Case ▾").click()
    expect(tab.page.locator("#case-menu")).to_contain_text("lacks the scope write")
    tab.check_accessibility()


def test_a_key_that_reads_and_writes_can_edit(new_tab, server, client, case):
    key = server.key("Writer", client.caller().tenant, ["read", "write"])
    tab = new_tab(f"cases/{case.id}", key)
    before = tab.value("ANB").inner_text()
    tab.drag("A", 15, 0)
    expect(tab.value("ANB")).not_to_have_text(before)
    tab.save()


def test_each_menu_holds_what_its_name_says(tab):
    menus = {
        "Download ▾": [
            "PDF report",
            "CSV table",
            "Tracing as PNG",
            "Tracing as SVG",
            "DICOM results",
        ],
        "Case ▾": [
            "Add a film or photos…",
            "Analyse again",
            "Make an exercise…",
            "Delete this film…",
            "Delete the case…",
        ],
    }
    for name, items in menus.items():
        tab.button(name).click()
        expect(tab.page.locator(":popover-open button")).to_have_text(items)
    tab.sees("Approve the case first")
    tab.button("Analyse again").click()
    tab.sees("Today's analysis agrees with this one")


def test_two_films_reports_have_two_file_names(new_tab, client, film_of):
    case = client.import_image(film_of()).case
    case = client.add_film(case.id, film_of(name="DOE^JANE"))
    tab, names = new_tab(f"cases/{case.id}"), set()
    for film in case.films:
        tab.page.get_by_role("combobox", name="Film").select_option(film.image.id)
        tab.button("Download ▾").click()
        with tab.page.expect_download() as download:
            tab.button("PDF report").click()
        names.add(download.value.suggested_filename)
    assert [name.startswith("Doe, Jane 2019-04-01 film") for name in names] == [True, True]
