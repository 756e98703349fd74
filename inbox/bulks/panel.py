"""What an opened bulk shows: the revisions that the reviewer has seen, with their live status."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

from django.db.models.functions import Length
from django.utils.formats import date_format
from django.utils.timezone import localtime

from accounts.models import Member
from actions.bulks.selectors import items_of, load_proposed
from actions.kinds.base import Kind
from actions.kinds.deals import DealKind
from actions.kinds.operation.kind import OperationKind
from actions.kinds.registry import kind_named
from actions.lifecycle import AWAITING_DECISION, Move, Status
from actions.models import Action, Bulk, Revision
from actions.review.marks import marks_for
from actions.revisions import own_or_default
from connections import access
from connections.models import Connection
from followups.threads.replies import threads_of
from inbox.aids.amounts import with_money
from inbox.aids.choices import with_labels
from inbox.aids.sidebar import Sidebar
from inbox.bulks.before import column_for
from inbox.bulks.comparison import Column, Comparison
from inbox.bulks.item_states import ItemStates, Line
from inbox.bulks.names import names_column
from inbox.diffs import Differ, Pair
from inbox.seen import Seen, Snapshot, write
from wire.changes import ABSENT, same
from wire.masks import Secrecy
from wire.problems import Unreadable

MOST_CHARACTERS = 4_000_000  # Of payloads on one screen. What is left out is not confirmed.
_MOST_DIFFS = 20
_MOST_COLUMNS = 5


def current_snapshots(bulk: Bulk) -> Seen:
    """If not all items fit on a screen, those that await a decision come first."""
    rows = items_of(bulk).values_list(
        "status", Length("current__payload"), "id", "current__number", "version"
    )
    to_decide = (*AWAITING_DECISION, Status.FAILED)
    seen, room = {}, MOST_CHARACTERS
    for _, length, item, revision, version in sorted(rows, key=lambda row: row[0] not in to_decide):
        if (room := room - length) < 0:
            break
        seen[item] = Snapshot(item, revision, version)
    return seen


class Entry(NamedTuple):
    """One line of the table."""

    line: Line
    action: Action
    cells: list[tuple[Column, str | None]]
    news: str
    warnings: list[str]


@dataclass
class BulkPanel:
    member: Member
    bulk: Bulk
    seen: Seen
    before: Seen | None = None  # What was on screen when the reviewer asked for the changes.
    notice: str = ""

    @cached_property
    def kind(self) -> Kind:
        return kind_named(self.bulk.kind)

    @cached_property
    def states(self) -> ItemStates:
        return ItemStates(self.member, self.bulk, self.seen)

    @cached_property
    def actions(self) -> list[Action]:
        items = items_of(self.bulk).filter(id__in=self.seen).defer("result")
        actions = list(items.select_related("current__connection"))
        load_proposed(actions)
        return actions

    @cached_property
    def intact(self) -> list[Action]:
        """An erased item would differ from the rest in every field."""
        return [action for action in self.actions if not action.erased_at]

    @property
    def snapshots(self) -> str:
        return write(line.snapshot for line in self.states.lines)

    @cached_property
    def comparison(self) -> Comparison:
        comparison = Comparison()
        if not self.intact:
            return comparison
        revisions = [self._revisions[action.id] for action in self.intact]
        shown = list(zip(self.intact, revisions, strict=True))
        accounts = [each.label if each else ABSENT for each in self._connections]
        comparison.add(self.kind.connection_heading, accounts)
        stated = ["" if each.targets_as(self.kind) else action.target for action, each in shown]
        comparison.add("Target", [target or ABSENT for target in stated])
        secrecy = Secrecy(
            frozenset().union(*(each.current.secrecy.fields for each in self.actions))
        )
        payloads = secrecy.mask_each(each.payload for each in revisions)
        written = [with_money(each, self.kind.schema) for each in payloads]
        if isinstance(self.kind, DealKind):
            schemas = map(cache(self.kind.schema_for), self._connections)
            written = list(map(with_labels, written, schemas))
        comparison.add_payloads(written, self.kind.schema_for(None))
        if isinstance(self.kind, OperationKind) and (before := column_for(self.intact)):
            comparison.columns.append(before)
        if isinstance(self.kind, DealKind) and (names := names_column(self.kind, self.intact)):
            comparison.columns.append(names)
        comparison.add("Gate", [str(each.gate) if each.gate else ABSENT for each in revisions])
        comparison.add("Run at", [_run_at(each) for each in revisions])
        return comparison

    @property
    def entries(self) -> Iterator[Entry]:
        columns = self.comparison.columns
        lines = {line.action.id: line for line in self.states.lines}
        places = {action.id: index for index, action in enumerate(self.intact)}
        for action in self.actions:
            if line := lines.get(action.id):  # Otherwise it was split off a moment ago.
                at = places.get(action.id)
                cells = [(each, None if at is None else each.texts[at]) for each in columns]
                yield Entry(
                    line, action, cells, self._news(action), self._warnings.get(action.id, [])
                )

    @cached_property
    def words_differ(self) -> dict[str, bool]:
        """Which of the agent's words go beside each item, since they are not the same for all."""
        first, *others = self.intact or self.actions
        return {
            name: any(not same(getattr(each, name), getattr(first, name)) for each in others)
            for name in ("summary", "rationale", "context", "expires_at", "follow_up_after")
        }

    @cached_property
    def sidebar(self) -> Sidebar:
        """The first item's, for the context that all of them share."""
        first = (self.intact or self.actions)[0]
        return Sidebar(self.member, first, self.kind, first.current.payload, first.current.masked)

    @cached_property
    def has_words(self) -> bool:
        return self.words_differ["summary"] or self.words_differ["rationale"]

    @property
    def is_wide(self) -> bool:
        return len(self.comparison.columns) + self.has_words > _MOST_COLUMNS

    @property
    def to_connect(self) -> str:
        """What an admin must connect before these can be confirmed, if anything."""
        waits = any(action.allows(Move.EDIT) for action in self.actions)
        return self.kind.needs if waits and not all(self._connections) else ""

    @cached_property
    def revised(self) -> list[Line]:
        before = self.before or {}
        return [
            line
            for line in self.states.lines
            if before.get(line.snapshot.id, line.snapshot).revision != line.snapshot.revision
        ]

    @cached_property
    def joined(self) -> list[int]:
        """The numbers of the items that were not on screen before."""
        before = self.seen if self.before is None else self.before
        return [line.number for line in self.states.lines if line.snapshot.id not in before]

    @cached_property
    def changes(self) -> list[tuple[int, list[Pair]]]:
        """By item number, what the first few revised items said before and say now."""
        first = self.revised[:_MOST_DIFFS]
        old = revisions_at([(self.before or {})[line.snapshot.id] for line in first])
        differ, changes = Differ(), []
        for line in first:
            before, after = old.get(line.snapshot.id), self._revisions.get(line.snapshot.id)
            if before and after and not differ.is_spent:  # It has none if it was just split off.
                pairs = differ.between(before, after, kind_named(line.action.kind))
                changes.append((line.number, [each.brief for each in pairs]))
        return changes

    @property
    def revised_without_diff(self) -> list[int]:
        compared = dict(self.changes)
        return [line.number for line in self.revised if line.number not in compared]

    @property
    def has_news(self) -> bool:
        return bool(self.notice or self.revised or self.joined)

    @property
    def warned(self) -> list[tuple[str, list[int]]]:
        """Each warning, with its items' numbers: one line among a thousand is easily missed."""
        numbers = defaultdict(list)
        for line in self.states.lines:
            for label in self._warnings.get(line.action.id, []):
                numbers[label].append(line.number)
        return list(numbers.items())

    @cached_property
    def _warnings(self) -> dict[str, list[str]]:
        warnings = {item: marks.labels for item, marks in marks_for(self.actions).items()}
        theirs, confirmers = [], cache(access.confirmers)
        for action, connection in zip(self.intact, self._connections, strict=True):
            if action.id not in warnings:
                continue
            if connection and not connection.open_to(self.member):
                warnings[action.id].append(f"Only {confirmers(connection)} can confirm")
            else:
                theirs.append(action)
        for thread in threads_of(theirs):
            warnings[thread.action.id] += thread.labels
        return warnings

    def _news(self, action: Action) -> str:
        snapshot = self.seen[action.id]
        if action.erased_at:
            return "Erased"
        if self.before is not None and action.id not in self.before:
            return "New"
        if self.before and self.before[action.id].revision != snapshot.revision:
            return "Changed"
        return "Edited" if action.current_id != action.proposed_id and action.diff else ""

    @cached_property
    def _revisions(self) -> dict[str, Revision]:
        current = {action.id: action.current for action in self.actions}
        older = [
            self.seen[key]
            for key, each in current.items()
            if each.number != self.seen[key].revision
        ]
        found = revisions_at(older)
        if len(found) < len(older):
            raise Unreadable("This form is incomplete. Reload the page.")
        return current | found

    @cached_property
    def _connections(self) -> list[Connection | None]:
        """What each would run through, or ran through."""
        default = cache(lambda: self.kind.default_connection)
        return [
            own_or_default(action, self._revisions[action.id].connection, default)
            for action in self.intact
        ]


def revisions_at(snapshots: list[Snapshot]) -> dict[str, Revision]:
    wanted = {snapshot.id: snapshot.revision for snapshot in snapshots}
    rows = Revision.objects.filter(action__in=wanted, number__in=set(wanted.values()))
    rows = rows.select_related("connection")
    return {each.action_id: each for each in rows if each.number == wanted[each.action_id]}


def _run_at(revision: Revision) -> object:
    return date_format(localtime(revision.run_at), "D j M Y, H:i T") if revision.run_at else ABSENT
