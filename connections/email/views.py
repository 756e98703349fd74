"""The buttons and the form of a mailbox that is connected by consent."""

from functools import partial

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect

from accounts.pages import PageRequest, page, refusals_on, render_form
from accounts.roles import Permission
from connections.email import connecting
from connections.email.forms import SenderForm
from connections.failures import Failure
from connections.oauth.views import Trip

_TRIP = Trip(session_key="mailbox_consents", home="my-mailbox")


@page(Permission.DECIDE, methods=["POST"])
def connect(request: PageRequest, provider: str) -> HttpResponse:
    return _TRIP.leave(request, partial(connecting.begin, request.member, provider))


@page(Permission.DECIDE, methods=["POST"])
def reconnect(request: PageRequest, connection_id: str) -> HttpResponse:
    return _TRIP.leave(request, partial(connecting.begin_again, request.member, connection_id))


@page(Permission.DECIDE, methods=["GET"])
def come_back(request: PageRequest) -> HttpResponse:
    try:
        connection = connecting.finish(request.member, _TRIP.begun(request), request.GET)
    except Failure as failure:
        messages.error(request, str(failure))
        return redirect("my-mailbox")
    if connection.broken_parts:
        messages.error(request, f"{connection.name} can send, but Sayso cannot read its replies.")
    else:
        messages.success(request, f"{connection.name} is connected.")
    return redirect("my-mailbox" if connection.owner_id == request.member.id else "connections")


@page(Permission.DECIDE, methods=["GET", "POST"])
def sender(request: PageRequest, connection_id: str) -> HttpResponse:
    connection = connecting.find(request.member, connection_id)
    form = SenderForm(request.POST or None, initial=SenderForm.initial_from(connection.config))
    if form.is_valid():
        with refusals_on(form):
            name, signature = form.cleaned_data["sender_name"], form.cleaned_data["signature"]
            connecting.change_sender(request.member, connection.id, name=name, signature=signature)
            messages.success(request, f"{connection.name} is saved.")
            return redirect("my-mailbox")
    return render_form(request, "connections/email/sender.html", form, connection=connection)


@page(Permission.DECIDE, methods=["POST"])
def disconnect(request: PageRequest, connection_id: str) -> HttpResponse:
    connection = connecting.disconnect(request.member, connection_id)
    messages.success(request, f"{connection.name} is disconnected, and its tokens are erased.")
    return redirect("my-mailbox")
