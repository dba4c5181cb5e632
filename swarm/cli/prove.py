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
    repair: Annotated[bool, Option("--repair", help="Also mend proofs that no longer compile.")] = False,
    no_symbolic: Annotated[bool, Option("--no-symbolic", help="Leave the proving to agents.")] = False,
    allow_axiom: Annotated[list[str] | None, Option(metavar="NAME", help="Accept this axiom too. Repeatable.")] = None,
    model: Annotated[str | None, Option(metavar="NAME", help="Set agents on what search leaves open.")] = None,
    base_url: Annotated[str | None, Option(metavar="URL", help="An OpenAI-compatible server for the model.")] = None,
    api: Annotated[str | None, Option(metavar="responses|chat", help="Default: chat with --base-url.")] = None,
    no_tools: Annotated[bool, Option("--no-tools", help="The model answers with whole proofs.")] = False,
    role: Annotated[list[str] | None, Option(metavar="ROLE=MODEL", help="Another model for a role.")] = None,
    codex: Annotated[bool, Option("--codex", help="The agents are Codex.")] = False,
    agents: Annotated[int | None, Option(metavar="N", min=1, max=MOST_WORKERS, help="At most. Default: 4.")] = None,
    hint: Annotated[list[str] | None, Option(metavar="TEXT", help="Tell the agents this. Repeatable.")] = None,
    max_cost: Annotated[float | None, Option(metavar="USD", min=0, help="For the whole run. Default: 5.")] = None,
    max_tokens: Annotated[int | None, Option(metavar="N", min=0, help="For the whole run.")] = None,
    price: Annotated[str | None, Option(metavar="INPUT,OUTPUT", help="Dollars for a million tokens.")] = None,
    compare: Annotated[bool, Option("--compare", help="bench: one agent, best of N and the swarm.")] = False,
    search: Annotated[
        list[str] | None, Option(metavar="SERVICE[=URL]", help="Let agents query loogle or leansearch. Repeatable.")
    ] = None,
    checkout: Annotated[
        str | None, Option(metavar="DIR", help="For bench: PATH is a split of a LeanDojo dataset about DIR.")
    ] = None,
) -> None:
    """Fill the sorrys of Lean files, in place."""
    from swarm.cli.project_settings import with_project_settings
    from swarm.cli.proving import Presentation, run_command

    if output and diff:
        raise BadInput("give --output or --diff, not both")
    if library and no_library:
        raise BadInput("give --library or --no-library, not both")
    for choice in search or ():
        from swarm.retrieval.remote import service

        service(choice)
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
        "repair": repair or None,
        "symbolic": False if no_symbolic else None,
        "allowed_axioms": tuple(allow_axiom) if allow_axiom else None,
        "model": model,
        "base_url": base_url,
        "api": api,
        "tools": False if no_tools else None,
        "role_models": dict(map(_role, role)) if role else None,
        "codex": codex or None,
        "agents": agents,
        "hints": tuple(hint) if hint else None,
        "max_cost": max_cost,
        "max_tokens": max_tokens,
        "price": _price(price) if price is not None else None,
        "search_services": tuple(search) if search else None,
        "checkout": checkout,
    }
    chosen: dict[str, object] = {name: value for name, value in given.items() if value is not None}
    settings = with_project_settings(paths, chosen, is_bench=context.info_name == "bench")
    if not settings.has_agents and (base_url or api or no_tools or role or price):
        raise BadInput("name the model with --model")
    if compare:
        if context.info_name != "bench":
            raise BadInput("--compare is an option of `swarm bench`")
        from swarm.cli.compare import run_comparison

        raise typer.Exit(run_comparison(paths, settings, as_json=as_json))
    presentation = Presentation(is_bench=context.info_name == "bench", as_json=as_json, diff=diff, tui=not no_tui)
    raise typer.Exit(run_command(paths, settings, presentation, list_only=list_only))


def _role(text: str) -> tuple[str, str]:
    role, _, model = text.partition("=")
    if not model:
        raise BadInput("--role takes ROLE=MODEL, such as planner=gpt-5.5")
    return role, model


def _price(text: str) -> tuple[float, float]:
    try:
        given, written = map(float, text.split(","))
    except ValueError as error:
        raise BadInput("--price takes INPUT,OUTPUT in dollars for a million tokens, such as 0.25,2") from error
    return given, written
