"""The main path in Firefox. Every other test of the page runs in Chromium."""

import pytest
from films import values
from firefox import firefox
from pypdf import PdfReader
from servers import until


def test_from_signing_in_to_the_signed_report(server, key, client, film, tmp_path):
    with firefox(tmp_path) as tab:
        tab.driver.get(server.url)
        tab.find("input[type=password]").send_keys(key)
        tab.press("Sign in")
        tab.find(".sheet input[type=file]").send_keys(str(film))
        detected = tab.text('[data-value="ANB"]')
        before = client.get_case(client.list_cases().cases[0].id).films[0].analysis
        assert detected == f"{values(before)['ANB']:.1f}°"

        tab.drag("A", 14, 0)
        until(lambda: tab.text('[data-value="ANB"]') != detected)
        tab.press("Save")
        until(lambda: tab.text(".bar .badge") == "To review")
        tab.press("Approve")
        tab.press("Approve", within="dialog")
        until(lambda: tab.text(".bar .badge") == "Approved")
        case = client.get_case(client.list_cases().cases[0].id)
        anb = values(case.films[0].analysis)["ANB"]
        assert tab.text('[data-value="ANB"]') == f"{anb:.1f}°"
        (moved,) = case.films[0].corrections.landmarks
        start = next(point for point in before.landmarks if point.code == "A")
        assert (moved.code, moved.x_px > start.x_px + 10) == ("A", True)
        assert moved.y_px == pytest.approx(start.y_px, abs=0.1)

        tab.press("Download ▾")
        tab.press("PDF report")
        pages = until(lambda: list(PdfReader(next(tmp_path.glob("*.pdf"))).pages))
        assert "Dr Tester" in "".join(page.extract_text() for page in pages)
        assert tab.faults == []
