"""One proposal's life, as its agent and its reviewer play it over the API.

Every command names the version that it saw, so a copy that turns up late changes nothing.
"""

import time
from dataclasses import dataclass
from random import Random

from benchmarks.campaign.client import PATIENCE, Client, Unexpected
from benchmarks.campaign.plan import Proposal
from benchmarks.campaign.records import API, KEYED_API, Confirmation, Entry, Json, name_in

LANDED = "landed unanswered"
_UNDER_WAY = ("scheduled", "executing")


@dataclass(frozen=True)
class Tokens:
    agent: str
    reviewer: str
    flow_url: str  # The agent's callback prefix.


class Story:
    def __init__(self, proposal: Proposal, client: Client, tokens: Tokens) -> None:
        self.entries: list[Entry] = []
        self.steps: list[str] = []  # A word for each action that a step changed.
        self._proposal, self._client, self._tokens = proposal, client, tokens
        self.callback_url = f"{tokens.flow_url}/{proposal.name}" if proposal.calls_back else None
        self._random = Random(proposal.name)
        self._is_bulk = proposal.size > 1
        self._path = ""
        self._seen: dict[str, Json] = {}  # Each action, as it last read.

    def play(self) -> None:
        self._propose()
        undecided = self.entries
        while undecided:
            confirmed = self._review(undecided)
            regrets = confirmed and self._random.random() < 0.3
            undecided = self._think_again(confirmed) if regrets else []
        self._see_through()

    def _propose(self) -> None:
        name, kind = self._proposal.name, self._proposal.kind
        payloads = [self._draft(f"{name}-{number}") for number in range(self._proposal.size)]
        items = [{"payload": payload} for payload in payloads]
        path, body = ("/bulks", {"items": items}) if self._is_bulk else ("/actions", items[0])
        self._submit(path, {"kind": kind, **body})
        made = zip(self._seen, payloads, strict=True)
        self.entries += [Entry(action_id, kind, payload) for action_id, payload in made]

    def _submit(self, path: str, body: Json) -> None:
        if self.callback_url:
            body = body | {"callback_url": self.callback_url}
        answer = self._client.call(self._tokens.agent, "POST", path, body, key=self._proposal.name)
        if answer.conflict:
            raise Unexpected(f"POST {path} answered {answer.body}")
        self._path = f"{path}/{answer.body['id']}"
        self._note(answer.body)

    def _review(self, entries: list[Entry]) -> list[Entry]:
        """Change some, drop some, leave a few, and confirm the rest."""
        kept = []
        for entry in entries:
            roll = self._random.random()
            if roll < 0.12:
                self._edit(entry, self._tokens.reviewer if roll < 0.08 else self._tokens.agent)
            if roll > 0.95:
                self._discard(entry)
            elif not 0.10 < roll < 0.13:
                kept.append(entry)
        if kept:
            self._confirm(kept)
        return kept

    def _think_again(self, confirmed: list[Entry]) -> list[Entry]:
        """Race the workers to take a confirmation back. Gives those that are in review again."""
        time.sleep(self._random.uniform(0, 1.2))
        roll = self._random.random()
        self._read()
        waiting = [entry for entry in confirmed if self._status(entry) == "scheduled"]
        if waiting and roll < 0.6:
            self._undo(waiting)
        elif waiting and roll < 0.85:
            self._edit(waiting[-1], self._tokens.reviewer)
        elif waiting:
            self._discard(waiting[-1])
        return [entry for entry in waiting if not (entry.confirmed or entry.discarded)]

    def _see_through(self) -> None:
        """Wait until nothing is under way. Sayso says that a failure is safe to retry, so retry."""
        deadline = time.monotonic() + PATIENCE
        confirmed = [entry for entry in self.entries if entry.confirmed]
        while left := [e for e in confirmed if self._status(e) in (*_UNDER_WAY, "failed")]:
            last = left[-1]
            if time.monotonic() > deadline:
                raise Unexpected(f"{last.id} is still {self._status(last)} after {PATIENCE} s.")
            if self._status(last) == "failed":
                last.told_failed_at = time.monotonic()
                self._command("POST", f"/actions/{last.id}/retry", self._version(last))
                self.steps.append("retried")
                continue
            answer = self._client.call(self._tokens.agent, "GET", f"/actions/{last.id}", wait=10)
            self._note(answer.body)
            if len(left) > 1:
                self._read()

    def _confirm(self, entries: list[Entry]) -> None:
        if self._is_bulk:
            body = {"revisions": self._each("revision", entries)}
            body |= {"versions": self._each("version", entries)}
        else:
            [entry] = entries
            body = self._revision(entry)
            if self._random.random() < 0.1:
                entry.payload = body["payload"] = self._draft(name_in(entry.payload))
                self.steps.append("edited")
        for entry in entries:
            entry.confirmations.append(Confirmation(entry.payload, time.monotonic()))
        self._decide("POST", f"{self._path}/confirm", body)
        self.steps += ["confirmed"] * len(entries)

    def _edit(self, entry: Entry, token: str) -> None:
        payload = self._draft(name_in(entry.payload))
        body = self._revision(entry) | {"payload": payload}
        if self._stop([entry], "pending_review", "PATCH", f"/actions/{entry.id}", body, token):
            entry.payload = payload
            self.steps.append("edited")

    def _discard(self, entry: Entry) -> None:
        path = f"/actions/{entry.id}/discard"
        if self._stop([entry], "discarded", "POST", path, self._version(entry)):
            entry.discarded = True
            self.steps.append("discarded")

    def _undo(self, entries: list[Entry]) -> None:
        in_bulk = {"versions": self._each("version", entries)}
        body = in_bulk if self._is_bulk else self._version(entries[0])
        if self._stop(entries, "pending_review", "POST", f"{self._path}/undo", body):
            self.steps += ["undone"] * len(entries)

    def _stop(
        self,
        entries: list[Entry],
        becomes: str,
        method: str,
        path: str,
        body: Json,
        token: str = "",
    ) -> bool:
        """Send a command that ends any confirmation. False if a worker got there first."""
        if not entries[0].confirmed:
            self._decide(method, path, body, token)
            return True
        landed = self._command(method, path, body, token)
        if landed is None and (landed := self._status(entries[0]) == becomes):
            self._client.count(LANDED)
        if not landed:
            self.steps += ["too late to stop"] * len(entries)
            return False
        for entry in entries:
            entry.confirmations[-1].taken_back_at = time.monotonic()
        return True

    def _decide(self, method: str, path: str, body: Json, token: str = "") -> None:
        """Nobody else touches an action in review, so only our own lost call can conflict."""
        landed = self._command(method, path, body, token)
        if landed is None:
            self._client.count(LANDED)
        elif not landed:
            raise Unexpected(f"{method} {path} met a conflict that nobody caused.")

    def _command(self, method: str, path: str, body: Json, token: str = "") -> bool | None:
        """Whether it was carried out, or None if a try whose answer was lost may have been."""
        answer = self._client.call(token or self._tokens.reviewer, method, path, body)
        if not answer.conflict:
            self._note(answer.body)
            return True
        self._read()
        return None if answer.repeated else False

    def _read(self) -> None:
        self._note(self._client.call(self._tokens.reviewer, "GET", self._path).body)

    def _note(self, found: Json) -> None:
        for action in found.get("items") or found.get("steps") or [found]:
            self._seen[action["id"]] = {f: action[f] for f in ("status", "revision", "version")}

    def _draft(self, name: str) -> Json:
        amount = self._random.getrandbits(60)  # More digits than a float keeps.
        fields = {"name": name, "amount": amount, "text": "Dear Zoë,\n\nHere is your refund. "}
        return {"body": fields} if self._proposal.kind in (API, KEYED_API) else fields

    def _status(self, entry: Entry) -> str:
        return str(self._seen[entry.id]["status"])

    def _version(self, entry: Entry) -> Json:
        return {"version": self._seen[entry.id]["version"]}

    def _revision(self, entry: Entry) -> Json:
        return self._version(entry) | {"revision": self._seen[entry.id]["revision"]}

    def _each(self, number: str, entries: list[Entry]) -> Json:
        return {entry.id: self._seen[entry.id][number] for entry in entries}
