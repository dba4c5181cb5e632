"""`swarm prove` and `swarm bench`, which take the same options."""

from typing import Annotated

import typer
from typer import Argument, Option

from lean_project.errors import BadInput
from swarm.cli import options
from swarm.cli.ink import say
from swarm.settings import MOST_WORKERS


def prove(
    context: typer.Context,
    paths: Annotated[list[str], Argument(metavar="PATH", help="A file, File.lean:LINE or a folder.")],
    theorems: Annotated[
        list[str] | None, Option("--theorem", metavar="NAME", help="Only this declaration. Repeatable.")
    ] = None,
    list_only: Annotated[bool, Option("--list", help="Show the holes and stop.")] = False,
    seed: Annotated[int | None, Option(metavar="N", help="For the random tests.")] = None,
    timeout: Annotated[
        float | None,
        Option(metavar="SECONDS", min=0.001, help="For each file. Default: 60, or 5 a hole if that is more."),
    ] = None,
    workers: options.Workers = None,
    ray: options.Ray = None,
    output: Annotated[
        str | None, Option("--output", "-o", metavar="FILE", help="Write the result here, not in place.")
    ] = None,
    diff: Annotated[bool, Option("--diff", help="Print a patch and write nothing.")] = False,
    as_json: Annotated[bool, Option("--json", help="Print one JSON document.")] = False,
    library: options.Library = None,
    no_library: options.NoLibrary = False,
    adapter: options.Adapter = None,
    no_tui: Annotated[bool, Option("--no-tui", help="Print plain progress.")] = False,
    repair: Annotated[bool, Option("--repair", help="Also mend proofs that no longer compile.")] = False,
    no_symbolic: options.NoSymbolic = False,
    allowed_axioms: options.AllowedAxioms = None,
    model: Annotated[str | None, Option(metavar="NAME", help="Set agents on what search leaves open.")] = None,
    policy: Annotated[
        str | None, Option(metavar="NAME|off", help="The adapter's policy, as served at --base-url.")
    ] = None,
    base_url: Annotated[str | None, Option(metavar="URL", help="An OpenAI-compatible server for the model.")] = None,
    api: Annotated[str | None, Option(metavar="responses|chat", help="Default: chat with --base-url.")] = None,
    no_tools: Annotated[bool, Option("--no-tools", help="The model answers with whole proofs.")] = False,
    role_models: Annotated[
        list[str] | None, Option("--role", metavar="ROLE=MODEL", help="Another model for a role.")
    ] = None,
    codex: Annotated[bool, Option("--codex", help="The agents are Codex.")] = False,
    agents: Annotated[
        int | None, Option(metavar="N", min=1, max=MOST_WORKERS, help="The most at once. Default: 4.")
    ] = None,
    hints: options.Hints = None,
    max_cost: Annotated[float | None, Option(metavar="USD", min=0, help="For the whole run. Default: 5.")] = None,
    max_tokens: Annotated[int | None, Option(metavar="N", min=0, help="For the whole run.")] = None,
    price: Annotated[str | None, Option(metavar="INPUT,OUTPUT", help="Dollars for a million tokens.")] = None,
    compare: Annotated[bool, Option("--compare", help="For bench: one agent, best of N and the swarm.")] = False,
    search_services: options.SearchServices = None,
    checkout: Annotated[
        str | None, Option(metavar="DIR", help="For bench: PATH is a split of a LeanDojo dataset about DIR.")
    ] = None,
) -> None:
    """Fill the sorrys of Lean files, in place."""
    from swarm.cli.proving import Presentation, run_command

    is_bench = context.info_name == "bench"
    settings = options.settings_of(paths, context.params, is_bench=is_bench)
    idle = [flag for flag, value in (("--agents", agents), ("--hint", hints), ("--search", search_services)) if value]
    if idle and not settings.has_agents:
        say(f"No agent will run, so {' and '.join(idle)} will do nothing; give --model or --codex")
    # An adapter may bring a policy, which then does the proving.
    if no_symbolic and not (settings.has_agents or adapter or settings.policy not in (None, "off")):
        say("With --no-symbolic and no --model or --codex, only you can prove, from the live screen")
    if compare:
        if not is_bench:
            raise BadInput("--compare is an option of `swarm bench`")
        from swarm.cli.compare import run_comparison

        raise typer.Exit(run_comparison(paths, settings, as_json=as_json))
    presentation = Presentation(is_bench=is_bench, as_json=as_json, diff=diff, tui=not no_tui, is_repair=repair)
    raise typer.Exit(run_command(paths, settings, presentation, list_only=list_only))
