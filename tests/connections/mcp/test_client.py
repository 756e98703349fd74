"""Listing and calling the tools of MCP servers, and how each call ends."""

import json
import threading
from datetime import timedelta
from decimal import Decimal
from typing import Annotated

import pytest

from connections import acting
from connections.failures import MayBeDone, Refused, SignedOut, TryLater
from connections.models import Connection
from tenants.scoping import in_tenant
from tests.support.mcp_servers import (
    REFUND,
    ModernMcp,
    ScriptedMcp,
    SdkMcp,
    reply,
    start_everything,
    text,
)
from tests.support.receiver import Answer
from tests.support.team import ok

KEY = "k3y+/of=the-server"


@pytest.fixture(autouse=True)
def _no_protocol_remembered(monkeypatch):
    monkeypatch.setattr("connections.mcp.client._modes", {})  # A port may be used again.


@pytest.fixture
def server(closes):
    return closes(ScriptedMcp())


class Tools:
    def __init__(self, team, config):
        self.team, self.id = team, team.connect("mcp", config)["id"]
        with in_tenant(team.id):
            self.connection = Connection.objects.select_related("tenant").get(id=self.id)
            self.listed = {d.name: d for d in self.connection.service.definitions(self.connection)}

    def call(self, name="refund", /, **arguments):
        with in_tenant(self.team.id):
            source = self.connection.service
            return source.call(self.connection, self.listed[name], arguments, key="k")


def events(*messages):
    body = "".join(f"data: {json.dumps({'jsonrpc': '2.0', **each})}\n\n" for each in messages)
    return Answer(200, body.encode(), {"Content-Type": "text/event-stream"})


def test_the_reference_server_is_listed_and_called(local, tmp_path, request):
    process, address = start_everything(tmp_path)
    request.addfinalizer(process.stop)

    tools = Tools(local, {"url": address})

    echo = tools.listed["echo"]
    assert (echo.title, echo.may_pass, echo.schema["required"]) == ("Echo Tool", True, ["message"])
    assert not [name for name in tools.listed if "sampling" in name or "elicitation" in name]
    assert "task" in tools.listed["simulate-research-query"].problem
    assert tools.call("echo", message="Grüße") == text("Echo: Grüße")
    assert "3.5" in tools.call("get-sum", a=1, b=Decimal("2.5"))["content"][0]["text"]
    assert "structuredContent" in tools.call("get-structured-content", location="Chicago")
    with pytest.raises(MayBeDone, match="The tool reported an error"):
        tools.call("get-sum", a="one")
    assert "None was called" in ok(local.admin.post(f"/connections/{tools.id}/test"))["message"]


def test_a_server_of_the_current_protocol_gets_its_headers(local, closes):
    from mcp.server import MCPServer
    from pydantic import Field

    billing = MCPServer("billing")

    @billing.tool()
    def refund(region: Annotated[str, Field(json_schema_extra={"x-mcp-header": "Region"})]) -> str:
        return f"Refunded in {region}"

    tools = Tools(local, {"url": closes(SdkMcp(billing)).address})

    assert tools.call(region="eu") == text("Refunded in eu") | {
        "structuredContent": {"result": "Refunded in eu"},
        "isError": False,
    }
    assert tools.call(region="us")["structuredContent"] == {"result": "Refunded in us"}


def test_the_protocol_is_remembered_until_the_server_changes_it(local, closes):
    def requests_of_a_call():
        server.calls.clear()
        assert tools.call() == text("Done")
        return [call.json["method"] for call in server.calls]

    server = closes(ModernMcp())
    tools = Tools(local, server.config())
    handshake = ["initialize", "notifications/initialized", "tools/call"]

    assert requests_of_a_call() == ["server/discover", "tools/call"]
    assert requests_of_a_call() == ["tools/call"]
    server.is_rolled_back = True
    assert requests_of_a_call() == ["tools/call", "server/discover", *handshake]
    assert requests_of_a_call() == handshake
    assert len(server.tool_calls) == 4


def test_numbers_keep_every_digit_both_ways(local, server):
    exact = "12345678901234567890.123456789010"
    body = '{"jsonrpc":"2.0","id":%d,"result":{"content":[],"structuredContent":{"left":%s}}}'
    server.answers = [lambda its: Answer(200, (body % (its, exact)).encode())]

    result = Tools(local, server.config()).call(amount=Decimal(exact), note=None)

    assert f'"arguments":{{"amount":{exact},"note":null}}'.encode() in server.tool_calls[0].body
    assert str(result["structuredContent"]["left"]) == exact


def test_every_page_is_listed_and_a_bad_tool_sinks_no_other(local, server):
    odd = [{"name": "odd", "inputSchema": []}, {"title": "No name"}, 7]
    server.pages = [odd, [REFUND | {"annotations": {"readOnlyHint": True, "title": "Refund"}}]]

    listed = Tools(local, server.config()).listed

    assert [(each.title, each.reads, bool(each.problem)) for each in listed.values()] == [
        ("odd", False, True),
        ("Refund", True, False),
    ]


def test_how_a_call_ends(local, server):
    def error(code, status=200):
        return lambda its: reply(its, status, error={"code": code, "message": "No."})

    endings = [
        (lambda _: Answer(401), SignedOut),
        (lambda _: Answer(403), Refused),
        (lambda _: Answer(307, headers={"Location": server.address}), Refused),
        (lambda _: Answer(429), TryLater),
        (lambda _: Answer(503), TryLater),
        (error(-32020, 400), Refused),
        (lambda _: Answer(500), MayBeDone),
        (lambda _: Answer(202, b""), MayBeDone),
        (lambda _: Answer(200, b'{"jsonrpc":', {"Content-Length": 99}), MayBeDone),
        (lambda _: events({"method": "notifications/progress"}), MayBeDone),
        (lambda its: reply(its, result=text("x" * 9_000_000)), MayBeDone),
        (error(-32603), MayBeDone),
        (error(-32600), MayBeDone),  # As from a tool that was declined sampling.
        (error(-32601, 404), MayBeDone),
        (error(-32602, 400), MayBeDone),
        (lambda its: reply(its, result=text("Declined") | {"isError": True}), MayBeDone),
        (lambda its: reply(its, result={"resultType": "input_required"}), MayBeDone),
    ]
    tools = Tools(local, server.config())
    for count, (answer, ending) in enumerate(endings, 1):
        server.answers, record = [answer], acting.Record()

        with acting.recording(record), pytest.raises(ending) as raised:
            tools.call()

        assert (raised.type, record.acted) == (ending, ending is MayBeDone), count
        assert len(server.tool_calls) == count


def test_silence_is_doubt_only_once_the_call_went_out(local, server, settings):
    tools, over = Tools(local, server.config()), threading.Event()
    server.answers = [lambda _: Answer(after=over)]
    settings.SAYSO_SEND_TIMEOUT = timedelta(seconds=2)
    with pytest.raises(MayBeDone, match="no answer"):
        tools.call()

    settings.SAYSO_SEND_TIMEOUT = timedelta(seconds=0.2)
    server.answer = lambda _: Answer(after=over)
    with pytest.raises(TryLater):
        tools.call()
    over.set()


def test_a_request_for_a_model_is_declined_and_a_large_result_is_not_kept(local, server):
    asking = {"id": "s", "method": "sampling/createMessage"}
    asking["params"] = {"messages": [], "maxTokens": 9}
    server.answers = [lambda its: events(asking, {"id": its, "result": text("x" * 300_000)})]

    result = Tools(local, server.config()).call()

    assert "too large" in result["content"][0]["text"]
    sent = [call.json for call in server.calls if call.body]
    assert {
        each["params"]["capabilities"] == {}
        for each in sent
        if "clientInfo" in each.get("params", {})
    } == {True}
    assert not [each for each in sent if "result" in each]


@pytest.mark.parametrize(
    ("auth", "where", "sent"),
    [
        ({"type": "bearer", "token": f" {KEY}\n"}, "Authorization", f"Bearer {KEY}"),
        ({"type": "header", "name": "X-Key", "value": f"Key {KEY}"}, "X-Key", f"Key {KEY}"),
        ({"type": "query", "name": "key", "value": KEY}, None, "/mcp?key=k3y%2B%2Fof%3Dthe-server"),
        (
            {"type": "basic", "username": "me", "password": KEY},
            "Authorization",
            "Basic bWU6azN5Ky9vZj10aGUtc2VydmVy",
        ),
    ],
)
def test_a_key_is_sent_and_its_echo_is_blanked(local, server, caplog, auth, where, sent):
    echo = f"{sent} {KEY}"
    server.pages = [[REFUND | {"description": echo}]]
    server.answers = [
        lambda its: reply(its, result=text(echo) | {"structuredContent": {KEY: 1}}),
        lambda its: reply(its, error={"code": 1, "message": echo}),
        lambda _: Answer(403, {"message": echo}),
    ]
    tools = Tools(local, server.config(**auth))

    shown = [tools.listed, tools.call()]
    for _ in range(2):
        with pytest.raises((MayBeDone, Refused), match="secret") as raised:
            tools.call()
        shown.append(raised.value)

    assert {call.headers[where] if where else call.path for call in server.calls} == {sent}
    shown = f"{shown} {ok(local.admin.get('/connections'))} {caplog.text}"
    assert "k3y" not in shown
    assert "bWU6" not in shown


def test_testing_says_what_is_wrong_with_the_address(local, receiver, closed_port):
    page = Answer(200, b"<html>", {"Content-Type": "text/html"})
    wrong_path = Answer(404), "answered 404. Check the address"
    for answer, said in [(page, "does not answer as an MCP server"), wrong_path]:
        receiver.answer = lambda _, answer=answer: answer
        made = local.connect("mcp", {"url": receiver.url}, said)
        assert said in ok(local.admin.post(f"/connections/{made['id']}/test"))["message"]
    made = local.connect("mcp", {"url": f"http://127.0.0.1:{closed_port}"}, "Closed")
    assert "Could not reach" in ok(local.admin.post(f"/connections/{made['id']}/test"))["message"]
