"""Serving an uploaded image or HTML file, with no access to Sayso's origin or the network."""

import re

from django.http import HttpResponse

# As a header, so that it holds when the address is opened directly. `sandbox` gives the page an
# origin of its own, and stops scripts, forms and refreshes.
_POLICY = (
    "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; font-src data:; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'self'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
    "X-Frame-Options": "SAMEORIGIN",
}

# No policy stops <link rel="preconnect">, which would tell a host that the report was opened.
# A frame's `srcdoc` could hide one.
_CONNECTING_TAGS = re.compile(r"(</?)(link|iframe)(?=[\s/>])", re.IGNORECASE | re.ASCII)
_INERT = {"link": "meta", "iframe": "template"}
_HEAD = 4096  # HTML declares its encoding within 1,024 bytes, and a longer search can be slow.


def image(content: bytes, media_type: str) -> HttpResponse:
    return HttpResponse(content, content_type=media_type, headers=_HEADERS)


def page(content: bytes) -> HttpResponse:
    from bs4.dammit import EncodingDetector, UnicodeDammit  # Costs 5 MiB, and is seldom needed.

    declared = EncodingDetector.find_declared_encoding(content[:_HEAD], is_html=True)
    decoded = UnicodeDammit(content, user_encodings=["utf-8", declared or "windows-1252"])
    html = decoded.unicode_markup or ""
    inert = _CONNECTING_TAGS.sub(lambda tag: tag[1] + _INERT[tag[2].lower()], html)
    body = inert.encode(errors="replace")
    return HttpResponse(body, content_type="text/html; charset=utf-8", headers=_HEADERS)
