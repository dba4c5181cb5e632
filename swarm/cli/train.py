"""`swarm train`."""

import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

import typer

from lean_project.errors import BadInput
from lemma_store.journal import Journal
from lemma_store.text import printable
from swarm.cli import training_options as shared
from swarm.cli.options import Ray
from swarm.home import runs_folder

DEFAULT_MINUTES = 30


def train(
    paths: shared.Paths,
    out: Annotated[str, typer.Option(metavar="DIR", help="The resulting adapter. Repeat the command to resume.")],
    method: Annotated[str | None, typer.Option(metavar="NAME", help="How to search. Default: gsqd.")] = None,
    adapter: Annotated[str | None, typer.Option(metavar="NAME_OR_DIR", help="Where to start.")] = None,
    validation: Annotated[list[str] | None, typer.Option(metavar="PATH", help="Tasks for the gate.")] = None,
    test: Annotated[list[str] | None, typer.Option(metavar="PATH", help="Tasks to score once, at the end.")] = None,
    keep: Annotated[list[str] | None, typer.Option(metavar="PATH", help="Earlier tasks that must not regress.")] = None,
    gate: Annotated[str, typer.Option(metavar="NAME", help="significant, positive or none.")] = "significant",
    setting: Annotated[list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="A method's setting.")] = None,
    from_run: Annotated[list[str] | None, typer.Option(metavar="RUN", help="Mine this run's proofs too.")] = None,
    seed: shared.Seed = 0,
    workers: shared.Workers = None,
    ray: Ray = None,
    heartbeats: shared.Heartbeats = shared.GOAL_HEARTBEATS,
    timeout: shared.Timeout = None,
    max_minutes: Annotated[
        float | None, typer.Option(metavar="N", min=0, help="Default: 30, if no other limit.")
    ] = None,
    max_rollouts: Annotated[int | None, typer.Option(metavar="N", min=0, help="Attempts at tasks, in all.")] = None,
    max_heartbeats: Annotated[int | None, typer.Option(metavar="N", min=0, help="Lean's work, in all.")] = None,
    max_tokens: shared.MaxTokens = None,
    max_cost: shared.MaxCost = None,
    model: shared.Model = None,
    base_url: shared.BaseUrl = None,
    teacher: Annotated[str | None, typer.Option(metavar="NAME", help="Another model, or `miner`.")] = None,
    codex: shared.Codex = False,
    agents: shared.Agents = 0,
    documents: shared.Documents = None,
    scoring: shared.Rule = shared.Scoring.official,
    tolerance: shared.Tolerance = 0,
    splits: Annotated[str | None, typer.Option(metavar="DIR", help="Lists of uids, or `officeqa`.")] = None,
    stream: Annotated[bool, typer.Option("--stream", help="Learn on the test tasks, in order, blind.")] = False,
    hide_verdicts: Annotated[bool, typer.Option("--hide-verdicts", help="Show the method no scores.")] = False,
    compare: Annotated[bool, typer.Option("--compare", help="Tabulate all methods, or --method A,B.")] = False,
    continual: Annotated[bool, typer.Option("--continual", help="Tabulate transfer and forgetting.")] = False,
    seeds: Annotated[int, typer.Option(metavar="N", min=1, max=100, help="Trainings of each method compared.")] = 3,
    json: shared.Json = False,
) -> None:
    """Train an adapter on problems. The result is kept only if it is measurably better."""
    import anyio
    import msgspec

    from adapters import figures
    from adapters.budget import Budget
    from adapters.methods.registry import method_names
    from adapters.report import Settings
    from swarm.training import runs
    from swarm.training.options import SubjectOptions, TrainOptions
    from swarm.training.progress import open_display

    if max_minutes is None and max_rollouts is None and max_heartbeats is None:
        max_minutes = DEFAULT_MINUTES
    budget = Budget(max_minutes and 60 * max_minutes, max_heartbeats, max_rollouts, max_tokens, max_cost)
    options = TrainOptions(
        tuple(paths),
        out,
        adapter,
        Settings(method or "gsqd", _assignments(setting or []), gate, seed, budget, stream or hide_verdicts),
        SubjectOptions(
            heartbeats,
            timeout,
            model,
            base_url,
            codex,
            agents,
            teacher,
            tuple(from_run or ()),
            documents,
            scoring.value,
            tolerance,
            ray,
        ),
        workers,
        tuple(validation or ()),
        tuple(test or ()),
        tuple(keep or ()),
        splits,
        stream,
        shlex.join(["swarm", *(word.replace(base_url, "URL") if base_url else word for word in sys.argv[1:])]),
    )
    with _new_journal() as journal, open_display() as display:
        if compare or continual:
            methods = method.split(",") if method else method_names()
            standings = anyio.run(runs.compare, options, methods, seeds, continual, journal, display)
            document = {"methods": standings}
            lines = [figures.table(standings), f"The plot is {out}/plot.svg"]
        else:
            report = anyio.run(runs.train, options, journal, display)
            document = msgspec.structs.asdict(report)
            lines = ["Learning curve", *figures.curve(report.curve), ""] * bool(report.curve) + report.summary()
            lines.append(f"Use it with --adapter {shlex.quote(out)}")
    if json:
        typer.echo(msgspec.json.encode({"run": journal.run, "out": out, **document}))
    else:
        typer.echo(printable("\n".join(lines)))


@contextmanager
def _new_journal() -> Iterator[Journal]:
    """A training that is refused leaves no empty run, which `watch` and `resume` would take for the latest."""
    journal, has_begun = Journal.create(runs_folder()), True
    try:
        with journal:
            try:
                yield journal
            finally:
                journal.flush()
                has_begun = journal.last() is not None
    finally:
        if not has_begun:
            journal.path.unlink()


def _assignments(settings: list[str]) -> dict[str, str]:
    if wrong := [setting for setting in settings if "=" not in setting]:
        raise BadInput(f"--set takes KEY=VALUE, not `{wrong[0]}`")
    return dict(setting.split("=", 1) for setting in settings)
