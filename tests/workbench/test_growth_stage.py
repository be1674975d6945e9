"""The vertebrae's shapes and the cervical stage, on the page."""

from playwright.sync_api import expect

# 150 wide. The lower border is 15 deep, the front 120 high and the rear 150.
BODY = [(0, -150), (150, -120), (150, 0), (75, -15), (0, 0)]


def test_a_childs_film_has_a_suggestion_until_a_stage_is_entered(new_tab, client, data):
    case = client.create_case("chart-2", age=9)
    client.add_film(case.id, data / "cephalograms/isbi/058.webp")
    growth = new_tab(f"cases/{case.id}").page.get_by_role("region", name="Growth stage")
    expect(growth).to_contain_text("Suggested: before the growth peak")
    growth.get_by_label("Cervical stage").select_option(label="CS2: C2 concave")
    expect(growth).not_to_contain_text("Suggested")


def test_a_clinician_enters_a_stage_and_withdraws_it(new_tab, client, case):
    drawn = {
        code: [(450 + x, low + y) for x, y in BODY] for code, low in (("c3", 1900), ("c4", 2080))
    }
    client.correct_film(case, case.films[0].image.id, outlines=drawn, remove_outlines=["c2"])
    tab = new_tab(f"cases/{case.id}")
    growth = tab.page.get_by_role("region", name="Growth stage")
    cells = growth.get_by_role("row").filter(has_text="C3").get_by_role("cell")
    expect(cells).to_have_text(["C3", "1.5 mm, 10%", "80%", "80%"])

    growth.get_by_label("Cervical stage").select_option(label="CS3: C2 and C3 concave")
    expect(growth).to_contain_text("growth peak comes within the year")
    tab.check_accessibility()
    tab.save()
    assert client.get_case(case.id).films[0].analysis.growth.cervical_stage == 3

    growth.get_by_label("Cervical stage").select_option(label="Not entered")
    tab.save()
    assert client.get_case(case.id).films[0].analysis.growth.cervical_stage == 0
