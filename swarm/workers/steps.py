"""The machine-readable part of a skill: when a goal looks like this, try that."""

from collections.abc import Sequence
from dataclasses import dataclass

from msgspec import Struct

from adapters.adapter import Adapter
from swarm.plan import Node


class Step(Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    tactic: str  # a template, as in `Tactic.from_template`
    each: str = ""  # run once for each choice of this kind that the goal offers
    when: tuple[str, ...] = ()  # traits that the goal must have
    unless: tuple[str, ...] = ()
    needs: tuple[str, ...] = ()  # tactics that the file must import
    filled: tuple[str, ...] = ()  # lists that must not be empty
    closes: bool = False  # it counts only if no goal remains
    cost: float = 2
    heartbeats: int = 1000
    group: str = ""  # steps of a group share `most` and `repeat_cost`; its own name if empty
    most: int = 3  # uses of the group on the way from a hole or lemma down to the goal
    repeat_cost: float = 0  # added for each such use
    supersedes: float = 0  # added to the goal's other moves if this one makes progress
    retries: bool = False  # try again with more heartbeats after running out


@dataclass(frozen=True)
class SkillStep:
    skill: str
    step: Step

    @property
    def name(self) -> str:
        return f"{self.skill}/{self.step.name}"

    @property
    def group(self) -> str:
        return self.step.group or self.step.name


def steps_of(adapter: Adapter) -> list[SkillStep]:
    return [SkillStep(skill.name, step) for skill in adapter.skills for step in skill.steps(Step)]


def traits_of(node: Node) -> set[str]:
    """Lean's, and where the node stands in the plan."""
    place = f"after:{node.history[-1]}" if node.history else "root"
    return {*node.goal.traits, node.kind, place, *(f"within:{group}" for group in node.history)}


def applicable(steps: Sequence[SkillStep], node: Node) -> list[SkillStep]:
    traits = traits_of(node)
    return [
        entry
        for entry in steps
        if traits.issuperset(entry.step.when)
        and traits.isdisjoint(entry.step.unless)
        and node.history.count(entry.group) < entry.step.most
    ]
