"""Writing revisions, and keeping the action's headline and targets in sync with them."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any, Self, TypedDict, Unpack

from accounts.models import Member
from actions import moves
from actions.kinds import unfilled
from actions.kinds.base import Kind
from actions.lifecycle import Move, ReviewReason
from actions.markers import Markers, refuse_remnants
from actions.models import Action, Gate, Revision, Target
from actions.moves import Step
from actions.permissions import assignee_for
from actions.review.scans import keep_marks
from actions.signals import revisions_made
from connections import access
from connections.models import Connection
from connections.selectors import connection_called
from events.log import Log
from tenants import rows
from tenants.models import File
from wire.changes import same
from wire.jsontext import JsonObject
from wire.masks import Secrecy, is_mask
from wire.problems import FieldError, Invalid
from wire.text import shortened


class RevisionChanges(TypedDict, total=False):
    """A change to what an action will do. What is left out stays as it is."""

    payload: JsonObject
    run_at: datetime | None
    connection: str
    gate: Gate | None


@dataclass(frozen=True)
class Draft:
    payload: JsonObject
    run_at: datetime | None
    connection_id: str | None
    gate: Gate | None = None
    secrecy: Secrecy = field(default_factory=Secrecy)
    inputs: JsonObject | None = None  # These two are as a revision's.
    filled: JsonObject | None = None

    @classmethod
    def of(cls, revision: Revision) -> Self:
        return cls(
            revision.payload,
            revision.run_at,
            revision.connection_id,
            revision.gate,
            revision.secrecy,
            revision.inputs,
            revision.filled,
        )

    def changed(
        self, kind: Kind, *, by_agent: bool = False, **changes: Unpack[RevisionChanges]
    ) -> Self:
        draft = replace(
            self, run_at=changes.get("run_at", self.run_at), gate=changes.get("gate", self.gate)
        )
        # An equal payload is not taken, so key order and the spelling of numbers make no edit.
        # It is compared before the defaults are added too, since there may be newer ones.
        asked = self.secrecy.unmask(changes.get("payload", self.payload), self.payload, "/payload")
        if not same(asked, self.payload):
            filled = None if by_agent else self.filled  # An agent writes with its markers.
            asked = kind.with_defaults(asked) if by_agent else asked
            if self.inputs and not by_agent:
                refuse_remnants(asked, self.payload, self.inputs if filled else ())
            payload = unfilled.accept(kind, asked, Markers.of(self.inputs, filled))
            if not same(payload, self.payload):
                draft = replace(draft, payload=payload, filled=filled)
        if changes.get("connection"):
            chosen = choose_connection(kind, changes["connection"])
            draft = replace(draft, connection_id=chosen.id if chosen else None)
        return draft

    def matches(self, revision: Revision) -> bool:
        return (
            self.payload is revision.payload
            and self.run_at == revision.run_at
            and self.connection_id == revision.connection_id
            and self.gate == revision.gate
        )


def choose_connection(kind: Kind, id_or_name: str = "") -> Connection | None:
    """The connection that was asked for, else the kind's default, if it has one."""
    if not id_or_name:
        return kind.default_connection
    if not kind.connection_types:
        raise Invalid.at("/connection", f"The kind {kind.name} uses no connection.")
    connection = connection_called(kind.connection_types, id_or_name)
    if connection is None:
        types = " or ".join(kind.connection_types)
        message = f"No {types} connection has the id or the name “{shortened(id_or_name, 100)}”."
        raise Invalid.at("/connection", message)
    if not kind.may_use(connection):
        message = f"The kind {kind.name} runs only through its own connection, or a sandbox."
        raise Invalid.at("/connection", message)
    return connection


def agents_connection(agent: Member, kind: Kind, id_or_name: str = "") -> Connection | None:
    """The same for an agent. If it may not use the default, its only other one stands in."""
    chosen = choose_connection(kind, id_or_name)
    if chosen and not id_or_name and not chosen.open_to(agent):
        of_its_types = (each for each in access.usable_by(agent) if each.type == chosen.type)
        others = list(filter(kind.may_use, of_its_types))
        if len(others) == 1:
            return others[0]
        if others:
            names = shortened(", ".join(each.name for each in others), 600)
            message = f"You may not use the default, so name one of these: {names}."
            raise Invalid.at("/connection", message)
    if chosen:
        access.require_open(chosen, agent)
    return chosen


def connection_for(action: Action, kind: Kind) -> Connection | None:
    """What confirming would use, or what was used."""
    return own_or_default(action, action.current.connection, lambda: kind.default_connection)


def own_or_default(
    action: Action, own: Connection | None, default: Callable[[], Connection | None]
) -> Connection | None:
    """A revision's own connection, or the default if it has none or lost it and can change."""
    usable = own and own.removed_at is None
    return own if usable or not action.allows(Move.EDIT) else default()


def new_revision(
    log: Log, action: Action, kind: Kind, author: Member, draft: Draft, number: int = 1
) -> Revision:
    """Not saved yet. Its payload is one that the kind has accepted."""
    if draft.run_at and action.expires_at and draft.run_at >= action.expires_at:
        raise Invalid.at("/run_at", "The action expires by then, so it would never run.")
    if kind.is_question and (draft.run_at or draft.gate):
        at = "/run_at" if draft.run_at else "/gate"
        raise Invalid.at(at, "A question ends when it is answered, so leave this out.")
    item, version = draft.gate or (None, None)
    revision = Revision(
        tenant_id=action.tenant_id,
        action_id=action.id,
        number=number,
        author=author,
        created_at=log.now,
        payload=draft.payload,
        run_at=draft.run_at,
        connection_id=draft.connection_id,
        gate_item=item,
        gate_version=version,
        inputs=draft.inputs,
        filled=draft.filled,
        files=kind.files(draft.payload),
        checked_against=kind.schema_digest,
        salt=secrets.token_hex(16),
    )
    revision.keep_secret(kind.secrecy(draft.payload))
    return revision


def revise(
    log: Log,
    action: Action,
    kind: Kind,
    author: Member,
    draft: Draft,
    *,
    is_proposal: bool = False,
    data: JsonObject | None = None,
    **fields: object,
) -> None:
    """Make `draft` the current revision. This clears any confirmation."""
    step = revision_step(log, action, kind, author, draft)
    step.data.update(data or {})
    step.fields.update(fields | ({"proposed": step.fields["current"]} if is_proposal else {}))
    revise_all(log, [step], kind, author)


def revise_all(log: Log, steps: list[Step], kind: Kind, author: Member) -> None:
    """The same for many actions, each prepared by `revision_step`."""
    made: dict[Action, Revision] = {step.action: step.fields["current"] for step in steps}
    keep_marks([new for action, new in made.items() if new.payload is not action.current.payload])
    rows.insert(made.values())
    moves.make_all(log, steps, _move_by(author), author)
    revisions_made.send(Action, log=log, actions=list(made), kind=kind)


def revision_step(log: Log, action: Action, kind: Kind, author: Member, draft: Draft) -> Step:
    """Check `draft`, and return the step that makes it current."""
    moves.require(action, _move_by(author))
    before = action.current
    revision = new_revision(log, action, kind, author, draft, before.number + 1)
    revision.keep_secret(before.secrecy)
    revision.quoted_secrets = before.quoted_secrets
    fields: dict[str, object] = {"current": revision}
    if revision.connection_id == before.connection_id:
        revision.connection = before.connection  # Already loaded.
    elif revision.connection:
        if author.is_agent:
            access.require_open(revision.connection, author)
        fields["assignee"] = assignee_for(kind.name, revision.connection, action.assignee)
    if draft.payload is before.payload:
        revision.checked_against, revision.marks = before.checked_against, before.marks
    else:
        # Again, now that its connection is known.
        unfilled.accept(kind, draft.payload, revision.markers, revision.connection)
        fields |= description_of(action, kind, revision)
    if author.is_agent:
        fields["review_reason"] = ReviewReason.REVISED
    elif action.has_confirmations:
        fields["review_reason"] = ReviewReason.EDITED
    return Step(action, {"digest": revision.digest}, fields)


def description_of(action: Action, kind: Kind, revision: Revision) -> dict[str, Any]:
    """The fields to set on the action, when this revision with a new payload becomes current."""
    fields = {"headline": headline_for(kind, revision)}
    targets = revision.targets_as(kind)
    is_derived = targets or action.current.targets_as(kind)  # Otherwise keep the agent's own.
    if is_derived and target_text(targets) != action.target:
        fields["target"] = retarget(action, targets)
    return fields


def _move_by(author: Member) -> Move:
    return Move.REVISE if author.is_agent else Move.EDIT


def recheck(revision: Revision, kind: Kind) -> list[FieldError]:
    """What no longer fits in a stored revision. Call it inside `writing`.

    A tenant's schema may be slow, so it is applied again only if it has changed.
    """
    digest = kind.schema_digest
    if digest and digest == revision.checked_against and _has_its_files(revision):
        return []
    errors = unfilled.misfits(kind, revision.payload, revision.markers, revision.connection)
    if digest and not errors:
        revision.checked_against = digest
        revision.save(update_fields=["checked_against"])
    return errors


def recheck_together(revisions: list[Revision], kind: Kind) -> None:
    """Call it before `recheck` on each of many, so that they share one time limit."""
    stale = [each for each in revisions if each.checked_against != kind.schema_digest]
    kind.check_together([each.payload for each in stale])


def _has_its_files(revision: Revision) -> bool:
    named = list(revision.files)
    return not named or File.objects.filter(id__in=named).count() == len(named)


def headline_of(kind: Kind, payload: JsonObject) -> str:
    return shortened(" ".join(kind.headline(payload).split()), 160)


def headline_for(kind: Kind, revision: Revision) -> str:
    try:
        return headline_of(kind, revision.shown)
    except Exception:
        if not revision.inputs:
            raise
        return kind.title  # A marker or its value can stand where the kind needs another type.


def retarget(action: Action, targets: list[str]) -> str:
    """Make the action findable by these alone, and give its new `target`."""
    Target.objects.filter(action=action).delete()
    Target.objects.bulk_create(target_rows(action, targets))
    return target_text(targets)


def target_text(targets: list[str]) -> str:
    return ", ".join({Target.key_for(target): target for target in targets}.values())


def target_rows(action: Action, targets: list[str]) -> list[Target]:
    """The rows that make the action findable by each target."""
    keys = dict.fromkeys(
        Target.key_for(target) for target in targets if target and not is_mask(target)
    )
    return [Target(tenant_id=action.tenant_id, action_id=action.id, key=key) for key in keys]
