"""One pass: list the tenant's members in the repository, and then carry for each agent."""

from collections.abc import Mapping
from functools import partial

from sayso.client import Sayso
from sayso.errors import Misconfigured, Refused
from sayso.git.bridge.carrier import MOST_FILES, Carrier, is_relayed
from sayso.git.bridge.mail import MailCarrier
from sayso.git.bridge.proposals import ProposalCarrier
from sayso.git.documents import BRIDGE
from sayso.git.mailbox import Mailbox, Session, logger
from sayso.git.routes import members
from sayso.mailroom.directory import Member

_PURPOSE = "Carries mail and proposals to a Sayso server, where only a person confirms."


class Bridge:
    def __init__(self, mailbox: Mailbox, agents: Mapping[str, Sayso]) -> None:
        self._mailbox, self._agents = mailbox, dict(agents)

    def make_pass(self) -> None:
        client = self._accepted_client()
        keys = {each.member: each.fingerprint for each in client.keys.list()}
        self._mailbox.run(partial(self._introduce, client.directory.list(), keys))
        for handle in self._agents.keys() & keys.keys():
            for sort in (MailCarrier, ProposalCarrier):
                carrier = self._mailbox.run(
                    partial(self._carry, sort, handle, keys[handle]), fetch=False
                )
                if carrier and (carrier.added or carrier.removed):
                    self._mailbox.run(carrier.write)

    def _accepted_client(self) -> Sayso:
        """Drop each agent whose token has been revoked, so that the others go on."""
        for handle, client in list(self._agents.items()):
            try:
                client.me()
            except Refused as refusal:
                if refusal.status != 401 or len(self._agents) == 1:
                    raise
                logger.warning("No longer acting for %s: %s", handle, refusal)
                del self._agents[handle]
        return next(iter(self._agents.values()))

    def _introduce(self, team: list[Member], keys: dict[str, str], session: Session) -> None:
        if session.fingerprint() in keys.values():
            raise Misconfigured("Give the bridge an SSH key of its own, which no member has.")
        if (known := session.index.key_of(BRIDGE)) and known != session.fingerprint():
            raise Misconfigured(f"This mailbox's bridge has the key {known}. Give it with --sign.")
        served = sorted(self._agents.keys() & keys.keys())
        agents = ", ".join(f"{handle} {keys[handle]}" for handle in served)
        members.join(session, _PURPOSE, role=BRIDGE, agents=agents)
        index, new = session.index, []
        listed, skipped = members.current(index), index.skipped()
        for member in team:
            handle, purpose = member.handle, member.purpose or ""
            path, earlier = f"members/{handle}.md", listed.pop(handle, None)
            if handle in served and is_relayed(index, handle):
                # It was listed before the bridge had its token. Now it signs for itself.
                new.append(session.draft(path, {"from": handle, "new_key": keys[handle]}, purpose))
            elif handle in self._agents:
                if handle not in keys:
                    skipped[path] = "it has no pinned key on the server"
                elif index.key_of(handle) != keys[handle]:
                    skipped[path] = f"it has not registered with its pinned key, {keys[handle]}"
            elif (earlier or index.key_of(handle)) and not is_relayed(index, handle):
                skipped[path] = "the name is taken here, so the server’s member cannot be reached"
            else:
                header = {"from": handle, "via": BRIDGE, "role": member.role}
                entry = session.draft(path, header, purpose)
                if not (earlier and members.says_the_same(earlier, entry)):
                    new.append(entry)
        gone = [each for each in listed.values() if is_relayed(index, each.name)]
        session.write("List the server’s members", new[:MOST_FILES], gone)
        self._mailbox.name_skipped(skipped)

    def _carry(
        self, sort: type[MailCarrier | ProposalCarrier], handle: str, pinned: str, session: Session
    ) -> Carrier | None:
        """Until an agent has its own name in the repository, none of its mail goes there."""
        if session.index.key_of(handle) != pinned:
            return None
        return sort(session, handle, self._agents[handle], pinned).carry()
