"""The page's waits, timed in a real Chromium: workbench.py FOLDER_OF_JPEG_FILMS [CHECKOUT].

With another checkout of the project, the two take turns, and each has a column.
"""

import base64
import contextlib
import io
import os
import re
import statistics
import sys
import time
from collections import defaultdict
from pathlib import Path
from unittest import mock

from PIL import Image
from playwright.sync_api import Browser

ROOT = Path(__file__).parent.parent
sys.path.insert(0, str(ROOT / "tests"))
from browser import Tab, chromium, expect  # noqa: E402
from servers import Orthoscope, until  # noqa: E402

UPLOADS, ROUNDS, MOVES = 5, 10, 20
ANALYSIS = "A whole analysis"

REQUESTS = """async ([url, key, type, content, count]) => {
  const bytes = Uint8Array.from(atob(content), (c) => c.charCodeAt(0));
  // As a Blob, a film is not copied to the driver with each request.
  const body = type === "image/jpeg" ? new Blob([bytes]) : bytes;
  const headers = { Authorization: `Bearer ${key}`, "Content-Type": type };
  const times = [];
  while (times.length < count) {
    const start = performance.now();
    const response = await fetch(url, { method: "POST", headers, body });
    if (!response.ok) throw new Error(await response.text());
    await response.json();
    times.push(performance.now() - start);
  }
  return times;
}"""

# Leaves a promise of the time from the pointer's next move until the page holds another ANB.
WATCH = """() => {
  const shown = () => document.querySelector('[data-value="ANB"]').textContent;
  let before = shown();
  let start;
  addEventListener("pointermove", () => (start = performance.now()), { capture: true, once: true });
  window.waited = new Promise((resolve) => {
    const observer = new MutationObserver(() => {
      if (!start) before = shown();
      if (shown() === before) return;
      observer.disconnect();
      resolve(performance.now() - start);
    });
    observer.observe(document.body, { subtree: true, childList: true, characterData: true });
  });
}"""


class Workbench:
    """One checkout's server and page, and their times in ms."""

    def __init__(self, checkout: Path, browser: Browser, stack: contextlib.ExitStack) -> None:
        packages = sorted(str(path.parent) for path in checkout.resolve().glob("*/orthoscope"))
        with mock.patch.dict(os.environ, PYTHONPATH=os.pathsep.join(packages)):
            self.server = stack.enter_context(Orthoscope())
        self.key = until(lambda: re.search(r"#key=(\S+)", self.server.text("out")))[1]
        self.tab = Tab(browser.new_context(), self.server, self.key)
        self.times: dict[str, list[float]] = defaultdict(list)

    def upload(self, name: str, film: bytes) -> None:
        self.tab.page.goto(f"{self.server.url}/#/")
        picker = self.tab.page.locator(".sheet input[type=file]")
        picker.wait_for(state="attached")
        start = time.perf_counter()
        picker.set_input_files({"name": "film", "mimeType": "", "buffer": film})
        self.tab.drawn()
        self.times[name].append(1000 * (time.perf_counter() - start))

    def request(self, name: str, url: str, kind: str, body: bytes, count: int) -> None:
        given = [url, self.key, kind, base64.b64encode(body).decode(), count]
        self.times[name] += self.tab.page.evaluate(REQUESTS, given)

    def drag(self) -> None:
        """Moves A to and fro. The request that the page sent is then timed alone."""
        page, (x, y) = self.tab.page, self.tab.at("A")
        with page.expect_request("**/*:measure") as sent:
            self.tab.drag("A", 8, 0, release=False)
        self.settle()
        for step in range(MOVES):
            page.evaluate(WATCH)
            page.mouse.move(x + (0 if step % 2 else 4), y)
            self.times["From a drag's move to its new values"].append(page.evaluate("waited"))
        page.mouse.up()
        self.settle()
        url, body = sent.value.url, sent.value.post_data_buffer
        self.request("A drag's measurements", url, "application/json", body, MOVES)

    def settle(self) -> None:
        """Until what follows a change has been worked out, so that it slows nothing else."""
        self.tab.page.wait_for_timeout(700)
        expect(self.tab.page.locator('[aria-busy="true"]')).to_have_count(0)


def main(path: Path, checkouts: list[Path]) -> None:
    usual, large = Image.open(path), io.BytesIO()
    usual.resize([round(side * 10**0.5) for side in usual.size]).save(large, "JPEG", quality=90)
    films = {", 10x the pixels": large.getvalue(), "": path.read_bytes()}
    with chromium() as browser, contextlib.ExitStack() as stack:
        benches = [Workbench(checkout, browser, stack) for checkout in checkouts]
        for size, film in films.items():
            for turn in range(UPLOADS):
                for bench in benches:
                    distinct = film + bytes(turn)  # the same file is not taken twice
                    bench.upload(f"From choosing a film to seeing its tracing{size}", distinct)
        for _ in range(ROUNDS):
            for bench in benches:
                url = "v1/cephalograms:analyze?mm_per_px=0.1"
                bench.request(ANALYSIS, url, "image/jpeg", films[""], 5)
                bench.drag()

    own, *others = [{k: statistics.median(v) for k, v in b.times.items()} for b in benches]
    print("| In the browser | ms | Times an analysis |" + " The other, ms |" * len(others))
    print("|---|--:|--:|" + "--:|" * len(others))
    for name, ms in sorted(own.items(), key=lambda row: row[1]):
        beside = "".join(f" {other[name]:.1f} |" for other in others)
        print(f"| {name} | {ms:.1f} | {ms / own[ANALYSIS]:.2f} |{beside}")


if __name__ == "__main__":
    main(min(Path(sys.argv[1]).glob("*.jpg")), [ROOT, *map(Path, sys.argv[2:])])
