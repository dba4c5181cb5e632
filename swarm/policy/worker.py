"""The adapter's trained policy as a worker in `swarm prove`. It plays episodes on what search leaves open."""

import random
import time
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from dataclasses import dataclass
from typing import TYPE_CHECKING

from msgspec.structs import replace

from adapters.adapter import Adapter
from adapters.errors import AdapterError, InfrastructureError
from adapters.policy.card import card_of
from adapters.policy.players import NetworkPlayer
from adapters.policy.school import School
from adapters.policy.turns import Chooser
from adapters.policy.weights import Weights, require_extra
from lean_project.errors import BadInput, EnvironmentFailure
from lean_project.tasks import background
from lemma_store import events
from swarm.agents.policy import AgentPolicy
from swarm.find_adapter import adapter_folder
from swarm.lab.client import open_lab
from swarm.lab.policy import LabPolicy
from swarm.models.budget import Budget
from swarm.models.errors import BudgetSpent
from swarm.models.spec import ModelSpec, Price, model_spec
from swarm.policy.episode import Episode, Field
from swarm.policy.harness import NAME
from swarm.run import Run
from swarm.settings import Settings

if TYPE_CHECKING:
    from swarm.workbench import Workbench

EPISODES = 16  # on one hole; the first takes the likeliest actions, and the others sample
ACTION_TOKENS = 128

Seat = Callable[[random.Random | None], Awaitable[Chooser]]


@dataclass
class Policy:
    school: School
    served: tuple[ModelSpec, Budget] | None
    failure: BadInput | EnvironmentFailure | None = None  # why it plays no more

    async def work(self, bench: "Workbench") -> None:
        """Returns when the goals, the episodes or its share of the time are at an end."""
        coordinator, run = bench.coordinator, bench.board.run

        def is_over() -> bool:
            return bench.is_settled or run.stop.is_set()

        if run.settings.symbolic:
            first_pass = run.adapter.section("agents", AgentPolicy).first_pass(len(bench.holes))
            with coordinator.time_limit(min(first_pass, (bench.deadline - time.monotonic()) / 3)):
                await coordinator.until(lambda: is_over() or coordinator.is_exhausted)
        if is_over():
            return
        run.record(events.AgentStarted(NAME, "policy", model=self.school.card.model))
        with coordinator.time_limit((bench.deadline - time.monotonic()) / (3 if run.crew else 1)):
            async with background() as tasks:

                async def play() -> None:
                    await self._play(bench)
                    tasks.cancel_scope.cancel()

                tasks.start_soon(play)
                await coordinator.until(is_over)
        run.record(events.AgentStopped(NAME, str(self.failure or "")))

    async def _play(self, bench: "Workbench") -> None:
        board, run = bench.board, bench.board.run
        lab = open_lab(board.document, run.adapter.section("lab", LabPolicy), run.settings.seed, run.report)
        try:
            async with AsyncExitStack() as stack:
                field = await Field.on(board, await stack.enter_async_context(lab), self.school.card)
                seat, chance = await self._seat(run, stack), random.Random(run.settings.seed)
                for number in range(EPISODES):
                    for root in bench.roots:
                        if root.is_open:
                            await Episode(field, [root]).play(await seat(chance if number else None))
        except BudgetSpent as spent:
            run.report(f"The policy stops: {spent}.")
        except (BadInput, AdapterError) as failure:  # what is proved is still written
            self.failure = BadInput(str(failure))
        except (EnvironmentFailure, InfrastructureError) as failure:
            self.failure = EnvironmentFailure(str(failure))

    async def _seat(self, run: Run, stack: AsyncExitStack) -> Seat:
        if self.served is None:
            weights = self.school.origin.path(self.school.card.weights)
            run.report(f"What search leaves open goes to the policy, {self.school.card.model}.")

            async def in_process(chance: random.Random | None) -> Chooser:
                return NetworkPlayer(await self.school.network(), weights, chance)

            return in_process
        from swarm.models.client import Caller, Model
        from swarm.policy.served import Completions, ServedPlayer

        model = await stack.enter_async_context(Model(*self.served))
        model.wire = Completions()
        caller = Caller(
            lambda spec, used, usd: run.record(events.Spent(NAME, spec.name, used.input, used.cached, used.output, usd))
        )

        async def served(chance: random.Random | None) -> Chooser:
            return ServedPlayer(model, caller, 1 if chance else 0)

        return served


def engage(settings: Settings, adapter: Adapter, shared: Budget | None) -> Policy | None:
    """Refuses what cannot work before the search begins. The model is loaded only if search leaves a goal open."""
    card = card_of(adapter)
    if not (card.weights or settings.policy):
        return None
    if not card.weights:
        raise BadInput(f"--policy needs an adapter with a trained policy, and {settings.adapter} has none")
    weights = Weights(adapter_folder(settings.adapter))
    school = School(card, weights, weights, settings.seed)
    if settings.policy is None:
        weights.path(card.weights)
        require_extra(", or give --policy NAME with --base-url, or --policy off")
        return Policy(school, None)
    spec = model_spec(settings.policy, settings.base_url, price=Price(*settings.price) if settings.price else None)
    if not spec.base_url:
        raise BadInput("give the address of the policy's server with --base-url")
    budget = shared or Budget.for_models([spec], settings.max_cost, settings.max_tokens)
    return Policy(school, (replace(spec, max_output=ACTION_TOKENS), budget))
