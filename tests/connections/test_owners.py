"""Whose mailbox it is decides who confirms, and an admin decides which agents use it."""

import pytest

from actions.execution import worker
from tests.support import plans
from tests.support.forms import Form
from tests.support.mail import MEETING
from tests.support.rules import add_rule, state
from tests.support.team import EMAIL, ok, refused

CONFIG = {"from": "rita@acme.com", "smtp": {"host": "127.0.0.1", "port": 9, "security": "none"}}


@pytest.fixture
def mailbox(local):
    body = {"type": "email", "name": "Rita", "config": CONFIG, "owner": f"@{local.reviewer.handle}"}
    return ok(local.admin.post("/connections", json=body), 201)


def change(client, connection, **body):
    return client.patch(f"/connections/{connection['id']}", json=body)


def test_a_mistyped_mailbox_is_named_in_the_refusal(local, mailbox):
    body = {"kind": "send_email", "payload": EMAIL, "connection": "Ritta"}

    [error] = refused(local.agent.post("/actions", json=body), 422)["errors"]

    assert error["message"] == "No email connection has the id or the name “Ritta”."


def test_only_the_owner_or_a_delegate_confirms(local, mailbox):
    sam = local.member("sam", "reviewer")
    mail = local.agent.propose("send_email", assignee="ada")
    assert (mailbox["owner"], mail["assignee"]) == ("rita", "rita")

    edit = {"payload": EMAIL | {"subject": "Mine"}}
    for other in (local.admin, sam):
        problem = refused(other.command("confirm", mail, revision=1, **edit), 403, "not_owner")
    assert problem["detail"] == "Only rita can confirm what goes through Rita."
    assert local.agent.read(mail)["revision"] == 1
    page = local.admin.browser().get(f"/actions/{mail['id']}").text
    assert "Only <b>rita</b> can confirm" in page
    assert 'data-command="confirm"' not in page

    ok(change(local.reviewer, mailbox, delegates=["Sam"]))
    assert sam.confirm(mail)["status"] == "scheduled"
    ok(change(local.reviewer, mailbox, delegates=[]))
    assert state(local.agent.read(mail)) == ("pending_review", "confirmer_gone")
    assert local.reviewer.confirm(mail)["status"] == "scheduled"


def test_a_bulk_and_a_selection_are_no_way_round(local, mailbox):
    items = [{"payload": EMAIL | {"to": [f"{name}@acme.org"]}} for name in "ab"]
    bulk = ok(local.agent.post("/bulks", json={"kind": "send_email", "items": items}), 201)
    mails = local.agent.actions()
    body = {"revisions": {each["id"]: 1 for each in mails}}

    problem = refused(local.admin.post(f"/bulks/{bulk['id']}/confirm", json=body), 403, "not_owner")
    assert "because of item 1" in problem["detail"]
    assert "Only rita can confirm" in local.admin.browser().get(f"/bulks/{bulk['id']}/panel").text
    seen = [f"{each['id']}:1:{each['version']}" for each in mails]
    dialog = local.admin.browser().post("/selection/confirm", {"seen": seen})
    assert "Nothing was decided" in dialog.text
    assert {each["status"] for each in local.agent.actions()} == {"pending"}
    ok(local.reviewer.post(f"/bulks/{bulk['id']}/confirm", json=body))


def test_nor_is_a_plan(local, mailbox):
    plan = plans.propose(local.agent, plans.step("log"), plans.step("tell", "send_email", EMAIL))
    revisions = {each["id"]: 1 for each in plan["steps"]}

    refused(plans.command(local.admin, "confirm", plan, revisions=revisions), 403, "not_owner")
    assert {each["status"] for each in local.agent.actions()} == {"pending"}


@pytest.mark.parametrize("who", ["reviewer", "admin"])
def test_only_their_answer_goes_into_the_mail_unseen(local, mailbox, who):
    ask = plans.step("ask", "ask_person", {"question": "What do we say?"})
    payload = EMAIL | {"body": "{{words}}"}
    tell = plans.step("tell", "send_email", payload, inputs={"words": "ask/answer"})
    plan = plans.confirm(local.reviewer, plans.propose(local.agent, ask, tell))

    ok(getattr(local, who).command("answer", plan["steps"][0], revision=1, answer="It is free."))

    mail = local.agent.read(plan["steps"][1])
    assert mail["payload"]["body"] == "It is free."
    assert mail["status"] == ("scheduled" if who == "reviewer" else "pending_review")


def test_a_retry_and_a_meeting_are_no_way_round(local, mailbox, mail_server):
    meeting = local.agent.propose("schedule_meeting", MEETING)
    refused(local.admin.command("confirm", meeting, revision=1), 403, "not_owner")
    ok(change(local.admin, mailbox, config=mail_server.config()))
    mail_server.answers.append("554 No")
    mail = local.reviewer.confirm(local.agent.propose("send_email"))
    worker.execute_due(local.id)

    refused(local.admin.command("retry", mail), 403, "not_owner")
    assert ok(local.reviewer.command("retry", mail))["status"] == "scheduled"


def test_of_two_people_both_must_be_the_owner_or_delegates(local, mailbox):
    add_rule(local, "require_two", "send_email")
    mail = local.reviewer.confirm(local.agent.propose("send_email"))
    refused(local.admin.command("confirm", mail, revision=1), 403, "not_owner")

    ok(change(local.reviewer, mailbox, delegates=["ada"]))
    assert local.admin.confirm(mail)["status"] == "scheduled"
    ok(change(local.reviewer, mailbox, delegates=[]))
    assert state(local.agent.read(mail)) == ("pending_review", "second_person")


def test_removing_a_member_ends_what_they_granted_and_were_granted(local, mailbox):
    sam, agent = local.member("sam", "reviewer"), local.agent
    ok(change(local.admin, mailbox, delegates=["sam", "ada"], agents=[agent.handle]))
    ok(change(local.reviewer, mailbox, allow_rules=True, allow_search=True))

    for member in (sam, agent, local.reviewer):
        local.admin.browser().post(f"/settings/members/{member.row.id}/remove")

    left = ok(local.admin.get(f"/connections/{mailbox['id']}"))
    assert (left["owner"], left["delegates"], left["agents"]) == ("rita", ["ada"], [])
    assert (left["allow_rules"], left["allow_search"]) == (False, False)


def test_a_rule_confirms_only_while_the_owner_agrees(local, mailbox):
    add_rule(local, kind="send_email")
    left = local.agent.propose("send_email")
    assert left["status"] == "pending"
    assert "has not agreed to rules" in left["waits_for"]

    refused(change(local.admin, mailbox, allow_rules=True), 403, "not_owner")
    ok(change(local.reviewer, mailbox, allow_rules=True))
    ruled = local.agent.propose("send_email", EMAIL | {"subject": "Another"})
    assert ruled["status"] == "scheduled"

    assert ok(change(local.admin, mailbox, owner="ada"))["allow_rules"] is False
    assert state(local.agent.read(ruled)) == ("pending_review", "rule_changed")
    assert {each["assignee"] for each in local.agent.actions()} == {"ada"}


def test_a_mail_follows_the_mailbox_that_it_is_moved_to(local, mailbox):
    local.connect("email", CONFIG, "Shared")
    mail = local.agent.propose("send_email", connection="Shared")
    assert mail["assignee"] is None

    refused(local.admin.command("confirm", mail, revision=1, connection="Rita"), 403, "not_owner")
    moved = local.admin.edit(mail, connection="Rita")
    assert moved["assignee"] == "rita"
    assert local.admin.confirm(moved, connection="Shared")["status"] == "scheduled"


def test_an_owner_changes_only_what_is_theirs(local, mailbox):
    other = local.connect("email", CONFIG, "Shared")
    rita = local.reviewer
    assert [each["name"] for each in ok(rita.get("/connections"))["results"]] == ["Rita"]
    for body in ({"owner": None}, {"agents": []}, {"daily_cap": 5}, {"config": CONFIG}):
        refused(change(rita, mailbox, **body), 403)
    refused(change(rita, other, holidays=[]), 403)
    for pointer, body in {
        "/delegates/0": {"delegates": [local.viewer.handle]},
        "/holidays": {"holidays": ["25.12.2030"]},
        "/time_zone": {"time_zone": "Mars"},
    }.items():
        assert refused(change(rita, mailbox, **body), 422)["errors"][0]["pointer"] == pointer
    refused(change(local.admin, other, delegates=["rita"]), 422)


def test_an_agent_lists_and_uses_only_its_own_connections(local, mailbox):
    agent, stranger = local.agent, local.member("other-agent", "agent")
    ok(change(local.admin, mailbox, agents=["other-agent"]))
    body = {"kind": "send_email", "payload": EMAIL}
    refused(agent.post("/actions", json=body), 403, "connection_not_allowed")
    assert stranger.propose("send_email")["assignee"] == "rita"

    shared = local.connect("email", CONFIG, "Shared")
    [listed] = ok(agent.get("/connections"))["results"]
    assert listed["id"] == shared["id"]
    assert "127.0.0.1" not in str(listed)
    mail = agent.propose("send_email")  # The only one that it may use stands in for the default.
    assert mail["assignee"] is None
    moved = agent.patch(f"/actions/{mail['id']}", json={"revision": 1, "connection": "Rita"})
    refused(moved, 403, "connection_not_allowed")
    refused(agent.get(f"/connections/{shared['id']}"), 403)


def test_the_page_saves_what_each_may_set(local, mailbox):
    path, agent = f"/settings/connections/{mailbox['id']}/access", local.agent
    theirs, admins = Form(local.reviewer.browser(), path), Form(local.admin.browser(), path)
    assert "owner" not in theirs.fields
    assert "“24 December 2030” is neither a date" in theirs.send(holidays="24 December 2030").text

    typed = {"delegates": "ada", "allow_rules": "on", "holidays": "2030/12/26 2030-12-25,\r\n"}
    assert theirs.send(**typed, time_zone="Asia/Tokyo").url == "/settings/mailbox"
    assert admins.send(reach="some", agents=agent.handle).status_code == 302  # From a stale tab.

    saved = ok(local.admin.get(f"/connections/{mailbox['id']}"))
    assert (saved["delegates"], saved["agents"]) == (["ada"], [agent.handle])
    assert (saved["allow_rules"], saved["time_zone"]) == (True, "Asia/Tokyo")
    assert saved["holidays"] == ["2030-12-25", "2030-12-26"]
    assert "Delegate: ada" in local.reviewer.browser().get("/settings/mailbox").text
    audit = local.admin.browser().get("/settings/audit").text
    assert "its delegates are ada; rules may confirm for its owner" in audit
