"""Carrying a reviewer's unsaved edits over to a newer revision, and asking about conflicts."""

from typing import NamedTuple

from django.http import QueryDict

from actions import revisions
from actions.kinds.registry import kind_named
from actions.markers import Markers, fill
from actions.models import Action, Revision
from actions.review.spoofing.hidden import revealed
from actions.revisions import RevisionChanges
from inbox.diffs import how_it_runs, name_of, text_of, when_it_runs
from inbox.payloads.form import label_for
from wire.masks import Secrecy
from wire.merge import Conflict, Merge


class Question(NamedTuple):
    """A conflict, as the form asks about it."""

    name: str
    label: str
    options: dict[str, str]
    choice: str | None


def carry_over(
    seen: Revision, wanted: RevisionChanges, action: Action, secrecy: Secrecy, data: QueryDict
) -> tuple[RevisionChanges, list[Question]]:
    """The edits applied to the current revision, and the conflicts if any is unresolved."""
    current = action.current
    # A choice is valid only for the revision that it was made about.
    prefix = f"keep:{current.number}:"
    choices = {
        name.removeprefix(prefix): str(data[name]) for name in data if name.startswith(prefix)
    }
    merge = Merge(choices)
    merged = wanted.copy()
    base, mine = seen.payload, wanted["payload"]
    # A step was filled in meanwhile. A secret is left out, since its marker may have been moved.
    if seen.markers and current.filled and not current.quoted_secrets:
        base, mine = fill(base, current.filled), fill(mine, current.filled)
    merged["payload"] = merge.of(base, mine, current.payload, secrecy, ("payload",))
    was, now = how_it_runs(seen), how_it_runs(current)

    def keeps_mine(name: str, mine: str) -> bool:
        if now[name] in (was[name], mine):
            return True
        return bool(merge.choose({"mine": mine, "theirs": now[name]}, Secrecy(), (name,)) == mine)

    if "run_at" in wanted and not keeps_mine("runs", when_it_runs(wanted["run_at"])):
        del merged["run_at"]
    if chosen := wanted.get("connection"):
        connection = revisions.choose_connection(kind_named(action.kind), chosen)
        if not keeps_mine("through", name_of(connection)):
            del merged["connection"]
    conflicts = [] if merge.is_settled else merge.conflicts
    return merged, [_ask(prefix, each, seen.markers) for each in conflicts]


def _ask(prefix: str, conflict: Conflict, markers: Markers) -> Question:
    path = conflict.path[1:] or conflict.path  # A field of the payload goes by its own name.
    steps = [label_for(step, {}) if isinstance(step, str) else str(step + 1) for step in path]
    worded = markers.worded(conflict.options)
    options = {name: revealed(text_of(value)).strip() for name, value in worded.items()}
    return Question(prefix + conflict.key, " › ".join(steps), options, conflict.choice)
