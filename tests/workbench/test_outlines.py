"""Outlines in the page: drawn, following their points, and reshaped."""

import math

import numpy as np
import pytest
from films import encoded
from PIL import Image
from playwright.sync_api import expect

JAW = ("Co", "Ar", "R", "Go", "Me", "Gn", "Pog", "B")
DISTANCE = """(path, [x, y]) => {
    const { left, top } = path.ownerSVGElement.getBoundingClientRect();
    const steps = Array.from({ length: path.getTotalLength() * 2 }, (_, i) => i / 2);
    const places = steps.map(along => path.getPointAtLength(along));
    return Math.min(...places.map(at => Math.hypot(left + at.x - x, top + at.y - y)));
}"""


def points_of(case):
    return {p.code: np.array([p.x_px, p.y_px]) for p in case.films[0].analysis.landmarks}


def mandible(case):
    (outline,) = (o for o in case.films[0].analysis.outlines if o.code == "mandible")
    return np.column_stack([outline.x_px, outline.y_px])


def edge(tab):
    return tab.page.locator('[data-outline="mandible"] .edge')


def from_edge(tab, place):
    tab.drawn()
    return edge(tab).evaluate(DISTANCE, list(place))


def drawn_edge(tab):
    tab.settled()
    tab.drawn()
    return edge(tab).get_attribute("d")


def lower_border(tab, case):
    """The node that is furthest from any point, and its place on the screen."""
    nodes, points = mandible(case), np.array(list(points_of(case).values()))
    index = np.linalg.norm(nodes[:, None] - points, axis=2).min(1).argmax()
    return index, tab.on_screen(*nodes[index], case.films[0].analysis.film)


def drag(tab, start, right, down):
    (x, y), mouse = start, tab.page.mouse
    mouse.move(x, y)
    mouse.down()
    mouse.move(x + right, y + down, steps=3)
    mouse.up()


@pytest.fixture
def case(client, case):
    """With a mandible that a person drew, straight from point to point."""
    at = points_of(case)
    nodes = [at[JAW[0]]]
    for code in JAW[1:]:
        steps = math.ceil(math.dist(nodes[-1], at[code]) / 40)
        nodes += list(np.linspace(nodes[-1], at[code], steps + 1)[1:])
    outlines = {"mandible": np.round(nodes, 1).tolist()}
    return client.correct_film(case, case.films[0].image.id, outlines=outlines)


def test_an_outline_follows_a_drag_and_is_saved_as_it_was_shown(new_tab, client, case):
    tab = new_tab(f"cases/{case.id}")
    before = drawn_edge(tab)
    tab.drag("Go", -20, 12, release=False)
    expect(edge(tab)).not_to_have_attribute("d", before)  # before the button is let go
    tab.page.mouse.up()
    shown = drawn_edge(tab)
    assert from_edge(tab, tab.at("Go")) < 1
    tab.save()
    assert drawn_edge(tab) == shown
    assert np.abs(mandible(client.get_case(case.id)) - mandible(case)).max() > 20
    tab.button("View ▾").click()
    tab.button("Outlines").click()
    expect(edge(tab)).to_have_count(0)


def test_reshaping_with_a_mouse(new_tab, client, case):
    tab = new_tab(f"cases/{case.id}")
    index, (x, y) = lower_border(tab, case)
    drag(tab, (x, y), 0, -15)  # it is not chosen yet, so the film pans
    index, (x, y) = lower_border(tab, case)
    expect(tab.button("Save")).to_be_disabled()
    tab.page.mouse.click(x, y)
    expect(tab.page.get_by_label("The chosen outline")).to_contain_text("Mandible")
    tab.check_accessibility()
    before = drawn_edge(tab)
    drag(tab, (x, y), 0, 15)
    assert from_edge(tab, (x, y + 15)) < 1
    tab.button("Undo").click()
    assert drawn_edge(tab) == before
    tab.button("Redo").click()

    tab.drawn()
    tab.page.keyboard.press("Escape")
    tab.drag("Go", -20, 12)  # an outline that is not saved yet follows too
    shown = drawn_edge(tab)
    assert max(from_edge(tab, tab.at("Go")), from_edge(tab, (x, y + 15))) < 1
    tab.save()
    assert drawn_edge(tab) == shown
    zoom = tab.film_box()["width"] / case.films[0].analysis.film.width_px
    moved = (mandible(client.get_case(case.id)) - mandible(case)) * zoom
    assert moved[index] == pytest.approx([0, 15], abs=1)
    assert 0 < moved[index + 1][1] < 15
    assert moved[-1] == pytest.approx([0, 0], abs=0.1)


def test_reshaping_by_touch_and_by_keys(new_tab, client, case):
    tab = new_tab(f"cases/{case.id}", viewport={"width": 744, "height": 1133}, has_touch=True)
    _, (x, y) = lower_border(tab, case)
    tab.touch([(x, y)], [(x + 5, y + 5)])
    expect(tab.page.get_by_label("The chosen outline")).to_be_visible()
    expect(tab.button("Save")).to_be_disabled()
    tab.touch([(x, y)], [(x, y + 25)])
    assert from_edge(tab, (x, y + 25)) < 1
    tab.button("Undo").tap()

    tab.open("Points").get_by_role("button", name="Mandible", exact=True).tap()
    for key in ("]", "]", "Shift+ArrowLeft", "ArrowDown"):
        tab.page.keyboard.press(key)
    tab.save()
    moved = mandible(client.get_case(case.id)) - mandible(case)
    assert moved[2] == pytest.approx([-10, 1], abs=0.06)
    assert np.count_nonzero(moved) == 2, str(moved.tolist())
    tab.page.keyboard.press("Delete")
    tab.save()
    assert list(client.get_case(case.id).films[0].corrections.outlines) == []


def test_compare_lays_the_other_films_outlines_over_these(new_tab, client, case, film):
    """The other film is the same one at half the size, so its mandible falls on this one."""
    client.update_image(case, case.films[0].image.id, date="2024-05-01")
    other = client.create_case(record_id=case.record.id)
    halved = encoded(Image.open(film).reduce(2), "JPEG")
    other = client.add_film(other.id, halved, mm_per_px=0.2, date="2026-05-01")
    outlines = {"mandible": (mandible(case) / 2).tolist()}
    other = client.correct_film(other, other.films[0].image.id, outlines=outlines)
    tab = new_tab(f"cases/{case.id}")
    tab.open("Compare")
    theirs = tab.page.locator(".outline.other .edge")
    expect(theirs).to_have_count(len(other.films[0].analysis.outlines))
    _, place = lower_border(tab, case)
    codes = [outline.code for outline in other.films[0].analysis.outlines]
    assert theirs.nth(codes.index("mandible")).evaluate(DISTANCE, list(place)) < 6


def test_the_models_outlines_are_flagged_left_out_and_given_back(new_tab, client, example):
    """The example is an average of many films, so its neck is a blur."""
    case = client.add_film(client.create_case().id, encoded(example), mm_per_px=0.15)
    traced = case.films[0].analysis.outlines
    tab = new_tab(f"cases/{case.id}")
    before = drawn_edge(tab)
    looks = """all => all.map(outline => [
        outline.dataset.outline,
        getComputedStyle(outline.querySelector(".edge")).strokeDasharray !== "none",
        outline.textContent.trim() === "?",
    ])"""
    assert tab.page.locator("[data-outline]").evaluate_all(looks) == [
        [outline.code, outline.doubtful, outline.doubtful] for outline in traced
    ]

    tab.drag("Go", -20, 12, release=False)
    expect(edge(tab)).not_to_have_attribute("d", before)
    tab.page.keyboard.press("Escape")
    tab.page.mouse.up()
    assert drawn_edge(tab) == before

    tab.open("Points").get_by_role("button", name="Mandible", exact=True).click()
    tab.button("Leave out").click()
    expect(edge(tab)).to_have_count(0)
    expect(tab.page.locator('[data-code="Pm"]')).to_have_count(0)  # it was derived from it
    tab.save()
    assert client.get_case(case.id).films[0].corrections.removed_outlines == ["mandible"]
    tab.button("Back to the model's").click()
    assert drawn_edge(tab) == before
    tab.save()
    assert client.get_case(case.id).films[0].analysis.outlines == traced
    assert {outline.doubtful for outline in traced} == {True, False}
