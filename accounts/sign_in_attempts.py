"""Limits on guessing. They are kept in the database, so that all web processes count together."""

from dataclasses import dataclass
from datetime import timedelta

from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils import timezone

from accounts.models import SignInAttempt
from accounts.tokens import digest_of
from wire.problems import Throttled

WINDOW = timedelta(minutes=15)
TRIES_PER_ADDRESS = 100

_SIGNED_OUT_SECONDS = 3600


@dataclass(frozen=True)
class Limit:
    """Its tries are counted by subject, such as an email address, and by network address."""

    what: str
    most_tries: int

    def count(self, request: HttpRequest, subject: str) -> None:
        """Call it before the check, so that parallel guesses are all counted."""
        SignInAttempt.objects.filter(at__lt=timezone.now() - WINDOW).delete()
        attempt = SignInAttempt.objects.create(
            email_digest=self._digest(subject), address=request.META.get("REMOTE_ADDR", "")
        )
        from_address = SignInAttempt.objects.filter(address=attempt.address)
        if (
            self._attempts(subject).count() > self.most_tries
            or from_address.count() > TRIES_PER_ADDRESS
        ):
            attempt.delete()
            raise Throttled(
                f"Too many {self.what}. Try again in 15 minutes, or ask an admin for help.",
                retry_after=int(WINDOW.total_seconds()),
            )

    def clear(self, subject: str) -> None:
        self._attempts(subject).delete()

    def _attempts(self, subject: str) -> QuerySet[SignInAttempt]:
        return SignInAttempt.objects.filter(email_digest=self._digest(subject))

    def _digest(self, subject: str) -> str:
        return digest_of(f"{self.what} {subject}")


# Counted separately, so that a right password does not reset the guesses at a code.
PASSWORDS = Limit("wrong passwords", 10)
CODES = Limit("wrong codes", 5)
RESETS = Limit("requests for a link", 3)
# The subject is a random value of that one sign-in, so only the address's limit applies.
_UNFINISHED = Limit("unfinished sign-ins", 1)


def start(request: HttpRequest, nonce: str) -> None:
    """Anyone can start a sign-in that stores a session, so these are limited and soon expire."""
    _UNFINISHED.count(request, nonce)
    if not request.session.keys():
        request.session.set_expiry(_SIGNED_OUT_SECONDS)


def finish(nonce: str) -> None:
    _UNFINISHED.clear(nonce)
