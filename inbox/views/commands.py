"""The buttons on a panel. Each calls one service, and returns the updated panel."""

from collections.abc import Callable

from django.http import HttpResponse
from django.urls import URLPattern, path

from accounts.pages import PageRequest, page
from accounts.roles import Permission
from actions import decisions, quorum
from actions.api import request_serializers
from actions.lifecycle import Move, Verdict
from actions.models import Action
from actions.review import rationales
from actions.selectors import find_action
from events.log import writing
from events.unlocked import checks_unlocked
from followups.threads import replies
from inbox.announcements import announce, counted
from inbox.panel import Panel
from inbox.panel_form import PanelForm
from inbox.payloads.typed import plain_lines
from inbox.views.action import render_panel
from wire.problems import Conflict, Invalid, Unreadable
from wire.times import parse_time

Command = Callable[[PageRequest, PanelForm], Action]

urls: list[URLPattern] = []


def command(name: str, said: str = "", *, moves_on: bool = False) -> Callable[[Command], Command]:
    """`said` is announced afterwards. With `moves_on`, the queue opens its next action."""

    def register(run: Command) -> Command:
        @page(Permission.DECIDE, methods=["POST"])
        def view(request: PageRequest, action_id: str) -> HttpResponse:
            form = PanelForm(find_action(request.member, action_id), request.POST)
            try:
                with form.pointing_at_controls():
                    action = run(request, form)
            except Conflict as conflict:
                return _caught_up(request, form, notice=refusal(conflict), status=409)
            response = render_panel(request, Panel(request.member, action))
            confirmed = [action] if name in ("confirm", "retry") else []
            words = _what_it_waits_for(action, name) or said
            return announce(response, words, row=action.id, moves_on=moves_on, confirmed=confirmed)

        urls.append(path(f"actions/<slug:action_id>/{name}", view, name=f"action-{name}"))
        return run

    return register


@command("confirm", "Confirmed", moves_on=True)
def confirm(request: PageRequest, form: PanelForm) -> Action:
    return _with_edits(decisions.confirm, request, form)


@command("answer", "Answered", moves_on=True)
def answer(request: PageRequest, form: PanelForm) -> Action:
    seen = {"revision": form.seen.number, "version": form.version}
    return decisions.answer(request.member, form.action.id, answer=form.answer, **seen)


@command("save", "Saved")
def save(request: PageRequest, form: PanelForm) -> Action:
    return _with_edits(decisions.edit, request, form)


@command("discard", "Discarded", moves_on=True)
def discard(request: PageRequest, form: PanelForm) -> Action:
    reason = remark_in(request, "reason")
    return decisions.discard(request.member, form.action.id, reason=reason, version=form.version)


@command("request-changes", "Sent back to the agent", moves_on=True)
def request_changes(request: PageRequest, form: PanelForm) -> Action:
    note = remark_in(request, "note", required=True)
    return decisions.request_changes(
        request.member, form.action.id, note=note, version=form.version
    )


@command("request-rationale", "Asked for a new rationale")
@checks_unlocked
def request_rationale(request: PageRequest, form: PanelForm) -> Action:
    """Edits are saved first, since the new rationale must explain them."""
    with writing(request.member.tenant_id):
        version = save(request, form).version if form.action.allows(Move.EDIT) else form.version
        return rationales.request(request.member, form.action.id, version=version)


@command("undo", "Undone")
def undo(request: PageRequest, form: PanelForm) -> Action:
    return decisions.undo(request.member, form.action.id, version=form.version)


@command("retry", "Trying again", moves_on=True)
def retry(request: PageRequest, form: PanelForm) -> Action:
    return decisions.retry(request.member, form.action.id, version=form.version)


@command("resolve", "Resolved")
def resolve(request: PageRequest, form: PanelForm) -> Action:
    happened = {"true": True, "false": False}.get(request.POST.get("happened", ""))
    if happened is None:
        raise Invalid.at("/happened", "Say whether it happened.")
    return decisions.resolve(
        request.member, form.action.id, happened=happened, version=form.version
    )


@page(Permission.DECIDE, methods=["POST"])
def undo_decision(request: PageRequest) -> HttpResponse:
    """The Undo that follows a confirmation, whether of an action, a bulk or a selection."""
    try:
        at, count = parse_time(request.POST.get("at", "")), int(request.POST.get("count", ""))
    except ValueError:
        raise Unreadable("This form is incomplete. Reload the page.") from None
    undone = len(decisions.undo_confirmed_at(request.member, at))
    if undone < count:
        said = f"Undone for {undone:,} of {count:,}. The rest had started or changed"
    else:
        said = "Undone" if count == 1 else f"Undone for {counted(count, 'action')}"
    return announce(HttpResponse(status=204), said)


@page(methods=["POST"])
def catch_up(request: PageRequest, action_id: str) -> HttpResponse:
    """Changes nothing. It is a POST because it carries the form."""
    return _caught_up(request, PanelForm(find_action(request.member, action_id), request.POST))


@page(Permission.DECIDE, methods=["POST"])
def stop_mail(request: PageRequest, action_id: str) -> HttpResponse:
    """List whoever asks for no more mail in a reply's thread. Unsaved edits are kept."""
    replies.grant_stop_requests(request.member, action_id)
    return _caught_up(request, PanelForm(find_action(request.member, action_id), request.POST))


def refusal(conflict: Conflict) -> str:
    """The message starts by saying that nothing was done. The API says that by its status."""
    says_so = conflict.detail.startswith("Nothing was")
    return conflict.detail if says_so else f"Nothing was done. {conflict.detail}"


def remark_in(request: PageRequest, name: str, *, required: bool = False) -> str:
    text = plain_lines(request.POST.get(name, "")).strip()
    if required and not text:
        message = "Write a few words first."
    elif len(text) > request_serializers.MAX_REMARK:
        message = f"Use at most {request_serializers.MAX_REMARK:,} characters."
    elif "\x00" in text:
        message = "Text cannot hold a NUL character."
    else:
        return text
    raise Invalid.at(f"/{name}", message)


@checks_unlocked
def _with_edits(service: Callable[..., Action], request: PageRequest, form: PanelForm) -> Action:
    """Refuse an edit that a rule denies, so that a typo cannot get the action discarded."""
    wanted, seen = form.wanted, {"revision": form.seen.number, "version": form.version}
    with writing(request.member.tenant_id):
        action = service(request.member, form.action.id, **seen, **wanted)
        if action.verdict == Verdict.DENIED:
            detail = f"Nothing was saved, because a rule denies this edit: {action.discard_reason}"
            raise Conflict(detail, code="denied")
    return action


def _what_it_waits_for(action: Action, name: str) -> str:
    if name in ("confirm", "retry") and action.confirmed_in_part:
        needed = quorum.in_words(quorum.still_to_confirm(action))
        return f"Confirmed by you. It still needs {needed}"
    if name == "retry" and action.by_agent:
        return f"Waiting for {action.agent.handle} to try again"
    return ""


def _caught_up(
    request: PageRequest, form: PanelForm, *, notice: str = "", status: int = 200
) -> HttpResponse:
    action = find_action(request.member, form.action.id)
    return render_panel(request, form.caught_up(request.member, action, notice), status)
