"""MetaWorld Model: a briefing, dated facts that cite their evidence, and tested tools, kept up along a stream."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from adapters.adapter import Adapter
from adapters.edits import Change, Edit, write
from adapters.errors import AdapterError
from adapters.methods.registry import Count, Method
from adapters.tasks import Rollout
from adapters.training import Training

FACTS = "memory/facts.md"


@dataclass
class Fact:
    edit: Edit
    evidence: list[str]  # addresses: the block, and the task
    confirmed: int

    def __str__(self) -> str:
        scope = ", ".join(sorted(self.edit.paths))
        return f"- {self.edit.title} (in {scope}; confirmed in block {self.confirmed}; see {', '.join(self.evidence)})"

    def took_part(self, rollout: Rollout) -> bool:
        return not self.edit.paths.isdisjoint(rollout.trace.used)


class MetaWorldModel(Method, frozen=True):
    block: Count
    edits: Count
    briefing_characters: Count
    journal: Count
    stale_after: Count
    faults: Count
    bootstrap: str
    aim: str

    async def evolve(self, training: Training) -> None:
        examples = "\n\n".join(task.input[:1000] for task in training.tasks[:3])
        first = await training.ask(training.start, [], self.bootstrap, areas=["instructions"], notes=examples)
        training.keep(await training.apply(training.start, first, self._short_briefing), "the first briefing")
        facts: list[Fact] = []
        faults: Counter[str] = Counter()
        journal: list[str] = []
        for number, block in enumerate(training.batches(self.block), 1):
            rollouts = await training.answer(training.current, block)
            doubts = self._review(facts, rollouts, number)
            adapter = await training.apply(training.current, self._retire(training.current, rollouts, faults))
            notes = "\n".join([*doubts, *journal[-self.journal :]])
            for edit in await training.ask(adapter, rollouts, self.aim, self.edits, notes=notes):
                if (changed := await training.apply(adapter, [edit], self._short_briefing)) != adapter:
                    adapter = changed
                    facts.append(Fact(edit, [f"{number}:{task.id}" for task in block[:3]], number))
                    journal.append(f"Block {number}: {edit.title}")
            facts = [fact for fact in facts if fact.edit.paths & adapter.files.keys()]
            if facts:
                adapter = await training.apply(adapter, [write("date the facts", FACTS, "\n".join(map(str, facts)))])
            training.keep(adapter, f"after block {number}")

    def _review(self, facts: Sequence[Fact], rollouts: Sequence[Rollout], block: int) -> list[str]:
        """Only a success that used a fact advances its date."""
        doubts = []
        for fact in facts:
            if any(fact.took_part(rollout) and not rollout.failed for rollout in rollouts):
                fact.confirmed = block
            elif block - fact.confirmed >= self.stale_after:
                doubts.append(f"Stale: {fact.edit.title}")
            elif any(map(fact.took_part, rollouts)):
                doubts.append(f"Involved in a failure: {fact.edit.title}")
        return doubts

    def _retire(self, adapter: Adapter, rollouts: Sequence[Rollout], faults: Counter[str]) -> list[Edit]:
        for move in (move for rollout in rollouts for move in rollout.trace.moves):
            if move.source.startswith("tools/") and move.outcome == "failed":
                faults[move.source.split("/")[1]] += move.count
        retired = []
        for name in [name for name, count in faults.items() if count >= self.faults]:
            del faults[name]
            paths = [path for path in adapter.files if path.startswith(f"tools/{name}/")]
            retired.append(Edit(f"retire the faulty tool {name}", tuple(Change("delete", path) for path in paths)))
        return retired

    def _short_briefing(self, candidate: Adapter) -> None:
        if len(candidate.instructions) > self.briefing_characters:
            raise AdapterError(f"the briefing is over {self.briefing_characters} characters")
