"""Putting values from earlier steps into the step whose turn has come."""

import logging
from dataclasses import replace

from django.db import Error as DatabaseError
from jsonpointer import JsonPointerException, resolve_pointer

from actions import holds, markers, moves, quorum, revisions, secrets
from actions.holds import Objection
from actions.kinds import unfilled
from actions.kinds.base import Kind
from actions.kinds.registry import kind_named
from actions.lifecycle import UNCONFIRMED, ReviewReason, Status
from actions.models import Action, Confirmation, Revision
from actions.plans import coverage
from actions.review.scans import keep_marks
from actions.revisions import Draft
from actions.signals import revisions_made
from events.log import Log
from tenants import rows
from wire import jsontext, masks
from wire.changes import ABSENT
from wire.jsontext import Json, JsonObject
from wire.problems import Conflict, Invalid, Problem

logger = logging.getLogger(__name__)

FILLED, PLAN_CHANGED = "action.filled", "action.plan_changed"


class _UnfillableError(Exception):
    """The step keeps its markers, until a person takes out the one at fault."""


def fill_in(log: Log, step: Action, steps: list[Action], *, just_confirmed: bool) -> None:
    """The filled payload is a new revision. A confirmation moves on to it, if it covers that."""
    names = step.current.markers.names_in(step.current.payload)
    if not names or step.status not in (*UNCONFIRMED, Status.SCHEDULED):
        return
    kind, before = kind_named(step.kind), step.current
    sources = {name: steps[before.markers.inputs[name]["number"] - 1] for name in names}
    earlier = [each.current for each in steps if each.seq < step.seq]
    try:
        values = {name: _value(before, name, source) for name, source in sources.items()}
        if kind.is_question and secrets.scrubbed(values, *earlier) != values:
            raise _UnfillableError("A secret of an earlier step cannot go in a question.")
        revision, misfit = _filled_revision(log, step, kind, values)
    except _UnfillableError as error:
        why = secrets.scrubbed(str(error), *earlier)
        why += "" if kind.is_question else " Edit this step to give the value or do without it."
        if just_confirmed:
            detail = f"Nothing was confirmed, because of step {steps.index(step) + 1}. {why}"
            raise Conflict(detail, code="missing_value", action=step.id) from None
        _leave_to_a_person(log, step, why)
        return
    revision.keep_secret(before.secrecy)
    revision.quoted_secrets = before.quoted_secrets
    secrets.inherit(revision, earlier)
    _make_current(log, step, kind, revision)
    if misfit:
        _leave_to_a_person(log, step, f"With its values filled in, it does not fit. {misfit}")
    elif step.has_confirmations and (why := coverage.why_not(step, kind, before, sources)):
        _leave_to_a_person(log, step, why)
    revisions_made.send(Action, log=log, actions=[step], kind=kind, by_filling=True)


def _value(revision: Revision, name: str, source: Action) -> Json:
    asked = revision.markers.inputs[name]
    label = revision.markers.labels[name]
    if source.status != Status.EXECUTED:
        raise _UnfillableError(f"It needs {label}, and that step did not run.")
    if source.result is None:  # As when a person has said that it happened.
        raise _UnfillableError(f"It needs {label}, and Sayso has no result from that step.")
    value = source.result
    for key in asked["from"].split("/")[1:]:
        value = _below(value, key)
    if value is ABSENT:
        raise _UnfillableError(f"It needs {label}, whose result has no {asked['from'] or 'value'}.")
    return value


def _below(value: Json, key: str) -> Json:
    """One key at a time, since the library would also index into a text, and read `-`."""
    if not isinstance(value, dict | list) or (isinstance(value, list) and key == "-"):
        return ABSENT
    try:
        return resolve_pointer(value, f"/{key}")
    except JsonPointerException:
        return ABSENT


def _filled_revision(
    log: Log, step: Action, kind: Kind, values: JsonObject
) -> tuple[Revision, str]:
    """Not saved yet. With it comes what does not fit, if anything: a reviewer mends that."""
    before, misfit = step.current, ""
    try:
        payload = markers.fill(before.payload, values)
        jsontext.check_limits(payload, "/payload")
        try:
            payload = kind.accept(payload, before.connection)
        except Invalid as problem:
            if not unfilled.is_describable(kind, payload):
                raise
            misfit = problem.detail.removeprefix("/payload/")
        draft = replace(Draft.of(before), payload=payload, filled=values)
        revision = revisions.new_revision(log, step, kind, before.author, draft, before.number + 1)
    except Problem as problem:
        said = problem.detail.removeprefix("/payload/")
        raise _UnfillableError(f"A value from an earlier step does not fit. {said}") from None
    except DatabaseError:
        raise
    except Exception:  # Or the transaction that records the step before could never commit.
        logger.exception("Could not fill in %s", step.id)
        raise _UnfillableError("Sayso could not fill it in. The server’s log has why.") from None
    if revision.files != before.files:
        raise _UnfillableError("A value from an earlier step cannot name a file.")
    revision.connection = before.connection  # Already loaded.
    if misfit:
        revision.checked_against = None
    return revision, misfit


def _make_current(log: Log, step: Action, kind: Kind, revision: Revision) -> None:
    keep_marks([revision])
    rows.insert([revision])
    fields = revisions.description_of(step, kind, revision)
    if step.status in UNCONFIRMED:
        fields["waits_for"] = ""
    data = {"digest": revision.digest}
    moves.note(log, step, FILLED, None, data=data, current=revision, **fields)
    Confirmation.objects.filter(action=step).update(revision=revision.number)
    for confirmation in step.active_confirmations:
        confirmation.revision = revision.number


def _leave_to_a_person(log: Log, step: Action, why: str) -> None:
    why = masks.scrub(why, step.current.spellings)
    if step.status == Status.SCHEDULED:
        holds.return_to_review(log, step, Objection(ReviewReason.FILLED, why))
        return
    if step.confirmed_in_part:
        quorum.clear_partial(log, [step], ReviewReason.FILLED)
    if step.waits_for != why:
        data = moves.remark(step, why)
        moves.note(log, step, PLAN_CHANGED, None, data=data, waits_for=why)
