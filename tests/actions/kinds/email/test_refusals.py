"""What a server's refusals, and a link that fails, make of a mail and of its mailbox."""

import asyncio
import socket
import socketserver
import threading
import time
from contextlib import suppress
from datetime import timedelta

import pytest
from aiosmtpd.smtp import AuthResult

from actions.execution.worker import execute_due
from connections.email import smtp
from connections.email.mailbox import Mailbox
from connections.failures import TryLater
from tests.support.at_once import at_once
from tests.support.mail import MailServer
from tests.support.team import EMAIL, ok

pytestmark = pytest.mark.filterwarnings("ignore:Requiring AUTH", "ignore:Session.login_data")


@pytest.fixture
def team(local, mail_server, settings):
    settings.SAYSO_RETRY_DELAYS = [timedelta(minutes=1)]
    local.mailbox = f"/connections/{local.connect('email', mail_server.config())['id']}"
    return local


def run(team, *actions):
    for _ in range(3):  # A turn may end before the work does.
        execute_due(team.id)
    return [team.agent.read(action) for action in actions]


def confirmed(team, **changes):
    return team.confirmed("send_email", EMAIL | changes)


@pytest.mark.parametrize(
    "answer", ["451 Greylisted", "452 4.2.2 Over quota", "450 4.2.1 Slow down"]
)
def test_a_passing_refusal_of_one_recipient_delays_the_mail_for_all(
    team, mail_server, time_machine, answer
):
    mail_server.refusals["alex@acme.com"] = answer

    [waiting] = run(team, confirmed(team, cc=["lee@acme.com"]))

    assert (waiting["status"], mail_server.mails) == ("scheduled", [])
    assert f"alex@acme.com: {answer}" in waiting["error"]["message"]
    mail_server.refusals.clear()
    time_machine.move_to(time.time() + 61)
    assert run(team, waiting)[0]["result"]["refused"] == []
    assert [mail.recipients for mail in mail_server.mails] == [["alex@acme.com", "lee@acme.com"]]


@pytest.mark.parametrize(
    ("taken", "answer"),
    [(100, "452 No more"), (3, "452 4.5.3 Not so many"), (3, "550 Too many recipients")],
)
def test_a_mail_with_too_many_recipients_goes_to_nobody(team, mail_server, taken, answer):
    mail_server.refusals["lee@acme.com"] = answer
    to = [f"{number}@acme.com" for number in range(taken)]

    [failed] = run(team, confirmed(team, to=to, cc=["lee@acme.com"]))

    assert (failed["status"], mail_server.mails) == ("failed", [])
    assert f"it has {taken + 1}, and 127.0.0.1 takes {taken}." in failed["error"]["message"]


@pytest.mark.parametrize(
    "answer",
    [
        "550 5.4.5 Daily user sending limit exceeded.",
        "554 5.2.0 STOREDRV.Submission.Exception:SubmissionQuotaExceededException; Failed",
        "550 5.7.233 Your tenant has exceeded its limit for external recipients",
        "550 5.4.6 Mail rate exceeded limit",
        "454 Throttling failure: Daily message quota exceeded",
        "550 Domain example.com has exceeded the max emails per hour (200/200) allowed",
        "432 4.3.2 Concurrent connections limit exceeded",
    ],
)
def test_a_mailbox_over_its_limit_waits_and_its_mail_keeps_its_place(
    team, mail_server, time_machine, answer
):
    mail_server.answers = [answer] * 2  # More often than the mail has retries.
    mails = [confirmed(team, subject=subject) for subject in ("First", "Second")]

    for tries in (1, 2):
        for waiting in run(team, *mails):
            assert (waiting["status"], answer in waiting["waits_for"]) == ("scheduled", True)
        assert len(mail_server.turned_away) == tries
        time_machine.move_to(time.time() + 3601)

    assert [each["status"] for each in run(team, *mails)] == ["executed"] * 2
    assert [mail.message["Subject"] for mail in mail_server.mails] == ["First", "Second"]


def test_a_quota_that_ends_between_two_recipients_bounces_neither(team, mail_server):
    mail_server.refusals["lee@acme.com"] = "550 5.4.5 Daily user sending limit exceeded."

    [waiting] = run(team, confirmed(team, cc=["lee@acme.com"]))

    assert (waiting["status"], mail_server.mails) == ("scheduled", [])

    assert "lee@" not in waiting["waits_for"]  # Other agents' mail shows the same words.


@pytest.mark.parametrize(
    "answer",
    [
        "552 5.2.2 The recipient's mailbox is over quota",
        "552 5.3.4 Message size exceeds the sending limit",
        "550 5.2.121 Recipient's per-hour message limit exceeded",
    ],
)
def test_a_limit_of_one_mail_or_recipient_stops_no_other_mail(team, mail_server, answer):
    mail_server.answers = [answer]

    ended = run(team, confirmed(team), confirmed(team))

    assert [each["status"] for each in ended] == ["failed", "executed"]


@pytest.mark.parametrize(
    ("stage", "answer"),
    [
        ("AUTH", "550 5.7.30 Basic authentication is not supported for Client Submission"),
        ("DATA", "550 5.7.30 Basic authentication is not supported for Client Submission"),
        ("DATA", "554 5.2.252 SendAsDenied; dana@example.com not allowed to send as x@example.com"),
        ("DATA", "554 5.2.2 mailbox full; QuotaExceeded.MapiExceptionShutoffQuotaExceeded"),
        ("RCPT", "530 5.7.0 Authentication required"),
        ("RCPT", "553 5.7.1 Sender address rejected: not owned by user dana"),
    ],
)
def test_a_refusal_of_the_account_breaks_the_mailbox_and_its_mail_waits(
    local, closes, stage, answer
):
    signed_in = AuthResult(success=stage != "AUTH", handled=False, message=answer)
    server = closes(MailServer(authenticator=lambda *_: signed_in, auth_require_tls=False))
    server.answers = [answer]
    server.refusals = {"alex@acme.com": answer} if stage == "RCPT" else {}
    mailbox = local.connect("email", server.config(username="dana", password="secret"))

    held = run(local, confirmed(local), confirmed(local))

    assert answer in ok(local.admin.get(f"/connections/{mailbox['id']}"))["broken"]
    assert [(each["status"], "is broken" in each["waits_for"]) for each in held] == [
        ("scheduled", True)
    ] * 2


class NarrowLink(socketserver.ThreadingTCPServer):
    """In front of a mail server. It pauses after each piece, and may stop passing them on."""

    daemon_threads = True

    def __init__(self, server, *, pause=0, stall_after=None):
        super().__init__(("127.0.0.1", 0), None)
        self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 32 * 1024)
        self.behind, self.pause, self.stall_after = server.port, pause, stall_after
        self.config = server.config(port=self.server_address[1])
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def finish_request(self, request, client_address):
        with socket.create_connection(("127.0.0.1", self.behind)) as behind:
            threading.Thread(target=self._answer, args=[behind, request], daemon=True).start()
            passed = 0
            while piece := request.recv(16 * 1024):
                behind.sendall(piece)
                passed += len(piece)
                stalls = self.stall_after and passed > self.stall_after
                if self.closing.wait(None if stalls else self.pause):
                    break
            behind.shutdown(socket.SHUT_RDWR)

    def _answer(self, behind, request):
        with suppress(OSError):  # The other thread closes both sockets when it is done.
            while answer := behind.recv(1024):
                request.sendall(answer)

    def close(self):
        self.closing.set()
        self.shutdown()
        self.server_close()


LARGE = b"Subject: Large\r\n\r\n" + (b"x" * 98 + b"\r\n") * 10_000


def test_a_mail_cut_off_before_its_final_dot_is_certainly_not_sent(mail_server, closes, settings):
    settings.SAYSO_SEND_TIMEOUT = timedelta(seconds=1)
    link = closes(NarrowLink(mail_server, stall_after=50_000))

    with pytest.raises(TryLater, match="cut off, so it was not sent"):
        smtp.send(Mailbox(link.config), ["alex@acme.com"], LARGE)

    assert mail_server.mails == []


def test_a_large_mail_gets_longer_than_the_usual_deadline(mail_server, closes, settings):
    settings.SAYSO_SEND_TIMEOUT = timedelta(seconds=2)
    link = closes(NarrowLink(mail_server, pause=0.04))  # At least 2.4 s for the whole.

    smtp.send(Mailbox(link.config), ["alex@acme.com"], LARGE)

    assert [mail.raw for mail in mail_server.mails] == [LARGE]


def test_a_mailbox_sends_no_more_than_three_mails_at_once(other_team, closes):
    class Counts(MailServer):
        now = most = 0

        async def handle_DATA(self, server, session, envelope):  # noqa: N802
            self.now += 1
            self.most = max(self.most, self.now)
            await asyncio.sleep(0.7)
            self.now -= 1
            return await super().handle_DATA(server, session, envelope)

    server = closes(Counts())
    other_team.connect("email", server.config())
    mails = [other_team.agent.propose("send_email") for _ in range(6)]

    at_once([lambda mail=mail: other_team.admin.confirm(mail) for mail in mails])

    for mail in mails:
        other_team.agent.until(mail, "executed")
    assert server.most <= 3
