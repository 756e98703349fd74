"""What a panel's form says when it comes back."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.http import QueryDict
from django.utils import timezone
from django.utils.functional import cached_property

from accounts.models import Member
from actions.kinds.registry import kind_named
from actions.models import Action, Revision
from actions.revisions import RevisionChanges
from events.models import Event
from inbox import drafts
from inbox.conflicts import carry_over
from inbox.panel import MINOR_EVENTS, Panel, run_at_control, secrecy_in, shown_connection
from inbox.payloads.controls import Submission
from inbox.payloads.form import form_for
from inbox.questions import QuestionForm
from wire.changes import ABSENT
from wire.jsontext import Json
from wire.problems import FieldError, Invalid, Unreadable
from wire.times import parse_time, parse_zone


class PanelForm:
    """A submitted panel. A field that cannot be read raises `Invalid`, pointing at its control."""

    def __init__(self, action: Action, data: QueryDict) -> None:
        self.action, self._data = action, data
        try:
            self.version = _version_after_minor_events(action, int(data.get("version", "")))
            self.seen = action.revisions.get(number=int(data.get("revision", "")))
            self._zone = parse_zone(data.get("zone", ""))
        except (ValueError, Revision.DoesNotExist):
            raise Unreadable("This form is incomplete. Reload the page.") from None
        self._submission = Submission(data)

    @property
    def as_json(self) -> bool:
        return "payload.json" in self._data

    @cached_property
    def wanted(self) -> RevisionChanges:
        draft = self._data.get("draft")
        shown = drafts.read(self.action, draft) if draft else self.seen.payload
        kind = kind_named(self.action.kind)
        # The form was rendered for the connection that was chosen then, which may not be this one.
        drawn_for = shown_connection(
            self.action, self.seen, kind, self._data.get("draft_connection")
        )
        schema = kind.schema_for(drawn_for)
        secrecy = secrecy_in(shown, self.action, kind)
        markers = self.seen.markers
        form = form_for(markers.worded(shown), schema, self._zone, secrecy, as_json=self.as_json)
        typed = form.read(self._submission, "/payload")
        wanted: RevisionChanges = {"payload": markers.unworded(typed)}
        control = run_at_control(self.seen.run_at, self._zone)
        if (run_at := control.read(self._submission, "/run_at")) != control.value:
            wanted["run_at"] = None if run_at is ABSENT else parse_time(run_at)
        if (moment := wanted.get("run_at")) and moment < timezone.now() - timedelta(minutes=1):
            passed = "This time has passed. Pick a later one, or clear it to run once confirmed."
            self._submission.errors.append(FieldError("/run_at", passed))
        usual = shown_connection(self.action, self.seen, kind)
        if (chosen := self._data.get("connection")) and usual and chosen != usual.id:
            wanted["connection"] = chosen
        if not isinstance(wanted["payload"], dict):
            self._submission.errors.append(FieldError("/payload", "A payload is a JSON object."))
        with self.pointing_at_controls():
            if self._submission.errors:
                raise Invalid.fields(self._submission.errors)
        return wanted

    @property
    def answer(self) -> Json:
        """None if it is no question, which the service then refuses."""
        is_question = kind_named(self.action.kind).is_question and not self.action.erased_at
        question = QuestionForm(self.action, self.seen, self._zone)
        return question.read(self._submission) if is_question else None

    def caught_up(self, member: Member, action: Action, notice: str) -> Panel:
        """The current action, with what changed and whatever the reviewer had typed."""
        as_json = self._data.get("show", "json" if self.as_json else "") == "json"
        shown = Panel(member, action, self.wanted, self.seen, notice, as_json, self.version)
        secrecy = secrecy_in(self.wanted["payload"], action, shown.kind)
        merged, conflicts = carry_over(self.seen, self.wanted, action, secrecy, self._data)
        if conflicts and shown.can["edit"]:
            shown.conflicts = conflicts
        else:
            shown.draft = merged
        return shown

    @contextmanager
    def pointing_at_controls(self) -> Iterator[None]:
        try:
            yield
        except Invalid as problem:
            problem.extensions["controls"] = [self.control_at(at) for at, _ in problem.errors]
            raise

    def control_at(self, pointer: str) -> str:
        while pointer.count("/") > 1 and pointer not in self._submission.names:
            pointer = pointer.rpartition("/")[0]
        return self._submission.names.get(pointer, pointer.removeprefix("/"))


def _version_after_minor_events(action: Action, version: int) -> int:
    """The version that a form may still act on, if it has missed only minor events."""
    if version < action.version:
        events = Event.objects.filter(subject=action.id, type__in=MINOR_EVENTS)
        minor = {data["version"] for data in events.values_list("data", flat=True)}
        while version + 1 in minor:
            version += 1
    return version
