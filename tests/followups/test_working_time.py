"""When a follow-up falls due. The office's clock starts on Monday 4 March 2030, at 09:00 UTC."""

import pytest

from tests.support.letters import reply_to
from tests.support.team import EMAIL, ok, refused


def due(office, action):
    office.beat()
    [watch] = ok(office.admin.get("/watches", params={"action": action["id"]}))["results"]
    return watch["next_step_at"][:16]


def change(office, **body):
    return ok(office.admin.patch(f"/connections/{office.connection['id']}", json=body))


def away(office, text, **fields):
    fields = {"subject": "Automatic reply: Your renewal", "text": text} | fields
    office.deliver(reply_to(office.last_mail, Auto_Submitted="auto-replied", **fields))
    office.a_minute_on()


def test_working_days_follow_the_mailboxs_week_zone_and_holidays(office):
    assert office.team.set(follow_up_after=["3 working days", "14d"])["follow_up_after"] == [
        "3wd",
        "14d",
    ]
    office.on_day(3)
    thursdays = office.send()
    assert due(office, thursdays) == "2030-03-12T09:01"

    assert change(office, holidays=["de-be", "2030-03-11"])["holidays"] == ["2030-03-11", "DE-BE"]
    assert due(office, thursdays) == "2030-03-14T09:01"  # Berlin has 8 March off.
    change(office, holidays=[], time_zone="America/New_York")
    assert due(office, thursdays) == "2030-03-12T08:01"  # Its clocks go forward on the Sunday.
    change(office, time_zone="Pacific/Honolulu")
    assert due(office, thursdays) == "2030-03-12T09:01"  # From Wednesday night to Monday night.
    week = {"start": "00:00", "end": "00:00", "days": ["sun", "mon", "tue", "wed", "thu"]}
    change(office, time_zone=None, hours=week)
    assert due(office, thursdays) == "2030-03-12T09:01"


def test_a_step_in_working_days_that_is_overdue_waits_out_the_weekend(office):
    action = office.send(fields={"follow_up_after": ["4wd"]})
    office.on_day(6)
    assert (office.suggestions(), due(office, action)) == ([], "2030-03-11T09:00")
    office.on_day(7)
    assert [each["summary"] for each in office.suggestions()] == ["Follow-up 1 of 1: Your renewal"]


@pytest.mark.parametrize(
    "bad", [["0wd"], ["5wd", "7d"], ["soon"], ["9999wd"], "3wd", ["1m"], ["3d", "73h"]]
)
def test_a_proposals_cadence_is_checked(local, bad):
    body = {"kind": "send_email", "payload": EMAIL, "follow_up_after": bad}
    problem = refused(local.agent.post("/actions", json=body), 422)
    assert problem["errors"][0]["pointer"] == "/follow_up_after"


def test_a_proposals_cadence_may_be_as_quick_as_the_tenants(local):
    local.set(follow_up_after=["1h", "2d"])
    typed = ["1 hour", "3 business days", "2 Weeks"]
    mail = local.agent.propose("send_email", follow_up_after=typed)
    assert mail["follow_up_after"] == ["1h", "3wd", "14d"]
    assert local.agent.propose("send_email", follow_up_after=[])["follow_up_after"] == []

    body = {"kind": "send_email", "payload": EMAIL, "follow_up_after": ["59m"]}
    assert "at least 1h" in refused(local.agent.post("/actions", json=body), 422)["detail"]


def test_a_bulk_shows_its_cadence(local):
    items = [{"payload": EMAIL | {"to": [f"{name}@acme.org"]}} for name in "ab"]
    body = {"kind": "send_email", "items": items, "follow_up_after": ["3wd", "14d"]}
    bulk = ok(local.agent.post("/bulks", json=body), 201)
    panel = local.admin.browser().get(f"/bulks/{bulk['id']}/panel").text
    assert "After 3 working days, 14 days" in panel


def test_sending_hours_skip_holidays(office):
    change(office, hours={"start": "08:00", "end": "17:00"}, holidays=["2030-03-04"])
    assert office.send()["due_at"] == "2030-03-05T08:00:00Z"


def test_an_out_of_office_moves_the_next_step_past_the_return(office):
    action = office.send(cc=["boss@acme.com"])
    away(office, "I am out of the office until 29 March.", sender="boss@acme.com")
    assert due(office, action) == "2030-03-07T09:00"

    office.on_day(3)
    [early] = office.suggestions()
    away(office, "I am out of the office, and back on Friday, March 22nd.")
    assert office.agent.read(early)["status"] == "withdrawn"
    assert due(office, action) == "2030-03-25T09:00"

    office.on_day(21)
    [first] = office.suggestions(status="pending")
    assert first["summary"].startswith("Follow-up 1 of 3")
