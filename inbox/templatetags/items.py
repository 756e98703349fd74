"""Rows as HTML. A row is rendered once, and again only when something that it shows changes."""

from datetime import date, datetime
from functools import lru_cache
from typing import NamedTuple

from django import template
from django.template import Context
from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.safestring import SafeString

from accounts.models import Member
from actions.lifecycle import Move, Status
from actions.plans.selectors import status_of
from inbox.progress import Progress
from inbox.row_tags import Tag, sandboxed_among, tags_of
from inbox.rows import Row, Targets
from inbox.templatetags.interface import age_of, until

register = template.Library()

_MOST_REMEMBERED = 1000  # At about 2 kB each.
_STATES = dict(Status.choices)


class Item(NamedTuple):
    """All that a row's HTML depends on, read afresh for each request.

    It is also the key of the cache. So nothing needs invalidating, and a reader can be given only
    the HTML that their own queries would have produced.
    """

    id: str
    version: int
    status: str
    can_be_confirmed: bool  # If so, the page never replaces its open panel without asking.
    kept: bool
    icon: str
    kind: str
    server: str
    headline: str
    summary: str
    tags: tuple[Tag, ...]
    sandboxed: bool
    proposed_on: date | None  # Only if it finished on another day.
    targets: Targets
    bar: str  # A bulk's progress, as HTML.
    agent: str
    source: str
    state: str
    countdown: str  # As HTML.
    dated_at: datetime
    is_plan: bool = False


@register.simple_tag(takes_context=True)
def items(context: Context, rows: list[Row]) -> SafeString:
    zone = timezone.get_current_timezone_name()
    shown = _items(rows, context["member"])
    return SafeString("".join(_html(item, zone, age_of(item.dated_at)) for item in shown))


@register.simple_tag(takes_context=True)
def item_of(context: Context, row: Row) -> Item:
    """For a page that renders `inbox/item.html` itself, with the panel inside."""
    return _items([row], context["member"])[0]


@lru_cache(maxsize=_MOST_REMEMBERED)
def _html(item: Item, zone: str, age: str) -> str:
    """`zone` and `age` are only part of the key: the template's `ago` filter depends on them."""
    return render_to_string("inbox/item.html", {"item": item})


def _items(rows: list[Row], reader: Member) -> list[Item]:
    tags, sandboxed = tags_of(rows, reader), sandboxed_among(rows)
    return [_item(row, tags.get(row.id, []), sandboxed=row.id in sandboxed) for row in rows]


def _item(row: Row, tags: list[Tag], *, sandboxed: bool) -> Item:
    action = row.action
    due_at = None if action.parked else action.due_at
    is_answered = row.kind.is_question and action.status == Status.EXECUTED
    item = Item(
        id=row.id,
        version=action.version,
        status=action.status,
        can_be_confirmed=action.allows(Move.CONFIRM) or action.allows(Move.RETRY),
        kept=row.kept,
        icon=row.kind.icon,
        kind=row.kind.tool,
        server=row.kind.server,
        headline=action.headline or row.kind.title,
        summary="" if action.summary == action.headline else action.summary,
        tags=tuple(tags),
        sandboxed=sandboxed,
        proposed_on=_earlier_day(action.created_at, action.finished_at),
        targets=row.targets,
        bar="",
        agent=action.agent.handle,
        source=action.source,
        state="Answered" if is_answered else _STATES[action.status],
        countdown=until(due_at) if due_at and due_at > action.changed_at else "",
        dated_at=action.dated_at,
    )
    if not row.bulk:
        return item
    progress = Progress(row.tally)
    item = item._replace(
        version=row.tally.version,
        status=progress.status,
        can_be_confirmed=row.tally.among([*Move.CONFIRM.routes, Status.FAILED]) > 0,
        icon="layers",
        headline=f"{row.tally.total:,} × {row.kind.title}",
        summary=row.bulk.summary or row.bulk.run,
        bar=render_to_string("inbox/bulks/bar.html", {"progress": progress}),
        state=progress.label,
        countdown="",
        dated_at=action.dated_at if action.is_final else row.bulk.created_at,
    )
    return _as_plan(item, row, progress) if row.step_kinds else item


def _as_plan(item: Item, row: Row, progress: Progress) -> Item:
    status = status_of(+row.tally.counts)
    running = f"Step {progress.finished + 1} of {row.tally.total}"
    return item._replace(
        is_plan=True,
        status=status,
        icon="list-ordered",
        kind="Plan",
        server="",
        headline=" → ".join(kind.tool for kind in row.step_kinds),
        state=running if status == Status.EXECUTING else status.label,
    )


def _earlier_day(proposed_at: datetime, finished_at: datetime | None) -> date | None:
    if finished_at and (day := timezone.localdate(proposed_at)) != timezone.localdate(finished_at):
        return day
    return None
