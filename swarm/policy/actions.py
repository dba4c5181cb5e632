"""The short actions that the adapter's skills offer on a goal.

An action is a tactic's name and what it works on, such as `induction xs`. It stands for every step that begins so.
A new skill therefore makes an action that the policy already knows do more, and needs no new word.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from lean_project.messages import Choice
from swarm.plan import Node
from swarm.policy.observation import first_word
from swarm.tactic import Tactic, slots_of
from swarm.workers.steps import OF_THE_LAB, SkillStep, applicable

LEMMA = "lemma"
MOST_ACTIONS, MOST_CHOICES, MOST_STEPS = 24, 4, 6  # on a goal, of a kind for one step, and in one action
_NO_CHOICE = Choice("", {}, 0)


@dataclass(frozen=True)
class Way:
    entry: SkillStep
    tactic: Tactic


def actions_on(node: Node, steps: Sequence[SkillStep]) -> dict[str, list[Way]]:
    """The cheapest actions. Within each, the steps that would finish the goal come first."""
    priced: list[tuple[float, str, Way]] = []
    for entry in applicable(steps, node):
        step = entry.step
        if step.each in OF_THE_LAB:
            priced.append((step.cost, LEMMA, Way(entry, Tactic.of(step.tactic))))
        elif all(map(node.goal.lists.get, step.filled)):
            offered = [choice for choice in node.goal.choices if choice.kind == step.each]
            for choice in sorted(offered, key=lambda c: c.penalty)[:MOST_CHOICES] if step.each else [_NO_CHOICE]:
                way = Way(entry, Tactic.from_template(step.tactic, choice.slots, node.goal.lists))
                priced.append((step.cost + choice.penalty, _name(step.tactic, choice), way))
    actions: dict[str, dict[tuple[Tactic, bool], Way]] = {}
    for _, name, way in sorted(priced, key=lambda entry: entry[0]):
        actions.setdefault(name, {}).setdefault((way.tactic, way.entry.step.closes), way)
    return {name: _in_order(list(actions[name].values())) for name in sorted(list(actions)[:MOST_ACTIONS])}


def _in_order(ways: Sequence[Way]) -> list[Way]:
    splitting = [way for way in ways if not way.entry.step.closes][: MOST_STEPS // 2]
    return [way for way in ways if way.entry.step.closes][: MOST_STEPS - len(splitting)] + splitting


def _name(template: str, choice: Choice) -> str:
    values = (choice.slots.get(slot, "") for slot in slots_of(template))
    subject = next((value for value in values if any(map(str.isalnum, value))), "")
    return " ".join([first_word(template), *subject.split()])
