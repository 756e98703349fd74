"""Serializers for items, and the routes that mail does not share."""

from collections.abc import Sequence

from django.urls import URLPattern, path
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.models import Member
from accounts.openapi import lists, reads, writes
from accounts.rest import MemberView
from events.api import EventSerializer
from mailroom.directory.selectors import member_called, members_called
from mailroom.fields import OneOf
from mailroom.memos.api import LaunchBody, MemoSerializer, RecipeBody, RecipeSerializer
from mailroom.messages.models import NOT_APPROVAL
from mailroom.messages.serializers import MessageSerializer
from mailroom.requests import handover, history, preferences, selectors, transitions
from mailroom.requests.models import Item, Receiving, Type
from mailroom.requests.selectors import teammates_of
from mailroom.runs.models import Run
from mailroom.runs.selectors import visible_to
from mailroom.runs.serializers import RunInFullSerializer, in_full
from wire.jsontext import JsonObject
from wire.links import absolute
from wire.rest.fields import Body, Flag, OptionalText, Shape, Text, TextOrNull, Time, WholeNumber

_MOST_CHOSEN = 200
_MOST_STARTS = 100
# Items are listed together with mail, so they have mail's fields too, with neutral values.
_AS_PLAIN_MAIL: JsonObject = {
    "attachments": [],
    "priority": "normal",
    "needs": "nothing",
    "options": {},
    "notice": NOT_APPROVAL,
    **dict.fromkeys(("unanswered", "broadcast", "external", "signed"), False),
    **dict.fromkeys(("lease_until", "signed_with", "signature", "about", "run")),
}


class ItemBody(Body):
    to = serializers.ListField(child=Text())
    type = OneOf(Type.values, default=Type.MESSAGE)
    subject = OptionalText()
    body = OptionalText(trim_whitespace=False)
    recipe = RecipeBody(required=False, allow_null=True)
    runs = serializers.ListField(
        child=Text(),
        default=list,
        help_text="The ids of up to five runs that you can read. A handoff has one, of your own.",
    )
    share = Flag(default=False, help_text="Share your private runs among them with the recipients.")


class ItemReplyBody(Body):
    body = Text(trim_whitespace=False)
    all = Flag(default=False)


class ItemResultBody(Body):
    pull_request = OptionalText(
        help_text="A link, or a name such as shop#412. A link loses its user, its password, and "
        "any parameter that is named like a secret, such as `token` or `sig`."
    )
    branch = OptionalText()


class StartFromRequestBody(LaunchBody):
    number = WholeNumber(
        default=1,
        min_value=1,
        max_value=_MOST_STARTS,
        help_text="Which of your runs from this request it is. Raise it to start another.",
    )


class ReceivingBody(Body):
    everyone = Flag(
        required=False,
        help_text="If false, only `chosen` can send to you, though anyone can reply in a thread "
        "where you wrote to them.",
    )
    chosen = serializers.ListField(
        child=Text(max_length=64), required=False, max_length=_MOST_CHOSEN, help_text="Handles."
    )
    do_not_disturb = Flag(
        required=False,
        help_text="Turns off the toast and the badges of Requests and Messages. It refuses "
        "nothing, and handoffs still count on the badge.",
    )


class BlockBody(Body):
    person = Text(max_length=64, help_text="A handle.")


class AttachedRunSerializer(Shape):
    available = serializers.BooleanField(help_text="If false, there is no other field.")
    id = serializers.CharField(required=False)
    title = serializers.CharField(required=False)
    state = serializers.CharField(required=False)
    url = serializers.URLField(required=False)


class ItemSerializer(MessageSerializer):
    state = serializers.CharField(help_text="A message is `waiting` until you have read it.")
    stale = serializers.BooleanField(help_text="A request that has been open for 14 days.")
    recipe = RecipeSerializer(allow_null=True)
    runs = AttachedRunSerializer(many=True)
    runs_started = AttachedRunSerializer(many=True)
    pull_request = TextOrNull()
    branch = TextOrNull()
    ended_at = Time(allow_null=True)
    delete_at = Time(allow_null=True)


class ReceivingSerializer(Shape):
    everyone = serializers.BooleanField()
    chosen = serializers.ListField(child=serializers.CharField())
    blocked = serializers.ListField(child=serializers.CharField())
    do_not_disturb = serializers.BooleanField()


def shapes(reader: Member, items: Sequence[Item]) -> list[JsonObject]:
    run_ids = [each for item in items for each in (*item.runs, *item.runs_started)]
    runs = visible_to(reader).in_bulk(run_ids)
    return [ItemSerializer.of(_as_read_by(reader, each, runs)) for each in items]


def receiving_shape(person: Member, receiving: Receiving) -> JsonObject:
    handles = {
        name: [each.handle for each in teammates_of(person).filter(id__in=vars(receiving)[name])]
        for name in ("chosen", "blocked")
    }
    return ReceivingSerializer.of(vars(receiving) | handles)


def _as_read_by(reader: Member, item: Item, runs: dict[str, Run]) -> JsonObject:
    own_copy = item.receipt_of(reader) if item.type == Type.MESSAGE else None
    return {
        **_AS_PLAIN_MAIL,
        **vars(item),
        **vars(item.content),
        **vars(item.result),
        "from": item.sender.handle,
        "to": [each.handle for each in item.recipients],
        "state": own_copy.state if own_copy else item.state,
        "assignee": item.assignee.handle if item.assignee else None,
        "recipients": item.receipts.all(),
        "runs": [_card(runs.get(each)) for each in item.runs],
        "runs_started": [_card(runs.get(each)) for each in item.runs_started],
        "url": absolute(item.get_absolute_url()),
    }


def _card(run: Run | None) -> JsonObject:
    if run is None:
        return {"available": False}
    url = absolute(run.get_absolute_url())
    return {"available": True, "id": run.id, "title": run.name, "state": run.state, "url": url}


class ResultView(MemberView):
    @writes("Record a request’s pull request and branch", ItemResultBody, ItemSerializer)
    def post(self, request: Request, message_id: str) -> Response:
        """Its assignee can, while it is `taken` or `done`."""
        transitions.record(self.member, message_id, **ItemResultBody.read(self.body))
        return Response(shapes(self.member, [selectors.find_item(self.member, message_id)])[0])


class StartView(MemberView):
    @writes("Start a run from a request", StartFromRequestBody, RunInFullSerializer, status=201)
    def post(self, request: Request, message_id: str) -> Response:
        """Its assignee can, while it is `taken`.

        What is left out comes from the recipe, and with no recipe the prompt is the request's body.
        With no agent that you may wake, the answer is 403 `no_agent`. A repeat answers with the
        same run, or with 409 `already_started` if it asks for something else.
        """
        chosen = StartFromRequestBody.read(self.body)
        run = handover.start_run(self.member, message_id, **chosen)
        return Response(in_full(run, self.member), status=201)


class TakeRecipeView(MemberView):
    @writes("Take a recipe into your memos", None, MemoSerializer, status=201)
    def post(self, request: Request, message_id: str) -> Response:
        """A request's assignee can, also once it is `done`, and so can any recipient of a message.

        Each can take it once.
        """
        Body.read(self.body)
        memo = handover.take_recipe(self.member, message_id)
        return Response(MemoSerializer.of(memo), status=201)


class StepsView(MemberView):
    @lists("Read the steps of a request", EventSerializer)
    def get(self, request: Request, message_id: str) -> Response:
        """They are the events of anything that a person sent to people, oldest first.

        `item.sent` says who sent which `type`, and `to` whom. These say who took a step:
        `item.read`, `item.taken`, `item.taken_over`, `item.declined`, `item.handed_back`,
        `item.run_started`, `item.recipe_taken`, `item.result_recorded`, `item.done` and
        `item.withdrawn`.

        Sayso itself adds `item.left`, which names the `person` who was removed,
        `item.declined_by_everyone`, `item.marked_stale` and `item.deleted`. `item.erased` says that
        retention or an erasure took its words.
        """
        steps = history.steps_of(selectors.find_item(self.member, message_id))
        return Response({"results": [EventSerializer.of(each) for each in steps], "next": None})


class ReceivingView(MemberView):
    @reads("Read your receiving settings", ReceivingSerializer)
    def get(self, request: Request) -> Response:
        return Response(receiving_shape(self.member, selectors.receiving_of(self.member)))

    @writes("Change your receiving settings", ReceivingBody, ReceivingSerializer)
    def patch(self, request: Request) -> Response:
        """They apply to what is sent afterwards. `receiving.changed` says which `changed`."""
        given = ReceivingBody.read(self.body)
        if "chosen" in given:
            given["chosen"] = members_called(given["chosen"], "/chosen")
        return Response(receiving_shape(self.member, preferences.change(self.member, **given)))


def blocking(name: str, summary: str, *, blocked: bool) -> URLPattern:
    class BlockView(MemberView):
        @writes(summary, BlockBody, ReceivingSerializer)
        def post(self, request: Request) -> Response:
            """A blocked person gets the same refusal as one who is not chosen.

            The events `receiving.blocked` and `receiving.unblocked` name the `person`.
            """
            selectors.require_person(self.member)
            other = member_called(BlockBody.read(self.body)["person"], "/person")
            changed = preferences.set_blocked(self.member, other, blocked=blocked)
            return Response(receiving_shape(self.member, changed))

    return path(f"receiving/{name}", BlockView.as_view())
