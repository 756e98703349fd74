"""The ways to connect an agent, each as code with this server's address and a token filled in."""

import json
import shlex
from typing import NamedTuple

from django.template.loader import render_to_string


class Way(NamedTuple):
    """Its code is the template `connect/snippets/NAME.txt`."""

    name: str
    title: str
    about: str
    icon: str
    install: str = "pip install ./sdk"  # In a checkout.
    goes_in: str = ""  # For code that holds the address and token itself.


class Block(NamedTuple):
    caption: str
    code: str


_IN_MCP = "In your MCP client’s settings"
_IN_TERMINAL = "In a terminal"
_PIPX = "pipx install ./sdk"  # Another program starts `sayso`, so it must be on the PATH.
_NPM = (
    "(cd sdk-ts && npm install && npm pack)\nnpm install --prefix YOUR_PROJECT ./sdk-ts/sayso-*.tgz"
)


def _with_extra(name: str, title: str, about: str, icon: str) -> Way:
    return Way(name, title, about, icon, f"pip install './sdk[{name}]'")


WAYS = (
    Way("curl", "curl", "One request, from any language", "terminal", "", _IN_TERMINAL),
    Way("remote-mcp", "MCP", "Each kind as a tool, with nothing to install", "cloud", "", _IN_MCP),
    Way(
        "claude-code-plugin",
        "Claude Code plugin",
        "Review, tools and messages",
        "square-terminal",
        _PIPX,
        "Then, in the same folder",
    ),
    Way(
        "callback",
        "n8n, Zapier and Make",
        "One HTTP step, and a callback with the outcome",
        "workflow",
        "",
        "As an HTTP step, with the address that resumes your flow",
    ),
    Way("typescript", "TypeScript", "Propose, and wait for the outcome", "braces", _NPM),
    Way("sdk", "Python SDK", "Propose, and wait for the outcome", "code"),
    Way("decorator", "Decorator", "Put any function behind review", "at-sign"),
    _with_extra("langchain", "LangChain and LangGraph", "Middleware", "link"),
    _with_extra("openai-agents", "OpenAI Agents SDK", "Reviewed tools", "wrench"),
    _with_extra("pydantic-ai", "Pydantic AI", "A capability", "puzzle"),
    Way("ai-sdk", "Vercel AI SDK", "Reviewed tools", "triangle", _NPM),
    Way(
        "claude-code",
        "Claude Code hook",
        "Only the review, before each tool that acts",
        "square-terminal",
        _PIPX,
        "In .claude/settings.local.json",
    ),
    Way("mcp", "MCP over stdio", "For a client that starts a command", "plug", _PIPX, _IN_MCP),
    Way(
        "mcp-proxy",
        "MCP proxy",
        "Put another MCP server behind review",
        "shield-check",
        _PIPX,
        _IN_MCP,
    ),
)


def blocks_of(way: Way, url: str, token: str) -> list[Block]:
    context = {
        "actions_url": shlex.quote(f"{url}/api/v1/actions"),
        "url": url,
        "token": token,
        "env": json.dumps({"SAYSO_URL": url, "SAYSO_TOKEN": token}),
    }
    code = render_to_string(f"connect/snippets/{way.name}.txt", context).strip()
    if not (setup := way.install):
        return [Block(way.goes_in, code)]
    if not way.goes_in:
        setup += f"\nexport SAYSO_URL={shlex.quote(url)}\nexport SAYSO_TOKEN={token}"
    return [Block("In a checkout of Sayso", setup), Block(way.goes_in or "In your agent", code)]
