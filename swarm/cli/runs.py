"""`swarm runs`, `swarm watch` and `swarm report`: looking at runs through their journals."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from lean_project.errors import BadInput
from lemma_store.database import StoreError
from lemma_store.journal import Journal, list_runs
from swarm.cli.ink import say
from swarm.home import runs_folder


def _runs_beginning(incomplete: str) -> list[str]:
    return [run for run in reversed(list_runs(runs_folder())) if run.startswith(incomplete)]


Run = Annotated[
    str | None,
    typer.Argument(
        metavar="RUN", help="A run's id, or either end of it. The latest if left out.", autocompletion=_runs_beginning
    ),
]


class Format(StrEnum):
    html = "html"
    dot = "dot"
    mermaid = "mermaid"


SUFFIXES = {Format.html: ("", ".html", ".htm"), Format.dot: (".dot", ".gv"), Format.mermaid: (".mmd", ".mermaid")}


def runs(
    limit: Annotated[int, typer.Option(min=0, metavar="N", help="How many to list; 0 for all.")] = 20,
    json: Annotated[bool, typer.Option("--json", help="Print one JSON document.")] = False,
) -> None:
    """List runs, latest first."""
    import msgspec
    from rich.console import Console

    from tui.listing import Summary, summarise, table

    known = list_runs(runs_folder())
    summaries = []
    for run in reversed(known[-limit:]):
        try:
            with Journal(runs_folder() / f"{run}.db") as journal:
                summaries.append(summarise(journal))
        except StoreError as error:
            summaries.append(Summary(run, "unreadable", error=str(error)))
    if json:
        print(msgspec.json.encode({"runs": summaries}).decode())
    elif not summaries:
        print("No runs yet; `swarm prove FILE` starts one.")
    else:
        Console(width=None if sys.stdout.isatty() else 400).print(table(summaries))
        if len(known) > len(summaries):
            say(f"… and {len(known) - len(summaries)} older; --limit 0 lists all.")


def watch(run: Run = None) -> None:
    """Watch and steer a live run, or replay a finished one."""
    with Journal.open(runs_folder(), run) as journal:
        if not (sys.stdin.isatty() and sys.stderr.isatty()):
            raise BadInput("`swarm watch` needs a terminal; `swarm report` writes a run to a file")
        from tui.app import SwarmApp

        app = SwarmApp(journal)
        app.run()
    if app.failure:
        raise app.failure
    raise typer.Exit(app.return_code or 0)


def report(
    run: Run = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Where to write; its suffix sets the format.")
    ] = None,
    format: Annotated[Format | None, typer.Option(help="The page, or the graph alone.")] = None,
    everything: Annotated[bool, typer.Option("--all", help="Draw every route, not only the best.")] = False,
) -> None:
    """Write a run as an HTML page, or its graph as DOT or Mermaid."""
    from tui.report.diagrams import dot, mermaid
    from tui.report.page import page

    if output and (output.is_dir() or not output.parent.is_dir()):
        raise BadInput(f"cannot write {output}: {'it is a folder' if output.is_dir() else 'its folder does not exist'}")
    if output and output.suffix == ".lean":
        raise BadInput(f"{output} would be a Lean file; name the report .html, .dot or .mmd")
    suffix = output.suffix.lower() if output else ""
    format = format or next((kind for kind, suffixes in SUFFIXES.items() if suffix in suffixes), None)
    if format is None:
        raise BadInput(f"a report cannot be {suffix}; name it .html, .dot or .mmd, or give --format")
    with Journal.open(runs_folder(), run) as journal:
        text = {Format.html: page, Format.dot: dot, Format.mermaid: mermaid}[format](journal, everything)
    if output is None and format is Format.html and sys.stdout.isatty():
        output = Path(f"swarm-{journal.run}.html")
    if output is None:
        sys.stdout.buffer.write(text.encode())
    else:
        output.write_text(text, encoding="utf-8")
        say(f"Wrote {output}")
