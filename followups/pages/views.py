from django.http import HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django_htmx.http import trigger_client_event

from accounts.pages import PageRequest, page
from accounts.roles import Permission
from followups import commands, selectors
from followups.email import stop_requests
from followups.models import State
from followups.pages.cards import cards_of
from wire.durations import parse_duration
from wire.paging import page_of
from wire.problems import Invalid

_PAGE = 30


@page()
def listing(request: PageRequest) -> HttpResponse:
    state = State.CLOSED if request.GET.get("state") == State.CLOSED else State.OPEN
    watches, cursor = selectors.visible_to(request.member), request.GET.get("cursor")
    listed = page_of(watches.filter(state=state), "seq", cursor, _PAGE)
    shown = list(listed.rows)
    if state == State.OPEN and not cursor:  # The reply closed these, but they still need someone.
        # With `state=CLOSED`, SQLite would read every closed watch.
        asking = watches.filter(asks_to_stop__isnull=False).exclude(state=State.OPEN)
        shown[:0] = asking.order_by("-seq")[:_PAGE]
    context = {"state": state, "cards": cards_of(shown), "next_cursor": listed.next_cursor}
    return render(request, "followups/watches.html", context)


@page(Permission.DECIDE, methods=["POST"])
def complete(request: PageRequest, watch_id: str) -> HttpResponse:
    commands.complete(request.member, watch_id)
    return done("Marked complete")


@page(Permission.DECIDE, methods=["POST"])
def replied(request: PageRequest, watch_id: str) -> HttpResponse:
    commands.replied_elsewhere(request.member, watch_id)
    return done("Recorded as replied")


@page(Permission.DECIDE, methods=["POST"])
def snooze(request: PageRequest, watch_id: str) -> HttpResponse:
    """Without a `for` value, this ends the snooze."""
    length = request.POST.get("for")
    try:
        until = timezone.now() + parse_duration(length) if length else None
    except ValueError as error:
        raise Invalid.at("/for", str(error)) from None
    commands.snooze(request.member, watch_id, until=until)
    return done("Snoozed" if until else "No longer snoozed")


@page(Permission.DECIDE, methods=["POST"])
def grant(request: PageRequest, watch_id: str) -> HttpResponse:
    stop_requests.grant(request.member, watch_id)
    return done("Added to Do not contact")


@page(Permission.DECIDE, methods=["POST"])
def dismiss(request: PageRequest, watch_id: str) -> HttpResponse:
    stop_requests.dismiss(request.member, watch_id)
    return done("Dismissed")


def done(words: str) -> HttpResponse:
    """`watches.js` announces the message, and the page reloads its content."""
    return trigger_client_event(HttpResponse(status=204), "steered", {"words": words})
