"""Downloads of any length, read from the database a batch at a time."""

from collections.abc import Callable, Iterator
from typing import Any

from django.db import connection
from django.db.models import QuerySet
from django.http import StreamingHttpResponse

from tenants.scoping import in_tenant


def attachment(parts: Iterator[str], media_type: str, name: str) -> StreamingHttpResponse:
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return StreamingHttpResponse(parts, content_type=media_type, headers=headers)


def batches(
    tenant_id: str, rows: QuerySet[Any], size: int, write: Callable[[list[Any]], str]
) -> Iterator[str]:
    """The text of each batch of rows, in the order of their `seq`."""
    after = 0
    while True:
        # Runs after the view returns, on any thread, so each batch enters the scope itself.
        with in_tenant(tenant_id):
            batch = list(rows.filter(seq__gt=after).order_by("seq")[:size])
            text = write(batch)
        if not connection.in_atomic_block:
            connection.close_if_unusable_or_obsolete()
        if not batch:
            return
        yield text
        after = batch[-1].seq
