"""The answers that a question takes. Its agent wrote the schema, so the checker applies it."""

from typing import NamedTuple

from actions.kinds.custom import inspection
from events.unlocked import checked
from wire import jsontext, secret_fields
from wire.checker import Check, TooCostly
from wire.jsontext import Json, JsonObject
from wire.problems import FieldError, Invalid

MOST_CHOICES = 50

_TEXT: JsonObject = {"type": "string", "minLength": 1, "x-multiline": True}


class Choice(NamedTuple):
    label: str
    value: Json


def schema_of(payload: JsonObject) -> JsonObject:
    if "choices" in payload:
        return {"enum": payload["choices"]}
    schema: JsonObject = payload.get("schema", _TEXT)
    return schema


def choices_of(payload: JsonObject) -> list[Choice]:
    """Empty unless there are few enough answers to give each a button."""
    schema: Json = schema_of(payload)
    if not isinstance(schema, dict):  # It is masked as a whole.
        return []
    values = schema.get("enum", [True, False] if schema.get("type") == "boolean" else [])
    return [Choice(in_words(each), each) for each in values] if len(values) <= MOST_CHOICES else []


def chosen(payload: JsonObject, position: str) -> Json:
    """The value of the button at this position, from 1."""
    values = {str(number): each.value for number, each in enumerate(choices_of(payload), 1)}
    if position not in values:
        raise Invalid.at("/answer", "Pick one of the choices.")
    return values[position]


def in_words(answer: Json) -> str:
    if isinstance(answer, bool):
        return "Yes" if answer else "No"
    return answer if isinstance(answer, str) else jsontext.dump(answer)


def require_fit(payload: JsonObject, answer: Json) -> None:
    jsontext.check_limits(answer, "/answer")
    if schema_of(payload) is _TEXT and isinstance(answer, str) and not answer.strip():
        raise Invalid.at("/answer", "Write an answer first.")
    found = _run(inspection.inspect, schema_of(payload), jsontext.dump(answer))
    if errors := [FieldError(f"/answer{at}", message) for at, message in found["errors"]]:
        raise Invalid.fields(errors)


def why_unanswerable(payload: JsonObject) -> list[FieldError]:
    if not payload["question"].strip():
        return [FieldError("/question", "Cannot be empty.")]
    if "choices" in payload and "schema" in payload:
        return [FieldError("/schema", "Give choices or a schema, not both.")]
    if "schema" in payload:
        return _schema_errors(payload["schema"])
    # As a page shows them, where spacing does not tell two apart.
    shown = [" ".join(each.split()) for each in payload.get("choices", ())]
    return [
        FieldError(f"/choices/{at}", "This repeats an earlier one." if each else "Cannot be empty.")
        for at, each in enumerate(shown)
        if not each or each in shown[:at]
    ]


def _schema_errors(schema: JsonObject) -> list[FieldError]:
    if secret_fields.may_mark(schema) and _marks_a_secret(schema):
        return [FieldError("/schema", "An answer is never masked, so it cannot be a secret.")]
    if '"x-file"' in jsontext.dump(schema):
        return [FieldError("/schema", "An answer cannot be a file.")]
    if schema.get("enum") == []:
        return [FieldError("/schema/enum", "Give at least 1.")]
    try:
        return [FieldError(*each) for each in _run(inspection.schema_errors, schema, "/schema")]
    except TooCostly as refusal:
        return [FieldError("/schema", refusal.detail)]


def _marks_a_secret(part: Json) -> bool:
    if isinstance(part, dict):
        return secret_fields.is_marked(part) or any(map(_marks_a_secret, part.values()))
    return isinstance(part, list) and any(map(_marks_a_secret, part))


def _run(check: Check, schema: JsonObject, text: str) -> Json:
    terms = inspection.terms_of(schema, lenient=True)
    return checked(check, terms, [text], is_quick=inspection.is_quick(terms, [text]))[0]
