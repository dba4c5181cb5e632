"""Which way an equation should be used, and what terms come to under such rules."""

from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

from swarm.lab.terms import (
    App,
    Claim,
    Symbol,
    Term,
    Var,
    applications,
    has_role,
    match,
    renumbering,
    sides,
    size,
    substitute,
    subterms,
    symbols,
)
from swarm.lab.theory import reachable


def _bodies(symbol: Symbol) -> list[Term]:
    return [pair[1] for equation in symbol.equations if (pair := sides(equation.target))]


@lru_cache(1024)
def is_recursive(symbol: Symbol) -> bool:
    return symbol in reachable(_bodies(symbol))


@lru_cache(1024)
def is_wrapper(symbol: Symbol) -> bool:
    """A definition that is as good as its body: the prover unfolds it before it asks for lemmas."""
    return len(symbol.equations) == 1 and not is_recursive(symbol)


@lru_cache(1024)
def accumulators(symbol: Symbol) -> frozenset[int]:
    """The positions of the arguments that grow from one recursive call to the next."""
    if symbol.role == "library" and symbol.is_users:
        start = len(symbol.parameters) - (2 if symbol.parameters[-1].name == "List" else 4)  # arrays have bounds too
        return frozenset([start] if start >= 0 else [])
    growing = set()
    for equation in symbol.equations:
        match sides(equation.target):
            case (App(_, patterns), body):
                calls = (term for term in subterms(body) if isinstance(term, App) and term.symbol is symbol)
                for call in calls:
                    for position, (pattern, argument) in enumerate(zip(patterns, call.arguments, strict=True)):
                        if isinstance(pattern, Var) and isinstance(argument, App):
                            growing.add(position)
    return frozenset(growing)


def recursive_calls(symbol: Symbol) -> list[App]:
    return [call for call in applications(*_bodies(symbol)) if call.symbol is symbol]


def branches_out(symbol: Symbol) -> bool:
    """Whether one recursive call takes the result of another, as in a walk over a tree."""
    return any(symbol in symbols(*call.arguments) for call in recursive_calls(symbol))


@lru_cache(1024)
def divides_and_conquers(symbol: Symbol) -> bool:
    """Whether it calls itself on nothing but what other functions make of its data, such as the halves of a list."""
    changed = [
        argument
        for equation in symbol.equations
        if (pair := sides(equation.target)) and isinstance(pair[0], App)
        for call in applications(pair[1])
        if call.symbol is symbol
        for pattern, argument in zip(pair[0].arguments, call.arguments, strict=True)
        if argument != pattern
    ]
    return bool(changed) and all(has_role(new, "defined", "library") and new.sort.shape == "data" for new in changed)


@lru_cache(1024)
def precedence(symbol: Symbol) -> tuple[int, ...]:
    """Rewriting removes high symbols in favour of low ones: loops, functions of rich types, late definitions."""
    richness = max((sum(len(c.fields) for c in sort.constructors) for sort in symbol.parameters), default=0)
    if symbol.is_users:
        beneath = sum(callee.role == "defined" for callee in reachable([symbol()]))
        changes_sort = symbol.result not in symbol.parameters
        return 3, bool(accumulators(symbol)), richness, beneath, changes_sort, len(symbol.callees), int(symbol.id)
    if symbol.role in ("library", "other"):
        return 2, richness, symbol.name == "hMul", -len(symbol.parameters), int(symbol.id)
    return bool(symbol.parameters), len(symbol.parameters), int(symbol.id)


def is_greater(left: Term, right: Term) -> bool:
    """The lexicographic path order: rules that go down in it terminate."""
    if isinstance(left, Var):
        return False
    if any(argument == right or is_greater(argument, right) for argument in left.arguments):
        return True
    if isinstance(right, Var) or not all(is_greater(left, argument) for argument in right.arguments):
        return False
    if left.symbol is not right.symbol:
        return precedence(left.symbol) > precedence(right.symbol)
    differing = [(a, b) for a, b in zip(left.arguments, right.arguments, strict=True) if a != b]
    if not differing:
        return False
    # A lemma that peels a constructor off the last argument is as good as a definition that peels one off the first.
    (first, _), (last, part) = differing[0], differing[-1]
    peels = isinstance(first, Var) and isinstance(last, App) and last.symbol.role == "constructor"
    return is_greater(*differing[0]) or (
        peels and is_greater(last, part) and not has_role(differing[0][1], "constructor")
    )


def is_permutation(left: Term, right: Term) -> bool:
    """Whether the sides differ only in the places of their variables, so that `simp` can order them."""
    return substitute(left, renumbering(left)) == substitute(right, renumbering(right))


def _precedes(first: Term, second: Term) -> bool:
    """By the first place where two arrangements of the same parts differ."""
    for pair in zip(subterms(first), subterms(second), strict=False):
        one, other = (("", term.number) if isinstance(term, Var) else (term.symbol.id, 0) for term in pair)
        if one != other:
            return one < other
    return False


class Rewriter:
    """Rewrites with the users' defining equations, and with the lemmas that it is told of."""

    def __init__(self, signature: Iterable[Symbol]) -> None:
        self._rules: defaultdict[Symbol, list[tuple[App, Term]]] = defaultdict(list)
        self._permutations: defaultdict[Symbol, list[tuple[App, Term]]] = defaultdict(list)
        self._fuel = 0
        for symbol in signature:
            for equation in symbol.equations:
                match sides(equation.target):
                    case (App(_, patterns) as left, right) if not equation.hypotheses:
                        if is_wrapper(symbol) or any(isinstance(pattern, App) for pattern in patterns):
                            self._rules[left.symbol].append((left, right))

    def add(self, left: App, right: Term) -> None:
        (self._permutations if is_permutation(left, right) else self._rules)[left.symbol].append((left, right))

    def reduces(self, term: Term) -> bool:
        calls = (call for call in subterms(term) if isinstance(call, App))
        return any(match(left, call, {}) for call in calls for left, _ in self._rules[call.symbol])

    def normal(self, term: Term, permute: bool = True) -> Term:
        self._fuel = 120
        return self._normal(term, permute)

    def _normal(self, term: Term, permute: bool) -> Term:
        if isinstance(term, Var) or self._fuel <= 0:
            return term
        term = App(term.symbol, tuple([self._normal(argument, permute) for argument in term.arguments]))
        for rules in (self._rules[term.symbol], self._permutations[term.symbol] if permute else []):
            for left, right in rules:
                bound: dict[Var, Term] = {}
                if match(left, term, bound):
                    result = substitute(right, bound)
                    if rules is self._rules[term.symbol] or _precedes(result, term):
                        self._fuel -= 1 + size(result) // 20
                        return self._normal(result, permute)
        return term


def is_instance(special: Claim, general: Claim) -> bool:
    """Whether `special` follows from `general` by instantiation, symmetry and further hypotheses."""
    targets = [special.target]
    if isinstance(special.target, App) and sides(special.target):
        targets.append(App(special.target.symbol, special.target.arguments[::-1]))

    def assumed(hypotheses: tuple[Term, ...], bound: dict[Var, Term]) -> bool:
        return not hypotheses or any(
            match(hypotheses[0], hypothesis, extended := dict(bound)) and assumed(hypotheses[1:], extended)
            for hypothesis in special.hypotheses
        )

    for target in targets:
        bound: dict[Var, Term] = {}
        if match(general.target, target, bound) and assumed(general.hypotheses, bound):
            return True
    return False
