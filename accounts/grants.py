"""`sayso-server grant`: create a tenant, a member and their credentials in one step."""

from datetime import timedelta
from functools import partial

from django.db import transaction

from accounts import credentials, links, members, sign_in_attempts, tenancy, tokens
from accounts.models import Member, User
from accounts.roles import Role
from accounts.signals import password_replaced
from events.log import writing
from wire.problems import Invalid

_CLEARED = (
    "Their password and second factor were set through a link from an admin of another tenant, "
    "so they are cleared. They can set new ones after following sign_in_url."
)


@transaction.atomic
def grant(
    tenant_name: str,
    name: str,
    role: str,
    *,
    lifetime: timedelta | None = None,
    reset: bool = False,
) -> dict[str, str]:
    email = members.normal_email(name)
    # A reset is for someone who is here, so a typo must not make a tenant or an admin.
    tenant = tenancy.tenant_called(tenant_name) if reset else tenancy.ensure_tenant(tenant_name)
    if reset and role != Role.AGENT and not User.objects.filter(email=email).exists():
        raise Invalid(f"Nobody signs in as {email}, so there is nothing to reset.")
    confined = User.objects.filter(email=email, confined=True)
    was_confined = confined.exists()
    if role == Role.AGENT:
        member = members.add_agent(None, tenant, name)
    else:
        member = members.add_person(None, tenant, name, role)
    granted = {"tenant": tenant.slug, "handle": member.handle, "role": member.role}
    if was_confined and not confined.exists():
        granted["note"] = _CLEARED
    if reset:
        _reset_sign_in(member)
    granted["token"] = tokens.issue_token(None, member, lifetime)
    if not member.is_agent:
        granted["sign_in_url"] = links.issue_sign_in_link(None, member)
    return granted


def _reset_sign_in(member: Member) -> None:
    if member.user is None:
        raise Invalid("An agent does not sign in, so it has nothing to reset.")
    with writing(member.tenant_id):
        credentials.forget_all(credentials.locked(member.user))
        sign_in_attempts.CODES.clear(member.user.email)
        credentials.announce("member.sign_in_reset", member, actor=None)
    transaction.on_commit(partial(password_replaced.send, User, user=member.user, request=None))
