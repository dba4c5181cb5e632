"""`swarm adapter`."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from lean_project.errors import BadInput
from lemma_store.text import printable
from swarm.cli import training_options as shared
from swarm.cli.ink import say

if TYPE_CHECKING:
    from adapters.adapter import Adapter

app = typer.Typer(help="List, inspect, score and deploy adapters.", no_args_is_help=True, rich_markup_mode=None)

VERSIONED = "A name or a folder; NAME@3 is its version 3."
Which = Annotated[str, typer.Argument(metavar="ADAPTER", help="A name or a folder.")]


def _print(lines: list[str], document: object, json: bool) -> None:
    import msgspec

    typer.echo(msgspec.json.encode(document) if json else printable("\n".join(lines)))


def _parse(reference: str) -> tuple[str, int | None]:
    name, _, number = reference.rpartition("@")
    if name and number.removeprefix("v").isdecimal() and not Path(reference).is_dir():
        return name, int(number.removeprefix("v"))
    return reference, None


def _version(reference: str) -> "Adapter":
    """An adapter as it is now, or as `ADAPTER@3` was."""
    from adapters.history import History
    from swarm.find_adapter import adapter_folder, find_adapter

    name, number = _parse(reference)
    return find_adapter(name) if number is None else History(adapter_folder(name)).adapter(number)


@app.command("list")
def list_adapters(json: shared.Json = False) -> None:
    """List adapters. They are built in, in SWARM_HOME/adapters, or in the current folder."""
    from adapters.adapter import MANIFEST, Adapter
    from adapters.errors import AdapterError
    from swarm.find_adapter import named_adapters

    nearby = {f"./{path.parent}": path.parent for path in sorted(Path().glob(f"*/{MANIFEST}"))}
    found = []
    for name, folder in (named_adapters() | nearby).items():
        try:
            adapter = Adapter.load(folder)
            origin = adapter.manifest.description if adapter.name == folder.name else f"From {adapter.name}"
            skills = len(adapter.skills)
            about = f"{adapter.digest[:8]}  {skills:>2} {'skill ' if skills == 1 else 'skills'}  {origin}"
        except AdapterError as error:
            about = f"broken: {error}"
        found.append({"name": name, "folder": str(folder), "about": about})
    _print([f"{entry['name']:<12} {entry['about']}" for entry in found], {"adapters": found}, json)


@app.command()
def log(adapter: Which = "default", json: shared.Json = False) -> None:
    """List every version, with its parent and the evidence. A star marks the one in use."""
    from adapters.history import History
    from swarm.find_adapter import adapter_folder, find_adapter

    history = History(adapter_folder(adapter))
    current = history.number_of(find_adapter(adapter))
    lines, versions = [], []
    for version in history.versions:
        notes = [note for note in history.notes if note.version == version.number]
        parent = f" (from v{version.parent})" if version.parent else ""
        lines.append(f"{'*' if version.number == current else ' '} v{version.number}{parent} {version.title}")
        lines += [f"      {note.status}: {note.evidence}" for note in notes] or ["      not judged"]
        facts = {name: getattr(version, name) for name in ("number", "digest", "parent", "title")}
        versions.append({**facts, "notes": notes})
    if current is None:
        lines.append(f"{adapter} has been edited by hand." if lines else f"{adapter} has no history of training.")
    _print(lines, {"current": current, "versions": versions}, json)


@app.command()
def diff(
    first: Annotated[str, typer.Argument(metavar="ADAPTER", help=VERSIONED)],
    second: Annotated[str | None, typer.Argument(metavar="OTHER", help="The same.")] = None,
) -> None:
    """Show how two adapters or versions differ. With one, show what it changed."""
    from adapters import history
    from swarm.find_adapter import adapter_folder

    before, after = _version(first), _version(second or first)
    if second is None:
        name, number = _parse(first)
        past = history.History(adapter_folder(name))
        parent = past.versions[number - 1].parent if number else past.previous(after)
        before = past.adapter(parent) if parent else after
    typer.echo(printable(history.diff(before, after)) or "No difference.")


@app.command()
def rollback(
    adapter: Which,
    version: Annotated[str | None, typer.Argument(metavar="VERSION", help="By default, the one in use before.")] = None,
) -> None:
    """Put an earlier version back. No version is lost, hand edits included."""
    from adapters.history import restore
    from swarm.find_adapter import adapter_folder

    if version is not None and not version.removeprefix("v").isdecimal():
        raise BadInput(f"a version is a number from `swarm adapter log`, not `{version}`")
    number = restore(adapter_folder(adapter), None if version is None else int(version.removeprefix("v")))
    typer.echo(printable(f"{adapter} is now v{number}"))


@app.command("eval")
def evaluate(
    paths: shared.Paths,
    adapter: Annotated[str | None, typer.Option(metavar="ADAPTER[@N]", help="Or give it before the paths.")] = None,
    against: Annotated[str | None, typer.Option(metavar="ADAPTER[@N]", help="Compare, task by task.")] = None,
    seed: shared.Seed = 0,
    workers: shared.Workers = None,
    heartbeats: shared.Heartbeats = shared.GOAL_HEARTBEATS,
    timeout: shared.Timeout = None,
    model: shared.Model = None,
    base_url: shared.BaseUrl = None,
    codex: shared.Codex = False,
    agents: shared.Agents = 0,
    max_tokens: shared.MaxTokens = None,
    max_cost: shared.MaxCost = None,
    documents: shared.Documents = None,
    scoring: shared.Rule = shared.Scoring.official,
    tolerance: shared.Tolerance = 0,
    json: shared.Json = False,
) -> None:
    """Score an adapter, with no library and no learning."""
    import anyio

    from adapters import paired
    from adapters.budget import Budget
    from adapters.evaluation import evaluate
    from adapters.tasks import Rollout
    from swarm.find_adapter import is_adapter
    from swarm.training.options import SubjectOptions
    from swarm.training.subject import default_adapter, open_subject

    if adapter is None and len(paths) > 1 and is_adapter(_parse(paths[0])[0]):
        adapter, *paths = paths
    adapters = [_version(name) for name in (adapter or default_adapter(paths), against) if name]
    options = SubjectOptions(
        heartbeats, timeout, model, base_url, codex, agents, None, (), documents, scoring.value, tolerance
    )

    async def score() -> list[list[Rollout]]:
        budget = Budget(tokens=max_tokens, dollars=max_cost)
        async with open_subject(paths, options, budget, say) as subject:
            tasks = await subject.tasks(paths)
            return await evaluate(subject.domain, adapters, tasks, seed, workers or os.cpu_count() or 1, subject.budget)

    rollouts, *baseline = anyio.run(score)
    mean = paired.mean_score(rollouts)
    low, high = paired.share_interval(mean, len(rollouts))
    gain = paired.gain(paired.pairs(baseline[0], rollouts)) if baseline else None
    lines = [f"{'failed' if rollout.failed else 'solved'}  {rollout.task.id}" for rollout in rollouts]
    lines.append(f"{mean:.0%} of {len(rollouts)} tasks (95% interval {low:.0%} to {high:.0%})")
    lines += [f"Against {against}: {gain}"] if gain else []
    tasks = [{"id": rollout.task.id, "score": rollout.score, "cost": rollout.cost} for rollout in rollouts]
    _print(lines, {"score": mean, "low": low, "high": high, "gain": gain, "tasks": tasks}, json)


@app.command()
def deploy(
    adapter: Annotated[str, typer.Argument(metavar="ADAPTER", help=VERSIONED)] = "default",
    workspace: Annotated[
        Path | None, typer.Argument(metavar="WORKSPACE", help="By default, the current folder.")
    ] = None,
    undo: Annotated[bool, typer.Option("--undo", help="Remove what was deployed.")] = False,
) -> None:
    """Write an adapter into a workspace, for stock Codex."""
    from adapters import deploy as deployment
    from swarm.find_adapter import is_adapter

    if workspace is None and not is_adapter(adapter) and Path(adapter).is_dir():
        adapter, workspace = "default", Path(adapter)
    folder = (workspace or Path()).resolve()
    if undo:
        deployment.undo(folder)
        typer.echo(printable(f"Removed from {folder}"))
        return
    server = [sys.executable, "-P", "-m", "swarm", "mcp", str(folder), "--adapter", str(folder / deployment.COPY)]
    written = deployment.deploy(_version(adapter), folder, server)
    done = f"Deployed the adapter `{adapter}` in {folder}. Codex starts the tools once you trust the folder."
    typer.echo(printable("\n".join([*written, done])))
