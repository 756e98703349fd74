"""Proposing a bulk, and reading it."""

from collections import Counter
from typing import Any

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.models import Member
from accounts.openapi import creates, reads
from accounts.rest import MemberView
from accounts.roles import Permission
from actions.api.request_serializers import ProposalBody
from actions.api.response_serializers import ActionSerializer, unmasked_for
from actions.bulks import proposals
from actions.bulks.selectors import find_bulk, items_in_full
from actions.models import MAX_BULK, Action, Bulk
from wire.jsontext import Json, JsonObject
from wire.links import absolute
from wire.rest.fields import Object, Shape, TextOrNull, Time

OF_AN_ITEM = ("payload", "summary", "target", "rationale", "context", "run_at", "gate")
NOT_OF_A_BULK = ("payload", "target", "bulk_key")


class BulkItemBody(ProposalBody):
    def get_fields(self) -> dict[str, Any]:
        return {name: each for name, each in super().get_fields().items() if name in OF_AN_ITEM}


class _Items(serializers.ListField):
    def to_internal_value(self, data: Json) -> Any:
        if isinstance(data, list):
            proposals.require_size(len(data))  # Before any item is read.
        return super().to_internal_value(data)


class BulkBody(ProposalBody):
    items = _Items(child=BulkItemBody(), help_text=f"1 to {MAX_BULK:,}, in the order to run them.")

    def get_fields(self) -> dict[str, Any]:
        fields = super().get_fields()
        return {name: each for name, each in fields.items() if name not in NOT_OF_A_BULK}


class BulkSerializer(Shape):
    id = serializers.CharField(source="bulk.id")
    kind = serializers.CharField(source="bulk.kind")
    agent = serializers.CharField(source="bulk.agent.handle")
    summary = TextOrNull(source="bulk.summary")
    rationale = TextOrNull(source="bulk.rationale")
    run = TextOrNull(source="bulk.run")
    counts = Object(help_text="How many items have each status. A status with none is left out.")
    items = ActionSerializer(source="actions", many=True, help_text="In order.")
    created_at = Time(source="bulk.created_at")
    url = serializers.CharField(help_text="Its page.")


def shape(member: Member, bulk: Bulk, actions: list[Action] | None = None) -> JsonObject:
    actions = actions or items_in_full(bulk)
    counts = dict(Counter(action.status for action in actions))
    url = absolute(bulk.get_absolute_url())
    shaped = BulkSerializer.of({"bulk": bulk, "actions": actions, "counts": counts, "url": url})
    for item, action in zip(shaped["items"], actions, strict=True):
        item.update(unmasked_for(member, action))
    return shaped


class BulksView(MemberView):
    @creates("Propose a bulk", BulkBody, BulkSerializer)
    def post(self, request: Request) -> Response:
        """An item takes the bulk's `summary`, `rationale`, `context` and `run_at` if it has none of
        its own. One invalid item refuses the whole call, with 422 and a pointer such as
        `/items/7/payload/to`. More than 1,000 items is 413.

        Items log the same events as single actions, and the bulk logs `bulk.formed`. Each command
        on a bulk changes all of its items or none. If one is stale or in the wrong status, the
        answer is 409, with that item's id in `action`. A command that would change nothing is 409
        too, unless it is an edit.
        """
        self.member.require(Permission.PROPOSE)
        bulk = self.call.once(
            lambda: proposals.propose_bulk(self.member, **BulkBody.read(self.body)),
            lambda made: find_bulk(self.member, made),
        )
        return Response(shape(self.member, bulk), status=201)


class BulkView(MemberView):
    @reads("Read a bulk", BulkSerializer)
    def get(self, request: Request, bulk_id: str) -> Response:
        return Response(shape(self.member, find_bulk(self.member, bulk_id)))
