"""What the pages show of a plan that has changed or stopped."""

import json
import re

from tests.support import plans
from tests.support.panels import panel, press, words
from tests.support.plans import step
from tests.support.rules import add_rule
from tests.support.team import ok

LABEL = "the refund’s id, from step 1"
CHIP = f'<span class="marker"><i aria-hidden="true">⟦</i>{LABEL}<i aria-hidden="true">⟧</i></span>'


def refund_and_note(local, text="No. {{ref}}"):
    note = step("note", payload={"text": text}, inputs={"ref": "refund/id"})
    return plans.propose(local.agent, step("refund", "call"), note, step("last"))


def buttons(page):
    """The plan's own, that can be pressed."""
    tags = re.findall("<button [^>]*data-command[^>]*>", page.text)
    return {re.search('data-command="(.*?)"', tag)[1] for tag in tags if " disabled" not in tag}


def plan_panel(member, plan):
    return member.browser().get(f"/bulks/{plan['id']}/panel")


def test_a_diff_and_a_conflict_show_a_marker_as_a_whole_chip(local):
    far = "word " * 9 + "{{ref}}" + " word" * 40  # A shortened diff ends inside this marker.
    note = refund_and_note(local, f"<b>No.</b>{{{{ref}}}} {far}")["steps"][1]
    local.reviewer.edit(note, payload={"text": f"<b>Yes.</b> {far}"})

    mine = {"payload": "", "payload/text": f"<b>Maybe</b> ⟦{LABEL}⟧"}
    stale = press(local.admin, "save", note, mine).text
    history = local.admin.browser().get(f"/actions/{note['id']}").text

    conflict = re.search('(?s)<fieldset class="conflict">.*?</fieldset>', stale)[0]
    assert f"&lt;b&gt;Maybe&lt;/b&gt; {CHIP}" in conflict
    diffs = re.findall('(?s)<table class="diff">.*?</table>', stale + history)
    assert len(diffs) >= 2
    for each in diffs:
        assert CHIP in each
        assert not re.search("[⟦⟧]|{{", each.replace(CHIP, ""))


def test_a_step_that_lacks_its_value_asks_for_an_edit_and_not_for_a_confirmation(local, answers):
    answers(500)
    plan = plans.run(local, plans.confirm(local.admin, refund_and_note(local)))
    refund, note, _ = plan["steps"]

    ok(local.admin.command("resolve", refund, happened=True))

    page = plan_panel(local.admin, plan)
    assert "Stopped at step 2 of 3, which needs an edit." in words(page)
    assert "Sayso has no result from that step. Edit this step to give the value" in words(page)
    assert "confirm" not in buttons(page)
    assert "Each chip is filled in" not in panel(local.admin, note)
    local.admin.edit(note, payload={"text": "No. re_7"})
    assert "confirm" in buttons(plan_panel(local.admin, plan))


def test_a_discarded_step_says_who_discarded_it_and_why(local):
    plan = refund_and_note(local)

    ok(local.reviewer.command("discard", plan["steps"][2], reason="Not needed"))

    assert "Discarded by rita: Not needed" in words(plan_panel(local.admin, plan))


def test_a_page_that_is_behind_on_one_step_cannot_discard_only_the_others(local):
    plan = refund_and_note(local)
    seen = " ".join(f"{each['id']}:1:{each['version']}" for each in plan["steps"])

    def offered():
        return buttons(local.admin.browser().post(f"/bulks/{plan['id']}/standing", {"seen": seen}))

    assert offered() == {"confirm", "discard", "request-changes"}
    local.reviewer.edit(plan["steps"][1], payload={"text": "No number"})
    assert offered() == set()


def test_the_first_of_two_people_is_promised_no_start_and_not_asked_again(local):
    local.set(undo_window="10m")
    add_rule(local, effect="require_two", kind="call")
    plan = refund_and_note(local)
    seen = " ".join(f"{each['id']}:1:{each['version']}" for each in plan["steps"])

    form = {"seen": seen, "covers": seen}
    page = local.reviewer.browser().post(f"/bulks/{plan['id']}/confirm", form)

    assert json.loads(page.headers["HX-Trigger"])["decided"]["undo"] is None
    assert "confirm" not in buttons(page)
    assert f"/actions/{plan['steps'][0]['id']}/undo" not in page.text
    assert "Confirm 1 step" in words(plan_panel(local.admin, plan))


def test_a_step_that_waits_for_another_shows_no_countdown(local):
    local.set(undo_window="10m")
    plan = plans.confirm(local.admin, refund_and_note(local))
    first, second = (
        words(local.admin.browser().get(f"/actions/{each['id']}")) for each in plan["steps"][:2]
    )

    assert "Scheduled in" in first
    assert "Scheduled" in second
    assert "Scheduled in" not in second
