"""The holes of files, with no search."""

from lean_project.cache import Report
from lean_project.lake import setup_file
from lean_project.pool import open_pool
from lean_project.source import Source
from swarm.repair.jobs import find_jobs
from swarm.results import FileResult, GoalResult, RunResult
from swarm.selection import Target, find_targets, select_holes
from swarm.settings import Settings


async def list_holes(paths: list[str], settings: Settings, report: Report) -> RunResult:
    files = []
    async with open_pool(report) as pool:
        for target in await find_targets(paths, report):
            if not settings.repair and target.can_be_skipped():
                continue
            source = Source.read(target.path)
            async with pool.open(await setup_file(target.path, report), source) as document:
                goals = [
                    GoalResult(
                        name=hole.name,
                        line=hole.line,
                        status="open",
                        statement="\n".join(goal.statement for goal in hole.gap.goals),
                        reason=hole.gap.obstacle,
                        remaining=[goal.text for goal in hole.gap.goals],
                    )
                    for hole in select_holes(document.holes, source, target, settings.theorems)
                ]
                if settings.repair and document.errors:
                    goals += [
                        job.result
                        for job in await find_jobs(document, Target(target.path), settings.theorems)
                        if job.is_broken
                    ]
                errors = [error.located(target.path) for error in document.errors]
                files.append(FileResult(path=str(target.path), seconds=0, goals=goals, errors=errors))
    return RunResult(run="", files=files)
