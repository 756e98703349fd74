"""Reading and writing a config file, with the line of each value.

Values are read as in YAML 1.2, which is JSON's way: `off` and `09:30` are text, and a number keeps
its digits. PyYAML's own loaders follow YAML 1.1, so only its parser is used.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import yaml

from sayso.exact_json import Json, JsonObject, Number

_WORDS = {"": None, "~": None, "null": None, "true": True, "false": False}
_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,99})(\.[0-9]+)?([eE][+-]?[0-9]+)?$")
_REFERENCE = re.compile(r"(?<!\$)\$\{([A-Za-z_][A-Za-z0-9_]*)\}")
_TAG = "tag:yaml.org,2002:"
_UNTAGGED = "?"  # YAML's own name for it.
_MOST_VALUES = 500_000  # As the server's limit. Aliases can make billions from a few lines.
_MOST_LEVELS = 128  # More than the server takes, and few enough to be written as JSON.
_WIDTH = 100
_TOO_DEEP = "This is nested too deeply, or an alias contains itself."
_NO_BREAK = "A no-break space follows a colon. Type a plain one."
# Where a reference is only text.
_VERBATIM = ("rules", "examples", "drafts", "schema", "spec", "samples")


class Fault(NamedTuple):
    line: int
    pointer: str
    message: str


class Unreadable(Exception):
    def __init__(self, line: int, message: str) -> None:
        self.fault = Fault(line, "", message)


@dataclass
class File:
    content: JsonObject = field(default_factory=dict)
    lines: dict[str, int] = field(default_factory=dict)  # By JSON Pointer.

    def fault_at(self, pointer: str, message: str) -> Fault:
        """A field that is missing has the line of what lacks it."""
        known = pointer
        while known and known not in self.lines:
            known = known.rpartition("/")[0]
        return Fault(self.lines.get(known, 1), pointer, message)

    def references(self) -> set[str]:
        """The names of the environment variables that it refers to. No others are sent."""
        return {name for text in _texts_in(self.content) for name in _REFERENCE.findall(text)}


def load(text: str) -> File:
    try:
        root = _composed(text)
        if not isinstance(root, yaml.MappingNode):
            raise Unreadable(1, "The file must have sections, such as `rules:`.")
        builder = _Builder()
        sections = builder.build(root, "")
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(error, text) from None
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        raise Unreadable(line, f"YAML cannot hold the character {error.character:#06x}.") from None
    except RecursionError:
        raise Unreadable(1, _TOO_DEEP) from None
    kept = {name: each for name, each in sections.items() if not name.startswith("x-")}
    return File(kept, builder.lines)


def dump(config: JsonObject) -> str:
    """With an empty line between sections."""
    options: dict[str, Any] = {"sort_keys": False, "allow_unicode": True, "width": _WIDTH}
    return "\n".join(yaml.dump({name: config[name]}, Dumper=_Dumper, **options) for name in config)


class _Builder:
    def __init__(self) -> None:
        self.lines: dict[str, int] = {}
        self._values = 0

    def build(self, node: yaml.Node, pointer: str) -> Json:
        self._count(node)
        if pointer.count("/") > _MOST_LEVELS:
            raise Unreadable(_line_of(node), _TOO_DEEP)
        if node.tag not in (_UNTAGGED, f"{_TAG}str", f"{_TAG}seq", f"{_TAG}map"):
            raise Unreadable(_line_of(node), "Tags are not read. Quote text that starts with !.")
        self.lines.setdefault(pointer, _line_of(node))
        if isinstance(node, yaml.SequenceNode):
            return [self.build(each, f"{pointer}/{at}") for at, each in enumerate(node.value)]
        if isinstance(node, yaml.MappingNode):
            found = {}
            for name, (key, value) in self._pairs_of(node).items():
                at = f"{pointer}/{name.replace('~', '~0').replace('/', '~1')}"
                self.lines[at] = _line_of(key)
                found[name] = self.build(value, at)
            return found
        assert isinstance(node, yaml.ScalarNode)
        if not node.style and ":\xa0" in node.value:
            raise Unreadable(_line_of(node), _NO_BREAK)
        is_plain = node.tag == _UNTAGGED and not node.style
        return _scalar(node.value) if is_plain else _text_of(node)

    def _pairs_of(self, node: yaml.MappingNode) -> dict[str, tuple[yaml.Node, yaml.Node]]:
        """By key, with those that `<<` merges in."""
        own: dict[str, tuple[yaml.Node, yaml.Node]] = {}
        merged: dict[str, tuple[yaml.Node, yaml.Node]] = {}
        for key, value in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise Unreadable(
                    _line_of(key), "A key must be text. Quote text that starts with {."
                )
            name = _text_of(key)
            if name == "<<" and not key.style:
                for other in value.value if isinstance(value, yaml.SequenceNode) else [value]:
                    if not isinstance(other, yaml.MappingNode):
                        raise Unreadable(_line_of(key), "Only mappings can be merged with <<.")
                    self._count(key)
                    merged = self._pairs_of(other) | merged
            elif name in own:
                earlier = _line_of(own[name][0])
                raise Unreadable(_line_of(key), f"{name} is already given on line {earlier}.")
            else:
                own[name] = key, value
        return merged | own

    def _count(self, node: yaml.Node) -> None:
        self._values += 1
        if self._values > _MOST_VALUES:
            raise Unreadable(_line_of(node), f"The file has over {_MOST_VALUES:,} values.")


class _Loader(yaml.BaseLoader):
    def resolve(self, kind: object, value: object, implicit: object) -> str:
        """The tag of a value that has none written, so that `1` differs from `!!str 1`."""
        return _UNTAGGED


def _composed(text: str) -> yaml.Node | None:
    loader = _Loader(text)
    try:
        return loader.get_single_node()
    except (ValueError, OverflowError):  # PyYAML lets these through, as for "\UFFFFFFFF".
        raise Unreadable(loader.line + 1, "This is not valid YAML: a code is too large.") from None


def _text_of(node: yaml.ScalarNode) -> str:
    """JSON writes an emoji as two escapes, which PyYAML leaves apart."""
    try:
        return str(node.value.encode("utf-16", "surrogatepass").decode("utf-16"))
    except UnicodeDecodeError:
        raise Unreadable(_line_of(node), "A \\u escape is only half of a character.") from None


def _scalar(text: str) -> Json:
    if text.lower() in _WORDS:
        return _WORDS[text.lower()]
    if number := _NUMBER.match(re.sub(r"^(-?)\.", r"\g<1>0.", text)):  # JSON has no `.5`.
        return Number(number[0]) if number[2] or number[3] else int(text)
    return text


def _line_of(node: yaml.Node) -> int:
    return int(node.start_mark.line) + 1


def _syntax_error(error: yaml.MarkedYAMLError, text: str) -> Unreadable:
    """It quotes nothing, since the line may hold a secret that was pasted in by mistake."""
    mark = error.problem_mark or error.context_mark
    assert mark
    if unspaced := re.search(r"^[ -]*\w+:\xa0", text[: mark.index], re.MULTILINE):
        return Unreadable(text.count("\n", 0, unspaced.start()) + 1, _NO_BREAK)
    cause = ", ".join(filter(None, [error.context, error.problem]))
    if error.context_mark and error.context_mark.line != mark.line:
        cause += f" (it starts on line {error.context_mark.line + 1})"
    if text[mark.index : mark.index + 1] == "\t":
        cause = "indent with spaces, not tabs"
    elif text.startswith("```", mark.index):
        cause = "remove the Markdown code fence"
    elif text[max(mark.index - 1, 0) : mark.index + 1] == "${":
        cause = "inside {} or [], put a reference in quotes"
    elif error.context == "while scanning an alias":
        cause = 'put a lone * in quotes, as "*"'
    return Unreadable(mark.line + 1, f"This is not valid YAML: {cause}.")


def _texts_in(value: Json) -> Iterator[str]:
    if isinstance(value, dict):
        value = [each for name, each in value.items() if name not in _VERBATIM]
    if isinstance(value, list):
        for each in value:
            yield from _texts_in(each)
    elif isinstance(value, str):
        yield value


class _Dumper(yaml.SafeDumper):
    """It writes what YAML 1.1 and `load` both read alike."""

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, indentless=False)

    def ignore_aliases(self, data: object) -> bool:
        return True

    def represent_text(self, text: str) -> yaml.Node:
        style = "|" if "\n" in text else None
        if not isinstance(_scalar(text), str) or re.search("[\x85\u2028\u2029]", text):
            style = '"'
        return self.represent_scalar(f"{_TAG}str", text, style)

    def represent_number(self, number: Number) -> yaml.Node:
        """Under whichever tag its digits have when plain, so that no tag is written."""
        tag = self.resolve(yaml.ScalarNode, repr(number), (True, False))
        return self.represent_scalar(tag, repr(number))

    def represent_items(self, items: list[Json]) -> yaml.Node:
        is_short = all(isinstance(each, str | int | float) for each in items) and _fits(items)
        return self.represent_sequence(f"{_TAG}seq", items, flow_style=is_short)

    def represent_fields(self, fields: JsonObject) -> yaml.Node:
        """A condition reads best on one line."""
        is_short = fields.keys() in ({"field", "op", "value"}, {"mode", "kind"}) and _fits(fields)
        return self.represent_mapping(f"{_TAG}map", fields, flow_style=is_short)


def _fits(value: Json) -> bool:
    return len(repr(value)) < _WIDTH - 20


_Dumper.add_representer(str, _Dumper.represent_text)
_Dumper.add_representer(Number, _Dumper.represent_number)
_Dumper.add_representer(list, _Dumper.represent_items)
_Dumper.add_representer(dict, _Dumper.represent_fields)
