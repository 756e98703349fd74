"""Listing and calling a server's tools, each in a session of its own.

The SDK negotiates the protocol version and keeps the session. Sayso gives it no callbacks, so it
declines sampling, roots and elicitation. Import this module on first use, since the SDK is large.
"""

import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress

import anyio
import httpx2
from django.conf import settings
from mcp import Client, ClientSession
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.inbound import find_invalid_x_mcp_header, mcp_param_headers, x_mcp_header_map
from mcp.types import Implementation, PaginatedRequestParams
from mcp.types.version import MODERN_PROTOCOL_VERSIONS
from pydantic import ValidationError

from connections import acting, request_calls
from connections.auth import Credentials
from connections.failures import Failure, MayBeDone, Refused, TryLater
from connections.http import quoted_without
from connections.mcp.transport import MOST_BYTES, Transport
from wire.jsontext import Json, JsonObject

logger = logging.getLogger(__name__)

# These would log what a server sends, which may echo a secret. Each fault ends in a `Failure`.
for name in ("mcp.client", "mcp.shared", "client", "httpx2"):
    logging.getLogger(name).setLevel(logging.CRITICAL)

_MOST_PAGES = 100
_NEGOTIATE = "auto"
_MAYBE_OTHER_PROTOCOL = (400, 404, 405, 406)

# By address, the SDK's `mode` for the protocol of the last call that worked. It saves a request.
_modes: dict[str, str] = {}


def list_tools(url: str, credentials: Credentials) -> list[Json]:
    transport = Transport(url, credentials, "tools/list")

    async def read_pages(session: ClientSession) -> None:
        cursor = None
        for _ in range(_MOST_PAGES):
            with suppress(ValidationError):  # One malformed tool must not hide the others.
                await session.list_tools(params=PaginatedRequestParams(cursor=cursor))
            if not (cursor := transport.replies[-1]["result"].get("nextCursor")):
                return

    unfinished = _run(url, transport, read_pages, _NEGOTIATE)
    tools = []
    for reply in transport.replies:
        match reply:
            case {"result": {"tools": list(listed), **rest}}:
                tools += listed
                if not rest.get("nextCursor"):
                    return tools
            case {"error": error} if transport.failure is None:
                raise Refused(f"{transport.api.host} lists no tools. {_said(error, credentials)}")
    if transport.failure and transport.refused_with in (404, 405):
        raise Refused(f"{transport.failure} Check the address, which often ends in /mcp.")
    raise transport.failure or unfinished


def call_tool(
    url: str, credentials: Credentials, name: str, schema: JsonObject, arguments: JsonObject
) -> JsonObject:
    """Once the server has the call, an error does not show that the tool did nothing."""
    host = httpx2.URL(url).host
    with acting.call():
        # A server that has changed its protocol refuses the remembered one, so negotiate again.
        for mode in dict.fromkeys([_modes.get(url, _NEGOTIATE), _NEGOTIATE]):
            transport = Transport(url, credentials, "tools/call")
            transport.arguments = arguments
            transport.argument_headers = mcp_param_headers(x_mcp_header_map(schema), arguments)
            unfinished = _call(url, transport, name, mode)
            if transport.is_dispatched or transport.refused_with not in _MAYBE_OTHER_PROTOCOL:
                break
        if not transport.is_dispatched:
            raise transport.failure or unfinished
        match transport.replies:
            case [{"error": error}]:
                raise MayBeDone(f"{host} answered with an error. {_said(error, credentials)}")
            case [{"result": {"isError": True} as result}]:
                raise MayBeDone(f"The tool reported an error. {_said(result, credentials)}")
            case [{"result": {"resultType": kind}}] if kind != "complete":
                raise MayBeDone("The tool stopped to ask for something that Sayso cannot give.")
            case [{"result": dict(result)}]:
                return {key: result[key] for key in result if key not in ("resultType", "_meta")}
        raise MayBeDone(str(transport.failure or f"The call went out. {unfinished}"))


def problem_with(schema: JsonObject) -> str | None:
    """The protocol forbids calling a tool whose schema names headers wrongly."""
    fault = find_invalid_x_mcp_header(schema)
    return f"Its schema has a bad x-mcp-header: {fault}" if fault else None


def _call(url: str, transport: Transport, name: str, mode: str) -> Failure:
    """`_run`, for a tool's call. It remembers the protocol only if the call had a result."""
    version = None

    async def call(session: ClientSession) -> None:
        nonlocal version
        version = session.protocol_version
        await session.call_tool(name, allow_input_required=True)

    unfinished = _run(url, transport, call, mode)
    if version and any("result" in reply for reply in transport.replies):
        _modes[url] = version if version in MODERN_PROTOCOL_VERSIONS else "legacy"
    else:
        _modes.pop(url, None)
    return unfinished


def _run(
    url: str, transport: Transport, use: Callable[[ClientSession], Awaitable[object]], mode: str
) -> Failure:
    """Hold one session. Returns what to raise if the transport has no reply and no failure."""

    async def converse() -> None:
        async with httpx2.AsyncClient(transport=transport, trust_env=False) as http_client:
            streams = streamable_http_client(
                url,
                http_client=http_client,
                max_sse_event_size=None,
                keep_open_on_network_error=True,
            )
            info = Implementation(name="Sayso", version="1")
            client = Client(streams, client_info=info, mode=mode, validate_tool_results=False)
            with anyio.fail_after(settings.SAYSO_SEND_TIMEOUT.total_seconds()):
                async with client:
                    await use(client.session)

    host = transport.api.host
    with request_calls.admitted():
        try:
            anyio.run(converse)
        except TimeoutError:
            acting.note_unanswered()
            return TryLater(f"{host} did not finish its answer in time.")
        except Exception as error:  # The SDK raises many kinds, and the transport knows more.
            logger.debug("The session with %s ended in %s", host, type(error).__name__)
    if transport.received > MOST_BYTES:
        return Refused(f"The answer of {host} is over the limit of {MOST_BYTES // 2**20} MiB.")
    if transport.is_foreign:
        return Refused(f"{host} does not answer as an MCP server. Check the address.")
    return TryLater(f"The answer of {host} broke off, or could not be read.")


def _said(error: Json, credentials: Credentials) -> str:
    match error:
        case {"message": str(words)} | {"content": [{"text": str(words)}, *_]}:
            return quoted_without(words, *credentials.secrets)
    return ""
