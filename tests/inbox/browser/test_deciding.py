import re

import pytest
from playwright.sync_api import expect

from tests.support.browser import chip, item, opened, press
from tests.support.receiver import Answer
from tests.support.team import EMAIL, ok, refused


@pytest.mark.both_modes
def test_a_discarded_action_leaves_every_queue_and_stays_in_history(team, browse):
    action = team.agent.propose()
    rita, ada = browse(team.reviewer), browse(team.admin)

    press(opened(rita, action), "Discard…")
    rita.keyboard.type("Already called")
    press(item(rita, action), "Discard")

    for page in (rita, ada):
        expect(page.get_by_text("All clear")).to_be_visible()
        expect(item(page, action)).to_have_count(0)
    assert team.agent.read(action)["discard_reason"] == "Already called"
    ada.get_by_role("link", name="History").click()
    expect(opened(ada, action)).to_contain_text("Discarded by rita: Already called")


def test_an_open_action_stays_in_place_and_says_who_decided(team, browse):
    action = team.agent.propose()
    page = browse(team.reviewer)
    panel = opened(page, action)
    top = panel.bounding_box()["y"]

    newer = team.agent.propose()
    team.admin.command("discard", action)

    expect(panel).to_contain_text("Discarded by ada")
    expect(item(page, newer)).to_have_count(1)
    assert abs(panel.bounding_box()["y"] - top) < 2


def test_the_next_action_opens_and_a_double_click_does_not_decide_it(team, browse):
    second, first = team.agent.propose(), team.agent.propose()
    page = browse(team.reviewer)

    opened(page, first).get_by_role("button", name="Confirm").dblclick(delay=60)

    expect(item(page, second).locator(".panel")).to_be_visible()
    expect(chip(page, first)).to_have_text("Executed")
    assert team.agent.read(second)["status"] == "pending"


@pytest.mark.both_modes
def test_a_confirmation_can_be_undone_from_the_toast_and_from_the_action(team, browse):
    team.set(undo_window="10m")
    action = team.agent.propose()
    page = browse(team.reviewer)

    press(opened(page, action), "Confirm")
    press(page.locator(".toast"), "Undo")
    expect(chip(page, action)).to_have_text("Needs another look")

    press(item(page, action), "Confirm")
    expect(chip(page, action)).to_contain_text("Scheduled in")
    press(opened(page, action), "Undo")
    expect(item(page, action)).to_contain_text("Its confirmation was undone")


def test_a_failure_stays_in_the_queue_until_it_is_retried(team, receiver, browse):
    team.add_kind("refund", url=receiver.url)
    receiver.answers = [Answer(404, b"No such order")]
    action = team.reviewer.confirm(team.agent.propose("refund"))
    page = browse(team.reviewer)
    expect(chip(page, action)).to_have_text("Failed")

    expect(opened(page, action)).to_contain_text("No such order")
    press(item(page, action), "Retry")

    expect(chip(page, action)).to_have_text("Executed")
    assert len(receiver.calls) == 2


def test_an_unknown_outcome_is_resolved_by_a_person(team, receiver, browse):
    team.add_kind("refund", url=receiver.url)
    receiver.answers = [Answer(500), Answer(500)]
    actions = [team.reviewer.confirm(team.agent.propose("refund")) for _ in range(2)]
    page = browse(team.reviewer)

    for action, found, status in zip(
        actions, ["It happened", "It did not happen"], ["Executed", "Failed"], strict=True
    ):
        expect(chip(page, action)).to_have_text("Outcome unknown")
        press(opened(page, action), found)
        expect(chip(page, action)).to_have_text(status)
    assert len(receiver.calls) == 2


def test_confirming_with_no_mailbox_says_what_to_connect(team, browse):
    action = team.agent.propose("send_email")
    panel = opened(browse(team.reviewer), action)

    press(panel, "Confirm")

    expect(panel.get_by_role("alert")).to_contain_text("must connect a mailbox")
    assert team.agent.read(action)["status"] == "pending"


def test_a_viewer_reads_and_has_nothing_to_press(team, browse):
    action = team.agent.propose()
    panel = opened(browse(team.viewer), action)

    expect(panel.get_by_label("Text")).not_to_be_editable()
    expect(panel.get_by_role("button")).to_have_count(0)


def test_the_history_page_shows_the_edit_word_by_word_and_stays_live(team, mailbox, browse):
    action = team.agent.propose("send_email")
    page = browse(team.viewer)
    page.goto(action["url"])

    team.reviewer.confirm(action, payload=EMAIL | {"body": EMAIL["body"].replace("Fri", "Mon")})

    comparison = page.locator("#story > section > .diff")
    expect(comparison.locator("del")).to_have_text(["Friday"])
    expect(comparison.locator("ins")).to_have_text(["Monday"])
    expect(page.locator(".timeline b")).to_have_text(
        ["sales-agent", "rita", "rita", "Sayso", "Sayso"]
    )
    expect(page.locator(".panel")).to_contain_text("Confirmed by rita. Executed")


def test_a_send_is_moved_on_the_reviewers_clock_and_edited_until_it_runs(team, browse):
    action = team.agent.propose()
    page = browse(team.reviewer, timezone_id="Europe/Berlin")
    page.goto(action["url"])
    panel = item(page, action)
    run_at = panel.get_by_label("Run at")

    press(panel, "Tomorrow 9:00")
    expect(run_at).to_have_value(re.compile("T09:00$"))
    run_at.fill("2080-03-31T02:30")
    press(panel, "Confirm")
    expect(panel).to_contain_text("There is no 02:30 on 31 March 2080 in Europe/Berlin")
    run_at.fill("2080-03-31T09:00")
    press(panel, "Confirm")
    expect(panel).to_contain_text("It runs Sun 31 Mar 2080, 09:00 CEST")
    assert team.agent.read(action)["run_at"] == "2080-03-31T07:00:00Z"

    press(panel, "Once confirmed")
    press(panel, "Confirm with edits")
    expect(chip(page, action)).to_have_text("Executed")


def test_changes_are_requested_and_the_revision_is_shown_after_a_reload(team, browse):
    action = team.agent.propose()
    page = browse(team.reviewer)
    press(opened(page, action), "Request changes…")
    page.keyboard.type("Say when")
    press(item(page, action), "Send back")
    assert team.agent.until(action, "changes_requested")["note"] == "Say when"

    team.agent.edit(action, payload={"text": "Call Alex today"})
    page.goto(action["url"])

    expect(page.locator(".changes ins")).to_have_text("today")


def test_a_new_rationale_is_offered_for_a_new_amount_and_not_for_a_typo(team, browse):
    team.add_kind("refund", {"properties": {"amount": {"type": "number", "x-money": "EUR"}}})
    action = team.agent.propose("refund", {"amount": 50, "memo": "Chraged twice"}, rationale="Old")
    page = browse(team.reviewer)
    panel = opened(page, action)
    offer = panel.get_by_role("button", name="re-run rationale")
    ok(team.admin.post(f"/actions/{action['id']}/comments", json={"text": "Seen live"}), 201)
    expect(panel).to_contain_text("Seen live")
    expect(panel.locator(".money")).to_have_text("€50.00")

    panel.get_by_label("Amount", exact=True).fill("5000")
    expect(panel.locator(".money")).to_have_text("€5,000.00")
    expect(offer).to_be_visible()
    panel.get_by_label("Memo", exact=True).fill("Charged twice")
    panel.get_by_label("Amount", exact=True).fill("50")
    expect(offer).to_have_count(0)
    panel.get_by_label("Amount", exact=True).fill("500")
    offer.click()
    expect(panel).to_contain_text("A new rationale was asked for")
    assert team.agent.read(action)["payload"] == {"amount": 500, "memo": "Charged twice"}

    ok(team.agent.command("rationale", action, rationale="Ten orders were hit", revision=2))
    expect(panel).to_contain_text("Ten orders were hit")
    expect(offer).to_have_count(0)
    press(panel, "Confirm")
    team.agent.until(action, "scheduled")


def test_a_colleague_looks_assigns_and_comments_without_disturbing_an_edit(team, browse):
    action = team.agent.propose()
    rita, ada = browse(team.reviewer), browse(team.admin)
    mine = opened(rita, action)
    mine.locator("summary", has_text="Comment").click()
    mine.get_by_label("Comment").fill("Not sent yet")
    mine.get_by_label("Text").fill("Half typ")

    theirs = opened(ada, action)
    theirs.get_by_label("Assignee").select_option("rita")
    theirs.locator("summary", has_text="Comment").click()
    theirs.get_by_label("Comment").fill("Yours, I think")
    press(theirs, "Add comment")

    expect(mine.locator(".comments")).to_contain_text("Yours, I think")
    expect(mine.get_by_label("Assignee")).to_have_value("rita")
    expect(mine).to_contain_text("ada also has this open")
    expect(mine.get_by_text("has changed since you opened it")).to_be_hidden()
    theirs.locator(".row").click()
    expect(mine).not_to_contain_text("also has this open")
    rita.keyboard.type("ed")
    press(mine, "Save edits")
    expect(rita.locator(".toast")).to_have_text("Saved")
    assert team.agent.read(action)["payload"] == {"text": "Half typed"}
    expect(mine.get_by_label("Comment")).to_have_value("Not sent yet")


def test_an_action_that_no_longer_fits_shows_whole_and_runs_only_once_mended(team, browse):
    team.add_kind("refund")
    action = team.confirmed("refund", {"amount": 500, "memo": "Twice"})
    schema = {"properties": {"amount": {"maximum": 100}}, "additionalProperties": False}
    team.add_kind("refund", schema)
    panel = opened(browse(team.reviewer), action)

    expect(panel.get_by_label("Memo", exact=True)).to_have_value("Twice")
    expect(panel.get_by_label("Amount", exact=True)).to_have_attribute("aria-invalid", "true")
    press(panel, "Confirm")
    expect(panel.get_by_role("alert")).to_be_visible()
    refused(team.agent.command("claim", action, claim_key="k"), 409)

    panel.get_by_label("Amount", exact=True).fill("100")
    panel.get_by_label("Memo", exact=True).fill("")
    press(panel, "Confirm")
    assert team.agent.until(action, "scheduled")["payload"] == {"amount": 100}


def test_a_panel_points_out_context_repeats_disguises_and_expiry(team, browse):
    payload = {"text": "Pay\u200b at [acme.com](https://evil.example) or p\u0430ypal.com"}
    ok(team.admin.command("discard", team.agent.propose(payload=payload, target="Acme")))
    page = browse(team.admin)
    page.goto(f"{team.url}/settings/kinds")
    page.get_by_role("link", name="note: No expiry").click()
    page.get_by_label("Expire after").fill("3d")
    press(page, "Save")
    expect(page.get_by_role("link", name="note: Expires after 3d")).to_be_visible()
    context = {"ticket": "https://help.example/t/1"}
    action = team.agent.propose(payload=payload, target="acme", context=context)
    page.goto(team.url)

    panel = opened(page, action)

    expect(panel.locator(".spoofing b")).to_have_text(
        ["Hidden characters", "Misleading link", "Look-alike domain"]
    )
    expect(panel.get_by_role("link", name="help.example/t/1")).to_be_visible()
    expect(panel.locator(".recent")).to_contain_text("Discarded")
    expect(panel).to_contain_text("A repeat.")
    expect(panel.locator("dt", has_text="Expires")).to_be_visible()
