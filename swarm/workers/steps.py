"""The machine-readable part of a skill: when a goal looks like this, try that."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Annotated, Literal

from msgspec import Meta, Struct
from msgspec.structs import replace

from adapters.adapter import Adapter
from lean_project.document import Document
from swarm.plan import Node

OF_THE_LAB = ("conjectures", "generalisation")  # the kinds of step that are given lemmas by the lab
ORDER, ANY_GOAL = "order", "any"
# The table `[order]` of coordination.toml: for a step's name, what is added to its cost on goals with each trait.
Order = dict[str, dict[str, Annotated[float, Meta(ge=-10, le=10)]]]


class Step(Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    tactic: str  # a template, as in `Tactic.from_template`
    each: str = ""  # run once for each choice of this kind that the goal offers
    when: tuple[str, ...] = ()  # traits that the goal must have
    unless: tuple[str, ...] = ()  # traits that rule it out; `a+b` does so when the goal has both
    needs: tuple[str, ...] = ()  # tactics that the file must import
    filled: tuple[str, ...] = ()  # lists that must not be empty
    closes: bool = False  # it counts only if no goal remains
    cost: float = 2
    heartbeats: int = 1000
    group: str = ""  # steps of a group share `most` and `repeat_cost`; its own name if empty
    most: int = 3  # uses of the group on the way from a hole or lemma down to the goal
    repeat_cost: float = 0  # added for each such use
    supersedes: float = 0  # added to the goal's other moves if this one makes progress
    huge: bool = False  # it may run on a goal with the trait `huge_power`, since it will not try to compute that
    retries: bool = False  # try again with more heartbeats after running out
    lemma: str = ""  # the name of a general lemma that the tactic calls `{lemma}`
    statement: str = ""  # of that lemma; either may be a slot of the choice, such as `{name}`
    proof: str = ""
    use: Literal["law", "rewrite"] = "law"  # a rewrite rule is also given to `simp` in later steps


@dataclass(frozen=True)
class SkillStep:
    name: str  # the skill's, a slash, and the step's
    step: Step = field(compare=False)
    shifts: Mapping[str, float] = field(compare=False)

    @property
    def group(self) -> str:
        return self.step.group or self.step.name

    def shifted(self, traits: set[str]) -> "SkillStep":
        """With the cost that it has on a goal with these traits."""
        shift = sum(amount for trait, amount in self.shifts.items() if trait == ANY_GOAL or trait in traits)
        return SkillStep(self.name, replace(self.step, cost=self.step.cost + shift), {}) if shift else self


@lru_cache(16)  # training searches with one adapter many times
def steps_of(adapter: Adapter) -> Sequence[SkillStep]:
    order = adapter.section(ORDER, Order)
    named = ((f"{skill.name}/{step.name}", step) for skill in adapter.skills for step in skill.steps(Step))
    return [SkillStep(name, step, order.get(name, {})) for name, step in named]


async def available(steps: Sequence[SkillStep], document: Document) -> list[SkillStep]:
    """Leaves out the steps that need a tactic which the file does not import."""
    goal = next((goal for hole in document.holes for goal in hole.gap.goals), None)
    wanted = sorted({tactic for entry in steps for tactic in entry.step.needs})
    known = await document.query(goal, "known_tactics", wanted, set[str]) if goal and wanted else set()
    return [entry for entry in steps if known.issuperset(entry.step.needs)]


def traits_of(node: Node) -> set[str]:
    """Lean's, and where the node stands in the plan."""
    place = f"after:{node.history[-1]}" if node.history else "root"
    start = ["start"] if set(node.history) <= {"intro"} else []
    calls = (f"calls:{function}" for function in node.goal.lists.get("called", ()))
    return {*node.goal.traits, *calls, node.kind, place, *start, *(f"within:{group}" for group in node.history)}


def applicable(steps: Sequence[SkillStep], node: Node) -> list[SkillStep]:
    traits = traits_of(node)
    return [
        entry.shifted(traits)
        for entry in steps
        if traits.issuperset(entry.step.when)
        and not any(traits.issuperset(together.split("+")) for together in entry.step.unless)
        and (entry.step.huge or "huge_power" not in traits)
        and node.history.count(entry.group) < entry.step.most
    ]
