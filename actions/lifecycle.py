"""The lifecycle, written once. The services, the tests and the docs' table all read it."""

from enum import Enum

from django.db import models


class Status(models.TextChoices):
    PENDING = "pending", "Pending"
    """It awaits a first decision."""
    PENDING_REVIEW = "pending_review", "Needs another look"
    """It needs another look, for the `review_reason` that it gives."""
    CHANGES_REQUESTED = "changes_requested", "Changes requested"
    """It is back with its agent, with a note."""
    SCHEDULED = "scheduled", "Scheduled"
    """It is confirmed, and waits for the undo window, `run_at`, a retry, the end of a pause or a
    hold, or its agent's claim.
    """
    EXECUTING = "executing", "Executing"
    """An attempt is running, under a lease."""
    FAILED = "failed", "Failed"
    """It certainly did not happen. A reviewer can retry it."""
    OUTCOME_UNKNOWN = "outcome_unknown", "Outcome unknown"
    """It may have happened. A reviewer says whether it did."""
    EXECUTED = "executed", "Executed"
    """It happened. A question is `executed` once it is answered."""
    DISCARDED = "discarded", "Discarded"
    """A reviewer or a rule refused it."""
    EXPIRED = "expired", "Expired"
    """It had not started by its `expires_at`."""
    WITHDRAWN = "withdrawn", "Withdrawn"
    """Its agent took it back."""


class ReviewReason(models.TextChoices):
    SECOND_PERSON = "second_person", "Another person must also confirm it."
    REVISED = "revised", "The agent revised it."
    UNDONE = "undone", "Its confirmation was undone."
    EDITED = "edited", "It was edited after it had been confirmed."
    ROUTE_CHANGED = "route_changed", "Its connection or executor changed after it was confirmed."
    NO_LONGER_FITS = "no_longer_fits", "Its kind’s schema changed, and it no longer fits."
    CONFIRMER_GONE = "confirmer_gone", "Whoever confirmed it may no longer confirm it."
    RULE_CHANGED = "rule_changed", "The rules under which it was confirmed have changed."
    LAST_CHECK = "last_check", "A check just before it would have run found a change."
    OVERDUE = "overdue", "It could not run until long after its time."
    PLAN_CHANGED = "plan_changed", "An earlier step of its plan has changed, or will not run."
    FILLED = "filled", "Its confirmation does not cover a value from an earlier step."


class Verdict(models.TextChoices):
    """How review ended. It is cleared when an action returns to review."""

    CONFIRMED_UNCHANGED = "confirmed_unchanged"
    EDITED = "edited", "Edited, then confirmed"
    AUTO_CONFIRMED = "auto_confirmed", "Auto-confirmed"
    ANSWERED = "answered"
    DISCARDED = "discarded"
    DENIED = "denied", "Discarded by a rule"
    EXPIRED = "expired"
    WITHDRAWN = "withdrawn"


S = Status
AWAITING_DECISION = (S.PENDING, S.PENDING_REVIEW)
UNCONFIRMED = (*AWAITING_DECISION, S.CHANGES_REQUESTED)
EXPIRABLE = (*UNCONFIRMED, S.SCHEDULED)
STOPPABLE = (*EXPIRABLE, S.FAILED)
FINAL = (S.EXECUTED, S.DISCARDED, S.EXPIRED, S.WITHDRAWN)
OPEN = tuple(status for status in Status if status not in FINAL)


def _to(target: Status, *sources: Status) -> dict[str, Status]:
    return dict.fromkeys(sources, target)


class Move(Enum):
    """Each move has the event that it logs, and where it leads from each status that allows it."""

    # A reviewer's
    CONFIRM = "confirmed", _to(S.SCHEDULED, *AWAITING_DECISION)
    CONFIRM_IN_PART = "confirmed_in_part", _to(S.PENDING_REVIEW, *AWAITING_DECISION, S.FAILED)
    TAKE_BACK = "undone", _to(S.PENDING_REVIEW, S.PENDING_REVIEW)  # Only if confirmed in part.
    EDIT = (
        "edited",
        _to(S.PENDING, S.PENDING) | _to(S.PENDING_REVIEW, S.PENDING_REVIEW, S.SCHEDULED, S.FAILED),
    )
    ANSWER = "answered", _to(S.EXECUTED, *AWAITING_DECISION)  # Only a question, and its only way.
    REQUEST_CHANGES = "changes_requested", _to(S.CHANGES_REQUESTED, *AWAITING_DECISION)
    DISCARD = "discarded", _to(S.DISCARDED, *STOPPABLE)
    UNDO = "undone", _to(S.PENDING_REVIEW, S.SCHEDULED)
    RETRY = "retried", _to(S.SCHEDULED, S.FAILED)
    RESOLVE_HAPPENED = "resolved", _to(S.EXECUTED, S.OUTCOME_UNKNOWN)
    RESOLVE_DID_NOT_HAPPEN = "resolved", _to(S.FAILED, S.OUTCOME_UNKNOWN)

    # The agent's
    REVISE = "revised", _to(S.PENDING_REVIEW, *STOPPABLE)
    WITHDRAW = "withdrawn", _to(S.WITHDRAWN, *STOPPABLE)

    # Sayso's
    EXPIRE = "expired", _to(S.EXPIRED, *EXPIRABLE)
    RETURN = "returned", _to(S.PENDING_REVIEW, S.SCHEDULED, S.EXECUTING)
    START = "started", _to(S.EXECUTING, S.SCHEDULED)
    POSTPONE = "postponed", _to(S.SCHEDULED, S.EXECUTING)
    SUCCEED = "executed", _to(S.EXECUTED, S.EXECUTING)
    FAIL = "failed", _to(S.FAILED, S.EXECUTING, S.OUTCOME_UNKNOWN)
    DOUBT = "outcome_unknown", _to(S.OUTCOME_UNKNOWN, S.EXECUTING, S.SCHEDULED)
    # A late report of success overrides an assumed failure, and prevents a second attempt.
    SUCCEED_LATE = "executed", _to(S.EXECUTED, S.OUTCOME_UNKNOWN, S.SCHEDULED, S.FAILED)

    def __init__(self, past_tense: str, routes: dict[str, Status]) -> None:
        self.past_tense = past_tense
        self.event_type = f"action.{past_tense}"
        self.routes = routes


# Each of these would tell people that nothing happened, which is unknown while `in_doubt`.
BARRED_BY_DOUBT = frozenset(
    {
        *(Move.EDIT, Move.REVISE, Move.UNDO, Move.RETURN),
        *(Move.DISCARD, Move.WITHDRAW, Move.EXPIRE, Move.FAIL),
    }
)
