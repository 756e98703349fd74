"""The SDK's errors, and the exceptions with which a tool reports its outcome."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sayso.review import Outcome


class SaysoError(Exception):
    """The base of every error that comes from talking to Sayso."""


class Misconfigured(SaysoError):
    """The address or the token is missing, or is not what it should be."""


class Unreachable(SaysoError):
    """Sayso gave no answer, however often it was asked."""


class Refused(SaysoError):
    """Sayso answered with a problem. `code` is stable, and `errors` names the fields at fault."""

    def __init__(self, problem: dict[str, Any], repeated: bool = False) -> None:
        super().__init__(problem, repeated)
        self.problem = problem
        self.repeated = repeated  # An earlier try, whose answer was lost, may have got through.
        self.status: int = problem["status"]
        self.code: str = problem["code"]
        self.detail: str = problem.get("detail", "")
        self.errors: list[dict[str, str]] = problem.get("errors", [])

    def is_about(self, pointer: str) -> bool:
        return any(each["pointer"].startswith(pointer) for each in self.errors)

    def __str__(self) -> str:
        unsaid = self.errors[1:]  # The detail tells only the first.
        return " ".join([self.detail, *(f"{e['pointer']}: {e['message']}" for e in unsaid)])


class Conflict(Refused):
    """The action has changed, or its status does not allow this."""


class Declined(SaysoError):
    """A reviewed function did not run. `outcome.action` says why, such as a discard."""

    def __init__(self, outcome: "Outcome") -> None:
        super().__init__(outcome)
        self.outcome = outcome

    def __str__(self) -> str:
        return self.outcome.message


class MayBeDone(Exception):
    """An earlier call of a reviewed function started, and nobody knows how far it got."""


class NotDone(Exception):
    """Raise this in a reviewed tool that has certainly changed nothing."""

    # Set once it has been reported for one call. It then proves nothing about an enclosing tool.
    reported = False


class CannotRun(NotDone):
    """The confirmed call could not be given to the tool."""


class ToolFailed(Exception):
    """A tool answered with an error, where a function would have raised one."""
