"""The rows of a list: an action each, or a bulk or a plan for all of its items."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import accumulate
from typing import Any, NamedTuple

from django.db.models import Count, OuterRef, QuerySet, Subquery
from django.db.models.functions import Left

from actions.bulks.selectors import Tally, tallies
from actions.kinds.base import Kind
from actions.kinds.registry import kind_named
from actions.models import MAX_BULK, Action, Bulk, Target
from tenants.prepared import prepared
from wire.paging import page_of
from wire.text import shortened

_MOST_KEPT = 20
_LONGEST_TARGET = 400
_COLUMNS = (
    *("seq", "kind", "status", "version", "headline", "summary", "source", "bulk", "quorum"),
    *("created_at", "changed_at", "finished_at", "due_at", "review_reason", "waits_for"),
    *("by_agent", "in_doubt", "parked", "agent__handle", "current__number", "current__marks"),
    *("current__connection", "current__gate_item", "current__gate_version"),
)


class Targets(NamedTuple):
    """As much of an action's targets as a row shows."""

    start: str = ""  # Of the action's `target`, which joins them all with commas.
    first: str = ""
    others: int = 0


@dataclass(frozen=True)
class Row:
    action: Action  # For a bulk, the newest of the items that the list matched.
    kind: Kind
    targets: Targets
    bulk: Bulk | None = None
    tally: Tally = field(default_factory=Tally)  # Of the bulk's items.
    step_kinds: tuple[Kind, ...] = ()  # If the bulk is a plan.
    kept: bool = False  # Listed only because someone has it open.

    @property
    def id(self) -> str:
        return (self.bulk or self.action).id


@dataclass(frozen=True)
class Listing:
    rows: list[Row]
    next_cursor: str | None


def rows_of(actions: Iterable[Action]) -> list[Row]:
    """A row each, even for the items of a bulk."""
    return _rows(_actions_by_seq([action.seq for action in actions]), {})


def listing(
    actions: QuerySet[Action],
    *,
    cursor: str | None = None,
    keep: Collection[str] = (),
    limit: int = 100,
    grouped: bool = True,
) -> Listing:
    """A page of rows, newest first. `keep` names actions and bulks to list whatever they became."""
    if grouped:
        seqs = _leading_seqs(actions, cursor, limit + 1)
        seqs, next_cursor = seqs[:limit], str(seqs[limit - 1]) if len(seqs) > limit else None
    else:
        keys: QuerySet[Any] = actions.values_list("seq", named=True)
        page = page_of(keys, "seq", cursor, limit)
        seqs, next_cursor = [each.seq for each in page.rows], page.next_cursor
    found = _actions_by_seq(seqs)
    bulks = {action.bulk_id for action in found if action.bulk_id and grouped}
    rows = _rows(found, tallies(bulks) if bulks else {})
    if missing := set(list(keep)[:_MOST_KEPT]) - {row.id for row in rows}:
        rows += _kept_rows(missing)
    return Listing(sorted(rows, key=lambda row: -row.action.seq), next_cursor)


def _kept_rows(ids: set[str]) -> list[Row]:
    """An action that someone is reading keeps its own row when a second one makes it a bulk."""
    counted = tallies(ids)
    newest = _actions_by_seq([tally.seq for tally in counted.values()])
    rows = rows_of(Action.objects.filter(id__in=ids).only("seq")) + _rows(newest, counted)
    return [replace(row, kept=True) for row in rows if row.id in ids]


def _rows(actions: list[Action], counted: Mapping[str, Tally]) -> list[Row]:
    """An action becomes the row of its bulk, if `counted` has that with several items."""
    kinds, targets = cache(kind_named), _targets_of(actions)
    several = [bulk_id for bulk_id, tally in counted.items() if tally.total > 1]
    bulks = Bulk.objects.defer("rationale").in_bulk(several) if several else {}
    steps = defaultdict(list)
    if plans := [bulk for bulk in bulks.values() if bulk.is_plan]:
        in_order = Action.objects.filter(bulk__in=plans).order_by("seq")
        for plan_id, name in in_order.values_list("bulk", "kind"):
            steps[plan_id].append(kinds(name))
    return [
        Row(action, kinds(action.kind), Targets(), bulk, counted[bulk.id], tuple(steps[bulk.id]))
        if (bulk := bulks.get(action.bulk_id))
        else Row(action, kinds(action.kind), targets[action.id])
        for action in actions
    ]


@prepared
def _actions_by_seq(seqs: list[int]) -> QuerySet[Action]:
    """With only what a row shows. An action can have thousands of targets, so those are cut."""
    actions = Action.objects.filter(seq__in=seqs).select_related("agent", "current")
    return actions.only(*_COLUMNS).annotate(target_start=Left("target", _LONGEST_TARGET + 1))


def _targets_of(actions: list[Action]) -> dict[str, Targets]:
    starts = {action.id: vars(action)["target_start"] for action in actions}
    several = [key for key, text in starts.items() if ", " in text or len(text) >= _LONGEST_TARGET]
    counts = {key: rest for key, *rest in _first_targets(several)} if several else {}
    return {key: _targets(start, *counts.get(key, ())) for key, start in starts.items()}


@prepared
def _first_targets(action_ids: list[str]) -> QuerySet[Action, tuple[Any, ...]]:
    """Each action's id, the key of its first target, and how many it has."""
    own = Target.objects.filter(action=OuterRef("id"))
    return Action.objects.filter(id__in=action_ids).values_list(
        "id",
        Subquery(own.order_by("pk").values("key")[:1]),
        Subquery(own.values("action").annotate(count=Count("*")).values("count")),
    )


def _targets(start: str, first_key: str | None = None, count: int | None = None) -> Targets:
    start = shortened(start, _LONGEST_TARGET)
    if not (first_key and count and count > 1):
        return Targets(start, start)
    # A name such as "Acme, Inc." has a comma too, so the key says where the first one ends.
    starts = accumulate(start.split(", "), "{}, {}".format)
    first = next((each for each in starts if Target.key_for(each) == first_key), first_key)
    return Targets(start, first, count - 1)


def _leading_seqs(actions: QuerySet[Action], cursor: str | None, wanted: int) -> list[int]:
    """The `seq` of each single action and of each bulk's newest match, after the cursor.

    It reads down the index, and skips the bulks that it has seen. Grouping in SQL would read every
    match, and so cost more as history grows.
    """
    keys: QuerySet[Any] = actions.values_list("seq", "bulk", named=True)
    seqs: list[int] = []
    met: set[str] = set()
    place, batch = cursor, wanted
    while True:
        page = page_of(keys.exclude(bulk__in=met) if met else keys, "seq", place, batch)
        if cursor:  # These had their row on an earlier page.
            bulks = {bulk_id for _, bulk_id in page.rows if bulk_id}
            earlier = actions.filter(bulk__in=bulks, seq__gte=cursor).order_by()
            met.update(earlier.values_list("bulk", flat=True).distinct())
        for seq, bulk_id in page.rows:
            if bulk_id not in met:
                seqs.append(seq)
            if bulk_id:
                met.add(bulk_id)
        if len(seqs) >= wanted or page.next_cursor is None:
            return seqs[:wanted]
        place, batch = page.next_cursor, wanted + MAX_BULK
