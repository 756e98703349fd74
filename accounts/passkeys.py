"""Passkeys (WebAuthn). The device must check its owner, by a PIN, a fingerprint or a face.

Adding one and signing in both take two requests: one for a challenge, and one with its answer.
"""

import hashlib
import ipaddress
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple
from urllib.parse import urlsplit

from django.conf import settings
from django.db import transaction
from django.http import HttpRequest
from django.urls import reverse
from django.utils import timezone
from django.utils.http import urlsafe_base64_decode, urlsafe_base64_encode

from accounts import credentials, mail, sign_in_attempts
from accounts.devices import device_name
from accounts.members import memberships_of
from accounts.models import Member, Passkey, User
from accounts.sign_in import is_confined, signed_in_just_now
from wire import links
from wire.problems import Conflict, Invalid, NotFound, Unauthenticated

MOST_PASSKEYS = 20

_CHALLENGE = "passkey_challenge"
_CHALLENGE_SECONDS = 300


class Site(NamedTuple):
    """What a passkey is bound to, which WebAuthn calls the relying party."""

    host: str
    origin: str


def site() -> Site | None:
    """Browsers need a host's name, and https unless that name is `localhost`."""
    url = urlsplit(settings.SAYSO_URL)
    host = url.hostname or ""
    if host in ("localhost", "127.0.0.1", "::1"):
        return Site("localhost", f"{url.scheme}://localhost{f':{url.port}' if url.port else ''}")
    with suppress(ValueError):
        ipaddress.ip_address(host)
        return None
    return Site(host, links.origin()) if url.scheme == "https" else None


def asks_for_code(request: HttpRequest, user: User) -> bool:
    """A new passkey replaces the second factor's code, so an open browser must not be enough."""
    return user.second_factor_since is not None and not signed_in_just_now(request)


def options_to_add(request: HttpRequest, member: Member) -> str:
    """JSON for `navigator.credentials.create`. Check the person's password and code first."""
    import webauthn
    from webauthn.helpers import structs

    user = member.person
    _require_room(member)
    known = [urlsafe_base64_decode(each.credential_id) for each in user.passkeys.all()]
    options = webauthn.generate_registration_options(
        rp_id=_require_site().host,
        rp_name="Sayso",
        user_name=user.email,
        # With the prefix, since a device would replace the passkey of another Sayso on this host.
        user_id=hashlib.sha256(f"{links.prefix()} {user.pk}".encode()).digest(),
        timeout=_CHALLENGE_SECONDS * 1000,
        exclude_credentials=[structs.PublicKeyCredentialDescriptor(each) for each in known],
        authenticator_selection=structs.AuthenticatorSelectionCriteria(
            resident_key=structs.ResidentKeyRequirement.REQUIRED,
            user_verification=structs.UserVerificationRequirement.REQUIRED,
        ),
    )
    _keep_challenge(request, f"add {user.pk}", options.challenge)
    return webauthn.options_to_json(options)


def add(request: HttpRequest, member: Member, credential: str) -> Passkey:
    import webauthn

    here, challenge = _require_site(), _take_challenge(request, f"add {member.person.pk}")
    with _verifying():
        verified = webauthn.verify_registration_response(
            credential=credential,
            expected_challenge=challenge,
            expected_rp_id=here.host,
            expected_origin=here.origin,
            require_user_verification=True,
        )
    digest, confined = hashlib.sha256(verified.credential_id).hexdigest(), is_confined(request)
    with credentials.changing(member, "member.passkey_added", confined=confined) as user:
        _require_room(member)
        if Passkey.objects.filter(credential_digest=digest).exists():
            raise Conflict("That passkey has been added already.")
        passkey = Passkey.objects.create(
            user=user,
            credential_digest=digest,
            credential_id=urlsafe_base64_encode(verified.credential_id),
            public_key=urlsafe_base64_encode(verified.credential_public_key),
            sign_count=verified.sign_count,
            device=device_name(request),
            confined=confined,
        )
    if settings.SAYSO_MAIL_IS_SET:  # It outlasts a new password, so an intruder's must be noticed.
        context = {"device": passkey.device, "link": links.absolute(reverse("account"))}
        mail.send_later(user.email, "A passkey was added to Sayso", "passkey", **context)
    return passkey


def remove(request: HttpRequest, member: Member, passkey: Passkey) -> None:
    """This also ends the other sessions that it started, such as that of a lost phone."""
    removed, confined = passkey.id, is_confined(request)
    with credentials.changing(member, "member.passkey_removed", confined=confined, passkey=removed):
        passkey.delete()
    if request.session.get("passkey") == removed:
        del request.session["passkey"]


def options_to_sign_in(request: HttpRequest) -> str:
    """JSON for `navigator.credentials.get`. It names no passkey, so it reveals no member."""
    import webauthn
    from webauthn.helpers import structs

    options = webauthn.generate_authentication_options(
        rp_id=_require_site().host,
        timeout=_CHALLENGE_SECONDS * 1000,
        user_verification=structs.UserVerificationRequirement.REQUIRED,
    )
    sign_in_attempts.start(request, options.challenge.hex())
    _keep_challenge(request, "sign in", options.challenge)
    return webauthn.options_to_json(options)


def check(request: HttpRequest, credential: str) -> tuple[Member, Passkey]:
    """Who has signed this session's challenge, and with which passkey."""
    import webauthn
    from webauthn.helpers import parse_authentication_credential_json

    here, challenge = _require_site(), _take_challenge(request, "sign in")
    with _verifying():
        answer = parse_authentication_credential_json(credential)
    with transaction.atomic():
        digest = hashlib.sha256(answer.raw_id).hexdigest()
        passkey = Passkey.objects.select_for_update().filter(credential_digest=digest).first()
        if not passkey or not (memberships := memberships_of(passkey.user)):
            raise Unauthenticated("Sayso does not know that passkey. It may have been removed.")
        with _verifying():
            verified = webauthn.verify_authentication_response(
                credential=answer,
                expected_challenge=challenge,
                expected_rp_id=here.host,
                expected_origin=here.origin,
                credential_public_key=urlsafe_base64_decode(passkey.public_key),
                credential_current_sign_count=passkey.sign_count,
                require_user_verification=True,
            )
        passkey.sign_count, passkey.last_used_at = verified.new_sign_count, timezone.now()
        passkey.save(update_fields=["sign_count", "last_used_at"])
    sign_in_attempts.finish(challenge.hex())
    passkey.user = memberships[0].person  # So that one reading decides on the code and the session.
    return memberships[0], passkey


def _require_site() -> Site:
    if here := site():
        return here
    raise NotFound("Passkeys need SAYSO_URL to be an https address with a host’s name.")


def _require_room(member: Member) -> None:
    if member.person.passkeys.count() >= MOST_PASSKEYS:
        raise Conflict(f"You have {MOST_PASSKEYS} passkeys. Remove one first.", code="too_many")


def _keep_challenge(request: HttpRequest, purpose: str, challenge: bytes) -> None:
    request.session[_CHALLENGE] = [purpose, challenge.hex(), time.time() + _CHALLENGE_SECONDS]


def _take_challenge(request: HttpRequest, purpose: str) -> bytes:
    """It works once, and only in the browser and for the purpose that it was given for."""
    given_for, challenge, expires = request.session.pop(_CHALLENGE, ["", "", 0])
    if given_for != purpose or expires < time.time():
        raise Invalid("That took too long, or was started again in another tab. Try again.")
    return bytes.fromhex(challenge)


@contextmanager
def _verifying() -> Iterator[None]:
    """For a malformed answer the library also lets its parsers' own errors through."""
    try:
        yield
    except Exception as error:
        raise Invalid("That passkey could not be verified. Try again.") from error
