"""A reviewer reads HubSpot's names for a deal's ids."""

import re

from django.utils.html import strip_tags

from actions.review import snapshots
from tenants.scoping import in_tenant
from tests.support.receiver import Answer
from tests.support.team import ok

DEAL = {"name": "Acme", "stage": "Qualified"}
MOVE = {"name": "A small deal", "from_stage": "Qualified", "stage": "Won"}


def read_names(team):
    with in_tenant(team.id):
        while snapshots.read_next(team.id):
            pass


def names_in(response):
    found = re.findall(r'data-part="(\w+_id:\d+)">(.*?)</span>', response.text, re.DOTALL)
    return {part: strip_tags(html).strip() for part, html in found}


def names(team, action):
    return names_in(team.reviewer.browser().get(f"/actions/{action['id']}/panel"))


def test_a_new_deal_names_its_contact_company_and_owner_to_people_only(sales, hubspot):
    hubspot.records = {
        "contacts/1": {"firstname": "Mara", "lastname": "<b>", "email": "mara@acme.com"},
        "companies/2": {"name": "Acme Ltd"},
        "owners/3": {"firstName": "", "lastName": "Okafor", "email": "sam@us.example"},
    }
    ids = {"contact_id": "1", "company_id": "2", "owner_id": "3"}
    action = sales.agent.propose("create_deal", DEAL | ids)

    read_names(sales)

    form = {"version": action["version"], "revision": 1, "zone": "UTC"}
    live = sales.reviewer.browser().post(f"/actions/{action['id']}/look", form)
    assert names(sales, action) == {
        "contact_id:1": "Mara &lt;b&gt; · mara@acme.com",
        "company_id:2": "Acme Ltd",
        "owner_id:3": "Okafor · sam@us.example",
    }
    assert names_in(live) == names(sales, action)
    assert "Mara" not in str(sales.agent.read(action))
    assert sales.agent.read(action)["version"] == action["version"]


def test_a_moved_deal_has_hubspots_name_and_never_that_of_an_earlier_id(sales, hubspot):
    deal = hubspot.add_deal("The largest deal")
    action = sales.agent.propose("advance_deal", MOVE | {"deal_id": deal})
    read_names(sales)
    assert names(sales, action) == {f"deal_id:{deal}": "The largest deal"}

    sales.agent.edit(action, payload=MOVE | {"deal_id": "5"})

    assert names(sales, action) == {"deal_id:5": ""}
    read_names(sales)
    assert names(sales, action) == {"deal_id:5": "Not in HubSpot"}


def test_a_bulk_shows_the_names_of_deals_and_the_labels_of_stages(sales, hubspot):
    moves = {hubspot.add_deal("Birch pilot"): "Demo booked", "5": "Contract sent"}
    items = [{"payload": MOVE | {"deal_id": deal, "stage": to}} for deal, to in moves.items()]
    bulk = ok(sales.agent.post("/bulks", json={"kind": "advance_deal", "items": items}), 201)
    browser, path = sales.reviewer.browser(), f"/bulks/{bulk['id']}/panel"
    assert "Deal 5: not read" in browser.get(path).text

    read_names(sales)

    table = browser.get(path).text
    for text in "Deal 9001: Birch pilot", "Deal 5: not found", "Qualified", "Demo booked":
        assert text in table
    assert "presentationscheduled" not in table


def test_a_name_that_cannot_be_read_says_why_and_stops_nothing(sales, hubspot):
    hubspot.records, hubspot.forbidden = {"companies/2": {"name": "Acme Ltd"}}, ["contacts"]
    action = sales.agent.propose("create_deal", DEAL | {"contact_id": "1", "company_id": "2"})
    read_names(sales)
    hubspot.answers.append(Answer(502))
    unlucky = sales.agent.propose("create_deal", DEAL | {"owner_id": "3"})
    read_names(sales)

    assert names(sales, action) == {
        "contact_id:1": "No name. The connection’s key may not read it.",
        "company_id:2": "Acme Ltd",
    }
    assert "502" in names(sales, unlucky)["owner_id:3"]
    sales.reviewer.confirm(action)
    assert sales.run(action)["status"] == "executed"
