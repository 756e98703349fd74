"""What a page is told after a decision: what to say, and what its Undo would take back."""

from collections.abc import Sequence

from django.http import HttpResponse
from django.urls import reverse
from django.utils import timezone
from django_htmx.http import trigger_client_event

from actions.lifecycle import Move
from actions.models import Action
from wire.jsontext import JsonObject
from wire.text import shortened


def announce(
    response: HttpResponse,
    said: str,
    *,
    row: str = "",
    moves_on: bool = False,
    confirmed: Sequence[Action] = (),
) -> HttpResponse:
    """With `moves_on`, the queue opens the action after `row`."""
    detail = {
        "id": row,
        "said": said,
        "movesOn": moves_on,
        "undo": _undo(confirmed),
        "now": timezone.now().isoformat(),
    }
    return trigger_client_event(response, "decided", detail)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _undo(confirmed: Sequence[Action]) -> JsonObject | None:
    due = [each.due_at for each in confirmed if each.due_at and each.allows(Move.UNDO)]
    if not due or min(due) <= confirmed[0].changed_at:
        return None
    if all(each.plan_id and each.parked for each in confirmed if each.due_at):
        return None  # They wait for another step, so there is no start to count down to.
    first, alone = confirmed[0], len(confirmed) == 1
    if first.tenant.paused:
        then = f"Execution is paused. {'It is' if alone else 'They are'} due"
    elif all(each.by_agent for each in confirmed):
        then = "Its agent can run it" if alone else "They can be run"
    else:
        then = "It runs" if alone else "They start"
    return {
        "url": reverse("undo"),
        "name": shortened(first.headline, 60) if alone else "",
        "then": then,
        "until": min(due).isoformat(),
        "values": {"at": first.changed_at.isoformat(), "count": len(confirmed)},
    }
