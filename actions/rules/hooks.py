"""When rules run: on each new revision, and on what is open whenever a rule changes.

They run once more before execution, in `actions.execution.recheck`.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace
from functools import cache

from django.db.models import QuerySet

from actions import holds
from actions.holds import Objection
from actions.kinds.base import Kind
from actions.kinds.registry import kind_named
from actions.lifecycle import OPEN, ReviewReason, Status, Verdict
from actions.models import Action
from actions.rules import auto_confirm, restrictions, resubmissions
from actions.rules.conditions import Answer
from actions.rules.models import ALL_KINDS
from actions.rules.rulebook import Rulebook, covers
from actions.selectors import load_confirmations
from events.log import Log
from tenants.context_vars import set_to

_UNSETTLED = Objection(
    ReviewReason.LAST_CHECK,
    "A rule confirmed this, but it repeats an action that is running, or may have happened.",
)

_changed_kinds: ContextVar[set[str] | None] = ContextVar("changed_kinds", default=None)


def on_revisions_made(
    log: Log, actions: list[Action], kind: Kind, by_filling: bool = False, **_: object
) -> None:
    rulebook = Rulebook.load()
    ruled = [(action, rulebook.on(action, kind)) for action in actions]
    if by_filling:  # Nobody wrote these values, so no rule ends their review, either way.
        ruled = [(action, replace(each, denied_by=None, confirmers=[])) for action, each in ruled]
    restrictions.restrict(log, ruled)
    auto_confirm.confirm_matching(log, ruled, kind)


def reconsider(log: Log, actions: QuerySet[Action]) -> None:
    """Apply changed rules to open actions. This only restricts, and never confirms."""
    rulebook, kinds = Rulebook.load(), cache(kind_named)
    related = actions.filter(status__in=OPEN).select_related("agent", "current__connection")
    # To save itself the sort, SQLite would read all of history in order.
    found = sorted(related.defer("rationale", "context"), key=lambda action: action.seq)
    load_confirmations(found)
    ruled = [(action, rulebook.on(action, kinds(action.kind))) for action in found]
    for action, ruling in ruled:
        if action.status == Status.SCHEDULED:
            restrictions.enforce_rules(log, action, kinds(action.kind), ruling)
    restrictions.restrict(log, ruled)


def reconsider_kinds(log: Log, *names: str) -> None:
    if (deferred := _changed_kinds.get()) is None:
        reconsider(log, of_kinds(*names))
    else:
        deferred.update(names)


@contextmanager
def changing_together(log: Log) -> Iterator[None]:
    """Open actions meet the rules once, as the block leaves them, and never a half-changed set."""
    names: set[str] = set()
    with set_to(_changed_kinds, names):
        yield
    if names:
        reconsider(log, of_kinds(*names))


def repeats_unsettled_action(log: Log, action: Action, kind: Kind) -> Objection | None:
    """A check before execution, since the other action may have started after the rule ran."""
    by_rule = action.verdict == Verdict.AUTO_CONFIRMED and not action.in_doubt
    return _UNSETTLED if by_rule and resubmissions.of_what_is_unsettled([action]) else None


def on_doubts_arisen(log: Log, actions: list[Action], **_: object) -> None:
    """Return repeats to review now, since the doubt may be resolved before they fall due."""
    for repeat in resubmissions.confirmed_by_rule_and_repeating(actions).select_related("current"):
        holds.return_to_review(log, repeat, _UNSETTLED)


def of_kinds(*names: str) -> QuerySet[Action]:
    if ALL_KINDS in names:
        return Action.objects.all()
    open_kinds = Action.objects.filter(status__in=OPEN).values_list("kind", flat=True)
    in_doubt = (
        kind
        for kind in open_kinds.order_by().distinct()
        if any(covers(each, kind) == Answer.DOUBT for each in names)
    )
    return Action.objects.filter(kind__in=[*names, *in_doubt])
