"""Proposals, which the bridge takes to its tenant, and the outcomes that it brings back."""

from sayso import exact_json
from sayso.errors import Refused
from sayso.exact_json import JsonObject
from sayso.git.documents import BRIDGE
from sayso.git.index import Entry, Index
from sayso.git.mailbox import Session, refusal
from sayso.git.routes.call import Call, made_earlier
from sayso.records import FINAL


def require_bridge(session: Session) -> None:
    """Refuse now what the bridge would leave lying."""
    bridge = session.index.latest("members", name=BRIDGE, removed=False)
    if not (bridge and bridge.fingerprint):
        detail = (
            "Only a person on a Sayso server can confirm an action, and no bridge leads to one."
        )
        raise refusal(409, "no_bridge", f"{detail} Its operator runs `sayso bridge`.")
    served = dict(each.strip().partition(" ")[::2] for each in bridge["agents"].split(","))
    if not (pinned := served.get(session.name)):
        detail = f"The bridge needs a token of {session.name}, with a key pinned on the server."
        raise refusal(403, "not_bridged", detail)
    if pinned != session.index.key_of(session.name):
        detail = f"The bridge acts only on files signed with {pinned}. Register with that key."
        raise refusal(403, "signature_required", detail)


def outcome_of(index: Index, proposal: Entry) -> Entry | None:
    """The bridge's last word. By its signed number, since a merge could change the order."""
    found = index.entries("outcomes", reply_to=proposal.name, sender=BRIDGE)
    signed = (each for each in found if each.fingerprint)
    return max(signed, key=lambda each: each["number"].zfill(9), default=None)


def propose(session: Session, call: Call) -> JsonObject:
    require_bridge(session)
    header = {"to": BRIDGE, "topic": call.fields["kind"], "key": call.key}
    draft = session.draft("proposals/", header, exact_json.dump(call.fields, indent="  "))
    if not (earlier := made_earlier(session, draft)):
        session.write(f"{session.name} proposes an action", [draft])
    return _shape(session, _find(session, (earlier or draft).name))


def get(session: Session, call: Call) -> JsonObject:
    return _shape(session, _find(session, call.name))


def listed(session: Session, call: Call) -> JsonObject:
    call.allow("status", "kind")
    statuses = call.fields.get("status")

    def if_wanted(proposal: Entry) -> JsonObject | None:
        try:
            action = _shape(session, proposal)
        except Refused:  # It never became an action.
            return None
        has_status = not statuses or action["status"] in statuses
        return action if has_status and call.fields.get("kind") in (None, action["kind"]) else None

    return call.page(session.index.entries("proposals", sender=session.name), if_wanted)


def _find(session: Session, name: str) -> Entry:
    if found := session.index.latest("proposals", name=name, sender=session.name):
        return found
    raise refusal(404, "not_found", "You have proposed no such action.")


def _shape(session: Session, proposal: Entry) -> JsonObject:
    outcome = outcome_of(session.index, proposal)
    if outcome and outcome["refused"]:
        detail = f"Sayso refused this proposal. {outcome.data.get('detail')}"
        raise refusal(422, outcome["refused"], detail)
    if proposal.removed and not (outcome and outcome["topic"] in FINAL):
        detail = "Its file was removed, so no outcome will come. It may still be on the server."
        raise refusal(409, "removed", detail)
    until_known: JsonObject = {
        "status": "pending",
        "revision": 1,
        "kind": proposal["topic"],
        "summary": "Not yet taken up by the bridge",
        "payload": proposal.data.get("payload"),
        "diff": [],
        "secret_fields": [],
        "agent": proposal.sender,
        "created_at": proposal.created_at,
        "url": "",
    }
    return until_known | (outcome.data if outcome else {}) | {"id": proposal.name}
