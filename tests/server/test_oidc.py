"""Signing in at a real provider. A token never allows more than its user's roles."""

import time

import jwt
import pytest
from servers import OidcProvider, Orthoscope

from orthoscope import client as sdk

AUDIENCE = "urn:orthoscope"
READ, WRITE, LEARN = "orthoscope:read", "orthoscope:write", "orthoscope:learn"
APPROVE = "orthoscope:approve"
ALL_THREE = f"{READ} {WRITE} {LEARN}"
USERS = {
    "student": {"roles": [LEARN]},
    "clinician": {"roles": [READ, WRITE], "name": "A clinician"},
    "orthodontist": {"roles": [READ, WRITE, APPROVE]},
    "porter": {"roles": ["parking"]},
    "keycloak": {
        "realm_access": {"roles": ["offline_access", READ]},
        "resource_access": {AUDIENCE: {"roles": [LEARN]}, "staging": {"roles": [WRITE]}},
    },
}


@pytest.fixture(scope="module")
def provider():
    with OidcProvider(USERS) as running:
        yield running


@pytest.fixture(scope="module")
def gateway(provider):
    with Orthoscope(oidc_issuer=provider.url, oidc_audience=AUDIENCE) as running:
        yield running


@pytest.mark.parametrize(
    ("user", "asked", "granted"),
    [
        ("student", ALL_THREE, ["learn"]),
        ("student", f"{READ} {WRITE}", []),
        ("clinician", ALL_THREE, ["read", "write"]),
        ("clinician", READ, ["read"]),
        ("clinician", "", ["read", "write"]),
        ("porter", ALL_THREE, []),
        ("has-no-roles-claim", ALL_THREE, []),
        ("keycloak", "", ["read", "learn"]),
        ("keycloak", ALL_THREE, ["read", "learn"]),
    ],
)
def test_scopes_narrow_roles_and_never_widen_them(provider, gateway, user, asked, granted):
    assert gateway.client(provider.sign_in(user, asked, AUDIENCE)).caller().scopes == granted


def test_a_student_cannot_delete_a_case(provider, gateway):
    clinician, student = (
        gateway.client(provider.sign_in(user, ALL_THREE, AUDIENCE))
        for user in ("clinician", "student")
    )
    case = clinician.create_case()
    assert (case.change.author_id, case.change.author_name) == ("oidc:clinician", "A clinician")
    with pytest.raises(sdk.AuthError, match=f"the role {WRITE}"):
        student.delete_case(case.id)
    assert clinician.get_case(case.id) == case


def test_approving_needs_its_own_role(provider, gateway, film):
    def signed_in(user, asked=f"{READ} {WRITE} {APPROVE}"):
        return gateway.client(provider.sign_in(user, asked, AUDIENCE))

    writer = signed_in("clinician")
    case = writer.add_film(writer.create_case().id, film)
    for client in (writer, signed_in("orthodontist", f"{READ} {WRITE}")):
        with pytest.raises(sdk.AuthError, match=f"the role {APPROVE}"):
            client.approve_case(case)
    assert signed_in("orthodontist").approve_case(case).approval.approver_id == "oidc:orthodontist"


def test_a_machine_has_the_scopes_of_its_client(provider, gateway):
    caller = gateway.client(provider.machine_token(READ, AUDIENCE)).caller()
    assert (caller.id, caller.scopes) == ("oidc:machine", ["read"])


def test_a_wrong_audience_is_named(provider, gateway):
    with pytest.raises(sdk.AuthError, match=f'audience is "urn:billing".*"{AUDIENCE}"'):
        gateway.client(provider.sign_in("clinician", READ, "urn:billing")).caller()


def test_a_wrong_issuer_is_named(provider, gateway):
    with OidcProvider(USERS) as other:
        token = other.sign_in("clinician", READ, AUDIENCE)
    with pytest.raises(sdk.AuthError, match=f'issuer is "{other.url}".*"{provider.url}"'):
        gateway.client(token).caller()


def test_a_provider_may_be_trusted_to_limit_scopes_by_user(provider):
    settings = {"oidc_issuer": provider.url, "oidc_audience": AUDIENCE}
    with Orthoscope(**settings, oidc_scopes_are_per_user=True) as gateway:
        for user, granted in (("porter", ["read", "write", "learn"]), ("student", ["learn"])):
            token = provider.sign_in(user, ALL_THREE, AUDIENCE)
            assert gateway.client(token).caller().scopes == granted


def test_a_sign_in_has_the_tokens_rights_and_does_not_outlast_it(provider):
    settings = {"oidc_issuer": provider.url, "oidc_audience": AUDIENCE, "sign_in_idle_s": 2e6}
    token = provider.sign_in("clinician", READ, AUDIENCE)
    left_s = jwt.decode(token, options={"verify_signature": False})["exp"] - time.time()
    with Orthoscope(**settings) as gateway:
        renewed = gateway.client(gateway.client(token).sign_in().token).sign_in()
    assert (renewed.caller.name, renewed.caller.scopes) == ("A clinician", ["read"])
    assert renewed.lasts_s == pytest.approx(left_s, abs=120)
