from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field

from django.db.models import Count, Max, QuerySet, Sum

from accounts.models import Member
from actions.models import Action, Bulk, Revision
from actions.selectors import in_full, may_read, not_found


@dataclass
class Tally:
    """A bulk's items, counted by status."""

    counts: Counter[str] = field(default_factory=Counter)
    version: int = 0  # The sum of the items', so any change raises it.
    seq: int = 0  # The newest item's.

    @property
    def total(self) -> int:
        return self.counts.total()

    def among(self, statuses: Collection[str]) -> int:
        return sum(self.counts[status] for status in statuses)


def find_bulk(member: Member, bulk_id: str, *, to_decide: bool = False) -> Bulk:
    if bulk_id.startswith(Bulk.plan_prefix):
        raise not_found(member, "bulk")
    return find_bulk_or_plan(member, bulk_id, to_decide=to_decide)


def find_bulk_or_plan(member: Member, bulk_id: str, *, to_decide: bool = False) -> Bulk:
    """A plan has no one kind, so whoever decides it must check each step's."""
    bulk = Bulk.objects.select_related("agent").filter(id=bulk_id).first()
    if bulk and to_decide and not bulk.is_plan:
        member.require_kind(bulk.kind)
    if bulk is None or not may_read(member, bulk):
        raise not_found(member, "plan" if bulk_id.startswith(Bulk.plan_prefix) else "bulk")
    return bulk


def items_of(bulk: Bulk) -> QuerySet[Action]:
    return Action.objects.filter(bulk=bulk).order_by("seq")


def items_in_full(bulk: Bulk) -> list[Action]:
    return list(in_full(items_of(bulk).select_related("agent")))


def load_proposed(items: list[Action]) -> None:
    """Not a prefetch, whose query for a thousand rows is too deep for SQLite."""
    edited = [item.proposed_id for item in items if item.proposed_id != item.current_id]
    earlier = Revision.objects.in_bulk(edited)
    for item in items:
        item.proposed = earlier.get(item.proposed_id, item.current)


def tallies(bulk_ids: Collection[str]) -> defaultdict[str, Tally]:
    found: defaultdict[str, Tally] = defaultdict(Tally)
    groups = Action.objects.filter(bulk__in=bulk_ids).values_list("bulk", "status")
    counted = groups.annotate(Count("id"), Sum("version"), Max("seq"))
    for bulk_id, status, count, version, seq in counted:
        tally = found[bulk_id]
        tally.counts[status] = count
        tally.version += version
        tally.seq = max(tally.seq, seq)
    return found
