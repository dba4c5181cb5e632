"""Restatements of a stuck goal, from each of which the Generaliser sets out."""

import itertools
from collections.abc import Iterator, Sequence

from swarm.lab.laws import is_operation
from swarm.lab.rewriting import Rewriter, accumulators
from swarm.lab.terms import (
    App,
    Claim,
    Symbol,
    Term,
    Var,
    applications,
    fresh,
    has_role,
    match,
    replace,
    rewrites_of_one,
    sides,
    size,
    subterms,
    variables,
)
from swarm.lab.theory import reachable
from swarm.lab.values import can_generate
from swarm.lab.vectors import is_informative
from swarm.lab.workbench import Workbench


def starts(bench: Workbench, signature: Sequence[Symbol], claim: Claim) -> Iterator[Claim]:
    """The boldest come first. None has been tested."""
    yield from _loop_invariants(bench, signature, claim)
    yield from _continued(bench, claim)
    yield from fertilised(claim)
    yield claim


def fertilised(claim: Claim) -> Iterator[Claim]:
    """The goal after rewriting with an equation among its hypotheses, which is then spent."""
    for hypothesis in claim.hypotheses:
        pair = sides(hypothesis)
        if pair is None or (pair[0].sort.is_truth and has_role(pair[1], "true", "false")):
            continue
        for old, new in (pair, pair[::-1]):
            once = rewrites_of_one(claim.target, lambda term: [new] if term == old else [])  # noqa: B023
            for target in list(once)[:2] if variables(old) else []:
                yield Claim(claim.without(hypothesis).hypotheses, target)


def _continued(bench: Workbench, claim: Claim) -> Iterator[Claim]:
    """`run (compile e) s = some t` as `run (compile e ++ rest) s = run rest t`, since `run [] t = some t`."""
    call, outcome = sides(claim.target) or (None, None)
    if claim.hypotheses or outcome is None or not isinstance(call, App):
        return
    for at, code in enumerate(call.arguments):
        joins = [symbol for symbol in bench.theory.background.get(code.sort, ()) if symbol.name == "hAppend"]
        if joins and has_role(code, "defined"):
            rest = fresh(code.sort, claim.target)
            longer = replace(call, {code: joins[0](code, rest)})
            for ending in _endings(call, at, outcome):
                yield Claim((), bench.theory.equation(longer, replace(ending, {code: rest})))


def _endings(call: App, at: int, outcome: Term) -> Iterator[App]:
    """The call from a state in which, with nothing left in the argument `at`, it has this outcome."""
    for start, value in filter(None, (sides(equation.target) for equation in call.symbol.equations)):
        state: dict[Var, Term] = {}
        if isinstance(start, App) and has_role(start.arguments[at], "constructor"):
            pairs = zip(start.arguments, call.arguments, strict=True)
            if match(value, outcome, state) and state:
                yield call.symbol(*(state.get(x, old) if isinstance(x, Var) else old for x, old in pairs))


def _loop_invariants(bench: Workbench, signature: Sequence[Symbol], claim: Claim) -> Iterator[Claim]:
    """Equations in which a loop starts anywhere, with the other side rebuilt to match."""
    pair = sides(claim.target)
    if pair is None or not all(can_generate(x.sort) for x in variables(claim.target)):
        return
    rewriter = Rewriter(reachable([claim.target]))
    for side, other in (pair, pair[::-1]):
        for opened in itertools.islice(_opened(signature, side, claim), 8):
            vector = bench.vectors.of(opened)
            inputs = variables(opened, other)
            if not is_informative(vector) or len(inputs) > 5:
                continue
            bank = bench.bank(signature, sorted(inputs, key=lambda x: x.number))
            seeds = list(dict.fromkeys(subterms(other)))
            candidates = sorted(itertools.islice(bank.around(seeds, opened.sort, vector), 30), key=size)
            for right in candidates:
                if (
                    other in subterms(right)
                    and opened not in subterms(right)
                    and rewriter.normal(right) != rewriter.normal(opened)
                ):
                    yield Claim((), bench.theory.equation(opened, right))
                    break


def _opened(signature: Sequence[Symbol], side: Term, claim: Claim) -> Iterator[Term]:
    """The side with its loop's constant starting values made variables, or a start `x` made `x ∘ y`."""
    for call in applications(side):
        arguments = list(call.arguments)
        for at in accumulators(call.symbol):
            start = arguments[at]
            if not can_generate(start.sort):
                continue
            variable = fresh(start.sort, *claim.parts, *arguments)
            if not variables(start):
                arguments[at] = variable
            elif isinstance(start, Var):
                joins = (s for s in signature if is_operation(s) or s.name == "hAppend")
                for join in (s for s in joins if s.parameters == (start.sort, start.sort)):
                    widened = (*call.arguments[:at], join(start, variable), *call.arguments[at + 1 :])
                    yield replace(side, {call: App(call.symbol, widened)})
        if tuple(arguments) != call.arguments:
            yield replace(side, {call: App(call.symbol, tuple(arguments))})
