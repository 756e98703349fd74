"""Data that release 1 stored opens whole in today's code, on SQLite and on PostgreSQL."""

import json
import re
import shutil
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import httpx
import pytest
from standardwebhooks import Webhook

from tests.support.databases import dump, load, redis_server
from tests.support.mail import MailServer
from tests.support.programs import Process, free_port, listens
from tests.support.receiver import Receiver
from tests.support.releases import RELEASE_1, unpack
from tests.support.sayso_server import SAYSO_SERVER, clean_environment
from tests.support.team import Client, ok
from tests.support.waiting import eventually

SUBJECT = "Confirmed before the upgrade"

# The script fills every table but these. They are unused, or need Slack, a provider or a network.
LEFT_EMPTY = re.compile(
    r"(account|auth|operations|slack|social|socialaccount)\..*"
    r"|accounts\.SignIn.*|alerts\.Reminder|retention\.Remnant|review\.Look"
)


def run(command, env, cwd=None):
    done = subprocess.run(list(map(str, command)), env=env, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def old_code(tmp_path_factory):
    return unpack(RELEASE_1, tmp_path_factory.mktemp("release-1"))


@pytest.fixture(scope="module", params=["sqlite", "postgresql"])
def old(request, old_code, tmp_path_factory):
    """An installation of release 1 that has been stopped, and its backup."""
    folder = tmp_path_factory.mktemp(request.param)
    postgres = request.getfixturevalue("postgres") if request.param == "postgresql" else None
    env = clean_environment(
        DATABASE_URL=postgres.new_database() if postgres else "",
        SAYSO_DATA_DIR=str(folder / "data"),
        SAYSO_PRIVATE_HOSTS="127.0.0.1",
    )
    old_env = env | {"PYTHONPATH": str(old_code), "DJANGO_SETTINGS_MODULE": "config.settings"}
    # The old code runs in its own folder, since Celery puts the working directory on the path.
    with closing(Receiver()) as receiver, closing(MailServer()) as smtp:
        script = Path(__file__).with_name("fill_release_1.py")
        known = json.loads(
            run([sys.executable, script, receiver.url, smtp.port], old_env, old_code)
        )
        backup = folder / "backup"
        if postgres:
            backup.write_bytes(dump(env["DATABASE_URL"]))
        else:
            run([sys.executable, old_code / "manage.py", "backup", backup], old_env, old_code)
        yield SimpleNamespace(
            **known,
            folder=folder,
            postgres=postgres,
            env=env,
            backup=backup,
            receiver=receiver,
            smtp=smtp,
        )


class Upgraded:
    """Today's code, on a copy of the old installation."""

    def __init__(self, old, folder):
        self.folder, self.port, self._processes = folder, free_port(), []
        self.url = f"http://127.0.0.1:{self.port}"
        shutil.copytree(old.folder / "data", folder / "data")
        self.env = old.env | {"SAYSO_DATA_DIR": str(folder / "data"), "SAYSO_URL": self.url}
        if old.postgres:
            self.env["DATABASE_URL"] = old.postgres.new_database(old.env["DATABASE_URL"])
        self.admin, self.agent = Client(self.url, old.admin), Client(self.url, old.agent)

    def run(self, *words):
        return run([*SAYSO_SERVER, *words], self.env)

    def serve(self, *, executing=True):
        if not executing:  # With Redis, `serve` starts no worker.
            redis, self.env["REDIS_URL"] = redis_server(self.folder)
            self._processes.append(redis)
        command = [
            *SAYSO_SERVER,
            "serve",
            "--port",
            self.port,
            *([] if executing else ["--no-beat"]),
        ]
        log = self.folder / "serve.log"
        self.server = Process(command, log, ready=lambda _: listens(self.port), env=self.env)
        self._processes.append(self.server)
        self.server.start()

    def close(self):
        for process in self._processes:
            process.kill()
        assert "Traceback" not in self.server.output, self.server.output[-6000:]


@pytest.fixture
def new(old, tmp_path, closes):
    old.receiver.calls.clear()
    old.smtp.mails.clear()
    return closes(Upgraded(old, tmp_path))


def lost(was, now, at):
    """Where an answer no longer holds what it held. It may have gained fields."""
    if isinstance(was, dict) and isinstance(now, dict):
        return [
            place
            for key, value in was.items()
            for place in lost(value, now.get(key, "no such field"), f"{at}/{key}")
            # The first two hold the server's address, and the last depends on the time.
            if key not in ("url", "next", "listening")
        ]
    if isinstance(was, list) and isinstance(now, list) and len(was) == len(now):
        return [place for n, each in enumerate(was) for place in lost(each, now[n], f"{at}/{n}")]
    if at.endswith("/summary") and isinstance(now, str):
        now = re.sub("( ·)? …$", "", now)  # A summary that Sayso made now shows where it is cut.
    return [] if was == now else [f"{at}: {was!r:.200} became {now!r:.200}"]


def calls_to(old, path):
    return [call for call in old.receiver.calls if call.path == path]


def mails_sent(old):
    return [mail for mail in old.smtp.mails if mail.message["Subject"] == SUBJECT]


def submit(browser, path, **fields):
    page = browser.get(path)
    hidden = re.findall(r'<input type="hidden" name="([^"]+)" value="([^"]*)"', page.text)
    return browser.post(page.url, data=dict(hidden) | fields)


def test_everything_opens_as_it_was_stored(old, new):
    assert [table for table in old.empty if not LEFT_EMPTY.fullmatch(table)] == []
    new.serve(executing=False)
    assert "Migrating the data." in new.server.output

    for token, answers in old.answers.items():
        with Client(new.url, {"handle": "", "token": token}) as admin:
            found = [lost(was, ok(admin.get(path)), path) for path, was in answers.items()]
        assert not any(found), "\n".join(place for places in found for place in places)
    assert new.run("verify-audit").count(": intact") == 2
    assert len(new.admin.actions(q="confirmed upgrade")) == 1

    options = {"base_url": new.url, "follow_redirects": True, "trust_env": False, "timeout": 60}
    with httpx.Client(cookies={"sayso_session": old.session}, **options) as browser:
        for action in new.admin.actions():
            assert browser.get(action["url"]).url == action["url"]
        for path in ("/", "/follow-ups", "/funnel", "/mail", "/settings/audit"):
            page = browser.get(path)
            assert (page.status_code, page.url.path) == (200, path)
    with httpx.Client(**options) as browser:
        submit(browser, "/sign-in", email=old.person["email"], password=old.person["password"])
        assert submit(browser, "/sign-in/code", code=old.person["recovery_code"]).url.path == "/"


def test_confirmed_work_runs_once(old, new):
    new.serve()

    for action in (old.refund, old.mail):
        new.agent.until(action, "executed")
    claim = ok(new.agent.command("claim", old.deploy, claim_key="a-random-claim-key"))
    ok(new.agent.command("result", old.deploy, attempt=claim["attempt"], ok=True))
    again = new.agent.post("/actions", json=old.refund_proposal, headers={"Idempotency-Key": "k"})
    new.agent.until(new.admin.confirm(old.undecided), "executed")

    assert again.json()["id"] == old.refund["id"]
    verify = Webhook(old.refund_secret).verify
    refunds = [verify(call.body, dict(call.headers)) for call in calls_to(old, "/refund")]
    assert [each["data"]["payload"] for each in refunds] == [
        old.refund_proposal["payload"],
        old.undecided["payload"],
    ]
    [mail] = mails_sent(old)
    assert [file.get_content() for file in mail.message.iter_attachments()] == ["A quote"]
    eventually(lambda: any(old.refund["id"] in c.body.decode() for c in calls_to(old, "/events")))
    assert new.run("verify-audit").count(": intact") == 2


def test_its_backup_is_restored(old, new):
    if old.postgres:
        load(url := old.postgres.new_database(), old.backup)
        new.env["DATABASE_URL"] = url
        new.run("after-restore")
    else:
        shutil.rmtree(new.folder / "data")
        new.run("restore", old.backup)
    new.serve()

    new.agent.until(new.admin.confirm(new.admin.read(old.undecided)), "executed")

    # The backup cannot tell whether this was done after it was taken.
    assert {new.agent.read(each)["status"] for each in (old.refund, old.mail)} == {
        "outcome_unknown"
    }
    assert (len(calls_to(old, "/refund")), mails_sent(old)) == (1, [])
    [file_id] = old.mail["payload"]["attachments"]
    assert new.admin.get(f"/files/{file_id}/content").content == b"A quote"
    assert new.run("verify-audit").count(": intact") == 2
