"""`/mcp` and its tools, one request at a time."""

import json
from decimal import Decimal

from sayso import wording
from sayso.records import Action
from tests.support.in_process import new_browser
from tests.support.mcp_clients import call_tool, rpc
from tests.support.team import EMAIL, ok

CURRENT = "2026-07-28"
META = {
    "io.modelcontextprotocol/protocolVersion": CURRENT,
    "io.modelcontextprotocol/clientCapabilities": {},
}


def post(agent, body):
    headers = {"Authorization": f"Bearer {agent.token}"}
    return new_browser().post("/mcp", body, "application/json", headers=headers)


def words(result):
    return result["content"][0]["text"]


def test_a_message_that_is_not_a_request_says_why(local):
    for body, status, code in [
        ("{", 400, -32700),
        ('{"jsonrpc": "2.0", "id": 1, "method": "ping", "method": "x"}', 400, -32700),
        ('[{"jsonrpc": "2.0", "id": 1, "method": "ping"}]', 400, -32600),
        ('{"jsonrpc": "2.0", "id": null, "method": "ping"}', 400, -32600),
        ('{"jsonrpc": "2.0", "id": 1, "method": "prompts/list"}', 200, -32601),
        ('{"jsonrpc": "2.0", "id": 1, "method": "tools/call"}', 200, -32602),
    ]:
        answer = post(local.agent, body)
        assert (answer.status_code, answer.json()["error"]["code"]) == (status, code), body
    notification = '{"jsonrpc": "2.0", "method": "notifications/initialized"}'
    assert post(local.agent, notification).status_code == 202
    for query, cause in [("toolsets=mial", "no toolset 'mial'"), ("wait=nan", "`wait`")]:
        assert cause in rpc(local.agent, "ping", query).json()["error"]["message"]
    assert rpc(local.agent, "ping", headers={"Origin": "https://a.example"}).status_code == 403


def test_the_current_protocol_needs_its_headers_to_match(local):
    headers = {"MCP-Protocol-Version": CURRENT, "Mcp-Method": "tools/call", "Mcp-Name": "recall"}
    later = {"io.modelcontextprotocol/protocolVersion": "2099-01-01"}

    def answer(headers, meta=META):
        return rpc(local.agent, "tools/call", "", headers, name="recall", _meta=meta).json()

    assert answer(headers)["result"]["resultType"] == "complete"
    assert answer(headers | {"Mcp-Name": "check"})["error"]["code"] == -32020
    assert answer(headers, {})["error"]["code"] == -32602
    unsupported = answer(headers | {"MCP-Protocol-Version": "2099-01-01"}, META | later)
    assert unsupported["error"]["data"]["supported"] == [CURRENT]


def test_a_number_keeps_every_digit(local):
    local.add_kind("pay", {"type": "object", "properties": {"amount": {"type": "number"}}})
    call = {"name": "pay", "arguments": {"amount": "AMOUNT"}}
    request = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call})

    made = post(local.agent, request.replace('"AMOUNT"', "0.10000000000000000001")).json()

    stored = local.admin.get(f"/actions/{made['result']['structuredContent']['id']}")
    assert stored.json(parse_float=Decimal)["payload"] == {
        "amount": Decimal("0.10000000000000000001")
    }


def test_a_repeat_with_the_same_key_proposes_once_and_passes_no_call(local):
    headers = {"Idempotency-Key": "one", "Sayso-Repeat": "true"}
    for _ in range(2):
        rpc(local.agent, "tools/call", "", headers, name="note", arguments={"text": "Once"})
    passed = rpc(local.agent, "tools/call", "", headers, name="call", arguments={"kind": "note"})

    assert len(local.admin.actions()) == 1
    assert "may have run" in words(passed.json()["result"])


def test_a_file_goes_with_a_proposal_and_with_a_message(local):
    agent, coder = local.agent, local.member("coder", "agent")
    table = call_tool(agent, "upload_file", name="q3.csv", text="é,1\n")["structuredContent"]
    image = call_tool(agent, "upload_file", name="a.png", base64="data:image/png;base64,/wD\n+")
    ids = [table["id"], image["structuredContent"]["id"]]

    action = call_tool(agent, "send_email", **EMAIL, attachments=ids)["structuredContent"]
    call_tool(agent, "mailbox_send", "toolsets=mailbox", to=["coder"], body="Q3", attachments=ids)

    assert local.admin.read(action)["payload"]["attachments"] == ids
    [message] = ok(coder.get("/messages"))["results"]
    assert [(each["name"], each["size"]) for each in message["attachments"]] == [
        ("q3.csv", 5),
        ("a.png", 3),
    ]
    for given, cause in [({}, "one of"), ({"base64": "é"}, "not base64"), ({"text": ""}, "empty")]:
        assert cause in words(call_tool(agent, "upload_file", name="a.txt", **given))


def test_an_id_cannot_name_another_route_or_another_agents_action(local):
    mine, other = local.agent.propose(), local.member("coder", "agent")

    assert call_tool(other, "check", id=mine["id"])["isError"]
    for given in (f"{mine['id']}/history", "", ".."):
        assert call_tool(local.agent, "check", id=given)["isError"]
    assert "isError" not in call_tool(local.agent, "check", id=f" {mine['id']}\n")


def test_an_outcome_is_told_in_the_sdks_words_and_without_a_secret(local):
    long = " ".join(f"word{n}" for n in range(100))
    fields = {"text": {"type": "string"}, "password": {"type": "string", "writeOnly": True}}
    local.add_kind("login", {"type": "object", "properties": fields})
    pending, discarded, withdrawn, edited = (
        local.agent.propose("login", {"text": long, "password": "first-secret"}) for _ in range(4)
    )
    ok(local.admin.command("discard", discarded, reason="No."))
    ok(local.agent.command("withdraw", withdrawn))
    change = {"text": long.replace("word50", "other"), "password": "second-secret"}
    local.admin.confirm(edited, payload=change)

    for action in (pending, discarded, withdrawn):
        usual = wording.ending(Action.of(local.agent.read(action)))
        assert usual in words(call_tool(local.agent, "check", id=action["id"]))
    told = words(call_tool(local.agent, "check", id=edited["id"]))
    assert "word49 other word51" in told
    assert ("password" in told, "-secret" in told, "word10 " in told) == (True, False, False)


def test_a_refusal_names_every_missing_field(local):
    refusal = words(call_tool(local.agent, "send_email"))

    assert [refusal.count(f"/payload/{name}:") for name in ("to", "subject", "body")] == [1, 1, 1]


def test_the_tools_that_an_adapter_reviews_are_not_offered_again(local):
    for name in (f"{local.agent.handle}.Bash", "refund"):
        kind = {"schema": {"type": "object"}, "executor": {"type": "agent"}}
        ok(local.agent.put(f"/kinds/{name}", json=kind), 201)

    names = [each["name"] for each in rpc(local.agent, "tools/list").json()["result"]["tools"]]

    assert "refund" in names
    assert not [each for each in names if "Bash" in each]
