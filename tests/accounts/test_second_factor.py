import io
import json

import pytest
from django.contrib.sessions.models import Session
from django.core.management import CommandError, call_command

from accounts.models import SecondFactor, User
from tests.support.in_process import new_browser
from tests.support.signing_in import (
    PASSWORD,
    Phone,
    add_second_factor,
    follow,
    later,
    link_in,
    mailed_link,
    recovery_codes_on,
    tenant_of,
    with_password,
)
from tests.support.team import ok


@pytest.fixture
def rita(acme):
    """The reviewer, with a password, a second factor and a signed-in browser."""
    rita = acme.reviewer
    rita.email, rita.tab = rita.row.user.email, follow(rita.sign_in_url)
    rita.tab.post("/account", {"new_password": PASSWORD})
    rita.phone = add_second_factor(rita.tab)
    return rita


def give(browser, code):
    return browser.post("/sign-in/code", {"code": code})


def test_no_way_in_skips_the_code(acme, globex, rita, post):
    def by_reset():
        new_browser().post("/sign-in/reset", {"email": rita.email})
        return follow(mailed_link(post))

    def by_admins_link():
        return follow(
            link_in(acme.admin.browser().post(f"/settings/members/{rita.row.id}/link").text)
        )

    def by_invitation():
        ok(globex.admin.post("/invitations", json={"email": rita.email, "role": "viewer"}), 201)
        return follow(mailed_link(post, 2))

    ways = [
        lambda: with_password(rita.email),
        lambda: follow(acme.member("rita", "reviewer").sign_in_url),
        by_admins_link,
        by_reset,
        by_invitation,
    ]
    for way, code in zip(ways, rita.phone.recovery_codes, strict=False):
        browser = way()
        assert tenant_of(browser) is None
        assert "/sign-in?" in browser.post("/account/password", {"new_password": "x" * 12}).url
        assert give(browser, "000000").status_code == 422
        give(browser, code)
        assert tenant_of(browser)


def test_a_code_works_once_however_it_is_spaced(rita):
    code = rita.phone.code(ahead=30)
    for typed in (f" {code[:3]} {code[3:]} ", rita.phone.recovery_codes[0].replace("-", " ")):
        answers = [give(with_password(rita.email), typed).status_code for _ in range(2)]
        assert answers == [302, 422]
    assert "9 recovery codes left" in rita.tab.get("/account").text


def test_five_wrong_codes_lock_it_and_a_right_password_buys_no_more(rita):
    for _ in range(5):
        assert give(with_password(rita.email), "１２３ x").status_code == 422

    assert give(with_password(rita.email), rita.phone.code(ahead=30)).status_code == 429
    with later(minutes=16):
        assert give(with_password(rita.email), rita.phone.code()).status_code == 302


def test_the_first_step_lapses_with_time_or_a_new_password(rita):
    slow, outrun = with_password(rita.email), with_password(rita.email)

    with later(minutes=11):
        assert give(slow, rita.phone.code()).url == "/sign-in"
    rita.tab.post("/account", {"new_password": "another long one"})
    assert give(outrun, rita.phone.recovery_codes[0]).url == "/sign-in"


def test_turning_it_on_takes_a_right_code_and_the_password_and_ends_other_sessions(acme):
    acme.viewer.browser().post("/account", {"new_password": PASSWORD})
    here, elsewhere = (with_password(acme.viewer.row.user.email) for _ in range(2))
    phone = Phone(here.get("/account/second-factor").text)
    assert phone.secret not in str([each.get_decoded() for each in Session.objects.all()])

    with later(hours=1):
        for code, password, status in (
            ("abc", PASSWORD, 422),
            (phone.code(), "wrong", 422),
            (phone.code(), PASSWORD, 200),
        ):
            form = {"code": code, "current_password": password}
            assert here.post("/account/second-factor", form).status_code == status

    assert (tenant_of(here), tenant_of(elsewhere)) == (acme.name, None)
    assert phone.secret not in str(list(SecondFactor.objects.values()))


def test_new_recovery_codes_and_removal_each_take_a_code(acme, rita):
    change, old = "/account/second-factor/change", rita.phone.recovery_codes

    new = recovery_codes_on(rita.tab.post(change, {"code": old[0]}))
    assert rita.tab.post(change, {"code": old[1], "turn_off": ""}).status_code == 422
    assert tenant_of(with_password(rita.email)) is None
    rita.tab.post(change, {"code": new[0], "turn_off": ""})

    assert tenant_of(rita.tab) == tenant_of(with_password(rita.email)) == acme.name


def test_a_tenant_that_requires_one_shows_nothing_until_it_is_set_up(acme, globex):
    admin, required = follow(acme.admin.sign_in_url), {"required": "yes"}
    assert (
        "your own second factor first"
        in admin.post("/settings/second-factor", required, follow=True).text
    )
    add_second_factor(admin)
    action, open_tab = acme.agent.propose(), acme.reviewer.browser()
    visitor = follow(globex.member(acme.reviewer.row.user.email, "viewer").sign_in_url)

    admin.post("/settings/second-factor", required)

    assert tenant_of(visitor) == globex.name
    visitor.post(f"/switch/{acme.reviewer.row.id}")
    for browser in (open_tab, visitor):
        assert browser.get(action["url"]).url == "/account/second-factor"
        assert browser.post("/account/tokens").url == "/account/second-factor"
        assert browser.get("/", headers={"HX-Request": "true"}).status_code == 401
    add_second_factor(visitor)
    assert visitor.get(action["url"]).status_code == 200


def test_an_admin_removes_a_lost_one_unless_it_guards_another_tenant(acme, globex, rita):
    admin, rescue = acme.admin.browser(), f"/settings/members/{rita.row.id}/rescue"
    elsewhere = globex.member(rita.email, "viewer")

    assert "also guards another tenant" in admin.post(rescue, follow=True).text
    assert tenant_of(with_password(rita.email)) is None

    globex.admin.browser().post(f"/settings/members/{elsewhere.row.id}/remove")
    admin.post(rescue)
    assert tenant_of(with_password(rita.email)) == acme.name
    events = ok(acme.admin.get("/events"))["results"]
    assert ("member.second_factor_removed", "ada") in [(e["type"], e["actor"]) for e in events]


def test_a_typo_in_a_reset_makes_neither_a_tenant_nor_an_admin(local, monkeypatch):
    monkeypatch.setattr("config.server.database.prepare", lambda: None)  # It closes the connection.
    reset = "--role=admin", "--reset-sign-in"

    with pytest.raises(CommandError, match=f"There is no tenant acmee. Known: .*{local.name}"):
        call_command("grant", "acmee", local.admin.row.user.email, *reset)
    with pytest.raises(CommandError, match=r"Nobody signs in as daan@acme\.com"):
        call_command("grant", local.name, "Daan@acme.com", *reset)

    assert not User.objects.filter(email="daan@acme.com").exists()


def test_the_operator_rescues_a_locked_out_admin(acme, rita, monkeypatch):
    monkeypatch.setattr("config.server.database.prepare", lambda: None)  # It closes the connection.
    printed = io.StringIO()

    call_command("grant", acme.name, rita.email, "--role=admin", "--reset-sign-in", stdout=printed)

    assert tenant_of(follow(json.loads(printed.getvalue())["sign_in_url"])) == acme.name
    assert tenant_of(rita.tab) is tenant_of(with_password(rita.email)) is None
