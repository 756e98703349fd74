"""Against a real OpenID Connect provider on loopback, which knows Sayso as a registered client."""

import html
import re
import secrets
from urllib.parse import parse_qs, urlsplit

import httpx
import pytest
from django.contrib.sessions.models import Session

from accounts import sign_in_attempts
from accounts.grants import grant
from accounts.models import LinkedIdentity, User
from tests.support.in_process import new_browser
from tests.support.signing_in import (
    PASSWORD,
    add_second_factor,
    follow,
    later,
    link_in,
    tenant_of,
    with_password,
)
from tests.support.team import ok, refused

# It reaches the provider intact only if it is form-encoded.
CLIENT_SECRET = "a+b%41c: d~é"

# The provider's own use of its libraries.
pytestmark = pytest.mark.filterwarnings(
    "ignore::authlib.deprecate.AuthlibDeprecationWarning", "ignore:get_jwt_config"
)


@pytest.fixture(scope="module")
def _provider():
    from oidc_provider_mock import run_server_in_thread

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AUTHLIB_INSECURE_TRANSPORT", "1")
        with run_server_in_thread(require_client_registration=True) as server:
            issuer = f"http://localhost:{server.server_port}"
            with httpx.Client(base_url=issuer, trust_env=False, timeout=30) as client:
                yield issuer, client


@pytest.fixture
def provider(_provider, settings):
    settings.SAYSO_OIDC_ISSUER, client = _provider
    registration = {
        "redirect_uris": [f"{settings.SAYSO_URL}/sign-in/sso/callback"],
        "token_endpoint_auth_method": "client_secret_basic",
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(secrets, "token_urlsafe", lambda _: CLIENT_SECRET)
        registered = ok(client.post("/oauth2/clients", json=registration), 201)
    assert registered["client_secret"] == CLIENT_SECRET
    settings.SAYSO_OIDC_CLIENT_ID = registered["client_id"]
    settings.SAYSO_OIDC_CLIENT_SECRET = registered["client_secret"]
    return client


def account_at(provider, email, **claims):
    subject = secrets.token_hex(6)
    provider.put(f"/users/{subject}", json={"email": email, **claims}).raise_for_status()
    return subject


def leave(browser, start="/sign-in/sso", **form):
    page = browser.post(start, form)
    return html.unescape(re.search(r'content="0; url=([^"]+)"', page.text)[1])


def come_back(provider, subject, browser=None, start="/sign-in/sso", **form):
    """The page that the whole trip ends on."""
    browser = browser or new_browser()
    back = provider.post(leave(browser, start, **form), data={"sub": subject}).headers["Location"]
    return browser.get(back, follow=True)


def test_a_verified_email_signs_a_member_in_and_then_only_that_subject_does(acme, provider):
    email = acme.reviewer.row.user.email
    subject = account_at(provider, email.upper(), email_verified=True, name="Rita Private")

    first = come_back(provider, subject, next="/account")
    provider.put(f"/users/{subject}", json={"email": "renamed@acme.com"})
    renamed = come_back(provider, subject, next="https://else.example/")
    successor = come_back(provider, account_at(provider, email, email_verified=True))

    assert (first.request["PATH_INFO"], renamed.request["PATH_INFO"]) == ("/account", "/")
    assert tenant_of(first.client) == tenant_of(renamed.client) == acme.name
    assert "linked to another account" in successor.text
    assert tenant_of(successor.client) is None
    assert "Private" not in str(list(LinkedIdentity.objects.values()))


def test_an_unverified_email_opens_neither_an_account_nor_an_invitation(acme, provider):
    ok(acme.admin.post("/invitations", json={"email": "sam@acme.com", "role": "admin"}), 201)
    admin = acme.admin.row.user.email

    for email, claims in (
        (admin, {}),
        (admin, {"email_verified": False}),
        (admin, {"email_verified": "false"}),
        ("sam@acme.com", {}),
    ):
        page = come_back(provider, account_at(provider, email, **claims))
        assert "has not verified your email" in page.text
        assert tenant_of(page.client) is None


def test_an_account_at_the_provider_opens_nothing_until_its_email_is_invited(acme, provider):
    subject = account_at(provider, "sam@acme.com", email_verified=True)

    assert "Ask an admin to invite you" in come_back(provider, subject).text
    assert not User.objects.filter(email="sam@acme.com").exists()

    ok(acme.admin.post("/invitations", json={"email": "sam@acme.com", "role": "viewer"}), 201)
    sam = come_back(provider, subject).context["member"]
    assert (sam.tenant.name, sam.role) == (acme.name, "viewer")

    acme.admin.browser().post(f"/settings/members/{sam.id}/remove")
    assert tenant_of(come_back(provider, subject).client) is None


def test_the_provider_does_not_stand_in_for_the_second_factor(acme, provider):
    phone = add_second_factor(acme.viewer.browser())
    subject = account_at(provider, acme.viewer.row.user.email, email_verified=True)

    browser = come_back(provider, subject).client
    assert tenant_of(browser) is None
    browser.post("/sign-in/code", {"code": phone.recovery_codes[0]})

    assert tenant_of(browser) == acme.name


def test_a_person_links_an_account_that_has_no_verified_email_but_an_admin_cannot(acme, provider):
    subject = account_at(provider, "whoever@else.example")
    page = acme.admin.browser().post(f"/settings/members/{acme.reviewer.row.id}/link")
    assert follow(link_in(page.text)).post("/account/sso").status_code == 403

    come_back(provider, subject, follow(acme.viewer.sign_in_url), "/account/sso")
    taken = come_back(provider, subject, follow(acme.admin.sign_in_url), "/account/sso")

    assert "linked to someone else" in taken.text
    assert come_back(provider, subject).context["member"].handle == "vic"


def test_an_answer_counts_once_and_only_in_the_browser_that_asked(acme, provider):
    subject = account_at(provider, acme.viewer.row.user.email, email_verified=True)
    asker, other = new_browser(), new_browser()
    address = leave(asker)
    back = provider.post(address, data={"sub": subject}).headers["Location"]
    assert parse_qs(urlsplit(address).query)["code_challenge_method"] == ["S256"]

    assert "Start again" in other.get(back, follow=True).text
    asker.get(back)
    assert (tenant_of(asker), tenant_of(other)) == (acme.name, None)
    asker.post("/sign-out")
    asker.get(back)
    assert tenant_of(asker) is None


def test_each_failure_ends_on_the_sign_in_page_with_its_cause(
    acme, provider, settings, closed_port, caplog
):
    browser = new_browser()
    denied = provider.post(leave(browser), data={"action": "deny"}).headers["Location"]
    assert "did not sign you in" in browser.get(denied, follow=True).text

    settings.SAYSO_OIDC_CLIENT_SECRET = "not the secret"
    assert "refused Sayso" in come_back(provider, account_at(provider, "sam@acme.com")).text
    assert "invalid_client" in caplog.text
    assert "not the secret" not in caplog.text

    settings.SAYSO_OIDC_ISSUER = f"http://127.0.0.1:{closed_port}"
    assert "could not be reached" in browser.post("/sign-in/sso", follow=True).text


def test_unfinished_sign_ins_are_limited_and_soon_forgotten(acme, provider, monkeypatch, settings):
    monkeypatch.setattr(sign_in_attempts, "TRIES_PER_ADDRESS", 2)
    subject = account_at(provider, acme.viewer.row.user.email, email_verified=True)
    for _ in range(3):
        cookie = come_back(provider, subject).client.cookies[settings.SESSION_COOKIE_NAME]
        assert cookie["max-age"] == settings.SESSION_COOKIE_AGE
    before = Session.objects.count()

    pages = [new_browser().post("/sign-in/sso", follow=True) for _ in range(3)]

    assert ["Too many unfinished sign-ins" in page.text for page in pages] == [False, False, True]
    assert pages[0].cookies[settings.SESSION_COOKIE_NAME]["max-age"] == 3600
    assert Session.objects.count() == before + 2


REQUIRED = {"single_sign_on_required": True}


def require(team, provider):
    """Returns the admin's account at the provider."""
    subject = account_at(provider, team.admin.row.user.email, email_verified=True)
    come_back(provider, subject)
    assert ok(team.admin.patch("/settings", json=REQUIRED))["single_sign_on_required"]
    return subject


def with_a_password(member):
    member.row.user.set_password(PASSWORD)
    member.row.user.save()
    return member.row.user.email


def test_it_cannot_be_required_before_it_has_let_an_admin_in(acme, provider, settings):
    come_back(provider, account_at(provider, acme.reviewer.row.user.email, email_verified=True))
    assert "First sign in" in refused(acme.admin.patch("/settings", json=REQUIRED), 422)["detail"]

    settings.SAYSO_OIDC_ISSUER = ""
    assert "no provider" in refused(acme.admin.patch("/settings", json=REQUIRED), 422)["detail"]


def test_once_it_is_required_no_other_way_opens_the_tenant(acme, provider):
    email = with_a_password(acme.reviewer)
    earlier = with_password(email)
    to_link = f"/settings/members/{acme.reviewer.row.id}/link"
    link = link_in(acme.admin.browser().post(to_link).text)
    invited = ok(
        acme.admin.post("/invitations", json={"email": "sam@acme.com", "role": "viewer"}), 201
    )
    assert tenant_of(earlier) == acme.name

    admin = come_back(provider, require(acme, provider)).client

    for browser in (earlier, with_password(email), follow(link), follow(invited["link"])):
        assert tenant_of(browser) is None
        assert f"{acme.name} requires single sign-on" in browser.get("/", follow=True).text
    for each in (email, "sam@acme.com"):
        page = come_back(provider, account_at(provider, each, email_verified=True))
        assert tenant_of(page.client) == acme.name
    assert "only a link from the server’s operator" in admin.post(to_link, follow=True).text
    assert "required single sign-on" in admin.get("/settings/audit").text


def test_a_password_still_opens_another_tenant_but_leads_no_further(acme, globex, provider):
    email = acme.admin.row.user.email
    grant(globex.name, email, "viewer")
    subject = require(acme, provider)
    browser = with_password(with_a_password(acme.admin))
    assert tenant_of(browser) == globex.name

    assert "needs a sign-in link" in browser.post("/account/sso", follow=True).text
    asked = browser.post(f"/switch/{acme.admin.row.id}", follow=True)
    assert f"{acme.name} requires single sign-on" in asked.text
    assert tenant_of(browser) == globex.name

    come_back(provider, subject, browser)
    assert tenant_of(browser) == acme.name


def test_the_operators_link_gets_back_in_for_an_hour(acme, provider, settings):
    require(acme, provider)
    email = with_a_password(acme.admin)
    settings.SAYSO_OIDC_ISSUER = ""
    assert tenant_of(with_password(email)) is None

    browser = follow(grant(acme.name, email, "admin")["sign_in_url"])

    with later(minutes=61):
        assert tenant_of(browser) is None
    assert "Single sign-on is required" in browser.get("/settings/members").text
    browser.post("/settings/single-sign-on", {"required": "no"})
    assert tenant_of(with_password(email)) == acme.name
