"""The current state of a plan's steps, and where the plan has come to."""

from functools import cached_property
from typing import NamedTuple

from django.utils.text import get_text_list

from accounts.models import Member
from accounts.roles import Permission
from actions.bulks.selectors import items_of
from actions.kinds.registry import kind_named
from actions.lifecycle import Move, Status
from actions.models import Action, Bulk
from actions.permissions import confirms
from actions.plans.selectors import current_step
from actions.quorum import has_confirmed
from actions.selectors import load_confirmations
from inbox.bulks.item_states import Cover, ItemStates
from inbox.seen import Seen, write

_STOPPED = {
    Status.FAILED: ("danger", "which failed", "Retry goes on from there, and repeats nothing."),
    Status.OUTCOME_UNKNOWN: (
        "warning",
        "which may have happened",
        "Check at the other end, then open it and say what you found.",
    ),
}


class Standing(NamedTuple):
    tone: str
    headline: str
    detail: str


class StepStates(ItemStates):
    def __init__(self, member: Member, bulk: Bulk, seen: Seen) -> None:
        super().__init__(member, bulk, seen)
        readable = {step.id for step in self.items if member.handles(step.kind)}
        self.seen = {key: snapshot for key, snapshot in seen.items() if key in readable}

    @property
    def version(self) -> int:
        return sum(step.version for step in self.items)

    @property
    def decides(self) -> bool:
        return self.member.may(Permission.DECIDE)

    @cached_property
    def covers(self) -> dict[str, Cover]:
        """Steps are decided as a whole, so none is while the page is behind on any of them."""
        steps = [line for line in self.lines if not kind_named(line.action.kind).is_question]
        others = self._for_others
        steps = [
            each for each in steps if not (each.action.id in others and each.action.awaits_decision)
        ]
        confirmable = {line.action.id for line in steps if line.action.allows(Move.CONFIRM)}
        count = len(confirmable - self._confirmed_by_reader)
        # Those that are confirmed already are named too, so that a change to one is noticed.
        named = (each for each in steps if each.action.awaits_decision or each.action.due_at)
        snapshots = write(line.current_snapshot for line in named)
        confirm = Cover(0 if self.changed or self._lacks_values else count, snapshots)
        withheld = ("discard", "request_changes") if self.changed else ()
        return super().covers | {"confirm": confirm} | dict.fromkeys(withheld, Cover(0, ""))

    @property
    def _confirmed_by_reader(self) -> set[str]:
        """The steps that now wait for a second person."""
        steps = list(items_of(self.bulk).filter(quorum__isnull=False).select_related("current"))
        load_confirmations(steps)
        return {step.id for step in steps if has_confirmed(step, self.member)}

    @cached_property
    def _lacks_values(self) -> bool:
        """Whether the step whose turn has come must be edited first, since it was not filled in."""
        step = current_step([*self.items])
        if not (step and step.awaits_decision and step.waits_for):
            return False
        revision = items_of(self.bulk).select_related("current").get(id=step.id).current
        is_unfilled = revision.markers.found_in(revision.payload)
        return bool(is_unfilled) and not kind_named(step.kind).is_question

    @cached_property
    def _for_others(self) -> set[str]:
        """The steps that go through a mailbox for which this person cannot confirm."""
        owned = items_of(self.bulk).filter(current__connection__owner__isnull=False)
        return {
            step.id
            for step in owned.select_related("current__connection")
            if not confirms(self.member, step.kind, step.current.connection)
        }

    @property
    def standing(self) -> Standing | None:
        """None until there is something to say: a step has ended, or is running."""
        done = self._numbered(Status.EXECUTED)
        happened = f"{_steps(done)} already happened." if done else "Nothing has happened yet."
        steps: list[Action] = [*self.items]
        step = current_step(steps)
        if step is None and len(done) == len(self.items):
            return Standing("success", f"All {len(done)} steps were executed.", "")
        if step is None:
            return Standing("", "It ended early.", happened if done else "Nothing happened.")
        where = f"step {steps.index(step) + 1} of {len(self.items)}"
        if step.status in _STOPPED:
            tone, which, advice = _STOPPED[Status(step.status)]
            before = happened if done else "No step ran before it."
            return Standing(tone, f"Stopped at {where}, {which}.", f"{before} {advice}")
        if self._lacks_values:
            return Standing("warning", f"Stopped at {where}, which needs an edit.", happened)
        if step.status == Status.EXECUTING:
            return Standing("info", f"Running {where}.", happened if done else "")
        return Standing("info", f"It waits at {where}.", happened) if done else None

    def why(self, item: Action) -> str:
        """One that awaits a decision says why in a notice of its own."""
        return "" if item.awaits_decision else super().why(item)

    def _numbered(self, status: Status) -> list[int]:
        return [number for number, step in enumerate(self.items, 1) if step.status == status]


def _steps(numbers: list[int]) -> str:
    listed = get_text_list([str(number) for number in numbers], "and")
    return f"Steps {listed} have" if numbers[1:] else f"Step {listed} has"
