from django.http import HttpResponse

from accounts.pages import PageRequest, page
from accounts.roles import Permission
from actions import revisions
from actions.kinds.registry import kind_named
from actions.selectors import find_action
from inbox.panel import secrecy_in
from inbox.panel_form import PanelForm
from inbox.previews.rendering import preview_of, with_chips
from wire import jsontext
from wire.problems import Invalid


@page(Permission.DECIDE, methods=["POST"])
def refresh(request: PageRequest, action_id: str) -> HttpResponse:
    """The preview of what is in the panel's form now. Nothing is saved."""
    action = find_action(request.member, action_id)
    kind = kind_named(action.kind)
    form = PanelForm(action, request.POST)
    wanted = form.wanted
    if not kind.preview_template:
        return HttpResponse(status=204)
    jsontext.check_limits(wanted["payload"], "/payload")
    if chosen := wanted.get("connection"):
        connection = revisions.choose_connection(kind, chosen)
    else:
        connection = revisions.connection_for(action, kind)
    payload = wanted["payload"]
    secrecy = secrecy_in(payload, action, kind)
    has_editor = kind.editor_template and not form.as_json
    template = kind.editor_template if has_editor else kind.preview_template
    preview = preview_of(kind, payload, connection, secrecy, template, form.seen.markers)
    if preview.trouble:
        raise Invalid(preview.trouble)
    return HttpResponse(preview.html if has_editor else with_chips(preview.html, form.seen.markers))
