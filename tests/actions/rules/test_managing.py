"""Writing rules through the API, and pausing."""

from tests.support.panels import panel, press, words
from tests.support.rules import SMALL, add_rule, claim, refund, when
from tests.support.team import ok, refused


def test_a_rule_that_could_not_work_is_refused_at_the_field_at_fault(shop):
    for pointer, terms in [
        ("/effect", {"effect": "approve"}),
        ("/kind", {"kind": "*"}),
        ("/kind", {"kind": "refnud"}),
        ("/agent", {"agent": "ada"}),
        ("/sample", {"sample": 10}),
        ("/sample", {"sample": "0.1"}),
        ("/max_per_day", {"max_per_day": 0}),
        ("/max_per_day", {"effect": "deny", "max_per_day": 5}),
        ("/source", {"effect": "deny", "source": "crm"}),
        ("/assignee", {"effect": "assign"}),
        ("/reviewers", {"effect": "require_two", "reviewers": ["ada", "@Ada"]}),
        ("/reviewers/1", {"effect": "require_two", "reviewers": ["ada", shop.viewer.handle]}),
        ("/when/0/op", {"when": when("/amount", "lt", 5)}),
        ("/when/0/field", {"when": when("amount", "lte", 5)}),
        ("/when/0/field", {"kind": "note", "when": SMALL}),
        ("/when/0/value", {"when": when("/amount", "lte", "5")}),
        ("/when/0/value", {"when": when("/amount", "eq", True)}),
        ("/when/0/value", {"when": when("/currency", "eq", "usd")}),
        ("/when/0/value", {"when": when("/currency", "in", [])}),
        ("/when/0/value", {"when": when("/to", "domain_in", ["*.acme.com"])}),
    ]:
        body = {"effect": "auto_confirm", "kind": "refund"} | terms
        assert refused(shop.admin.post("/rules", json=body), 422)["errors"][0]["pointer"] == pointer
    assert ok(shop.admin.get("/rules"))["results"] == []


def test_every_change_is_audited_and_each_version_outlives_the_rule(shop):
    rule = add_rule(shop, agent=shop.agent.handle, when=SMALL, max_per_day=5, sample=0.1)
    url = f"/rules/{rule['id']}"

    assert ok(shop.admin.patch(url, json={"max_per_day": 5})) == rule
    ok(shop.admin.patch(url, json={"max_per_day": None, "version": 1}))
    refused(shop.admin.patch(url, json={"agent": None, "version": 1}), 409, "stale_version")
    ok(shop.admin.delete(url))

    refused(shop.admin.get(url), 404)
    start = "Auto-confirm refund from sales-agent when amount is at most 100"
    assert [each["description"] for each in ok(shop.admin.get(f"{url}/versions"))["results"]] == [
        f"{start}, up to 5 a day, and show 10% to a person.",
        f"{start}, and show 10% to a person.",
    ]
    events = ok(shop.admin.get("/events"))["results"]
    assert [(each["type"], each["actor"]) for each in events if each["subject"] == rule["id"]] == [
        (f"rule.{did}", "ada") for did in ("added", "changed", "removed")
    ]


def test_a_name_belongs_to_one_rule_until_that_is_removed(shop):
    small = add_rule(shop, name=" Small  refunds", when=SMALL)
    unnamed = [add_rule(shop, "require_two", kind) for kind in ("refund", "refund", "*")]
    again = {"name": "small refunds", "effect": "deny"}
    other = f"/rules/{unnamed[0]['id']}"

    assert [each["name"] for each in (small, *unnamed)] == [
        "Small refunds",
        "require-two-refund",
        "require-two-refund-2",
        "require-two-all",
    ]
    assert refused(shop.admin.post("/rules", json=again), 409, "name_taken")["rule"] == small["id"]
    refused(shop.admin.patch(other, json=again), 409, "name_taken")
    assert ok(shop.admin.patch(other, json={"name": None})) == unnamed[0]
    ok(shop.admin.delete(f"/rules/{small['id']}"))
    assert ok(shop.admin.patch(other, json=again))["name"] == "small refunds"


def test_a_page_promises_no_start_while_everything_is_paused(local):
    local.set(undo_window="10m", paused=True)
    action = local.agent.propose()

    assert "Execution is paused. It is due" in press(local.admin, "confirm", action)["HX-Trigger"]
    said = panel(local.admin, action)
    assert "It waits until an admin resumes execution." in said
    assert "It runs" not in said


def test_pausing_an_agent_or_a_kind_holds_only_theirs_and_loses_nothing(shop):
    other = shop.member("other-agent", "agent")
    shop.add_kind("tool")
    mine, theirs = shop.admin.confirm(refund(shop)), shop.admin.confirm(other.propose("tool"))
    of_agent = ok(shop.admin.post("/pauses", json={"agent": "sales-agent"}), 201)
    browser = shop.admin.browser()
    browser.post("/settings/pauses", {"kind": "refund"})

    assert "sales-agent is paused" in refused(claim(shop, mine), 409, "held")["detail"]
    ok(other.command("claim", theirs, claim_key="a-random-claim-key-of-theirs"))
    assert "paused for sales-agent, refund" in words(shop.viewer.browser().get("/")).replace(
        " ,", ","
    )
    ok(shop.admin.delete(f"/pauses/{of_agent['id']}"))
    assert "refund is paused" in refused(claim(shop, mine), 409, "held")["detail"]
    [of_kind] = ok(shop.viewer.get("/pauses"))["results"]
    browser.post("/settings/pauses", {"end": of_kind["id"]})
    browser.post("/settings/pauses", {"everything": "pause"})
    refused(claim(shop, mine), 409, "paused")
    browser.post("/settings/pauses", {"everything": "resume"})

    assert ok(claim(shop, mine))["confirmations"] == mine["confirmations"]
    for body in ({}, {"agent": "sales-agent", "kind": "note"}, {"kind": "no"}, {"agent": "ada"}):
        refused(shop.admin.post("/pauses", json=body), 422)
