"""`swarm prove` and `swarm bench`, which take the same options."""

from typing import Annotated

import typer
from typer import Argument, Option

from lean_project.errors import BadInput

MOST_WORKERS = 256


def prove(
    context: typer.Context,
    paths: Annotated[list[str], Argument(metavar="PATH...", help="A file, File.lean:LINE or a folder.")],
    theorem: Annotated[list[str] | None, Option(metavar="NAME", help="Only this declaration. Repeatable.")] = None,
    list_only: Annotated[bool, Option("--list", help="Show the holes and stop.")] = False,
    seed: Annotated[int | None, Option(metavar="N", help="For the random tests.")] = None,
    timeout: Annotated[
        float | None,
        Option(metavar="SECONDS", min=0.001, help="For each file. Default: 60, or 5 a hole if that is more."),
    ] = None,
    workers: Annotated[
        int | None, Option(metavar="N", min=1, max=MOST_WORKERS, help="Attempts at once. Default: one a core.")
    ] = None,
    output: Annotated[str | None, Option(metavar="FILE", help="Write the result here, not in place.")] = None,
    diff: Annotated[bool, Option("--diff", help="Print a patch and write nothing.")] = False,
    as_json: Annotated[bool, Option("--json", help="Print one JSON document.")] = False,
    library: Annotated[str | None, Option(metavar="FILE", help="The library of lemmas to use.")] = None,
    no_library: Annotated[bool, Option("--no-library", help="Neither read nor write a library.")] = False,
    adapter: Annotated[str | None, Option(metavar="NAME_OR_DIR", help="The skills and budgets to use.")] = None,
    no_tui: Annotated[bool, Option("--no-tui", help="Print plain progress.")] = False,
    no_symbolic: Annotated[bool, Option("--no-symbolic", help="Leave the proving to agents.")] = False,
    allow_axiom: Annotated[list[str] | None, Option(metavar="NAME", help="Accept this axiom too. Repeatable.")] = None,
) -> None:
    """Fill the sorrys of Lean files, in place."""
    from swarm.cli.project_settings import with_project_settings
    from swarm.cli.proving import Presentation, run_command

    if output and diff:
        raise BadInput("give --output or --diff, not both")
    if library and no_library:
        raise BadInput("give --library or --no-library, not both")
    given = {
        "theorems": tuple(theorem) if theorem else None,
        "seed": seed,
        "timeout": timeout,
        "workers": workers,
        "output": output,
        "write": False if diff else None,
        "library": library,
        "use_library": False if no_library else None,
        "adapter": adapter,
        "symbolic": False if no_symbolic else None,
        "allowed_axioms": tuple(allow_axiom) if allow_axiom else None,
    }
    chosen: dict[str, object] = {name: value for name, value in given.items() if value is not None}
    settings = with_project_settings(paths, chosen, is_bench=context.info_name == "bench")
    presentation = Presentation(is_bench=context.info_name == "bench", as_json=as_json, diff=diff, tui=not no_tui)
    raise typer.Exit(run_command(paths, settings, presentation, list_only=list_only))
