"""SQLite's plans come from fixed figures, so those of a small database are those of a large one."""

import re
from contextlib import closing
from itertools import pairwise

import pytest
from django.apps import apps
from django.db import connection

from accounts.models import Member
from actions.lifecycle import Status
from actions.models import Action
from connections.models import Connection
from tenants.models import TenantRow
from tenants.scoping import in_tenant
from tests.support import plans
from tests.support.in_process import LocalTeam
from tests.support.rules import add_rule
from tests.support.team import ok

pytestmark = pytest.mark.skipif(connection.vendor != "sqlite", reason="They are SQLite's plans.")

_WALK = re.compile(r"actions_action .*\(tenant_id=\?( AND seq<\?)?\)|SCAN actions_action$")


def plans_for(browser, path):
    def load():
        assert browser.get(path).status_code == 200

    return plans_of(load)


def plans_of(work):
    asked = []

    def note(execute, sql, params, *rest):
        if sql.startswith("SELECT"):
            asked.append((sql, params))
        return execute(sql, params, *rest)

    with connection.execute_wrapper(note):
        work()
    with connection.cursor() as cursor:
        return [
            (sql, row[-1])
            for sql, params in asked
            for row in cursor.execute(f"EXPLAIN QUERY PLAN {sql}", params).fetchall()
        ]


def test_no_daily_page_reads_all_of_history_to_find_a_few_actions(db):
    with closing(LocalTeam()) as team:
        action = team.agent.propose(target="alex@acme.com")
        ok(team.admin.command("discard", team.agent.propose(target="alex@acme.com"), reason="No"))
        browser = team.admin.browser()

        for path in ("/", action["url"], "/history?target=alex@acme.com", "/?q=alex"):
            walks = [sql for sql, step in plans_for(browser, path) if _WALK.search(step)]
            # With no other condition, a walk ends at its limit.
            assert [sql for sql in walks if "= %s ORDER BY" not in sql or " AND " in sql] == []

        dated = [
            step
            for sql, step in plans_for(browser, "/funnel")
            if '"created_at" <' in sql and "actions_action " in step
        ]
        assert dated
        assert [step for step in dated if "actions_by_time" not in step] == []


def test_changing_or_replaying_a_rule_reads_only_open_or_recent_actions(local):
    def work():
        rule = add_rule(local, kind="note")
        ok(local.admin.post("/rules/replay", json={"effect": "auto_confirm", "kind": "note"}))
        ok(local.admin.post(f"/rules/{rule['id']}/suspend"))

    steps = [step for _, step in plans_of(work) if "actions_action " in step]

    assert steps
    assert [step for step in steps if _WALK.search(step)] == []


def test_the_quota_counts_open_actions_without_reading_the_agents_history(local, settings):
    settings.SAYSO_OPEN_ACTIONS_QUOTA = 4  # So low that the first proposal has to count.

    counts = [step for sql, step in plans_of(local.agent.propose) if "COUNT(*)" in sql]

    assert counts
    assert [step for step in counts if "status=?" not in step] == []


def test_requests_to_stop_are_found_without_reading_every_closed_watch(local):
    asked = plans_for(local.admin.browser(), "/follow-ups")

    steps = [step for sql, step in asked if '"asks_to_stop" IS NOT NULL' in sql]
    assert any("watches_asking_to_stop" in step for step in steps), steps


def test_no_foreign_key_is_checked_by_reading_a_whole_table(db):
    """A delete checks every key that points at its row. So, at times, does an insert."""
    kept_for_good = (Member, Connection)
    scans = {}
    for model in apps.get_models():
        if issubclass(model, TenantRow) and model not in kept_for_good:
            delete = f"DELETE FROM {model._meta.db_table} WHERE rowid = 1"
            plan = connection.cursor().execute(f"EXPLAIN QUERY PLAN {delete}").fetchall()
            scans[model] = [step for *_, step in plan if step.startswith("SCAN")]

    assert len(scans) > 20
    assert {model: steps for model, steps in scans.items() if steps} == {}


def test_a_list_of_statuses_keeps_the_bound_that_follows_it(local):
    plan = plans.propose(local.agent, *map(plans.step, "abc"))

    with in_tenant(local.id):
        first = Action.objects.get(id=plan["steps"][0]["id"])
        steps = Action.objects.filter(bulk=plan["id"], status__in=Status.values)
        assert list(steps.filter(seq__lt=first.seq)) == []


def test_no_other_index_lets_a_query_lose_its_upper_bound(db):
    """SQLite 3.40's `SeekScan` skips the check of `c` in `a = ? AND b IN (…) AND c < ?`."""
    # No query gives a list for the first of these columns, and only an upper bound for the second.
    never_asked = {
        ("gates_stance", "version", "seq"),
        ("gates_stance", "version", "member_id"),
        ("retention_finding", "settled", "id"),
        ("retention_finding", "table", "row"),
        ("retention_finding", "row", "is_unclear"),
        ("tasks_task", "status", "place"),
    }
    cursor, many, found = connection.cursor(), tuple(range(25)), set()
    for table, index, sql in cursor.execute(
        "SELECT tbl_name, name, coalesce(sql, '') FROM sqlite_schema WHERE type = 'index'"
    ).fetchall():
        columns = [row[2] for row in cursor.execute(f'PRAGMA index_info("{index}")').fetchall()]
        for at, (listed, bounded) in enumerate(pairwise(filter(None, columns))):
            terms = [f'"{column}" = 1' for column in columns[:at]]
            terms += [f'"{listed}" IN {many}', f'"{bounded}" < 1', *sql.split(" WHERE ")[1:]]
            query = f'SELECT * FROM {table} INDEXED BY "{index}" WHERE {" AND ".join(terms)}'
            if "SeekScan" in {row[1] for row in cursor.execute(f"EXPLAIN {query}").fetchall()}:
                found.add((table, listed, bounded))

    assert found - never_asked == set()
