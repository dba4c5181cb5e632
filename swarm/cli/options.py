"""The options that `prove`, `bench` and `mcp` share, and how any of their options becomes a setting."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any

from typer import Option

from lean_project.errors import BadInput
from swarm.cli.ink import say
from swarm.settings import MOST_WORKERS, Settings

Workers = Annotated[
    int | None, Option(metavar="N", min=1, max=MOST_WORKERS, help="Attempts at once. Default: one a core.")
]
Ray = Annotated[str | None, Option(metavar="ADDRESS", help="Run Lean on a Ray cluster: HOST:PORT, auto or local.")]
Library = Annotated[str | None, Option(metavar="FILE", help="The library of lemmas to use.")]
NoLibrary = Annotated[bool, Option("--no-library", help="Neither read nor write a library.")]
Adapter = Annotated[str | None, Option(metavar="NAME_OR_DIR", help="The skills and budgets to use.")]
NoSymbolic = Annotated[bool, Option("--no-symbolic", help="Leave the proving to agents.")]
Hints = Annotated[list[str] | None, Option("--hint", metavar="TEXT", help="Tell the agents this. Repeatable.")]
AllowedAxioms = Annotated[
    list[str] | None, Option("--allow-axiom", metavar="NAME", help="Accept this axiom too. Repeatable.")
]
SearchServices = Annotated[
    list[str] | None,
    Option("--search", metavar="SERVICE[=URL]", help="Let agents query loogle or leansearch. Repeatable."),
]

_TURNS_OFF = {"diff": "write", "no_library": "use_library", "no_symbolic": "symbolic", "no_tools": "tools"}


def settings_of(paths: Sequence[str], options: Mapping[str, Any], *, is_bench: bool = False) -> Settings:
    """An option sets the setting that its parameter is named after. The project's settings fill in the rest."""
    from swarm.project_settings import with_project_settings

    given = {name: value for name, value in options.items() if value is not False and value not in (None, (), [])}
    for one, other in (("output", "diff"), ("library", "no_library")):
        if one in given and other in given:
            raise BadInput(f"give --{one} or --{other.replace('_', '-')}, not both")
    for choice in given.get("search_services", ()):
        from swarm.retrieval.remote import service

        service(choice)
    values = {name: value for name, value in given.items() if name in Settings.__struct_fields__}
    values |= {setting: False for flag, setting in _TURNS_OFF.items() if flag in given}
    values |= {name: parse(values[name]) for name, parse in _PARSERS.items() if name in values}
    settings = with_project_settings(paths, values, say, is_bench)
    is_served = settings.policy not in (None, "off")
    if not (settings.has_agents or is_served) and given.keys() & {
        "base_url",
        "api",
        "no_tools",
        "role_models",
        "price",
    }:
        raise BadInput("name the model with --model, or a served policy with --policy")
    return settings


def _roles(texts: Sequence[str]) -> dict[str, str]:
    models = dict(text.partition("=")[::2] for text in texts)
    if not all(models.values()):
        raise BadInput("--role takes ROLE=MODEL, such as planner=gpt-5.5")
    return models


def _price(text: str) -> tuple[float, float]:
    try:
        given, written = map(float, text.split(","))
    except ValueError as error:
        raise BadInput("--price takes INPUT,OUTPUT in dollars for a million tokens, such as 0.25,2") from error
    return given, written


_PARSERS: dict[str, Any] = {"role_models": _roles, "price": _price}
