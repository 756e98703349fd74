"""The HTTP transport: the server's URL, the token, and retries."""

import ipaddress
import logging
import os
import random
import ssl
import time
from collections.abc import Mapping
from functools import cache
from itertools import count
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import httpx

from sayso import exact_json
from sayso.errors import Conflict, Misconfigured, Refused, Unreachable
from sayso.exact_json import JsonObject
from sayso.flows import Flow, Sleep, drive, drive_async
from sayso.git.address import PREFIX, Address
from sayso.records import Me

if TYPE_CHECKING:
    from sayso.git.routes import GitRoutes

logger = logging.getLogger("sayso")

KEY_HEADER = "Idempotency-Key"

_ANSWER_SECONDS = 30
_RELAYED_SECONDS = 300  # Sayso's own deadline must come first, so that the error names the service.
_CONNECT_SECONDS = 5
# A waiting call holds a connection, and must not keep a claim from being renewed.
_LIMITS = httpx.Limits(max_connections=None, max_keepalive_connections=20)
NEVER_SENT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError)
_MAY_HAVE_ARRIVED = " The request may have arrived all the same, so look before you repeat it."

T = TypeVar("T")
Http = TypeVar("Http", httpx.Client, httpx.AsyncClient)


class Registration(NamedTuple):
    """A tool's schema, once its kind is registered."""

    given: JsonObject
    checked_here: JsonObject | None  # Only if Sayso could not use all of it.


class Link:
    """The base class of both clients.

    It builds requests, and leaves the I/O to whoever runs them. `patience` is how many seconds a
    call keeps retrying while Sayso is unreachable. With a `git+` URL, a clone of that repository
    answers in place of a server, and there is no token.
    """

    def __init__(
        self, url: str | None = None, token: str | None = None, *, patience: float = 30
    ) -> None:
        self.url = checked_url(url)
        self.git = _git_routes(self.url)
        if self.git:
            self.url, self._token = str(self.git.mailbox.address), ""
        else:
            token = os.environ.get("SAYSO_TOKEN", "") if token is None else token
            self._token = _checked_token(token)
        self.patience = patience
        self.known_as: Me | None = None
        self.registered: dict[str, Registration] = {}

    @property
    def authorization(self) -> str:
        return f"Bearer {self._token}"

    def open(self, http: type[Http]) -> Http:
        return http(verify=_tls(), trust_env=False) if self.git else open_http(self.url, http)

    def request(
        self,
        method: str,
        path: str,
        body: Mapping[str, object] | bytes | None = None,
        *,
        query: Mapping[str, Any] | None = None,
        headers: Mapping[str, str] | None = None,
        patience: float | None = None,
        relayed: bool = False,
    ) -> Flow[JsonObject]:
        """A call is safe to repeat: it reads, or it carries a key, a revision or an attempt.

        The exception is one that is `relayed` to an outside service, which could act twice.
        """
        if self.git:
            given = {**(query or {}), **(body if isinstance(body, Mapping) else {})}
            key = (headers or {}).get(KEY_HEADER)
            return (yield from self.git.request(method, path, given, key))
        request = self._build(method, path, body, query or {}, headers or {})
        if relayed:
            request.extensions["timeout"]["read"] = _RELAYED_SECONDS
        response, repeated = yield from self._send(request, patience, repeatable=not relayed)
        return self._read(response, repeated=repeated)

    def download(self, path: str) -> Flow[bytes]:
        response, _ = yield from self._send(self._build("GET", path, None, {}, {}), None)
        if not response.is_success:
            self._read(response, repeated=False)
        return response.content

    def _build(
        self,
        method: str,
        path: str,
        body: Mapping[str, object] | bytes | None,
        query: Mapping[str, Any],
        headers: Mapping[str, str],
    ) -> httpx.Request:
        query = {name: exact_json.plain(each) for name, each in query.items() if each is not None}
        timeout = httpx.Timeout(_ANSWER_SECONDS + query.get("wait", 0), connect=_CONNECT_SECONDS)
        sent = {"Authorization": self.authorization, "User-Agent": "sayso-python"}
        if isinstance(body, Mapping):
            body = exact_json.dump(body, escape=True).encode()
            sent["Content-Type"] = "application/json"
        return httpx.Request(
            method,
            f"{self.url}/api/v1{path}",
            params=query,
            content=body,
            headers=sent | dict(headers),
            extensions={"timeout": timeout.as_dict()},
        )

    def _send(
        self, request: httpx.Request, patience: float | None, *, repeatable: bool = True
    ) -> Flow[tuple[httpx.Response, bool]]:
        """The answer, and whether it took more than one try."""
        give_up = time.monotonic() + (self.patience if patience is None else patience)
        may_have_arrived = False
        for tries in count():
            pause = back_off(tries)
            try:
                response: httpx.Response = yield request
            except httpx.RequestError as error:
                cause = str(error) or type(error).__name__
                may_have_arrived |= not isinstance(error, NEVER_SENT)
            else:
                if response.status_code < 500 and response.status_code != 429:
                    return response, tries > 0
                cause = f"it answered {response.status_code} {response.reason_phrase}"
                may_have_arrived |= response.is_server_error
                if (asked := response.headers.get("Retry-After", "")).isdecimal():
                    pause = max(pause, int(asked))
                if not (repeatable or may_have_arrived) and time.monotonic() + pause > give_up:
                    return response, tries > 0  # This 429 may be the service's, and says so.
            if time.monotonic() + pause > give_up or (may_have_arrived and not repeatable):
                break
            logger.info("Sayso is away (%s). Trying again.", cause)
            yield Sleep(pause)
        # A caller who tries again gets a new idempotency key, and could create a duplicate.
        could_act_twice = KEY_HEADER in request.headers or not repeatable
        doubt = _MAY_HAVE_ARRIVED if may_have_arrived and could_act_twice else ""
        raise Unreachable(f"Sayso at {self.url} cannot be reached: {cause.rstrip('.')}.{doubt}")

    def _read(self, response: httpx.Response, *, repeated: bool) -> JsonObject:
        status = response.status_code
        try:
            answer = exact_json.load(response.content)
        except ValueError:
            answer = None
        if isinstance(answer, dict) and response.is_success:
            return answer
        if isinstance(answer, dict) and "code" in answer:
            raise (Conflict if status == 409 else Refused)(answer | {"status": status}, repeated)
        if status == 413:
            detail = "This is too large for a proxy in front of Sayso."
            raise Refused({"status": status, "code": "too_large", "detail": detail})
        said = f"redirects to {response.headers.get('Location')}" if response.is_redirect else ""
        raise Misconfigured(
            f"{self.url} {said or f'answered {status}, but not as Sayso does'}. "
            "Set SAYSO_URL to the address of Sayso's queue, with no path beyond that."
        )


def _git_routes(url: str) -> "GitRoutes | None":
    if not url.startswith(PREFIX):
        return None
    from sayso.git.routes import GitRoutes  # A client of a server starts faster without them.

    return GitRoutes(Address.of(url))


def open_http(url: str, http: type[Http]) -> Http:
    # Ignore proxy settings for a loopback URL, which a proxy would resolve to itself.
    is_remote = not is_loopback(httpx.URL(url).host)
    try:
        return http(verify=_tls(), trust_env=is_remote, limits=_LIMITS)
    except OSError as error:
        raise Misconfigured(
            f"Cannot load certificates: {error.strerror}. SSL_CERT_FILE must name a PEM file."
        ) from None
    except (ImportError, ValueError, httpx.InvalidURL) as error:
        raise Misconfigured(
            f"Cannot use the proxy in HTTP_PROXY, HTTPS_PROXY or ALL_PROXY: {error}"
        ) from None


def run(link: Link, flow: Flow[T]) -> T:
    """Drive one flow, over connections of its own."""
    with link.open(httpx.Client) as http:
        return drive(flow, http)


async def run_async(link: Link, flow: Flow[T]) -> T:
    async with link.open(httpx.AsyncClient) as http:
        return await drive_async(flow, http)


def back_off(tries: int) -> float:
    """An exponential delay with jitter, so that many agents do not all retry at once."""
    return min(0.1 * 2.0 ** min(tries, 5), 3) * random.uniform(0.5, 1)  # noqa: S311


def checked_url(given: str | None = None) -> str:
    given = os.environ.get("SAYSO_URL", "") if given is None else given
    text = given.strip().strip("\"'").rstrip("/").removesuffix("/api/v1")
    if text.startswith(PREFIX):
        return Address.of(text).url
    example = "such as https://sayso.example.com or http://127.0.0.1:8000"
    if not text:
        raise Misconfigured(f"Set SAYSO_URL to Sayso's address, {example}.")
    try:
        url = httpx.URL(text if "://" in text else f"https://{text}")
    except httpx.InvalidURL:
        url = httpx.URL()
    extras = url.userinfo or url.query or url.fragment or (url.port or 0) > 65535
    if url.scheme not in ("http", "https") or not url.host or extras:
        raise Misconfigured(f"SAYSO_URL must be a plain web address, {example}.")
    if "://" not in text and is_loopback(url.host):
        url = url.copy_with(scheme="http")
    return str(url)


def server_url() -> str:
    """For what a repository cannot do."""
    if (url := checked_url()).startswith(PREFIX):
        raise Misconfigured("This needs a Sayso server. Set SAYSO_URL to its address.")
    return url


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _checked_token(given: str) -> str:
    token = given.strip().strip("\"'").removeprefix("Bearer ")
    if not token:
        raise Misconfigured("Set SAYSO_TOKEN. An admin makes a token under Settings → Agents.")
    if not (token.isascii() and token.isprintable()) or " " in token:
        raise Misconfigured("The token has a space or a stray character in it. Copy it again.")
    return token


@cache
def _tls() -> ssl.SSLContext:
    return httpx.create_ssl_context()  # Slow to load, and the same for every client.
