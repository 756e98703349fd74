"""A reply is reviewed beside what the mailbox says that it answers."""

import json

import pytest
from imapclient import IMAPClient
from imapclient.response_parser import parse_fetch_response

from tests.connections.test_llm import ModelServer, completion
from tests.support.letters import letter
from tests.support.mcp_clients import call_tool
from tests.support.rules import add_rule, state
from tests.support.team import EMAIL, ok, refused

ASKED = "<asked@acme.com>"
REPLY = EMAIL | {"subject": "Re: Seats", "in_reply_to": ASKED}


@pytest.fixture
def office(office):
    """Alex has asked about seats, in answer to an offer."""
    office.imap.create("Sent")
    offer = letter("dana@example.com", "Seats", "Our offer", To="alex@acme.com", Message_ID="<o@x>")
    office.deliver(offer.as_bytes(), "Sent")
    office.clock.shift(60)
    text = "Can we have <b>forty</b> seats?\n\n> Our offer"
    asked = letter(subject="Re: Seats", text=text, Message_ID=ASKED, In_Reply_To="<o@x>")
    office.deliver(asked.as_bytes())
    office.deliver(letter("val@acme.com", "Other", "Not for this thread").as_bytes())
    office.clock.shift(60)
    return office


def propose(office, **changes):
    action = office.agent.propose("send_email", REPLY | changes)
    office.beat("actions.read_snapshots")
    return action


def page(office, action, person=None):
    return (person or office.admin).browser().get(f"/actions/{action['id']}").text


def change(office, client=None, **body):
    return (client or office.admin).patch(f"/connections/{office.connection['id']}", json=body)


def answer(office, text, **fields):
    office.clock.shift(60)
    office.deliver(letter(text=text, References=f"<o@x> {ASKED}", **fields).as_bytes())


def test_the_panel_shows_the_thread_and_the_reply_goes_out(office):
    action = propose(office)

    shown = page(office, action)
    assert "Can we have &lt;b&gt;forty&lt;/b&gt; seats?" in shown
    assert "1 earlier mail" in shown
    assert "Not for this thread" not in shown
    assert "recipients differ" not in shown
    assert "forty" not in str(office.agent.read(action)) + str(office.agent.history(action))

    answer(office, "I am away.", Auto_Submitted="auto-replied")
    assert office.confirm(action)["status"] == "executed"


@pytest.mark.parametrize("gives_its_id", [True, False])
def test_gmail_is_asked_for_its_own_thread(office, monkeypatch, gives_its_id):
    fetch, search, has = IMAPClient.fetch, IMAPClient.search, IMAPClient.has_capability
    thread_id = 1266894439832287888

    def gmails_fetch(self, uids, parts):
        if parts != ["X-GM-THRID"]:
            return fetch(self, uids, [part for part in parts if part != "X-GM-LABELS"])
        asked_for = [b"1 (X-GM-THRID %d UID %d)" % (thread_id, *uids)] if gives_its_id else []
        return parse_fetch_response([*asked_for, rb"9 (UID 9999 FLAGS (\Seen))"])

    def gmails_search(self, criteria):
        by_thread = criteria == ["X-GM-THRID", thread_id]
        return search(self, ["SUBJECT", "Seats"] if by_thread else criteria)

    monkeypatch.setattr(IMAPClient, "fetch", gmails_fetch)
    monkeypatch.setattr(IMAPClient, "search", gmails_search)
    monkeypatch.setattr(IMAPClient, "has_capability", lambda c, n: n == "X-GM-EXT-1" or has(c, n))
    office.deliver(letter(subject="Re: Seats", text="Only Gmail threads this").as_bytes())

    shown = page(office, propose(office))

    assert "1 earlier mail" in shown
    assert ("Only Gmail threads this" in shown) == gives_its_id
    assert "Not for this thread" not in shown


def test_it_warns_of_other_recipients_and_of_a_mail_that_is_not_there(office):
    answer(office, "Add me", sender="eve@evil.example")
    shown = page(office, propose(office, to=["eve@evil.example"]))
    assert "Not on the mail that this answers: <bdi>eve@evil.example" in shown
    assert "Left out: <bdi>alex@acme.com" in shown

    assert "says it answers is not in" in page(office, propose(office, in_reply_to="made@up"))


@pytest.mark.parametrize("read_first", [True, False])
def test_a_reply_since_the_proposal_holds_it_once(office, read_first):
    action = propose(office) if read_first else office.agent.propose("send_email", REPLY)
    answer(office, "Make that fifty.")
    office.beat("actions.read_snapshots")

    held = office.confirm(action)
    assert state(held) == ("pending_review", "last_check")
    assert "a reply has come in since" in held["waits_for"]
    assert office.smtp.mails == []
    assert "Make that fifty." in page(office, action).partition('<article class="new">')[2]
    assert office.confirm(held)["status"] == "executed"


def test_a_rule_does_not_send_past_a_warning(office):
    add_rule(office.team, kind="send_email")
    strange, plain = propose(office, cc=["eve@evil.example"]), propose(office)
    office.beat()

    assert state(office.agent.read(strange)) == ("pending_review", "last_check")
    assert office.agent.read(plain)["status"] == "executed"


def test_an_agent_cannot_revise_its_way_past_a_new_reply(office):
    add_rule(office.team, kind="send_email")
    action = propose(office)
    answer(office, "Make that fifty.")
    office.beat()
    office.agent.edit(action, payload=REPLY | {"body": "Forty it is."})
    office.beat("actions.read_snapshots", "actions.sweep")

    assert (office.agent.read(action)["status"], office.smtp.mails) == ("pending_review", [])


def test_a_bulk_warns_of_each_items_thread(office):
    items = [{"payload": REPLY | {"to": [to]}} for to in ("alex@acme.com", "eve@evil.example")]
    bulk = ok(office.agent.post("/bulks", json={"kind": "send_email", "items": items}), 201)
    office.beat("actions.read_snapshots")

    assert "Recipients differ" in office.admin.browser().get(f"/bulks/{bulk['id']}/panel").text


def test_the_model_drafts_from_the_thread_but_takes_no_link_from_it(office, closes):
    answer(office, "Or fifty? See https://evil.example/pay")
    office.clock.shift(5)
    server = closes(ModelServer())
    office.team.connect("llm", {"url": f"{server.url}/v1", "model": "small-1"})
    server.answers = [completion("Forty or fifty?"), completion("See https://evil.example/pay")]
    office.confirm(propose(office))

    office.on_day(4)
    [first] = office.suggestions()
    assert office.confirm(first)["payload"]["body"] == "Forty or fifty?"
    office.on_day(8)
    assert "I’m checking in" in office.suggestions()[-1]["payload"]["body"]
    material = server.calls[-1].json["messages"][1]["content"]
    assert "Can we have <b>forty</b>" in material
    assert "Forty or fifty?" in material


def test_a_thread_that_cannot_be_read_needs_a_person_who_was_told(office):
    action = propose(office)
    office.reconnect(password="wrong")

    held = office.confirm(office.agent.read(action))
    assert "its thread could not be read" in held["waits_for"]
    assert "Sayso could not read the thread" in page(office, action)
    assert office.confirm(held)["status"] == "executed"


def test_an_owners_thread_is_not_for_the_whole_team(office):
    rita = office.team.reviewer
    ok(change(office, owner=rita.handle))
    action = propose(office)

    assert "forty" in page(office, action, rita)
    assert "forty" not in page(office, action)


def test_a_request_to_stop_in_the_thread_takes_one_press(office):
    answer(office, "Please stop emailing me.")
    action = propose(office)
    rita, path = office.team.reviewer.browser(), f"/actions/{action['id']}/do-not-contact"
    assert path in page(office, action)

    form = {"version": 1, "revision": 1, "zone": "UTC", "payload.json": json.dumps(REPLY)}
    assert "On the do-not-contact list" in rita.post(path, form).text
    assert path not in page(office, action)


def test_an_agent_finds_the_latest_thread_only_with_leave(office):
    def search(address):
        return office.agent.post("/email-threads/search", json={"address": address})

    rita = office.team.reviewer
    ok(change(office, owner=rita.handle))
    refused(search("alex@acme.com"), 403, "search_not_allowed")
    ok(change(office, rita, allow_search=True))
    answer(office, "Between us", sender="dana@example.com", To="boss@example.com")

    found = ok(search("Alex@Acme.com"))
    assert found["external"] is True
    assert [(each["class"], each["from"], each["text"]) for each in found["mails"]] == [
        ("own", "dana@example.com", "Our offer"),
        ("reply", "alex@acme.com", "Can we have <b>forty</b> seats?"),
    ]
    threading = {"in_reply_to": ASKED, "references": ["<o@x>", ASKED]}
    assert found["reply"] == {"to": ["alex@acme.com"], "cc": [], "subject": "Re: Seats"} | threading
    assert ok(search("al@acme.com"))["mails"] == []  # A server also finds val@acme.com.
    refused(search("dana@example.com"), 422)
    refused(search('alex" OR ALL'), 422)
    assert "looked up a thread" in office.admin.browser().get("/settings/audit").text

    office.reconnect(password="wrong")
    refused(search("alex@acme.com"), 424, "mailbox_unreadable")


def test_a_model_answers_a_thread_and_drafts_its_follow_up_with_the_tools(office):
    def use(name, **arguments):
        return call_tool(office.agent, name, "toolsets=email", **arguments)["structuredContent"]

    ok(change(office, allow_search=True))
    [mailbox] = use("list_connections")["connections"]
    payload = use("latest_thread", address="alex@acme.com")["reply"] | {"body": "Forty it is."}
    asked = use("email_from", connection=mailbox["name"], payload=payload, follow_up_after=["1d"])
    office.confirm(office.agent.read(asked))

    [planned] = use("planned_follow_ups")["results"]
    assert [each["external"] for each in planned["thread"]] == [True, True, False]
    use("draft_follow_up", watch=planned["watch"], body="Shall I book the forty?")
    office.on_day(2)
    assert [each["payload"]["body"] for each in office.suggestions()] == ["Shall I book the forty?"]
