"""A question on its panel: its choices, or the form for its answer."""

from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from itertools import islice
from zoneinfo import ZoneInfo

from actions.kinds.ask_person import answers
from actions.lifecycle import Move
from actions.models import Action, Revision
from events.models import Event
from inbox.aids.facts import Fact, facts_in
from inbox.payloads.controls import Control, Group, RawJson, Rows, Submission
from inbox.payloads.form import form_for
from wire import jsontext
from wire.changes import ABSENT
from wire.jsontext import Json
from wire.masks import Secrecy
from wire.problems import FieldError, Invalid
from wire.schemas import IS_CUSTOM

_MOST_FACTS = 100


@dataclass(frozen=True)
class QuestionForm:
    action: Action
    revision: Revision
    zone: ZoneInfo

    @property
    def text(self) -> str:
        return str(self.revision.shown["question"])

    @cached_property
    def choices(self) -> list[answers.Choice]:
        return answers.choices_of(self.revision.shown)

    @property
    def has_form(self) -> bool:
        """Not if the form would give away a secret, or lacks a value from an earlier step."""
        shown, real = map(answers.schema_of, (self.revision.shown, self.revision.payload))
        return not self.choices and shown == real

    @cached_property
    def chosen(self) -> list[int]:
        """Where the answer is among the choices, from 1. Masked labels could not tell."""
        if not (self.action.is_answered and self.action.result):
            return []
        label = answers.in_words(self.action.result["answer"])
        choices = answers.choices_of(self.revision.payload)
        return [number for number, each in enumerate(choices, 1) if each.label == label]

    @property
    def answer(self) -> str:
        return answers.in_words(self.action.answer)

    @property
    def facts(self) -> list[Fact]:
        """A form's answer, field by field. Empty for any other, and for one too long to list."""
        answer = self.action.answer
        facts = [*islice(facts_in(answer), _MOST_FACTS + 1)] if isinstance(answer, dict) else []
        return facts if len(facts) <= _MOST_FACTS else []

    @property
    def answered_by(self) -> str:
        events = Event.objects.filter(subject=self.action.id, type=Move.ANSWER.event_type)
        return events.values_list("actor", flat=True).first() or "a reviewer"

    @cached_property
    def control(self) -> Control:
        schema = answers.schema_of(self.revision.payload)
        shared = {key: schema[key] for key in ("$defs", "definitions") if key in schema}
        whole = {"type": "object", "properties": {"answer": schema}, "required": ["answer"]}
        # As a custom kind's, so that no default is shown as if it had been filled in.
        form = form_for({}, whole | shared | {IS_CUSTOM: True}, self.zone, Secrecy())
        if isinstance(form, Group):
            return form.children["answer"]
        return RawJson("payload/answer", "Answer", {}, ABSENT, True, self.zone)

    @property
    def shape(self) -> str:
        """What was typed outlasts a revision of the question, unless that changes its form."""
        return sha256(jsontext.canonical(answers.schema_of(self.revision.payload))).hexdigest()[:12]

    def read(self, submission: Submission) -> Json:
        if self.choices:
            return answers.chosen(self.revision.payload, submission.data.get("choice", ""))
        answer = self.control.read(submission, "/answer")
        if answer is ABSENT and isinstance(self.control, Group):
            answer = {}  # Its schema then says which fields it lacks.
        if answer is ABSENT and isinstance(self.control, Rows):
            answer = []
        if submission.errors or answer is ABSENT:
            raise Invalid.fields(
                submission.errors or [FieldError("/answer", "Give an answer first.")]
            )
        return answer
