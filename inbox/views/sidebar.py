"""Presence, assignment and comments. Each returns the panel's live parts, and never its form."""

from django.http import HttpResponse
from django.shortcuts import render

from accounts.pages import PageRequest, page
from accounts.roles import Permission
from actions.review import assignment, comments, presence
from actions.selectors import find_action
from inbox.panel import Panel
from inbox.panel_form import PanelForm
from inbox.views.commands import remark_in
from wire import jsontext
from wire.problems import Problem


@page(methods=["POST"])
def look(request: PageRequest, action_id: str) -> HttpResponse:
    form = PanelForm(find_action(request.member, action_id), request.POST)
    if not form.action.is_final:
        # A revision counts as seen only once its changes have been on screen.
        seen = 0 if "unread" in request.POST else form.seen.number
        presence.mark_open(request.member, form.action, seen)
    return _parts(request, action_id)


@page(methods=["POST"])
def leave(request: PageRequest, action_id: str) -> HttpResponse:
    presence.leave(request.member, find_action(request.member, action_id))
    return HttpResponse(status=204)


@page(Permission.DECIDE, methods=["POST"])
def assign(request: PageRequest, action_id: str) -> HttpResponse:
    form = PanelForm(find_action(request.member, action_id), request.POST)
    handle = request.POST.get("assignee")
    assignment.assign(request.member, action_id, assignee=handle, version=form.version)
    return _parts(request, action_id)


@page(Permission.DECIDE, methods=["POST"])
def comment(request: PageRequest, action_id: str) -> HttpResponse:
    PanelForm(find_action(request.member, action_id), request.POST)  # Validate before saving.
    comments.add(request.member, action_id, text=remark_in(request, "comment", required=True))
    return _parts(request, action_id)


def _parts(request: PageRequest, action_id: str) -> HttpResponse:
    action = find_action(request.member, action_id)
    form = PanelForm(action, request.POST)
    try:
        draft = form.wanted
        jsontext.check_limits(draft["payload"], "/payload")
    except Problem:
        draft = None  # It is half typed.
    panel = Panel(request.member, action, draft, form.seen, seen_version=form.version)
    # Keyed by control name, which stays the same when a row above is removed.
    amounts = panel.sidebar.money if draft else {}
    money = {form.control_at(f"/payload{at}"): text for at, text in amounts.items()}
    context = {"panel": panel, "action": action, "money": money, "version": form.version}
    return render(request, "inbox/aids/parts.html", context)
