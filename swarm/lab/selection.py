"""Which of the equations that tests allow are worth stating, and how each can be used."""

import itertools
from collections.abc import Iterable, Sequence

from swarm.lab.messages import Use
from swarm.lab.patterns import weight
from swarm.lab.rewriting import (
    Rewriter,
    accumulators,
    is_greater,
    is_instance,
    is_permutation,
)
from swarm.lab.terms import (
    App,
    Claim,
    Symbol,
    Term,
    Var,
    applications,
    has_role,
    sides,
    size,
    subterms,
    symbols,
    variables,
)
from swarm.lab.workbench import Finding


class Selection:
    """The lemmas chosen so far, and the rewriting that they allow."""

    def __init__(self, rewriter: Rewriter, avoid: Sequence[Claim]) -> None:
        self.rewriter = rewriter
        self.findings: list[Finding] = []
        self.started: dict[Symbol, frozenset[int]] = {}  # accumulators that lemmas need only at their start
        self._avoid = list(avoid)
        self._awaited = Rewriter(())
        for pair in (sides(claim.target) for claim in avoid if not claim.hypotheses):
            for left, right in (pair, pair[::-1]) if pair else ():
                is_subject = is_greater(left, right) or (weight(left) > 1 and not is_permutation(left, right))
                if isinstance(left, App) and is_subject:
                    self._awaited.add(left, right)

    def covers(self, pattern: App) -> bool:
        """Whether a rule rewrites the pattern. If it is one to avoid, any other lemma about it would be a detour."""
        is_needless = weight(pattern) > 2 and self.is_unstarted(pattern)
        return is_needless or self.rewriter.reduces(pattern) or self._awaited.reduces(pattern)

    def is_unstarted(self, pattern: App) -> bool:
        """Whether it has a variable for an accumulator that the rules bring to its start."""
        starts = (call.arguments[at] for call in applications(pattern) for at in self.started.get(call.symbol, ()))
        return any(isinstance(start, Var) for start in starts)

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


def distributes(left: App) -> bool:
    return len(symbols(left)) == weight(left) == 2


def _is_nested(left: App) -> bool:
    """One function around another, whose arguments are variables."""
    return distributes(left) and len(variables(left)) == size(left) - 2


def _takes_apart(left: App, right: Term) -> bool:
    """Whether the other side has the function only on the parts of its argument, as in `f (a ++ b) = f a + f b`."""
    calls = (call for call in applications(right) if call.symbol is left.symbol)
    return _is_nested(left) and all(weight(call) == 1 for call in calls)


def is_detour(left: App, use: Use, right: Term) -> bool:
    """`count (merge a b)` is `count (merge b a)` and `count (a ++ b)`, but the lemma to have is what those come to."""
    if not _is_nested(left) or not isinstance(right, App) or right.symbol is not left.symbol:
        return False
    joins = (part for part in applications(*right.arguments) if part.symbol.parameters == (part.sort, part.sort))
    return use == "permutation" or (left.symbol.is_users and any(joins))


def use_of(left: App, right: Term) -> Use | None:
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
    folds = (call for call in applications(right) if call.symbol.is_users and call.symbol.role == "library")
    if any(has_role(fold.arguments[-1], "constructor") for fold in folds):
        return None  # a fold over one element says the same obscurely
    growth = size(right) - size(left)
    if is_greater(left, right):
        return "rewrite" if growth <= (5 if weight(left) <= 2 else 1) else None
    # A loop in terms of itself at its start cannot be a rewrite rule, but is the key fact about it.
    shrinks = growth < 0 and all(symbol in symbols(left) for symbol in symbols(right) if symbol.is_users)
    loops = [call for call in applications(right) if call.symbol in symbols(left) and accumulators(call.symbol)]
    restarts = len(loops) == 1 and not any(variables(loops[0].arguments[at]) for at in accumulators(loops[0].symbol))
    return "fact" if weight(left) <= 2 and (shrinks or (restarts and len(variables(left)) > 1)) else None


def preference(left: App, use: Use, right: Term) -> tuple[int, bool, int, bool, bool]:
    foreign = sum(symbol.role == "defined" and symbol not in symbols(left) for symbol in symbols(right))
    keeps_head = isinstance(right, App) and right.symbol is left.symbol
    in_order = [x for x in variables(left) if x in variables(right)] == variables(right)
    kind = ("rewrite", "permutation", "fact").index(use)
    return kind, is_detour(left, use, right), size(right) + foreign, keeps_head, not in_order
