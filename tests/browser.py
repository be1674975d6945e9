"""Driving the workbench in a real Chromium. The benchmarks use it too."""

import base64
import contextlib
import functools
import mimetypes

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright
from servers import needed

expect.set_options(timeout=30_000)
COLOUR_RULES = ["color-contrast", "link-in-text-block"]
QUIET = ("--disable-background-networking", "--disable-component-update", "--disable-sync")

DROP = """(element, files) => {
    const dataTransfer = new DataTransfer();
    for (const [name, type, bytes] of files) {
        const content = Uint8Array.from(atob(bytes), c => c.charCodeAt(0));
        dataTransfer.items.add(new File([content], name, { type }));
    }
    element.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""

CUT_OFF = """holders => holders
    .flatMap(holder => [...holder.querySelectorAll("a, button, input, select, p, .badge")])
    .filter(element => {
        const { left, right, bottom, width } = element.getBoundingClientRect();
        return width > 0 && (left < 0 || right > innerWidth || bottom > innerHeight);
    })
    .map(element => element.outerHTML)"""


@contextlib.contextmanager
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=needed("chromium"), args=QUIET)


class Tab:
    """A signed-in page, which notes every console error and every request to another host."""

    def __init__(self, context, server, key, place=""):
        self.page, self.faults = context.new_page(), []
        page = self.page
        page.on("console", lambda m: m.type in ("error", "warning") and self.faults.append(m.text))
        page.on("pageerror", lambda error: self.faults.append(str(error)))
        page.on("request", lambda r: server.url in r.url or self.faults.append(r.url))
        page.goto(f"{server.url}/#key={key}")
        expect(self.button("Sign out")).to_be_visible()
        if place:
            page.goto(f"{server.url}/#/{place}")

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    @property
    def dialog(self):
        return self.page.get_by_role("dialog")

    def answer(self, label):
        self.dialog.get_by_role("button", name=label, exact=True).click()

    def drop(self, files, on=".zone"):
        """`files` are contents by name."""
        sent = [
            [name, mimetypes.guess_type(name)[0] or "", base64.b64encode(content).decode()]
            for name, content in files.items()
        ]
        self.page.locator(on).evaluate(DROP, sent)

    def allow_refusals(self, *statuses):
        """The browser logs each refused request as an error."""
        allowed = [f"status of {status} " for status in statuses]
        self.faults[:] = [f for f in self.faults if not any(words in f for words in allowed)]

    def open(self, panel):
        self.page.get_by_role("tab", name=panel).click()
        return self.page.get_by_role("tabpanel")

    def sees(self, words):
        expect(self.page.get_by_text(words).first).to_be_visible()

    def value(self, code):
        return self.page.locator(f'[data-value="{code}"]')

    def drawn(self):
        expect(self.page.locator(".stage:not(.loading)")).to_be_visible()
        self.page.evaluate(
            "new Promise(r => requestAnimationFrame(() => requestAnimationFrame(r)))"
        )

    def at(self, code):
        """Where a point is on the screen."""
        self.drawn()
        find = """code => {
            const dot = document.querySelector(`[data-code="${code}"] .dot`);
            const box = dot.getBoundingClientRect();
            return [box.x + box.width / 2, box.y + box.height / 2];
        }"""
        return self.page.evaluate(find, code)

    def on_screen(self, x_px, y_px, film):
        """Where an upright film's pixel is on the screen."""
        box = self.film_box()
        x, y = (x_px + 0.5) / film.width_px, (y_px + 0.5) / film.height_px
        return box["x"] + x * box["width"], box["y"] + y * box["height"]

    def drag(self, code, right, down, release=True):
        (x, y), mouse = self.at(code), self.page.mouse
        mouse.move(x, y)
        mouse.down()
        mouse.move(x + right, y + down, steps=4)
        if release:
            mouse.up()

    def touch(self, *frames, end="touchEnd"):
        """Real touch input. A frame is where each finger is, and a finger more lands."""
        down = 0
        for fingers in frames:
            self._send_touch("touchStart" if len(fingers) > down else "touchMove", fingers)
            down = len(fingers)
        if end:
            self.lift(end)

    def slide(self, *fingers):
        """Moves fingers that `touch` left down."""
        self._send_touch("touchMove", fingers)

    def lift(self, end="touchEnd"):
        self._send_touch(end, [])

    def _send_touch(self, kind, fingers):
        points = [{"x": x, "y": y, "id": i} for i, (x, y) in enumerate(fingers)]
        self._devtools.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})

    @functools.cached_property
    def _devtools(self):
        return self.page.context.new_cdp_session(self.page)

    def film_box(self):
        self.drawn()
        return self.page.get_by_alt_text("The film", exact=True).bounding_box()

    def cut_off(self, selector):
        """The controls and words in those elements that reach past the window's edge."""
        return self.page.locator(selector).evaluate_all(CUT_OFF)

    def save(self):
        self.button("Save").click()
        expect(self.page.locator(".bar").get_by_text("Unsaved changes")).to_have_count(0)

    def settled(self):
        """Until the panel shows what the edits give."""
        expect(self.page.get_by_role("tabpanel")).to_have_attribute("aria-busy", "false")

    def approve(self):
        self.settled()
        self.button("Approve").click()
        self.answer("Approve")

    def allow_lost_requests(self):
        self.faults[:] = [fault for fault in self.faults if "net::ERR_" not in fault]

    def check_accessibility(self):
        """In both themes. Only colours differ in the second."""
        for theme, options in (("dark", {"runOnly": COLOUR_RULES}), ("light", {})):
            self.page.emulate_media(color_scheme=theme)
            expect(self.page.locator("html")).to_have_attribute("data-theme", theme)
            found = Axe().run(self.page, options=options | {"resultTypes": ["violations"]})
            serious = [
                (theme, fault["id"], [node["html"] for node in fault["nodes"][:3]])
                for fault in found.response["violations"]
                if fault["impact"] in ("serious", "critical")
            ]
            assert serious == [], serious
