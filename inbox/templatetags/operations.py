"""For an operation's panel: the thing as it is now, beside what the call will change."""

from dataclasses import dataclass, replace

from django import template

from actions.kinds.operation.kind import OperationKind
from actions.lifecycle import Move
from actions.markers import Markers
from actions.review import snapshots
from actions.review.models import Snapshot
from inbox.diffs import Pair
from inbox.panel import Panel
from inbox.payloads.form import label_for
from inbox.readings import facts_of, thing_in
from wire.changes import ABSENT, Change, same
from wire.jsontext import Json

register = template.Library()

_MOST_FIELDS = 200


@dataclass(frozen=True)
class BeforeAndAfter:
    snapshot: Snapshot
    thing: Json  # With the payload's secret fields masked.
    pairs: list[Pair]
    unlisted: int
    changed_meanwhile: list[Pair]

    @property
    def is_reading(self) -> bool:
        return self.thing is None and not self.snapshot.problem

    @property
    def facts(self) -> list[tuple[str, str]]:
        return facts_of(self.thing)


@register.simple_tag
def before_and_after(panel: Panel) -> BeforeAndAfter | None:
    if not (isinstance(panel.kind, OperationKind) and panel.kind.definition.reads_current):
        return None
    snapshot = Snapshot.objects.filter(action=panel.action).first()
    if snapshot is None or (snapshot.value is None and not panel.action.allows(Move.EDIT)):
        return None
    payload, shown = panel.action.current.payload, panel.action.current.shown
    thing = thing_in(snapshot.value, payload, panel.secrecy)
    earlier = thing_in(snapshot.earlier, payload, panel.secrecy)
    fields = snapshots.before_and_after(thing, shown) if thing is not None else []
    meanwhile = []
    if earlier is not None and thing is not None:
        for old, new in zip(snapshots.before_and_after(earlier, shown), fields, strict=True):
            if not same(old.before, new.before):
                meanwhile.append(Change(old.path, old.before, new.before))
    unlisted = max(0, len(fields) - _MOST_FIELDS)
    return BeforeAndAfter(
        snapshot, thing, _pairs(panel, fields), unlisted, _pairs(panel, meanwhile)
    )


def _pairs(panel: Panel, fields: list[Change]) -> list[Pair]:
    pairs: list[Pair] = []
    for path, before, after in fields[:_MOST_FIELDS]:
        labels = tuple(label_for(str(step), {}) for step in path)
        pairs += panel.differ.side_by_side(ABSENT if before is None else before, after, labels)
    markers = (Markers(), panel.action.current.markers)
    return [replace(pair, markers=markers) for pair in pairs]
