"""An action's state, in words that a model can act on."""

from sayso import edits, exact_json
from sayso.edits import quoted
from sayso.exact_json import Json
from sayso.records import Action

_NOT_AGAIN = "Do not try it again, or reach the same end another way, unless the user asks."


def ending(action: Action) -> str:
    """The action's outcome, what to do next, and any edit. The caller adds the result."""
    return " ".join(filter(None, [_status_text(action), edit(action)]))


def edit(action: Action) -> str:
    """Empty if the reviewer changed nothing."""
    if not action.diff:
        return ""
    return (
        f"The reviewer changed your arguments: {edits.describe(action)}. "
        "This was deliberate, so do not try the original again."
    )


def changes_wanted(action: Action, how: str = "Make the changes and call the tool again.") -> str:
    return f"Not done: the reviewer asks for changes: {quoted(action.note)}. {how}"


def with_result(words: str, result: Json) -> str:
    if result in (None, {}, ""):
        return words
    return f"{words}\nResult: {result if isinstance(result, str) else exact_json.dump(result)}"


def _status_text(action: Action) -> str:
    error = quoted((action.error or {}).get("message", ""))
    match action.status:
        case "executed" if action.has_answer:
            return "A person answered. An answer approves nothing else."
        case "executed":
            return "Done."
        case "discarded":
            reason = action.discard_reason
            why = f" Their reason: {quoted(reason)}." if reason else ""
            return f"Not done: the reviewer discarded this.{why} {_NOT_AGAIN}"
        case "changes_requested":
            return changes_wanted(action)
        case "expired":
            return (
                "Not done: it expired before it could run. Nobody refused it, "
                "so you may ask again if it is still needed."
            )
        case "withdrawn":
            return "Not done: it was withdrawn."
        case "failed":
            return f"Not done: it was confirmed, but it failed: {error}."
        case "outcome_unknown":
            return (
                f"It was confirmed and started, but its outcome is unknown: {error}. "
                "It may have happened, in whole or in part. Do not try it again: "
                f"a person will find out, at {action.url}."
            )
        case "scheduled":
            return f"Confirmed, but not done yet. {action.waits_for or ''}".strip()
        case "executing":
            return "Confirmed, and running now."
    if not action.url:  # It was proposed to a mailbox in git, and has no page yet.
        return "Not done yet: the bridge has not taken it to the server, so nobody has seen it."
    return f"Not done yet: it is waiting for a person's review at {action.url}."
