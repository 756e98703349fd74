import asyncio
from decimal import Decimal

import httpx
import pytest

from sayso import AsyncSayso, Conflict, Misconfigured, Refused, Sayso, Unreachable
from tests.support.agents import in_background
from tests.support.team import Team, ok

NOTE = {"text": "Call Alex"}


def test_a_proposal_is_sent_back_revised_confirmed_and_recalled(team, client):
    action = client.propose("note", NOTE, rationale="Due.")
    assert client.wait(action, timeout=0.1).status == "pending"
    ok(team.admin.command("request-changes", action.raw, note="Say when."))

    sent_back = client.wait(action)
    revised = client.revise(sent_back, {"text": "Call Alex today"})
    team.admin.confirm(revised.raw, payload={"text": "Call Sam today"})
    done = client.wait(action.id)

    assert (sent_back.note, done.status, done.edited) == ("Say when.", "executed", True)
    assert 'from "Call Alex today" to "Call Sam today"' in str(client.recall(kind="note"))
    with pytest.raises(Conflict):
        client.withdraw(action)


def test_lost_answers_make_nothing_twice_and_no_false_conflict(team, lossy_url, closes):
    client = closes(Sayso(lossy_url, team.agent.token))

    action = client.revise(client.propose("note", NOTE), {"text": "Call Sam"})
    assert client.withdraw(action).status == "withdrawn"

    [stored] = team.admin.actions()
    assert team.admin.moves(stored) == ["proposed", "revised", "withdrawn"]


def test_giving_up_says_whether_a_repeat_could_make_it_twice(team, lossy_url, closed_port, closes):
    for url, is_made in [(f"http://127.0.0.1:{closed_port}", False), (lossy_url, True)]:
        with pytest.raises(Unreachable) as raised:
            closes(Sayso(url, team.agent.token, patience=0)).propose("note", NOTE)

        assert ("may have arrived" in str(raised.value)) == bool(team.admin.actions()) == is_made


def test_a_key_in_any_script_makes_one_action_and_lists_cross_pages(client, monkeypatch):
    monkeypatch.setattr("sayso.calls.LONGEST_PAGE", 2)
    keys = ["更新 1", "更新 1", "b", "c", None, None]
    made = list(dict.fromkeys(client.propose("note", NOTE, key=key).id for key in keys))

    assert len(made) == 5
    assert [each.id for each in client.actions(limit=None)] == made[::-1]
    assert [each.id for each in client.actions(limit=3, status=["pending"])] == made[:1:-1]


def test_numbers_keep_every_digit_there_and_back(team, client):
    client.register("pay", {"type": "object"})
    long = "12345678901234567890.1234567890"
    action = client.propose("pay", {"sum": Decimal(long), "id": 2**53 + 1, "rate": 0.1})

    client.revise(action, action.payload | {"more": 1})

    assert action.payload["rate"] == 0.1
    assert str(action.payload["sum"]) == long
    stored = team.admin.get(f"/actions/{action.id}").text
    assert f'"payload":{{"sum":{long},"id":9007199254740993,"rate":0.1,"more":1}}' in stored
    with pytest.raises(ValueError, match="not a JSON number"):
        client.propose("pay", {"sum": float("nan")})


def test_events_uploads_and_rationales(team, client, tmp_path):
    start = client.events().cursor
    action = client.propose("note", NOTE)
    ok(team.admin.command("request-rationale", action.raw))
    (tmp_path / "Angebot ü.txt").write_bytes(b"\x00\xff")

    feed = client.events(start, wait=5)
    asked = client.get(action)
    answered = client.give_rationale(asked, "Alex asked.")
    file = client.upload(tmp_path / "Angebot ü.txt")

    assert (feed.events[0].type, feed.events[0].subject) == ("action.proposed", action.id)
    assert asked.rationale_wanted_at
    assert (answered.rationale, answered.rationale_wanted_at) == ("Alex asked.", None)
    assert (file.name, file.size) == ("Angebot ü.txt", 2)


def test_the_async_client_works_on_one_event_loop_after_another(team):
    client = AsyncSayso(team.url, team.agent.token)
    action = asyncio.run(client.propose("note", NOTE))
    team.admin.confirm(action.raw)

    assert asyncio.run(client.wait(action)).status == "executed"


def test_faults_name_their_cause(team, client, closed_port, closes):
    with pytest.raises(Refused, match=r"/payload/text.*required"):
        client.propose("note", {})
    with pytest.raises(Refused, match=r"/payload/to.*/payload/subject.*/payload/body"):
        client.propose("send_email", {})
    with pytest.raises(Refused, match=r"no such|nothing at"):
        client.get("../kinds?x")
    with pytest.raises(Unreachable, match=str(closed_port)):
        closes(Sayso(f"127.0.0.1:{closed_port}", "token", patience=0.2)).me()
    for url, token, cause in [
        ("", "t", "SAYSO_URL"),
        ("ftp://x", "t", "web"),
        (team.url, "é", "Copy"),
    ]:
        with pytest.raises(Misconfigured, match=cause):
            Sayso(url, token)
    assert closes(Sayso(f" {team.url}/api/v1/ ", f"{team.agent.token}\r\n")).me().role == "agent"


def test_a_wait_outlasts_a_restart(own_stack, closes):
    stack = own_stack()
    team = closes(Team(stack))
    client = closes(Sayso(team.url, team.agent.token, patience=0))
    action = client.propose("note", NOTE)
    waiting = in_background(client.wait, action)
    team.admin.read(action.raw, wait=0.3)

    stack.web.kill()
    with pytest.raises(httpx.TransportError):
        team.admin.read(action.raw)
    stack.web.start()
    team.admin.confirm(action.raw)

    assert waiting.result(60).status == "executed"
