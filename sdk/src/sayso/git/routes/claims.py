"""Claiming and closing a message, and its wake. A claim binds only the commands of one clone."""

import re
import time
from collections.abc import Sequence

from sayso.exact_json import JsonObject
from sayso.git.documents import BRIDGE, SAYSO, Document
from sayso.git.index import Entry
from sayso.git.mailbox import Session, refusal
from sayso.git.routes import reading
from sayso.git.routes.call import Call
from sayso.git.routes.reading import Marks

# As on a server, so that two agents that answer each other cannot run up a bill.
_MOST_WAKES, _WINDOW = 30, 600
_MOST_TRIES = 4
_LEASE = "60s"
_MENTION = re.compile(r"(?<![\w@./+-])@([a-z0-9][a-z0-9.-]{0,63}+)(?![\w@])", re.IGNORECASE)
_CODE_OR_QUOTE = re.compile(r"^ *(```|~~~)(?s:.*?)(?:^ *\1|\Z)|^ *>.*|`[^`\n]*`", re.MULTILINE)


def take(session: Session, call: Call) -> JsonObject:
    message, marks = _own(session, call)
    _require_open(message)
    key = call.fields.get("claim_key", "")
    if marks.lease_left and not (key and key == marks.claim_key):
        raise _already_taken(session)
    if call.fields.get("wake"):
        _require_wake(session, message)
        marks.wake, marks.woken_at, marks.wake_tries = "woken", time.time(), marks.wake_tries + 1
    marks.claim_key = key
    marks.read()
    return _start_lease(session, call, message, marks)


def renew(session: Session, call: Call) -> JsonObject:
    return _start_lease(session, call, *_claimed(session, call))


def hand_back(session: Session, call: Call) -> JsonObject:
    message, marks = _claimed(session, call)
    marks.lease_until = 0
    if marks.wake == "woken" and not (call.fields.get("wake") and marks.wake_tries < _MOST_TRIES):
        reason = "Its watcher took it, but did not finish. It is back in the inbox."
        _end_wake(session, message, marks, "failed", reason)
    marks.save(session)
    return reading.shape(session, message)


def done(session: Session, call: Call) -> JsonObject:
    message, _ = _own(session, call)
    close(session, call, message, f"{session.name} closes {message.name}")
    return reading.shape(session, reading.find(session, message.name))


def close(
    session: Session, call: Call, message: Entry, summary: str, also: Sequence[Document] = ()
) -> None:
    """Remove the member's copy, in one commit with the other files."""
    marks = Marks.of(session, message)
    if message.removed:
        session.write(summary, also)
    elif marks.lease_left and call.fields.get("claim_key", "") not in ("", marks.claim_key):
        raise _already_taken(session)
    elif not message.blob:
        session.index.mark_removed(message.path)
    else:
        # A removal has no signature, so the bridge closes the original only on a receipt.
        receipts = [_receipt(session, message, "done")] if message["via"] else []
        session.write(summary, [*also, *receipts], [message])


def wakes(session: Session, call: Call) -> JsonObject:
    pending = [each for each in reading.waiting(session) if _is_to_wake(session, each)]
    if pending and _recent_wakes(session) >= _MOST_WAKES:
        pending = []
    return {"results": [_wake(session, each) for each in pending[:50]], "next": None}


def filter_out(session: Session, call: Call) -> JsonObject:
    message, marks = _own(session, call)
    if _wake_status(session, message) != "filtered":
        _require_wake(session, message)
        _end_wake(session, message, marks, "filtered", call.fields.get("reason", ""))
    return reading.shape(session, message)


def send_test(session: Session, call: Call) -> JsonObject:
    header = {"from": SAYSO, "to": session.name, "topic": "A test of waking", "wake": "yes"}
    body = "This only tests that you can be woken. There is nothing to do, so stop here."
    probe = "yes" if call.fields["probe"] else "no"
    draft = session.draft(f"inbox/{session.name}/", {**header, "probe": probe}, body)
    session.index.add(draft)
    Marks(draft.name, wake="queued").save(session)
    return reading.shape(session, reading.find(session, draft.name))


def _own(session: Session, call: Call) -> tuple[Entry, Marks]:
    message = reading.find(session, call.name)
    if message.recipient != session.name:
        raise refusal(403, "forbidden", "Only a recipient of this message can do that.")
    return message, Marks.of(session, message)


def _claimed(session: Session, call: Call) -> tuple[Entry, Marks]:
    message, marks = _own(session, call)
    _require_open(message)
    if not marks.lease_left:
        raise refusal(409, "no_claim", "You hold no claim on this message. Take it first.")
    if call.fields.get("claim_key", "") not in ("", marks.claim_key):
        raise _already_taken(session)
    return message, marks


def _start_lease(session: Session, call: Call, message: Entry, marks: Marks) -> JsonObject:
    seconds = int(call.fields.get("lease", _LEASE).removesuffix("s"))
    if not 0 < seconds <= 86_400:
        raise refusal(422, "invalid", "A lease is between 1s and 1d.")
    marks.lease_until = time.time() + seconds
    marks.save(session)
    return reading.shape(session, message)


def _require_open(message: Entry) -> None:
    if message.removed:
        raise refusal(409, "wrong_state", "This message is already done.")


def _require_wake(session: Session, message: Entry) -> None:
    if message.removed or not _is_to_wake(session, message):
        raise refusal(409, "no_wake", "This message has no wake for a watcher to take.")


def _already_taken(session: Session) -> Exception:
    return refusal(409, "already_taken", f"{session.name} has already taken this.")


def _is_to_wake(session: Session, message: Entry) -> bool:
    """It asks by its header, or else by a mention outside code and quotations."""
    if message["wake"]:
        is_asked = reading.is_yes(message["wake"])
    else:
        names = _MENTION.findall(_CODE_OR_QUOTE.sub(" ", message.body).lower())
        is_asked = any(f".{session.name}".endswith(f".{each.rstrip('.-')}") for each in names)
    has_ended = _wake_status(session, message) in ("filtered", "failed")
    return is_asked and not has_ended and Marks.of(session, message).wake_tries < _MOST_TRIES


def _wake_status(session: Session, message: Entry) -> str | None:
    receipt = session.index.latest("receipts", reply_to=message.name, sender=session.name)
    return (receipt and receipt["wake"]) or Marks.of(session, message).wake


def _recent_wakes(session: Session) -> int:
    received = session.index.entries("inbox", recipient=session.name)
    return sum(Marks.of(session, each).woken_at > time.time() - _WINDOW for each in received)


def _end_wake(session: Session, message: Entry, marks: Marks, status: str, reason: str) -> None:
    """With a receipt, which its sender reads."""
    if message.blob and _wake_status(session, message) != status:
        receipt = _receipt(session, message, status, wake=status, reason=reason)
        session.write(f"The wake of {session.name} by {message.name}: {status}", [receipt])
    marks.wake = status
    marks.save(session)


def _receipt(
    session: Session, message: Entry, topic: str, *, wake: str | None = None, reason: str = ""
) -> Document:
    header = {"to": message.sender, "topic": topic, "in_reply_to": message.name, "wake": wake}
    return session.draft("receipts/", header, reason)


def _wake(session: Session, message: Entry) -> JsonObject:
    shaped = reading.shape(session, message)
    # No filter reads a run's prompt, so nobody but the bridge may say that a message is one.
    is_bridged = message.fingerprint and message.fingerprint == session.index.key_of(BRIDGE)
    same = "id subject body type thread priority needs attachments external signed notice"
    return {name: shaped[name] for name in same.split()} | {
        "sender": message.sender,
        "recipient": session.name,
        "instructions": "",
        "run": (is_bridged and message["run"]) or None,
        "options": {} if message.blob else {"probe": reading.is_yes(message["probe"])},
    }
