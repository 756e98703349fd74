import logging
import re
from dataclasses import dataclass, field

from django.template.loader import render_to_string
from django.utils.html import escape, format_html
from django.utils.safestring import SafeString

from actions.kinds import unfilled
from actions.kinds.base import Kind
from actions.markers import Markers, with_lists
from connections.models import Connection
from inbox.payloads.form import label_for
from wire.jsontext import JsonObject
from wire.masks import Secrecy

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Preview:
    html: str = ""
    trouble: str = ""  # Why there is none.
    labels: tuple[str, ...] = ()  # Of the fields that it shows whole.
    context: JsonObject = field(default_factory=dict)


def preview_of(
    kind: Kind,
    payload: JsonObject,
    connection: Connection | None,
    secrecy: Secrecy,
    template: str | None,
    markers: Markers,
) -> Preview:
    """`template` is the kind's preview, or its editor, or None for the context alone."""
    if not kind.preview_template:
        return Preview()
    if errors := unfilled.misfits(kind, payload, markers, None):
        pointer, message = errors[0]
        return Preview(trouble=f"{pointer[1:]}: {message}" if pointer else message)
    try:
        shown = markers.worded(secrecy.mask(payload))
        context = kind.preview(with_lists(shown, kind.schema) if markers else shown, connection)
        html = render_to_string(template, context) if template else ""
    except Exception:
        if markers.found_in(payload):
            return Preview(trouble="It needs the values from earlier steps.")
        # A plug-in's broken preview must not stop anyone from deciding the action.
        logger.exception("The preview of a %s crashed", kind.name)
        return Preview(trouble="It could not be made. The server’s log has the cause.")
    return Preview(html, "", tuple(label_for(name, {}) for name in kind.previewed), context)


def with_chips(html: str, markers: Markers) -> SafeString:
    """Draws each marker that is in words as a chip. One inside a tag, as in a link, stays."""
    if not markers:
        return SafeString(html)
    # The brackets take no room, and are there so that a copy of the chip can be pasted in a field.
    chip = '<span class="marker"><i aria-hidden="true">⟦</i>{}<i aria-hidden="true">⟧</i></span>'
    chips = {f"⟦{escape(label)}⟧": format_html(chip, label) for label in markers.labels.values()}
    drawn = re.sub("<[^>]*>|⟦[^⟦⟧<]*⟧", lambda found: chips.get(found[0], found[0]), html)
    return SafeString(drawn)
