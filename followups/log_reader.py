"""Reading the log to open watches, and to record what became of their suggestions.

It trails the log by a second or so, which keeps all of this off the path of a send.
"""

import logging

from django.db import Error as DatabaseError
from django.db.models import OuterRef, QuerySet, Subquery
from django.db.models.functions import Coalesce

from actions import outcomes
from actions.kinds.send_email.kind import SendEmail
from actions.lifecycle import Move, Status
from actions.models import Action
from events.log import Log, writing
from events.models import Event, LogHead
from followups import watches
from followups.loops import LOOPS
from followups.models import Cursor, MailboxCursor, State, Watch

logger = logging.getLogger(__name__)

_BATCH = 200  # Events for each transaction, so that the tenant's other writers get the lock.
_SETTINGS = {"follow_up_after", "watch_every", "deal_stalled_after"}
_LIST_CHANGES = ("do_not_contact.added", "do_not_contact.removed")
_ENDINGS = {
    move.event_type
    for move in (
        *(Move.SUCCEED, Move.RESOLVE_HAPPENED, Move.DISCARD, Move.EXPIRE, Move.WITHDRAW),
        *(Move.FAIL, Move.POSTPONE, Move.RETURN),  # These free one that was called off.
    )
}


def logs_ahead() -> QuerySet[LogHead]:
    followed = Cursor.objects.filter(tenant=OuterRef("tenant")).values("seq")
    return LogHead.objects.filter(seq__gt=Coalesce(Subquery(followed), 0))


def catch_up(tenant_id: str) -> bool:
    """Read one batch of events. True if there is more."""
    with writing(tenant_id) as log:
        cursor, _ = Cursor.objects.get_or_create(tenant_id=tenant_id)
        head = log.head.seq
        end = min(head, cursor.seq + _BATCH)
        events = Event.objects.filter(seq__gt=cursor.seq, seq__lte=end)
        changes = events.filter(type="settings.changed")
        if any(_SETTINGS.intersection(change.data["changed"]) for change in changes):
            Watch.objects.filter(state=State.OPEN).update(look_at=log.now)
            MailboxCursor.objects.exclude(read_next_at=None).update(read_next_at=log.now)
        # Their working days may have changed. The update reads every open watch, so ask first.
        edited = events.filter(type="connection.changed").values_list("subject", flat=True)
        if edited:
            mails = Watch.objects.filter(state=State.OPEN, connection__in=edited, plans_a_mail=True)
            mails.update(look_at=log.now)
        if events.filter(type__in=_LIST_CHANGES).exists():
            mails = Watch.objects.filter(state=State.OPEN, action__kind=SendEmail.name)
            mails.update(look_at=log.now)
        subjects = set(events.filter(type__in=_ENDINGS).values_list("subject", flat=True))
        ended = Action.objects.filter(id__in=subjects).select_related("current")
        for action in sorted(ended, key=lambda action: action.seq):
            if action.follows_id:
                watches.follow_suggestion(log, action)
            elif action.status == Status.EXECUTED and action.kind in LOOPS and not action.erased_at:
                _open(log, action)
        cursor.seq = end
        cursor.save(update_fields=["seq"])
    return end < head


def _open(log: Log, action: Action) -> None:
    if Watch.objects.filter(action=action).exists():
        return
    # Its last try, since a person may say only days later that it happened.
    tried_at = action.attempts.order_by("-started_at").values_list("started_at", flat=True).first()
    watch = Watch.objects.create(
        tenant_id=action.tenant_id,
        action=action,
        connection_id=action.current.connection_id,
        seq=log.head.seq + 1,
        executed_at=tried_at or action.changed_at,
        look_at=log.now,
    )
    outcomes.mark_watched(action)
    with watches.changing(watch):
        watches.announce(log, watch, "watch.opened")
        try:
            LOOPS[action.kind].begin(log, watch)
        except DatabaseError:
            raise
        except Exception:  # One action must not hold up the rest of the log.
            logger.exception("Could not begin to watch %s", action.id)
            why = "Sayso could not watch this. The server’s log has the cause."
            watches.close(log, watch, "not_tracked", None, why)
