"""The tokens that a browser holds in place of a key, and the page's advice for making a key."""

import httpx
import pytest
from rpcs import rest
from servers import Orthoscope
from sqlalchemy import select, update

from orthoscope import client as sdk
from orthoscope.records.store.database import now
from orthoscope.records.store.keys import Keys, digest_of
from orthoscope.records.store.tables import sign_ins


@pytest.fixture(scope="module")
def server(new_store):
    with Orthoscope(**new_store()) as running:
        yield running


def end_time(server, token, set_to=None):
    this = sign_ins.c.digest == digest_of(token)
    with server.database() as database, database.writing() as connection:
        if set_to:
            connection.execute(update(sign_ins).where(this).values(end_time=set_to))
        return connection.scalar(select(sign_ins.c.end_time).where(this))


def has_ended(server, token):
    with server.http(token) as http:
        return [rest(http, name).status_code for name in ("GetCaller", "SignIn")] == [401, 401]


def test_it_allows_what_its_key_does_until_it_is_ended_or_the_key_revoked(server):
    client = server.client(server.key(scopes=["read"]))
    one, other = client.sign_in(), client.sign_in()
    assert one.lasts_s == pytest.approx(1800, abs=60)
    assert server.client(one.token).caller() == client.caller()
    with pytest.raises(sdk.AuthError, match="scope write"):
        server.client(one.token).create_case()
    server.client(one.token).sign_out()
    assert (has_ended(server, one.token), has_ended(server, other.token)) == (True, False)
    with server.database() as database:
        Keys(database).revoke(client.caller().id.removeprefix("key:"))
    assert has_ended(server, other.token)


def test_only_renewing_gives_it_more_time(server):
    token = server.client().sign_in().token
    soon = end_time(server, token, now(600))
    server.client(token).list_cases()
    assert end_time(server, token) == soon
    assert server.client(token).sign_in().token == token
    assert end_time(server, token) > now(1500)
    end_time(server, token, now(-1))
    assert has_ended(server, token)


def test_a_browser_has_one_sign_in(server):
    key = server.key()
    token = server.client(key).sign_in().token

    def sign_in(key):
        with server.http(key) as http:
            return rest(http, "SignIn", earlier_token=token).json()["token"]

    assert sign_in(key) == token
    assert sign_in(server.key()) != token
    assert has_ended(server, token)
    assert sign_in(key) != token


@pytest.mark.parametrize("headers", [{"x-forwarded-for": "192.0.2.1"}, {"host": "clinic.example"}])
def test_the_advice_names_no_folder_or_database_through_a_proxy(server, headers):
    advice = httpx.get(f"{server.url}/key-advice.json", headers=headers).json()
    assert "/" not in advice["command"] + advice["remark"]
    assert ("DATABASE_URL" if "database_url" in server.settings else "FOLDER") in advice["remark"]
