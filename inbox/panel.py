"""What an opened action shows."""

from dataclasses import dataclass, field
from datetime import datetime
from zoneinfo import ZoneInfo

from django.utils import timezone
from django.utils.functional import cached_property

from accounts.models import Member
from actions import revisions
from actions.execution.used_connection import HAS_RUN, used_connection
from actions.kinds import unfilled
from actions.kinds.base import Kind
from actions.kinds.registry import kind_named
from actions.lifecycle import Move
from actions.models import Action, Revision
from actions.permissions import decides
from actions.review import assignment, presence, rationales
from actions.revisions import RevisionChanges
from actions.selectors import is_out_of_turn
from connections import access
from connections.models import Connection
from events.models import Event
from events.sentences import history_line
from inbox import drafts
from inbox.aids.amounts import with_money
from inbox.aids.sidebar import Sidebar
from inbox.conflicts import Question
from inbox.diffs import Differ, Pair
from inbox.payloads.controls import Control, Group, Moment
from inbox.payloads.form import form_for
from inbox.questions import QuestionForm
from wire import jsontext
from wire.changes import same
from wire.jsontext import JsonObject
from wire.masks import Secrecy
from wire.problems import FieldError
from wire.times import format_time

# Minor events. They raise the version without changing what is decided, and show live.
MINOR_EVENTS = (assignment.ASSIGNED, rationales.REQUESTED, rationales.GIVEN)
_MOST_MISSED = 5
_NEED_ITS_AGENT = (Move.CONFIRM, Move.RETRY, Move.EDIT, Move.REQUEST_CHANGES)


@dataclass
class Panel:
    member: Member
    action: Action
    draft: RevisionChanges | None = None  # What the reviewer has typed and not yet saved.
    seen: Revision | None = None  # What they last looked at.
    notice: str = ""
    as_json: bool = False
    seen_version: int | None = None
    conflicts: list[Question] = field(default_factory=list)  # Between `draft` and newer revisions.
    differ: Differ = field(default_factory=Differ)

    minor_events = " ".join(MINOR_EVENTS)

    @cached_property
    def kind(self) -> Kind:
        return kind_named(self.action.kind)

    @property
    def decides(self) -> bool:
        return decides(self.member, self.action.kind)

    @cached_property
    def can(self) -> dict[str, bool]:
        barred = [Move.CONFIRM, Move.EDIT] if self.kind.is_question else [Move.ANSWER]
        barred += [Move.ANSWER] if self.kind.is_question and self.is_out_of_turn else ()
        barred += _NEED_ITS_AGENT if self.action.agent.removed_at else ()
        barred += (Move.CONFIRM, Move.RETRY) if self.owned_by_others else ()
        return {
            move.name.lower(): self.decides and self.action.allows(move) and move not in barred
            for move in Move
        }

    @property
    def owned_by_others(self) -> str:
        """Who alone can confirm it, if this person is not among them."""
        connection = self.connection if self.action.allows(Move.EDIT) else None
        is_barred = connection and not connection.open_to(self.member)
        return access.confirmers(connection) if connection and is_barred else ""

    @cached_property
    def is_out_of_turn(self) -> bool:
        return is_out_of_turn(self.action)

    @property
    def base(self) -> Revision:
        """What the form edits. With conflicts it is the old revision, so saving is refused."""
        return self.seen if self.seen and self.conflicts else self.action.current

    @property
    def payload(self) -> JsonObject:
        """With its secrets, so only `masked` is for showing."""
        saved = self.action.current
        # Someone who may not reveal a secret could test a guess by whether the draft differs.
        draft = None if saved.secrecy and not self.decides else self.draft
        return (draft or {}).get("payload", saved.payload)

    @cached_property
    def secrecy(self) -> Secrecy:
        return secrecy_in(self.payload, self.action, self.kind)

    @cached_property
    def masked(self) -> JsonObject:
        payload: JsonObject = self.secrecy.mask(self.payload)
        return payload

    @property
    def has_markers(self) -> bool:
        return bool(self.base.markers.found_in(self.masked))

    @property
    def lacks_values(self) -> bool:
        """Its turn in a plan has come, and an earlier step did not give what it needs."""
        return self.action.awaits_decision and self.has_markers and not self.is_out_of_turn

    @property
    def fields(self) -> list[Pair]:
        """As text, in the form's order, after a target that the agent stated and no field shows."""
        written = with_money(self.base.markers.worded(self.masked), self.kind.schema)
        known, target = self.kind.schema.get("properties", {}), self.action.target
        payload = {key: written[key] for key in (*known, *written) if key in written}
        stated = target and not self.kind.targets(self.masked)
        return [
            *(self.differ.side_by_side(target, target, ("Target",)) if stated else ()),
            *self.differ.payloads(payload, payload, self.kind),
        ]

    @property
    def draft_json(self) -> str:
        """The form is read back against this, since the server keeps no drafts."""
        if same(self.payload, self.base.payload):
            return ""
        if self.secrecy:
            return drafts.seal(self.action, self.payload)
        return jsontext.dump(self.payload)

    @property
    def has_draft(self) -> bool:
        return bool(self.draft_json or {"run_at", "connection"} & (self.draft or {}).keys())

    @cached_property
    def misfits(self) -> list[FieldError]:
        if self.action.is_final:
            return []
        return unfilled.misfits(self.kind, self.payload, self.base.markers, self.connection)

    @cached_property
    def form(self) -> Control:
        schema = self.kind.schema_for(self.connection)
        return form_for(
            self.base.markers.worded(self.payload),
            schema,
            _zone(),
            self.secrecy,
            errors=self.misfits,
            as_json=self.as_json,
            context=self.action.context,
        )

    @property
    def has_editor(self) -> bool:
        """Whether the kind lays the form out itself, which then needs no preview beside it."""
        return bool(self.kind.editor_template) and self.can["edit"] and isinstance(self.form, Group)

    @cached_property
    def question(self) -> QuestionForm:
        return QuestionForm(self.action, self.action.current, _zone())

    @property
    def run_at(self) -> Control:
        moment = (self.draft or {}).get("run_at", self.base.run_at)
        return run_at_control(moment, _zone())

    @cached_property
    def connection(self) -> Connection | None:
        if self.action.status in HAS_RUN:
            return used_connection(self.action)
        chosen = (self.draft or {}).get("connection") if self.action.allows(Move.EDIT) else None
        return shown_connection(self.action, self.base, self.kind, chosen)

    @property
    def to_connect(self) -> str:
        """What an admin must connect before this can be confirmed, if anything."""
        unconnected = self.action.allows(Move.EDIT) and not self.connection
        return self.kind.needs if unconnected else ""

    @property
    def discarded_by(self) -> str:
        discards = Event.objects.filter(subject=self.action.id, type=Move.DISCARD.event_type)
        return discards.values_list("actor", flat=True).first() or "Sayso"

    @property
    def runs_later(self) -> datetime | None:
        run_at = self.action.current.run_at
        return run_at if run_at and run_at > timezone.now() else None

    @cached_property
    def earlier(self) -> presence.Earlier | None:
        if self.seen and self.seen != self.action.current:
            return presence.Earlier(self.seen, caught_up=False)
        return None if self.action.is_final else presence.earlier_seen(self.member, self.action)

    @cached_property
    def changes(self) -> list[Pair]:
        if not self.earlier:
            return []
        pairs = self.differ.between(self.earlier.revision, self.action.current, self.kind)
        return [each.brief for each in pairs]

    @property
    def unseen_changes(self) -> list[Pair]:
        return self.changes if self.earlier and not self.earlier.caught_up else []

    @property
    def changed_fields(self) -> list[str]:
        return [pair.label for pair in self.changes]

    @cached_property
    def _missed_events(self) -> list[Event]:
        """The latest few things that were done to it while the reviewer had it open."""
        if self.seen_version is None or self.seen_version >= self.action.version:
            return []
        events = Event.objects.filter(subject=self.action.id).exclude(type__in=MINOR_EVENTS)
        latest = list(events.order_by("-seq")[:_MOST_MISSED])
        return [each for each in latest[::-1] if each.data.get("version", 0) > self.seen_version]

    @property
    def missed(self) -> list[str]:
        sentences = (
            f"{event.actor or 'Sayso'} {history_line(event).did}." for event in self._missed_events
        )
        return list(dict.fromkeys(sentences))

    @property
    def rerouted(self) -> bool:
        """Its sender or executor may have changed, which no revision shows."""
        return any(event.type == "action.outdated" for event in self._missed_events)

    @property
    def has_news(self) -> bool:
        """Whether there is something to read before confirming."""
        return bool(self.notice or self.missed or self.unseen_changes)

    @cached_property
    def sidebar(self) -> Sidebar:
        return Sidebar(self.member, self.action, self.kind, self.payload, self.masked)


def secrecy_in(payload: JsonObject, action: Action, kind: Kind) -> Secrecy:
    """An unsaved edit may fill in a secret field that no revision has yet."""
    saved = action.current
    return saved.secrecy if same(payload, saved.payload) else saved.secrecy | kind.secrecy(payload)


def shown_connection(
    action: Action, revision: Revision, kind: Kind, chosen: str | None = None
) -> Connection | None:
    if chosen:
        return revisions.choose_connection(kind, chosen)
    return revisions.own_or_default(action, revision.connection, lambda: kind.default_connection)


def run_at_control(moment: datetime | None, zone: ZoneInfo) -> Control:
    return Moment("run_at", "Run at", {}, moment and format_time(moment), False, zone)


def _zone() -> ZoneInfo:
    return ZoneInfo(timezone.get_current_timezone_name())
