import json
from contextlib import closing

import pytest

from sayso import Sayso
from sayso.git.address import Address
from sayso.git.bridge.passes import Bridge
from sayso.git.mailbox import Mailbox
from tests.support import messages
from tests.support.command import sayso
from tests.support.git_mailboxes import Agent, git
from tests.support.live import Session
from tests.support.team import EMAIL, ok


@pytest.fixture
def agent(team, repository):
    """It can reach only the repository, and its key is pinned on the server."""
    agent = repository.agent(team.agent.handle, signs=True)
    ok(team.admin.put(f"/keys/{agent.name}", json={"public_key": agent.key.public}))
    return agent


@pytest.fixture
def bridge(team, repository, tmp_path):
    """Makes one pass, as a bridge that has just started."""
    key, tokens = repository.key("bridge"), tmp_path / "tokens"
    tokens.write_text(f"# Agents\r\n{team.agent.token}\r\n", encoding="utf-8-sig")

    def one_pass(home="bridge", **options):
        words = ["bridge", repository.url, "--sign", key.path, "--tokens", tokens, "--once"]
        return sayso(*words, SAYSO_URL=team.url, XDG_STATE_HOME=str(tmp_path / home), **options)

    one_pass.tokens = tokens
    return one_pass


def test_an_agent_with_only_git_gets_a_mail_confirmed_and_sent(
    team, mailbox, repository, agent, bridge
):
    bridge()
    proposed = agent("propose", "send_email", json.dumps(EMAIL), "--rationale", "It is due.")
    assert "Not yet taken up" in agent("show", proposed)
    assert "nobody has seen it" in agent("wait", proposed, "--timeout", "0s", status=9)
    wrong = agent("propose", "send_email", '{"to": []}')
    agent("mail", "send", "ada", "--body", "Please look at the renewal.")
    before = repository.head
    bridge()
    # As if it had died before its push, and lost its disk too.
    git("-C", repository.bare, "update-ref", "refs/heads/main", before)
    bridge("new-disk")

    [action] = team.admin.actions()
    assert (action["status"], action["agent"]) == ("pending", agent.name)
    assert [each["body"] for each in messages.listed(team.admin)] == ["Please look at the renewal."]
    assert action["url"] in agent("wait", proposed, "--timeout", "0s", status=9)
    assert "Sayso refused this proposal" in agent("wait", wrong, status=1)
    confirm = ["confirm", proposed, "--revision", "1"]
    assert "needs a Sayso server" in agent(*confirm, SAYSO_REVIEWER_TOKEN="any", status=1)

    team.admin.confirm(action, payload=EMAIL | {"subject": "Your plan"})
    team.admin.until(action, "executed")
    bridge("new-disk")

    assert "Done. The reviewer changed your arguments" in agent("wait", proposed)
    assert [each["status"] for each in agent.json("list")] == ["executed"]
    assert "Your plan" in agent("show", proposed)
    assert len(mailbox.mails) == 1
    assert repository.files("proposals") == repository.files("inbox") == []
    settled = repository.head
    bridge("new-disk")
    assert repository.head == settled


def test_mail_crosses_both_ways_and_only_a_signed_receipt_closes_it(
    team, repository, agent, bridge
):
    asked = messages.send(team.admin, team.agent, body="Status?", needs="answer", trigger=True)
    other = messages.send(team.admin, team.agent, body="No hurry.")
    bridge()
    first, second = agent.waiting()
    assert (first["from"], first["body"], first["signed"]) == ("ada", "Status?", True)

    reply = agent("mail", "reply", first["id"], "--body", "Ship?", "--needs", "decision", "--close")
    repository.by_hand({f"inbox/{agent.name}/{second['id']}.md": None})
    bridge()

    assert [messages.read(team.admin, each)["state"] for each in (asked, other)] == [
        "done",
        "waiting",
    ]
    [question] = messages.listed(team.admin)
    assert (question["reply_to"], question["needs"]) == (asked["id"], "decision")
    assert agent("mail", "unanswered", "--ids") == reply
    messages.reply(team.admin, question, "Ship it.")
    bridge()
    [answer] = agent.waiting()
    assert (answer["body"], answer["reply_to"], answer["thread"]) == (
        "Ship it.",
        reply,
        first["id"],
    )
    assert repository.files("inbox") == [f"inbox/{agent.name}/{answer['id']}.md"]

    messages.configure(team.admin, team.member("closed", "agent"), writers=[])
    bridge()
    agent("mail", "send", "closed", "--body", "Hello")
    bridge()
    assert "may not write" in agent.waiting()[-1]["body"]


@pytest.mark.long
def test_an_agent_that_the_bridge_had_listed_can_join_later(team, repository, bridge):
    late, key = team.member("late", "agent"), repository.key("late")
    joining = Agent(repository, "late", key)
    bridge()
    assert "have the bridge act for you" in joining("mail", "register", "Late.", status=1)

    ok(team.admin.put("/keys/late", json={"public_key": key.public}))
    bridge.tokens.write_text(f"{team.agent.token}\n{late.token}\n")
    bridge()
    joining("mail", "register", "Late.")
    joining("propose", "note", '{"text": "Here"}')
    bridge()

    assert [each["agent"] for each in team.admin.actions()] == ["late"]


def test_it_acts_on_nothing_that_the_pinned_key_did_not_sign(team, repository, bridge, caplog):
    impostor = repository.agent(team.agent.handle, signs=True)
    real = repository.key("real")
    ok(team.admin.put(f"/keys/{impostor.name}", json={"public_key": real.public}))
    messages.send(team.admin, team.agent, body="Private")
    bridge()

    assert real.fingerprint in impostor("propose", "note", '{"text": "Hi"}', status=1)
    note = '{"kind": "note", "payload": {"text": "Hi"}}'
    repository.by_hand({"proposals/forged.md": f"from: {impostor.name}\n\n{note}"})
    bridge()

    assert team.admin.actions() == impostor.waiting() == []
    assert "has not registered with its pinned key" in caplog.text
    bridge.tokens.write_text(team.admin.token)
    assert "belongs to a person" in bridge(status=1)
    bridge.tokens.write_text(f"{team.agent.token}\n\n{team.agent.token[:-1]}\n")
    assert "tokens, line 3: This token is unknown" in bridge(status=1)
    stranger = ["bridge", repository.url, "--sign", repository.key("stranger").path, "--once"]
    own = {"SAYSO_URL": team.url, "XDG_STATE_HOME": str(repository.folder / "stranger")}
    assert "Give it with --sign" in sayso(*stranger, **own, SAYSO_TOKEN=team.agent.token, status=1)


def test_a_prompt_crosses_as_a_run_which_fails_if_the_agent_hands_it_back(
    team, repository, agent, bridge, monkeypatch
):
    run = ok(team.admin.post("/runs/start", json={"agent": agent.name, "prompt": "Go."}), 201)
    bridge()
    repository.by_hand({f"inbox/{agent.name}/forged.md": "from: eve\nwake: yes\nrun: mine\n\nGo."})
    for variable, value in agent.environment.items():
        monkeypatch.setenv(variable, value)
    with Sayso() as client:
        prompt, forged = client.wakes.pending()
        assert (prompt.run, forged.run) == (run["key"], None)
        client.mail.hand_back(client.mail.take(prompt.id, wake=True))
    bridge()

    assert ok(team.admin.get(f"/runs/{run['id']}"))["state"] == "failed"
    assert prompt.id in [each["id"] for each in agent.waiting()]


@pytest.mark.long
def test_no_secret_comes_back_and_a_filtered_wake_reaches_its_sender(
    team, repository, agent, bridge, monkeypatch
):
    secret = {"type": "object", "properties": {"password": {"type": "string", "x-secret": True}}}
    team.add_kind("sign_in", secret)
    thanks = messages.send(team.admin, team.agent, body="Thanks", trigger=True)
    bridge()
    proposed = agent("propose", "sign_in", '{"password": "guess"}')
    for variable, value in agent.environment.items():
        monkeypatch.setenv(variable, value)
    with Sayso() as client:
        client.wakes.filter(*client.wakes.pending(), reason="Only thanks")
    bridge()

    [action] = team.admin.actions()
    team.admin.confirm(action, payload={"password": "hunter2"})
    team.admin.until(action, "scheduled")
    bridge()

    told = agent.json("show", proposed)
    assert (told["status"], told["edited"]) == ("scheduled", True)
    assert "hunter2" not in git("-C", repository.bare, "log", "--patch")
    assert messages.statuses(messages.read(team.admin, thanks)) == {agent.name: "filtered"}
    repository.by_hand({f"proposals/{proposed}.md": None})
    assert "no outcome will come" in agent("wait", proposed, "--timeout", "0s", status=1)


@pytest.mark.long
def test_a_revoked_agent_is_dropped_and_the_others_go_on(
    team, repository, agent, tmp_path, monkeypatch, caplog
):
    leaving = team.member("leaving", "agent")
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "bridge"))
    clone = Mailbox(Address.of(repository.url), "bridge", str(repository.key("running").path))
    with Sayso(team.url, leaving.token) as first, Sayso(team.url, team.agent.token) as second:
        running = Bridge(clone, {"leaving": first, agent.name: second})
        running.make_pass()
        [token] = [e for e in ok(team.admin.get("/tokens"))["results"] if e["member"] == "leaving"]
        with closing(Session(team.url, team.admin)) as admin:
            admin.post(f"/tokens/{token['id']}/revoke")
        messages.send(team.admin, team.agent, body="Still there?")
        running.make_pass()

    assert "No longer acting for leaving" in caplog.text
    assert [each["body"] for each in agent.waiting()] == ["Still there?"]
