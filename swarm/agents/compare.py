"""`swarm bench --compare`: one agent, the best of N, and the swarm, each with the same budget for each problem."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean

import anyio
from msgspec import Struct, structs

from adapters.paired import interval, p_value
from lean_project.errors import BadInput
from lemma_store.library import Library
from swarm.agents.hiring import Crew
from swarm.api import Observer, open_run
from swarm.models.budget import Budget
from swarm.proving import prove_file
from swarm.results import FileResult
from swarm.run import Run
from swarm.selection import Target, find_targets
from swarm.settings import Settings


class Arm(Struct):
    name: str
    scores: list[float] = []  # for each problem, the share of its goals proved or refuted
    tokens: int = 0
    dollars: float = 0


class Difference(Struct):
    of: str
    over: str
    mean: float
    low: float  # a 95% bootstrap interval over problems
    high: float
    p: float  # of the exact two-sided sign-flip test


class Comparison(Struct):
    run: str
    budget: str  # of one arm on one problem
    problems: list[str]
    arms: list[Arm]
    differences: list[Difference]
    files: list[FileResult]  # the swarm's
    stopped_by: str | None = None


async def compare(paths: Sequence[str], settings: Settings, observer: Observer, stop: anyio.Event) -> Comparison:
    if not settings.has_agents:
        raise BadInput("--compare needs --model or --codex")
    if settings.library or settings.output:
        raise BadInput("--compare takes no --library or --output: one arm would see another's proofs")
    targets = await find_targets(paths, observer.report)
    settings = structs.replace(settings, write=False, use_library=False)
    async with open_run("bench", targets, settings, observer, stop) as (run, journal):
        crew = run.crew
        assert crew
        shapes = [("one agent", 1, 1), (f"best of {crew.size}", crew.size, 1), (f"swarm of {crew.size}", 1, crew.size)]
        shares = len(shapes) * len(targets)
        result = Comparison(
            journal.run, str(_share(crew.budget, shares)), [], [Arm(name) for name, *_ in shapes], [], []
        )
        for target in targets:
            rounds = [await _tries(run, crew, target, tries, size, shares) for _, tries, size in shapes]
            if crew.failure or run.stop.is_set():  # a problem counts for all arms or for none
                result.stopped_by = str(crew.failure or "the user")
                break
            result.files.append(rounds[-1][-1][0])
            if result.files[-1].goals:
                result.problems.append(str(target.path))
                for arm, tries_made in zip(result.arms, rounds, strict=True):
                    arm.scores.append(_score([file for file, _ in tries_made]))
                    arm.tokens += sum(budget.tokens for _, budget in tries_made)
                    arm.dollars += sum(budget.dollars for _, budget in tries_made)
        if crew.failure and not result.problems:
            raise crew.failure
    one, best, swarm = result.arms
    if result.problems:
        result.differences = [_difference(swarm, one), _difference(swarm, best), _difference(best, one)]
    return result


async def _tries(
    run: Run, crew: Crew, target: Target, tries: int, size: int, shares: int
) -> list[tuple[FileResult, Budget]]:
    """Independent tries, each with an empty library and its part of the budget, until the problem is settled."""
    made: list[tuple[FileResult, Budget]] = []
    while len(made) < tries and not (crew.failure or run.stop.is_set()):
        own = replace(crew, size=size, budget=_share(crew.budget, shares * tries))
        with Library(None) as empty:
            made.append((await prove_file(replace(run, library=empty, crew=own), target), own.budget))
        crew.failure = own.failure
        if not made[-1][0].goals or _score([file for file, _ in made]) == 1:
            break
    return made


def _share(budget: Budget, shares: int) -> Budget:
    dollars, tokens = budget.max_cost, budget.max_tokens
    return Budget(None if dollars is None else dollars / shares, None if tokens is None else tokens // shares)


def _score(files: Sequence[FileResult]) -> float:
    settled = {i for file in files for i, goal in enumerate(file.goals) if goal.status in ("proved", "refuted")}
    return len(settled) / max(1, *(len(file.goals) for file in files))


def _difference(of: Arm, over: Arm) -> Difference:
    gains = [mine - theirs for mine, theirs in zip(of.scores, over.scores, strict=True)]
    p = min(1.0, 2 * min(p_value(gains), p_value([-gain for gain in gains])))
    return Difference(of.name, over.name, fmean(gains), *interval(gains), p)


def table(comparison: Comparison) -> list[str]:
    count = len(comparison.problems)
    arms = [
        f"{arm.name:<14}{sum(arm.scores):>6g} of {count}{arm.tokens:>14,} tokens"
        + (f"  ${arm.dollars:.2f}" if arm.dollars else "")
        for arm in comparison.arms
    ]
    differences = [
        f"{d.of} against {d.over}: {d.mean:+.1%} (95% interval {d.low:+.1%} to {d.high:+.1%}, p = {d.p:.2g})"
        + ("" if d.p < 0.05 else ", which may be chance")
        for d in comparison.differences
    ]
    stopped = [f"Stopped early by {comparison.stopped_by}"] if comparison.stopped_by else []
    return [f"Each arm had {comparison.budget} for each problem.", *arms, *differences, *stopped]
