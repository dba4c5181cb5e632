"""What the lab's client and its process say to each other. Goals are named by the ids that they were loaded under."""

from typing import Literal

from msgspec import Struct

from swarm.lab.export import Export, Statement
from swarm.lab.policy import LabPolicy

# How a prover should use a lemma: as a terminating rewrite rule, as a rule that only reorders, as a fact to
# instantiate, or as a law such as transitivity, whose instances multiply.
Use = Literal["rewrite", "permutation", "fact", "law"]
# A law is an equation, or says that a result permutes the arguments, is sorted or has only their members; or is some
# other fact about a call, or says that a measure is injective.
LawKind = Literal["rule", "permutation", "sorted", "members", "fact", "injective"]
Fact = tuple[int | None, int]  # of an invariant: the numbers of its guard and of its guess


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


class Manner(Struct, frozen=True, forbid_unknown_fields=True):
    """Of choosing an invariant. One that is right may still be hard to prove, so more than one is tried."""

    tests: int  # states in a row that must not speak against it
    is_frugal: bool = False  # do without the hypotheses that the goal seems not to need
    avoids_bounds: bool = False  # a bound can be true for a reason that is hard to prove


class Invariant(Struct):
    facts: list[Fact]
    idle: list[int]  # the positions of the hypotheses that it does without


class FindInvariant(Struct, tag=True):
    goal: str  # loaded from `Swarm.Loop.probe`
    manner: Manner


class Schema(Struct):
    """See `Swarm.Smt.Schema`."""

    pieces: list[str]
    function: str
    values: list[list[tuple[str, str]]]


class SmtProblem(Struct):
    declarations: str
    target: str
    hypotheses: list[tuple[str, str, bool]]  # each one's name, its formula, and whether it has a quantifier
    schemas: list[Schema]
    laws: list[tuple[str, str]]  # proofs in Lean, with their formulas


class Advise(Struct, tag=True):
    problem: SmtProblem
    steps: int


class Advice(Struct):
    instances: list[str]  # proofs in Lean
    idle: list[str]  # quantified hypotheses that are not needed beside them


class FindModel(Struct, tag=True):
    goal: str


class Sift(Struct, tag=True):
    goal: str  # loaded from `Swarm.Contents.probe`


class Law(Struct):
    name: str
    statement: str
    kind: LawKind  # the slot that it is offered in
    proof: str  # the steps with `each = "model_PROOF"` prove it
    function: str = ""
    order: str = ""  # by which it says that something is sorted


class Model(Struct):
    measures: list[tuple[str, str]]  # the name and the source of each definition
    laws: list[Law]  # each after those that its proof needs


Request = Start | Load | Test | FindInvariant | FindModel | Sift | Advise | Explore | Generalise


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
