"""The trainer's actor for a policy: one rollout is one episode, and its score is the kernel's word."""

import random
from collections.abc import Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass

import anyio
from msgspec.structs import replace

from adapters.adapter import COORDINATION, Adapter
from adapters.budget import Cost, Meter
from adapters.errors import InfrastructureError
from adapters.policy.card import Card, card_of
from adapters.policy.players import NetworkPlayer, RandomPlayer
from adapters.policy.school import School
from adapters.policy.turns import Chooser, Question, Turn
from adapters.tasks import Domain, Task, Trace
from lean_project.errors import EnvironmentFailure
from lemma_store import events
from swarm.lab.client import open_lab
from swarm.lab.policy import LabPolicy
from swarm.policy.episode import Episode, Field
from swarm.policy.expert import Expert, Proofs, proofs_in
from swarm.training.proving import KernelJudge, Proving, outcome
from swarm.training.tables import check_adapter
from swarm.training.traces import moves_of
from swarm.workbench import Workbench

EPISODES_AT_ONCE = 16
EXPERT_ACTIONS = 100  # a long proof is worth imitating too


@dataclass(frozen=True)
class Arena:
    proving: Proving
    school: School
    known: Proofs  # from earlier runs
    workers: anyio.Semaphore  # one is held for all but the wait for the model, which takes many episodes at once

    @property
    def domain(self) -> Domain:
        return Domain(self, KernelJudge(), _check)

    async def act(self, adapter: Adapter, task: Task, seed: int, meter: Meter) -> Trace:
        async with self.workers:
            return await self._act(adapter, task, seed, meter)

    async def _act(self, adapter: Adapter, task: Task, seed: int, meter: Meter) -> Trace:
        card = own if (own := card_of(adapter)).model else self.school.card
        # Two harnesses get the same draws, which makes their comparison sharper.
        chance = random.Random(f"{seed} {task.fingerprint} {card.weights}")
        try:
            if card.player != "expert":
                return await self._play(adapter, task, meter, card, chance, {})
            record: list[events.Event] = []
            async with self.proving.bench(adapter, task, record.append) as bench:
                await bench.search()
                meter.charge(Cost(work=bench.coordinator.effort))
                searched = await _trace(bench, record, ())
            proofs = {**self.known, **proofs_in(record)}
            shown = await self._play(adapter, task, meter, replace(card, actions=EXPERT_ACTIONS), chance, proofs)
        except EnvironmentFailure as error:
            raise InfrastructureError(str(error)) from error
        # A teacher learns from the search, and the policy from the episode.
        return replace(searched if searched.finished else shown, turns=shown.turns if shown.finished else ())

    async def _play(
        self, adapter: Adapter, task: Task, meter: Meter, card: Card, chance: random.Random, proofs: Proofs
    ) -> Trace:
        record: list[events.Event] = []
        async with AsyncExitStack() as stack:
            bench = await stack.enter_async_context(self.proving.bench(adapter, task, record.append, searches=False))
            board, policy = bench.board, adapter.section("lab", LabPolicy)
            lab = open_lab(board.document, policy, 0, self.proving.report, self.proving.lab_kind)
            episode = Episode(await Field.on(board, await stack.enter_async_context(lab), card), bench.roots)
            await episode.play(await self._player(card, episode, chance, proofs))
            meter.charge(Cost(work=episode.effort))
            return await _trace(bench, record, episode.turns)

    async def _player(self, card: Card, episode: Episode, chance: random.Random, proofs: Proofs) -> Chooser:
        if card.player == "expert":
            return Expert(episode, proofs, chance)
        if card.player == "random":
            return RandomPlayer(chance)
        weights = self.school.weights.path(card.weights)
        player = NetworkPlayer(await self.school.network(), weights, chance if card.player == "sampled" else None)
        return _Yielding(player, self.workers)


@dataclass(frozen=True)
class _Yielding:
    player: Chooser
    workers: anyio.Semaphore

    async def choose(self, question: Question) -> str | None:
        self.workers.release()
        try:
            return await self.player.choose(question)
        finally:
            with anyio.CancelScope(shield=True):
                await self.workers.acquire()


async def _trace(bench: Workbench, record: Sequence[events.Event], turns: Sequence[Turn]) -> Trace:
    output, errors = await outcome(bench, bench.holes[0])
    moves = moves_of(record, [root.id for root in bench.roots])
    recalled = (path for path, text in bench.board.run.adapter.files.items() if _was_recalled(text, turns))
    used = sorted({COORDINATION, *recalled, *(move.source for move in moves if move.source)})
    return Trace(output, bool(output), tuple(moves), tuple(errors), tuple(used), turns=tuple(turns))


def _was_recalled(text: str, turns: Sequence[Turn]) -> bool:
    return any(turn.verb == "recall" and text.strip() in turn.text for turn in turns)


def _check(adapter: Adapter) -> None:
    check_adapter(adapter)
    card_of(adapter)
