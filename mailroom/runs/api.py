from collections.abc import Callable
from urllib.parse import urlencode

from django.urls import URLPattern, path
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.models import Member
from accounts.openapi import creates, lists, reads, writes
from accounts.rest import MemberView
from accounts.roles import Permission
from mailroom.runs import agent_reports, model_summaries, prompts, selectors, sharing
from mailroom.runs.models import Run
from mailroom.runs.serializers import (
    RecordRunBody,
    RunEntrySerializer,
    RunInFullSerializer,
    RunPeopleBody,
    RunPrivacyBody,
    RunPromptBody,
    RunSerializer,
    StartRunBody,
    TranscriptQuery,
    in_full,
)
from wire.links import absolute
from wire.rest.fields import Body
from wire.rest.queries import PageQuery, paged


class RunsView(MemberView):
    @lists("List runs", RunSerializer, PageQuery, selectors.RunFilter, name="runs_list")
    def get(self, request: Request) -> Response:
        runs = selectors.RunFilter.apply(selectors.visible_to(self.member), request.query_params)
        filters = selectors.RunFilter.declared()
        return Response(paged(request, runs, RunSerializer, key="seq", filters=filters))

    @extend_schema(
        summary="Record a run",
        request=RecordRunBody,
        responses={200: RunSerializer, 201: RunSerializer},
    )
    def post(self, request: Request) -> Response:
        """It makes the run if its key is new (201), and otherwise updates it (200).

        What is left out stays as it is, and a call is recorded whole or not at all. `key` alone is
        a heartbeat, which takes a `starting` or `silent` run to `running`. Sayso notices silence
        within about 10 seconds. After a run has ended, its agent may still add entries or report
        another state.

        A run holds 10,000 entries, and 20,000,000 characters. Past that the answer is 413
        `run_full`, though a call without entries still works.

        The events are `run.started`, `run.state_changed`, and `run.recorded` for a change to the
        transcript, title or summary.
        """
        agent_reports.require_recorder(self.member)
        run, is_new = agent_reports.record(self.member, **RecordRunBody.read(self.body))
        return Response(RunSerializer.of(run), status=201 if is_new else 200)


class OneRunView(MemberView):
    def find(self, run_id: str) -> Run:
        return selectors.find_run(self.member, run_id)

    def answer(self, run: Run, status: int = 200) -> Response:
        return Response(in_full(run, self.member), status=status)


class StartView(OneRunView):
    @creates("Start a run", StartRunBody, RunInFullSerializer)
    def post(self, request: Request) -> Response:
        """The run is yours, and private. If you may not wake the agent, it is 403 `may_not_wake`.

        The agent is woken by a private message, with the prompt as its `body` and the run's key as
        its `run`. The run then follows that message. It is `running` once the message is taken or
        the webhook answers 2xx, and does not fall silent while the claim is renewed. It is `done`
        once the message is marked done, or is answered without being taken. It is `failed` if the
        message is declined or wakes nobody, or the watcher's command fails, until the agent takes
        it after all. It is `cancelled` if the message is withdrawn.

        A state that the agent records replaces this one, but only an ended state replaces
        `cancelled`. If the agent records no end, the run still ends with its message, except that a
        `waiting` run outlasts a message that is done.
        """
        self.member.require(Permission.DECIDE)
        return self.answer(self.call.once(self.start, self.find), 201)

    def start(self) -> Run:
        body = StartRunBody.read(self.body)
        return prompts.start(self.member, prompts.agent_called(body.pop("agent")), **body)


class RunView(OneRunView):
    @reads("Read a run", RunInFullSerializer)
    def get(self, request: Request, run_id: str) -> Response:
        return self.answer(self.find(run_id))

    @writes("Make a run private, or open it to the team", RunPrivacyBody, RunInFullSerializer)
    def patch(self, request: Request, run_id: str) -> Response:
        """Only its owner can. The event is `run.privacy_changed`.

        Agents do not get that event, nor `run.shared`, `run.unshared` or `run.taken_over`.
        """
        sharing.require_person(self.member)
        body = RunPrivacyBody.read(self.body)
        return self.answer(sharing.set_private(self.member, run_id, **body))


class TranscriptView(OneRunView):
    @lists("Read a run's transcript, oldest first", RunEntrySerializer, TranscriptQuery)
    def get(self, request: Request, run_id: str) -> Response:
        run, query = self.find(run_id), TranscriptQuery.read(request)
        last = query["after"] + query["limit"]
        entries = run.entries.filter(number__gt=query["after"], number__lte=last)
        following = absolute(f"{request.path}?{urlencode(query | {'after': last})}")
        results = map(RunEntrySerializer.of, entries.select_related("author").order_by("number"))
        return Response(
            {"results": list(results), "next": following if last < run.entry_count else None}
        )


class ContinueView(OneRunView):
    @writes("Continue a run", RunPromptBody, RunInFullSerializer, keyed=True)
    def post(self, request: Request, run_id: str) -> Response:
        """The agent's `continue_runs` must be on, and the run not `starting` or `running`.

        Its owner can continue it. If the agent began the run by itself and it is open to the team,
        so can anyone who may wake the agent. The event is `run.continued`.
        """
        self.member.require(Permission.DECIDE)
        return self.answer(self.call.once(lambda: self.send_prompt(run_id), self.find))

    def send_prompt(self, run_id: str) -> Run:
        return prompts.continue_run(self.member, run_id, **RunPromptBody.read(self.body))


class RetryView(OneRunView):
    @writes("Send a run's last prompt again", None, RunInFullSerializer, keyed=True)
    def post(self, request: Request, run_id: str) -> Response:
        """The run must be `failed`, `cancelled` or `silent`, or the answer is 409 `wrong_state`.

        The last prompt is withdrawn, and sent again under the same key. A run that no person has
        prompted is 409 `no_prompt`. Whoever could continue the run can retry it, whatever
        `continue_runs` says. The event is `run.retried`.
        """
        self.member.require(Permission.DECIDE)
        Body.read(self.body)
        return self.answer(self.call.once(lambda: prompts.retry(self.member, run_id), self.find))


class CancelView(OneRunView):
    @writes("Cancel a run", None, RunInFullSerializer)
    def post(self, request: Request, run_id: str) -> Response:
        """It withdraws the last prompt. What the agent has done or proposed stays.

        The run must not have ended, unless it failed while its prompt still waits. The people who
        may call this, and the refusals, are those of a retry.
        """
        self.member.require(Permission.DECIDE)
        Body.read(self.body)
        return self.answer(prompts.cancel(self.member, run_id))


class SummariseView(OneRunView):
    @writes("Ask the model for a summary", None, RunInFullSerializer)
    def post(self, request: Request, run_id: str) -> Response:
        """It answers at once, with the event `run.summary_requested`.

        A worker then sends the model the title, the first 10 and last 30 entries (600 characters of
        each), and the kind and status of the last 20 actions. The event `run.summarised` follows,
        and its `ok` says whether that worked. For a private run, only its owner can ask.
        """
        self.member.require(Permission.DECIDE)
        Body.read(self.body)
        return self.answer(model_summaries.request(self.member, run_id))


def for_people(
    name: str, service: Callable[[Member, str, list[Member]], Run], summary: str
) -> URLPattern:
    class PeopleView(OneRunView):
        @writes(summary, RunPeopleBody, RunInFullSerializer)
        def post(self, request: Request, run_id: str) -> Response:
            """Only its owner can. A share covers all that is added later.

            Unsharing also takes the run off a page that the person has open.
            """
            sharing.require_person(self.member)
            run, handles = self.find(run_id), RunPeopleBody.read(self.body)["people"]
            people = sharing.people_called(handles, "/people")
            return self.answer(service(self.member, run.id, people))

    return path(f"runs/<slug:run_id>/{name}", PeopleView.as_view())
