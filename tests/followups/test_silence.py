"""What the email loop does while nobody answers."""

from datetime import timedelta

import pytest
from django.utils import timezone

from followups import commands
from tests.support.letters import letter, reply_to
from tests.support.team import EMAIL, ok, refused
from wire.problems import Conflict


def test_silence_brings_three_follow_ups_then_no_reply_which_a_late_reply_corrects(office):
    mail = office.send(cc=["sam@acme.com"], bcc=["crm@example.com"])
    first = office.last_mail
    assert office.outcome(mail) == ("watching", None)

    for number, day in enumerate([3, 7, 14], 1):
        office.on_day(day - 0.01)
        assert office.suggestions(status="pending") == []
        office.on_day(day)
        [suggestion] = office.suggestions(status="pending")
        assert suggestion["summary"] == f"Follow-up {number} of 3: Your renewal"
        assert (suggestion["follows"], suggestion["agent"]) == (mail["id"], "sales-agent")
        assert office.agent.history(suggestion)[0]["actor"] != "sales-agent"
        before = office.last_mail
        assert office.confirm(suggestion)["status"] == "executed"
        assert office.last_mail["In-Reply-To"] == before["Message-ID"]

    assert office.smtp.mails[-1].recipients == ["alex@acme.com", "sam@acme.com"]
    assert office.last_mail["Subject"] == "Re: Your renewal"
    assert office.last_mail["References"].split()[0] == first["Message-ID"]
    assert len({each.text for each in office.smtp.mails}) == 4
    office.on_day(20.9)
    assert office.outcome(mail) == ("watching", None)
    office.on_day(21)
    assert office.outcome(mail) == ("no_reply", False)
    assert [each["outcome"] for each in office.suggestions()] == [None] * 3

    office.on_day(40)
    office.deliver(reply_to(office.last_mail))
    office.a_minute_on()
    assert office.outcome(mail) == ("replied", True)


def test_being_down_from_day_2_to_day_15_brings_one_follow_up_not_three(office):
    mail = office.send()
    office.on_day(2)

    office.on_day(15)

    [suggestion] = office.suggestions()
    office.confirm(suggestion)
    office.on_day(21.9)
    assert (len(office.suggestions()), office.outcome(mail)[0]) == (1, "watching")
    office.on_day(22)
    assert office.outcome(mail)[0] == "no_reply"


def test_one_suggestion_is_open_at_a_time_and_a_discard_leaves_the_later_steps(office):
    mail = office.send()
    office.on_day(3)
    office.on_day(8)
    [first] = office.suggestions()
    revised = {"revision": 1, "payload": first["payload"] | {"body": "Any news?"}}
    ok(office.agent.patch(f"/actions/{first['id']}", json=revised))
    heard = [(each["type"], each["subject"]) for each in ok(office.agent.get("/events"))["results"]]
    assert ("action.proposed", first["id"]) in heard

    ok(office.admin.command("discard", first))

    office.on_day(9)
    assert office.suggestions(status="pending") == []  # Not on the heels of the first.
    office.on_day(10)
    [second] = office.suggestions(status="pending")
    assert second["summary"].startswith("Follow-up 2 of 3")
    office.on_day(21)  # Nobody ever decides on it.
    assert office.outcome(mail)[0] == "no_reply"
    assert office.agent.read(second)["status"] == "withdrawn"


def test_follow_ups_that_fall_due_together_are_one_bulk_which_no_agent_can_join(office):
    for name in ("ann", "bob", "cy"):
        office.send(to=[f"{name}@acme.com"])
        office.clock.shift(600)
    office.on_day(3)
    office.on_day(3.1)

    own = office.agent.propose("send_email", bulk_key=" follow-up loop 2030-03-07")

    [bulk] = {each["bulk"] for each in office.suggestions()}
    assert ok(office.agent.get(f"/bulks/{bulk}"))["counts"] == {"pending": 3}
    assert own["bulk"] is None


def test_a_rule_confirms_a_follow_up_only_by_naming_its_source(office):
    office.send()
    rule = {"kind": "send_email", "effect": "auto_confirm"}
    ok(office.admin.post("/rules", json=rule), 201)
    office.on_day(3)
    office.confirm(office.suggestions(status="pending")[0])

    ok(office.admin.post("/rules", json=rule | {"source": "follow-up loop"}), 201)
    office.on_day(7)
    office.beat()

    assert [each["status"] for each in office.suggestions()] == ["executed", "executed"]


def test_nothing_is_suggested_for_those_who_opted_out_or_must_not_be_contacted(office):
    single = office.send(fields={"follow_up": False})
    body = {"kind": "send_email", "items": [{"payload": EMAIL}], "follow_up": False}
    office.confirm(ok(office.agent.post("/bulks", json=body), 201)["items"][0])
    office.send(to=["lee@beta.example"])
    ok(office.admin.post("/do-not-contact", json={"entry": "beta.example"}), 201)

    office.on_day(15)
    office.on_day(21)

    assert (len(office.smtp.mails), office.suggestions()) == (3, [])
    assert office.outcome(single)[0] == "no_reply"


def test_a_follow_up_is_planned_only_while_its_recipient_may_be_contacted(office):
    def planned():
        office.beat()
        return len(ok(office.agent.get("/follow-ups"))["results"])

    office.send(to=["lee@beta.example"])
    assert planned() == 1
    entry = ok(office.admin.post("/do-not-contact", json={"entry": "beta.example"}), 201)
    assert planned() == 0
    assert office.admin.delete(f"/do-not-contact/{entry['id']}").is_success
    assert planned() == 1


def test_the_owners_own_mail_restarts_the_clock_but_a_draft_or_our_copy_does_not(office):
    mail = office.send()
    sent = office.last_mail
    office.on_day(2)
    own = {"sender": "Dana <dana@example.com>", "To": "alex@acme.com"}
    office.deliver(reply_to(sent, **own), "Sent", r"(\Draft)")
    renamed_by_the_provider = letter(**own, subject=sent["Subject"], References=sent["References"])
    office.deliver(renamed_by_the_provider.as_bytes(), "Sent")
    office.on_day(3)
    [overtaken] = office.suggestions()

    office.deliver(reply_to(sent, **own, **{"Message-ID": "<mine@example.com>"}), "Sent")
    office.on_day(5.9)

    assert [each["status"] for each in office.suggestions()] == ["withdrawn"]
    office.on_day(6)
    [again] = office.suggestions(status="pending")
    assert again["summary"] == overtaken["summary"]
    assert again["payload"]["in_reply_to"] == "<mine@example.com>"
    assert office.timeline(mail).count("own") == 1


def test_an_agents_later_mail_in_the_thread_takes_over_the_follow_ups(office):
    first = office.send(cc=["sam@acme.com"])
    sent = office.last_mail
    office.on_day(1)
    second = office.send(in_reply_to=first["result"]["message_id"])

    office.on_day(5)

    assert [each["follows"] for each in office.suggestions()] == [second["id"]]
    assert office.outcome(first) == ("continued", None)
    ok(office.pipe(reply_to(sent, sender="dana@example.com", To="alex@acme.com")))
    assert [each["status"] for each in office.suggestions()] == ["withdrawn"]
    ok(office.pipe(reply_to(sent, sender="sam@acme.com")))
    assert [office.outcome(each)[0] for each in (first, second)] == ["replied", "replied_elsewhere"]


def test_a_mailbox_with_no_imap_says_so_and_its_silence_is_no_failure(office):
    office.reconnect()
    mail = office.send()

    office.on_day(14)

    [suggestion] = office.suggestions()
    assert "does not read replies" in suggestion["rationale"]
    assert office.confirm(suggestion)["status"] == "executed"
    office.on_day(21)
    assert office.outcome(mail) == ("not_tracked", None)


def test_a_change_of_the_setting_reaches_open_watches(office):
    office.send()
    office.on_day(1)

    assert office.team.set(follow_up_after=["12 hours"])["follow_up_after"] == ["12h"]
    office.beat()

    assert [each["summary"] for each in office.suggestions()] == ["Follow-up 1 of 1: Your renewal"]
    for bad in (["7d", "3d"], ["3d", "72h"], ["3"], [3], "3d", [f"{n}d" for n in range(1, 12)]):
        problem = refused(office.admin.patch("/settings", json={"follow_up_after": bad}), 422)
        assert problem["errors"][0]["pointer"].startswith("/follow_up_after")
    for typed, saved in [
        ("2 days, 1 d", ["12h"]),
        ("2 days 5d and 9D", ["2d", "5d", "9d"]),
        ("", []),
    ]:
        form = {"undo_window": "0s", "time_zone": "UTC", "follow_up_after": typed}
        office.admin.browser().post("/settings", form)
        assert ok(office.admin.get("/settings"))["follow_up_after"] == saved


def test_people_snooze_complete_and_say_that_they_replied_elsewhere(office):
    snoozed, done = office.send(to=["ann@acme.com"]), office.send(to=["bob@acme.com"])
    phoned, also_to_them = office.send(), office.send(subject="Another matter")
    office.on_day(3)

    office.steer(commands.snooze, snoozed, until=timezone.now() + timedelta(days=2))
    office.steer(commands.complete, done)
    office.steer(commands.replied_elsewhere, phoned)

    office.on_day(4.9)
    assert [each["status"] for each in office.suggestions()] == ["withdrawn"] * 4
    assert [office.outcome(each) for each in (done, phoned, also_to_them)] == [
        *(("completed", None), ("replied", True), ("replied_elsewhere", None))
    ]
    office.on_day(5)
    assert [each["follows"] for each in office.suggestions(status="pending")] == [snoozed["id"]]
    with pytest.raises(Conflict, match="already ended as completed"):
        office.steer(commands.complete, done)
