"""Telling SQLite's planner what a grown database looks like.

With no statistics it assumes that `tenant_id = ?` leaves ten rows, so it reads all of a tenant's
rows to avoid a sort. ANALYZE does not help: it would have to be repeated as the data grows, and it
would learn only that most actions share one status. Fixed figures give every install the plans
that were tested. PostgreSQL keeps better statistics, and does so by itself.
"""

from django.db import connections

_ROWS = 1_000_000
# How many of them share one value of a column. A status must count for less than a range of times,
# and the open statuses together for more than a saved sort. A test of query plans checks both.
_ROWS_PER_VALUE = {
    "tenant_id": 100_000,
    # One busy member may have most of a tenant's history.
    **dict.fromkeys(("agent_id", "sender_id", "recipient_id"), 50_000),
    **dict.fromkeys(("status", "state", "type", "actor"), 2000),
    "key": 30,
    # For `a = ? AND b IN (…) AND c < ?` on an index of all three, SQLite 3.40 scans in place of
    # seeking if it expects few rows for `a`. That scan returns rows that break `c < ?`.
    "bulk_id": 30,
}
_DEFAULT_ROWS_PER_VALUE = 10

_INDEXES = """
    SELECT tables.name, indexes.name, indexes."unique", indexes.partial,
        (SELECT group_concat(coalesce(name, '')) FROM pragma_index_info(indexes.name))
    FROM sqlite_schema tables, pragma_index_list(tables.name) indexes
    WHERE 'tenant_id' IN (SELECT name FROM pragma_table_info(tables.name))
"""


def describe_indexes(*, using: str, **_: object) -> None:
    connection = connections[using]
    if connection.vendor != "sqlite":
        return
    with connection.cursor() as cursor:
        figures = [
            (table, index, _statistics(columns.split(","), unique=unique, partial=partial))
            for table, index, unique, partial, columns in cursor.execute(_INDEXES).fetchall()
        ]
        cursor.execute("ANALYZE sqlite_schema")  # It makes the table, and counts nothing.
        cursor.execute("DELETE FROM sqlite_stat1")
        cursor.executemany("INSERT INTO sqlite_stat1 VALUES (%s, %s, %s)", figures)
        cursor.execute("ANALYZE sqlite_schema")  # Now it loads them.


def _statistics(columns: list[str], *, unique: bool, partial: bool) -> str:
    """The index's rows, then how many share its first column, its first two, and so on."""
    counts = [_ROWS // 1000 if partial else _ROWS]
    for column in columns:
        per_value = _ROWS_PER_VALUE.get(column, _DEFAULT_ROWS_PER_VALUE)
        counts.append(min(counts[-1] // 2 or 1, per_value))
    if unique:
        counts[-1] = 1
    return " ".join([*map(str, counts), "noskipscan"])
