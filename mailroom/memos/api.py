from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.openapi import creates, lists, reads, writes
from accounts.rest import MemberView
from mailroom.directory.selectors import member_called
from mailroom.memos import launch, services
from mailroom.memos.models import Memo
from mailroom.runs.serializers import RunInFullSerializer, in_full
from wire.rest.fields import Body, OptionalText, Shape, Text, TextOrNull, Time
from wire.rest.queries import PageQuery, paged


class MemoEditBody(Body):
    prompt = Text(trim_whitespace=False, help_text="Up to 16 KiB.")


class MemoBody(MemoEditBody):
    owner = OptionalText(max_length=64, help_text="For an agent: the handle of a person.")


class RecipeBody(Body):
    prompt = Text(trim_whitespace=False)
    agent = OptionalText(max_length=64)
    model = OptionalText()
    effort = OptionalText()
    repository = OptionalText(
        help_text="It is never fetched. Its credentials, query and fragment are stripped, and "
        "an address whose password cannot be told from its path is refused."
    )


class LaunchBody(RecipeBody):
    """What is left out comes from the recipe."""

    prompt = Text(trim_whitespace=False, required=False)
    working_copy = OptionalText(
        max_length=63,
        help_text="By default, the agent’s copy of the repository, or none if it offers no "
        "copies. If it offers several of that repository, the answer is 422 "
        "`ambiguous_working_copy`, and if only others, 422 `no_working_copy`. Empty "
        "means the watcher’s own folder.",
    )


class SendMemosBody(LaunchBody):
    memos = serializers.ListField(child=Text(max_length=32), help_text="Their ids, in order.")


class RecipeSerializer(Shape):
    prompt = serializers.CharField()
    agent = TextOrNull()
    model = TextOrNull()
    effort = TextOrNull()
    repository = TextOrNull()


class MemoSerializer(Shape):
    id = serializers.CharField()
    owner = serializers.CharField(source="owner.handle", required=False)
    author = serializers.CharField(source="author.handle", required=False)
    prompt = serializers.CharField(source="recipe.prompt", required=False)
    recipe = RecipeSerializer(required=False)
    item = TextOrNull(required=False, help_text="The id of what its recipe rode on.")
    goes_alone = serializers.BooleanField(required=False)
    created_at = Time(required=False)


class MemosView(MemberView):
    @lists("List your memos", MemoSerializer, PageQuery, name="memos_list")
    def get(self, request: Request) -> Response:
        return Response(paged(request, services.memos_of(self.member), MemoSerializer, key="seq"))

    @creates("Add a memo, or draft one for a person", MemoBody, MemoSerializer)
    def post(self, request: Request) -> Response:
        """A person can have 200 memos, and an agent up to 20 drafts at a time for each person.

        An agent gets back only the `id`, so a repeat tells it nothing of what became of the memo.
        The event is `memo.added` or `memo.drafted`. Like `memo.edited`, `memo.sent` and
        `memo.deleted`, it names the `owner` and holds no text, and only the owner and admins read
        it.
        """
        if self.member.is_agent:
            draft = self.call.once(self._add, lambda memo_id: Memo(id=memo_id))
            return Response({"id": draft.id}, status=201)
        memo = self.call.once(self._add, lambda memo_id: services.find_memo(self.member, memo_id))
        return Response(MemoSerializer.of(memo), status=201)

    def _add(self) -> Memo:
        given = MemoBody.read(self.body)
        owner = member_called(given["owner"], "/owner") if given.get("owner") else self.member
        return services.add(self.member, owner, given["prompt"])


class MemoView(MemberView):
    @reads("Read a memo", MemoSerializer)
    def get(self, request: Request, memo_id: str) -> Response:
        return Response(MemoSerializer.of(services.find_memo(self.member, memo_id)))

    @writes("Edit a memo", MemoEditBody, MemoSerializer)
    def patch(self, request: Request, memo_id: str) -> Response:
        memo = services.edit(self.member, memo_id, **MemoEditBody.read(self.body))
        return Response(MemoSerializer.of(memo))

    @writes("Delete a memo", None, MemoSerializer)
    def delete(self, request: Request, memo_id: str) -> Response:
        return Response(MemoSerializer.of(services.delete(self.member, memo_id)))


class SendView(MemberView):
    @writes("Send memos to an agent", SendMemosBody, RunInFullSerializer, status=201)
    def post(self, request: Request) -> Response:
        """They leave your queue, and start one private run.

        Several are joined in order, with a `---` line between, and must fit in 16 KiB together. A
        memo that was taken from a recipe cannot be joined to others (422 `goes_alone`). A prompt or
        an option given here replaces the memos' own. A repeat answers with the same run, or with
        409 `already_started` if the prompt or an option differs.
        """
        chosen = SendMemosBody.read(self.body)
        run = launch.send(self.member, chosen.pop("memos"), **chosen)
        return Response(in_full(run, self.member), status=201)
