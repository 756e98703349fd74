"""What the tools share: a tool's description, its checked arguments and its result."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from mcp_server.exchange import Exchange
from wire import jsontext, validation
from wire.jsontext import JsonObject
from wire.problems import Invalid, Problem

READS = {"readOnlyHint": True}
ASKS = {"readOnlyHint": False, "destructiveHint": False}
SECONDS = {"type": "number", "minimum": 0}


class Told(NamedTuple):
    """A result in words. A tool that returns plain facts is told as their JSON."""

    words: str
    facts: JsonObject | None = None


Function: TypeAlias = Callable[..., JsonObject | Told]


@dataclass(frozen=True)
class Tool:
    description: JsonObject
    function: Function

    def call(self, exchange: Exchange, arguments: JsonObject) -> JsonObject:
        schema = self.description["inputSchema"]
        given = {key: value for key, value in arguments.items() if value is not None}
        if errors := validation.errors_in(given, schema):
            name, first = self.description["name"], Invalid.fields(errors).detail
            raise Invalid(f"Invalid arguments for {name}. {first}", errors=errors)
        for key, value in given.items():
            # Some models write 5 as 5.0, which JSON Schema counts as an integer.
            if schema["properties"][key].get("type") == "integer":
                given[key] = int(value)
        return result(self.function(exchange, **given))


class Toolset(dict[str, Tool]):
    def __init__(self, rule: str = "") -> None:
        self._rule = rule  # Ends each tool's description.

    def add(
        self, hints: JsonObject, required: JsonObject | None = None, /, **optional: JsonObject
    ) -> Callable[[Function], Function]:
        """The function's name and docstring are the tool's. It gets the checked arguments."""

        def register(function: Function) -> Function:
            description = {
                "name": function.__name__,
                "description": " ".join(f"{function.__doc__} {self._rule}".split()),
                "inputSchema": fields(required or {}, **optional),
                "annotations": hints,
            }
            self[function.__name__] = Tool(description, function)
            return function

        return register


def result(found: JsonObject | Told) -> JsonObject:
    """As text and as structured content, since some clients show a model only one of them."""
    words, facts = found if isinstance(found, Told) else (jsontext.dump(found), found)
    structured = {} if facts is None else {"structuredContent": facts}
    return {"content": [{"type": "text", "text": words}], **structured}


def failure(problem: Problem) -> JsonObject:
    """The detail tells only the first fault, so the others follow it."""
    unsaid = [f"{at}: {fault}" for at, fault in problem.errors[1:]]
    return result(Told(" ".join([problem.detail, *unsaid]))) | {"isError": True}


def fields(required: JsonObject, /, **optional: JsonObject) -> JsonObject:
    return {
        "type": "object",
        "properties": required | optional,
        "required": list(required),
        "additionalProperties": False,
    }


def text(about: str) -> JsonObject:
    return {"type": "string", "description": about}


def texts(about: str) -> JsonObject:
    return {"type": "array", "items": {"type": "string"}, "description": about}


def flag(about: str) -> JsonObject:
    return {"type": "boolean", "description": about}


def one_of(about: str, *words: str) -> JsonObject:
    return text(about) | {"enum": list(words)}


def picked(answer: JsonObject, names: str) -> JsonObject:
    """The named fields of an API's answer, without the empty ones."""
    return {name: answer[name] for name in names.split() if answer.get(name) not in (None, "")}
