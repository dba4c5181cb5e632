"""Shortens a finished proof: joins repeated steps, and drops the premises that it does not need."""

from collections.abc import Sequence

import anyio

from swarm.board import Board
from swarm.plan import Node, Route
from swarm.script import Scripts
from swarm.tactic import CHAIN, premise_name

SLACK_HEARTBEATS = 300  # a shorter list may make a step this much slower, beyond twice its time
QUICK_HEARTBEATS = 150


async def polish(board: Board, nodes: list[Node]) -> None:
    """Safe to cancel: each route is valid after each change."""
    limiter = anyio.CapacityLimiter(board.run.settings.worker_count)
    scripts = Scripts()
    done: set[Route] = set()

    async def visit(route: Route) -> None:
        async with limiter:
            await _join(board, route)
            for child in (*route.subgoals, *route.lemmas):
                start(child)
            await _shorten(board, route)

    def start(node: Node) -> None:
        if (route := scripts.route(node)) and route not in done:
            done.add(route)
            tasks.start_soon(visit, route)

    async with anyio.create_task_group() as tasks:
        for node in nodes:
            start(node)


async def _join(board: Board, route: Route) -> None:
    """`simp_all [f]` and then a closing `simp_all [g]` is usually just `simp_all [f, g]`."""
    if route is not route.parent.proof or len(route.cases) != 1 or route.gaps:
        return
    last = route.cases[0].node.proof
    if last and not (last.subgoals or last.leans) and (tactic := route.tactic.joined(last.tactic)):
        lemmas = list(dict.fromkeys([*route.lemmas, *last.lemmas]))
        heartbeats = 2 * (route.heartbeats + last.heartbeats) + SLACK_HEARTBEATS
        attempt = await board.try_out(route.parent.goal, tactic, lemmas, heartbeats, closes=True)
        if attempt.outcome == "closed" and not attempt.leans:
            route.tactic, route.cases, route.lemmas, route.heartbeats = tactic, [], lemmas, attempt.heartbeats
            route.idle = attempt.idle


async def _shorten(board: Board, route: Route) -> None:
    """Without the premises that went unused; and in a quick step, also without any other that it can spare."""
    if route.gaps:
        return
    expected = [(case.goal.text, case.goal.names, case.goal.tag) for case in route.cases]
    heartbeats = 2 * route.heartbeats + SLACK_HEARTBEATS

    async def drop(batch: Sequence[str]) -> None:
        tactic = route.tactic.without(batch)
        attempt = await board.try_out(route.parent.goal, tactic, route.lemmas, heartbeats, closes=not expected)
        is_same = [(goal.text, goal.names, goal.tag) for goal in attempt.goals] == expected
        if attempt.succeeded and is_same and (route.leans or route.is_unfounded or not attempt.leans):
            route.tactic, route.idle = tactic, attempt.idle
            names = {*attempt.cited, *attempt.used, *map(premise_name, tactic.premises)}
            route.lemmas = [lemma for lemma in route.lemmas if lemma.name in names]
        elif len(batch) > 1:
            await drop(batch[len(batch) // 2 :])
            await drop(batch[: len(batch) // 2])

    tried = [premise for premise in (*route.tactic.premises, CHAIN) if premise in route.idle]
    if tried:
        await drop(tried)
    for premise in reversed(route.tactic.premises):
        if (
            premise not in tried
            and premise in route.tactic.premises
            and (route.heartbeats <= QUICK_HEARTBEATS or premise in route.idle)
        ):
            await drop([premise])
