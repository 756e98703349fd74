"""Decisions as JSON Lines, for evaluation."""

from django.http import QueryDict, StreamingHttpResponse

from accounts.models import Member
from accounts.roles import Permission
from actions import secrets
from actions.filters import ActionFilter
from actions.models import Action
from actions.selectors import in_full, visible_to
from funnel.memory.verdicts import Verdict, answered, verdict_on
from tenants.downloads import attachment, batches
from wire import exports
from wire.jsontext import JsonObject
from wire.times import format_time

MEDIA_TYPE = "application/jsonl"
BATCH = 100


def download(admin: Member, filters: QueryDict) -> StreamingHttpResponse:
    admin.require(Permission.ADMINISTER)
    actions = answered(ActionFilter.apply(visible_to(admin), filters, admin))
    lines = batches(admin.tenant_id, in_full(actions), BATCH, _lines)
    return attachment(lines, MEDIA_TYPE, "sayso-decisions.jsonl")


def _lines(actions: list[Action]) -> str:
    return exports.json_lines(map(_decision, actions))


def _decision(action: Action) -> JsonObject:
    verdict = verdict_on(action)
    confirmed = verdict in (Verdict.CONFIRMED, Verdict.EDITED)
    answer = {"answer": action.answer} if action.is_answered else {}
    return {
        "id": action.id,
        "kind": action.kind,
        "agent": action.agent.handle,
        "source": action.source,
        "run": action.run or None,
        "target": action.target or None,
        "created_at": format_time(action.created_at),
        "rationale": action.rationale or None,
        "context": action.context,
        "proposed": action.masked_proposal,
        "final": secrets.masked(action) if confirmed else None,
        "diff": secrets.masked_diff(action),
        "verdict": verdict.value,
        "status": action.status,
        "note": action.change_request or None,
        "reason": action.discard_reason or None,
        "error": action.error,
        "outcome": action.outcome or None,
        "success": action.success,
        **answer,
    } | ({"erased_at": format_time(action.erased_at)} if action.erased_at else {})
