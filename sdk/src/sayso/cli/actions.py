"""Proposing, waiting, reading and deciding."""

import sys
from typing import Any

import click

from sayso import questions
from sayso.cli import inputs, plans, terminal, tokens, waiting
from sayso.cli.options import id_argument, key_option, limit_option
from sayso.cli.terminal import answer, say
from sayso.exact_json import JsonObject
from sayso.plans import Plan
from sayso.records import Action

_revision_option = click.option(
    "--revision", type=int, help="The revision that you read. Without it, you are asked."
)
_AHEAD: dict[str, Any] = {"type": lambda given: inputs.moment(given, 1), "metavar": "TIME"}
_PAST: dict[str, Any] = {"type": lambda given: inputs.moment(given, -1), "metavar": "TIME"}


@click.command(cls=terminal.Command)
@click.argument("kind")
@click.argument("payload", required=False)
@click.option(
    "--text",
    "texts",
    nargs=2,
    multiple=True,
    metavar="FIELD FILE",
    help="Fill a field of the payload with a file's text.",
)
@click.option("--rationale", help="Why you propose it.")
@click.option("--summary")
@click.option("--target", help="Whom it reaches, where the kind does not tell.")
@click.option("--context", metavar="JSON", help="Facts for the reviewer, given as PAYLOAD is.")
@click.option("--source")
@click.option("--run")
@click.option("--connection")
@click.option("--assignee")
@click.option(
    "--follow-up-after",
    metavar="TIMES",
    type=lambda given: inputs.names([given]),
    help="A mail's own cadence, such as 3wd,14d.",
)
@click.option("--callback-url", metavar="URL", help="Where Sayso sends each answer.")
@click.option("--gate", nargs=2, metavar="ITEM VERSION", help="Run only once this is released.")
@click.option("--run-at", **_AHEAD, help="Not before this time, or this long from now.")
@click.option("--expires-at", "--expires-in", **_AHEAD, help="Not after it.")
@key_option
@click.option("--wait", "waits", is_flag=True, help="Then do as `sayso wait` does.")
@waiting.timeout_option
def propose(
    kind: str,
    payload: str | None,
    texts: list[tuple[str, str]],
    context: str | None,
    gate: tuple[str, str] | None,
    waits: bool,
    timeout: float | None,
    **terms: Any,
) -> None:
    """Propose an action, and print its id. PAYLOAD is JSON, a file, or - for standard input."""
    if payload is None and not texts:
        raise click.UsageError("Give a PAYLOAD: JSON, the path of a file, or - for standard input.")
    fields: JsonObject = {} if payload is None else inputs.object_in(payload)
    fields |= {name: inputs.text_in(path) for name, path in texts}
    if gate:
        terms["gate"] = {"item": gate[0], "version": gate[1]}
    client = tokens.agent()
    action = client.propose(kind, fields, context=context and inputs.object_in(context), **terms)
    if waits or timeout is not None:
        say(f"Waiting for a decision on {action.id}: {action.url}".removesuffix(": "), err=True)
        waiting.for_action(client, action.id, timeout)
    answer(action, action.id)


@click.command(cls=terminal.Command)
@click.argument("question")
@click.option("--choice", "choices", multiple=True, help="An answer to offer. Repeat it for each.")
@click.option("--schema", metavar="JSON", help="What the answer must fit: JSON, a file, or -.")
@click.option("--rationale", help="Why you ask.")
@click.option("--context", metavar="JSON", help="Facts for the reviewer: JSON, a file, or -.")
@click.option("--source")
@click.option("--run")
@click.option("--assignee")
@click.option("--expires-at", "--expires-in", **_AHEAD, help="When to give up on an answer.")
@key_option
@waiting.timeout_option
def ask(
    question: str, schema: str | None, context: str | None, timeout: float | None, **terms: Any
) -> None:
    """Ask a person, and print the answer. The exit status is that of `sayso wait`."""
    client = tokens.agent()
    terms |= {"context": context and inputs.object_in(context)}
    terms |= {"schema": inputs.object_in(schema) if schema else None}
    action = client.run(questions.submit(client, question, **terms))
    say(f"Waiting for an answer to {action.id}: {action.url}", err=True)
    waiting.for_action(client, action.id, timeout)


@click.command(cls=terminal.Command)
@id_argument
@waiting.timeout_option
def wait(given_id: str, timeout: float | None) -> None:
    """Wait for the outcome of an action or a plan, which the exit status tells.

    \b
    0 executed           5 expired     8 outcome unknown
    3 discarded          6 withdrawn   9 still open after --timeout
    4 changes requested  7 failed     10 confirmed, for its agent to claim
    """
    client = tokens.reader()
    is_plan = plans.is_plan(given_id)
    # So that a wrong address is an error now, and not an endless wait.
    (client.get_plan if is_plan else client.get)(given_id)
    (waiting.for_plan if is_plan else waiting.for_action)(client, given_id, timeout)


@click.command("list", cls=terminal.Command)
@click.option("--status", multiple=True, help="One or more.")
@click.option("--kind")
@click.option("--target")
@click.option("--source")
@click.option("--agent")
@click.option("--run")
@click.option("--search", "-q", "q", help="Words in the summary, target or payload.")
@click.option("--since", **_PAST, help="A time, or how long ago.")
@click.option("--until", **_PAST)
@limit_option
def list_actions(**filters: Any) -> None:
    """List actions, newest first."""
    actions = tokens.reader().actions(**filters)
    answer(actions, terminal.table(actions) or "No actions match.")


@click.command(cls=terminal.Command)
@id_argument
def show(given_id: str) -> None:
    """Show an action or a plan in full."""
    client = tokens.reader()
    found = client.get_plan(given_id) if plans.is_plan(given_id) else client.get(given_id)
    answer(found, _in_full(found))


@click.command(cls=terminal.Command)
@id_argument
def withdraw(given_id: str) -> None:
    """Take back a proposal."""
    client = tokens.agent()
    _say_status((client.withdraw_plan if plans.is_plan(given_id) else client.withdraw)(given_id))


@click.command(cls=terminal.Command)
@click.option("--target")
@click.option("--kind")
@click.option("--search", "-q", "q")
@click.option("--corrected", is_flag=True, help="Only what reviewers edited or refused.")
@click.option("--limit", type=click.IntRange(1))
def recall(**query: Any) -> None:
    """Tell what was done, edited and refused, and why."""
    memory = tokens.reader().recall(**query)
    answer(memory, memory.text)


@click.command(cls=terminal.Command)
@id_argument
@_revision_option
@click.option("--payload", metavar="JSON", help="Confirm this instead: JSON, a file, or -.")
def confirm(given_id: str, revision: int | None, payload: str | None) -> None:
    """Confirm an action or a plan, with SAYSO_REVIEWER_TOKEN."""
    client = tokens.reviewer()
    if plans.is_plan(given_id):
        if payload is not None:
            raise click.UsageError("A plan has no payload. Give the id of one of its steps.")
        _say_status(client.confirm_plan(_plan_as_read(client.get_plan(given_id), revision)))
        return
    edit = None if payload is None else inputs.object_in(payload)
    question = "Confirm this?" if edit is None else "Confirm your payload in place of this?"
    _say_status(client.confirm(_as_read(client.get(given_id), revision, question), payload=edit))


@click.command("answer", cls=terminal.Command)
@id_argument
@click.argument("words", metavar="ANSWER")
@_revision_option
def answer_question(given_id: str, words: str, revision: int | None) -> None:
    """Answer a question, with SAYSO_REVIEWER_TOKEN.

    ANSWER is the text or the choice, or - for standard input. Any other value is JSON.
    """
    client = tokens.reviewer()
    action = client.get(given_id)
    text = inputs.text_in("-").removesuffix("\n") if words == "-" else words
    value = text if _takes_as_text(action, text) else inputs.json_in(text, "The answer")
    _say_status(client.answer(_as_read(action, revision, "Give your answer to this?"), value))


@click.command(cls=terminal.Command)
@id_argument
@click.option("--reason", help="The agent is told.")
def discard(given_id: str, reason: str | None) -> None:
    """Discard an action or a plan, with SAYSO_REVIEWER_TOKEN."""
    client = tokens.reviewer()
    stop = client.discard_plan if plans.is_plan(given_id) else client.discard
    _say_status(stop(given_id, reason=reason))


def _takes_as_text(question: Action, text: str) -> bool:
    schema = question.payload.get("schema")
    if not isinstance(schema, dict):
        return True
    return schema.get("type") == "string" or text in schema.get("enum", ())


def _as_read(action: Action, revision: int | None, question: str) -> Action:
    """Defaulting to the latest revision would decide on one that nobody has read."""
    if revision is not None:
        return Action.of(action.raw | {"revision": revision})
    _show_and_ask(action, question)
    return action


def _plan_as_read(plan: Plan, revision: int | None) -> Plan:
    if revision is None:
        _show_and_ask(plan, "Confirm these steps?")
    elif revision != plan.revision:
        raise ValueError(f"This plan is at revision {plan.revision}, not {revision}.")
    return plan


def _show_and_ask(found: Action | Plan, question: str) -> None:
    if not sys.stdin.isatty():
        raise click.UsageError(f"Read it with `sayso show {found.id}`, then give its --revision.")
    say(_in_full(found), err=True)
    click.confirm(f"\n{question}", abort=True, err=True)


def _in_full(found: Action | Plan) -> str:
    return plans.in_full(found) if isinstance(found, Plan) else terminal.in_full(found)


def _say_status(found: Action | Plan) -> None:
    answer(found, f"{found.id} is now {found.status}.")
