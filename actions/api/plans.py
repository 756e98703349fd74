"""Proposing a plan, and reading or waiting for it."""

import re
from typing import Any

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.models import Member
from accounts.openapi import creates, reads
from accounts.rest import MemberView
from accounts.roles import Permission
from actions import markers
from actions.api import bulks
from actions.api.long_polls import ActionQuery, LongPoll
from actions.api.request_serializers import ProposalBody
from actions.api.response_serializers import ActionSerializer
from actions.bulks.selectors import items_in_full
from actions.lifecycle import Status
from actions.models import Action, Bulk
from actions.plans import proposals
from actions.plans.selectors import current_step, find_plan, status_of
from actions.selectors import may_read
from wire.jsontext import Json, JsonObject
from wire.links import absolute
from wire.rest.fields import Body, OptionalText, Shape, Text, TextOrNull, Time

_MOST_INPUTS = 50
_OF_A_STEP = (*bulks.OF_AN_ITEM, "kind", "connection", "name", "inputs")
_NOT_OF_A_PLAN = (*bulks.NOT_OF_A_BULK, "kind", "refuse_repeat")


class InputBody(Body):
    step = Text(max_length=64, help_text="An earlier step's name.")

    def get_fields(self) -> dict[str, Any]:
        meaning = "A JSON Pointer into that step's `result`."
        pointer = Text(max_length=500, allow_blank=True, trim_whitespace=False, help_text=meaning)
        return super().get_fields() | {"from": pointer}

    def validate_from(self, pointer: str) -> str:
        if not re.fullmatch("(/([^/~]|~[01])*)*", pointer):
            raise serializers.ValidationError("Give a JSON Pointer, such as /body/id.")
        return pointer


class _Inputs(serializers.DictField):
    child = InputBody()

    def to_internal_value(self, data: Json) -> Any:
        names = data if isinstance(data, dict) else ()
        if len(names) > _MOST_INPUTS:
            raise serializers.ValidationError(f"Give at most {_MOST_INPUTS}.")
        if not all(re.fullmatch(markers.NAME, name) for name in names):
            raise serializers.ValidationError("A name has up to 64 letters, digits, _, . and -.")
        return super().to_internal_value(data)


class StepBody(ProposalBody):
    name = OptionalText(max_length=64, help_text="For later steps' `inputs`. Default: `step1`, …")
    inputs = _Inputs(
        required=False,
        allow_null=True,
        help_text=f"Up to {_MOST_INPUTS} values from earlier steps, by name. Each has `step`, that "
        "step's name, and `from`, a JSON Pointer into its `result`. It fills `{{name}}` in the "
        "payload.",
    )

    def get_fields(self) -> dict[str, Any]:
        return {name: each for name, each in super().get_fields().items() if name in _OF_A_STEP}

    def validate_name(self, name: str) -> str:
        if not re.fullmatch(r"[\w. -]*", name):
            raise serializers.ValidationError("Use letters, digits, spaces, _, . and -.")
        return name


class _Steps(serializers.ListField):
    def to_internal_value(self, data: Json) -> Any:
        if isinstance(data, list):
            proposals.require_size(len(data))  # Before any step is read.
        return super().to_internal_value(data)


class PlanBody(ProposalBody):
    steps = _Steps(
        child=StepBody(),
        help_text=f"{proposals.FEWEST_STEPS} to {proposals.MOST_STEPS}, in the order to run them.",
    )

    def get_fields(self) -> dict[str, Any]:
        fields = super().get_fields()
        return {name: each for name, each in fields.items() if name not in _NOT_OF_A_PLAN}


class PlanSerializer(Shape):
    id = serializers.CharField(source="plan.id")
    status = serializers.ChoiceField(
        Status.choices, help_text="The most pressing of its steps'. `executed` once all are."
    )
    version = serializers.IntegerField(help_text="Raised by every change to a step.")
    agent = serializers.CharField(source="plan.agent.handle")
    summary = TextOrNull(source="plan.summary")
    rationale = TextOrNull(source="plan.rationale")
    run = TextOrNull(source="plan.run")
    steps = ActionSerializer(many=True, help_text="In order.")
    created_at = Time(source="plan.created_at")
    url = serializers.CharField(help_text="Its page.")

    @classmethod
    def for_reader(
        cls, member: Member, plan: Bulk, steps: list[Action] | None = None
    ) -> JsonObject:
        """Someone who is limited to some kinds gets only the steps of those."""
        steps = steps or items_in_full(plan)
        whole = {
            "plan": plan,
            "status": status_of({step.status for step in steps}),
            "version": sum(step.version for step in steps),
            "steps": [],
            "url": absolute(plan.get_absolute_url()),
        }
        readable = (step for step in steps if may_read(member, step))
        return cls.of(whole) | {"steps": [ActionSerializer.for_reader(member, s) for s in readable]}


class PlansView(MemberView):
    @creates("Propose a plan", PlanBody, PlanSerializer)
    def post(self, request: Request) -> Response:
        """It makes all of the steps, or none. A step inherits the plan's fields that it omits and
        can use.

        `{{name}}` in a step's payload is a marker only if its `inputs` has that name, and any other
        braces are text. A string that is only the marker takes the value with its type. A marker
        cannot name a file, and in a question it can only be text. An edit that would send part of a
        marker as text is 422 `stray_marker`.

        The values are put in once, when the step's turn comes, and are never read for markers
        themselves. That makes a new revision, so `payload` shows what ran. It does not count as an
        edit, and `proposed_payload` keeps the markers. A field that is filled with a secret is
        masked whole, and no secret fills a question.

        Until the earlier steps are `executed`, a confirmed step stays `scheduled`, and `waits_for`
        says why. Claiming it is 409 `held`, and answering a question is 409 `not_its_turn`.
        """
        self.member.require(Permission.PROPOSE)
        plan = self.call.once(
            lambda: proposals.propose_plan(self.member, **PlanBody.read(self.body)),
            lambda made: find_plan(self.member, made),
        )
        return Response(PlanSerializer.for_reader(self.member, plan), status=201)


class PlanView(MemberView):
    @reads("Read a plan, or wait for it", PlanSerializer, ActionQuery)
    def get(self, request: Request, plan_id: str) -> Response:
        """With `wait`, answers once it has ended or stopped, or a step can be claimed."""
        poll = LongPoll(self.member, request)
        plan = find_plan(self.member, plan_id)
        steps = items_in_full(plan)
        if step := current_step(steps):
            steps[steps.index(step)] = step = poll.checked(step)
        return poll.respond(PlanSerializer.for_reader(self.member, plan, steps), steps, step)
