"""The settings page for the do-not-contact list."""

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render

from accounts.base_forms import PageForm
from accounts.pages import PageRequest, form_status, page, refusals_on
from accounts.roles import Permission
from connections import do_not_contact
from connections.do_not_contact_entries import Pasted
from connections.models import DoNotContact
from wire.paging import page_of
from wire.text import shortened


class EntriesForm(PageForm):
    entry = forms.CharField(
        label="Addresses and domains",
        widget=forms.Textarea({"rows": 3, "placeholder": "alex@acme.com\nexample.org"}),
        help_text="Type them, or paste from a spreadsheet. A domain covers its subdomains.",
    )
    note = forms.CharField(
        max_length=200,
        required=False,
        widget=forms.TextInput({"placeholder": "Optional, such as “Asked us to stop”"}),
    )


@page(Permission.ADMINISTER, methods=["GET", "POST"])
def entries(request: PageRequest) -> HttpResponse:
    form = EntriesForm(request.POST or None)
    if form.is_valid():
        with refusals_on(form):
            typed = form.cleaned_data
            _, pasted = do_not_contact.add(request.member, typed["entry"], typed["note"])
            _report(request, pasted)
            return redirect("do-not-contact")
    query, cursor = (request.GET.get(name, "").replace("\0", "") for name in ("q", "cursor"))
    rows = DoNotContact.objects.filter(entry__contains=query.strip().lower())
    context = {"form": form, "query": query, "listed": page_of(rows, "id", cursor)}
    return render(request, "connections/do_not_contact.html", context, status=form_status(form))


@page(Permission.ADMINISTER, methods=["POST"])
def remove(request: PageRequest, entry_id: str) -> HttpResponse:
    row = do_not_contact.remove(request.member, entry_id)
    messages.success(request, f"{row.entry} is off the list.")
    return redirect("do-not-contact")


def _report(request: PageRequest, pasted: Pasted) -> None:
    count = len(pasted.entries)
    said = f"{pasted.entries[0]} is" if count == 1 else f"{count:,} entries are"
    said += " on the list."
    if pasted.other:
        said += f" Left out, as neither an address nor a domain: {_some(pasted.other, 6)}."
    messages.success(request, said)
    if pasted.doubtful:
        messages.error(
            request,
            f"Not listed: {_some(pasted.doubtful, 20)}. Each is a broken address, or a domain "
            "beside other text. To list one, correct it and add it on a line of its own.",
        )


def _some(texts: list[str], most: int) -> str:
    shown = ", ".join(f"“{shortened(text, 60)}”" for text in texts[:most])
    return f"{shown} and {len(texts) - most:,} more" if len(texts) > most else shown
