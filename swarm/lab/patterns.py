"""The left sides that a lemma could have, if it is to rewrite something in a stuck goal."""

import itertools
from collections.abc import Iterator, Sequence

from swarm.lab.rewriting import divides_and_conquers, recursive_calls
from swarm.lab.terms import (
    App,
    Term,
    Var,
    applications,
    has_role,
    renumbering,
    sides,
    size,
    substitute,
    variables,
)
from swarm.lab.theory import is_about_user_code
from swarm.lab.values import can_generate

_KEPT = ("defined", "library", "constructor", "literal", "true", "false")
_MOST_VARIABLES = 4


def weight(term: Term) -> int:
    """The number of symbols."""
    return 0 if isinstance(term, Var) else 1 + sum(map(weight, term.arguments))


def _tops(term: Term, symbols: int, names: dict[Term, Var]) -> Iterator[Term]:
    """The term cut off in every way that leaves at most so many symbols. Equal subterms become equal variables."""
    yield names.setdefault(term, Var(term.sort, len(names)))
    if isinstance(term, App) and symbols and term.symbol.role in _KEPT:
        for arguments in itertools.product(*(list(_tops(part, symbols - 1, names)) for part in term.arguments)):
            if sum(map(weight, arguments)) < symbols:
                yield App(term.symbol, arguments)


def _linear(term: Term, numbers: Iterator[int]) -> Term:
    if isinstance(term, Var):
        return Var(term.sort, next(numbers))
    return App(term.symbol, tuple(_linear(argument, numbers) for argument in term.arguments))


def _can_lead(call: App) -> bool:
    """Arithmetic and logic are left to Lean, and permutations are better turned into counts."""
    is_arithmetic = all(sort.is_truth or sort.shape in ("nat", "int") for sort in call.symbol.parameters)
    is_counted = call.symbol.name in ("Perm", "isPerm")
    return call.symbol.role == "defined" or (call.symbol.role == "library" and not is_arithmetic and not is_counted)


def _will_compute(pattern: App) -> bool:
    """Whether Lean's own lemmas, or a case split, would take the pattern apart."""
    built = {at for at, argument in enumerate(pattern.arguments) if has_role(argument, "constructor")}
    if not pattern.symbol.is_users:
        return bool(built)
    lefts = [pair[0] for equation in pattern.symbol.equations if (pair := sides(equation.target))]
    matched = {
        at for left in lefts if isinstance(left, App) for at, p in enumerate(left.arguments) if isinstance(p, App)
    }
    waits = any(isinstance(pattern.arguments[at], Var) for at in matched)
    return weight(pattern) > 2 and waits and bool(built & matched)


def _is_own_recursion(pattern: App) -> bool:
    """As `sort (filter p xs)` is for quicksort. The induction hypothesis is about it, so it must stay as it is."""
    calls = recursive_calls(pattern.symbol) if weight(pattern) > 1 and divides_and_conquers(pattern.symbol) else []
    pairs = (pair for call in calls for pair in zip(pattern.arguments, call.arguments, strict=True))
    return any(isinstance(a, App) and isinstance(b, App) and a.symbol.name == b.symbol.name for a, b in pairs)


def patterns(terms: Sequence[Term], symbols: int) -> list[App]:
    """Generalisations of the terms' subterms, the most general first."""
    found: dict[Term, None] = {}
    for call in filter(_can_lead, applications(*terms)):
        for top in itertools.islice(_tops(call, symbols, {}), 200):
            for pattern in (_linear(top, itertools.count()), top):
                found[substitute(pattern, renumbering(pattern))] = None
    usable = [
        pattern
        for pattern in found
        if isinstance(pattern, App)
        and is_about_user_code(pattern)
        and not _will_compute(pattern)
        and not _is_own_recursion(pattern)
        and 0 < len(variables(pattern)) <= _MOST_VARIABLES
        and all(can_generate(x.sort) for x in variables(pattern))
    ]
    return sorted(usable, key=lambda pattern: (weight(pattern), size(pattern) - len(variables(pattern))))
