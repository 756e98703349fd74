"""One action: its panel, and its page."""

import re

from django.http import HttpResponse
from django.shortcuts import render

from accounts.pages import PageRequest, page
from actions.kinds.registry import kind_named
from actions.secrets import masked_edit
from actions.selectors import find_action
from inbox.diffs import Differ
from inbox.panel import Panel
from inbox.rows import rows_of
from inbox.timeline import timeline


@page()
def panel(request: PageRequest, action_id: str) -> HttpResponse:
    return render_panel(request, Panel(request.member, find_action(request.member, action_id)))


@page()
def history(request: PageRequest, action_id: str) -> HttpResponse:
    action = find_action(request.member, action_id)
    differ, asked = Differ(), request.GET.get("revision", "")
    latest = int(asked) if re.fullmatch("[0-9]{1,9}", asked) else action.current.number
    kind, markers = kind_named(action.kind), action.current.markers
    context = {
        "action": action,
        "row": rows_of([action])[0],
        "panel": None if request.htmx else Panel(request.member, action, differ=differ),
        "pairs": list(differ.payloads(*masked_edit(action), kind, (markers, markers))),
        "timeline": timeline(action, differ, latest),
        "asked": latest if asked else None,
    }
    return render(request, "inbox/action.html", context)


def render_panel(request: PageRequest, shown: Panel, status: int = 200) -> HttpResponse:
    context = {"panel": shown, "action": shown.action, "kind": shown.kind}
    return render(request, "inbox/panel.html", context, status=status)
