"""Asks Z3 which instances of a goal's hypotheses prove it. The answer is advice for a Lean tactic, never a proof."""

import itertools
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import z3

from swarm.lab.messages import Advice, Advise, Schema, SmtProblem

_MOST_INSTANCES = 150  # of one hypothesis
_BRANCHES = ("(ite ", "(or ", "(=> ", "(abs (-", "(larger ", "(smaller ")  # each would double the cases of a proof


class _Fact(NamedTuple):
    proof: str
    formula: str
    source: str = ""  # the hypothesis that it is an instance of


class _Solver:
    """Knows the goal and its plain hypotheses, and is asked about sets of the other facts."""

    def __init__(self, problem: SmtProblem, given: Iterable[str], facts: list[_Fact], steps: int) -> None:
        lines = [
            problem.declarations,
            f"(assert (not {problem.target}))",
            *(f"(assert {formula})" for formula in given),
        ]
        lines += [f"(declare-const a{n} Bool)(assert (=> a{n} {fact.formula}))" for n, fact in enumerate(facts)]
        self._facts = facts
        self._solver = z3.SimpleSolver(ctx=z3.Context())
        self._solver.set(rlimit=steps)
        self._solver.from_string("\n".join(lines))
        self._switches = {fact: z3.Bool(f"a{n}", self._solver.ctx) for n, fact in enumerate(facts)}

    def core(self, facts: Iterable[_Fact]) -> list[_Fact] | None:
        """Those of the facts that a proof used, if there is one."""
        if self._solver.check([self._switches[fact] for fact in facts]) != z3.unsat:
            return None
        return [self._facts[n] for n in sorted(int(switch.decl().name()[1:]) for switch in self._solver.unsat_core())]

    def least(self, facts: list[_Fact]) -> list[_Fact]:
        for fact in list(facts):
            if fact in facts and (fewer := self.core(other for other in facts if other != fact)) is not None:
                facts = fewer
        return facts


def advise(request: Advise) -> Advice | None:
    """The fewest facts that suffice, with instances in place of quantified hypotheses wherever they will do."""
    try:
        return _advice(request.problem, request.steps)
    except z3.Z3Exception:  # dependent types can leave a term with no sort
        return None


def _advice(problem: SmtProblem, steps: int) -> Advice | None:
    quantified = [_Fact(name, formula) for name, formula, is_quantified in problem.hypotheses if is_quantified]
    plain = [_Fact(name, formula) for name, formula, is_quantified in problem.hypotheses if not is_quantified]
    branching = [fact for fact in plain if any(word in fact.formula for word in _BRANCHES)]
    given = [fact.formula for fact in plain if fact not in branching]
    ground = branching + [_Fact(*law) for law in problem.laws]
    instances = [instance for schema in problem.schemas for instance in _instances(schema)]

    whole = _Solver(problem, given, quantified + ground, steps)
    if (needed := whole.core(ground)) is not None:
        needed = whole.least(needed)
    else:
        # The solver's own instantiation is quick to show which hypotheses matter, but does not always succeed.
        found = whole.core(quantified + ground)
        found = found and whole.least(found)
        kept = [fact for fact in found or () if fact in quantified]
        sources = {fact.proof for fact in kept or quantified}
        offered = ground + [fact for fact in instances if fact.source in sources]
        solver = _Solver(problem, given, kept + offered, 3 * steps)
        if (needed := solver.core(offered)) is None and found:
            needed = found
            for fact in list(kept):
                if (without := solver.core([*(other for other in kept if other != fact), *offered])) is not None:
                    needed, kept = without, [other for other in kept if other != fact]
        if needed is None:
            return None
        needed = solver.least(needed)
    hypotheses = quantified + branching
    idle = [fact.proof for fact in hypotheses if fact not in needed]
    return Advice([fact.proof for fact in needed if fact not in hypotheses], idle)


def _instances(schema: Schema) -> Iterator[_Fact]:
    source = schema.pieces[0].partition(" ")[0].partition(".")[0]
    for values in itertools.islice(itertools.product(*schema.values), _MOST_INSTANCES):
        spelled = (f" {text}{piece}" for (text, _), piece in zip(values, schema.pieces[1:], strict=True))
        proof = schema.pieces[0] + "".join(spelled)
        formula = f"({schema.function} {' '.join(term for _, term in values)})"
        yield _Fact(f"({proof})" if "·" in proof else proof, formula, source)
