"""The log as a download, oldest first: CSV to read, and JSON Lines to verify elsewhere."""

import csv
import io
from collections.abc import Callable, Iterable, Iterator
from itertools import chain

from django.db.models import OuterRef, QuerySet, Subquery
from django.http import StreamingHttpResponse

from audit.lines import Line, lines_of
from events import feed
from events.models import Event
from tenants.downloads import attachment, batches
from wire import exports, jsontext
from wire.jsontext import JsonObject
from wire.times import format_time

CSV, JSON_LINES = "text/csv", "application/jsonl"
BATCH = 500

_COLUMNS = ("seq", "at", "actor", "type", "subject", "description", "data", "hash", "subject_name")


def as_csv(events: QuerySet[Event]) -> StreamingHttpResponse:
    heading = "\ufeff" + _table([_COLUMNS])  # Without it, Excel reads the local code page.
    rows = _batches(events, lambda batch: _table(map(_row, lines_of(batch))))
    return attachment(chain([heading], rows), f"{CSV}; charset=utf-8", "sayso-audit.csv")


def as_json_lines(events: QuerySet[Event]) -> StreamingHttpResponse:
    # With the previous event's hash, so that a filtered export can still be verified.
    before = Event.objects.filter(seq=OuterRef("seq") - 1)
    chained = events.annotate(previous=Subquery(before.values("hash")))
    lines = _batches(chained, lambda batch: exports.json_lines(map(_record, batch)))
    return attachment(lines, JSON_LINES, "sayso-audit.jsonl")


def _batches(events: QuerySet[Event], write: Callable[[list[Event]], str]) -> Iterator[str]:
    """Stops at the log's head, so that new events cannot prolong the download."""
    head = feed.head()
    return batches(head.tenant_id, events.filter(seq__lte=head.seq), BATCH, write)


def _record(event: Event) -> JsonObject:
    """Every field that the event's hash covers."""
    return {
        "previous": vars(event)["previous"] or "",
        "tenant": event.tenant_id,
        "seq": event.seq,
        "type": event.type,
        "at": format_time(event.at),
        "actor": event.actor,
        "subject": event.subject,
        "data": event.data,
        "audience": event.audience,
        "readers": event.readers,
        "hash": event.hash,
    }


def _row(line: Line) -> list[str]:
    event, said = line.event, line.sentence
    return [
        *(str(event.seq), format_time(event.at), event.actor, event.type, event.subject),
        *(str(said), jsontext.dump(event.data), event.hash, said.subject),
    ]


def _table(rows: Iterable[Iterable[str]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(map(exports.csv_cell, row) for row in rows)
    return text.getvalue()
