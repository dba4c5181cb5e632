"""Turns the events of a search into the moves that a teacher learns from."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Literal

from adapters.tasks import Detour, Move
from lemma_store import events

ON_LEMMA = "lemma"  # a trait of the moves made on a helper lemma itself
_OUTCOMES: dict[str, Literal["failed", "cut off", "advanced", "finished"]] = {
    "closed": "finished",
    "split": "advanced",
    "failed": "failed",
    "timeout": "cut off",
    "lost": "failed",
}


def moves_of(record: Sequence[events.Event], roots: Iterable[int]) -> list[Move]:
    """The proofs of the roots, each move before those that continue it; then all other attempts, grouped."""
    lemmas = {event.node for event in record if isinstance(event, events.NodeAdded) and event.kind == "lemma"}
    attempts = [event for event in record if isinstance(event, events.Attempted)]
    by_tactic = {(attempt.node, attempt.tactic): attempt for attempt in attempts}

    def traits(attempt: events.Attempted) -> tuple[str, ...]:
        return (*attempt.traits, *[ON_LEMMA] * (attempt.node in lemmas))

    moves: list[Move] = []
    positions: dict[int, int] = {}
    useful: set[int] = set()
    for route, above in proof_routes(record, roots):
        attempt = by_tactic.get((route.parent, route.tactic))
        if attempt is not None:
            useful.add(id(attempt))
            positions[route.route] = len(moves)
            outcome, after = _OUTCOMES[attempt.outcome], None if above is None else positions.get(above)
            source, work = source_of(route.step), attempt.heartbeats
            moves.append(Move(route.step, outcome, route.tactic, source, traits(attempt), work, 1, True, after))
    counts, works = Counter[tuple[str, str, tuple[str, ...]]](), Counter[tuple[str, str, tuple[str, ...]]]()
    for attempt in attempts:
        if id(attempt) not in useful:
            kind = (attempt.step, attempt.outcome, traits(attempt))
            counts[kind] += 1
            works[kind] += attempt.heartbeats
    return moves + [
        Move(step, _OUTCOMES[outcome], "", source_of(step), seen, works[step, outcome, seen], count)
        for (step, outcome, seen), count in counts.items()
    ]


def detours_of(
    record: Sequence[events.Event], roots: Iterable[int], traits: Callable[[int], Iterable[str]]
) -> list[Detour]:
    """Work off the proof is put down to the step by which the search left it."""
    proof = {route.parent: route for route, _ in proof_routes(record, roots)}
    exits: dict[int, tuple[int, str]] = {}
    works = Counter[tuple[int, str]]()
    for event in record:
        if isinstance(event, events.RouteAdded):
            if way_out := (event.parent, event.step) if event.parent in proof else exits.get(event.parent):
                exits.update({child: way_out for child in event.children if child not in exits})
        elif isinstance(event, events.Attempted):
            if event.node not in proof and event.node in exits:
                works[exits[event.node]] += event.heartbeats
            elif event.node in proof and event.tactic != proof[event.node].tactic:
                works[event.node, event.step] += event.heartbeats
    return [Detour(step, proof[node].step, tuple(sorted(traits(node))), work) for (node, step), work in works.items()]


def proof_routes(
    record: Sequence[events.Event], roots: Iterable[int]
) -> Iterator[tuple[events.RouteAdded, int | None]]:
    """Each with the route whose case it proves. A lemma's proof stands by itself."""
    routes = {event.route: event for event in record if isinstance(event, events.RouteAdded)}
    proofs = {event.node: routes.get(event.route or -1) for event in record if isinstance(event, events.Proved)}
    waiting: list[tuple[int, int | None]] = [(root, None) for root in roots]
    seen: set[tuple[int, int | None]] = set()
    for node, above in waiting:
        if (route := proofs.get(node)) and (node, above) not in seen:
            seen.add((node, above))
            yield route, above
            waiting += [(child, None if child in route.lemmas else route.route) for child in route.children]


def source_of(step: str) -> str:
    skill, slash, _ = step.partition("/")
    return f"skills/{skill}/steps.toml" if slash else ""
