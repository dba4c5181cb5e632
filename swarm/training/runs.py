"""Carries out `swarm train`: reads the tasks, splits them, and hands them to the trainer."""

import os
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

import anyio
import msgspec

from adapters import figures
from adapters.adapter import Adapter
from adapters.comparison import Comparison, Standing
from adapters.documents.questions import listed_splits, officeqa_splits
from adapters.gate import ALPHA
from adapters.methods.registry import POLICY_METHODS, load_method
from adapters.records import replace_file
from adapters.report import Report, Settings
from adapters.splits import Splits, split
from adapters.tasks import Task
from adapters.trainer import Trainer
from lean_project.errors import BadInput
from lemma_store import events
from lemma_store.journal import Journal
from swarm.find_adapter import find_adapter
from swarm.training.confined_tools import ConfinedTools
from swarm.training.options import TrainOptions
from swarm.training.progress import Display, Progress
from swarm.training.subject import are_questions, default_adapter, open_subject


@dataclass(frozen=True)
class _Prepared:
    trainer: Trainer
    start: Adapter
    settings: Settings
    tasks: Sequence[Task]
    keep: Sequence[Task]
    split: Callable[[int], Splits]


async def train(options: TrainOptions, journal: Journal, display: Display) -> Report:
    policy = None
    if options.settings.method in POLICY_METHODS:
        from swarm.policy.training import prepare

        policy = prepare(options, display.say)
    # A slip of the pen is reported before Lean starts.
    evolver = policy.evolver if policy else load_method(options.settings.method, options.settings.options)
    async with _prepared(options, journal, display) as ready:
        splits = ready.split(options.settings.seed)
        sizes = f"{len(splits.train)} tasks, with {len(splits.validation)} for the gate and {len(splits.test)} sealed"
        display.say(f"training {ready.start.name} by {options.settings.method} on {sizes}")
        if options.settings.gate == "significant" and 0.5 ** len(splits.validation) > ALPHA:
            display.say("no gain on so few tasks can pass the gate: add problems, or give --gate positive")
        display.say(f"watch it with: swarm watch {journal.run}")
        trainer = policy.trainer(ready.trainer) if policy else ready.trainer
        _, report = await trainer.train(
            ready.start, splits, ready.settings, Path(options.out), options.command, evolver
        )
        if options.stream and report.stream is None:
            display.say(f"{options.settings.method} is not a stream method, so there is no score of first answers")
        return report


async def compare(
    options: TrainOptions, methods: Sequence[str], seeds: int, continual: bool, journal: Journal, display: Display
) -> list[Standing]:
    out, first = Path(options.out), options.settings.seed
    async with _prepared(options, journal, display) as ready:
        # Tokens and money are limits on the whole command, so the trainings and the scoring get equal shares.
        shares, whole = (len(methods) + 1) * seeds * (2 if continual else 1) + 1, ready.settings.budget
        tokens, dollars = whole.tokens and whole.tokens // shares, whole.dollars and whole.dollars / shares
        budget = msgspec.structs.replace(whole, tokens=tokens, dollars=dollars)
        settings = msgspec.structs.replace(ready.settings, budget=budget)
        comparison = Comparison(ready.trainer, ready.start, settings, methods, range(first, first + seeds), out)
        standings = await (
            comparison.continually(ready.tasks, ready.keep) if continual else comparison.on_unseen_families(ready.split)
        )
    replace_file(out / "table.md", figures.table(standings).encode())
    replace_file(out / "plot.svg", figures.plot(standings).encode())
    return standings


@asynccontextmanager
async def _prepared(options: TrainOptions, journal: Journal, display: Display) -> AsyncIterator[_Prepared]:
    everything = (*options.paths, *options.validation, *options.test, *options.keep)
    start = find_adapter(options.adapter or default_adapter(everything))
    if options.splits and (options.validation or options.test or not are_questions(everything)):
        raise BadInput("--splits is for a table of questions, in place of --validation and --test")
    settings = msgspec.structs.replace(options.settings, domain=options.subject.described())
    started = msgspec.json.encode({"command": options.command, "out": options.out}).decode()
    journal.append(
        events.RunStarted("train", list(options.paths), started, str(Path.cwd()), os.getpid(), settings.budget.dollars)
    )
    status: events.RunStatus = "failed"
    try:
        async with open_subject(everything, options.subject, settings.budget, display.say) as subject:
            tasks, validation, test, keep = [
                await subject.tasks(paths) for paths in (options.paths, options.validation, options.test, options.keep)
            ]

            def make_splits(seed: int) -> Splits:
                if not options.splits:
                    made = split(tasks, seed, validation, test)
                elif options.splits == "officeqa":
                    made = officeqa_splits(tasks, seed)
                else:
                    made = listed_splits(tasks, Path(options.splits))
                if options.stream:
                    made = Splits(made.test or made.train, made.validation, notes=made.notes)
                return msgspec.structs.replace(made, keep=tuple(keep))

            settings = msgspec.structs.replace(settings, budget=subject.budget)
            progress = Progress(journal, settings, options.subject.model or "", display)
            trainer = Trainer(
                subject.domain, subject.teacher, options.workers or subject.cores, ConfinedTools(), progress
            )
            yield _Prepared(trainer, start, settings, tasks, keep, make_splits)
        status = "finished"
    except anyio.get_cancelled_exc_class():
        status = "stopped"
        display.say("stopped; the same command resumes it")
        raise
    finally:
        journal.append(events.RunFinished(status))
