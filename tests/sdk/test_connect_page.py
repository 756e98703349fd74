"""The frameworks' snippets run in test_frameworks.py, and the others beside their commands."""

import re
import shlex
import subprocess
import tomllib

from playwright.sync_api import expect

from tests.support.agents import in_background, proposals
from tests.support.browser import press
from tests.support.in_process import LocalTeam
from tests.support.programs import need
from tests.support.snippets import snippets_for, snippets_on
from tests.support.stack import CHECKOUT, clean_environment


def test_it_turns_green_on_that_agents_first_proposal(team, browse):
    need("curl", "curl")
    team.agent.propose()
    page = browse(team.admin)
    page.goto(f"{team.url}/settings/agents")
    page.get_by_role("link", name="Connect an agent").click()
    page.get_by_label("Handle").fill("Billing Bot")
    press(page, "Make its token")
    status, token = page.locator("#first-proposal"), page.locator(".secret code").inner_text()
    expect(status).to_contain_text("Waiting for the first proposal from billing-bot")

    curl = page.locator("#way-curl code").text_content()
    subprocess.run(["sh", "-c", curl], env=clean_environment(no_proxy="127.0.0.1"), check=True)

    expect(status.locator(".success")).to_contain_text("Connected.")
    expect(page.locator(".secret code")).to_have_text(token)
    [action] = team.admin.actions(agent="billing-bot")
    expect(status.get_by_role("link")).to_have_attribute("href", f"/actions/{action['id']}")


def test_each_way_has_the_address_and_the_token_once(db, settings):
    team = LocalTeam()
    admin, settings.SAYSO_URL = team.admin.browser(), "https://sayso.example.com"
    extras = tomllib.loads((CHECKOUT / "sdk/pyproject.toml").read_text())["project"]

    page = admin.post(f"/settings/agents/{team.agent.row.id}/tokens").text
    [token] = set(re.findall(r"sayso_[0-9a-f]{64}", page))
    ways = {name: "\n".join(blocks) for name, blocks in snippets_on(page).items()}

    assert len(ways) == 14
    for code in ways.values():
        assert token in code
        assert "https://sayso.example.com" in code
        assert set(re.findall(r"sdk\[(.+)]", code)) <= extras["optional-dependencies"].keys()
    later = admin.get(f"/settings/agents/{team.agent.row.id}/connect").text
    assert token not in later
    assert "YOUR_TOKEN" in snippets_on(later)["curl"][0]
    assert admin.get(f"/settings/agents/{team.admin.row.id}/connect").status_code == 404
    assert admin.post("/settings/agents/connect", {"handle": "!"}).status_code == 422


def test_the_python_snippets_run(team, monkeypatch, capsys):
    for name, printed in [("sdk", "executed\n"), ("decorator", "Refunded 40 to Acme.\n")]:
        setup, code = snippets_for(team)[name]
        for line in setup.splitlines()[1:]:
            monkeypatch.setenv(*shlex.split(line)[1].split("="))

        running = in_background(exec, code, {})
        team.admin.confirm(*proposals(team))
        running.result(60)

        assert capsys.readouterr().out == printed
