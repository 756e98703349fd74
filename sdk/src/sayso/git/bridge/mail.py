"""Mail, in both directions."""

from typing import Self

from sayso.errors import Refused
from sayso.exact_json import JsonObject
from sayso.git.bridge.carrier import (
    MOST_FILES,
    Carrier,
    idempotency_key,
    is_relayed,
    raise_unless_final,
)
from sayso.git.documents import BRIDGE
from sayso.git.index import Entry
from sayso.git.mailbox import logger
from sayso.git.routes import reading
from sayso.mailroom.messages import Message

_WAKING = ("queued", "offline", "busy")


class MailCarrier(Carrier):
    def carry(self) -> Self:
        self._send_mail()
        self._bring_mail()
        return self

    def _send_mail(self) -> None:
        """A file stays in its recipient's inbox until it is delivered and has what it needs."""
        outgoing: dict[str, list[Entry]] = {}
        for copy in self._signed("inbox"):
            if is_relayed(self._index, copy.recipient):
                outgoing.setdefault(copy.name, []).append(copy)
        awaited = self._client.mail.list("unanswered", limit=None) if outgoing else []
        for name, copies in outgoing.items():
            receipt = self._index.latest("receipts", reply_to=name, **self._by_bridge)
            if receipt and receipt["origin"] not in [each.id for each in awaited]:
                self.removed += copies
            elif not receipt and len(self.added) < MOST_FILES:
                self._deliver(copies)

    def _deliver(self, copies: list[Entry]) -> None:
        message = copies[0]
        try:
            sent = self._post(message)
        except Refused as refusal:
            raise_unless_final(refusal)
            header = {"topic": "Not delivered", "in_reply_to": message.name, "wake": "no"}
            words = f"Sayso refused your message {message.name}. {refusal}"
            self._add(f"inbox/{self._handle}/", header, words, "refused", message.name)
            self.removed += copies
            return
        logger.info("%s: sent as %s.", message.name, sent.id)
        wakes = {each.handle: each for each in sent.recipients}
        for handle in (each.recipient for each in copies):
            theirs = wakes.get(handle)
            receipt = {"from": handle, "via": BRIDGE, "topic": "delivered", "origin": sent.id}
            wake = {"in_reply_to": message.name, "wake": theirs.trigger_status if theirs else None}
            reason = (theirs and theirs.trigger_reason) or ""
            self._add("receipts/", {**receipt, **wake}, reason, "delivered", message.name)
        if not sent.unanswered:
            self.removed += copies

    def _post(self, message: Entry) -> Message:
        to = [each for each in message.to if is_relayed(self._index, each)]
        fields: JsonObject = {
            "subject": message["topic"],
            "needs": message.needs,
            "trigger": reading.is_yes(message["wake"]),
            "external": reading.is_yes(message["external"]),
            "key": idempotency_key(message),
        }
        parent = self._index.latest("inbox", name=message.reply_to, **self._by_bridge)
        if parent and to == [parent.sender]:
            return self._client.mail.reply(parent["origin"], message.body, **fields)
        return self._client.mail.send(to, message.body, **fields)

    def _bring_mail(self) -> None:
        """A message waits on the server until the agent's own receipt closes it."""
        waiting = self._client.mail.list(state="waiting", limit=None)[::-1]
        ours = {"recipient": self._handle, **self._by_bridge}
        for message in waiting:
            if copy := self._index.latest("inbox", origin=message.id, **ours):
                self._obey_receipt(message, copy)
            elif len(self.added) < MOST_FILES:
                self._bring(message)
        still_waiting = {"", *(each.id for each in waiting)}
        brought = self._index.entries("inbox", removed=False, **ours)
        self.removed += [each for each in brought if each["origin"] not in still_waiting]

    def _bring(self, message: Message) -> None:
        is_listed = is_relayed(self._index, message.sender)
        body = message.body
        if not is_listed:
            body = f"From {message.sender}, on the server:\n\n{body}"
        if names := ", ".join(each.name for each in message.attachments):
            body += f"\n\n(Its attachments stay on the server: {names})"
        header = {
            "from": message.sender if is_listed else BRIDGE,
            "topic": message.subject,
            "in_reply_to": self._name_of(message.reply_to),
            "needs": message.needs,
            "wake": "yes" if self._wake_of(message) in _WAKING else "no",
            "external": "yes" if message.external else None,
            "run": self._run_prompted_by(message),
            "via": BRIDGE,
            "origin": message.id,
        }
        self._add(f"inbox/{self._handle}/", header, body, message.id)
        logger.info("%s: brought to %s.", message.id, self._handle)

    def _obey_receipt(self, message: Message, copy: Entry) -> None:
        mine = {"sender": self._handle, "fingerprint": self._pinned}
        receipt = self._index.latest("receipts", reply_to=copy.name, **mine)
        if not receipt:
            return
        is_waking = self._wake_of(message) in _WAKING
        try:
            if receipt["topic"] == "done":
                self._client.mail.done(message)
            elif is_waking and receipt["wake"] == "filtered":
                self._client.wakes.filter(message.id, reason=receipt.body[:200])
            elif is_waking and receipt["wake"] == "failed":
                # The server counts a wake as failed when a watcher takes it and hands it back.
                self._client.mail.take(message, wake=True)
                self._client.mail.hand_back(message)
        except Refused as refusal:  # Usually someone on the server was first.
            raise_unless_final(refusal)

    def _run_prompted_by(self, message: Message) -> str | None:
        """Only the wake tells a prompt from a message that names its sender's own run."""
        wakes = self._client.wakes.pending() if message.run else []
        return next((each.run for each in wakes if each.id == message.id), None)

    def _wake_of(self, message: Message) -> str | None:
        return next(
            each.trigger_status for each in message.recipients if each.handle == self._handle
        )

    def _name_of(self, origin: str | None) -> str | None:
        """What a message on the server is called in the repository."""
        ours = {"origin": origin, **self._by_bridge}
        if brought := self._index.latest("inbox", recipient=self._handle, **ours):
            return brought.name
        # A quick reply can come in the same pass as the receipt for what it answers.
        receipts = [*self._index.entries("receipts", **ours), *self.added]
        found = (
            each for each in receipts if each.folder == "receipts" and each["origin"] == origin
        )
        return next((each.reply_to for each in found), None)
