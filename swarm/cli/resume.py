"""`swarm resume`."""

from functools import partial
from typing import Annotated

import typer
from typer import Option

from swarm.cli.runs import Run


def resume(
    run: Run = None,
    timeout: Annotated[
        float | None, Option(metavar="SECONDS", min=0.001, help="For each file. Default: what the run had.")
    ] = None,
    max_cost: Annotated[float | None, Option(metavar="USD", min=0, help="A new cap, on all the run spends.")] = None,
    max_tokens: Annotated[int | None, Option(metavar="N", min=0, help="A new cap, on all the run's tokens.")] = None,
    ray: Annotated[
        str | None, Option(metavar="ADDRESS", help="HOST:PORT, auto, local or off. Default: what the run had.")
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print one JSON document.")] = False,
    no_tui: Annotated[bool, Option("--no-tui", help="Print plain progress.")] = False,
) -> None:
    """Continue a run that was killed, stopped or out of time."""
    from swarm.api import resume_async
    from swarm.cli.proving import Presentation, present
    from swarm.resume.resumption import Resumption

    given = {"timeout": timeout, "max_cost": max_cost, "max_tokens": max_tokens, "ray": ray}
    changes = {name: value for name, value in given.items() if value is not None}
    found = Resumption.find(run, changes | {"ray": None} if ray == "off" else changes)
    is_bench = found.started.command == "bench"
    diff = not (is_bench or found.settings.write)
    presentation = Presentation(is_bench, as_json, diff, tui=not no_tui, is_repair=found.settings.repair)
    raise typer.Exit(present(partial(resume_async, found), presentation))
