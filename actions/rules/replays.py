"""Trying a rule on history before it is saved. Nothing is changed."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date
from functools import cache
from typing import Unpack

from django.db.models import QuerySet
from django.utils import timezone

from accounts.models import Member
from accounts.roles import Permission
from actions.kinds.registry import kind_named
from actions.lifecycle import STOPPABLE, Verdict
from actions.models import Action, Revision
from actions.rules.conditions import Answer
from actions.rules.hooks import of_kinds
from actions.rules.models import Effect, Rule
from actions.rules.rulebook import Rulebook, applies
from actions.rules.terms import Terms, set_terms
from actions.rules.track_record import LOOK_BACK, Record
from wire.jsontext import JsonObject

MOST_REPLAYED = 5000
MOST_EXCEPTIONS = 50

_JUDGEMENTS: dict[str, str] = {
    Verdict.CONFIRMED_UNCHANGED: "unchanged",
    Verdict.EDITED: "edited",
    Verdict.DISCARDED: "discarded",
}


@dataclass(frozen=True)
class Judged:
    action: Action
    judgement: str


@dataclass
class Replay:
    rule: Rule
    matches: list[Judged] = field(default_factory=list)  # Oldest first.
    looked_at: int = 0
    doubtful: int = 0
    over_cap: int = 0
    waiting: int = 0  # Open now, and affected as soon as the rule is saved.

    @property
    def matched(self) -> int:
        return len(self.matches)

    @property
    def record(self) -> Record:
        """Of the matches that a person decided."""
        return Record(**Counter(each.judgement for each in self.matches if each.judgement))

    @property
    def not_judged(self) -> int:
        return self.matched - self.record.judged

    @property
    def exceptions(self) -> list[Judged]:
        """Where people and the rule disagree, newest first."""
        against = ("edited", "unchanged" if self.rule.effect == Effect.DENY else "discarded")
        return [each for each in self.matches[::-1] if each.judgement in against][:MOST_EXCEPTIONS]


def replay(admin: Member, replacing: str = "", **terms: Unpack[Terms]) -> Replay:
    """With the stricter rules that are in force now, other than the one it is `replacing`."""
    admin.require(Permission.ADMINISTER)
    rule = set_terms(Rule(tenant=admin.tenant), terms)
    others = [each for each in Rulebook.load().rules if each.id != replacing]
    found = replay_among(rule, others)
    found.waiting = 0 if rule.confirms else _waiting(rule)
    return found


def replay_among(rule: Rule, others: list[Rule]) -> Replay:
    """None of the rules needs to be stored."""
    found, rulebook, kinds = Replay(rule), Rulebook([*others, rule]), cache(kind_named)
    per_day: Counter[date] = Counter()
    for action, payload in _as_proposed(_in_scope(rule)):
        kind = kinds(action.kind)
        answer = applies(rule, action, kind, payload)
        found.looked_at += 1
        found.doubtful += answer == Answer.DOUBT
        if not _acts_on(rule, answer):
            continue
        if rule.confirms and not rulebook.on(action, kind, payload).lets_confirm(rule.id):
            continue
        per_day[day := rule.tenant.day_of(action.created_at)] += 1
        if rule.max_per_day and per_day[day] > rule.max_per_day:
            found.over_cap += 1
        else:
            found.matches.append(Judged(action, _judgement(action)))
    return found


def _in_scope(rule: Rule) -> QuerySet[Action]:
    """An erased action has no payload left for a rule to judge."""
    actions = of_kinds(rule.kind).filter(erased_at=None).select_related("agent")
    actions = actions.defer("rationale", "context", "result")
    return actions.filter(agent=rule.agent) if rule.agent else actions


def _as_proposed(actions: QuerySet[Action]) -> Iterator[tuple[Action, JsonObject]]:
    """Oldest first, each with what a rule would have seen: the payload before any edit."""
    recent = actions.filter(created_at__gte=timezone.now() - LOOK_BACK)
    recent = recent.select_related("current__connection").defer("current__payload")
    found = list(recent.order_by("-created_at", "-seq")[:MOST_REPLAYED])[::-1]
    for start in range(0, len(found), 200):  # Payloads can be large.
        batch = found[start : start + 200]
        latest = Revision.objects.filter(id__in=[each.proposed_id for each in batch])
        sent_back = [each.id for each in batch if each.change_request]
        first = Revision.objects.filter(action__in=sent_back, number=1)
        payloads = dict(latest.values_list("action", "payload"))
        payloads.update(first.values_list("action", "payload"))
        yield from ((action, payloads[action.id]) for action in batch if action.id in payloads)


def _acts_on(rule: Rule, answer: Answer) -> bool:
    errs_toward_review = rule.effect in (Effect.REQUIRE_TWO, Effect.ASSIGN)
    return answer == Answer.YES or (answer == Answer.DOUBT and errs_toward_review)


def _judgement(action: Action) -> str:
    if action.change_request and action.verdict != Verdict.DISCARDED:
        return "edited"
    return _JUDGEMENTS.get(action.verdict, "")


def _waiting(rule: Rule) -> int:
    kinds = cache(kind_named)
    stoppable = _in_scope(rule).filter(status__in=STOPPABLE).select_related("current__connection")
    return sum(
        _acts_on(rule, applies(rule, action, kinds(action.kind), action.current.payload))
        for action in stoppable.iterator(200)
    )
