"""Shortens the lists of premises in a finished proof."""

import anyio

from swarm.board import Board
from swarm.plan import Node, Route
from swarm.script import Scripts
from swarm.tactic import premise_name

SLACK_HEARTBEATS = 300  # a shorter list may make a step this much slower, beyond twice its time


async def polish(board: Board, nodes: list[Node]) -> None:
    """Safe to cancel: each route is valid after each change. Lemmas that are no longer cited get no work."""
    limiter = anyio.CapacityLimiter(board.run.settings.worker_count)
    done: set[Route] = set()

    async def visit(route: Route) -> None:
        async with limiter:
            await _shorten(board, route)
        for lemma in route.lemmas:
            start(lemma)

    def start(node: Node) -> None:
        for route in Scripts().routes(node):
            if route not in done:
                done.add(route)
                tasks.start_soon(visit, route)

    async with anyio.create_task_group() as tasks:
        for node in nodes:
            start(node)


async def _shorten(board: Board, route: Route) -> None:
    expected = [(case.goal.text, case.goal.names, case.goal.tag) for case in route.cases]
    heartbeats = 2 * route.heartbeats + SLACK_HEARTBEATS
    # The farthest definitions come last and are the least likely to be needed.
    for premise in reversed(route.tactic.premises if not route.gaps else []):
        tactic = route.tactic.without([premise])
        attempt = await board.try_out(route.parent.goal, tactic, route.lemmas, heartbeats, closes=not expected)
        is_same = [(goal.text, goal.names, goal.tag) for goal in attempt.goals] == expected
        if attempt.succeeded and is_same and (route.leans or route.is_unfounded or not attempt.leans):
            route.tactic = tactic
            names = {*attempt.cited, *attempt.used, *map(premise_name, tactic.premises)}
            route.lemmas = [lemma for lemma in route.lemmas if lemma.name in names]
