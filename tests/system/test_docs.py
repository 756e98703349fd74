"""The docs say what the code does."""

import re

from actions.lifecycle import Move, Status
from config.urls import api_urls
from doctools.reference.pages import generate
from tests.support.stack import CHECKOUT

DOCS = CHECKOUT / "docs"


def table_of_moves():
    rows = ["| Move | From | To |", "| --- | --- | --- |"]
    for move in Move:
        name = move.name.capitalize().replace("_", " ")
        for target in dict.fromkeys(move.routes.values()):
            sources = ", ".join(each for each in Status if move.routes.get(each) == target)
            rows.append(f"| {name} | {sources} | {target} |")
    return "\n".join(rows)


def test_the_table_of_moves_is_the_lifecycle():
    table = table_of_moves()
    is_current = f"\n\n{table}\n\n" in (DOCS / "internals/architecture.md").read_text()
    assert is_current, f"Put this in docs/internals/architecture.md:\n\n{table}"


def test_every_api_route_is_documented():
    pages = "".join(page.read_text() for page in DOCS.rglob("*.md"))
    documented = set(re.findall(r"`[A-Z]+ /([\w/.{}-]+)", re.sub(r"\{\w+\}", "{}", pages)))
    routes = {re.sub("<.+?>", "{}", str(route.pattern)) for route in api_urls}
    assert routes - documented == set()


def test_the_reference_is_what_the_code_generates():
    stale = [path.name for path, text in generate().items() if path.read_text() != text]
    assert not stale, "Run `make reference`."
