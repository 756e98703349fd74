"""The bodies and shapes of runs."""

from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from accounts.models import Member
from mailroom.fields import OneOf, PageUrl
from mailroom.runs import limits, selectors, sharing, summaries
from mailroom.runs.models import REPORTABLE, Run, Speaker, State
from mailroom.runs.transcripts import NewEntry
from wire.jsontext import JsonObject
from wire.paging import DEFAULT_LIMIT, MAX_LIMIT
from wire.rest.fields import (
    Body,
    Duration,
    Flag,
    Object,
    OptionalText,
    Shape,
    Text,
    TextOrNull,
    Time,
)
from wire.rest.queries import Query


class RunEntryBody(Body):
    key = Text(
        max_length=200,
        help_text="Unique in the run. A repeat adds nothing, and the same key with other "
        "content is 422 `entry_key_reused`.",
    )
    role = OneOf(
        Speaker.values,
        default=Speaker.ASSISTANT,
        meaning="An assistant’s text is shown as Markdown.",
    )
    name = OptionalText(max_length=200, help_text="Such as a tool's.")
    text = Text(max_length=limits.LONGEST_ENTRY, allow_blank=True, trim_whitespace=False)
    at = Time(
        required=False,
        allow_null=True,
        help_text="By default, now. It places the run’s actions among the entries. A time in "
        "the future, or before the previous entry, is moved to that bound.",
    )


class RecordRunBody(Body):
    key = Text(
        max_length=200,
        help_text="The same as the `run` of its actions. Each agent has its own keys.",
    )
    title = Text(
        max_length=200,
        required=False,
        allow_blank=True,
        allow_null=True,
        help_text="An empty text clears it.",
    )
    state = OneOf(REPORTABLE, required=False, allow_null=True)
    summary = Text(
        max_length=limits.LONGEST_SUMMARY,
        required=False,
        allow_blank=True,
        allow_null=True,
        help_text="Markdown. An empty text clears it.",
    )
    silent_after = Duration(
        limits=limits.SILENT_AFTER,
        required=False,
        allow_null=True,
        help_text="How long the agent may go without a call: `1s` to `7d`, by default `15m`. A "
        "`waiting` run is given at least a day.",
    )
    entries = serializers.ListSerializer[Any](
        child=RunEntryBody(),
        required=False,
        max_length=limits.ENTRIES_A_CALL,
        help_text="Added to the transcript in this order: up to 200, of 1,000,000 characters "
        "together.",
    )

    def validate_entries(self, entries: list[JsonObject]) -> list[NewEntry]:
        return [NewEntry(**each) for each in entries]


class RunPromptBody(Body):
    prompt = Text(trim_whitespace=False, help_text="Up to 16 KiB. It is never approval.")


class StartRunBody(RunPromptBody):
    agent = Text(max_length=64)
    title = OptionalText(max_length=200, help_text="Default: the prompt's first line.")
    working_copy = OptionalText(max_length=63, help_text="The name of one that the agent offers.")


class RunPrivacyBody(Body):
    private = Flag(help_text="Its shares are kept either way.")


class RunPeopleBody(Body):
    people = serializers.ListField(
        child=Text(max_length=64), min_length=1, max_length=200, help_text="Handles."
    )


class TranscriptQuery(Query):
    after = serializers.IntegerField(
        min_value=0, max_value=limits.ENTRIES_A_RUN, default=0, help_text="An entry's `number`."
    )
    limit = serializers.IntegerField(min_value=1, max_value=MAX_LIMIT, default=DEFAULT_LIMIT)


class RunSummarySerializer(Shape):
    text = serializers.CharField()
    by = serializers.CharField(
        help_text="`agent`, `model` or `outline`. An outline has the first prompt, the tools "
        "used, the actions by status and the last words. A list of runs gives null in "
        "its place."
    )
    model = TextOrNull()
    outdated = Flag(help_text="The run has gone on since it was written.")


class RunSerializer(Shape):
    id = serializers.CharField()
    key = serializers.CharField()
    agent = serializers.CharField(source="agent.handle")
    title = TextOrNull()
    state = serializers.CharField(help_text=f"One of {', '.join(State.values)}.")
    owner = TextOrNull(source="owner.handle")
    private = Flag()
    started_by = TextOrNull(source="started_by.handle")
    options = Object(help_text="What the person who started it chose, such as a model.")
    summary = serializers.SerializerMethodField()
    entry_count = serializers.IntegerField()
    silent_after = Duration()
    created_at = Time()
    heard_at = Time(allow_null=True, help_text="When its agent last reported.")
    ended_at = Time(allow_null=True)
    url = PageUrl()

    @extend_schema_field(RunSummarySerializer(allow_null=True))
    def get_summary(self, run: Run) -> JsonObject | None:
        summary = summaries.written_summary(run)
        return RunSummarySerializer.of(summary) if summary else None


class RunOriginSerializer(Shape):
    type = serializers.CharField(source="origin")
    id = serializers.CharField(source="origin_id")
    sender = serializers.CharField(source="origin_sender.handle")


class RunReplySerializer(Shape):
    id = serializers.CharField()
    body = serializers.CharField()
    url = PageUrl()


class RunInFullSerializer(RunSerializer):
    """Describes what `in_full` gives."""

    origin = RunOriginSerializer(allow_null=True, help_text="Always null for an agent.")
    shared_with = serializers.ListField(
        child=serializers.CharField(), allow_null=True, help_text="Null except for its owner."
    )
    trigger_status = TextOrNull(help_text="How its last prompt's wake went, until it reports.")
    trigger_reason = TextOrNull()
    prompt = TextOrNull(help_text="The id of the message that holds its last prompt.")
    reply = RunReplySerializer(allow_null=True, help_text="Its agent's last, if you may read it.")
    summarising = Flag(help_text="The model has been asked, and has not answered yet.")
    summary_error = TextOrNull(help_text="Why the model gave no summary.")


def in_full(run: Run, reader: Member) -> JsonObject:
    """With an outline where there is no other summary, and what only some may read."""
    owns, reply = sharing.may_share(reader, run), selectors.replies_to(run, reader).last()
    wake = selectors.last_prompt(run) if run.follows_prompt else None
    return RunSerializer.of(run) | {
        "summary": RunSummarySerializer.of(summaries.summary_of(run)),
        "origin": RunOriginSerializer.of(run) if run.origin and not reader.is_agent else None,
        "shared_with": [each.handle for each in selectors.shared_with(run)] if owns else None,
        "trigger_status": wake.trigger_status if wake else None,
        "trigger_reason": (wake.trigger_reason or None) if wake else None,
        "prompt": run.wake or None,
        "reply": RunReplySerializer.of(reply) if reply else None,
        "summarising": run.model_due_at is not None,
        "summary_error": None if reader.is_agent else run.model_trouble or None,
    }


class RunEntrySerializer(Shape):
    number = serializers.IntegerField()
    key = serializers.CharField()
    role = serializers.CharField()
    name = TextOrNull()
    text = serializers.CharField()
    at = Time()
    author = TextOrNull(source="author.handle", help_text="The person who typed it into Sayso.")
