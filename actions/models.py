"""An action, the rows that belong to it, and the kinds that a tenant defines."""

import hashlib
from contextlib import suppress
from datetime import datetime
from typing import TYPE_CHECKING, NamedTuple

from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils.functional import cached_property

from accounts.callback_prefixes import MAX_URL
from accounts.models import Member
from actions.lifecycle import (
    AWAITING_DECISION,
    BARRED_BY_DOUBT,
    EXPIRABLE,
    FINAL,
    UNCONFIRMED,
    Move,
    ReviewReason,
    Status,
    Verdict,
)
from actions.markers import Markers, fill, with_lists
from connections.models import BacksOff, Connection
from tenants.models import Identified, TenantRow
from tenants.prepared import prepared
from wire import changes, jsontext
from wire.columns import JsonTextField
from wire.jsontext import Json, JsonObject
from wire.masks import Secrecy, scrub, spellings_of
from wire.problems import TooLarge
from wire.times import format_time

if TYPE_CHECKING:
    from actions.kinds.base import Kind

MAX_BULK = 1000
MAX_GATE_TEXT = 200


def _index(name: str, *fields: str, having: str) -> models.Index:
    """A partial index, of the rows in which `having` is not null."""
    return models.Index(fields=list(fields), name=name, condition=Q(**{f"{having}__isnull": False}))


class Bulk(Identified, TenantRow):
    """Its items are the actions that point to it, in the order of their `seq`.

    A plan is one too. Its items are its steps, each of a kind of its own, so its `kind` is empty.
    """

    id_prefix = "blk"
    plan_prefix = "pln"

    kind = models.CharField(max_length=64)
    agent = models.ForeignKey(Member, models.PROTECT, related_name="+", db_index=False)
    created_at = models.DateTimeField()
    summary = models.CharField(max_length=500, blank=True)
    rationale = models.TextField(blank=True)
    run = models.CharField(max_length=200, blank=True)

    def get_absolute_url(self) -> str:
        return reverse(self.noun, args=[self.id])

    @property
    def is_plan(self) -> bool:
        return not self.kind

    @property
    def noun(self) -> str:
        return "plan" if self.is_plan else "bulk"

    @property
    def item_noun(self) -> str:
        return "step" if self.is_plan else "item"


class Confirmation(TenantRow):
    """A person's or a rule's approval of one revision. It is deleted once it is invalid."""

    action = models.ForeignKey(
        "actions.Action", models.CASCADE, related_name="confirmations", db_index=False
    )
    revision = models.PositiveIntegerField()
    by = models.ForeignKey(Member, models.PROTECT, null=True, related_name="+", db_index=False)
    rule = models.CharField(max_length=32, blank=True, help_text="A rule's id, in place of `by`.")
    at = models.DateTimeField()
    route = models.CharField(max_length=64, help_text="A digest of the executor and the account.")

    class Meta:
        ordering = ["id"]
        constraints = [
            models.CheckConstraint(
                condition=Q(by=None) & ~Q(rule="") | Q(by__isnull=False, rule=""),
                name="a_person_or_a_rule_confirms",
            ),
            models.UniqueConstraint(fields=["action", "by"], name="one_confirmation_per_person"),
        ]


class Action(Identified, TenantRow):
    """A proposal and its current state. Only `actions.moves` changes it."""

    id_prefix = "act"

    seq = models.BigIntegerField(help_text="Of the event that proposed it: the queue's order.")
    kind = models.CharField(max_length=64)
    agent = models.ForeignKey(Member, models.PROTECT, related_name="+", db_index=False)
    created_at = models.DateTimeField()
    expires_at = models.DateTimeField(null=True)
    bulk = models.ForeignKey(Bulk, models.PROTECT, null=True, related_name="items", db_index=False)
    # Null, not empty, so that both databases can leave the other rows out of its index.
    bulk_key = models.CharField(max_length=200, null=True, help_text="While others may join it.")  # noqa: DJ001
    step = models.CharField(max_length=64, null=True, help_text="Its name in its plan.")  # noqa: DJ001
    assignee = models.ForeignKey(
        Member, models.PROTECT, null=True, related_name="+", db_index=False
    )

    # Written by the agent
    summary = models.CharField(max_length=500, blank=True)
    rationale = models.TextField(blank=True)
    context = JsonTextField(null=True)
    source = models.CharField(max_length=100)
    run = models.CharField(max_length=200, blank=True)
    rationale_wanted_at = models.DateTimeField(null=True, help_text="Until a new one is given.")

    # No query uses these two indexes. Without them SQLite reads every action at each proposal.
    current = models.ForeignKey("Revision", models.DO_NOTHING, related_name="+")
    proposed = models.ForeignKey(
        "Revision",
        models.DO_NOTHING,
        related_name="+",
        help_text="The latest revision whose payload the agent wrote.",
    )
    # Taken from the current revision, so that a list needs no payload.
    headline = models.CharField(max_length=200, blank=True)
    target = models.TextField(blank=True)

    status = models.CharField(max_length=20, choices=Status, default=Status.PENDING)
    version = models.PositiveIntegerField(default=1)
    changed_at = models.DateTimeField()
    review_reason = models.CharField(max_length=32, choices=ReviewReason, blank=True)
    change_request = models.TextField(blank=True)
    discard_reason = models.TextField(blank=True)
    verdict = models.CharField(max_length=20, choices=Verdict, blank=True)
    decided_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True, help_text="When its status became final.")
    quorum = JsonTextField(
        null=True, help_text="Lists of handles, each to give two confirmations. Empty is anyone."
    )
    # Null, like `bulk_key`, to keep its index small.
    sampled_by = models.CharField(max_length=32, null=True, help_text="A rule's id.")  # noqa: DJ001

    due_at = models.DateTimeField(null=True, help_text="When a scheduled action may start.")
    waits_for = models.TextField(blank=True, help_text="Why it is held, or back in review.")
    parked = models.BooleanField(default=False, help_text="Held until something releases it.")
    by_agent = models.BooleanField(default=False, help_text="Claimed by its agent, not a worker.")
    tries = models.PositiveIntegerField(default=0, help_text="Attempts since it was confirmed.")
    in_doubt = models.BooleanField(default=False, help_text="An attempt may have done it.")
    result = JsonTextField(null=True)
    error = JsonTextField(null=True)

    follow_up = models.BooleanField(default=True, help_text="Whether Sayso may suggest next steps.")
    follow_up_after = JsonTextField(
        null=True, help_text="Its own cadence, in place of the tenant's."
    )
    follows = models.ForeignKey(
        "self",
        models.PROTECT,
        null=True,
        related_name="+",
        db_index=False,
        help_text="For a suggestion of Sayso's: the action whose watch made it.",
    )
    outcome = models.CharField(max_length=32, blank=True)
    success = models.BooleanField(null=True, help_text="Whether the outcome is the hoped-for one.")

    erased_at = models.DateTimeField(null=True, help_text="Then its payloads are empty.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["tenant", "seq"], name="one_action_per_seq"),
            models.CheckConstraint(condition=Q(status__in=Status.values), name="known_status"),
            models.CheckConstraint(
                condition=~Q(status=Status.SCHEDULED, due_at=None), name="scheduled_has_a_time"
            ),
            models.CheckConstraint(
                condition=Q(in_doubt=False)
                | Q(status__in=[Status.SCHEDULED, Status.EXECUTING, Status.OUTCOME_UNKNOWN]),
                name="doubt_is_never_forgotten",
            ),
            models.UniqueConstraint(
                fields=["bulk"],
                condition=Q(status=Status.EXECUTING, by_agent=False),
                name="one_item_executes_at_a_time",
            ),
        ]
        indexes = [
            models.Index(fields=["tenant", "status", "seq"], name="actions_by_status"),
            models.Index(fields=["agent", "seq"], name="actions_by_agent"),
            # Not partial: SQLite cannot tell that `run = ?` rules out the empty ones.
            models.Index(fields=["agent", "run", "seq"], name="actions_by_run"),
            models.Index(fields=["tenant", "status", "changed_at"], name="actions_by_change"),
            models.Index(fields=["tenant", "created_at"], name="actions_by_time"),
            _index("actions_by_bulk", "bulk", "status", "seq", having="bulk"),
            _index("actions_still_grouping", "agent", "bulk_key", "seq", having="bulk_key"),
            _index("actions_by_assignee", "assignee", "seq", having="assignee"),
            _index("actions_following", "follows", having="follows"),
            _index("actions_sampled", "sampled_by", "decided_at", having="sampled_by"),
            _index("actions_by_finish", "tenant", "finished_at", having="finished_at"),
            _index("actions_due", "tenant", "due_at", "seq", having="due_at"),
            _index("actions_expiring", "status", "expires_at", having="expires_at"),
        ]

    def get_absolute_url(self) -> str:
        return reverse("action", args=[self.id])

    def allows(self, move: Move) -> bool:
        if move == Move.TAKE_BACK:
            return self.confirmed_in_part
        return self.status in move.routes and not (self.in_doubt and move in BARRED_BY_DOUBT)

    @property
    def plan_id(self) -> str | None:
        return self.bulk_id if self.bulk_id and self.bulk_id.startswith(Bulk.plan_prefix) else None

    @property
    def is_final(self) -> bool:
        return self.status in FINAL

    @property
    def dated_at(self) -> datetime:
        """The time that lists show: when it finished or, while it is open, when it was proposed."""
        return self.finished_at or self.created_at

    @property
    def awaits_decision(self) -> bool:
        return self.status in AWAITING_DECISION

    @property
    def is_answered(self) -> bool:
        return self.verdict == Verdict.ANSWERED

    @property
    def answer(self) -> Json:
        """Masked, since it may repeat a filled value that has since become secret.

        None unless it is an answered question, and after it is erased.
        """
        if not (self.is_answered and self.result):
            return None
        return scrub(self.result["answer"], self.current.spellings)

    @property
    def confirmed_in_part(self) -> bool:
        """The only time that an action in review has confirmations."""
        return self.review_reason == ReviewReason.SECOND_PERSON

    @property
    def has_confirmations(self) -> bool:
        return self.status not in UNCONFIRMED or self.confirmed_in_part

    @property
    def can_expire(self) -> bool:
        return self.expires_at is not None and self.status in EXPIRABLE

    @property
    def diff(self) -> list[JsonObject]:
        if self.current_id == self.proposed_id:
            return []
        return changes.json_patch(self.filled_proposal, self.current.payload)

    @property
    def filled_proposal(self) -> JsonObject:
        """With the values that earlier steps have given since, which are nobody's edit."""
        proposed, values = self.proposed, self.current.filled
        if values and proposed.markers:
            with suppress(TooLarge):  # A reviewer may have taken most of its markers out.
                return fill(proposed.payload, values)
        payload: JsonObject = proposed.payload
        return payload

    @property
    def was_edited(self) -> bool:
        return self.verdict == Verdict.EDITED if self.erased_at else bool(self.diff)

    @property
    def masked_proposal(self) -> JsonObject:
        payload: JsonObject = self.current.secrecy.mask(self.proposed.payload)
        return payload

    @cached_property  # Django's own, which is the only one that a Prefetch can fill.
    def active_confirmations(self) -> list[Confirmation]:
        return _confirmations_of(self.id) if self.has_confirmations else []


@prepared
def _confirmations_of(action_id: str) -> models.QuerySet[Confirmation]:
    return Confirmation.objects.filter(action=action_id).select_related("by")


class Gate(NamedTuple):
    """What must be released before an action may start."""

    item: str
    version: str

    def __str__(self) -> str:
        return f"{self.item} at {self.version}"


class Revision(Identified, TenantRow):
    """One immutable version of what an action will do."""

    id_prefix = "rev"

    action = models.ForeignKey(Action, models.CASCADE, related_name="revisions", db_index=False)
    number = models.PositiveIntegerField()
    author = models.ForeignKey(Member, models.PROTECT, related_name="+", db_index=False)
    created_at = models.DateTimeField()
    payload = JsonTextField()
    run_at = models.DateTimeField(null=True)
    connection = models.ForeignKey(
        Connection, models.PROTECT, null=True, related_name="+", db_index=False
    )
    files = JsonTextField(default=dict, help_text="The digest of each attached file, by its id.")
    # Null, not empty, so that both databases can leave the other rows out of the index.
    gate_item = models.CharField(max_length=MAX_GATE_TEXT, null=True)  # noqa: DJ001
    gate_version = models.CharField(max_length=MAX_GATE_TEXT, null=True)  # noqa: DJ001
    secret_fields = JsonTextField(
        null=True, help_text="Kept here, so that no change of schema unmasks them. It only grows."
    )
    marks = JsonTextField(
        null=True, help_text="What its row points out, so that a list need not read the payload."
    )
    checked_against = models.CharField(  # noqa: DJ001 (a column that may be null is added at once)
        max_length=64,
        null=True,
        help_text="The digest of the last schema that it was found to fit.",
    )
    inputs = JsonTextField(null=True, help_text="For a step of a plan, as `Markers.inputs`.")
    filled = JsonTextField(null=True, help_text="Their values by name, once they are put in.")
    quoted_secrets = JsonTextField(null=True, help_text="Of earlier steps, found in those values.")
    salt = models.CharField(max_length=32)

    _targets: list[str] | None = None

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["action", "number"], name="one_revision_per_number")
        ]
        indexes = [
            _index("revisions_by_gate", "tenant", "gate_item", "gate_version", having="gate_item")
        ]

    @property
    def gate(self) -> Gate | None:
        return Gate(self.gate_item, self.gate_version or "") if self.gate_item else None

    @property
    def secrecy(self) -> Secrecy:
        return Secrecy(frozenset(map(tuple, self.secret_fields or ())))

    def keep_secret(self, more: Secrecy) -> None:
        self.secret_fields = sorted(map(list, (self.secrecy | more).fields), key=str) or None
        self._targets = None

    def targets_as(self, kind: "Kind") -> list[str]:
        """The targets of the masked payload, cached."""
        if self._targets is None:
            shown = self.shown
            self._targets = kind.targets(with_lists(shown, kind.schema) if self.inputs else shown)
        return self._targets

    @property
    def markers(self) -> Markers:
        return Markers.of(self.inputs, self.filled)

    @property
    def shown(self) -> JsonObject:
        """The payload for a person: masked, and with any markers in words."""
        payload: JsonObject = self.markers.worded(self.masked)
        return payload

    @property
    def masked(self) -> JsonObject:
        """The payload, without its secrets."""
        payload: JsonObject = self.secrecy.mask(self.payload)
        return payload

    @property
    def spellings(self) -> tuple[str, ...]:
        """The forms in which its secrets may be quoted, for `wire.masks.scrub`."""
        return (*self.secrecy.spellings_in(self.payload), *spellings_of(*self.quoted_secrets or ()))

    @property
    def digest(self) -> str:
        """For the log. Once the salt is erased with the payload, the digest reveals nothing."""
        run_at = self.run_at and format_time(self.run_at)
        content = [self.salt, self.payload, run_at, self.connection_id, self.files]
        content += self.gate or ()
        content += [self.inputs] if self.inputs else []
        return hashlib.sha256(jsontext.canonical(content)).hexdigest()


class Ending(models.TextChoices):
    DONE = "done"
    TRY_LATER = "try_later"
    REFUSED = "refused"
    MAY_BE_DONE = "may_be_done"
    OUTDATED = "outdated"
    LAPSED = "lapsed"  # Its lease ended. The only ending that a late result can replace.


class Attempt(Identified, TenantRow):
    """One try at executing, under a lease."""

    id_prefix = "att"

    action = models.ForeignKey(Action, models.CASCADE, related_name="attempts")
    revision = models.ForeignKey(Revision, models.CASCADE, related_name="+")
    claim_digest = models.CharField(max_length=64, blank=True)
    repeatable = models.BooleanField(help_text="The service drops a repeat of the same key.")
    started_at = models.DateTimeField()
    lease_until = models.DateTimeField(null=True, help_text="Empty once it has ended.")
    ending = models.CharField(max_length=16, choices=Ending, blank=True)
    message = models.TextField(blank=True)
    in_doubt = models.BooleanField(default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["action"],
                condition=Q(lease_until__isnull=False),
                name="one_running_attempt_per_action",
            )
        ]


class Remark(Identified, TenantRow):
    """Free text about an action. Events point here, since they hold no text themselves."""

    id_prefix = "rem"

    action = models.ForeignKey(Action, models.CASCADE, related_name="remarks")
    text = models.TextField()


class Callback(TenantRow):
    """Where to send an action's answers. See `actions.callbacks`."""

    action = models.OneToOneField(Action, models.CASCADE, primary_key=True)
    bulk = models.ForeignKey(
        Bulk, models.CASCADE, null=True, related_name="+", help_text="If the bulk named it."
    )
    url = models.CharField(max_length=MAX_URL)


class Target(TenantRow):
    """One of an action's current recipients, for finding it by any of them."""

    action = models.ForeignKey(Action, models.CASCADE, related_name="targets")
    key = models.CharField(max_length=320)

    class Meta:
        indexes = [models.Index(fields=["tenant", "key"], name="targets_by_key")]

    @staticmethod
    def key_for(target: str) -> str:
        return " ".join(target.casefold().split())[:320]


class CustomKind(Identified, BacksOff, TenantRow):
    id_prefix = "knd"

    name = models.CharField(max_length=64)
    schema = JsonTextField()
    executor = JsonTextField()
    sealed_secret = models.TextField(blank=True, help_text="The webhook's, encrypted.")
    owner = models.ForeignKey(
        Member, models.PROTECT, null=True, related_name="+", help_text="The agent that made it."
    )
    retired_at = models.DateTimeField(null=True, help_text="The row stays, for the history.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["tenant", "name"], name="one_kind_per_name")]


class KindDisplay(TenantRow):
    """How an admin has a kind shown. By its name, since an operation's kind has no `CustomKind`."""

    kind = models.CharField(max_length=64)
    headline = models.TextField(blank=True)
    views = JsonTextField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["tenant", "kind"], name="one_display_per_kind")
        ]
