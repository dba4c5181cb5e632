"""Chooses what is being learned, proofs or answers, by the files given, and opens what that needs."""

from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from adapters.budget import Budget
from adapters.documents.questions import Questions
from adapters.documents.scoring import TAGS, AnswerJudge
from adapters.documents.table import SUFFIXES
from adapters.model_teacher import ModelTeacher
from adapters.tasks import Domain, Task, TaskSource
from adapters.teaching import Teacher
from lean_project.errors import BadInput
from swarm.settings import Settings
from swarm.training.confined_tools import ConfinedTools
from swarm.training.options import SubjectOptions

if TYPE_CHECKING:
    from swarm.models.client import Model

MINER = "miner"


@dataclass(frozen=True)
class Subject:
    domain: Domain
    teacher: Teacher
    source: Callable[[str], TaskSource]
    budget: Budget  # with the default limit on models, if the user gave none
    cores: int = Settings().worker_count

    async def tasks(self, paths: Sequence[str]) -> list[Task]:
        found: dict[str, Task] = {}
        for path in paths:
            found |= {task.id: task for task in await self.source(path).tasks()}
        if paths and not found:
            raise BadInput(f"there is no `sorry` to work on in {', '.join(paths)}")
        return list(found.values())


def are_questions(paths: Sequence[str]) -> bool:
    kinds = {Path(path).suffix.lower() in SUFFIXES for path in paths}
    if len(kinds) > 1:
        raise BadInput("give Lean problems or tables of questions, not both")
    return True in kinds


def default_adapter(paths: Sequence[str]) -> str:
    return "documents" if are_questions(paths) else "default"


@asynccontextmanager
async def open_subject(
    paths: Sequence[str], options: SubjectOptions, budget: Budget, report: Callable[[str], None]
) -> AsyncIterator[Subject]:
    async with AsyncExitStack() as stack:
        if options.codex and not options.model:
            from swarm.models.spec import CODEX_MODEL

            options = replace(options, model=CODEX_MODEL)
        models = await _open_models(stack, options, budget)
        if cap := next((model.budget for model in models.values()), None):
            budget = replace(budget, tokens=cap.max_tokens, dollars=cap.max_cost)
        teacher = models.get(options.teacher or options.model)
        if are_questions(paths):
            yield _questions(options, models.get(options.model), teacher, budget)
        else:
            from swarm.training.proving import open_proving

            proving = await stack.enter_async_context(open_proving(options, report))
            proving.cap = cap
            chosen = _model_teacher(teacher, proving.guide) if teacher else proving.miner
            yield Subject(proving.domain, chosen, proving.source, budget, proving.cores)


def _questions(options: SubjectOptions, actor: "Model | None", teacher: "Model | None", budget: Budget) -> Subject:
    if actor is None or teacher is None:
        raise BadInput("questions about documents need a model, as actor and as teacher: give --model")
    from swarm.training.answering import Answerer

    answerer = Answerer(actor, options.codex, TAGS[options.scoring], ConfinedTools())
    documents = Path(options.documents) if options.documents else None
    domain = Domain(answerer, AnswerJudge(options.scoring, options.tolerance))
    return Subject(domain, _model_teacher(teacher, ""), lambda path: Questions(Path(path), documents), budget)


def _model_teacher(model: "Model", guide: str) -> Teacher:
    from swarm.training.metering import completer

    return ModelTeacher(completer(model), guide)


async def _open_models(stack: AsyncExitStack, options: SubjectOptions, budget: Budget) -> dict[str | None, "Model"]:
    names = {name for name in (options.model, options.teacher) if name and name != MINER}
    if not names:
        return {}
    from swarm.models.budget import Budget as Cap
    from swarm.models.client import Model
    from swarm.models.spec import model_spec

    specs = {name: model_spec(name, options.base_url, api="responses" if options.codex else None) for name in names}
    cap = Cap.for_models(specs.values(), budget.dollars, budget.tokens)
    return {name: await stack.enter_async_context(Model(spec, cap)) for name, spec in specs.items()}
