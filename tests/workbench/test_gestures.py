"""Only a deliberate drag moves a point, and the film never moves under a finger."""

import math
import os

import pytest
from playwright.sync_api import expect

TABLET = {"viewport": {"width": 744, "height": 1133}, "has_touch": True}
# Each side of every width at which a stylesheet changes the layout, and the ends.
EDGES = [360, 480, 481, 600, 601, 820, 821, 900, 901, 1400]
WIDTHS = range(360, 1401) if os.environ.get("ORTHOSCOPE_TEST_EVERY_WIDTH") else EDGES


def point(case, code):
    return next(p for p in case.films[0].analysis.landmarks if p.code == code)


def check_nothing_changed(tab):
    tab.drawn()
    expect(tab.button("Save")).to_be_disabled()
    expect(tab.button("Undo")).to_be_disabled()
    expect(tab.button("Redo")).to_be_disabled()


def test_a_sideways_drag_on_a_tablet_is_saved_at_the_same_height(new_tab, client, case):
    tab = new_tab(f"cases/{case.id}", **TABLET)
    (x, y), box = tab.at("A"), tab.film_box()
    tab.touch([(x, y)], [(x + 15, y)], end=None)
    expect(tab.button("Save")).to_be_enabled()
    assert tab.film_box() == box
    # Whatever else may push the film's frame down, the film stays.
    tab.page.locator(".bar").evaluate("bar => bar.style.paddingBottom = '60px'")
    tab.slide((x + 20, y))
    assert tab.film_box() == pytest.approx(box, abs=0.01)
    tab.slide((x + 30, y))
    tab.lift()
    tab.save()
    before, after = point(case, "A"), point(client.get_case(case.id), "A")
    zoom = box["width"] / case.films[0].analysis.film.width_px
    moved = (after.x_px - before.x_px, after.y_px - before.y_px)
    assert moved == pytest.approx((30 / zoom, 0), abs=0.1)


def test_the_film_stays_under_a_finger_at_any_width(new_tab, client, case):
    """An approved case with a long name, whose bar changes the most at the first edit."""
    client.approve_case(client.update_case(case, reference="A long reference " * 5))
    tab = new_tab(f"cases/{case.id}", **TABLET)
    stage, save = tab.page.locator(".stage"), tab.button("Save")
    for width in WIDTHS:
        tab.page.set_viewport_size({"width": width, "height": 1000})
        (x, y), before = tab.at("S"), (tab.film_box(), stage.bounding_box())
        tab.touch([(x, y)], [(x + 20, y)], end=None)
        expect(save).to_be_enabled()
        assert (tab.film_box(), stage.bounding_box()) == before, width
        tab.lift()
        assert tab.at("S") == pytest.approx([x + 20, y], abs=0.1), width
        assert tab.cut_off("header, .case-line, .tools") == [], width
        tab.page.keyboard.press("Control+z")
        expect(save).to_be_disabled()


def test_a_shaky_tap_only_chooses(new_tab, case):
    tab = new_tab(f"cases/{case.id}", **TABLET)
    x, y = tab.at("S")
    tab.touch([(x, y)], [(x + 4, y - 3)], [(x + 8, y + 6)], [(x - 5, y + 7)])
    expect(tab.page.get_by_label("The chosen point")).to_contain_text("95% radius")
    assert tab.at("S") == [x, y]
    tab.drag("N", 2, 2)
    expect(tab.page.get_by_label("The chosen point")).to_contain_text("N · ")
    check_nothing_changed(tab)


def test_a_pinch_that_begins_on_a_point_only_zooms(new_tab, case):
    tab = new_tab(f"cases/{case.id}", **TABLET)
    (x, y), span = tab.at("S"), math.dist(tab.at("S"), tab.at("N"))
    tab.touch([(x, y)], [(x - 20, y)], end=None)  # the second finger is late
    expect(tab.button("Save")).to_be_enabled()
    tab.touch([(x - 20, y), (x + 40, y)], [(x - 50, y), (x + 70, y)])
    assert math.dist(tab.at("S"), tab.at("N")) == pytest.approx(2 * span, rel=0.01)
    check_nothing_changed(tab)


def test_an_interrupted_drag_leaves_no_trace(new_tab, case):
    tab = new_tab(f"cases/{case.id}", **TABLET)
    x, y = tab.at("S")
    tab.touch([(x, y)], [(x + 30, y)], end=None)
    expect(tab.button("Save")).to_be_enabled()
    tab.lift("touchCancel")
    check_nothing_changed(tab)
    tab.drag("S", 30, 0, release=False)
    expect(tab.button("Save")).to_be_enabled()
    tab.page.keyboard.press("Escape")
    tab.page.mouse.up()
    check_nothing_changed(tab)
    assert tab.at("S") == [x, y]


def test_arrow_keys_nudge_after_a_button(new_tab, client, case):
    tab = new_tab(f"cases/{case.id}")
    keyboard = tab.page.keyboard
    tab.page.mouse.click(*tab.at("A"))
    for label in ("Confirm", "Zoom in", "Invert"):
        tab.button(label).click()
        keyboard.press("ArrowRight")
    for control in (tab.page.get_by_label("Contrast"), tab.page.get_by_role("tabpanel")):
        control.press("ArrowDown")  # these have a use of their own for it
    tab.save()
    before, after = point(case, "A"), point(client.get_case(case.id), "A")
    assert (after.x_px - before.x_px, after.y_px - before.y_px) == pytest.approx((3, 0), abs=0.02)
