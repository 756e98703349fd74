"""What the seed decides: the proposals, and the faults that come between them."""

from dataclasses import dataclass
from itertools import cycle, islice, product
from random import Random

from benchmarks.campaign.records import KINDS, REPEATABLE

UNDO_WINDOWS = ("0s", "1s")  # A tenant for each.
TARGETS = {"server": ("worker", "web", "Beat", "Redis", "PostgreSQL"), "embedded": ("process",)}
KILL, FREEZE = "kill", "freeze"

_PROPOSALS_PER_PLAN, _STEPS = 8, 3
_PROPOSALS_PER_CALLBACK = 3
_ACTIONS_PER_FAULT = {"server": 200, "embedded": 300}


@dataclass(frozen=True)
class Proposal:
    name: str  # Its idempotency key, and the seed of all that is done with it.
    tenant: int
    kind: str
    size: int  # More than one is a bulk, or a plan.
    is_plan: bool  # Its first step is of `kind`.
    calls_back: bool


@dataclass(frozen=True)
class Fault:
    after: int  # It is due once this many actions have been begun.
    target: str
    blow: str
    outlasts_lease: bool  # Of a freeze.
    aim: str | None  # It waits for a call of this kind. Otherwise it falls where it falls.


def proposals(seed: int, actions: int) -> list[Proposal]:
    random, planned = Random(f"{seed} proposals"), list[Proposal]()
    largest = max(2, min(20, actions // 20))
    kinds = cycle(KINDS)  # In turn, so that a short run has them all.
    while actions:
        size = min(actions, random.randint(2, largest) if random.random() < 0.12 else 1)
        if is_plan := len(planned) % _PROPOSALS_PER_PLAN == 3 and actions >= _STEPS:
            size = _STEPS
        tenant, kind = random.randrange(len(UNDO_WINDOWS)), next(kinds)
        calls_back = len(planned) % _PROPOSALS_PER_CALLBACK == 0
        planned.append(Proposal(f"{seed}-{len(planned)}", tenant, kind, size, is_plan, calls_back))
        actions -= size
    return planned


def faults(seed: int, actions: int, mode: str, count: int | None = None) -> list[Fault]:
    """Every blow to every target first, and then more, with the workers drawing most."""
    random = Random(f"{seed} faults")
    each_once = list(product(TARGETS[mode], [KILL, FREEZE]))
    if count is None:
        count = max(len(each_once), actions // _ACTIONS_PER_FAULT[mode])
    random.shuffle(each_once)
    weights = [3 if target == "worker" else 1 for target, _ in each_once]
    drawn = (each_once + random.choices(each_once, weights, k=count))[:count]
    never_repeated = cycle(kind for kind in KINDS if kind not in REPEATABLE)
    aims = [*islice(never_repeated, len(each_once)), *random.choices([*KINDS, None], k=count)]
    planned = []
    for number, (target, blow) in enumerate(drawn):
        share = 0.9 * (number + random.random()) / count
        if mode == "embedded" and blow == KILL:
            share /= 2  # One process then lives through the rest, where a leak would show.
        outlasts_lease = random.random() < 0.5
        planned.append(Fault(int(share * actions), target, blow, outlasts_lease, aims[number]))
    return sorted(planned, key=lambda fault: fault.after)
