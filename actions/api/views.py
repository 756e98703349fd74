"""Proposing, reading and waiting, and an action's history, comments and rationales."""

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.openapi import creates, lists, reads, writes
from accounts.rest import MemberView
from accounts.roles import Permission
from actions import acknowledgements, decisions, proposals
from actions.api.long_polls import ActionQuery, LongPoll
from actions.api.request_serializers import MAX_REMARK, PatchBody, ProposalBody
from actions.api.response_serializers import ActionSerializer
from actions.filters import ActionFilter
from actions.models import Action, Remark
from actions.review import comments, rationales
from actions.selectors import find_action, in_full, visible_to
from events.api import EventSerializer
from events.log import writing
from wire.problems import Forbidden, Invalid
from wire.rest.fields import Body, Shape, Text, TextOrNull, Time
from wire.rest.queries import PageQuery, paged


class ActionsView(MemberView):
    @lists("List actions", ActionSerializer, PageQuery, ActionFilter, name="actions_list")
    def get(self, request: Request) -> Response:
        actions = ActionFilter.apply(visible_to(self.member), request.query_params, self.member)
        filters = ActionFilter.declared()
        return Response(
            paged(request, in_full(actions), ActionSerializer, key="seq", filters=filters)
        )

    @creates("Propose an action", ProposalBody, ActionSerializer)
    def post(self, request: Request) -> Response:
        self.member.require(Permission.PROPOSE)
        action = self.call.once(self._propose, lambda made: find_action(self.member, made))
        return Response(ActionSerializer.for_reader(self.member, action), status=201)

    def _propose(self) -> Action:
        body = ProposalBody.read(self.body)
        if not body.pop("refuse_repeat", False):
            return proposals.propose(self.member, **body)
        with writing(self.member.tenant_id):
            action = proposals.propose(self.member, **body)
            acknowledgements.refuse_repeat(action)
        return action


class ActionView(MemberView):
    @reads("Read an action, or wait for it", ActionSerializer, ActionQuery)
    def get(self, request: Request, action_id: str) -> Response:
        """With `wait`, answers once the agent has something to learn or do, or time is up."""
        poll = LongPoll(self.member, request)
        action = poll.checked(find_action(self.member, action_id))
        return poll.respond(ActionSerializer.for_reader(self.member, action), [action], action)

    @writes("Edit or revise an action", PatchBody, ActionSerializer)
    def patch(self, request: Request, action_id: str) -> Response:
        """A reviewer's edit, or the agent's revision. Either clears any confirmation."""
        self.member.require(Permission.PROPOSE if self.member.is_agent else Permission.DECIDE)
        body = PatchBody.read(self.body)
        if not self.member.is_agent and body.pop("rationale", ""):
            raise Invalid.at("/rationale", "Only the agent gives a rationale. Add a comment.")
        change = proposals.revise if self.member.is_agent else decisions.edit
        action = change(self.member, action_id, **body)
        return Response(ActionSerializer.for_reader(self.member, action))


class HistoryView(MemberView):
    @lists("An action's events", EventSerializer)
    def get(self, request: Request, action_id: str) -> Response:
        """All of them, oldest first."""
        action = find_action(self.member, action_id)
        events = self.member.reader.events().filter(subject=action.id)
        return Response({"results": [EventSerializer.of(each) for each in events], "next": None})


class CommentBody(Body):
    text = Text(max_length=MAX_REMARK)


class CommentSerializer(Shape):
    id = serializers.CharField()
    by = serializers.CharField()
    text = serializers.CharField()
    at = Time()


class RationaleSerializer(Shape):
    text = TextOrNull()
    revision = serializers.IntegerField(help_text="The one that it explains.")
    model = TextOrNull(help_text="The model that wrote it, if the agent did not.")
    at = Time()


class CommentsView(MemberView):
    @lists("An action's comments", CommentSerializer)
    def get(self, request: Request, action_id: str) -> Response:
        """All of them, oldest first. Only people can read them."""
        if self.member.is_agent:
            raise Forbidden("Only people can read comments.")
        found = comments.comments_on(find_action(self.member, action_id))
        return Response({"results": [CommentSerializer.of(each) for each in found], "next": None})

    @creates("Comment on an action", CommentBody, CommentSerializer)
    def post(self, request: Request, action_id: str) -> Response:
        """A comment leaves the action's `version` alone, which an assignment or a rationale
        raises. Once the action is erased, the answer is 409 `erased`.
        """
        self.member.require(Permission.DECIDE)
        remark = self.call.once(
            lambda: comments.add(self.member, action_id, **CommentBody.read(self.body)),
            lambda made: Remark.objects.get(id=made),
        )
        found = comments.comments_on(remark.action)
        comment = next(each for each in found if each.id == remark.id)
        return Response(CommentSerializer.of(comment), status=201)


class RationalesView(MemberView):
    @lists("An action's rationales", RationaleSerializer)
    def get(self, request: Request, action_id: str) -> Response:
        """All of them, oldest first."""
        found = rationales.rationales_of(find_action(self.member, action_id))
        return Response({"results": [RationaleSerializer.of(each) for each in found], "next": None})
