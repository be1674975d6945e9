"""Take the manual's pictures: the bundled example in the workbench, from its film to approval."""

import sys
from pathlib import Path

from orthoscope.cli.analyze import EXAMPLE, EXAMPLE_MM_PER_PX

ROOT = Path(__file__).parent.parent
sys.path.insert(0, str(ROOT / "tests"))
from browser import Tab, chromium, expect  # noqa: E402
from servers import Orthoscope  # noqa: E402

WINDOW = {"width": 1360, "height": 800}


def take(tab: Tab, name: str, height: int = WINDOW["height"]) -> None:
    expect(tab.page.locator(".stale, .toast")).to_have_count(0)
    tab.page.evaluate("new Promise(r => requestAnimationFrame(() => requestAnimationFrame(r)))")
    clip = {"x": 0, "y": 0, "width": WINDOW["width"], "height": height}
    tab.page.screenshot(path=ROOT / f"docs/pictures/{name}.jpg", quality=82, clip=clip)


def patients(tab: Tab) -> None:
    tab.sees("Example, Average")
    take(tab, "patients", height=400)


def workbench(tab: Tab) -> None:
    tab.drawn()
    tab.button("ANB").click()
    expect(tab.page.locator("line.stroke").first).to_be_attached()
    take(tab, "workbench")
    tab.button("ANB").click()


def check_point(tab: Tab) -> None:
    tab.open("Points")
    tab.page.locator(".stage").press("n")
    chosen = tab.page.locator(".point:has(.halo)").get_attribute("data-code")
    tab.page.mouse.move(*tab.at(chosen))
    tab.page.mouse.wheel(0, -400)
    take(tab, "check-point")
    tab.page.keyboard.press("Escape")
    tab.page.keyboard.press("0")


def scale(tab: Tab) -> None:
    """The example shows no ruler, so two places at its edge stand for the ruler's marks."""
    tab.open("Measures")
    tab.button("Set scale").click()
    film = tab.film_box()
    for share in (0.1, 0.3):
        tab.page.mouse.click(film["x"] + 0.06 * film["width"], film["y"] + share * film["height"])
    tab.page.get_by_label("Millimetres between").fill("40")
    take(tab, "scale")
    tab.answer("Cancel")


def diagnosis(tab: Tab) -> None:
    expect(tab.open("Diagnosis")).to_contain_text("Mandible")
    take(tab, "diagnosis")


def extraction(tab: Tab) -> None:
    panel = tab.open("Extraction")
    panel.get_by_label("Upper crowding").fill("8")
    panel.get_by_label("Lower crowding").fill("6")
    tab.save()
    expect(panel).to_contain_text("Each arch can find")
    take(tab, "extraction")


def approve(tab: Tab) -> None:
    tab.open("Measures")
    tab.button("Approve").click()
    expect(tab.dialog).to_be_visible()
    take(tab, "approve")


def main() -> None:
    with Orthoscope() as server, chromium() as browser:
        key = server.key("owner")
        client = server.client(key)
        record = client.create_patient(name="Example, Average", sex="female")
        case = client.create_case("First visit", record_id=record.id)
        details = {"age": 14, "stage": "before", "date": "2026-03-14"}
        client.add_film(case.id, EXAMPLE, mm_per_px=EXAMPLE_MM_PER_PX, **details)
        tab = Tab(browser.new_context(viewport=WINDOW, color_scheme="light"), server, key)
        patients(tab)
        tab.page.goto(f"{server.url}/#/cases/{case.id}")
        for step in (workbench, check_point, scale, diagnosis, extraction, approve):
            step(tab)


if __name__ == "__main__":
    main()
