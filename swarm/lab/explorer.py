"""Finds lemmas that would move a stuck goal: for each pattern in the goal, a simpler term with the same values."""

import itertools
from collections.abc import Iterable, Iterator, Sequence

from swarm.lab.laws import is_operation, is_relation, operation_laws, relation_laws
from swarm.lab.messages import Use
from swarm.lab.patterns import patterns, weight
from swarm.lab.rewriting import (
    Rewriter,
    accumulators,
    branches_out,
    is_greater,
    recursive_calls,
)
from swarm.lab.selection import Selection, distributes, is_detour, preference, use_of
from swarm.lab.terms import (
    App,
    Claim,
    Symbol,
    Term,
    Var,
    fresh,
    has_role,
    rewrites_of_one,
    size,
    substitute,
    subterms,
    symbols,
    variables,
)
from swarm.lab.theory import reachable
from swarm.lab.vectors import agree, is_informative
from swarm.lab.workbench import Finding, Workbench

_ROUNDS = 3
_LEAST_SUPPORT = 6  # tests that a condition must hold on


class Explorer:
    """Explores one signature. What it has found out about a pattern, it keeps."""

    def __init__(self, bench: Workbench, signature: Sequence[Symbol]) -> None:
        self.bench = bench
        self.signature = signature
        self._equal: dict[tuple[App, bool], list[Term]] = {}
        self._conditional: dict[App, list[Finding]] = {}

    def explore(self, terms: Sequence[Term], avoid: Sequence[Claim]) -> list[Finding]:
        """Lemmas for a goal's terms, the most promising first. None is an instance of a claim to avoid."""
        found = Selection(Rewriter(reachable([*terms, *(symbol() for symbol in self.signature)])), avoid)
        tried: dict[App, bool] = {}  # whether each pattern gave a lemma
        policy = self.bench.policy
        for _ in range(_ROUNDS):
            terms = [found.rewriter.normal(term, permute=False) for term in terms]
            for symbol in filter(is_operation, symbols(*terms)):
                laws = list(operation_laws(self.bench, symbol))
                # Left commutativity is no easier than the two laws that it follows from.
                if any(found.awaits(law.claim) for law in laws[:2]):
                    found.forbid(law.claim for law in laws[2:])
                found.extend(laws)
            for pattern in patterns(terms, policy.pattern_symbols):
                if pattern not in tried and len(tried) < policy.patterns and not found.covers(pattern):
                    tried[pattern] = self._equate(pattern, found)
        for symbol in filter(is_relation, reachable(terms)):
            found.extend(relation_laws(self.bench, symbol))
        for pattern, settled in tried.items():
            if not (settled or found.covers(pattern) or found.is_unstarted(pattern)):
                found.extend(self._conditionally(pattern) if weight(pattern) <= 2 else self._implied(pattern))
        return found.findings[: policy.conjectures]

    def _equate(self, left: App, found: Selection) -> bool:
        if is_relation(left.symbol) and weight(left) == 1 and len(variables(left)) == 2:
            return True  # its laws say all that can be said
        rewriter = found.rewriter
        normal = rewriter.normal(left)
        uses: list[tuple[Use, Term]] = []
        for deep in (False, True):
            for right in self._equals(left, deep):
                # What follows by commutativity is still worth a small rule, which needs no ordering to apply.
                if rewriter.normal(right) == normal and not (distributes(left) and is_greater(left, right)):
                    continue
                simplified = rewriter.normal(right, permute=False)
                if not any(has_role(term, "if", "other") for term in subterms(simplified)):
                    right = simplified
                use = use_of(left, right)
                if use and not (use == "fact" and found.is_unstarted(left)):
                    uses.append((use, right))
            for use, right in sorted(uses, key=lambda pair: preference(left, *pair)):
                if not deep and is_detour(left, use, right):
                    break
                claim = self._stated(left, right)
                if found.awaits(claim) and not claim.hypotheses:
                    return False  # the other sides say the same in other words
                if claim.hypotheses and (found.rejects(claim) or self.bench.holds(claim)):
                    found.extend([Finding(claim, use)])
                    found.settle(left, right)
                    return True
                if (deep or use != "fact") and not found.rejects(claim) and self.bench.holds(claim):
                    found.extend([*self._restarts(left, right, found), Finding(claim, use)])
                    return True
        return False

    def _restarts(self, left: App, right: Term, found: Selection) -> Iterator[Finding]:
        """`walk t acc = walk t [] ++ acc` would rewrite for ever, but not where the recursion has added to `acc`.

        With those instances every call comes to one at the start, so no other lemma needs the accumulator.
        """
        if weight(left) > 1 or left.symbol not in symbols(right) or not branches_out(left.symbol):
            return
        found.started[left.symbol] = accumulators(left.symbol)
        for at in accumulators(left.symbol):
            for grown in dict.fromkeys(call.arguments[at] for call in recursive_calls(left.symbol)):
                if isinstance(grown, App) and isinstance(accumulator := left.arguments[at], Var):
                    parts: list[Term] = []
                    for sort in grown.symbol.parameters:
                        parts.append(fresh(sort, left, *parts))
                    instance = substitute(self.bench.theory.equation(left, right), {accumulator: grown.symbol(*parts)})
                    yield Finding(Claim((), instance), "rewrite")

    def _stated(self, left: App, right: Term) -> Claim:
        """The equation; but of an invariant, only that it is kept, which is what proofs need and is easier to prove."""
        theory = self.bench.theory
        match right:
            case App(symbol, (Var(),)) if symbol is left.symbol and left.sort.is_truth:
                return Claim((theory.asserting(right),), theory.asserting(left))
        return Claim((), theory.equation(left, right))

    def _equals(self, left: App, deep: bool) -> list[Term]:
        if (left, deep) not in self._equal:
            vector = self.bench.vectors.of(left)
            equal: Iterable[Term] = []
            constants = (symbol() for symbol in self.signature if not symbol.parameters and symbol.result is left.sort)
            if constant := next((term for term in constants if agree(self.bench.vectors.of(term), vector)), None):
                equal = [constant]  # other terms with its values would only say the same obscurely
            elif is_informative(vector):
                bank = self.bench.bank(self.signature, variables(left))
                if not deep:
                    equal = [*bank.equal_to(left.sort, vector), *self._reorderings(left)]
                else:
                    equal = itertools.islice(bank.around(self._parts_of(left), left.sort, vector), 20)
                    if weight(left) <= 3:
                        combined = bank.combinations(left.sort, vector, self.bench.policy.search_steps)
                        equal = itertools.chain(equal, itertools.islice(combined, 60))
            useful = (right for right in dict.fromkeys(equal) if not self._by_congruence(left, right))
            # Where a predicate is rarely true the vectors say little, so likely shapes go ahead of smaller terms.
            likely = [] if deep else [term for term in self._likely(left) if agree(self.bench.vectors.of(term), vector)]
            self._equal[left, deep] = [term for term in likely if self._holds(left, term)] + sorted(useful, key=size)[
                :30
            ]
        return self._equal[left, deep]

    def _holds(self, left: App, right: Term) -> bool:
        return self.bench.holds(Claim((), self.bench.theory.equation(left, right)))

    def _likely(self, left: App) -> Iterator[Term]:
        """The pattern with `::` or `++` for an inner call, and a function's own equations the other way round."""

        def constructed(term: Term) -> Iterator[Term]:
            if isinstance(term, App) and term is not left and term.symbol.role == "defined":
                alike = (s for s in self.signature if (s.parameters, s.result) == (term.symbol.parameters, term.sort))
                yield from (
                    App(symbol, term.arguments) for symbol in alike if symbol.role in ("constructor", "library")
                )

        def mirrored(term: Term) -> Term:
            if isinstance(term, Var):
                return term
            arguments = tuple(map(mirrored, term.arguments))
            return App(term.symbol, arguments[::-1] if term.symbol is left.symbol else arguments)

        def prepended(term: Term) -> Iterator[Term]:
            """What an inner call adds to a structure, put in front of the result instead."""
            for part in self._parts_of(term) if isinstance(term, App) and term is not left else ():
                for x in (x for x in variables(term) if x not in variables(part)):
                    adders = (
                        s for s in self.signature if s.parameters == (x.sort, term.sort) and s.result is term.sort
                    )
                    yield from (symbol(x, part) for symbol in adders if symbol.role == "constructor")

        yield from rewrites_of_one(left, constructed)
        if weight(left) > 2:
            yield from rewrites_of_one(left, prepended)
        if (is_relation(left.symbol) or is_operation(left.symbol)) and weight(left) == 2:
            computed = Rewriter([left.symbol]).normal(mirrored(left))
            if computed != mirrored(left):
                yield mirrored(computed)

    def _by_congruence(self, left: App, right: Term) -> bool:
        """Whether the sides are equal just because their arguments are."""
        if not isinstance(right, App) or left.symbol is not right.symbol:
            return False
        values = self.bench.vectors.of
        return all(agree(values(a), values(b)) for a, b in zip(left.arguments, right.arguments, strict=True))

    def _reorderings(self, left: App) -> Iterator[Term]:
        for x, y in itertools.combinations(variables(left), 2):
            if x.sort is y.sort:
                swapped = substitute(left, {x: y, y: x})
                if self.bench.vectors.of(swapped) == self.bench.vectors.of(left):
                    yield swapped

    def _parts_of(self, left: App) -> list[Term]:
        """The pattern with one layer taken out, or with an accumulator at its start: the makings of its other side."""
        starts = [symbol() for symbol in self.signature if not symbol.parameters]

        def simpler(term: Term) -> Iterator[Term]:
            if isinstance(term, App):
                yield from (argument for argument in term.arguments if argument.sort is term.sort)
                for at in accumulators(term.symbol):
                    for start in starts:
                        if isinstance(term.arguments[at], Var) and start.sort is term.arguments[at].sort:
                            yield App(term.symbol, (*term.arguments[:at], start, *term.arguments[at + 1 :]))

        return list(dict.fromkeys(rewrites_of_one(left, simpler)))

    def _implied(self, left: App) -> Iterator[Finding]:
        """What holds of a call holds of the constructor that it resembles, though not the other way round."""
        vectors, theory = self.bench.vectors, self.bench.theory
        for right in self._likely(left) if left.sort.is_truth and weight(left) == 3 else ():
            holding = vectors.where(vectors.of(left), True)
            claim = Claim((theory.asserting(left),), theory.asserting(right))
            if holding and not holding & vectors.where(vectors.of(right), False) and self.bench.holds(claim):
                yield Finding(claim, "fact")

    def _conditionally(self, left: App) -> list[Finding]:
        if left not in self._conditional:
            self._conditional[left] = []
            for claim in itertools.islice(self._conditional_claims(left), 20):
                kept = [finding.claim for finding in self._conditional[left]]
                if (
                    len(kept) < 3
                    and all(set(other.parts).isdisjoint(claim.parts) for other in kept)
                    and self.bench.holds(claim)
                ):
                    self._conditional[left].append(Finding(claim, "fact"))
        return self._conditional[left]

    def _conditional_claims(self, left: App) -> Iterator[Claim]:
        """That the pattern comes to something smaller when a simple predicate has some value."""
        vectors, theory = self.bench.vectors, self.bench.theory
        vector = vectors.of(left)
        if not is_informative(vector) or (left.sort.is_truth and weight(left) == 1):
            return
        bank = self.bench.bank(self.signature, variables(left))
        conditions = [
            (theory.asserting(entry.term, truth), mask)
            for sort, entries in bank.distinct.items()
            for entry in (entries if sort.is_truth else [])
            if weight(entry.term) == 1 and len(variables(entry.term)) == entry.size - 1 > 0
            for truth in (True, False)
            if (mask := vectors.where(entry.vector, truth)).bit_count() >= _LEAST_SUPPORT
        ]
        for x, y in itertools.combinations(variables(left), 2):
            if x.sort is y.sort and x.sort.shape not in ("data", "function"):
                same = theory.equation(x, y)
                conditions.append((theory.asserting(same, False), vectors.where(vectors.of(same), False)))
        for right in bank.distinct[left.sort] if conditions else []:
            if right.size >= size(left):
                return
            if left.sort.is_truth and right.size > 1 and right.term not in self._parts_of(left):
                continue
            differs = sum(
                1 << n for n, (a, b) in enumerate(zip(vector, right.vector, strict=True)) if a and b and a != b
            )
            for condition, mask in conditions:
                if differs and not mask & differs:
                    yield Claim((condition,), theory.equation(left, right.term))
