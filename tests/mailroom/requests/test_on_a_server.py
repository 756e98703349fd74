from functools import partial

import pytest
from playwright.sync_api import expect

from tests.support.at_once import at_once
from tests.support.browser import press
from tests.support.items import ask, move, steps, taken
from tests.support.live import Socket
from tests.support.messages import do, listed, read


@pytest.mark.both_modes
def test_twenty_simultaneous_takes_have_one_winner(team):
    people = [team.member(f"p{number}", "reviewer") for number in range(20)]
    request = ask(team.admin, *people)

    answers = at_once([partial(do, each, "take", request) for each in people])

    assert sorted(each.status_code for each in answers) == [200] + [409] * 19
    winner = read(team.admin, request)["assignee"]
    assert {each.json()["assignee"] for each in answers} == {winner}
    assert steps(team.admin, request)[1:] == [(winner, "taken")]

    [assignee] = [each for each in people if each.handle == winner]
    start = partial(move, assignee, "start", request, 201, agent=team.agent.handle)
    assert len({run["id"] for run in at_once([start] * 4)}) == len(listed(team.agent)) == 1


def test_an_agents_socket_carries_none_of_it(team, closes):
    socket = closes(Socket(team.url, token=team.agent.token, after="c0-"))
    taken(team.admin, team.reviewer)

    heard = socket.through("action.proposed", team.agent.propose())

    assert not [each for each in heard if each["type"].startswith("item.")]


def test_three_people_take_a_request_from_sending_to_done(team, browse):
    agent, other = team.agent, team.member("tom", "reviewer")
    ada, rita, tom = browse(team.admin), browse(team.reviewer), browse(other)

    ada.get_by_role("link", name="ada", exact=True).click()
    ada.get_by_role("link", name="Ask a teammate").click()
    ada.get_by_label("rita").check()
    ada.get_by_label("tom").check()
    ada.get_by_label("Subject").fill("Fix the totals")
    ada.get_by_text("Add a recipe").click()
    ada.get_by_label("Prompt").fill("Round each line once.")
    press(ada, "Send")

    expect(rita.locator(".toast")).to_contain_text("ada sent you a request")
    expect(rita.locator("#count-requests")).to_have_text("1")
    tom.get_by_role("link", name="Requests").click()
    expect(tom.get_by_role("region", name="Waiting")).to_contain_text("Fix the totals")
    rita.get_by_role("link", name="Requests").click()
    rita.get_by_role("link", name="Fix the totals").click()
    press(rita, "Take")
    expect(tom.get_by_role("region", name="The rest")).to_contain_text("Taken by rita")
    expect(tom.locator("#count-requests")).to_have_text("")

    rita.get_by_role("link", name="Start a run").click()
    expect(rita.get_by_label("Prompt")).to_have_value("Round each line once.")
    press(rita, "Start the run")
    expect(rita.get_by_role("main")).to_contain_text("Started from ada’s request")
    assert [each["body"] for each in listed(agent)] == ["Round each line once."]
    expect(ada.get_by_role("main")).to_contain_text("A run that is not available to you")

    rita.goto(ada.url)
    rita.get_by_label("Pull request").fill("https://git.example/shop/pull/7")
    rita.get_by_label("Final branch").fill("fix/totals")
    press(rita, "Mark done")
    expect(ada.get_by_role("link", name="https://git.example/shop/pull/7")).to_be_visible()
    expect(ada.get_by_role("list", name="Steps")).to_contain_text("rita marked it done")
    expect(tom.get_by_role("main")).to_contain_text("Done by rita")
