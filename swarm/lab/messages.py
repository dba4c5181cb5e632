"""What the lab's client and its process say to each other. Goals are named by the ids that they were loaded under."""

from typing import Literal

from msgspec import Struct

from swarm.lab.export import Export, Statement
from swarm.lab.policy import LabPolicy

# How a prover should use a lemma: as a terminating rewrite rule, as a rule that only reorders, as a fact to
# instantiate, or as a law such as transitivity, whose instances multiply.
Use = Literal["rewrite", "permutation", "fact", "law"]


class Start(Struct, tag=True):
    policy: LabPolicy
    seed: int


class Load(Struct, tag=True):
    goal: str
    export: Export


class Test(Struct, tag=True):
    goal: str
    tests: int
    largest: int


class Explore(Struct, tag=True):
    goal: str
    context: list[str]  # goals whose functions may appear in lemmas too
    avoid: list[str]


class Generalise(Struct, tag=True):
    goal: str
    context: list[str]
    avoid: list[str]


class Sift(Struct, tag=True):
    goal: str


Request = Start | Load | Test | Sift | Explore | Generalise


class Counterexample(Struct, frozen=True):
    assignments: list[tuple[str, str]]  # each variable and its value, in Lean
    arguments: list[str | None]  # for the goal's closed form; None where it wants a proof
    definitions: list[str]  # the user's functions that an evaluation meets
    certain: bool  # False when a sample stood in for an inner quantifier

    def __str__(self) -> str:
        return ", ".join(f"{name} := {value}" for name, value in self.assignments) or "the statement computes to False"


class Tested(Struct, frozen=True):
    """No counterexample and no test passed: the goal could not be tested."""

    passed: int = 0
    counterexample: Counterexample | None = None


class Proposal(Struct):
    name: str
    use: Use
    statement: Statement
    key: str  # the same for the same statement
    mentions: list[str]  # its sorts and symbols
