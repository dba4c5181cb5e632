"""Journals as training data, in trl's prompt-completion and preference formats."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from msgspec import Struct

from adapters.policy.turns import completion
from lemma_store import events
from swarm.policy.observation import observation
from swarm.training.traces import proof_routes

KINDS = (events.NodeAdded, events.RouteAdded, events.Attempted, events.Proved)
MOST_REJECTED = 4  # for one goal


class Example(Struct, frozen=True):
    prompt: str
    completion: str


class Preference(Struct, frozen=True):
    prompt: str
    chosen: str
    rejected: str


def examples(record: Sequence[events.Event], characters: int) -> Iterator[Example | Preference]:
    """Each step of the proof of a hole or a lemma, and against it the tactics that Lean rejected on the same goal.

    One that ran out of time, or left goals, is not known to be worse.
    """
    nodes = {event.node: event for event in record if isinstance(event, events.NodeAdded)}
    tactics = {event.route: event.tactic for event in record if isinstance(event, events.RouteAdded)}
    attempts: defaultdict[int, list[events.Attempted]] = defaultdict(list)
    for event in record:
        if isinstance(event, events.Attempted):
            attempts[event.node].append(event)
    for route, above in proof_routes(record, [number for number, node in nodes.items() if node.kind != "case"]):
        tried, after = attempts[route.parent], "" if above is None else tactics[above]
        prompt = observation(nodes[route.parent].goal, tried[0].traits if tried else (), after, characters)
        yield Example(prompt, completion(route.tactic))
        accepted = {route.tactic, *(attempt.tactic for attempt in tried if attempt.outcome != "failed")}
        for tactic in [t for t in dict.fromkeys(a.tactic for a in tried) if t not in accepted][:MOST_REJECTED]:
            yield Preference(prompt, completion(route.tactic), completion(tactic))
