"""Take the README's picture: the bundled example in the workbench."""

import sys
from pathlib import Path

from orthoscope.cli.analyze import EXAMPLE, EXAMPLE_MM_PER_PX

ROOT = Path(__file__).parent.parent
sys.path.insert(0, str(ROOT / "tests"))
from browser import Tab, chromium  # noqa: E402
from servers import Orthoscope  # noqa: E402

if __name__ == "__main__":
    with Orthoscope() as server, chromium() as browser:
        key = server.key("owner")
        client = server.client(key)
        record = client.create_patient(name="An average of many films")
        case = client.create_case("First visit", record_id=record.id)
        client.add_film(case.id, EXAMPLE, mm_per_px=EXAMPLE_MM_PER_PX, age=20, stage="before")
        context = browser.new_context(viewport={"width": 1360, "height": 800})
        tab = Tab(context, server, key, f"cases/{case.id}")
        tab.page.mouse.click(*tab.at("A"))
        tab.drawn()
        tab.page.screenshot(path=ROOT / "docs/pictures/workbench.jpg", quality=85)
