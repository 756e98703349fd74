"""A plan's life. Each step after the first quotes the receipt that the one before was given."""

import time

from benchmarks.campaign.client import PATIENCE, Unexpected
from benchmarks.campaign.records import (
    API,
    KEYED_API,
    KINDS,
    TOOL,
    Confirmation,
    Entry,
    Json,
    name_in,
)
from benchmarks.campaign.story import Story

_RECEIPTS = {API: "/body/receipt", KEYED_API: "/body/receipt", TOOL: "/structuredContent/receipt"}
_UNDECIDED = ("pending", "pending_review")


class PlanStory(Story):
    """One step's end changes the next, so here a conflict is no surprise: it looks again."""

    def play(self) -> None:
        self._propose()
        deadline, regrets = time.monotonic() + PATIENCE, self._random.random() < 0.4
        while left := [e for e in self.entries if self._status(e) not in ("executed", "discarded")]:
            status = self._status(left[0])
            if time.monotonic() > deadline:
                raise Unexpected(f"{left[0].id} is still {status} after {PATIENCE} s.")
            if status == "outcome_unknown" and not left[1:]:
                return
            if undecided := [each for each in left if self._status(each) in _UNDECIDED]:
                self._confirm(undecided)
            elif status == "outcome_unknown":
                self._call_off(left[1:])
            elif status == "failed":
                left[0].told_failed_at = time.monotonic()
                self._command("POST", f"{self._path}/retry", self._versions(left[:1]))
                self.steps.append("retried")
            elif regrets:
                regrets = False
                self._regret(left)
            else:
                self._note(self._client.call(self._tokens.agent, "GET", self._path, wait=10).body)

    def _propose(self) -> None:
        name, first = self._proposal.name, KINDS.index(self._proposal.kind)
        kinds = (KINDS * 2)[first : first + self._proposal.size]
        steps: list[Json] = []
        for number, kind in enumerate(kinds):
            payload = self._payload(kind, number, "{{receipt}}")
            steps.append({"name": str(number), "kind": kind, "payload": payload})
            if number:
                pointer = _RECEIPTS.get(kinds[number - 1], "/receipt")
                steps[-1]["inputs"] = {"receipt": {"step": str(number - 1), "from": pointer}}
        self._submit("/plans", {"steps": steps})
        ids = ["", *self._seen]
        for number, kind in enumerate(kinds):
            filled = self._payload(kind, number, f"{name}-{number - 1}")
            self.entries.append(Entry(ids[number + 1], kind, filled, follows=ids[number]))

    def _confirm(self, entries: list[Entry]) -> None:
        for entry in (each for each in entries if not each.confirmed):
            entry.confirmations.append(Confirmation(entry.payload, time.monotonic()))
            self.steps.append("confirmed")
        body = self._versions(entries) | {"revisions": self._each("revision", entries)}
        self._command("POST", f"{self._path}/confirm", body)

    def _regret(self, left: list[Entry]) -> None:
        """Race the workers. An edit of one step must also return those after it to review."""
        time.sleep(self._random.uniform(0, 1.2))
        self._read()
        if not (waiting := [entry for entry in left if self._status(entry) == "scheduled"]):
            return
        if self._random.random() < 0.5:
            self._undo(waiting)
            return
        first = waiting[0]
        payload = _for(first.kind, {"name": name_in(first.payload), "text": "Edited"})
        body = self._revision(first) | {"payload": payload}
        if self._stop(waiting, "pending_review", "PATCH", f"/actions/{first.id}", body):
            first.payload = payload
            self.steps.append("edited")

    def _call_off(self, rest: list[Entry]) -> None:
        """Behind a step in doubt, they would wait for ever."""
        if self._stop(rest, "discarded", "POST", f"{self._path}/discard", self._versions(rest)):
            for entry in rest:
                entry.discarded = True
            self.steps += ["discarded"] * len(rest)

    def _payload(self, kind: str, number: int, receipt: str) -> Json:
        text = f"After {receipt}." if number else "First."
        return _for(kind, {"name": f"{self._proposal.name}-{number}", "text": text})

    def _versions(self, entries: list[Entry]) -> Json:
        return {"versions": self._each("version", entries)}


def _for(kind: str, fields: Json) -> Json:
    return {"body": fields} if kind in (API, KEYED_API) else fields
