"""One campaign, from starting Sayso to the verdict."""

import time
from collections import Counter
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from pathlib import Path

from benchmarks.campaign import plan
from benchmarks.campaign.callbacks import Flow, judge_callbacks
from benchmarks.campaign.client import PATIENCE
from benchmarks.campaign.driver import Driver
from benchmarks.campaign.judge import Breach, Violation, judge
from benchmarks.campaign.memory import Memory
from benchmarks.campaign.receiver import Receiver
from benchmarks.campaign.records import Call, name_in
from benchmarks.campaign.saboteur import Saboteur, Strike
from benchmarks.campaign.victims import DurablePostgres, victims_in
from tests.support.databases import Postgres
from tests.support.sayso_server import CHECKOUT
from tests.support.stack import Stack

_LEASE = _SEND_TIMEOUT = 4
_TICK = 0.05
_LATE_RESULTS = 2  # Seconds for a thawed worker to say what it knows.


@dataclass(frozen=True)
class Options:
    actions: int
    mode: str
    seed: int
    faults: int | None = None
    broken_claim: bool = False
    scaled: bool = True  # Two workers and two web processes, or else one of each.


@dataclass(frozen=True)
class Result:
    options: Options
    seconds: float
    violations: list[Violation]
    statuses: dict[str, str]
    in_bulks: int
    in_plans: int
    steps: Counter[str]
    mishaps: Counter[str]
    calls: list[Call]
    callbacks: int
    strikes: list[Strike]
    memory: dict[int, float]


def run(options: Options, folder: Path) -> Result:
    """Sayso's logs, and the embedded database, are left in `folder`."""
    embedded = options.mode == "embedded"
    proposals = plan.proposals(options.seed, options.actions)
    faults = plan.faults(options.seed, options.actions, options.mode, options.faults)
    with ExitStack() as opened:
        receiver = opened.enter_context(closing(Receiver(_SEND_TIMEOUT)))
        flow = opened.enter_context(closing(Flow()))
        postgres = None if embedded else opened.enter_context(closing(DurablePostgres()))
        stack = opened.enter_context(closing(_start(folder, postgres, options)))
        if options.broken_claim:
            _break_claims(stack)
        elif postgres:  # Beside those in the web processes, to show that several are safe.
            stack.beat = stack.add("beat").wait_until_ready()
        victims = victims_in(stack, postgres)
        driver = opened.enter_context(closing(Driver(stack, receiver.url, flow.url, proposals)))
        saboteur = opened.enter_context(closing(Saboteur(faults, victims, receiver, _LEASE)))
        memory = Memory(victims["process"][0]) if embedded else None

        started = time.monotonic()
        while not (driver.finished and saboteur.finished):
            driver.advance(saboteur.limit)
            if driver.violations:
                saboteur.stand_down()
            saboteur.advance(driver.begun, calls_to_come=not driver.finished)
            if memory:
                memory.sample(driver.begun)
            time.sleep(_TICK)
        seconds = time.monotonic() - started

        time.sleep(_LATE_RESULTS)
        untold = _await_callbacks(driver, flow)
        statuses, audit = driver.statuses(), verify_audit(stack)
    entries = [entry for story in driver.stories for entry in story.entries]
    ids = {name_in(entry.payload): entry.id for entry in entries}
    calls = [
        replace(call, action_id=call.action_id or ids.get(name_in(call.payload), "unknown"))
        for call in receiver.calls
    ]
    verdict = judge(entries, calls, statuses)
    return Result(
        options=options,
        seconds=seconds,
        violations=[*verdict, *untold, *audit, *driver.violations, *saboteur.violations],
        statuses=statuses,
        in_bulks=sum(each.size for each in proposals if each.size > 1 and not each.is_plan),
        in_plans=sum(each.size for each in proposals if each.is_plan),
        steps=Counter(step for story in driver.stories for step in story.steps),
        mishaps=driver.client.mishaps,
        calls=calls,
        callbacks=len(flow.taken),
        strikes=saboteur.strikes,
        memory=memory.by_fifths() if memory else {},
    )


def _await_callbacks(driver: Driver, flow: Flow) -> list[Violation]:
    """Some are still waiting for a retry, or for a dead worker's lease to end."""
    asking = [story for story in driver.stories if story.callback_url]
    proposed = [[entry.id for entry in story.entries] for story in asking]
    while found := list(judge_callbacks(proposed, taken := flow.taken.copy(), driver.statuses())):
        deadline = time.monotonic() + PATIENCE
        while len(flow.taken) == len(taken):
            if time.monotonic() > deadline:
                return found
            time.sleep(1)
    return []


def verify_audit(stack: Stack) -> list[Violation]:
    checked = stack.run("verify-audit")
    said = (checked.stdout + checked.stderr).strip()
    return [Violation(Breach.AUDIT, "verify-audit", said)] if checked.returncode else []


def _start(folder: Path, postgres: Postgres | None, options: Options) -> Stack:
    return Stack(
        folder,
        postgres,
        scaled=options.scaled,
        separate_beat=options.broken_claim,
        SAYSO_LEASE=f"{_LEASE}s",
        SAYSO_SEND_TIMEOUT=f"{_SEND_TIMEOUT}s",
        SAYSO_WORKER_THREADS="8",
        SAYSO_LOG_LEVEL="warning",
    )


def _break_claims(stack: Stack) -> None:
    """Beat is what ends a lease, so it alone is started again with the fault."""
    stack.beat.kill()
    stack.beat.command[1:2] = ["-m", "benchmarks.campaign.broken_claim"]  # For manage.py.
    stack.beat.options["cwd"] = CHECKOUT
    stack.beat.start()
