"""The language model in the Diagnosis panel."""

import threading

from playwright.sync_api import expect
from scripted_model import GOOD, says, scripted, truthful
from servers import Orthoscope

from orthoscope.cli.analyze import EXAMPLE


def test_the_panel_asks_only_at_its_button_and_streams_what_passes(new_tab, film):
    seen = threading.Event()
    pieces = says(GOOD | {"SNB": "SNB is low.", "Facial_angle": "The patient has a tumour."})
    with (
        scripted([*pieces[:12], seen, *pieces[12:]]) as model,
        Orthoscope(llm_url=model.url, llm_model="m") as server,
    ):
        key = server.key()
        case = server.client(key).add_film(server.client(key).create_case().id, film)
        tab = new_tab(f"cases/{case.id}", key, server)
        panel = tab.open("Diagnosis")
        expect(panel).to_contain_text("The language model was not waited for")
        tab.drag("N", 118, 0)
        expect(panel).to_contain_text("Mandible: retrognathic")
        assert model.requests == []

        panel.get_by_role("button", name="Ask the language model").click()
        expect(panel.get_by_role("status")).to_contain_text("SNB is low.")
        expect(panel).to_contain_text("Mandible: retrognathic")
        seen.set()
        expect(panel).to_contain_text("Language model: retrognathic")
        expect(panel).to_contain_text("One step is withheld")
        expect(panel).not_to_contain_text("tumour")
        tab.check_accessibility()


def test_a_stored_explanation_can_be_withheld(new_tab):
    with scripted(truthful) as model, Orthoscope(llm_url=model.url, llm_model="m") as server:
        key = server.key()
        client = server.client(key)
        case = client.analyze_case(client.add_film(client.create_case().id, EXAMPLE).id)
        case = client.update_case(case, reference="now stored")
        text = case.films[0].analysis.diagnosis.language_model.steps[-1].text
        tab = new_tab(f"cases/{case.id}", key, server)
        panel = tab.open("Diagnosis")
        expect(panel).to_contain_text("Language model: normal")
        tab.button("Withhold this explanation").click()
        expect(panel).to_contain_text(f"The model's answer: {text[:20]}")
        expect(panel).not_to_contain_text("Language model: normal")
        tab.save()
        assert text not in client.get_report(case.id, "csv").content.decode()
        tab.page.close()
