"""Tests a claim on small, random and constructed values, and shrinks a counterexample."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import cast

from swarm.lab.compiler import function_name
from swarm.lab.narrowing import Narrowing
from swarm.lab.runtime import GAVE_UP, Value
from swarm.lab.terms import Claim, Term, Var, sides, variables
from swarm.lab.theory import Theory
from swarm.lab.values import can_generate, smaller

_POOLED_TESTS = 600  # beyond this many, the pools have been used up and values are drawn afresh
_MOST_UNDEFINED = 12  # in quick succession


@dataclass
class Outcome:
    passed: int = 0  # tests that met the hypotheses and the target
    counterexample: dict[Var, Value] | None = None
    certain: bool = True  # False when the counterexample rests on a sample for an inner quantifier


def _source(term: Term, names: dict[Var, str]) -> str:
    if isinstance(term, Var):
        return names[term]
    return f"{function_name(term.symbol.id)}({', '.join(_source(argument, names) for argument in term.arguments)})"


def _definitions(claim: Claim) -> dict[Var, Term]:
    """Variables that a hypothesis `x = t` determines. None of them occurs in an earlier one's term."""
    defined: dict[Var, Term] = {}
    for left, right in filter(None, map(sides, claim.hypotheses)):
        for x, term in ((left, right), (right, left)):
            if isinstance(x, Var) and x not in defined and x not in variables(term, *defined.values()):
                defined[x] = term
                break
    return defined


class Experiment:
    def __init__(self, theory: Theory, claim: Claim, fuel: int, over: Sequence[Var] = ()) -> None:
        self._theory = theory
        self._fuel = fuel
        self._claim = claim
        defined = _definitions(claim)
        self._all = list(over) or variables(*claim.parts)
        self._free = [x for x in self._all if x not in defined]
        self._sorts = [x.sort for x in self._free]
        names = {x: f"x{position}" for position, x in enumerate(self._all)}
        head = f"({', '.join(names[x] for x in self._free)}):"
        head += "".join(f"\n {names[x]} = {_source(term, names)}" for x, term in defined.items())
        assumed = " and ".join(_source(hypothesis, names) for hypothesis in claim.hypotheses) or "True"
        self._head, self._assumed, self._names = head, assumed, names
        self._verdict = self._compiled(f"bool({_source(claim.target, names)}) if {assumed} else None")

    def _compiled(self, expression: str, head: str = "") -> Callable[..., Value]:
        self._theory.machine.define(f"def experiment{head or self._head}\n return {expression}")
        return cast(Callable[..., Value], self._theory.machine.namespace["experiment"])

    def run(self, tests: int, largest: int, suspects: Iterable[Mapping[Var, Value]] = ()) -> Outcome:
        """The suspects, then up to `tests` tests of each kind, on values of growing size."""
        outcome = Outcome()
        if not all(map(can_generate, self._sorts)):
            return outcome
        known = ([values[x] for x in self._free] for values in suspects if values.keys() >= set(self._free))
        self._try(itertools.chain(known, self._exhaustive(tests // 4), self._random(tests, largest)), outcome)
        if outcome.counterexample is None and any(sort.shape in ("nat", "int") for sort in self._sorts):
            self._try(self._with_large_numbers(min(tests // 8, 40), largest), outcome)
        if self._claim.hypotheses and outcome.counterexample is None and outcome.passed < tests * 2 // 3:
            self._try(self._constructed(f"bool({self._assumed})", min(6 * tests, 2000 + tests), largest), outcome)
        # Predicates that are rarely true agree on nearly all random values, so look for a disagreement directly.
        if outcome.counterexample is None and any(
            side.sort.is_truth for side in sides(self._claim.target) or [self._claim.target]
        ):
            failing = f"bool({self._assumed}) and not {_source(self._claim.target, self._names)}"
            self._try(
                self._constructed(failing, min(2 * tests, 600 + tests // 2), min(largest, 3 + tests // 500)), outcome
            )
        return outcome

    def examples(self, largest: int) -> Iterator[Sequence[Value]]:
        """Values of all the variables that meet the hypotheses."""
        complete = self._compiled(f"[{', '.join(self._names.values())}]")
        drawn = zip(self._random(_POOLED_TESTS, largest), self._random(_POOLED_TESTS + 1, largest), strict=False)
        constructed = self._constructed(f"bool({self._assumed})", 4000, largest)
        for case in itertools.chain(self._exhaustive(16), itertools.chain.from_iterable(drawn), constructed):
            with suppress(*GAVE_UP):
                if self.assumes(values := self._theory.machine.run(complete, case, self._fuel)):
                    yield values

    def assumes(self, values: Sequence[Value]) -> bool:
        """Whether values of all the variables meet the hypotheses."""
        try:
            return bool(self._theory.machine.run(self._hypotheses, values, self._fuel))
        except GAVE_UP:
            return False

    @cached_property
    def _hypotheses(self) -> Callable[..., Value]:
        return self._compiled(self._assumed, f"({', '.join(self._names.values())}):")

    def _try(self, cases: Iterator[Sequence[Value]], outcome: Outcome) -> None:
        machine = self._theory.machine
        undefined = 0.0
        for case in cases:
            try:
                verdict = machine.run(self._verdict, case, self._fuel)
            except GAVE_UP:
                undefined += 1
                if undefined > _MOST_UNDEFINED:
                    return
                continue
            undefined = max(undefined - 0.25, 0)
            if verdict is False:
                outcome.counterexample = dict(zip(self._free, case, strict=True))
                return
            outcome.passed += verdict is True

    def _exhaustive(self, limit: int) -> Iterator[Sequence[Value]]:
        each = max(2, round(limit ** (1 / max(len(self._sorts), 1))))
        return itertools.islice(itertools.product(*(self._theory.values.small(s)[:each] for s in self._sorts)), limit)

    def _random(self, count: int, largest: int) -> Iterator[Sequence[Value]]:
        values, rng = self._theory.values, self._theory.values.random
        twins = [
            (i, j) for i, j in itertools.combinations(range(len(self._sorts)), 2) if self._sorts[i] is self._sorts[j]
        ]
        for number in range(count if self._sorts else 0):
            size = 2 + number % (largest - 1)
            if count <= _POOLED_TESTS:
                case = [rng.choice(values.pool(sort, size)) for sort in self._sorts]
            else:
                spread = rng.choice((1, 2, 3, size, size, 10 * size))
                case = [
                    values.draw(s, rng.randint(0, size), min(spread, size) if s.shape == "peano" else spread)
                    for s in self._sorts
                ]
            if twins and number % 5 == 0:
                i, j = rng.choice(twins)
                case[j] = case[i]
            yield case

    def _with_large_numbers(self, count: int, largest: int) -> Iterator[Sequence[Value]]:
        """Much that is false holds of all numbers with one digit."""
        values = self._theory.values
        for case in self._random(count, largest):
            yield [
                values.draw(sort, 0, 100) if sort.shape in ("nat", "int") and values.random.random() < 0.6 else value
                for sort, value in zip(self._sorts, case, strict=True)
            ]

    def _constructed(self, condition: str, steps: int, largest: int) -> Iterator[Sequence[Value]]:
        assumed = self._compiled(condition)

        def holds(case: Sequence[Value]) -> bool:
            try:
                return bool(self._theory.machine.run(assumed, case, self._fuel))
            except GAVE_UP:
                search.steps -= 20
                return False

        for size in itertools.cycle(range(2, largest + 1)):
            allowed = 15 * size
            search = Narrowing(self._theory.values, holds, size, allowed)
            if (case := search.find(self._sorts)) is not None:
                yield case
            steps -= allowed - search.steps
            if steps <= 0:
                return

    def shrink(self, outcome: Outcome) -> None:
        """Make the counterexample as simple as it will go, and give a value to the determined variables too."""
        assert outcome.counterexample is not None
        case = [outcome.counterexample[x] for x in self._free]
        while simpler := next(filter(self._refutes, self._neighbours(case)), None):
            case = simpler
        machine = self._theory.machine
        machine.guessed = False
        self._refutes(case)
        outcome.certain = not machine.guessed
        everything = self._compiled(f"[{', '.join(self._names.values())}]")
        outcome.counterexample = dict(zip(self._all, machine.run(everything, case, self._fuel), strict=True))

    def _neighbours(self, case: list[Value]) -> Iterator[list[Value]]:
        for position, sort in enumerate(self._sorts):
            equal = [
                i
                for i, other in enumerate(self._sorts)
                if other is sort and not sort.parts and case[i] == case[position]
            ]
            for value in smaller(sort, case[position]):
                yield [*case[:position], value, *case[position + 1 :]]
                if len(equal) > 1:
                    yield [value if i in equal else old for i, old in enumerate(case)]

    def _refutes(self, case: Sequence[Value]) -> bool:
        try:
            return self._theory.machine.run(self._verdict, case, self._fuel) is False
        except GAVE_UP:
            return False
