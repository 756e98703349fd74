"""The form for who may use a connection, and for its working time."""

import re
from typing import cast

from django import forms
from django.http import QueryDict

from accounts.base_forms import EditForm
from accounts.forms import zone_choices
from accounts.members import current_members
from accounts.models import Member
from accounts.roles import Permission
from connections import access
from connections.editing import Settings
from connections.models import Connection

# Not every space, so that an error quotes "24 December 2027" whole.
_BETWEEN_HOLIDAYS = re.compile(r"[,;\n]|\s(?=\d{4}[-/]|[A-Za-z]{2}\b)")


def _ticks(label: str, help_text: str = "") -> forms.MultipleChoiceField:
    return forms.MultipleChoiceField(
        label=label, required=False, widget=forms.CheckboxSelectMultiple, help_text=help_text
    )


class AccessForm(EditForm):
    owner = forms.ChoiceField(
        required=False,
        help_text="What goes through it is assigned to them, and others cannot confirm it.",
    )
    delegates = _ticks("Delegates", "They can also confirm, and read the threads of replies.")
    allow_rules = forms.BooleanField(
        required=False,
        label="Rules may confirm for its owner",
        help_text="An admin’s rule then sends with no review. Only the owner can agree.",
    )
    allow_search = forms.BooleanField(
        required=False,
        label="Agents may look up threads",
        help_text="They can then read the latest thread with any address. If it has an owner, "
        "only the owner can agree.",
    )
    reach = forms.ChoiceField(
        label="Agents that may use it",
        choices=[("any", "Any agent, including those added later"), ("some", "Only some agents")],
        widget=forms.RadioSelect,
    )
    agents = _ticks("Only these")
    time_zone = forms.ChoiceField(
        required=False, help_text="For its working days, sending hours and daily cap."
    )
    holidays = forms.CharField(
        widget=forms.Textarea({"rows": 3, "placeholder": "US, 2027-12-24"}),
        required=False,
        max_length=10_000,
        help_text="A country or region for its public holidays, such as US or DE-BY, and any other "
        "days off. These do not count as working days, and have no sending hours.",
    )

    def __init__(self, data: QueryDict | None, member: Member, connection: Connection) -> None:
        stored = access.settings_of(connection)
        initial = stored | {
            "reach": "any" if connection.agents is None else "some",
            "time_zone": connection.time_zone,
            "holidays": ", ".join(connection.holidays),
        }
        super().__init__(data, initial=initial)
        self._offer(connection, stored["owner"])
        hidden = [] if member.may(Permission.ADMINISTER) else ["owner", "reach", "agents"]
        hidden += [] if connection.type == "email" else ["allow_search"]
        for name in hidden:
            del self.fields[name]
        for name in self.fields.keys() & {"allow_rules", "allow_search"}:
            self.fields[name].disabled = connection.owner not in (None, member)

    def clean_holidays(self) -> list[str]:
        typed = _BETWEEN_HOLIDAYS.split(self.cleaned_data["holidays"])
        return [each for each in typed if each.strip()]

    def to_settings(self) -> Settings:
        changes, typed = self.changes, self.cleaned_data
        if changes.pop("reach", None) or "agents" in changes:
            changes["agents"] = typed["agents"] if typed["reach"] == "some" else None
        if "owner" in changes:  # Or a new owner would lose the delegates that the form shows.
            changes["delegates"] = typed["delegates"] if typed["owner"] else []
        disabled = [name for name, field in self.fields.items() if field.disabled]
        return cast(Settings, {name: changes[name] for name in changes if name not in disabled})

    def _offer(self, connection: Connection, owner: str | None) -> None:
        """An owner who was removed stays a choice, so that saving does not make it shared."""
        members = list(current_members())
        people = {each.handle for each in members if each.may(Permission.DECIDE)}
        agents = {each.handle for each in members if each.is_agent}
        teams_zone = f"The team’s ({connection.tenant.time_zone})"
        choices = {
            "owner": [("", "Nobody: it is shared"), *_named({*people, owner or ""} - {""})],
            "delegates": _named(people - {owner or ""}),
            "agents": _named(agents),
            "time_zone": [("", teams_zone), *zone_choices()],
        }
        for name, offered in choices.items():
            cast(forms.ChoiceField, self.fields[name]).choices = offered


def _named(handles: set[str]) -> list[tuple[str, str]]:
    return [(handle, handle) for handle in sorted(handles)]
