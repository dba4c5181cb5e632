"""Makes a stuck goal more general, step by step, for as long as it survives testing."""

import itertools
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from typing import TypeGuard

from swarm.lab.patterns import weight
from swarm.lab.rewriting import accumulators, divides_and_conquers, is_instance
from swarm.lab.starts import starts
from swarm.lab.terms import (
    App,
    Claim,
    Symbol,
    Term,
    Var,
    applications,
    canonical,
    fresh,
    has_role,
    match,
    renumbering,
    replace,
    sides,
    size,
    substitute,
    subterms,
    symbols,
    variables,
)
from swarm.lab.theory import is_about_user_code
from swarm.lab.values import can_generate
from swarm.lab.workbench import Finding, Workbench

_LARGEST_GOAL = 150
_MOST_STEPS = 90  # candidates tested on the way from one start


def generalise(bench: Workbench, signature: Sequence[Symbol], goal: Claim, avoid: Sequence[Claim]) -> list[Finding]:
    """Statements that imply the goal and should be easier to prove by induction, the smallest first.

    They are facts. Any rewrite rules among them are what it takes to meet their hypotheses.
    """
    # The parts of a conjunction, and the branches of a conditional, will have their own turn.
    will_split = has_role(goal.target, "and") or any(map(_is_branch, applications(goal.target)))
    if will_split or size(*goal.parts) > _LARGEST_GOAL:
        return []
    goal = Claim(tuple(part for hypothesis in goal.hypotheses for part in _conjuncts(hypothesis)), goal.target)
    found: list[Claim] = []
    search = _Search(bench, signature)
    # A quantified hypothesis is slow to test, and is mostly an induction hypothesis that a lemma can do without.
    plain = Claim(tuple(part for part in goal.hypotheses if not has_role(part, "other")), goal.target)
    base = plain if plain == goal or bench.holds(plain) else goal
    for start in starts(bench, signature, base):
        if _is_for_induction(start) and bench.holds(start):
            found.append(canonical(search.most_general(start)))
    kept: list[Claim] = []
    for claim in sorted(found, key=lambda claim: size(*claim.parts)):
        # The bare target is no lemma: the prover can start an induction on it where it stands.
        bare = [] if claim.hypotheses else [Claim((), goal.target)]
        is_new = not any(is_instance(claim, other) for other in (goal, *bare, *avoid, *kept))
        is_useful = _is_for_induction(claim) and variables(*claim.parts) and not _is_trivial(claim)
        if is_new and is_useful and not any(_begs(claim, awaited) for awaited in avoid):
            kept.append(claim)
    supports = [Finding(claim, "rewrite") for claim in search.supports if not any(is_instance(claim, a) for a in avoid)]
    return [Finding(claim, "fact") for claim in kept[: bench.policy.generalisations]] + (supports if kept else [])


def _is_branch(call: App) -> bool:
    return call.symbol.role == "if" or (call.symbol.role == "other" and call.symbol.name.startswith("match_"))


def _is_for_induction(claim: Claim) -> bool:
    """It is about the user's functions, or nests the library's in a way that no lemma there is likely to cover."""
    calls = [call for call in applications(claim.target) if call.symbol.role == "library"]
    on_data = {call.symbol for call in calls if any(sort.shape == "data" for sort in call.symbol.parameters)}
    return is_about_user_code(*claim.parts) or len(on_data) > 1


def _begs(claim: Claim, awaited: Claim) -> bool:
    """Whether it is a step of the awaited statement less its induction hypothesis, and so needs that statement."""
    subject = max(
        (call for call in applications(awaited.target) if call.symbol.role == "defined"), key=size, default=None
    )
    if subject is None:
        return False
    if not (divides_and_conquers(subject.symbol) or (weight(subject) > 1 and not accumulators(subject.symbol))):
        return False
    if is_instance(awaited, claim):
        return False
    return any(match(subject, call, {}) for call in applications(claim.target))


def _conjuncts(term: Term) -> list[Term]:
    if isinstance(term, App) and term.symbol.role == "and":
        return [part for argument in term.arguments for part in _conjuncts(argument)]
    return [term]


def _is_trivial(claim: Claim) -> bool:
    pair = sides(claim.target)
    return claim.target in claim.hypotheses or (pair is not None and pair[0] == pair[1])


class _Search:
    def __init__(self, bench: Workbench, signature: Sequence[Symbol]) -> None:
        self._bench = bench
        self._signature = signature
        self.supports: list[Claim] = []

    def most_general(self, claim: Claim) -> Claim:
        tests = _MOST_STEPS
        while tests > 0:
            plain = ((candidate, ()) for candidate in _steps(self._bench, claim))
            for candidate, supports in itertools.islice(itertools.chain(plain, self._with_properties(claim)), tests):
                tests -= 1
                if self._bench.holds(candidate):
                    claim = _tidied(candidate)
                    self.supports += [support for support in supports if support not in self.supports]
                    break
            else:
                break
        return claim

    def _with_properties(self, claim: Claim) -> Iterator[tuple[Claim, Sequence[Claim]]]:
        """A call made a variable that is assumed to share one of the call's properties, as `rev xs` its length."""
        inner = (argument for call in applications(claim.target) if call.symbol.is_users for argument in call.arguments)
        for call in dict.fromkeys(inner):
            if isinstance(call, App) and call.symbol.role == "defined" and can_generate(call.sort):
                variable = fresh(call.sort, *claim.parts)
                general = claim.map(partial(replace, replacements={call: variable}))
                for law in self._properties(call.symbol):
                    arguments = dict(zip(variables(law), call.arguments, strict=True))
                    assumed = replace(substitute(law, arguments), {call: variable})
                    yield Claim((*general.hypotheses, assumed), general.target), [Claim((), law)]

    def _properties(self, symbol: Symbol) -> Iterator[Term]:
        """Equations `g (symbol x y) = t` with a simple `t`."""
        bench = self._bench
        call = symbol(*(Var(sort, number) for number, sort in enumerate(symbol.parameters)))
        inputs = list(renumbering(call).values())
        call = symbol(*inputs)
        for measure in self._signature if all(map(can_generate, symbol.parameters)) else ():
            if (
                measure.parameters == (symbol.result,)
                and measure.result is not symbol.result
                and measure.role != "constructor"
            ):
                bank = bench.bank(self._signature, variables(call))
                for simple in bank.equal_to(measure.result, bench.vectors.of(measure(call)))[:2]:
                    law = bench.theory.equation(measure(call), simple)
                    is_plain = symbol not in symbols(simple) and not (simple.sort.is_truth and variables(simple))
                    if is_plain and bench.holds(Claim((), law)):
                        yield law


def _is_order(term: Term) -> TypeGuard[App]:
    return isinstance(term, App) and term.symbol.role == "library" and term.symbol.name == "le"


def _tidied(claim: Claim) -> Claim:
    """Without the hypotheses that only bound a variable, or name a value which the target does not mention."""
    for hypothesis in claim.hypotheses:
        pair = sides(hypothesis)
        if _is_order(hypothesis) and _is_order(claim.target):
            low, high = hypothesis.arguments
            rest = claim.without(hypothesis)
            # The claim is strongest at the bound, and an induction need not guess another value for the variable.
            if isinstance(low, Var) and low not in variables(high, *rest.hypotheses, *claim.target.arguments[1:]):
                return _tidied(rest.map(partial(replace, replacements={low: high})))
        for name, value in (pair, pair[::-1]) if pair else ():
            is_idle = isinstance(value, Var) or name not in variables(claim.target)
            if isinstance(name, Var) and is_idle and name not in variables(value):
                return _tidied(claim.without(hypothesis).map(partial(replace, replacements={name: value})))
    return claim


def _steps(bench: Workbench, claim: Claim) -> Iterator[Claim]:
    """Slightly stronger claims, the most useful first."""
    counts = Counter(term for term in subterms(*claim.parts) if not term.sort.is_truth and can_generate(term.sort))
    calls = sorted((term for term in counts if isinstance(term, App)), key=size, reverse=True)

    def abstracted(term: Term) -> Claim:
        return claim.map(lambda part: replace(part, {term: fresh(term.sort, *claim.parts)}))

    yield from (abstracted(call) for call in calls if counts[call] > 1)
    yield from (claim.without(hypothesis) for hypothesis in claim.hypotheses)
    match sides(claim.target):
        case (App(f, left), App(g, right)) if f is g and f.role in ("constructor", "defined", "library"):
            differing = [(a, b) for a, b in zip(left, right, strict=True) if a != b]
            if len(differing) == 1 and differing[0][0].sort in bench.theory.background:
                yield Claim(claim.hypotheses, bench.theory.equation(*differing[0]))
    yield from (abstracted(call) for call in calls if counts[call] == 1)
    for term, count in counts.items():
        if 2 < count <= 6 or (count == 2 and isinstance(term, Var) and not claim.hypotheses):
            yield from _separated(claim, term, count)


def _separated(claim: Claim, term: Term, count: int) -> Iterator[Claim]:
    """The claim with one or two occurrences of a term made a variable of their own."""
    variable = fresh(term.sort, *claim.parts)
    for chosen in itertools.combinations(range(count), min(2, count - 1)):
        yield _with_occurrences(claim, term, chosen, variable)


def _with_occurrences(claim: Claim, old: Term, chosen: Sequence[int], new: Term) -> Claim:
    numbers = itertools.count()

    def change(term: Term) -> Term:
        if term == old:
            return new if next(numbers) in chosen else term
        return term if isinstance(term, Var) else App(term.symbol, tuple(map(change, term.arguments)))

    return claim.map(change)
