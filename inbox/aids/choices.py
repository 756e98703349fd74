"""Choices written by their labels, where a payload is read and not edited."""

from wire import schemas
from wire.jsontext import JsonObject


def with_labels(payload: JsonObject, schema: JsonObject) -> JsonObject:
    """With the label for each id, such as a stage's, if no other id has that label.

    Only for a built-in kind's schema. An agent could write a label that hides the value.
    """
    labelled, described = dict(payload), schema.get("properties", {})
    for key, value in payload.items():
        labels = schemas.resolve(described.get(key), {}).get("x-labels", {})
        if isinstance(value, str) and [*labels.values()].count(labels.get(value)) == 1:
            labelled[key] = labels[value]
    return labelled
