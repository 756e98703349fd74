"""OpenID Connect's authorization code flow, with PKCE. Import this module only when it is used.

The operator chose the provider, so its calls skip the address guard on tenants' connections.
"""

import hashlib
import logging
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import quote, urlencode

import jwt
import requests
from django.conf import settings
from django.http import HttpRequest
from django.urls import reverse
from django.utils.http import urlsafe_base64_encode

from accounts import sign_in_attempts
from accounts.single_sign_on.identities import Identity
from wire.links import absolute
from wire.problems import Unauthenticated, Unavailable

logger = logging.getLogger(__name__)

_SESSION_KEY = "single_sign_on"
_MAX_PENDING = 10  # Sign-ins that one browser has started, as from several tabs.
_PENDING_SECONDS = 600
_TIMEOUT_SECONDS = 10


def authorization_url(request: HttpRequest, purpose: dict[str, str]) -> str:
    """Where to send the browser. `complete` returns `purpose` when the browser comes back."""
    with _provider_errors():
        endpoint = _discover()["authorization_endpoint"]
    state, verifier = secrets.token_urlsafe(32), secrets.token_urlsafe(64)
    # After the discovery, so that a provider's outage uses up no tries that passwords need.
    sign_in_attempts.start(request, state)
    pending = {"state": state, "verifier": verifier, "purpose": purpose, "at": time.time()}
    request.session[_SESSION_KEY] = [pending, *request.session.get(_SESSION_KEY, [])][:_MAX_PENDING]
    query = {
        "response_type": "code",
        "client_id": settings.SAYSO_OIDC_CLIENT_ID,
        "redirect_uri": _callback_url(),
        "scope": "openid profile email",
        "state": state,
        "code_challenge": urlsafe_base64_encode(hashlib.sha256(verifier.encode()).digest()),
        "code_challenge_method": "S256",
    }
    return f"{endpoint}{'&' if '?' in endpoint else '?'}{urlencode(query)}"


def complete(request: HttpRequest) -> tuple[Identity, dict[str, str]]:
    """Who has come back from the provider, and the `purpose` that the sign-in started with."""
    pending, error = _pop_pending(request), request.GET.get("error")
    if error == "access_denied":
        raise Unauthenticated("The provider did not sign you in.")
    if error is not None:
        logger.warning("The provider refused a sign-in: %r", error[:100])
    if pending is None or error is not None or "code" not in request.GET:
        raise Unauthenticated("That sign-in failed or took too long. Start again from here.")
    with _provider_errors():
        provider = _discover()
        tokens = _exchange_code(provider, request.GET["code"], pending["verifier"])
        identity = _identity(provider, tokens)
    sign_in_attempts.finish(pending["state"])
    return identity, pending["purpose"]


def _pop_pending(request: HttpRequest) -> dict[str, Any] | None:
    """A `state` works once, and only in the browser that it was given to."""
    for pending in (all_pending := request.session.get(_SESSION_KEY, [])):
        if pending["state"] == request.GET.get("state"):
            request.session[_SESSION_KEY] = [each for each in all_pending if each is not pending]
            return pending if time.time() - pending["at"] < _PENDING_SECONDS else None
    return None


def _discover() -> dict[str, Any]:
    issuer = settings.SAYSO_OIDC_ISSUER
    is_document = "/.well-known/" in issuer  # As with a query that names a policy.
    return _call("GET", issuer if is_document else f"{issuer}/.well-known/openid-configuration")


def _exchange_code(provider: dict[str, Any], code: str, verifier: str) -> dict[str, Any]:
    client_id, secret = settings.SAYSO_OIDC_CLIENT_ID, settings.SAYSO_OIDC_CLIENT_SECRET
    form = {
        "grant_type": "authorization_code",
        "code": code,
        "redirect_uri": _callback_url(),
        "code_verifier": verifier,
    }
    methods = provider.get("token_endpoint_auth_methods_supported")
    if methods and "client_secret_basic" not in methods:
        form |= {"client_id": client_id, "client_secret": secret}
        return _call("POST", provider["token_endpoint"], data=form)
    basic = quote(client_id, safe=""), quote(secret, safe="")  # RFC 6749 §2.3.1 encodes both.
    return _call("POST", provider["token_endpoint"], data=form, auth=basic)


def _identity(provider: dict[str, Any], tokens: dict[str, Any]) -> Identity:
    # The ID token came straight from the provider over TLS, which OpenID Connect Core §3.1.3.7
    # accepts in place of its signature.
    claims = jwt.decode(
        tokens["id_token"],
        options={
            "verify_signature": False,
            "verify_iss": True,
            "verify_aud": True,
            "verify_exp": True,
        },
        issuer=provider["issuer"],
        audience=settings.SAYSO_OIDC_CLIENT_ID,
    )
    bearer = {"Authorization": f"Bearer {tokens['access_token']}"}
    user = _call("GET", provider["userinfo_endpoint"], headers=bearer)
    if str(claims["sub"]) != str(user["sub"]):
        raise ValueError("The ID token and the user info are about different people.")
    is_verified = str(user.get("email_verified")).lower() == "true"  # Some send it as a string.
    return Identity(str(claims["sub"]), (is_verified and user.get("email")) or None)


def _call(method: str, url: str, **options: Any) -> dict[str, Any]:
    response = requests.request(method, url, timeout=_TIMEOUT_SECONDS, **options)
    if not response.ok:
        raise ValueError(f"{url} answered {response.status_code}: {response.text}")
    return dict(response.json())


def _callback_url() -> str:
    return absolute(reverse("sso-callback"))


@contextmanager
def _provider_errors() -> Iterator[None]:
    try:
        yield
    except (KeyError, ValueError, OSError, jwt.PyJWTError) as error:  # KeyError: a missing field.
        logger.warning("Single sign-on failed. Check the SAYSO_OIDC settings: %.300r", error)
        raise Unavailable(
            "The provider could not be reached, or refused Sayso. The server’s log has the cause."
        ) from None
