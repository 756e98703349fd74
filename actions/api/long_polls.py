"""When a long-poll for an action or a plan answers, and what it waits for until then."""

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.models import Member
from actions.acknowledgements import ANSWERED
from actions.execution import claims
from actions.models import Action
from events import feed
from events.long_polls import Wait, WaitingResponse
from wire.jsontext import JsonObject
from wire.rest.queries import WaitQuery


class ActionQuery(WaitQuery):
    after_version = serializers.IntegerField(
        required=False, help_text="Wait for any change after this version instead."
    )


class LongPoll:
    """Make it before reading the actions, so that no change can slip in between."""

    def __init__(self, member: Member, request: Request) -> None:
        self._member, self._query = member, ActionQuery.read(request)
        self._seconds = self._query["wait"]
        self._seq = feed.head().seq if self._seconds else 0

    def checked(self, action: Action) -> Action:
        """The action, held if an agent waits for it and its claim would fail."""
        agent_waits = self._seconds and self._member.is_agent
        return claims.hold_if_it_must_wait(self._member, action) if agent_waits else action

    def respond(
        self, answer: JsonObject, actions: list[Action], current: Action | None
    ) -> Response:
        """`answer` describes the `actions`, of which `current` is the next to run."""
        claimable_in = None
        if "after_version" in self._query:
            has_news = answer["version"] > self._query["after_version"]
        else:
            claimable_in = claims.seconds_until_claimable(current) if current else None
            has_news = answer["status"] in ANSWERED or claimable_in == 0
        if has_news or not self._seconds:
            return Response(answer)
        tenant_id = self._member.tenant_id
        subjects = {tenant_id, *(each.id for each in actions)}  # The tenant's: a pause may end.
        wait = Wait(
            tenant_id,
            self._seq,
            lambda event: event.subject in subjects,
            self._seconds,
            claimable_in,
        )
        return WaitingResponse(answer, wait)
