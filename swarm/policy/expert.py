"""Plays the proofs in a journal as an episode, so that what is imitated is exactly what the policy will be shown."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from adapters.policy.turns import HARNESS, Question
from lemma_store import events
from swarm.policy.actions import LEMMA
from swarm.policy.episode import Episode
from swarm.policy.observation import first_word

# Search has no use for the harness, so the expert is given the habit: this is its chance of a call before a tactic.
HABIT = 0.25

Proofs = Mapping[str, events.RouteAdded]  # by the text of the goal


def proofs_in(record: Sequence[events.Event]) -> dict[str, events.RouteAdded]:
    goals = {event.node: event.goal for event in record if isinstance(event, events.NodeAdded)}
    routes = {event.route: event for event in record if isinstance(event, events.RouteAdded)}
    proved = (event for event in record if isinstance(event, events.Proved))
    return {goals[event.node]: routes[event.route] for event in proved if event.route in routes}


@dataclass(frozen=True)
class Expert:
    episode: Episode
    proofs: Proofs
    chance: random.Random

    async def choose(self, question: Question) -> str | None:
        route = self.proofs.get(self.episode.goal.goal.text)
        action = route and self._action(route)
        if action not in question.offers:
            return None
        calls, turns = [call for call in HARNESS if call in question.offers], self.episode.turns
        if calls and not (turns and turns[-1].verb in HARNESS) and self.chance.random() < HABIT:
            return self.chance.choice(calls)
        return action

    def _action(self, route: events.RouteAdded) -> str | None:
        if route.lemmas:
            return LEMMA
        actions = self.episode.actions
        exact = (name for name, ways in actions.items() if any(str(way.tactic) == route.tactic for way in ways))
        # The route may have lost premises that it did not need, or be an agent's.
        alike = (name for name in sorted(actions, reverse=True) if f"{route.tactic} ".startswith(f"{name} "))
        return next(exact, None) or next(alike, None) or first_word(route.tactic)
