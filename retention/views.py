"""The settings page, and an erasure's own."""

from datetime import timedelta

from django import forms
from django.contrib import messages
from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect, render

from accounts.base_forms import EditForm, PageForm
from accounts.forms import DurationField
from accounts.pages import PageRequest, page, refusals_as_messages, refusals_on, render_form
from accounts.roles import Permission
from accounts.submissions import as_preview
from retention import erasures, old_content
from retention.findings import Findings
from wire.durations import format_duration, spell_duration
from wire.paging import page_of


class PeriodForm(EditForm):
    keep_for = DurationField(
        label="Keep content for",
        required=False,
        widget=forms.TextInput({"placeholder": "For ever"}),
        help_text="Such as 90d or 365 days, counted from when a thing ended. Empty keeps it all.",
    )


class AddressForm(PageForm):
    address = forms.CharField(
        label="Email address",
        max_length=1000,
        widget=forms.TextInput({"placeholder": "alex@acme.com", "autocomplete": "off"}),
        help_text="You see what was found before anything is erased.",
    )


@page(Permission.ADMINISTER, methods=["GET", "POST"])
def overview(request: PageRequest) -> HttpResponse:
    form = _period_form(request, request.POST if request.method == "POST" else None)
    if not form.is_valid():
        return _overview(request, form, period=form)
    keep_for = form.cleaned_data["keep_for"]
    period = format_duration(keep_for) if keep_for else ""
    if keep_for and request.POST.get("previewed") != period:
        counts = old_content.preview(request.member, keep_for)
        preview = {"period": period, "words": _in_words(keep_for), "counts": _labelled(counts)}
        return as_preview(_overview(request, form, period=form, preview=preview))
    old_content.set_period(request.member, keep_for)
    messages.success(request, f"Content is kept for {_in_words(keep_for)}.")
    return redirect("retention")


@page(Permission.ADMINISTER, methods=["POST"])
def search(request: PageRequest) -> HttpResponse:
    form = AddressForm(request.POST)
    if form.is_valid():
        with refusals_on(form):
            return redirect(erasures.request(request.member, form.cleaned_data["address"]))
    return _overview(request, form, address=form)


@page(Permission.ADMINISTER)
def detail(request: PageRequest, erasure_id: str) -> HttpResponse:
    erasure = erasures.find(request.member, erasure_id)
    findings = Findings(erasure)
    context = {"erasure": erasure, "findings": findings, "counts": _labelled(findings.counts)}
    return render(request, "retention/erasure.html", context)


@page(Permission.ADMINISTER, methods=["POST"])
def confirm(request: PageRequest, erasure_id: str) -> HttpResponse:
    with refusals_as_messages(request):
        erasures.confirm(request.member, erasure_id, block="block" in request.POST)
    return redirect("erasure", erasure_id)


@page(Permission.ADMINISTER, methods=["POST"])
def cancel(request: PageRequest, erasure_id: str) -> HttpResponse:
    with refusals_as_messages(request):
        erasures.cancel(request.member, erasure_id)
    return redirect("erasure", erasure_id)


def _overview(request: PageRequest, sent: PageForm, **shown: object) -> HttpResponse:
    cursor = request.GET.get("cursor", "").replace("\0", "")
    context = {
        "policy": old_content.policy_of(request.member),
        "period": _period_form(request),
        "address": AddressForm(),
        "erasures": page_of(erasures.visible_to(request.member), "id", cursor, 20),
    }
    return render_form(request, "retention/page.html", sent, **context | shown)


def _period_form(request: PageRequest, data: QueryDict | None = None) -> PeriodForm:
    return PeriodForm(data, initial={"keep_for": old_content.policy_of(request.member).keep_for})


def _labelled(counts: dict[str, int]) -> list[tuple[str, int]]:
    return [(sort.replace("_", " ").capitalize(), n) for sort, n in counts.items() if n]


def _in_words(period: timedelta | None) -> str:
    return "ever" if period is None else spell_duration(period)
