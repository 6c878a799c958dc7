import secrets

import pytest

from api.identity import OidcSettings
from graph.settings import from_environment
from rules.errors import Invalid
from tests.client import ok
from tests.security.provider import new_key


@pytest.fixture
def claims():
    return {"sub": secrets.token_hex(8), "name": "A reviewer", "groups": ["everyone"]}


@pytest.fixture
def way_back(browser, provider):
    def way_back(claims, key=None, next="/app/-/account"):
        start = browser.get("/app/oidc/start", params={"next": next})
        return provider.authorize(start.headers["location"], claims, key)

    return way_back


def is_signed_in(browser):
    return browser.get("/app/-/account").status_code == 200


def accounts(server, claims):
    everyone = ok(server.api.get("/v1/people"))
    return [each for each in everyone if (each["identity"] or "").endswith(claims["sub"])]


def test_groups_decide_access_at_each_sign_in(server, browser, way_back, claims):
    assert "/app/oidc/start" in browser.get("/app/-/sign-in").text
    for groups, access in [
        ("everyone", ("auditor", None)),
        (["everyone", "motor", "unknown"], ("reviewer", ["motor"])),
        (["life", "motor"], ("reviewer", ["life", "motor"])),
    ]:
        back = browser.get(way_back(claims | {"groups": groups}))
        assert (back.headers["location"], is_signed_in(browser)) == ("/app/-/account", True)
        assert [(each["role"], each["domains"]) for each in accounts(server, claims)] == [access]


@pytest.mark.parametrize(
    ("wrong", "cause"),
    [
        ({"nonce": "another"}, "nonce"),
        ({"aud": "another"}, "aud"),
        ({"iss": "another"}, "iss"),
        ({"exp": 1}, "expired"),
        ({"groups": ["unknown"]}, "no group"),
        ({"groups": "not-everyone"}, "no group"),
    ],
)
def test_a_token_that_is_not_right_admits_nobody(server, browser, way_back, claims, wrong, cause):
    back = browser.get(way_back(claims | wrong))
    assert (back.status_code, is_signed_in(browser), accounts(server, claims)) == (403, False, [])
    assert cause in back.text


def test_a_token_signed_by_another_key_admits_nobody(browser, way_back, claims):
    back = browser.get(way_back(claims, new_key()))
    assert (back.status_code, is_signed_in(browser)) == (403, False)
    assert "signature" in back.text


def test_a_sign_in_ends_only_in_the_browser_that_began_it(browser, way_back, claims):
    theirs = way_back(claims)
    browser.cookies.clear()
    assert "another browser" in browser.get(theirs).text
    ours = way_back(claims)
    assert "another browser" in browser.get(theirs).text
    their_code_with_our_state = f"{theirs.partition('&')[0]}&{ours.partition('&')[2]}"
    assert "invalid_grant" in browser.get(their_code_with_our_state).text
    assert not is_signed_in(browser)
    assert [browser.get(ours).status_code for _ in range(2)] == [303, 403]


def test_a_revoked_person_stays_out(server, browser, way_back, claims):
    browser.get(way_back(claims))
    [person] = accounts(server, claims)
    assert server.api.delete(f"/v1/people/{person['id']}").is_success
    assert (browser.get(way_back(claims)).status_code, is_signed_in(browser)) == (403, False)


def test_a_sign_in_leads_only_to_our_own_pages(browser, way_back, claims):
    assert browser.get(way_back(claims, next="//elsewhere.invalid")).headers["location"] == "/app"


def test_settings_that_are_missing_or_unsafe_are_named(monkeypatch):
    monkeypatch.setenv("INFORCE_OIDC_ISSUER", "http://provider.invalid")
    with pytest.raises(Invalid, match=r"ISSUER: .*https.*OIDC_CLIENT_ID.*OIDC_GROUPS"):
        from_environment(OidcSettings)
