"""Continual Harness: after each block of a stream, four passes of edits. Whatever is valid stays."""

from adapters.adapter import Adapter
from adapters.edits import Area, Change, Edit
from adapters.errors import AdapterError
from adapters.methods.registry import Count, Method
from adapters.training import Training


class ContinualHarness(Method, frozen=True):
    block: Count
    policy_characters: Count
    notes_bytes: Count
    note_changes: Count
    changes: Count
    policy: str
    roles: str
    skills: str
    notes: str

    async def evolve(self, training: Training) -> None:
        passes: list[tuple[str, list[Area], int]] = [
            (self.policy, ["instructions"], 1),
            (self.roles, ["coordination"], self.changes),
            (self.skills, ["skills", "tools"], self.changes),
            (self.notes, ["memory"], self.note_changes),
        ]
        ages = list(training.start.memory)  # oldest first
        for number, block in enumerate(training.batches(self.block), 1):
            adapter = training.current
            rollouts = await training.answer(adapter, block)
            for aim, areas, count in passes:
                edits = await training.ask(adapter, rollouts, aim, count, areas)
                adapter = await training.apply(adapter, edits, self._short_policy)
            fresh = [name for name, text in adapter.memory.items() if text != training.current.memory.get(name)]
            ages = [name for name in ages if name in adapter.memory and name not in fresh] + fresh
            training.keep(await training.apply(adapter, self._evictions(adapter, ages)), f"after block {number}")

    def _short_policy(self, candidate: Adapter) -> None:
        if len(candidate.instructions) > self.policy_characters:
            raise AdapterError(f"the policy is over {self.policy_characters} characters")

    def _evictions(self, adapter: Adapter, ages: list[str]) -> list[Edit]:
        excess = sum(len(text.encode()) for text in adapter.memory.values()) - self.notes_bytes
        evicted = []
        for name in ages:
            if excess > 0:
                excess -= len(adapter.memory[name].encode())
                evicted.append(Edit(f"evict the note {name}", (Change("delete", f"memory/{name}"),)))
        return evicted
