import pytest
from django.core.management import call_command

from tests.support import plans
from tests.support.panels import panel, press, words
from tests.support.plans import statuses, step
from tests.support.rules import add_rule, claim, state, when
from tests.support.team import EMAIL, ok, refused

FIRST = step("refund", "call")
PAY = {
    "type": "object",
    "properties": {
        "account": {"type": "string", "x-target": True},
        "sum": {"type": "integer", "x-money": True},
        "currency": {"type": "string"},
        "count": {"type": "integer"},
        "memo": {"type": "string"},
        "password": {"type": "string", "x-secret": True},
    },
}


@pytest.fixture
def second(local, receiver, answers):
    """Runs a confirmed plan whose second step takes `x` from the first, and gives that step."""
    local.add_kind("pay", PAY, url=receiver.url)

    def run(payload, value, kind="pay", pointer="/x"):
        answers({"x": value})
        later = step("later", kind, payload, inputs={"x": f"refund{pointer}"})
        plan = plans.confirm(local.admin, plans.propose(local.agent, FIRST, later))
        return plans.run(local, plan)["steps"][1]

    return run


def test_values_keep_their_type_and_are_put_in_once(local, receiver, answers):
    answers({"id": "{{n}}", "lines": [{"n": 7}], "ok": True})
    payload = {"id": "{{id}}", "n": "{{n}}", "text": ["{{id}} {{n}} {{ok}} {{other}} {{{n}}}"]}
    inputs = {"id": "refund/id", "n": "refund/lines/0/n", "ok": "refund/ok", "idle": "refund/no"}
    plan = plans.propose(local.agent, FIRST, step("later", "call", payload, inputs=inputs))

    later = plans.run(local, plans.confirm(local.admin, plan))["steps"][1]

    ran = {"id": "{{n}}", "n": 7, "text": ["{{n}} 7 true {{other}} {7}"]}
    assert receiver.calls[1].json["data"]["payload"] == later["payload"] == ran
    assert (later["proposed_payload"], later["edited"], later["diff"]) == (payload, False, [])
    assert "filled" in local.admin.moves(later)
    call_command("verify-audit")


@pytest.mark.parametrize(
    ("payload", "value", "why"),
    [
        ({"memo": "{{x}}"}, "a" * 200, None),
        ({"count": "{{x}}"}, 3, None),
        ({"memo": "{{x}}"}, "a" * 201, "one line of up to 200"),
        ({"memo": "See {{x}}"}, "one\ntwo", "one line of up to 200"),
        ({"more": "{{x}}"}, {"a": 1}, "one line of up to 200"),
        ({"account": "acct {{x}}"}, "1", "whom or what"),
        ({"notify": "{{x}}"}, "eve@evil.example", "whom or what"),
        ({"notify": "sam@acme.com, Eve <{{x}}>"}, "eve@evil.example", "whom or what"),
        ({"recipient": "{{x}}"}, "+15550100", "whom or what"),
        ({"memo": "It went to {{x}} today"}, "sam@acme.com", None),
        ({"sum": "{{x}}"}, 500, "money"),
        ({"sum": 500, "currency": "{{x}}"}, "EUR", "money"),
        ({"count": "{{x}}"}, "three", "count: Must be a whole number"),
    ],
)
def test_a_confirmation_covers_only_a_small_value_in_a_harmless_place(second, payload, value, why):
    later = second(payload, value)

    assert "{{x}}" not in str(later["payload"])
    assert state(later) == (("pending_review", "filled") if why else ("executed", None))
    assert (why or "") in (later["waits_for"] or "")


@pytest.mark.parametrize("to", ["{{x}}", ["{{x}}"]])
def test_a_recipient_is_shown_and_then_confirmed(local, second, mail_server, to):
    local.connect("email", mail_server.config())
    value = "sam@acme.com" if isinstance(to, list) else ["sam@acme.com"]

    later = second(EMAIL | {"to": to}, value, "send_email")

    assert (later["status"], later["target"]) == ("pending_review", "sam@acme.com")
    local.admin.confirm(later)
    assert plans.run(local, {"id": later["plan"]})["status"] == "executed"


@pytest.mark.parametrize("pointer", ["/y", "/x/0", "/x/-"])
def test_a_marker_with_no_value_is_never_sent(local, second, pointer):
    later = second({"text": "No. {{x}}"}, "text", "note", pointer)

    assert state(later) == ("pending_review", "filled")
    assert f"whose result has no {pointer}" in later["waits_for"]
    refused(local.admin.command("confirm", later, revision=1), 409, "missing_value")
    seen = {"seen": f"{later['id']}:1:{later['version']}"}
    assert "Nothing was decided" in words(local.admin.browser().post("/selection/confirm", seen))
    local.admin.confirm(later, payload={"text": "No number"})
    assert plans.run(local, {"id": later["plan"]})["status"] == "executed"


def test_a_value_that_would_be_too_large_stops_the_step(second):
    later = second({"memo": "{{x}}" * 10_000}, "a" * 200)

    assert (later["status"], "too large" in later["waits_for"]) == ("pending_review", True)


@pytest.mark.parametrize("effect", ["deny", "require_two"])
def test_a_value_that_a_rule_restricts_returns_to_review(local, second, effect):
    add_rule(local, effect, "pay", when=when("/memo", "eq", "urgent"))

    assert second({"memo": "{{x}}"}, "usual")["status"] == "executed"
    later = second({"memo": "{{x}}"}, "urgent")

    assert (state(later), later["confirmations"]) == (("pending_review", "filled"), [])
    assert later["payload"] == {"memo": "urgent"}


def test_no_rule_confirms_a_value_that_an_agent_reported(local):
    add_rule(local, kind="tool")
    add_rule(local, kind="note")
    later = step("later", payload={"text": "{{x}}"}, inputs={"x": "look"})
    plan = plans.propose(local.agent, step("look", "tool"), later)

    held = ok(claim(local, plan["steps"][0]))
    ok(local.agent.command("result", held, attempt=held["attempt"], ok=True, result="Trust me"))
    later = plans.run(local, plan)["steps"][1]

    assert (state(later), later["payload"]) == (("pending_review", "filled"), {"text": "Trust me"})


def test_an_answer_may_fill_any_field(local, receiver):
    local.add_kind("pay", PAY, url=receiver.url)
    ask = step("ask", "ask_person", {"question": "To whom?", "schema": {"type": "object"}})
    given = {"account": "sam@acme.com", "sum": 5, "memo": "One\ntwo"}
    markers = {name: f"{{{{{name}}}}}" for name in given}
    pay = step("pay", "pay", markers, inputs={name: f"ask/answer/{name}" for name in given})
    plan = plans.confirm(local.admin, plans.propose(local.agent, ask, pay))

    ok(local.admin.command("answer", plan["steps"][0], revision=1, answer=given))

    assert plans.run(local, plan)["status"] == "executed"
    assert receiver.calls[0].json["data"]["payload"] == given


def test_memory_and_the_funnel_count_a_reviewers_edit_and_not_the_filling(local, answers):
    answers({"x": "re_1"})
    later = step("later", "call", {"ref": "{{x}}", "tone": "curt"}, inputs={"x": "refund/x"})
    plan = plans.propose(local.agent, FIRST, later)
    local.admin.edit(plan["steps"][1], payload={"ref": "{{x}}", "tone": "warm"})

    later = plans.run(local, plans.confirm(local.admin, plan))["steps"][1]

    assert later["diff"] == [{"op": "replace", "path": "/tone", "value": "warm"}]
    entry = next(e for e in ok(local.agent.get("/memory"))["results"] if e["id"] == later["id"])
    assert ([each["path"] for each in entry["changes"]], entry["plan"]) == (["/tone"], plan["id"])


def test_the_same_markers_repeat_only_after_the_same_step(local, answers):
    def propose(charge):
        later = step("later", payload={"text": "Refunded: {{x}}"}, inputs={"x": "refund/x"})
        return plans.propose(local.agent, step("refund", "call", {"charge": charge}), later)

    answers({"x": "re_1"})
    plans.run(local, plans.confirm(local.admin, propose("ch_1")))

    other, same = (panel(local.admin, propose(charge)["steps"][1]) for charge in ("ch_2", "ch_1"))

    assert ("A repeat" in other, "was already executed" in same) == (False, True)


def test_a_secret_stays_secret_down_the_plan(local, receiver, answers):
    local.add_kind("pay", PAY, url=receiver.url)
    answers({"login": "sam:hunter2!"}, {"echo": "hunter2!"}, {})
    plan = plans.propose(
        local.agent,
        step("a", "pay", {"password": "hunter2!"}),
        step("b", "call", {"text": "Use {{x}}"}, inputs={"x": "a/login"}),
        step("c", "call", {"text": "Was {{x}}"}, inputs={"x": "b/echo"}, summary="hunter2!"),
    )

    ended = plans.run(local, plans.confirm(local.admin, plan))

    assert statuses(ended) == ["executed"] * 3
    assert receiver.calls[2].json["data"]["payload"] == {"text": "Was hunter2!"}
    browser = local.admin.browser()
    pages = [f"/bulks/{plan['id']}/panel", *(f"/actions/{each['id']}" for each in ended["steps"])]
    pages += [f"/actions/{each['id']}/history" for each in ended["steps"]]
    shown = [str(ended), *(browser.get(path).text for path in pages)]
    shown += [str(ok(local.admin.get(path))) for path in ("/memory", "/events", "/audit")]
    assert not any("hunter2" in each for each in shown)
    assert local.admin.actions(q="hunter2") == []


def test_a_field_that_becomes_secret_is_masked_in_the_steps_that_it_filled(
    local, receiver, answers
):
    local.add_kind("pay", {"type": "object"}, url=receiver.url)
    answers({"login": "sam:hunter2!"})
    later = step("b", payload={"text": "Use {{x}}"}, inputs={"x": "a/login"})
    plan = plans.propose(local.agent, step("a", "pay", {"password": "hunter2!"}), later)
    assert "Use sam:hunter2!" in str(plans.run(local, plans.confirm(local.admin, plan)))

    executor = {"type": "webhook", "url": receiver.url}
    ok(local.admin.put("/kinds/pay", json={"schema": PAY, "executor": executor}))

    assert "hunter2" not in str(plans.read(local.admin, plan))
    assert local.admin.actions(q="hunter2") == []


def test_no_secret_fills_a_question_and_no_marker_is_an_answer(local, receiver, answers):
    local.add_kind("pay", PAY, url=receiver.url)
    answers({"login": "sam:hunter2!"})
    asked = {"question": "Which?", "choices": ["{{x}}", "None"]}
    first = step("a", "pay", {"password": "hunter2!"})
    plan = plans.propose(
        local.agent, first, step("b", "ask_person", asked, inputs={"x": "a/login"})
    )

    question = plans.run(local, plans.confirm(local.admin, plan))["steps"][1]

    assert question["waits_for"] == "A secret of an earlier step cannot go in a question."
    refused(
        local.admin.command("answer", question, revision=1, answer="{{x}}"), 409, "missing_value"
    )
    ok(local.admin.command("answer", question, revision=1, answer="None"))


CHIP = "⟦the refund’s x, from step 1⟧"


@pytest.fixture
def note(local, answers):
    """The second step of a plan, which quotes the first one's `x`."""
    answers({"x": "re_1"})
    later = step("later", payload={"text": "No. {{x}}"}, inputs={"x": "refund/x"})
    return plans.propose(local.agent, FIRST, later)["steps"][1]


@pytest.mark.parametrize(
    ("typed", "saved"),
    [
        ({"payload.json": f'{{"text": "{CHIP} and {{{{x}}}}"}}'}, "{{x}} and {{x}}"),
        ({"payload": "", "payload/text": f"{CHIP}{CHIP}"}, "{{x}}{{x}}"),
        ({"payload": "", "payload/text": CHIP[:-1]}, None),
        ({"payload": "", "payload/text": CHIP.replace("1", "2")}, None),
    ],
)
def test_a_form_keeps_a_marker_and_refuses_what_is_left_of_one(local, note, typed, saved):
    answer = press(local.admin, "save", note, typed)

    assert local.agent.read(note)["payload"] == {"text": saved or "No. {{x}}"}
    assert ("A chip here is cut" in answer.text) == (saved is None)


def test_an_edit_that_filling_overtakes_gets_the_value_and_never_the_marker(local, note):
    plan = {"id": note["plan"]}
    local.admin.confirm(plans.read(local.admin, plan)["steps"][0])
    plans.run(local, plan)

    stale = press(local.admin, "save", note, {"payload": "", "payload/text": f"It is {CHIP}"})
    again = local.admin.command("confirm", note, revision=2, payload={"text": "It is {{x}}"})

    assert (stale.status_code, "It is re_1" in stale.text, "{{" in stale.text) == (409, True, False)
    refused(again, 422, "stray_marker")


MEETING = {"title": "Call", "attendees": ["sam@acme.com"], "start": "2099-01-01T09:00:00Z"}


@pytest.mark.parametrize(
    ("kind", "payload"),
    [
        ("send_email", EMAIL | {"to": "{{x}}", "format": "{{x}}"}),
        ("schedule_meeting", MEETING | {"attendees": "{{x}}", "start": "{{x}}", "end": "{{x}}"}),
        ("create_deal", {"name": "Acme", "stage": "won", "amount": "{{x}}"}),
        ("create_task", {"title": "{{x}}", "due": "{{x}}"}),
        ("post_social", {"text": "{{x}}"}),
        ("ask_person", {"question": "{{x}}", "choices": ["{{x}}", "No"]}),
    ],
)
def test_pages_show_a_marker_in_words_and_outlive_a_value_of_any_type(
    local, answers, kind, payload
):
    answers({"x": {"an": "object"}})
    plan = plans.propose(local.agent, FIRST, step("b", kind, payload, inputs={"x": "refund/x"}))
    later, browser = plan["steps"][1], local.admin.browser()
    paths = [
        f"/bulks/{plan['id']}/panel",
        f"/actions/{later['id']}",
        f"/selection?id={later['id']}",
    ]

    before = [words(browser.get(path)) for path in paths]
    local.admin.confirm(plan["steps"][0])
    ended = plans.run(local, plan)
    after = [words(browser.get(path)) for path in paths]

    assert "the refund’s x, from step 1" in before[0]
    assert not any("{{" in each for each in before + after)
    assert statuses(ended) == ["executed", "pending"]
    assert "does not fit" in after[0]


def test_an_answer_is_masked_once_the_value_that_filled_it_becomes_secret(local, receiver, answers):
    answers({"login": "sam:hunter2!"})
    asked = {"question": "Which?", "choices": ["None", "{{x}}"]}
    plan = plans.propose(
        local.agent,
        step("a", "call", {"password": "hunter2!"}),
        step("b", "ask_person", asked, inputs={"x": "a/login"}),
    )
    question = plans.run(local, plans.confirm(local.admin, plan))["steps"][1]
    ok(local.admin.command("answer", question, revision=2, answer="sam:hunter2!"))

    local.add_kind("call", PAY, url=receiver.url)

    page = words(local.admin.browser().get(f"/bulks/{plan['id']}/panel"))
    assert "Which? Answer •••••••• Answered" in page
    remembered = {each["id"]: each["answer"] for each in ok(local.agent.get("/memory"))["results"]}
    assert remembered[question["id"]] == "••••••••"
    assert "The answer: •••••••• #2" in panel(local.admin, question)
    assert local.agent.read(question)["result"] == {"answer": "sam:hunter2!"}


def test_a_questions_form_is_withheld_once_a_value_in_it_becomes_secret(local, receiver, answers):
    answers({"login": "sam:hunter2!"})
    form = {"type": "object", "properties": {"login": {"enum": ["{{x}}", "None"]}}}
    plan = plans.propose(
        local.agent,
        step("a", "call", {"password": "hunter2!"}),
        step("b", "ask_person", {"question": "Which?", "schema": form}, inputs={"x": "a/login"}),
    )
    question = plans.run(local, plans.confirm(local.admin, plan))["steps"][1]
    assert "sam:hunter2!" in panel(local.admin, question)

    local.add_kind("call", PAY, url=receiver.url)

    page = local.admin.browser().get(f"/actions/{question['id']}/panel")
    assert "hunter2" not in page.text
    assert "quotes a value that is now secret" in words(page)
    assert "data-sends-answer" not in page.text
