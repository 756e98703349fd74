"""Registering an app, and connecting a mailbox by consent."""

from datetime import timedelta

import pytest

from connections.email.addresses import parse_sender, sender_from
from connections.models import Connection
from tenants.scoping import in_tenant
from tests.alerts.conftest import own_mail  # noqa: F401
from tests.alerts.test_email import listen
from tests.connections.email.conftest import HOME
from tests.support.forms import Form
from tests.support.mail_providers import SECRET
from tests.support.team import EMAIL, ok, refused

pytestmark = pytest.mark.filterwarnings("ignore:Requiring AUTH", "ignore:Session.login_data")


@pytest.fixture
def desk(clock, with_smtp, google):
    return with_smtp(google)


def test_the_page_guides_an_admin_and_names_the_usual_mistakes(local, settings):
    browser, guid = local.admin.browser(), "00001111-aaaa-2222-bbbb-3333cccc4444"
    assert "Ask an admin to register" in local.reviewer.browser().get(HOME).text
    assert "Register a Microsoft app" in browser.get(HOME).text
    page = browser.get("/settings/connections/new/microsoft_app")
    assert f"{settings.SAYSO_URL}/settings/mailbox/callback" in page.text
    form = Form(browser, page, "tenant_id")

    wrong = form.send(client_id="Sayso", tenant_id="common", client_secret=guid)
    for advice in ("Application (client) ID from", "or your domain", "This is the Secret ID"):
        assert advice in wrong.text
    Form(browser, wrong, "tenant_id").send(
        client_id=f" {guid} ", tenant_id="acme.com", client_secret="Abc8Q~x"
    )

    [app] = ok(local.admin.get("/connections"))["results"]
    assert app["config"] == {"client_id": guid, "tenant_id": "acme.com", "protocol": "graph"}
    page = local.reviewer.browser().get(HOME).text
    assert "Connect with Microsoft" in page
    assert "Connect with Google" not in page


def test_an_apps_test_tells_a_wrong_secret(desk_at, google, graph):
    for provider in (google, graph):
        desk = desk_at(provider)
        assert desk.test(desk.app)["ok"]
        provider.secret = "another"
        assert not desk.test(desk.app)["ok"]


def test_a_reviewer_connects_her_mailbox_and_it_sends_as_the_address_vouched_for(desk):
    assert "dana@example.com is connected." in desk.connect()

    assert desk.mailbox["owner"] == desk.dana.handle
    sender = '"Reyes, Dana" <dana@example.com>'
    assert desk.mailbox["config"] == {"from": sender, "provider": "google"}
    assert desk.test(desk.mailbox)["ok"]
    sent = desk.send()
    assert (sent["status"], sent["result"]["sent_copy"]) == ("executed", "kept_by_provider")
    assert [(each.sender, each.message["From"]) for each in desk.smtp.mails] == [
        ("dana@example.com", sender)
    ]


def test_microsoft_can_send_over_smtp_and_says_when_that_is_switched_off(with_smtp, graph):
    desk = with_smtp(graph, protocol="smtp")

    async def switched_off(server, session, envelope, address, options):
        return "550 5.7.139 SmtpClientAuthentication is disabled for the Tenant."

    desk.smtp.handle_MAIL = switched_off
    assert "set the Microsoft app to use Microsoft Graph" in desk.connect()
    del desk.smtp.handle_MAIL
    desk.connect()
    assert desk.send()["status"] == "executed"

    desk.change(desk.app, config=desk.app["config"] | {"protocol": "graph"})
    desk.send()
    desk.reconnect()
    desk.send()
    assert (len(desk.smtp.mails), len(graph.mails)) == (2, 1)


def test_a_consent_that_falls_short_stores_nothing(desk, google, monkeypatch):
    faults = [
        ("signed_in", None, "did not grant access"),
        ("unticked", {"https://mail.google.com/"}, "gave no access to your mail"),
        ("gives_refresh_token", lambda *_: False, "with no refresh token"),
        ("claims", {"email_verified": False}, "names no mailbox"),
        ("claims", {"aud": "another-app"}, "did not say who signed in"),
        ("claims", {"email": "ceo@example.com"}, "The mailbox was not connected."),
    ]
    for name, value, message in faults:
        with monkeypatch.context() as patched:
            patched.setattr(google, name, value)
            assert message in desk.connect()
    assert desk.mailboxes == []


def test_a_mailbox_that_cannot_be_read_still_sends(desk):
    desk.imap.shut = True

    shown = desk.connect()

    assert "Broken read access" in shown
    assert "can send, but Sayso cannot read its replies." in shown
    assert desk.send()["status"] == "executed"
    for person, page in (desk.dana, HOME), (desk.team.admin, "/settings/connections"):
        assert f'<a href="{page}">See why</a>' in person.browser().get("/").text
    assert "See why" not in desk.team.reviewer.browser().get("/").text

    desk.imap.shut = False
    assert "See why" not in desk.reconnect()


def test_the_way_back_works_once_and_only_where_it_began(desk):
    browser = desk.dana.browser()
    first, second = (desk.way_back(browser, "connect/google") for _ in range(2))

    assert "began elsewhere" in desk.team.reviewer.browser().get(first, follow=True).text
    assert "is connected." in browser.get(first, follow=True).text
    assert "This sign-in is over" in browser.get(first, follow=True).text
    assert "is connected." in browser.get(second, follow=True).text  # From another tab.
    assert "already connected, as the mailbox of" in desk.connect(desk.team.reviewer)
    assert desk.mailbox["owner"] == desk.dana.handle


def test_an_ended_consent_asks_its_owner_to_reconnect_and_her_mail_waits(
    desk,
    google,
    own_mail,  # noqa: F811
    clock,
):
    desk.connect()
    others = desk.team.reviewer
    listen(desk.dana), listen(others)
    google.revoke()
    clock.shift(timedelta(hours=2))

    waiting = desk.worked(desk.send())
    clock.shift(61)
    desk.background.run("alerts.send")

    assert waiting["status"] == "scheduled"
    assert f"This runs once {desk.dana.handle} reconnects it." in str(waiting)
    [alert] = own_mail.mails
    assert alert.recipients == [desk.dana.row.user.email]
    assert "must be reconnected" in alert.text
    assert HOME in alert.text
    assert "Reconnect it</a>" in desk.dana.browser().get("/").text
    assert "Reconnect it</a>" not in others.browser().get("/").text

    google.signed_in = "private@example.com"
    assert "but this mailbox is dana@example.com" in desk.reconnect()
    assert google.asked[-1]["login_hint"] == "dana@example.com"
    assert desk.worked(waiting)["status"] == "scheduled"
    google.signed_in = "dana@example.com"
    desk.reconnect()
    assert desk.worked(waiting)["status"] == "executed"
    assert len(desk.smtp.mails) == 1


def test_a_new_secret_for_the_app_mends_its_mailboxes_with_no_new_consent(desk, google, clock):
    desk.connect()
    google.secret = "the-next-secret"
    clock.shift(timedelta(hours=2))
    waiting = desk.worked(desk.send())
    assert "This runs once an admin mends it." in str(waiting)
    assert SECRET not in desk.mailbox["broken"]

    desk.change(desk.app, config=google.app(**desk.app["config"], client_secret=google.secret))

    assert desk.worked(waiting)["status"] == "executed"


def test_no_edit_makes_the_consent_send_as_another_address_or_to_another_server(desk):
    desk.connect()
    config, path = desk.mailbox["config"], f"/connections/{desk.mailbox['id']}"
    elsewhere = config | {"smtp": desk.smtp.config()["smtp"]}
    refused(desk.team.admin.patch(path, json={"config": elsewhere}), 422)

    desk.change(desk.mailbox, config=config | {"from": "ceo@example.com"})

    assert desk.send()["status"] == "scheduled"
    assert "Nobody has let Sayso use this mailbox" in desk.mailbox["broken"]
    assert desk.smtp.mails == []


def test_an_admin_reconnects_a_shared_mailbox_and_it_stays_shared(desk, google):
    desk.connect()
    desk.change(desk.mailbox, owner=None)
    google.revoke()
    assert not desk.test(desk.mailbox)["ok"]

    assert "is connected." in desk.reconnect(desk.team.admin, "/settings/connections")

    assert (desk.mailbox["owner"], desk.mailbox["broken"]) == (None, None)


@pytest.mark.parametrize("name", ['Dana "DR" Reyes', "Dana <ceo@acme.com>", "Dana (Sales) \\", ""])
def test_a_name_from_the_provider_stays_a_name(name):
    sender = parse_sender(sender_from(f"{name}\r\n", "dana@example.com"))

    assert (sender.display_name, sender.addr_spec) == (name, "dana@example.com")


def test_only_its_owner_or_an_admin_signs_and_disconnects_a_mailbox(desk):
    desk.connect()
    one, browser = f"{HOME}/{desk.mailbox['id']}", desk.dana.browser()
    for action in ("sender", "reconnect", "disconnect"):
        assert desk.team.reviewer.browser().post(f"{one}/{action}").status_code == 403

    Form(browser, f"{one}/sender", "signature").send(sender_name="Dana Ré", signature="D.\r\nAcme")
    admins = desk.team.admin.browser()
    Form(admins, f"/settings/connections/{desk.mailbox['id']}", "signature").send(name="Dana’s")
    desk.send()

    [mail] = desk.smtp.mails
    assert mail.message["From"] == "Dana Ré <dana@example.com>"
    assert mail.text.endswith("D.\nAcme\n")
    assert desk.mailbox["name"] == "Dana’s"
    Form(browser, HOME, f"{one}/disconnect").send()
    assert desk.mailboxes == []


def test_removing_a_member_disconnects_the_mailbox_that_they_connected(desk, google):
    sam = desk.team.member("sam", "reviewer")
    desk.connect()
    hers = desk.change(desk.mailbox, delegates=[sam.handle])
    google.signed_in = "sam@example.com"
    desk.connect(sam)
    confirmed = sam.confirm(desk.team.agent.propose("send_email", EMAIL))
    admins, dana = desk.team.admin.browser(), f"/settings/members/{desk.dana.row.id}"
    admins.post(f"{dana}/role", {"role": "admin"})
    assert len(desk.mailboxes) == 2

    Form(admins, "/settings/members", f"{dana}/remove").send()

    assert desk.mailbox["name"] == "sam@example.com"
    returned = desk.worked(confirmed)
    assert returned["status"] == "pending_review"
    # It would now go from the default, which is Sam's.
    refused(desk.team.admin.command("confirm", returned, revision=returned["revision"]), 403)
    assert desk.smtp.mails == []
    with in_tenant(desk.team.id):
        assert Connection.objects.get(id=hers["id"]).sealed_state == ""
