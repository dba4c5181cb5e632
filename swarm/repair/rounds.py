"""Repairs a file in rounds. Each proves a draft, in which more is cut out of the proofs that are still broken."""

import itertools
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from textwrap import dedent

import anyio
import msgspec

from lean_project.document import Document, Hole
from lean_project.lake import setup_file
from lean_project.patching import composed, moved
from lean_project.source import Edit, Source, check_writable, edited, unified_diff
from lean_project.verdict import Judge, Verdict, open_judge
from lemma_store import events
from swarm.outcomes import judge_goal
from swarm.placing import Placer
from swarm.repair.jobs import Job, find_jobs
from swarm.results import FileResult, GoalResult
from swarm.run import Run
from swarm.selection import Target
from swarm.workbench import AGENT_SECONDS, BASE_SECONDS, SECONDS_PER_HOLE, Workbench, open_workbench


async def repair(
    run: Run, target: Target, source: Source, destination: Path | None
) -> tuple[FileResult, Source, float] | None:
    """The result, the new text and the seconds that were not search; or None if nothing is broken."""
    setup, settings = await setup_file(target.path, run.report), run.settings
    async with run.pool.open(setup, source, settings.timeout) as document:
        with anyio.fail_after(settings.timeout):
            jobs = await find_jobs(document, target, settings.theorems) if document.errors else []
        if not any(job.is_broken for job in jobs):
            return None
        if destination:
            check_writable(destination)
        usual = AGENT_SECONDS if run.crew else max(BASE_SECONDS, SECONDS_PER_HOLE * len(jobs))
        whole = document.began + settings.timeout - time.monotonic() if settings.timeout else usual
        deadline = time.monotonic() + run.search_seconds(whole, len(jobs))
        async with open_judge(setup, source.text.decode(), run.report, settings.allowed_axioms, run.spares) as judge:
            work = _Repair(run, target, source, document, judge, jobs)
            for number in itertools.count():
                waiting = [job for job in jobs if job.drafts and not job.is_done]
                if not waiting or run.stop.is_set():
                    break
                rounds_left = max(1, *(len(job.drafts) - number for job in waiting))
                await work.round(number, waiting, deadline, rounds_left)
                if rounds_left == 1 or time.monotonic() > deadline:
                    break
    return work.result(), source.with_edits(work.edits), time.monotonic() - document.began - work.searching


@dataclass
class _Repair:
    run: Run
    target: Target
    source: Source
    document: Document  # of the user's own text
    judge: Judge  # likewise
    jobs: list[Job]
    edits: list[Edit] = field(default_factory=list)  # that have passed it
    verdict: Verdict | None = None
    searching: float = 0

    async def round(self, number: int, jobs: list[Job], deadline: float, rounds_left: int) -> None:
        drafted = sorted([*self.edits, *(edit for job in jobs for edit in job.draft(number))])
        spans = {job: (moved(drafted, job.start), moved(drafted, job.stop)) for job in jobs}

        def holes_of(job: Job, holes: Sequence[Hole]) -> list[Hole]:
            return [hole for hole in holes if spans[job][0] <= hole.gap.start < spans[job][1]]

        def choose(document: Document) -> list[Hole]:
            return [hole for job in jobs for hole in holes_of(job, document.holes)]

        if names := ", ".join(job.result.name for job in jobs if 0 < number < len(job.drafts)):
            self.run.record(events.Notice(f"what was kept of {names} led to no proof; cutting out more"))
        draft = self.source.with_edits(drafted)
        async with open_workbench(self.run, self.target, draft, choose) as bench:
            bench.ends = bench.opened + (deadline - bench.opened) / rounds_left
            await bench.search()
            result, _ = await bench.finish()
        self.searching += bench.searched - bench.opened
        await self._keep(_Round(bench, drafted, {job: holes_of(job, bench.holes) for job in jobs}), result, number)

    async def _keep(self, done: "_Round", result: FileResult, number: int) -> None:
        goals = {goal.node: goal for goal in result.goals if goal.node}
        filled = []
        for job, holes in done.holes.items():
            parts = [goals[nodes[0].id] for hole in holes if (nodes := done.bench.board.nodes_of(hole))]
            # A `sorry` that the user wrote may stay. One of ours may not.
            if all(hole in done.bench.placed.fills for hole in holes if done.is_ours(hole) or not job.is_broken):
                filled.append(job)
            _summarise(job, parts, is_filled=job in filled, is_whole=number >= len(job.drafts) - 1)
        await self._bisect(done, [], filled)

    async def _bisect(self, done: "_Round", kept: list[Job], doubted: list[Job]) -> list[Job]:
        if not doubted:
            return kept
        edits = done.edits(self.source.text, kept + doubted)
        verdict = await self.judge.check(edited(self.source.text, edits).decode(), self.document)
        if verdict.intact:
            self.edits, self.verdict = edits, verdict
            for job in doubted:
                job.is_done = True
            return kept + doubted
        if len(doubted) == 1:
            refused = doubted[0].result
            refused.status, refused.proof, refused.helpers = "open", None, []
            refused.reason = f"the verdict refused the repair: {verdict.damage[0]}"
            return kept
        half = len(doubted) // 2
        return await self._bisect(done, await self._bisect(done, kept, doubted[:half]), doubted[half:])

    def result(self) -> FileResult:
        path, solved = self.target.path, self.source.with_edits(self.edits)
        for job in self.jobs:
            if self.verdict and job.is_done and job.result.status != "refuted":
                judge_goal(job.result, [each for each in self.verdict.declarations if each.start == job.command])
                if job.is_broken:
                    job.result.proof = _lines(solved, moved(self.edits, job.start), moved(self.edits, job.stop))
        result = FileResult(path=str(path), seconds=0, goals=[job.result for job in self.jobs])
        messages = (self.verdict or self.document).messages
        result.errors = [message.located(path) for message in messages if message.severity == "error"]
        result.diff = unified_diff(path, self.source, solved)
        return result


@dataclass
class _Round:
    bench: Workbench
    drafted: list[Edit]
    holes: dict[Job, list[Hole]]

    def is_ours(self, hole: Hole) -> bool:
        ends = ((moved(self.drafted, edit.stop), edit) for edit in self.drafted)
        return any(stop - len(edit.text.encode()) <= hole.gap.start < stop for stop, edit in ends)

    def edits(self, text: bytes, jobs: list[Job]) -> list[Edit]:
        """Of the original. The other jobs of the round get none, so they stay as they were."""
        placed = self.bench.placed.fills
        fills = [placed[hole] for job in jobs for hole in self.holes[job] if hole in placed]
        edits = composed(text, self.drafted, Placer(self.bench.board, self.bench.judge).edits(fills))
        others = [job for job in self.holes if job.is_broken and job not in jobs]
        return [edit for edit in edits if not any(job.start < edit.start <= job.stop for job in others)]


def _summarise(job: Job, parts: list[GoalResult], *, is_filled: bool, is_whole: bool) -> None:
    """One result from those of the job's holes. A false piece says only that the kept part leads nowhere."""
    telling = next((part for part in parts if part.proof is None and not is_filled), parts[0] if parts else job.result)
    result = msgspec.structs.replace(telling, name=job.result.name, line=job.result.line)
    result.helpers = list(dict.fromkeys(helper for part in parts for helper in part.helpers)) if is_filled else []
    result.from_library = sum(part.from_library for part in parts) if is_filled else 0
    if result.status == "refuted" and not is_whole:
        result.status, result.counterexample = "open", None
    job.result, job.is_done = result, result.status == "refuted"


def _lines(source: Source, start: int, stop: int) -> str:
    return dedent(source.text[source.text.rfind(b"\n", 0, start) + 1 : stop].decode())
