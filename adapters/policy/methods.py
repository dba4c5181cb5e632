"""Finds a policy method by name, with its settings, and makes an evolver of it."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from adapters.adapter import Adapter, convert
from adapters.errors import AdapterError
from adapters.methods.registry import parse_value
from adapters.policy.card import Card, card_of
from adapters.policy.course import Course
from adapters.policy.evoharness import EvoHarness
from adapters.policy.harnessadapt import HarnessAdapt
from adapters.policy.school import School
from adapters.training import Training

PolicyMethod = EvoHarness | HarnessAdapt
KINDS: dict[str, type[PolicyMethod]] = {"evoharness": EvoHarness, "harnessadapt": HarnessAdapt}
OF_THE_CARD = ("model", "rank", "layers", "actions", "characters")
DEFAULTS = tomllib.loads(Path(__file__).with_name("defaults.toml").read_text(encoding="utf-8"))


def load_policy_method(name: str, options: Mapping[str, str]) -> PolicyMethod:
    given = {key: parse_value(text) for key, text in options.items()}
    presets = DEFAULTS["presets"]
    if (preset := str(given.pop("preset", "published"))) not in presets:
        raise AdapterError(f"no preset `{preset}`: choose from {', '.join(presets)}")
    changes = {key: value for key, value in presets[preset].items() if key not in KINDS}
    settings = DEFAULTS["shared"] | DEFAULTS[name] | changes | presets[preset].get(name, {}) | given
    return convert(settings, KINDS[name], f"the settings of {name}")


def starting_card(method: PolicyMethod, start: Adapter, options: Mapping[str, str]) -> Card:
    """A trained policy goes on as it is."""
    if (card := card_of(start)).weights:
        if fixed := [key for key in OF_THE_CARD if key in options and getattr(method, key) != getattr(card, key)]:
            raise AdapterError(f"{start.name} has a trained policy, whose `{fixed[0]}` cannot be set again")
        return replace(card, player="greedy")
    card = convert({key: getattr(method, key) for key in OF_THE_CARD}, Card, "the policy's settings")
    return replace(card, model=str(Path(card.model).resolve())) if Path(card.model).is_dir() else card


@dataclass(frozen=True)
class PolicyEvolver:
    method: PolicyMethod
    school: School

    async def evolve(self, training: Training) -> None:
        await self.method.teach(Course(training, self.school, self.method))
