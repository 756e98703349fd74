"""The guard against loopback and private addresses. The tables open no socket."""

import pytest

from connections.addresses import check_address, check_host
from connections.failures import Refused
from connections.http import check_url
from tests.support.team import Team, ok, refused

PRIVATE = [
    *("127.0.0.1", "127.9.9.9", "0.0.0.0", "10.1.2.3", "172.16.0.1", "192.168.1.1"),
    *("169.254.0.1", "100.64.0.1", "198.18.0.1", "224.0.0.1", "240.0.0.1", "255.255.255.255"),
    *("::", "::1", "fe80::1", "fe80::1%eth0", "fc00::1", "fec0::1", "ff02::1"),
    # IPv4 addresses inside IPv6 ones: mapped, compatible, NAT64 and 6to4.
    *("::ffff:127.0.0.1", "::10.0.0.1", "64:ff9b::10.0.0.1", "64:ff9b:1::1", "2002:a00:1::"),
]
PUBLIC = ["93.184.215.14", "172.32.0.1", "2606:2800::1", "64:ff9b::93.184.215.14"]


def allowed(host, address):
    try:
        check_address(host, address)
    except Refused:
        return False
    return True


def test_by_default_only_public_addresses_are_allowed(settings):
    settings.SAYSO_PRIVATE_HOSTS = []

    assert [each for each in PRIVATE + PUBLIC if allowed("host.example", each)] == PUBLIC


def test_the_operator_allows_names_addresses_and_ranges_and_nothing_near_them(settings):
    settings.SAYSO_PRIVATE_HOSTS = ["Mail.Internal", "10.1.0.0/16", "192.168.1.5", "fd00::/8"]
    table = [
        ("mail.internal.", "172.16.0.9", True),
        ("evil.mail.internal", "172.16.0.9", False),
        ("any.example", "10.1.200.3", True),
        ("any.example", "::ffff:10.1.200.3", True),
        ("any.example", "10.2.0.1", False),
        ("any.example", "192.168.1.5", True),
        ("any.example", "192.168.1.6", False),
        ("any.example", "fd00::7", True),
    ]

    assert [(host, address, allowed(host, address)) for host, address, _ in table] == table


def test_what_needs_no_lookup_is_refused_when_it_is_entered(settings):
    settings.SAYSO_PRIVATE_HOSTS = []
    check_host("smtp.example.com")
    check_url("https://bücher.example:8443/hooks?a=1")
    table = [
        ("http://LOCALHOST:8000", "SAYSO_PRIVATE_HOSTS"),
        ("http://[::1]/", "SAYSO_PRIVATE_HOSTS"),
        ("https://10.0.0.1/", "SAYSO_PRIVATE_HOSTS"),
        ("https://me:secret@example.com/", "user name and password"),
        ("example.com/hooks", "whole address"),
        ("ftp://example.com/", "whole address"),
        ("https://example.com:99999/", "whole address"),
        (f"https://{'a.' * 130}example/", "whole address"),
        ("https://example.com/a\r\nHost: other", "whole address"),
    ]
    for url, words in table:
        with pytest.raises(Refused, match=words):
            check_url(url)


def test_a_server_with_no_allowance_never_reaches_loopback(
    own_stack, closes, receiver, mail_server
):
    team = closes(Team(own_stack(SAYSO_PRIVATE_HOSTS="")))
    kind = {"schema": {"type": "object"}, "executor": {"type": "webhook", "url": receiver.url}}
    mailbox = {"type": "email", "name": "Mail", "config": mail_server.config()}
    said = [
        refused(team.admin.put("/kinds/refund", json=kind), 422)["detail"],
        refused(team.admin.post("/connections", json=mailbox), 422)["detail"],
    ]

    # This spelling passes for a name until it is resolved, as a name that points inward would.
    team.add_kind("refund", url=receiver.url.replace("127.0.0.1", "127.1"))
    connection = team.connect("email", mail_server.config(host="127.1"))
    said.append(ok(team.admin.post(f"/connections/{connection['id']}/test"))["message"])
    for name in ("refund", "send_email"):
        said.append(team.agent.until(team.confirmed(name), "failed")["error"]["message"])

    assert all("SAYSO_PRIVATE_HOSTS" in words for words in said), said
    assert (receiver.calls, mail_server.mails) == ([], [])
