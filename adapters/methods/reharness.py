"""ReHarness: one reflection for each past task. Those retrieved for a new task are revised in its light."""

from dataclasses import dataclass

from adapters.edits import Area, Change, Edit
from adapters.methods.registry import Count, Method
from adapters.model_teacher import describe
from adapters.recall import nearest
from adapters.tasks import Rollout
from adapters.training import Training

AREAS: list[Area] = ["memory", "skills"]


@dataclass(frozen=True)
class Reflection:
    number: int
    rollout: Rollout
    edit: Edit

    @property
    def text(self) -> str:
        return "\n".join(change.text for change in self.edit.changes)


def _reflection(number: int, rollout: Rollout, edits: list[Edit]) -> Reflection:
    """Whatever notes the teacher wrote go into the reflection's own file, so that none can touch another's."""
    changes = [change for edit in edits for change in edit.changes]
    skills = [change for change in changes if change.op == "write" and change.path.startswith("skills/")]
    title = edits[0].title if edits else "nothing to add"
    notes = [change.text for change in changes if change.path.startswith("memory/")]
    text = "\n".join([f"On a task like: {rollout.task.input[:400]}", title, *notes]).replace("\r", "")
    return Reflection(
        number, rollout, Edit(title, (Change("write", f"memory/reflection-{number:04}.md", text), *skills))
    )


class ReHarness(Method, frozen=True):
    retrieved: Count
    write: str
    revise: str

    async def evolve(self, training: Training) -> None:
        start = training.start
        first = 1 + sum(name.startswith("reflection-") for name in start.memory)
        bank: list[Reflection] = []
        for task in training.tasks:
            found = nearest(task.input, [entry.rollout.task.input for entry in bank], self.retrieved)
            [rollout] = await training.answer(await training.apply(start, [bank[at].edit for at in found]), [task])
            for at in found:
                old = bank[at]
                feedback = f"{old.text}\n\n{describe(rollout)}"
                if edits := await training.ask(start, [old.rollout], self.revise, 1, AREAS, feedback, lessons=()):
                    bank[at] = _reflection(old.number, old.rollout, edits)
            examples = "\n\n".join(bank[at].text for at in found)
            edits = await training.ask(start, [rollout], self.write, 1, AREAS, examples, lessons=())
            bank.append(_reflection(first + len(bank), rollout, edits))
            changed = [bank[at].edit for at in (*found, -1)]
            training.keep(await training.apply(training.current, changed), f"{len(bank)} reflections")
