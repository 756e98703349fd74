"""Signing in, and which member a browser's session belongs to.

Every sign-in method calls `begin`, which asks for the second factor. Only a passkey can replace it.
"""

from datetime import timedelta
from typing import Literal, NamedTuple

from django.contrib import auth
from django.contrib.auth.models import AnonymousUser
from django.contrib.sessions.backends.base import SessionBase
from django.http import HttpRequest
from django.middleware.csrf import rotate_token
from django.urls import reverse
from django.utils import timezone
from django.utils.http import url_has_allowed_host_and_scheme

from accounts.credentials import log_event
from accounts.members import current_members, memberships_of
from accounts.models import Member, User
from accounts.single_sign_on import requirement
from tenants.scoping import across_tenants
from wire.links import local
from wire.problems import NotFound

Way = Literal["password", "passkey", "link", "reset", "invitation", "single_sign_on"]

_FRESH_FOR = timedelta(minutes=15)
_CODE_DUE_IN = timedelta(minutes=10)


class PendingSignIn(NamedTuple):
    """A sign-in that has passed its first step: a password, a link or the provider."""

    member: Member
    way: Way
    confined: bool = False  # See `credentials`.
    wanted: str = ""  # The `next` address, not yet checked.
    passkey: str = ""  # The id of the one that was used, whose removal ends the session.

    @property
    def destination(self) -> str:
        return safe_destination(self.wanted)


def safe_destination(wanted: str) -> str:
    """The `next` address if it is one of Sayso's own, else the queue."""
    is_ours = wanted.startswith(local("/")) and url_has_allowed_host_and_scheme(wanted, None)
    return wanted if is_ours else reverse("inbox")


def begin(request: HttpRequest, pending: PendingSignIn) -> str:
    """Sign them in, or have them wait for their code. Returns the page to go to."""
    user = pending.member.person
    if not user.second_factor_since or not _admitted(pending):
        return sign_in(request, pending)
    request.session.cycle_key()
    request.session["arrival"] = pending._asdict() | {
        "member": pending.member.id,
        "credentials": user.get_session_auth_hash(),
        "due": (timezone.now() + _CODE_DUE_IN).timestamp(),
    }
    return reverse("sign-in-code")


def awaiting_code(request: HttpRequest) -> PendingSignIn | None:
    """The sign-in that waits for a code in this browser, if its first step is still valid."""
    kept = request.session.get("arrival")
    if not kept or kept["due"] < timezone.now().timestamp():
        return None
    with across_tenants():
        member = current_members().select_related("user").filter(id=kept["member"]).first()
    if not (member and member.user and member.user.second_factor_since):
        return None
    if member.user.get_session_auth_hash() != kept["credentials"]:
        return None
    passkey = kept.get("passkey", "")
    return PendingSignIn(member, kept["way"], kept["confined"], kept["wanted"], passkey)


def sign_in(request: HttpRequest, pending: PendingSignIn) -> str:
    """For those who have no second factor, or have given it. Returns the page to go to."""
    member = _admitted(pending)
    if member is None:
        return _turn_away(request, pending.member, pending.wanted)
    auth.login(request, member.person)
    request.session.set_expiry(None)  # `sign_in_attempts.start` shortens it.
    request.session.pop("arrival", None)
    request.session.pop("turned_away", None)
    request.session["way"] = pending.way
    request.session["signed_in_at"] = timezone.now().timestamp()
    request.session["member"] = member.id
    request.session["confined"] = pending.confined
    request.session["passkey"] = pending.passkey
    note_second_factor(request, member.person)
    log_event("member.signed_in", member, actor=member, way=pending.way)
    return pending.destination


def sign_out(request: HttpRequest, member: Member) -> None:
    auth.logout(request)
    log_event("member.signed_out", member, actor=member)


def switch(request: HttpRequest, member: Member, to_id: str, wanted: str) -> str:
    """Returns the page to go to."""
    if to_id == member.id:
        return safe_destination(wanted)
    other = next((each for each in member.elsewhere if each.id == to_id), None)
    if other is None:
        raise NotFound("You are not signed in to that tenant.")
    if not requirement.admits_session(other, request.session):
        return _turn_away(request, other, wanted)
    request.session["member"] = other.id
    request.session.save()  # Now, since the old tenant's sockets recheck the session at once.
    rotate_token(request)  # So that no form in a tab of the old tenant acts in the new one.
    log_event("member.signed_out", member, actor=member)
    log_event("member.signed_in", other, actor=other, way="switch")
    return safe_destination(wanted)


def turned_away(request: HttpRequest) -> Member | None:
    """The membership that this browser was after, if only single sign-on opens it."""
    member_id = request.session.get("turned_away") or request.session.get("member")
    if not member_id:
        return None
    with across_tenants():
        requiring = current_members().filter(tenant__single_sign_on_required=True)
        return requiring.select_related("tenant", "user").filter(id=member_id).first()


def note_second_factor(request: HttpRequest, user: User) -> None:
    """A session is valid only while the user's second factor is the one recorded here."""
    request.session["second_factor"] = _second_factor_of(user)


def is_confined(request: HttpRequest) -> bool:
    return bool(request.session.get("confined"))


def signed_in_just_now(request: HttpRequest) -> bool:
    """Then the old password is not asked for, which is how a link resets a forgotten one."""
    since: float = timezone.now().timestamp() - request.session.get("signed_in_at", 0)
    return since < _FRESH_FOR.total_seconds()


def member_of_session(user: User | AnonymousUser, session: SessionBase) -> Member | None:
    if not isinstance(user, User) or session.get("second_factor") != _second_factor_of(user):
        return None
    if (passkey := session.get("passkey")) and not user.passkeys.filter(id=passkey).exists():
        return None
    memberships = memberships_of(user)
    member = next((each for each in memberships if each.id == session.get("member")), None)
    if member is None or not requirement.admits_session(member, session):
        return None
    member.access_ends_at = requirement.end_of_access(member, session)
    if not session.get("confined"):
        member.elsewhere = [each for each in memberships if each != member]
    return member


def _admitted(pending: PendingSignIn) -> Member | None:
    """Where they arrive. A password or a passkey falls back on another of their tenants."""
    is_for_one = pending.confined or pending.way == "invitation"
    candidates = [pending.member, *([] if is_for_one else memberships_of(pending.member.person))]
    way, confined = pending.way, pending.confined
    return next((m for m in candidates if requirement.admits(m, way, confined=confined)), None)


def _turn_away(request: HttpRequest, member: Member, wanted: str) -> str:
    request.session["turned_away"] = member.id
    return reverse("sign-in", query={"next": wanted} if wanted else None)


def _second_factor_of(user: User) -> float | None:
    return user.second_factor_since.timestamp() if user.second_factor_since else None
