"""Makes steps that nobody listed: by joining two, by adding lemmas to one, or from a tactic seen somewhere."""

import hashlib
import random
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import msgspec
import tomlkit
from msgspec.structs import replace

from swarm.workers.steps import OF_THE_LAB, Step

MOST_CHARACTERS = 160


class Vocabulary(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    ingredients: tuple[str, ...]
    steps: tuple[Step, ...]


VOCABULARY = msgspec.toml.decode(Path(__file__).with_name("vocabulary.toml").read_bytes(), type=Vocabulary)


def tag(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:4]


def identity(step: Step) -> tuple[object, ...]:
    return step.tactic, step.each, step.closes


def can_follow(step: Step) -> bool:
    """A step with choices needs its goal described first, so it cannot run inside another."""
    return not step.each and "\n" not in step.tactic


def joined(first: Step, then: Sequence[Step]) -> Step | None:
    """`first`, with whichever of `then` closes each goal that it leaves."""
    if "\n" in first.tactic or first.each in OF_THE_LAB or not then or not all(map(can_follow, then)):
        return None
    if len(then) == 1:
        rest = f"({then[0].tactic})" if ";" in then[0].tactic or "|" in then[0].tactic else then[0].tactic
    else:
        rest = "solve " + " ".join(f"| ({step.tactic})" if "|" in step.tactic else f"| {step.tactic}" for step in then)
    head = f"({first.tactic})" if "|" in first.tactic or "; " in first.tactic.replace("<;>", "") else first.tactic
    if len(head) + len(rest) > MOST_CHARACTERS:
        return None
    return replace(
        first,
        name="_".join(step.name for step in (first, *then))[:48],
        tactic=f"{head} <;> {rest}",
        needs=tuple(sorted({need for step in (first, *then) for need in step.needs})),
        closes=True,
        heartbeats=first.heartbeats + 2 * max(step.heartbeats for step in then),
        group=first.group or first.name,
        supersedes=0,
        retries=False,
    )


def seasoned(step: Step, ingredient: str) -> Step | None:
    if not step.tactic.endswith("]") or step.each or "\n" in step.tactic:
        return None
    tactic = f"{step.tactic[:-1]}, {ingredient}]"
    return replace(step, name=f"{step.name}_{tag(ingredient)}", tactic=tactic, closes=True, cost=step.cost + 1.5)


def invented(known: Sequence[Step], count: int, chance: random.Random) -> list[Step]:
    known = [step for step in known if not step.needs or chance.random() < 0.2]
    splitters, followers = [step for step in known if not step.closes], list(filter(can_follow, known))
    made = []
    for _ in range(4 * count if splitters and followers else 0):
        if chance.random() < 0.4:
            made.append(joined(chance.choice(splitters), [chance.choice(followers)]))
        else:
            made.append(seasoned(chance.choice(followers), chance.choice(VOCABULARY.ingredients)))
    return [step for step in made if step][:count]


def quoted(tactics: Iterable[str]) -> list[Step]:
    """As they stand. One that names something from its own proof fails elsewhere, and is never learned."""
    plain = (t for t in dict.fromkeys(tactics) if len(t) <= MOST_CHARACTERS and not set(t) & set("{}\n"))
    return [Step(f"seen_{tag(tactic)}", tactic, closes=True) for tactic in plain if "sorry" not in tactic]


def code_spans(markdown: str) -> list[str]:
    return re.findall(r"`([a-z][^`\n]+)`", markdown)


def as_toml(steps: Iterable[Step]) -> str:
    usual = msgspec.to_builtins(Step("", ""))
    tables = [{key: value for key, value in msgspec.to_builtins(step).items() if value != usual[key]} for step in steps]
    return tomlkit.dumps({"steps": tables})
