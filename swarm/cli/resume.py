"""`swarm resume`."""

from functools import partial
from typing import Annotated

import typer
from typer import Option

from swarm.cli.options import Ray
from swarm.cli.runs import Run


def resume(
    run: Run = None,
    timeout: Annotated[
        float | None, Option(metavar="SECONDS", min=0.001, help="For each file. Default: what the run had.")
    ] = None,
    max_cost: Annotated[float | None, Option(metavar="USD", min=0, help="A new cap, on all the run spends.")] = None,
    max_tokens: Annotated[int | None, Option(metavar="N", min=0, help="Likewise.")] = None,
    ray: Ray = None,
    as_json: Annotated[bool, Option("--json", help="Print one JSON document.")] = False,
    no_tui: Annotated[bool, Option("--no-tui", help="Print plain progress.")] = False,
) -> None:
    """Continue a prove or bench run that was killed, stopped or out of time."""
    from swarm.api import resume_async
    from swarm.cli.proving import Presentation, present
    from swarm.resume.resumption import Resumption

    changes = {"timeout": timeout, "max_cost": max_cost, "max_tokens": max_tokens, "ray": ray}
    found = Resumption.find(run, {name: value for name, value in changes.items() if value is not None})
    is_bench = found.started.command == "bench"
    presentation = Presentation(is_bench, as_json, diff=not (is_bench or found.settings.write), tui=not no_tui)
    raise typer.Exit(present(partial(resume_async, found), presentation))
