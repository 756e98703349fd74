"""HTTP over the guarded socket. Redirects are not followed, and response sizes are capped."""

import http.client
import re
from collections.abc import Container, Iterator, Mapping
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from email.message import Message
from email.utils import parsedate_to_datetime
from functools import cached_property
from typing import Any, ClassVar, TypeVar
from urllib.parse import urlencode, urlsplit

import msgspec
from django.utils import timezone
from django.utils.encoding import iri_to_uri

from connections import acting, outbound
from connections.addresses import check_host
from connections.failures import Failure, MayBeDone, Refused, SignedOut, TryLater, quoted
from wire import jsontext
from wire.jsontext import Json, JsonObject
from wire.problems import FieldError, Invalid, Problem

_MAX_READ_BYTES = 8 * 1024 * 1024  # For a response that is parsed but not stored.
_EXPLAINING_FIELDS = ("message", "error_description", "error", "detail")
_LONGEST_HOST = 253  # As in DNS. Encoding a much longer name takes seconds.
_SAFE_METHODS = ("GET", "HEAD", "OPTIONS", "PROPFIND", "REPORT")
_CONTAINER: Any = dict | list

T = TypeVar("T")


@dataclass(frozen=True)
class Answer:
    status: int
    headers: Message
    body: bytes

    def json(self) -> Json:
        """The body, or None if it is not JSON that could be stored."""
        return self.data if jsontext.fits(self.data) else None

    @property
    def is_refusal(self) -> bool:
        """Not 303, which is how a server points to the result of a POST that it has carried out."""
        return 300 <= self.status < 500 and self.status != 303

    @cached_property
    def data(self) -> Json:
        """The body, or None if it is not JSON. It may be too large to store."""
        try:
            return jsontext.parse(self.body)
        except Problem:
            return None

    @property
    def rate_limit_reset(self) -> timedelta | None:
        """Services write this as seconds to wait, as a Unix time, or in ISO 8601."""
        value = self.headers.get("RateLimit-Reset") or self.headers.get("X-RateLimit-Reset", "")
        try:
            if re.fullmatch("[0-9]{1,9}", value):
                return timedelta(seconds=int(value))
            if re.fullmatch("[0-9]{10}", value):
                return datetime.fromtimestamp(int(value), UTC) - timezone.now()
            return datetime.fromisoformat(value) - timezone.now()
        except (TypeError, ValueError):
            return None

    @property
    def retry_after(self) -> timedelta | None:
        value = self.headers.get("Retry-After", "").strip()
        if re.fullmatch("[0-9]{1,9}", value):
            return timedelta(seconds=int(value))
        try:
            when = parsedate_to_datetime(value)
        except (OverflowError, ValueError):
            return None
        return when.replace(tzinfo=when.tzinfo or UTC) - timezone.now()  # HTTP's dates are in UTC.


def check_url(url: str) -> None:
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.port != 0
        name = parts.hostname or ""
        host = name.encode("idna").decode() if len(name) <= _LONGEST_HOST else ""
    except ValueError:
        usable, host = False, ""
    if not usable or not host or not url.isprintable() or " " in url:
        raise Refused("Give a whole address, such as https://example.com/hooks/sayso.")
    if parts.username is not None:
        raise Refused("Leave the user name and password out of the address.")
    check_host(host)


def errors_in_url(url: str, pointer: str) -> list[FieldError]:
    """`check_url`, for an address that someone has typed."""
    try:
        check_url(url)
    except Refused as refusal:
        return [FieldError(pointer, str(refusal))]
    return []


def require_url(url: str, pointer: str) -> None:
    if errors := errors_in_url(url, pointer):
        raise Invalid.at(*errors[0])


def request(
    method: str,
    url: str,
    *,
    headers: dict[str, str],
    body: bytes = b"",
    max_bytes: int = jsontext.MAX_BYTES,
) -> Answer:
    """Return the response, whatever its status. Any unsafe method counts as a side effect."""
    if method.upper() in _SAFE_METHODS:
        return _exchange(method, url, headers, body, max_bytes)
    with acting.call() as made:
        answer = _exchange(method, url, headers, body, max_bytes)
        made.refused = answer.is_refusal or answer.status == 503
    return answer


@contextmanager
def stream(
    method: str, url: str, headers: Mapping[str, str], body: bytes = b""
) -> Iterator[http.client.HTTPResponse]:
    """The response, with its body unread. The caller limits its size, and tracks side effects."""
    parts = urlsplit(url)
    tls = parts.scheme == "https"
    host = parts.hostname or ""
    target = iri_to_uri((parts.path or "/") + (f"?{parts.query}" if parts.query else ""))
    client = http.client.HTTPConnection(host, parts.port or (443 if tls else 80))
    client.default_port = 443 if tls else 80  # Keeps the usual port out of the Host header.
    with outbound.connect(host, client.port, tls=tls) as client.sock:
        try:
            client.request(method, target, body, {"User-Agent": "Sayso", **headers})
            response = client.getresponse()
        except (OSError, http.client.HTTPException) as error:
            raise MayBeDone(
                f"The request went to {host}, but no answer came: {outbound.describe(error)}."
            ) from None
        with response:
            yield response


def _exchange(
    method: str, url: str, headers: dict[str, str], body: bytes, max_bytes: int
) -> Answer:
    with stream(method, url, headers, body) as response:
        content = b""
        # The status already says what happened, so a truncated body changes nothing.
        with suppress(OSError, ValueError, http.client.HTTPException):
            content = response.read(max_bytes + 1)
        return Answer(response.status, response.headers, content)


@dataclass(frozen=True)
class Api:
    """A JSON API. Override `failure` or `explanation` for a service's own error format."""

    base_url: str
    token: str = field(default="", repr=False)  # Sent as a bearer token.
    secrets: tuple[str, ...] = field(default=(), repr=False)  # Also masked in error messages.
    may_act_on_503: ClassVar[bool] = False  # Otherwise a 503 means that nothing was done.

    @property
    def host(self) -> str:
        return str(urlsplit(self.base_url).hostname)

    def get(self, path: str, **query: object) -> Json:
        return self.ask(_CONTAINER, "GET", path, query=query)

    def get_as(self, shape: type[T], path: str, **query: object) -> T:
        return self.ask(shape, "GET", path, query=query)

    def find(self, shape: type[T], path: str, **query: object) -> T | None:
        """Like `get_as`, but None if there is no such thing."""
        answer = self.call("GET", path, query=query, acts=False, expect=(404, 410))
        return None if answer.status >= 400 else self.read_as(shape, answer, acts=False)

    def ask(self, shape: type[T], method: str, path: str, **sent: Any) -> T:
        """Make a call that does not act, and read its response as `shape`."""
        return self.read_as(shape, self.call(method, path, acts=False, **sent), acts=False)

    def call(
        self,
        method: str,
        path: str,
        *,
        acts: bool,
        query: Mapping[str, object] | None = None,
        json: JsonObject | None = None,
        form: Mapping[str, object] | None = None,
        body: bytes = b"",
        headers: Mapping[str, str] | None = None,
        expect: Container[int] = (),
        max_bytes: int = _MAX_READ_BYTES,
    ) -> Answer:
        """The answer if it is a 2xx or in `expect`. Anything else raises a `Failure`.

        `acts` is false for a read, and for a step that only prepares, such as an upload.
        In `query` and `form`, a list repeats its name and None leaves it out.
        """
        sent = {"Accept": "application/json"}
        if self.token:
            if not re.fullmatch("[ -~]+", self.token):
                raise SignedOut("The token has a line break or another character that none has.")
            sent["Authorization"] = f"Bearer {self.token}"
        if json is not None:
            body, sent["Content-Type"] = jsontext.dump(json).encode(), "application/json"
        elif form is not None:
            body, sent["Content-Type"] = _encode(form).encode(), "application/x-www-form-urlencoded"
        sent.update(headers or {})
        url = self.base_url.rstrip("/") + path if path else self.base_url
        url += f"?{_encode(query)}" if query else ""
        with acting.call() if acts else nullcontext(acting.Call()) as made:
            try:
                answer = _exchange(method, url, sent, body, max_bytes)
            except MayBeDone as silence:
                raise (silence if acts else TryLater(str(silence))) from None
            if not (200 <= answer.status < 300 or answer.status in expect):
                raise self.failure(answer, acts=acts)
            made.refused = 400 <= answer.status < 500
        return answer

    def read(self, answer: Answer, *, acts: bool) -> Json:
        """The JSON object or list of a successful response. Anything else raises a `Failure`."""
        return self.read_as(_CONTAINER, answer, acts=acts)

    def read_as(self, shape: type[T], answer: Answer, *, acts: bool) -> T:
        """Like `read`, but validated against a type, such as a `msgspec.Struct`."""
        try:
            return msgspec.convert(answer.data, shape)
        except msgspec.ValidationError:
            said = f"{self.host} answered {answer.status}, but not with the JSON that was expected."
            raise (MayBeDone(said) if acts else TryLater(said)) from None

    def failure(self, answer: Answer, *, acts: bool) -> Failure:
        said = self.said(answer)
        if answer.status == 401:
            return SignedOut(said)
        if answer.status == 429:
            return TryLater(said, retry_after=answer.retry_after or answer.rate_limit_reset)
        did_nothing = not acts or (answer.status == 503 and not self.may_act_on_503)
        if answer.status == 408 or (answer.status >= 500 and did_nothing):
            return TryLater(said, retry_after=answer.retry_after)
        is_refused = answer.is_refusal or (answer.status == 303 and not acts)
        return Refused(said) if is_refused else MayBeDone(said)

    def said(self, answer: Answer) -> str:
        """An error message that quotes the service, with any echoed secret masked."""
        words = quoted_without(self.explanation(answer), self.token, *self.secrets)
        return f"{self.host} answered {answer.status}. {words}".strip()

    def explanation(self, answer: Answer) -> str:
        if 300 <= answer.status < 400:
            return "Redirects are not followed, so check the address."
        found = answer.data
        if isinstance(found, dict) and isinstance(found.get("error"), dict):
            found = found["error"]
        if not isinstance(found, dict):
            return ""  # Such as a proxy's page of HTML.
        words = (found.get(name) for name in _EXPLAINING_FIELDS)
        return next((each for each in words if each and isinstance(each, str)), "")


def quoted_without(words: str, *secrets: str | None) -> str:
    """Mask the secrets, since an error page may echo the request and agents read errors."""
    for secret in filter(None, secrets):
        words = words.replace(secret, "[secret]")
    return quoted(words.encode())


def _encode(fields: Mapping[str, object]) -> str:
    given = {name: value for name, value in fields.items() if value is not None}
    return urlencode(given, doseq=True)
