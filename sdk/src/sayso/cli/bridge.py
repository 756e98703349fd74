"""`sayso bridge`."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import suppress

import click

from sayso.cli import inputs, options, terminal, tokens
from sayso.client import Sayso
from sayso.errors import Misconfigured, Refused, SaysoError
from sayso.git.address import Address
from sayso.records import Me
from sayso.review import require_agent
from sayso.transport import server_url

logger = logging.getLogger("sayso.git")


@click.command()
@click.argument("repository", metavar="git+URL")
@click.option(
    "--sign",
    type=options.FILE,
    required=True,
    envvar="SAYSO_SIGNING_KEY",
    metavar="KEY_FILE",
    help="The bridge's own SSH key, with which it signs all that it writes.",
)
@click.option(
    "--tokens",
    "token_file",
    metavar="FILE",
    help="The tokens of the agents that it acts for, one on each line. Default: SAYSO_TOKEN.",
)
@options.duration_option("--every", "How often it looks at both sides.", "10s")
@click.option("--once", is_flag=True, help="Make one pass and exit, as from cron.")
def bridge(repository: str, sign: str, token_file: str | None, every: float, once: bool) -> None:
    """Join a mailbox in a git repository to the Sayso at SAYSO_URL.

    It acts only on files signed with the agents' pinned keys, and never confirms anything.

    Other users of this machine can see the address in the process list, so put no password in it.
    Give git an SSH key or a credential helper.
    """
    from sayso.git.bridge.passes import Bridge  # Other commands start faster without these.
    from sayso.git.documents import BRIDGE
    from sayso.git.mailbox import Mailbox

    address = Address.of(repository)
    server, agents = server_url(), _agents(token_file)
    joined = Bridge(Mailbox(address, BRIDGE, sign), agents)
    if not once:
        terminal.show_log(logger)
    with suppress(KeyboardInterrupt):
        joined.make_pass()  # The first must work, so that a wrong setting is an error now.
        if once:
            return
        logger.info("Bridging %s to %s, for %s.", address, server, ", ".join(agents))
        trouble = ""
        while True:
            time.sleep(max(every, 0.1))
            earlier, trouble = trouble, _trouble_in(joined.make_pass)
            if trouble != earlier:
                logger.warning("%s", terminal.one_line(trouble) or "It works again.")


def _trouble_in(work: Callable[[], None]) -> str:
    """What kept a pass from its end, if a later one may work."""
    try:
        work()
    except SaysoError as error:
        if isinstance(error, Refused) and error.code == "history_rewritten":
            raise
        return f"{error} Trying again."
    return ""


def _agents(token_file: str | None) -> dict[str, Sayso]:
    known = [_identified(tokens.agent())] if token_file is None else list(_listed_in(token_file))
    if len({me.tenant for me, _ in known}) != 1:
        raise Misconfigured("Give at least one token, and all from the same team.")
    return {me.handle: client for me, client in known}


def _listed_in(token_file: str) -> Iterator[tuple[Me, Sayso]]:
    for number, line in enumerate(inputs.text_in(token_file).splitlines(), 1):
        if token := line.partition("#")[0].strip():
            try:
                yield _identified(tokens.client_for(token))
            except (Misconfigured, Refused) as error:
                raise Misconfigured(f"{token_file}, line {number}: {error}") from None


def _identified(client: Sayso) -> tuple[Me, Sayso]:
    return client.run(require_agent(client)), client
