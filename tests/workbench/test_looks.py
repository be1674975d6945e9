"""Every screen in both themes, on paper and on small devices."""

import io

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect
from pypdf import PdfReader

DISCLAIMER = "Decision support, not a certified medical device."


def brightness(tab):
    return np.median(Image.open(io.BytesIO(tab.page.screenshot())).convert("L"))


def printed(tab):
    pages = PdfReader(io.BytesIO(tab.page.pdf(format="A4"))).pages
    return "".join("".join(page.extract_text().split()) for page in pages), pages


@pytest.fixture
def screens(server, client, case, film, photos):
    """Each screen's place, its panel if it has some, and words that are far down on it."""
    case = client.update_image(case, case.films[0].image.id, date="2024-05-01")
    case = client.add_photo(case.id, next(iter(photos.values())))
    findings = {"upper_crowding_mm": 11, "lower_crowding_mm": 11, "lips_apart": False}
    case = client.approve_case(client.update_case(case, findings=findings))
    later = client.create_case("chart-2", record_id=case.record.id)
    client.add_film(later.id, film, mm_per_px=0.1, date="2026-05-01")
    exercise = client.create_exercise(case.id, "Film A", "Year 5")
    student = server.client(server.key("Student 1", client.caller().tenant, ["learn"]))
    points = {p.code: (p.x_px + 9, p.y_px) for p in case.films[0].analysis.landmarks}
    tracing = {code: points[code] for code in exercise.landmark_codes}
    student.submit_tracing(student.submit_tracing(exercise, tracing).exercise, tracing)
    panels = {
        "Measures": "Scale: 0.1 mm a pixel",
        "Points": "Its measurements then appear",
        "Diagnosis": "Mandible",
        "Extraction": "Each arch can find",
        "Photos": "Frontal bite",
        "Compare": "within the model's own error",
        "History": "Revision 1",
    }
    return [
        ("", None, "chart-"),
        ("cases", None, "chart-1"),
        (f"patients/{case.record.id}", None, "May 1, 2026"),
        *((f"cases/{case.id}", panel, words) for panel, words in panels.items()),
        ("learn", None, "Film A"),
        (f"learn/{exercise.id}", None, "Menton"),
        ("course/Year 5", None, "By landmark"),
    ]


def visit(tab, server, place, panel, words):
    tab.page.goto(f"{server.url}/#/{place}")
    if panel:
        tab.drawn()
    expect(tab.open(panel) if panel else tab.page.get_by_role("main")).to_contain_text(words)


def test_every_screen_is_accessible_prints_whole_and_fits_a_phone(new_tab, server, screens):
    tab = new_tab()
    for place, panel, words in screens:
        tab.page.set_viewport_size({"width": 1280, "height": 720})
        visit(tab, server, place, panel, words)
        tab.check_accessibility()
        text, _ = printed(tab)
        assert all("".join(each.split()) in text for each in (words, DISCLAIMER)), (place, panel)
        assert "Age20" in text or not panel
        assert not any(control in text for control in ("Signout", "Undo", "Download"))
        tab.page.set_viewport_size({"width": 360, "height": 740})
        too_wide = "all => all.filter(e => e.scrollWidth > e.clientWidth).map(e => e.tagName)"
        assert tab.page.locator("html, main, .panel").evaluate_all(too_wide) == [], (place, panel)
    tab.button("Sign out").click()
    expect(tab.button("Sign in")).to_be_visible()
    tab.check_accessibility()


def test_the_theme_follows_the_system_until_one_is_chosen(new_tab):
    tab = new_tab(color_scheme="dark")
    assert brightness(tab) < 50
    tab.button("Use the light theme").click()
    tab.page.reload()
    expect(tab.button("Use the dark theme")).to_be_visible()
    assert brightness(tab) > 200
    tab.button("Use the dark theme").click()
    tab.page.emulate_media(media="print")
    assert brightness(tab) == 255
    tab.page.emulate_media(media="screen", color_scheme="light")
    expect(tab.button("Use the dark theme")).to_be_visible()
    assert brightness(tab) > 200


@pytest.mark.parametrize(("width", "height"), [(1024, 768), (360, 740)])
def test_the_header_and_the_menus_are_on_the_screen(new_tab, server, client, case, width, height):
    key = server.key("A name that is far too long for a phone's header", client.caller().tenant)
    viewport = {"width": width, "height": height}
    tab = new_tab(f"cases/{case.id}", key=key, viewport=viewport, has_touch=True)
    tab.drawn()
    assert tab.cut_off("header, .tools") == []
    expect(tab.page.get_by_text(DISCLAIMER).first).to_be_in_viewport(ratio=1)
    for menu, item in (("View ▾", "Mirror"), ("Download ▾", "PDF report")):
        tab.button(menu).tap()
        expect(tab.button(item)).to_be_in_viewport(ratio=1)
        assert tab.cut_off(".menu") == []
        tab.page.keyboard.press("Escape")
        expect(tab.button(item)).to_be_hidden()


def test_compare_says_why_a_key_cannot(new_tab, server, client, case, film):
    client.add_film(client.create_case(record_id=case.record.id).id, film, age=22)
    tab = new_tab(f"cases/{case.id}", key=server.key("Reader", client.caller().tenant, ["read"]))
    expect(tab.open("Compare")).to_contain_text("lacks the scope analyze")
