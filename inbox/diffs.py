"""Two versions of a payload side by side, with the words that differ marked."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import NamedTuple

from django.utils.formats import date_format
from django.utils.timezone import localtime

from actions.kinds.base import Kind
from actions.kinds.registry import BUILT_IN
from actions.markers import Markers
from actions.models import Revision
from actions.review.spoofing.hidden import revealed
from actions.secrets import masked_both
from connections.models import Connection
from inbox.aids.choices import with_labels
from inbox.payloads.field_views import FieldViews
from inbox.payloads.form import label_for
from wire import jsontext
from wire.changes import ABSENT, same
from wire.edits import Matcher
from wire.jsontext import Json, JsonObject
from wire.problems import pointer_to

MOST_CHARACTERS = 1_000_000
_CHARACTERS_PER_FIELD = 100  # What a row costs, however little it holds.
# A marker in words counts as one word, since a part of one could not be drawn as a chip.
_WORDS = re.compile(r"\s+|⟦[^⟦⟧]+⟧|[^\s,.;:!?⟦]+|.")
_CUT_MARKER = re.compile("^[^⟦⟧]*⟧|⟦[^⟦⟧]*$")
_CONTEXT = 60
_NO_MARKERS = (Markers(), Markers())


class Span(NamedTuple):
    text: str
    changed: bool


@dataclass(frozen=True)
class Pair:
    label: str
    before: list[Span] | None  # None where that version has no such field.
    after: list[Span] | None
    changed: bool
    is_code: bool = False
    markers: tuple[Markers, Markers] = _NO_MARKERS  # Before and after.

    @property
    def brief(self) -> "Pair":
        """With only a little of the text around each change."""
        return replace(self, before=_shortened(self.before), after=_shortened(self.after))


@dataclass
class Differ:
    """One for each page, so that all of its diffs share one limit on work.

    Past that limit, changes are marked coarsely. A page that has any number of revisions to
    compare also stops once this `is_spent`.
    """

    matcher: Matcher = field(default_factory=Matcher)
    characters_left: int = MOST_CHARACTERS

    @property
    def is_spent(self) -> bool:
        return self.characters_left <= 0

    def between(self, before: Revision, after: Revision, kind: Kind) -> list[Pair]:
        """Only what differs: in the payload, and in when and how it runs."""
        old, new = masked_both(before, after)
        if after.connection and before.connection == after.connection:
            old, new = _with_names(old, after), _with_names(new, after)
        payloads = self.payloads(old, new, kind, (before.markers, after.markers))
        pairs = [*payloads, *self.side_by_side(how_it_runs(before), how_it_runs(after))]
        return [pair for pair in pairs if pair.changed]

    def payloads(
        self,
        before: JsonObject,
        after: JsonObject,
        kind: Kind,
        markers: tuple[Markers, Markers] = _NO_MARKERS,
    ) -> Iterator[Pair]:
        before, after = markers[0].worded(before), markers[1].worded(after)
        code = FieldViews(kind.schema_for(None)).code_in(before, after)
        pairs = self.side_by_side(before, after, code=code)
        return (replace(pair, markers=markers) for pair in pairs)

    def side_by_side(
        self,
        before: Json,
        after: Json,
        labels: tuple[str, ...] = (),
        *,
        pointer: str = "",
        code: frozenset[str] = frozenset(),
    ) -> Iterator[Pair]:
        """`code` has the pointers of the fields that hold code."""
        if isinstance(before, dict) and isinstance(after, dict) and (before or after):
            for key in before | after:
                below = (*labels, label_for(key, {}))
                sides, at = (before.get(key, ABSENT), after.get(key, ABSENT)), pointer_to(key)
                yield from self.side_by_side(*sides, below, pointer=pointer + at, code=code)
            return
        changed = not same(before, after)
        old, new = text_of(before), text_of(after)
        if changed and old == new:  # Such as 5 and "5".
            old, new = jsontext.dump(before), jsontext.dump(after)
        self.characters_left -= len(old) + len(new) + _CHARACTERS_PER_FIELD
        marked = word_by_word(revealed(old), revealed(new), self.matcher)
        yield Pair(
            " › ".join(labels) or "Payload",
            None if before is ABSENT else marked[0],
            None if after is ABSENT else marked[1],
            changed,
            pointer in code,
        )


def word_by_word(
    before: str, after: str, matcher: Matcher | None = None
) -> tuple[list[Span], list[Span]]:
    old, new = _WORDS.findall(before), _WORDS.findall(after)
    edits = list((matcher or Matcher()).edits(old, new, str.isspace))
    return (
        _spans(old, [(edit.start, edit.end) for edit in edits]),
        _spans(new, [(edit.new_start, edit.new_end) for edit in edits]),
    )


def _spans(words: list[str], changed: list[tuple[int, int]]) -> list[Span]:
    spans, done = [], 0
    for start, end in changed:
        spans += [Span("".join(words[done:start]), False), Span("".join(words[start:end]), True)]
        done = end
    spans.append(Span("".join(words[done:]), False))
    return [span for span in spans if span.text]


def _shortened(spans: list[Span] | None) -> list[Span] | None:
    if spans is None:
        return None
    return [
        span if span.changed else Span(_ends(span.text, at > 0, at < len(spans) - 1), False)
        for at, span in enumerate(spans)
    ]


def _ends(text: str, follows_change: bool, precedes_change: bool) -> str:
    """What lies next to a change, up to the end of its line."""
    if len(text) <= 3 * _CONTEXT:
        return text
    start = text[:_CONTEXT].partition("\n")[0] if follows_change or not precedes_change else ""
    end = text[-_CONTEXT:].rpartition("\n")[2] if precedes_change else ""
    start, end = _CUT_MARKER.sub("", start), _CUT_MARKER.sub("", end)
    return f"{start} […] {end}" if start or follows_change else f"[…] {end}"


def _with_names(payload: JsonObject, revision: Revision) -> JsonObject:
    kind = BUILT_IN.get(revision.action.kind)
    return with_labels(payload, kind.schema_for(revision.connection)) if kind else payload


def how_it_runs(revision: Revision) -> JsonObject:
    return {
        "runs": when_it_runs(revision.run_at),
        "through": name_of(revision.connection),
        "gate": str(revision.gate or "no gate"),
    }


def when_it_runs(run_at: datetime | None) -> str:
    return date_format(localtime(run_at), "D j M Y, H:i T") if run_at else "when confirmed"


def name_of(connection: Connection | None) -> str:
    return f"{connection.name}, {connection.label}" if connection else "no connection"


def text_of(value: Json) -> str:
    if value is ABSENT:
        return ""
    if isinstance(value, list) and value and all(isinstance(item, str) for item in value):
        return "\n".join(value)
    return value if isinstance(value, str) else jsontext.pretty(value)
