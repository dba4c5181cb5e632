"""What the Explorer and the Generaliser share: tests and banks of terms, each made once."""

from collections import deque
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from swarm.lab.bank import Bank
from swarm.lab.messages import Use
from swarm.lab.policy import LabPolicy
from swarm.lab.rewriting import is_wrapper
from swarm.lab.runtime import Value
from swarm.lab.terms import Claim, Symbol, Term, Var, canonical, variables
from swarm.lab.testing import Experiment
from swarm.lab.theory import Theory, reachable
from swarm.lab.values import can_generate
from swarm.lab.vectors import Vectors

_LUCKY = 20  # tests that a false claim passed
_KEPT = 40


class Finding(NamedTuple):
    claim: Claim
    use: Use
    name: str = ""  # for a law that has a customary one


class Workbench:
    def __init__(self, theory: Theory, policy: LabPolicy) -> None:
        self.theory = theory
        self.policy = policy
        self.vectors = Vectors(theory)
        self._verdicts: dict[Claim, bool] = {}
        # Those that were hard to find. A claim that says the same in other words must not pass by luck.
        self._counterexamples: deque[dict[Var, Value]] = deque(maxlen=_KEPT)
        self._banks: dict[tuple[frozenset[Symbol], frozenset[Var]], Bank] = {}

    def holds(self, claim: Claim) -> bool:
        """Whether the claim survives testing, on enough cases to mean something."""
        claim = canonical(claim)
        if claim not in self._verdicts:
            experiment = Experiment(self.theory, claim, self.policy.fuel)
            outcome = experiment.run(self.policy.tests, self.policy.largest_value, self._counterexamples)
            if outcome.counterexample and outcome.passed > _LUCKY:
                self._counterexamples.append(outcome.counterexample)
            enough = self.policy.least_passed if variables(*claim.parts) else 1
            self._verdicts[claim] = outcome.counterexample is None and outcome.passed >= enough
        return self._verdicts[claim]

    def signature(self, terms: Iterable[Term]) -> list[Symbol]:
        """The symbols that lemmas about these terms may be built from."""
        usable = [
            symbol
            for symbol in reachable(terms)
            if symbol.role in ("defined", "library")
            and not is_wrapper(symbol)
            and all(map(can_generate, (*symbol.parameters, symbol.result)))
        ]
        usable = sorted(usable, key=lambda symbol: symbol.role != "defined")[: self.policy.functions]
        sorts = dict.fromkeys(sort for symbol in usable for sort in (*symbol.parameters, symbol.result))
        usual = (symbol for sort in sorts for symbol in self.theory.background.get(sort, []))
        wanted = ("constructor", "literal", "library", "true", "false", "and", "or", "not")
        has_propositions = any(sort.shape == "prop" for sort in sorts)
        extra = [s for s in usual if s.role in wanted or (s.role == "eq" and has_propositions)]
        ordered = sorted(dict.fromkeys(usable + extra), key=lambda symbol: symbol.role != "constructor")
        return [symbol for symbol in ordered if has_propositions or symbol.result.shape != "prop"]

    def bank(self, signature: Sequence[Symbol], inputs: Sequence[Var]) -> Bank:
        key = frozenset(signature), frozenset(inputs)
        if key not in self._banks:
            self._banks[key] = Bank(self.vectors, signature, inputs, self.policy.bank_terms)
        return self._banks[key]
