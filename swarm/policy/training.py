"""Turns a training of the adapter into one of adapter and policy together."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import anyio

from adapters.policy.methods import DEFAULTS, PolicyEvolver, load_policy_method, starting_card
from adapters.policy.school import School
from adapters.policy.weights import Weights, require_extra
from adapters.trainer import Trainer
from lean_project.errors import BadInput
from lemma_store import events
from lemma_store.journal import Journal
from swarm.find_adapter import adapter_folder, find_adapter
from swarm.home import runs_folder
from swarm.policy.arena import EPISODES_AT_ONCE, Arena
from swarm.policy.expert import proofs_in
from swarm.training.options import TrainOptions
from swarm.training.proving import Proving
from swarm.training.subject import are_questions
from swarm.workers.steps import steps_of


@dataclass(frozen=True)
class PolicyTraining:
    evolver: PolicyEvolver
    runs: tuple[str, ...]

    def trainer(self, usual: Trainer) -> Trainer:
        """With the policy as the actor. The teacher, the gate and the budgets stay."""
        assert isinstance(usual.domain.actor, Proving)
        known: dict[str, events.RouteAdded] = {}
        for run in self.runs:
            with Journal.open(runs_folder(), run) as journal:
                known |= proofs_in(journal.read_only(events.NodeAdded, events.RouteAdded, events.Proved))
        arena = Arena(usual.domain.actor, self.evolver.school, known, anyio.Semaphore(usual.workers))
        return replace(usual, domain=arena.domain, workers=max(usual.workers, EPISODES_AT_ONCE))


def prepare(options: TrainOptions, say: Callable[[str], None]) -> PolicyTraining:
    """Refuses what cannot work before Lean starts or a model is downloaded."""
    settings, name = options.settings, options.adapter or "default"
    method, start = load_policy_method(settings.method, settings.options), find_adapter(name)
    card = starting_card(method, start, settings.options)
    if are_questions(options.paths) or options.subject.agents or settings.blind:
        raise BadInput(f"{settings.method} trains a policy on Lean's verdicts: no tables, --agents or hidden verdicts")
    if not steps_of(start):
        raise BadInput(f"a policy acts by the steps of its adapter's skills, and {name} has none")
    require_extra()
    from adapters.policy.network import device

    if device().type == "cpu" and card.model == DEFAULTS["shared"]["model"] and "model" not in settings.options:
        raise BadInput(f"{card.model} needs a GPU, and there is none: give --set preset=small, or --set model=NAME")
    origin = Weights(adapter_folder(name))
    origin.path(card.weights)
    say(f"the policy is {card.model}, on {device().type}")
    school = School(card, Weights(Path(options.out)), origin, settings.seed)
    return PolicyTraining(PolicyEvolver(method, school), options.subject.runs)
