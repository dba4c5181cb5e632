"""The actor for questions about documents: the model loop or Codex, with tools to search and read."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

import anyio

from adapters.adapter import INSTRUCTIONS, Adapter
from adapters.budget import Cost, Meter
from adapters.documents.scoring import last_element
from adapters.recall import nearest, passages
from adapters.tasks import Move, Task, Trace
from adapters.tools import ToolFailed, ToolRunner
from swarm.agents.loop import run_loop
from swarm.models.client import Caller, Model
from swarm.models.prices import Usage
from swarm.models.spec import ModelSpec
from swarm.tools.toolbox import Refusal, Tool, Toolbox, about
from swarm.training.metering import metered
from swarm.training.texts import TEXTS

MOST_CALLS, PAGE, HITS, NOTES = 30, 8_000, 5, 5


@dataclass
class Question:
    """One attempt at one question."""

    adapter: Adapter
    task: Task
    tag: str
    runner: ToolRunner
    caller: Caller
    documents: dict[str, str]
    out_of_calls: anyio.CancelScope = field(default_factory=anyio.CancelScope)
    moves: list[Move] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    used: set[str] = field(default_factory=lambda: {INSTRUCTIONS})
    answer: str = ""

    @property
    def tools(self) -> Toolbox["Question"]:
        return Toolbox([Tool(search), Tool(read), Tool(skill), Tool(use)], self)

    @property
    def instructions(self) -> str:
        self.used.update(f"skills/{entry.name}/SKILL.md" for entry in self.adapter.skills)
        skills = [f"Skill {entry.name}: {entry.description}" for entry in self.adapter.skills]
        tools = [f"Program {entry.name}: {entry.description}" for entry in self.adapter.tools]
        return "\n\n".join([TEXTS.answering.format(tag=self.tag), self.adapter.instructions, *skills, *tools]).strip()

    async def briefing(self) -> str:
        notes = list(self.adapter.memory.items())
        recalled = [notes[at] for at in nearest(self.task.input, [text for _, text in notes], NOTES)]
        self.used.update(f"memory/{name}" for name, _ in recalled)
        listing = [f"Document {name}: {len(text):,} characters" for name, text in self.documents.items()]
        return "\n\n".join([*(f"Note: {text}" for _, text in recalled), *listing, f"Question: {self.task.input}"])

    async def after_answer(self, text: str) -> None:
        self.answer = text

    async def interruption(self) -> str:
        await anyio.sleep_forever()
        raise AssertionError

    def record(self, action: str, detail: str, source: str = "", error: str = "") -> None:
        self.moves.append(Move(action, "failed" if error else "advanced", detail[:200], source))
        self.used.update([source] if source else [])
        if error:
            self.errors.append(error)
            raise Refusal(error)


async def search(question: Question, words: Annotated[str, about("Words that the passage would hold.")]) -> str:
    """Find the passages of the documents that best match."""
    question.record("search", words)
    found = [(name, text, passage) for name, text in question.documents.items() for passage in passages(text)]
    hits = [found[at] for at in nearest(words, [passage for *_, passage in found], HITS)]
    return "\n\n".join(f"[{name}, from {max(text.find(hit[:60]), 0)}]\n{hit}" for name, text, hit in hits) or "Nothing."


async def read(question: Question, document: str, start: Annotated[int, about("A character offset.", ge=0)] = 0) -> str:
    """Read a page of a document."""
    question.record(
        "read", f"{document} {start}", error="There is no such document." * (document not in question.documents)
    )
    return question.documents[document][start : start + PAGE] or "That is past the end."


async def skill(question: Question, name: str) -> str:
    """Read a skill."""
    prose = {entry.name: entry.prose for entry in question.adapter.skills}
    question.record("skill", name, error="There is no such skill." * (name not in prose))
    return prose[name]


async def use(question: Question, program: str, text: Annotated[str, about("Its input.")]) -> str:
    """Run one of the programs that your instructions list."""
    tool = next((entry for entry in question.adapter.tools if entry.name == program), None)
    if tool is None:
        raise Refusal("There is no such program.")
    output = error = ""
    try:
        output = await question.runner.run(tool, text)
    except ToolFailed as failure:
        error = str(failure)
    question.record("use", text, f"tools/{program}/run.py", error)
    return output


@dataclass(frozen=True)
class Answerer:
    model: Model
    codex: bool
    tag: str
    runner: ToolRunner

    async def act(self, adapter: Adapter, task: Task, seed: int, meter: Meter) -> Trace:
        documents = {path.name: path.read_text(encoding="utf-8", errors="replace") for path in map(Path, task.sources)}
        with metered(self.model, meter) as caller:
            question = Question(adapter, task, self.tag, self.runner, caller, documents)

            def on_spent(spec: ModelSpec, usage: Usage, dollars: float | None) -> None:
                meter.charge(Cost.of_call(usage.input, usage.output, dollars))
                if caller.calls > MOST_CALLS:
                    question.out_of_calls.cancel()

            caller.on_spent = on_spent
            with question.out_of_calls:
                await (self._with_codex(question) if self.codex else run_loop(self.model, question))
        errors = question.errors + [f"no answer after {MOST_CALLS} calls"] * question.out_of_calls.cancelled_caught
        finished = last_element(question.answer, self.tag) is not None
        return Trace(question.answer, finished, tuple(question.moves), tuple(errors), tuple(sorted(question.used)))

    async def _with_codex(self, question: Question) -> None:
        from swarm.agents.codex import Workspace, run_codex
        from swarm.agents.gateway import open_gateway

        async with open_gateway(question.tools.schemas) as gateway:
            await run_codex(self.model, question, gateway, Workspace(question.documents))
