"""Signing in and out, a sign-in's expiry, and what the page says of a key's rights."""

import json
import shlex

import pytest
from playwright.sync_api import expect
from servers import Orthoscope, until

from orthoscope import client as sdk

IDLE = "31:00"


def second_tab(tab, place=""):
    page = tab.page.context.new_page()
    page.goto(f"{tab.page.url.partition('#')[0]}#/{place}")
    expect(page.get_by_role("button", name="Sign out")).to_be_visible()
    return page


def asks_for_a_key(page):
    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()


def sign_in(page, key):
    page.get_by_label("Key", exact=True).fill(key)
    page.get_by_role("button", name="Sign in").click()


def stored(page):
    return page.evaluate("JSON.stringify([localStorage, sessionStorage, location.href])")


def token_of(page):
    return json.loads(page.evaluate("localStorage.signIn"))["token"]


def leave_unsaved(page):
    page.get_by_label("The case's reference").fill("Vanterpool")
    expect(page.get_by_text("Unsaved changes").first).to_be_visible()


@pytest.fixture
def expired(new_tab, case):
    """A tab whose sign-in has expired over unsaved work, with a dialog open."""
    tab = new_tab(f"cases/{case.id}")
    leave_unsaved(tab.page)
    tab.button("Sign out").click()
    tab.page.clock.install()
    tab.page.clock.fast_forward(IDLE)
    asks_for_a_key(tab.page)
    return tab


def test_signing_out_ends_every_tab(new_tab, server, key, case):
    tab = new_tab()
    other, token = second_tab(tab, f"cases/{case.id}"), token_of(tab.page)
    assert key not in stored(tab.page)
    leave_unsaved(other)
    tab.page.wait_for_function("() => Object.keys(localStorage).some(k => k.includes('unsaved'))")
    tab.button("Sign out").click()
    expect(tab.dialog).to_contain_text("Another tab holds work that is not saved")
    tab.answer("Discard and sign out")
    for page in (tab.page, other):
        asks_for_a_key(page)
        assert [word for word in (token, case.id, "Vanterpool") if word in stored(page)] == []
    with pytest.raises(sdk.AuthError, match="has ended"):
        server.client(token).get_case(case.id)
    tab.check_accessibility()
    tab.allow_refusals(401)


def test_an_idle_sign_in_expires_on_the_server_however_the_page_polls(new_tab, film):
    with Orthoscope(sign_in_idle_s=8) as server:
        key = server.key()
        client = server.client(key)
        case = client.add_film(client.create_case("chart-1").id, film)
        tab, requests = new_tab(key=key, server=server), []
        token = token_of(tab.page)
        tab.page.on("request", lambda request: requests.append(request.url))
        tab.page.goto(f"{server.url}/#/cases/{case.id}")

        def has_polled_while_in_use():
            tab.page.keyboard.press("Shift")
            return any(url.endswith("/latest") for url in requests)

        until(has_polled_while_in_use)
        requests.clear()
        asks_for_a_key(tab.page)
        assert any(url.endswith("/latest") for url in requests)
        until(lambda: server.http(token).get("/v1/caller").status_code == 401)
        tab.allow_refusals(401)


def test_a_person_in_one_tab_keeps_every_tab_signed_in(new_tab):
    tab = new_tab()
    other = second_tab(tab)
    tab.page.clock.install()
    for _ in range(2):
        tab.page.clock.fast_forward("20:00")
        before = tab.page.evaluate("localStorage.signIn")
        tab.page.keyboard.press("Shift")
        other.wait_for_function("before => localStorage.signIn !== before", arg=before)
    expect(other.get_by_role("button", name="Sign out")).to_be_visible()
    tab.page.clock.fast_forward(IDLE)
    asks_for_a_key(other)


def test_unsaved_work_outlasts_an_expiry(expired, key, client, case):
    expect(expired.page.locator("body")).not_to_contain_text("chart-1")
    expect(expired.dialog).to_have_count(0)
    expired.sees("this tab keeps their unsaved work")
    expired.check_accessibility()
    sign_in(expired.page, key)
    expect(expired.page.get_by_label("The case's reference")).to_have_value("Vanterpool")
    expired.save()
    until(lambda: client.get_case(case.id).reference == "Vanterpool")


@pytest.mark.parametrize("by_link", [False, True])
def test_it_is_not_left_for_the_next_person(expired, server, client, case, by_link):
    key = server.key("Dr Next", client.caller().tenant)
    if by_link:
        expired.page.goto(f"{server.url}/#key={key}")
        expired.button("Discard it, and go on as Dr Next").click()
    else:
        expired.sees("Any other key discards it")
        sign_in(expired.page, key)
    expect(expired.page.get_by_role("heading", name="Patients")).to_be_visible()
    assert "Vanterpool" not in stored(expired.page)


def test_a_key_that_an_earlier_version_left_in_the_browser_is_taken_out(new_tab, key):
    tab = new_tab()
    tab.button("Sign out").click()
    asks_for_a_key(tab.page)
    tab.page.evaluate("key => localStorage.setItem('key', key)", key)
    tab.page.reload()
    expect(tab.button("Sign out")).to_be_visible()
    assert key not in stored(tab.page)


def test_a_revoked_key_ends_the_page(new_tab, server, client, cli):
    tab = new_tab()
    tab.sees("No patient is found.")
    key_id = client.caller().id.removeprefix("key:")
    cli("keys", "revoke", key_id, "--data-dir", server.settings["data_dir"])
    tab.page.get_by_role("link", name="Cases", exact=True).click()
    asks_for_a_key(tab.page)
    tab.allow_refusals(401)


def test_the_advice_for_making_a_key_works_with_a_data_folder(new_tab, server, client, cli):
    def follow_the_advice(page):
        program, *arguments = shlex.split(page.locator("code.command").inner_text())
        assert program == "orthoscope"
        return cli(*arguments)[1].strip()

    tab = new_tab("learn")
    student = server.client(follow_the_advice(tab.page)).caller()
    assert (student.tenant, student.scopes) == (client.caller().tenant, ["learn"])
    tab.button("Sign out").click()
    asks_for_a_key(tab.page)
    sign_in(tab.page, "a wrong key")
    tab.sees("The key is unknown or revoked.")
    sign_in(tab.page, f"{server.url}/#key={follow_the_advice(tab.page)}")
    expect(tab.page.locator("#account")).to_contain_text("NAME")
    tab.allow_refusals(401)


def test_a_key_that_only_reads_is_told_so(new_tab, server, client, case, film):
    tab = new_tab(key=server.key("Reader", client.caller().tenant, ["read"]))
    expect(tab.page.locator("#rights")).to_contain_text(
        "lacks the scopes write, approve and analyze"
    )
    expect(tab.page.locator("tbody tr")).to_have_count(1)
    expect(tab.page.locator("main button")).to_have_count(0)
    tab.drop({"scan.jpg": film.read_bytes()}, on=".sheet")
    tab.sees("This key cannot add or change anything: it lacks the scope write.")
    tab.check_accessibility()
    tab.page.goto(f"{server.url}/#/learn")
    tab.sees("This key cannot open exercises")


def test_a_key_that_reads_and_writes_can_upload(new_tab, server, client, film, photos):
    tab = new_tab(key=server.key("Nurse", client.caller().tenant, ["read", "write"]))
    expect(tab.page.locator("#rights")).to_contain_text("lacks the scopes approve and analyze")
    tab.drop({**photos, "scan.jpg": film.read_bytes()})
    expect(tab.value("ANB")).to_be_visible()
    case = client.get_case(client.list_cases().cases[0].id)
    assert (case.reference, len(case.films), len(case.photos)) == ("scan", 1, 2)
