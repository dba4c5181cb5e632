"""Turns a run's settings into models and a budget, and refuses what cannot work before anything is sent."""

from dataclasses import dataclass
from importlib.util import find_spec

from adapters.adapter import Adapter
from lean_project.errors import BadInput, EnvironmentFailure
from swarm.agents.policy import AgentPolicy
from swarm.models.budget import Budget
from swarm.models.prices import Usage, cost
from swarm.models.spec import CODEX_MODEL, ModelSpec, Price, model_spec
from swarm.settings import Settings

DEFAULT_AGENTS = 4


@dataclass
class Crew:
    """The agents that a run may start."""

    models: dict[str, ModelSpec]  # by role
    size: int
    codex: bool
    budget: Budget
    failure: BadInput | EnvironmentFailure | None = None  # why the models can be called no more

    @property
    def terms(self) -> str:
        models = dict.fromkeys(f"{spec.name} at {spec.host}" for spec in self.models.values())
        return f"What search leaves open goes to {' and '.join(models)}, with a cap of {self.budget} for the run."

    @property
    def dollars(self) -> float | None:
        return None if any(cost(spec, Usage()) is None for spec in self.models.values()) else self.budget.dollars


def hire(settings: Settings, adapter: Adapter) -> Crew:
    if settings.codex and not find_spec("openai_codex"):
        raise EnvironmentFailure(
            '--codex needs the Codex binary: install Swarm with its extra, as in pip install ".[codex]"'
        )
    if settings.codex and (settings.api == "chat" or not settings.tools):
        raise BadInput("Codex needs the Responses API and tools; leave out --codex to use Swarm's own loop")
    api = "responses" if settings.codex else settings.api
    price = Price(*settings.price) if settings.price else None
    tools = None if settings.tools else False
    main = model_spec(settings.model or CODEX_MODEL, settings.base_url, api=api, price=price, tools=tools)
    models = {role.name: main for role in adapter.section("agents", AgentPolicy).roles}
    for role, name in settings.role_models.items():
        if role not in models:
            raise BadInput(f"the adapter has no role called {role}; it has {', '.join(models)}")
        own = model_spec(name)
        models[role] = own if own.base_url else model_spec(name, settings.base_url, api=api)
    for spec in models.values():
        spec.key()
    budget = Budget.for_models(models.values(), settings.max_cost, settings.max_tokens)
    return Crew(models, settings.agents or DEFAULT_AGENTS, settings.codex, budget)
