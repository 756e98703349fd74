from django import template
from django.utils import timezone

from actions.models import Action
from actions.review.spoofing import hidden
from inbox.aids.send_times import quick_times
from inbox.panel import Panel
from inbox.payloads.controls import Control
from inbox.payloads.form import label_for
from inbox.previews.rendering import Preview, preview_of, with_chips
from wire.cadence import spell_cadence
from wire.changes import Path

register = template.Library()

register.filter("revealed", hidden.revealed)
register.filter("cadence", spell_cadence)


@register.filter
def field_at(path: Path) -> str:
    names = (label_for(step, {}) for step in path if isinstance(step, str))
    return hidden.revealed(" › ".join(names))


@register.simple_tag
def money_of(panel: Panel, control: Control) -> str:
    return panel.sidebar.money.get(control.pointer_to(), "")


@register.simple_tag
def preview_in(panel: Panel) -> Preview:
    kind, template, markers = panel.kind, panel.kind.preview_template, panel.base.markers
    return preview_of(kind, panel.payload, panel.connection, panel.secrecy, template, markers)


register.filter("with_chips", with_chips, is_safe=True)


@register.simple_tag
def send_times(action: Action, control: Control) -> dict[str, str]:
    return quick_times(timezone.now(), control.zone, action.expires_at)
