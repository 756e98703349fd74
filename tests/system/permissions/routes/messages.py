from mailroom.messages import notices
from tests.support.messages import configure, do, listed, send
from tests.support.programs import free_port
from tests.system.permissions.table import ADMINS, AGENTS, MEMBERS, PEOPLE, REVIEWERS, Route, api

SENDERS = REVIEWERS | AGENTS
ONLY_THE_AGENTS = {"admin": 403, "reviewer": 403, "viewer": 403}
TO_ONESELF = {"admin": 422, "their admin": 422}
NOT_PARTIES = {"reviewer": 404, "agent": 404}

# No worker runs here, so nothing is sent.
URL = f"http://127.0.0.1:{free_port()}"


def message(team):
    everyone = [each.row for each in (team.admin, team.reviewer, team.viewer, team.agent)]
    return notices.notify(None, everyone, "Hello").id


def taken(team):
    sent = send(team.admin, team.agent)
    do(team.agent, "take", sent)
    return sent["id"]


def sent(team):
    return send(team.agent, team.admin)["id"]


def item(team):
    """Between people, where a viewer may write too."""
    return send(team.admin, team.viewer)["id"]


def with_file(team):
    uploaded = team.agent.post("/files?name=a.txt", content=b"a").json()["id"]
    return send(team.agent, team.admin, attachments=[uploaded])["id"]


def file(team):
    return next(each["id"] for sent in listed(team.admin) for each in sent["attachments"])


def agent(team):
    scout = team.member("scout", "agent")
    configure(team.admin, scout, webhook_url=URL)
    return scout.handle


ROUTES = [
    api("GET", "/messages", MEMBERS),
    api("POST", "/messages", SENDERS, 201, {"type": "report", "subject": "Hello"}),
    api("POST", "/messages", MEMBERS, 201, {"to": ["ada"], "body": "Hi"}, otherwise=TO_ONESELF),
    api("POST", "/messages/check", MEMBERS),
    api("GET", "/messages/{message}", MEMBERS),
    api("GET", "/messages/{message}/thread", MEMBERS),
    api("GET", "/messages/{with_file}/attachments/{file}", MEMBERS),
    api("POST", "/messages/{message}/reply", SENDERS, 201, {"body": "Hello"}),
    api("POST", "/messages/{item}/reply", MEMBERS, 201, {"body": "Hi"}, otherwise=NOT_PARTIES),
    *(
        api("POST", f"/messages/{{message}}/{command}", MEMBERS)
        for command in ("take", "decline", "done", "read")
    ),
    api("POST", "/messages/{taken}/renew", MEMBERS, otherwise=ONLY_THE_AGENTS),
    api("POST", "/messages/{taken}/hand-back", MEMBERS, otherwise=ONLY_THE_AGENTS),
    api("POST", "/messages/{sent}/withdraw", MEMBERS, otherwise=ONLY_THE_AGENTS),
    api("GET", "/wakes", AGENTS),
    api("POST", "/wakes/test", AGENTS, 201),
    api("POST", "/wakes/{message}/filter", AGENTS, 409),
    api("POST", "/listening", AGENTS),
    api("GET", "/directory", MEMBERS),
    api("GET", "/directory/{agent}", MEMBERS, otherwise={"another agent": 200}),
    api(
        "PATCH",
        "/directory/{agent}",
        ADMINS,
        body={"purpose": "Scouts"},
        otherwise={"their agent": 404},
    ),
    api("POST", "/directory/{agent}/rotate-secret", ADMINS),
    Route("GET", "/mail", PEOPLE),
    Route("GET", "/mail/new", REVIEWERS),
    Route("POST", "/mail/new", REVIEWERS, 422, {"body": "To nobody"}),
    Route("GET", "/mail/{message}", PEOPLE),
    Route("POST", "/mail/{message}", REVIEWERS, 422, {"body": ""}),
    Route("POST", "/mail/{message}/done", PEOPLE, 204),
    Route("GET", "/mail/{with_file}/files/{file}", PEOPLE),
    Route("GET", "/directory", PEOPLE),
    Route("GET", "/directory/{agent}", PEOPLE),
    Route("GET", "/directory/{agent}/settings", ADMINS),
    Route("POST", "/directory/{agent}/settings", ADMINS, 302, {"wake_by": "off"}),
    Route("POST", "/directory/{agent}/rotate-secret", ADMINS),
]
