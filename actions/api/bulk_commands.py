"""`POST /bulks/{id}/COMMAND` and `POST /plans/{id}/COMMAND`: each decides many actions."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from django.urls import path
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.models import Member
from accounts.rest import MemberView
from accounts.roles import Permission
from actions.api import bulks
from actions.api.plans import PlanSerializer
from actions.api.request_serializers import MAX_REMARK
from actions.bulks import decisions, edits
from actions.bulks.selectors import find_bulk
from actions.models import MAX_BULK, Bulk
from actions.plans.selectors import find_plan
from wire.jsontext import Json, JsonObject
from wire.rest.fields import Body, Object, OptionalText, Shape, Text, Time, WholeNumber

_MOST_EDITS = 20


@extend_schema_field({"type": "object", "additionalProperties": {"type": "integer"}})
class _Numbers(serializers.DictField):
    child = WholeNumber()

    def to_internal_value(self, data: Json) -> Any:
        if isinstance(data, dict) and not 0 < len(data) <= MAX_BULK:
            raise serializers.ValidationError(f"Name 1 to {MAX_BULK:,} items, by their ids.")
        return super().to_internal_value(data)


class BulkCommandBody(Body):
    versions = _Numbers(
        required=False,
        allow_null=True,
        help_text="Each item's version, by its id. A stale one refuses the whole call. Where "
        "there is no `revisions`, only these items are changed.",
    )


class BulkConfirmBody(BulkCommandBody):
    revisions = _Numbers(help_text="The revision that you saw of each item to confirm, by its id.")


class BulkDiscardBody(BulkCommandBody):
    reason = OptionalText(max_length=MAX_REMARK)


class BulkRequestChangesBody(BulkCommandBody):
    note = Text(max_length=MAX_REMARK)


class ReplacementBody(Body):
    path = Text(help_text="A JSON Pointer to a text in the payload.")
    old = Text(trim_whitespace=False, help_text="Every item must hold it. Each match is replaced.")
    new = Text(trim_whitespace=False, allow_blank=True)


class BulkEditBody(BulkCommandBody):
    revisions = _Numbers(help_text="The revision that you saw of each item to edit, by its id.")
    set = Object(
        required=False,
        help_text=f"Up to {_MOST_EDITS} new values, by JSON Pointer into the payload.",
    )
    replace = serializers.ListField(child=ReplacementBody(), required=False, max_length=_MOST_EDITS)
    run_at = Time(required=False, allow_null=True, help_text="Null runs them once confirmed.")

    def validate(self, values: JsonObject) -> JsonObject:
        if not values.keys() & {"set", "replace", "run_at"}:
            raise serializers.ValidationError("Give `set`, `replace` or `run_at`.")
        if len(values.get("set", {})) > _MOST_EDITS:
            raise serializers.ValidationError({"set": [f"Give at most {_MOST_EDITS}."]})
        return values


def _edit(reviewer: Member, bulk_id: str, **given: Any) -> None:
    change = partial(edits.changed, values=given.pop("set", {}), replace=given.pop("replace", ()))
    decisions.edit(reviewer, bulk_id, change, **given)


class _Command(NamedTuple):
    service: Callable[..., object]
    body: type[Body]
    summary: str
    description: str = ""
    permission: Permission = Permission.DECIDE


_OF_BULKS = {
    "confirm": _Command(decisions.confirm, BulkConfirmBody, "Confirm the revisions named"),
    "discard": _Command(
        decisions.discard,
        BulkDiscardBody,
        "Discard a bulk's items",
        "It discards every item that can still be stopped.",
    ),
    "retry": _Command(decisions.retry, BulkCommandBody, "Retry a bulk's failed items"),
    "undo": _Command(
        decisions.undo,
        BulkCommandBody,
        "Stop the items that have not started",
        "Every scheduled item returns to `pending_review`.",
    ),
    "edit": _Command(
        _edit,
        BulkEditBody,
        "Make one edit to the revisions named",
        "Each item that it alters gets a new revision, which clears any confirmation. "
        "If a rule would deny an edited item, nothing is edited. One edit may add 8 "
        "million characters to all of the items together, and more is 413.",
    ),
    "request-changes": _Command(
        decisions.request_changes,
        BulkRequestChangesBody,
        "Send items back",
        "Every item that awaits a decision goes back with the note.",
    ),
    "split": _Command(
        decisions.split,
        BulkCommandBody,
        "Split items off as single actions",
        "Each is left with `bulk: null`, and logs `action.split_off`. A bulk that is "
        "left empty logs `bulk.split`.",
    ),
}
_OF_PLANS = {
    "confirm": _Command(
        decisions.confirm,
        BulkConfirmBody,
        "Confirm the revisions named",
        "It passes over questions and steps that are already confirmed, but refuses a "
        "stale revision of one. A step whose value is missing is 409 `missing_value`, "
        "until its marker is edited out.",
    ),
    "discard": _Command(decisions.discard, BulkDiscardBody, "Discard the steps not yet started"),
    "undo": _Command(decisions.undo, BulkCommandBody, "Stop the steps not yet started"),
    "retry": _Command(decisions.retry, BulkCommandBody, "Retry the failed step, and go on"),
    "request-changes": _Command(
        decisions.request_changes, BulkRequestChangesBody, "Send steps back"
    ),
    "withdraw": _Command(
        decisions.withdraw,
        BulkCommandBody,
        "Withdraw the steps not yet started",
        permission=Permission.PROPOSE,
    ),
}


def _view(
    command: _Command,
    find: Callable[[Member, str], Bulk],
    shape: Callable[[Member, Bulk], JsonObject],
    serializer: type[Shape],
) -> Callable[..., Any]:
    class CommandView(MemberView):
        @extend_schema(
            summary=command.summary,
            description=command.description,
            request=command.body,
            responses=serializer,
        )
        def post(self, request: Request, **route: str) -> Response:
            self.member.require(command.permission)
            bulk = find(self.member, *route.values())  # Before the body, so 404 comes before 422.
            command.service(self.member, bulk.id, **command.body.read(self.body))
            return Response(shape(self.member, bulk))

    return CommandView.as_view()


bulk_urls = [
    path(
        f"bulks/<slug:bulk_id>/{name}",
        _view(command, partial(find_bulk, to_decide=True), bulks.shape, bulks.BulkSerializer),
    )
    for name, command in _OF_BULKS.items()
]
plan_urls = [
    path(
        f"plans/<slug:plan_id>/{name}",
        _view(command, find_plan, PlanSerializer.for_reader, PlanSerializer),
    )
    for name, command in _OF_PLANS.items()
]
