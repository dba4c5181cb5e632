"""One training from start to end: the method searches, the gate decides, the sealed test is scored once."""

import random
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

import msgspec

from adapters import paired
from adapters.adapter import CARD, Adapter
from adapters.budget import BudgetSpent
from adapters.checks import check_formats
from adapters.errors import AdapterError
from adapters.gate import GATES, Decision, Evidence
from adapters.history import History, card_path, lock
from adapters.ledger import Ledger
from adapters.logbook import Logbook, Watcher
from adapters.methods.registry import load_method
from adapters.output_folder import check_output, open_ledger
from adapters.paired import Gain, Pair
from adapters.records import replace_file
from adapters.report import Part, Point, Report, Settings, card
from adapters.rollouts import Runner
from adapters.splits import Splits
from adapters.tasks import Domain, Task
from adapters.teaching import Teacher
from adapters.tools import ToolRunner
from adapters.training import Evolver, Training

GUARD_TASKS = 48  # of the training tasks, checked for regressions


@dataclass(frozen=True)
class Trainer:
    domain: Domain
    teacher: Teacher
    workers: int = 1
    tools: ToolRunner | None = None
    watcher: Watcher | None = None

    async def train(
        self,
        start: Adapter,
        splits: Splits,
        settings: Settings,
        out: Path | None = None,
        command: str = "",
        evolver: Evolver | None = None,
    ) -> tuple[Adapter, Report]:
        """The adapter to use, which is `start` unless the gate accepts another. The same call resumes."""
        evolver = evolver or load_method(settings.method, settings.options)
        if settings.gate not in GATES:
            raise AdapterError(f"no gate `{settings.gate}`: choose from {', '.join(GATES)}")
        check_formats(start)
        self.domain.check(start)
        settings = msgspec.structs.replace(settings, start=start.digest, tasks=splits.digest)
        with ExitStack() as stack:
            if out:
                check_output(out, start)
                stack.enter_context(lock(out))
            history = History(out)
            number, ledger = open_ledger(out, start, settings)
            if done := ledger.entries.get("report"):
                report = msgspec.json.decode(done.text, type=Report)
                return history.adapter(report.version), report
            logbook = Logbook(history, ledger, number, self.watcher)
            first = history.add(start, None, f"{start.name}, as training began")
            if out and (out / CARD).exists() and not card_path(out, first).exists():
                replace_file(card_path(out, first), (out / CARD).read_bytes())
            logbook.note(start, "start", f"training {number}, by {settings.method}")
            history.put_in_place(start)
            result, report = await _Course(self, start, splits, settings, ledger, logbook).run(evolver)
            if out and (result != start or not (out / CARD).exists()):
                for path in (card_path(out, report.version), out / CARD):
                    replace_file(path, card(out.resolve().name, report, command).encode())
            history.put_in_place(result)
            ledger.remember("report", text=msgspec.json.encode(report).decode())
            return result, report


class _Search(msgspec.Struct, frozen=True):
    nominee: int
    tried: int
    stopped: str
    stream: float | None


class _Course:
    def __init__(
        self, trainer: Trainer, start: Adapter, splits: Splits, settings: Settings, ledger: Ledger, logbook: Logbook
    ) -> None:
        self.start, self.splits, self.settings, self.ledger, self.logbook = start, splits, settings, ledger, logbook
        self.runner = Runner(trainer.domain, ledger, settings.seed, trainer.workers, logbook.tick)
        self.guard = (*splits.keep, *random.Random(0).sample(splits.train, min(GUARD_TASKS, len(splits.train))))
        self.training = Training(
            start,
            splits.train,
            splits.validation,
            domain=trainer.domain,
            teacher=trainer.teacher,
            runner=self.runner,
            ledger=ledger,
            logbook=logbook,
            tools=trainer.tools,
            seed=settings.seed,
            blind=settings.blind,
        )

    async def run(self, evolver: Evolver) -> tuple[Adapter, Report]:
        search = await self._search(evolver)
        self.ledger.close_search()
        nominee = self.logbook.history.adapter(search.nominee)
        decision, validation = await self._gate(nominee, search.tried)
        result = nominee if decision.accepted else self.start
        notes, test = list(self.splits.notes), None
        if decision.accepted and self.splits.test:
            self.logbook.say("scoring the sealed test")
            try:
                test = paired.gain(await self._pairs(result, self.splits.test))
            except BudgetSpent as spent:
                notes.append(f"the test was not scored: {spent}")
        self.logbook.tick()
        return result, self._report(result, decision, search, validation, test, notes)

    async def _search(self, evolver: Evolver) -> _Search:
        if done := self.ledger.entries.get("search"):
            return msgspec.json.decode(done.text, type=_Search)
        training, stopped = self.training, "the method finished"
        self.ledger.held_back = 2 * (len(self.splits.validation) + len(self.splits.test)) + len(self.guard)
        try:
            await evolver.evolve(training)
        except* BudgetSpent as spent:
            stopped = str(spent.exceptions[0])
        search = _Search(
            self.logbook.history.add(training.current, self.start, "the method's result"),
            len(training.validated | {training.current.digest}),
            stopped,
            fmean(training.answers.values()) if training.answers else None,
        )
        self.ledger.remember("search", text=msgspec.json.encode(search).decode())
        return search

    async def _gate(self, nominee: Adapter, tried: int) -> tuple[Decision, Gain | None]:
        if nominee == self.start:
            return Decision(False, "the method found nothing better"), None
        self.logbook.say("measuring for the gate")
        decision, validation = await self._decide(nominee, tried)
        scores = [after.score for _, after in validation]
        self.logbook.note(nominee, "accepted" if decision.accepted else "refused", decision.reason, scores)
        return decision, paired.gain(validation) if validation else None

    async def _decide(self, nominee: Adapter, tried: int) -> tuple[Decision, list[Pair]]:
        try:
            await self.training.check(self.start, nominee)
        except AdapterError as error:
            return Decision(False, f"it is invalid: {error}"), []
        try:
            validation = await self._pairs(nominee, self.splits.validation)
            earlier = await self._pairs(nominee, self.guard if self.settings.gate == "significant" else ())
        except BudgetSpent as spent:
            return Decision(self.settings.gate == "none", f"it could not be measured: {spent}"), []
        evidence = Evidence(nominee.changes_from(self.start), validation, earlier, tried)
        return GATES[self.settings.gate](evidence), validation

    async def _pairs(self, adapter: Adapter, tasks: Sequence[Task]) -> list[Pair]:
        return paired.pairs(await self.runner.run(self.start, tasks), await self.runner.run(adapter, tasks))

    def _report(
        self,
        result: Adapter,
        decision: Decision,
        search: _Search,
        validation: Gain | None,
        test: Gain | None,
        notes: Sequence[str],
    ) -> Report:
        splits, noted = self.splits, self.logbook.notes
        parts = {"train": splits.train, "validation": splits.validation, "test": splits.test, "keep": splits.keep}
        return Report(
            settings=self.settings,
            decision=decision,
            stopped=search.stopped,
            version=self.logbook.history.add(result, self.start, ""),
            digest=result.digest,
            candidates=len({note.version for note in noted if note.status in ("kept", "dropped")}),
            splits={
                name: Part(len(tasks), tuple(sorted({task.family for task in tasks})))
                for name, tasks in parts.items()
                if tasks
            },
            validation=validation,
            test=test,
            stream=search.stream,
            curve=tuple(
                Point(
                    note.version,
                    note.score,
                    *((note.spent.rollouts, note.seconds) if note.status == "kept" else (0, 0)),
                )
                for note in noted
                if note.score is not None and note.status in ("start", "kept")
            ),
            spent=self.ledger.spent,
            seconds=self.ledger.seconds,
            notes=tuple(notes),
        )
