"""Meta-Harness: every candidate is scored on the whole search set and archived, and any may be a base."""

from dataclasses import dataclass

from adapters.adapter import Adapter
from adapters.methods.registry import Count, Method
from adapters.paired import mean_score
from adapters.tasks import Rollout
from adapters.training import Training


@dataclass(frozen=True)
class Candidate:
    title: str
    adapter: Adapter
    traces: list[Rollout]

    @property
    def merit(self) -> tuple[float, int]:
        """Accuracy, then a smaller context."""
        return mean_score(self.traces), -sum(map(len, self.adapter.files.values()))


class MetaHarness(Method, frozen=True):
    rounds: Count
    candidates: Count
    edits: Count
    aim: str

    async def evolve(self, training: Training) -> None:
        best = Candidate("the start", training.start, await training.run(training.start, training.tasks))
        archive = [best]
        for _ in range(self.rounds):
            size = len(archive)
            for number in range(self.candidates):
                base = training.chance.choice(archive) if number else best
                history = "\n".join(f"- {c.merit[0]:.0%}, {-c.merit[1]} characters: {c.title}" for c in archive)
                edits = await training.ask(base.adapter, base.traces, self.aim, self.edits, notes=history)
                adapter = await training.apply(base.adapter, edits)
                if any(adapter == known.adapter for known in archive):
                    continue
                title = "; ".join(edit.title for edit in edits)
                archive.append(new := Candidate(title, adapter, await training.run(adapter, training.tasks)))
                best = max(best, new, key=lambda candidate: candidate.merit)
                (training.keep if best is new else training.drop)(adapter, f"{new.merit[0]:.0%} of the search set")
            if len(archive) == size:
                return
