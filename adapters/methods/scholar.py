"""ScholarEvolve: changes drawn from a folder of papers or notes, combined into a challenger to the champion."""

from pathlib import Path

from adapters import paired
from adapters.edits import AREAS, Edit
from adapters.errors import AdapterError
from adapters.methods.registry import Count, Method
from adapters.recall import nearest, passages
from adapters.training import Training


class Scholar(Method, frozen=True):
    rounds: Count
    papers: str
    passages: Count
    sample: Count
    aim: str

    def __post_init__(self) -> None:
        if self.papers and not self._files():
            raise AdapterError(f"{self.papers} holds no .md, .txt or .tex file to read")

    async def evolve(self, training: Training) -> None:
        texts = [path.read_text(encoding="utf-8", errors="replace") for path in self._files()]
        unread = [passage for text in texts for passage in passages(text)]
        for _ in range(self.rounds):
            champion, tasks = training.current, training.sample(self.sample)
            rollouts = await training.run(champion, tasks)
            trouble = " ".join(" ".join([r.task.input, *r.trace.errors]) for r in rollouts if r.failed)
            reading = [unread[at] for at in nearest(trouble, unread, self.passages)] or unread[: self.passages]
            unread = [passage for passage in unread if passage not in reading]
            plans: list[Edit] = []
            for module in AREAS:
                edits = await training.ask(champion, rollouts, self.aim, 1, [module], "\n\n".join(reading))
                if (mutant := await training.apply(champion, edits)) == champion:
                    continue
                if sum(paired.score_gains(await training.compare(champion, mutant, tasks))) > 0:
                    plans += edits
                else:
                    training.drop(mutant, "no gain on its sample")
            if (challenger := await training.apply(champion, plans)) != champion:
                scores = zip(await training.validate(champion), await training.validate(challenger), strict=True)
                low, high = paired.interval([new - old for old, new in scores])
                evidence = f"{100 * low:+.0f} to {100 * high:+.0f} points on validation"
                (training.keep if low > 0 else training.drop)(challenger, evidence)

    def _files(self) -> list[Path]:
        found = Path(self.papers).rglob("*") if self.papers else ()
        return sorted(path for path in found if path.suffix in (".md", ".txt", ".tex") and path.is_file())
