"""For a bulk of deals, a column with the names that each one's ids stand for in HubSpot."""

from actions.kinds.deals import DealKind
from actions.models import Action
from actions.review.models import Snapshot
from inbox.bulks.comparison import Column
from wire.jsontext import JsonObject
from wire.text import shortened

_LONGEST_NAME = 200


def names_column(kind: DealKind, actions: list[Action]) -> Column | None:
    """None if nothing is read for these, as in a sandbox."""
    read = dict(Snapshot.objects.filter(action__in=actions).values_list("action", "value"))
    if not read:
        return None
    texts = (_text(kind.records(each.current.payload), read.get(each.id) or {}) for each in actions)
    return Column("In HubSpot", [text or None for text in texts])


def _text(records: dict[str, str], names: JsonObject) -> str:
    """Each line repeats its id, since the table may show an earlier revision than was read."""
    lines = []
    for field, record_id in records.items():
        name = names.get(field, "not read")
        said = "not found" if name is None else shortened(" ".join(name.split()), _LONGEST_NAME)
        lines.append(f"{field.removesuffix('_id').capitalize()} {record_id}: {said}")
    return "\n".join(lines)
