"""A clinician's work, in a real browser."""

import csv
import io
import re
import subprocess
import zipfile

import httpx
import pydicom
import pytest
from films import dicom, encoded, values, without_ruler
from PIL import Image
from playwright.sync_api import expect
from pypdf import PdfReader
from servers import metric, needed

HTML = '<img src=x onerror="document.title=1"><script>document.title=1</script>'


def point(case, code):
    return next(p for p in case.films[0].analysis.landmarks if p.code == code)


def fetched(tab, label):
    tab.button("Download ▾").click()
    with tab.page.expect_download() as download:
        tab.button(label).click()
    return download.value.path().read_bytes()


def test_from_upload_to_download(new_tab, client, server, film, data, tmp_path):
    tab = new_tab()
    tab.check_accessibility()
    photo = min(data.glob("photos/omni/*.jpg"))
    tab.page.locator("input[type=file]").set_input_files([film, photo])
    expect(tab.value("ANB")).to_be_visible()
    tab.sees("Added 1 film and 1 photo for isbi-151.")
    tab.allow_refusals(422)
    before = client.get_case(client.list_cases().cases[0].id)
    assert (len(before.films), len(before.photos)) == (1, 1)
    shown = tab.value("ANB").inner_text()
    assert shown == f"{values(before.films[0].analysis)['ANB']:.1f}°"
    start = point(before, "A")
    assert tab.at("A") == pytest.approx(
        tab.on_screen(start.x_px, start.y_px, before.films[0].analysis.film), abs=0.6
    )

    moves = metric(server.metrics, "orthoscope_correction_radii_count", landmark="A")
    tab.drag("A", 14, 0, release=False)
    expect(tab.value("ANB")).not_to_have_text(shown)  # before the button is let go
    expect(tab.page.locator(".loupe")).to_be_visible()
    tab.page.mouse.up()
    tab.sees("Point A")
    tab.check_accessibility()
    tab.save()
    after = client.get_case(before.id)
    anb = values(after.films[0].analysis)["ANB"]
    assert (anb > values(before.films[0].analysis)["ANB"] + 1, after.change.author_name) == (
        True,
        "Dr Tester",
    )
    assert point(after, "A").y_px == pytest.approx(start.y_px, abs=0.1)
    assert metric(server.metrics, "orthoscope_correction_radii_count", landmark="A") == moves + 1

    tab.page.reload()
    expect(tab.value("ANB")).to_have_text(f"{anb:.1f}°")
    tab.approve()
    expect(tab.page.locator(".bar .badge")).to_have_text("Approved")
    assert client.get_case(before.id).approval.approver_name == "Dr Tester"

    report = "".join(
        page.extract_text() for page in PdfReader(io.BytesIO(fetched(tab, "PDF report"))).pages
    )
    assert all(
        words in report for words in ("Dr Tester", "Mandible:", "Lateral crossbite: not assessed")
    )
    rows = list(csv.DictReader(io.StringIO(fetched(tab, "CSV table").decode("utf-8-sig"))))
    assert next(float(row["value"]) for row in rows if row["code"] == "ANB") == anb
    zipfile.ZipFile(io.BytesIO(fetched(tab, "DICOM results"))).extractall(tmp_path)
    objects = {path.stem: pydicom.dcmread(path) for path in tmp_path.glob("*.dcm")}
    assert (len(objects), len({o.StudyInstanceUID for o in objects.values()})) == (5, 1)
    assert objects["report"].VerificationFlag == "VERIFIED"
    for path in tmp_path.glob("*.dcm"):
        said = subprocess.run([needed("dciodvfy"), path], capture_output=True, text=True).stderr
        assert not re.findall("^Error.*", said, re.M)

    expect(tab.open("Photos")).to_contain_text("Frontal bite")
    expect(tab.page.locator(".photo img")).to_have_js_property("complete", True)
    tab.check_accessibility()
    tab.open("History").get_by_role("link", name=f"Revision {before.revision}").click()
    expect(tab.value("ANB")).to_have_text(shown)
    expect(tab.button("Save")).to_have_count(0)


def test_a_drop_of_a_turned_film_and_of_what_is_none(new_tab, client, example):
    tab = new_tab()
    tab.drop({"scan.png": encoded(0 * example)})
    expect(tab.dialog).to_contain_text("It is not a lateral cephalogram")
    assert (list(client.list_cases().cases), list(client.list_patients().patients)) == ([], [])
    tab.answer("Close")
    tab.drop({"scan.png": encoded(~example.T)})
    expect(tab.value("ANB")).to_be_visible()
    tab.allow_refusals(422)
    (s, _), (n, top), (_, chin) = map(tab.at, ("S", "N", "Me"))
    assert (n > s + 100, chin > top + 100) == (True, True)  # upright, and facing right


def test_calibrating_on_the_ruler(new_tab, client, film):
    read = client.add_film(client.create_case().id, film)
    new_tab(f"cases/{read.id}").sees("mm a pixel, from the ruler")
    case = client.add_film(client.create_case().id, without_ruler(film))
    tab, image = new_tab(f"cases/{case.id}"), case.films[0].analysis.film
    tab.sees("There is no scale")
    tab.drawn()
    tab.button("Measure the ruler").click()
    for y in (300, 1300):
        tab.page.mouse.click(*tab.on_screen(1700, y, image))
    tab.page.get_by_label("Millimetres between").fill("100")
    tab.check_accessibility()
    tab.button("Set the scale").click()
    expect(tab.value("U1_NA_mm")).to_contain_text("mm")
    tab.save()
    scale = client.get_case(case.id).films[0].analysis.calibration
    assert scale.mm_per_px == pytest.approx(0.1, rel=0.01)


def test_the_keyboard_alone(new_tab, client, case):
    tab = new_tab(f"cases/{case.id}")
    keyboard, card = tab.page.keyboard, tab.page.get_by_label("The chosen point")
    points = sorted(
        case.films[0].analysis.landmarks[:29], key=lambda p: (-p.needs_review, -p.radius95_px)
    )
    tab.drawn()
    for keys in ("n", "Enter", "n", "ArrowRight", "Shift+ArrowDown"):
        keyboard.press(keys)
        if keys == "n":
            expect(card).to_contain_text("95% radius")
    expect(card).to_contain_text(f"{points[1].code} · ")
    keyboard.press("Control+z")
    expect(card).to_contain_text(f"95% radius {points[1].radius95_px / 10:.1f} mm")
    keyboard.press("Control+y")
    keyboard.press("Control+s")
    tab.sees("Saved as revision 3")
    confirmed, nudged = client.get_case(case.id).films[0].corrections.landmarks
    assert (confirmed.code, confirmed.x_px) == (points[0].code, points[0].x_px)
    assert (nudged.x_px - points[1].x_px, nudged.y_px - points[1].y_px) == pytest.approx(
        (1, 10), abs=0.02
    )
    keyboard.press("Delete")
    tab.save()
    assert point(client.get_case(case.id), nudged.code) == points[1]


def test_touch_on_a_tablet(new_tab, client, case):
    tab = new_tab(f"cases/{case.id}", viewport={"width": 820, "height": 1180}, has_touch=True)
    session = tab.page.context.new_cdp_session(tab.page)

    def touch(*frames):
        for kind, fingers in zip(
            ("touchStart", "touchMove", "touchEnd"), (*frames, []), strict=True
        ):
            fingers = [{"x": x, "y": y, "id": i} for i, (x, y) in enumerate(fingers)]
            session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})

    (x, y), (nx, _) = tab.at("S"), tab.at("N")
    touch(
        [(x + 15, y)], [(x + 15, y + 30)]
    )  # a finger need not be exact, and the point does not jump
    assert tab.at("S") == pytest.approx([x, y + 30], abs=1)
    touch([(100, 400), (160, 400)], [(70, 400), (190, 400)])
    assert tab.at("N")[0] - tab.at("S")[0] == pytest.approx(2 * (nx - x), rel=0.02)
    assert tab.page.evaluate("document.documentElement.scrollWidth") == 820
    tab.check_accessibility()


def test_a_placed_point_unlocks_its_measurement_whose_lines_are_drawn(new_tab, case):
    tab = new_tab(f"cases/{case.id}")
    tab.page.get_by_label("Analysis").select_option("hasund")
    tab.button("Cranial base angle").click()
    tab.button("Place Ba").click()
    x, y = tab.at("Ar")
    tab.page.mouse.click(x - 40, y + 40)
    expect(tab.value("NSBa")).to_have_text(re.compile(r"1[1-4]\d\.\d°"))
    expect(tab.page.locator("line.stroke")).to_have_count(2)
    tab.open("Points")
    tab.check_accessibility()


def test_unsaved_work_is_never_lost_silently(new_tab, client, case):
    tab, asked = new_tab(f"cases/{case.id}"), []
    tab.drag("B", -12, 0)
    moved = tab.at("B")
    tab.page.get_by_role("link", name="Cases", exact=True).click()
    expect(tab.page.get_by_role("row", name="chart-1")).to_contain_text("Unsaved changes")
    tab.page.on("dialog", lambda dialog: (asked.append(dialog.type), dialog.accept()))
    tab.page.reload()
    tab.page.get_by_role("link", name="chart-1").click()
    tab.sees("Your unsaved changes were restored")
    assert (tab.at("B"), asked) == (pytest.approx(moved, abs=1), ["beforeunload"])
    tab.page.route("**/*:edit", lambda route: route.abort())
    tab.button("Save").click()
    tab.sees("The server cannot be reached")
    assert all("ERR_FAILED" in tab.faults.pop() for _ in range(3))
    tab.page.unroute("**/*:edit")
    tab.save()
    assert [p.code for p in client.get_case(case.id).films[0].corrections.landmarks] == ["B"]


def test_findings_give_a_plan_on_the_chart(new_tab, client, case):
    tab = new_tab(f"cases/{case.id}")
    panel = tab.open("Extraction")
    tab.sees("Crowding cannot be read from a film")
    for arch in ("Upper", "Lower"):
        panel.get_by_label(f"{arch} crowding").fill("11")
    panel.get_by_label("Lips at rest").select_option("Together")
    expect(panel.locator(".tooth.primary")).to_have_text(["14", "24", "44", "34"])
    tab.check_accessibility()
    tab.button("12").click()
    tab.sees("Teeth are missing (12)")
    tab.save()
    findings = client.get_case(case.id).findings
    assert (
        findings.lower_crowding_mm,
        findings.missing_teeth,
        findings.HasField("lips_apart"),
    ) == (11, [12], True)


def test_superimposition(new_tab, client, case, film):
    """The later film is the same one, turned, reduced and with its chin moved 4 mm forward."""
    later = Image.open(film).rotate(7, Image.BILINEAR).reduce(2)
    client.update_image(case, case.films[0].image.id, date="2024-05-01")
    other = client.create_case(record_id=case.record.id)
    other = client.add_film(other.id, encoded(later, "JPEG"), mm_per_px=0.2, date="2026-05-01")
    chin = point(other, "Pog")
    client.correct_film(other, other.films[0].image.id, {"Pog": (chin.x_px + 20, chin.y_px)})
    tab = new_tab(f"cases/{case.id}")
    panel = tab.open("Compare")
    panel.get_by_text("How each point moved").click()

    def forward(code):
        row = panel.get_by_role("row").filter(
            has=tab.page.get_by_role("cell", name=code, exact=True)
        )
        return float(row.get_by_role("cell").nth(1).inner_text().replace("\u2212", "-").split()[0])

    assert [forward(code) for code in ("S", "U1", "Pog")] == pytest.approx([0, 0, 4], abs=0.8)
    expect(tab.page.get_by_alt_text("The other film")).to_be_visible()
    ghost = tab.page.locator(".point.other .dot").first.bounding_box()
    assert [ghost["x"] + ghost["width"] / 2, ghost["y"] + ghost["height"] / 2] == pytest.approx(
        tab.at("S"), abs=1
    )
    tab.check_accessibility()


def test_a_name_full_of_html_stays_text(new_tab, server, client, example):
    arrival = client.store_instance(dicom(example, PatientName=HTML[:60], PatientID="Øst 1"))
    client.update_case(client.get_case(arrival.case_id), reference=f"{HTML} Øst")
    client.create_case("100% other")
    tab = new_tab(key=server.key(HTML, client.caller().tenant))
    expect(tab.page.get_by_role("link", name="<img src")).to_be_visible()
    tab.page.get_by_role("link", name="Cases", exact=True).click()
    expect(tab.page.get_by_role("heading", name="Cases")).to_be_visible()
    for words, found in (("100%", "100% other"), ("øST <script>", f"{HTML} Øst")):
        tab.page.get_by_label("Search").fill(words)
        expect(tab.page.locator("tbody a")).to_have_text([found])
    tab.page.locator("tbody a").click()
    expect(tab.page.get_by_label("The case's reference")).to_have_value(f"{HTML} Øst")
    tab.drag("A", 9, 0)
    tab.save()
    expect(tab.open("History")).to_contain_text(HTML)
    assert (tab.page.title(), tab.page.locator("body script, img[src=x]").count()) == (
        "Orthoscope",
        0,
    )
    policy = httpx.get(server.url).headers["content-security-policy"]
    assert ("default-src 'none'" in policy, "unsafe" in policy) == (True, False)
    with pytest.raises(Exception, match="TrustedHTML"):
        tab.page.evaluate("document.body.innerHTML = '<b>'")
    tab.faults.clear()  # the browser's own word of that refusal
