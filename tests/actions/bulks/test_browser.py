"""Reviewing a bulk in a browser."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import PHONE, chip, item, opened, press
from tests.support.bulks import notes, propose_bulk, read, statuses
from tests.support.receiver import Answer


def line(page, action):
    return page.locator(f".line[data-id={action['id']}]")


def button(scope, name):
    return scope.get_by_role("button", name=name, exact=True)


@pytest.mark.both_modes
def test_one_item_is_edited_one_dropped_and_one_refused_and_then_retried(team, receiver, browse):
    team.add_kind("credit", url=receiver.url)
    payloads = [{"account": f"A-{n}", "amount": 10, "note": "Outage"} for n in range(1, 11)]
    bulk = propose_bulk(team.agent, "credit", payloads, summary="Credit for the outage")
    items = bulk["items"]
    receiver.answers = [Answer()] * 3 + [Answer(400, {"error": "account is locked"})]
    page = browse(team.reviewer)
    expect(page.locator(".item")).to_have_count(1)
    shown = opened(page, bulk)
    expect(shown.locator(".shared dd")).to_have_text(["10", "Outage"])
    expect(shown.locator("[data-label=Account]")).to_have_text([f"A-{n}" for n in range(1, 11)])

    press(shown, "Item 2")
    line(page, items[1]).get_by_label("Amount").fill("25")
    expect(button(shown, "Confirm all 10")).to_be_hidden()
    press(shown, "Item 7")
    expect(page.get_by_text("Save or drop your edits")).to_be_visible()
    press(shown, "Save edits")
    expect(shown.locator("[data-label=Amount]")).to_have_text(["10", "25", *["10"] * 8])

    shown.get_by_label("Tick item 3 to drop it").check()
    shown.get_by_label("Reason for dropping").fill("Already credited")
    press(shown, "Drop 1 item")
    effect = "posts this to 127.0.0.1, for each of 9 items"
    expect(shown.locator(".effect")).to_contain_text(effect, use_inner_text=True)
    press(shown, "Confirm 9")

    expect(shown.locator(".progress")).to_contain_text("8 executed · 1 discarded · 1 failed")
    expect(line(page, items[4])).to_contain_text("account is locked")
    expect(chip(page, bulk)).to_have_text("1 failed")
    press(shown, "Retry 1 failed")
    expect(shown.locator(".line .chip")).to_have_text(
        ["Executed"] * 2 + ["Discarded"] + ["Executed"] * 7
    )

    sent = [call.json["data"]["payload"] for call in receiver.calls]
    assert sent == [payloads[0], payloads[1] | {"amount": 25}, *payloads[3:], payloads[4]]
    assert team.agent.read(items[2])["discard_reason"] == "Already credited"


def test_a_live_update_never_adds_to_what_is_confirmed(team, browse):
    first = team.agent.propose(run="monday")
    page = browse(team.reviewer)
    opened(page, first)
    second, third = (team.agent.propose("note", {"text": text}, run="monday") for text in "BC")
    bulk = {"id": second["bulk"]}
    expect(chip(page, bulk)).to_have_text("3 pending")
    expect(item(page, first).locator(".panel")).to_be_visible()
    shown = opened(page, bulk)
    expect(item(page, first)).to_have_count(0)
    expect(button(shown, "Confirm all 3")).to_be_visible()

    team.agent.propose("note", {"text": "Latecomer"}, run="monday")
    team.agent.edit(third, payload={"text": "Swapped"})

    expect(shown.get_by_role("status")).to_contain_text("1 item has changed. 1 more item is not")
    expect(shown).not_to_contain_text("Swapped")
    press(shown, "Confirm 2")
    expect(shown.locator(".progress")).to_contain_text("2 executed")
    assert statuses(read(team.agent, bulk))[2:] == ["pending_review", "pending"]
    expect(shown.locator(".line")).to_have_count(3)

    press(shown, "Show")
    expect(shown.locator(".changes")).to_contain_text("Swapped")
    expect(shown.locator(".line").last).to_contain_text("Latecomer")
    press(shown, "Confirm 2")
    expect(shown.locator(".progress")).to_contain_text("4 of 4 finished")


def test_a_bulk_is_edited_once_for_all_has_items_split_off_and_is_sent_back(team, browse):
    payloads = [
        {"text": f"Hi {name},\n\nIt is on Monday.\nBye"} for name in ("Al", "Bo", "Cy", "Di")
    ]
    bulk = propose_bulk(team.agent, "note", payloads)
    items, page, other = bulk["items"], browse(team.reviewer), browse(team.admin)
    shown, watched = opened(page, bulk), opened(other, bulk)

    shown.get_by_label("Tick item 1").check()
    press(shown, "Split off 1 item")
    expect(item(page, items[0])).to_be_visible()
    expect(watched.locator(".line")).to_have_count(3)

    press(shown, "Edit all…")
    ending = shown.get_by_label("Text, below each item’s own lines")
    ending.fill("\nIt is on Tuesday.\nBye")
    expect(button(shown, "Confirm all 3")).to_be_hidden()
    team.admin.edit(items[3], payload={"text": "Something else"})
    press(shown, "Save for 3 items")
    expect(shown.locator(".bulk-editor [role=alert]")).to_contain_text("because of item 3")
    expect(ending).to_have_value("\nIt is on Tuesday.\nBye")
    press(shown, "Save for 2 items")
    expect(line(page, items[1])).to_contain_text("Edited")

    press(shown, "Request changes…")
    shown.get_by_label("Note for the agent").fill("Shorter")
    press(shown, "Send back 2")
    expect(page.get_by_text("Sent 2 items back")).to_be_visible()
    assert [
        (each["payload"]["text"], each["status"]) for each in read(team.agent, bulk)["items"]
    ] == [
        ("Hi Bo,\n\nIt is on Tuesday.\nBye", "changes_requested"),
        ("Hi Cy,\n\nIt is on Tuesday.\nBye", "changes_requested"),
        ("Something else", "pending"),
    ]


def test_on_a_phone_a_bulk_is_confirmed_undone_and_split(team, browse):
    team.set(undo_window="5m")
    bulk = notes(team.agent, 30)
    page = browse(team.reviewer, **PHONE)
    shown = opened(page, bulk)
    expect(button(shown, "Confirm all 30")).to_be_in_viewport()
    expect(shown.locator(".effect")).to_be_in_viewport()
    assert page.evaluate("document.documentElement.scrollWidth") == 390

    press(shown, "Confirm all 30")
    press(page.locator(".toast"), "Undo")
    expect(button(shown, "Confirm all 30")).to_be_enabled()
    press(shown, "Split…")
    press(shown, "Split into single actions")

    expect(item(page, bulk)).to_have_count(0)
    expect(page.locator(".item[data-status=pending_review]")).to_have_count(30)
