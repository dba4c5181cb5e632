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
    is_instance,
    is_permutation,
    recursive_calls,
)
from swarm.lab.terms import (
    App,
    Claim,
    Symbol,
    Term,
    Var,
    applications,
    fresh,
    has_role,
    rewrites_of_one,
    sides,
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
        found = _Selection(Rewriter(reachable([*terms, *(symbol() for symbol in self.signature)])), avoid)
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
            if not settled and not found.covers(pattern):
                found.extend(self._conditionally(pattern) if weight(pattern) <= 2 else self._implied(pattern))
        return found.findings[: policy.conjectures]

    def _equate(self, left: App, found: "_Selection") -> bool:
        if is_relation(left.symbol) and weight(left) == 1 and len(variables(left)) == 2:
            return True  # its laws say all that can be said
        rewriter = found.rewriter
        normal = rewriter.normal(left)
        uses: list[tuple[Use, Term]] = []
        for deep in (False, True):
            for right in self._equals(left, deep):
                # What follows by commutativity is still worth a small rule, which needs no ordering to apply.
                if rewriter.normal(right) == normal and not (_distributes(left) and is_greater(left, right)):
                    continue
                simplified = rewriter.normal(right, permute=False)
                if not any(has_role(term, "if", "other") for term in subterms(simplified)):
                    right = simplified
                if use := _use(left, right):
                    uses.append((use, right))
            for use, right in sorted(uses, key=lambda pair: _preference(left, *pair)):
                if not deep and _is_detour(left, use, right):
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

    def _restarts(self, left: App, right: Term, found: "_Selection") -> Iterator[Finding]:
        """`walk t acc = walk t [] ++ acc` would rewrite for ever, but not where the recursion has added to `acc`.

        With those instances every call comes to one at the start, so no other lemma needs the accumulator.
        """
        if weight(left) > 1 or left.symbol not in symbols(right) or not branches_out(left.symbol):
            return
        for at in accumulators(left.symbol):
            found.started.add((left.symbol, at))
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


class _Selection:
    """The lemmas chosen so far, and the rewriting that they allow."""

    def __init__(self, rewriter: Rewriter, avoid: Sequence[Claim]) -> None:
        self.rewriter = rewriter
        self.findings: list[Finding] = []
        self.started: set[tuple[Symbol, int]] = set()  # accumulators that lemmas need only at their start
        self._avoid = list(avoid)
        self._awaited = Rewriter(())
        for pair in (sides(claim.target) for claim in avoid if not claim.hypotheses):
            for left, right in (pair, pair[::-1]) if pair else ():
                is_subject = is_greater(left, right) or (weight(left) > 1 and not is_permutation(left, right))
                if isinstance(left, App) and is_subject:
                    self._awaited.add(left, right)

    def covers(self, pattern: App) -> bool:
        """Whether a rule rewrites the pattern. If it is one to avoid, any other lemma about it would be a detour."""
        if any(
            call.symbol is symbol and isinstance(call.arguments[at], Var)
            for symbol, at in self.started
            for call in applications(pattern)
        ):
            return True
        return self.rewriter.reduces(pattern) or self._awaited.reduces(pattern)

    def settle(self, left: App, right: Term) -> None:
        """Want no lemma about any instance of `left`."""
        self._awaited.add(left, right)

    def awaits(self, claim: Claim) -> bool:
        """An equivalence is at least as hard as the implication that waits for it."""
        halves = sides(claim.target) if has_role(claim.target, "iff") else None
        implied = [Claim((*claim.hypotheses, a), b) for a, b in itertools.permutations(halves or (), 2)]
        return any(is_instance(part, other) for other in self._avoid for part in (claim, *implied))

    def forbid(self, claims: Iterable[Claim]) -> None:
        self._avoid += claims

    def rejects(self, claim: Claim) -> bool:
        return self.awaits(claim) or any(is_instance(claim, finding.claim) for finding in self.findings)

    def extend(self, findings: Iterable[Finding]) -> None:
        for finding in findings:
            if not self.rejects(finding.claim):
                self.findings.append(finding)
                match None if finding.claim.hypotheses else sides(finding.claim.target):
                    case (App() as left, right) if finding.use in ("rewrite", "permutation"):
                        self.rewriter.add(left, right)


def _distributes(left: App) -> bool:
    return len(symbols(left)) == weight(left) == 2


def _is_nested(left: App) -> bool:
    """One function around another, whose arguments are variables."""
    return _distributes(left) and len(variables(left)) == size(left) - 2


def _takes_apart(left: App, right: Term) -> bool:
    """Whether the other side has the function only on the parts of its argument, as in `f (a ++ b) = f a + f b`."""
    calls = (call for call in applications(right) if call.symbol is left.symbol)
    return _is_nested(left) and all(weight(call) == 1 for call in calls)


def _is_detour(left: App, use: Use, right: Term) -> bool:
    """`count (merge a b)` is `count (merge b a)` and `count (a ++ b)`, but the lemma to have is what those come to."""
    if not _is_nested(left) or not isinstance(right, App) or right.symbol is not left.symbol:
        return False
    joins = (part for part in applications(*right.arguments) if part.symbol.parameters == (part.sort, part.sort))
    return use == "permutation" or (left.symbol.is_users and any(joins))


def _use(left: App, right: Term) -> Use | None:
    """How the equation can be used, unless it would be of no use."""
    if left in subterms(right):
        return None
    if is_permutation(left, right):
        return "permutation"
    heads = [sum(isinstance(t, App) and t.symbol is left.symbol for t in subterms(side)) for side in (left, right)]
    is_built = any(has_role(term, "constructor") for term in subterms(left))
    if heads[1] > heads[0] and is_built and not _takes_apart(left, right):
        return None  # a constructor is simpler than a call, whatever the order says
    if heads[1] and any(s.name == "reverse" and s not in symbols(left) for s in symbols(right)):
        return None  # that order does not matter is harder to prove than anything that it would help with
    growth = size(right) - size(left)
    if is_greater(left, right):
        return "rewrite" if growth <= (5 if weight(left) <= 2 else 1) else None
    # A loop in terms of itself at its start cannot be a rewrite rule, but is the key fact about it.
    shrinks = growth < 0 and all(symbol in symbols(left) for symbol in symbols(right) if symbol.is_users)
    loops = [call for call in applications(right) if call.symbol in symbols(left) and accumulators(call.symbol)]
    restarts = len(loops) == 1 and not any(variables(loops[0].arguments[at]) for at in accumulators(loops[0].symbol))
    return "fact" if weight(left) <= 2 and (shrinks or (restarts and len(variables(left)) > 1)) else None


def _preference(left: App, use: Use, right: Term) -> tuple[int, bool, int, bool, bool]:
    foreign = sum(symbol.role == "defined" and symbol not in symbols(left) for symbol in symbols(right))
    keeps_head = isinstance(right, App) and right.symbol is left.symbol
    in_order = [x for x in variables(left) if x in variables(right)] == variables(right)
    kind = ("rewrite", "permutation", "fact").index(use)
    return kind, _is_detour(left, use, right), size(right) + foreign, keeps_head, not in_order
