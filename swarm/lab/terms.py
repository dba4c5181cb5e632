"""First-order terms and statements over a goal's sorts and symbols."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import repeat
from typing import NamedTuple

from swarm.lab.export import Role, Shape
from swarm.lab.runtime import Value


@dataclass(eq=False, repr=False)
class Sort:
    id: str
    name: str
    shape: Shape
    size: int = 0  # of a range
    parts: tuple["Sort", ...] = ()  # the domain and codomain of a function
    constructors: tuple["Constructor", ...] = ()

    @property
    def is_truth(self) -> bool:
        return self.shape in ("prop", "bool")


class Constructor(NamedTuple):
    name: str
    fields: tuple[Sort, ...]
    proofs: tuple[int, ...]  # the positions of the fields that were left out for being proofs


@dataclass(eq=False, repr=False)
class Symbol:
    id: str
    name: str
    role: Role
    parameters: tuple[Sort, ...]
    result: Sort
    code: Callable[..., Value]
    constant: str = ""  # how to name a user's definition in Lean
    equations: tuple["Claim", ...] = field(default=())  # none for a function that lacks some of its arguments
    callees: tuple["Symbol", ...] = ()  # that its definition mentions

    @property
    def is_users(self) -> bool:
        """A fold is a loop that the user wrote, though the library has its name."""
        return self.role == "defined" or (self.role == "library" and self.name in ("foldl", "foldr"))

    def __call__(self, *arguments: "Term") -> "App":
        return App(self, arguments)


class Var(NamedTuple):
    sort: Sort
    number: int

    def __repr__(self) -> str:
        return f"{(self.sort.name.rpartition('.')[2] or 'a').removeprefix('My')[0].lower()}{self.number}"


class App(NamedTuple):
    symbol: Symbol
    arguments: tuple["Term", ...]

    @property
    def sort(self) -> Sort:
        return self.symbol.result

    def __repr__(self) -> str:
        return f"({self.symbol.name} {' '.join(map(repr, self.arguments))})" if self.arguments else self.symbol.name


Term = Var | App


class Claim(NamedTuple):
    """For all values of the variables, the hypotheses imply the target."""

    hypotheses: tuple[Term, ...]
    target: Term

    @property
    def parts(self) -> tuple[Term, ...]:
        return (*self.hypotheses, self.target)

    def without(self, hypothesis: Term) -> "Claim":
        return Claim(tuple(other for other in self.hypotheses if other != hypothesis), self.target)

    def map(self, change: Callable[[Term], Term]) -> "Claim":
        return Claim(tuple(map(change, self.hypotheses)), change(self.target))

    def __repr__(self) -> str:
        return " → ".join(map(repr, self.parts))


def subterms(*terms: Term) -> Iterator[Term]:
    """Every occurrence, parents first."""
    stack = list(reversed(terms))
    while stack:
        term = stack.pop()
        yield term
        if isinstance(term, App):
            stack.extend(reversed(term.arguments))


def applications(*terms: Term) -> list[App]:
    return list(dict.fromkeys(term for term in subterms(*terms) if isinstance(term, App)))


def variables(*terms: Term) -> list[Var]:
    return list(dict.fromkeys(term for term in subterms(*terms) if isinstance(term, Var)))


def symbols(*terms: Term) -> list[Symbol]:
    return list(dict.fromkeys(term.symbol for term in subterms(*terms) if isinstance(term, App)))


def size(*terms: Term) -> int:
    found = list(terms)
    for term in found:
        if isinstance(term, App):
            found += term.arguments
    return len(found)


def has_role(term: Term, *roles: Role) -> bool:
    return isinstance(term, App) and term.symbol.role in roles


def sides(term: Term) -> tuple[Term, Term] | None:
    """The two sides of an equation or an equivalence."""
    if isinstance(term, App) and term.symbol.role in ("eq", "iff"):
        return term.arguments[0], term.arguments[1]
    return None


def replace(term: Term, replacements: Mapping[Term, Term]) -> Term:
    """Replace whole subterms, outermost first."""
    if term in replacements:
        return replacements[term]
    if isinstance(term, Var):
        return term
    return App(term.symbol, tuple(replace(argument, replacements) for argument in term.arguments))


def substitute(term: Term, values: Mapping[Var, Term]) -> Term:
    if isinstance(term, Var):
        return values.get(term, term)
    return App(term.symbol, tuple([substitute(argument, values) for argument in term.arguments]))


def rewrites_of_one(term: Term, change: Callable[[Term], Iterable[Term]]) -> Iterator[Term]:
    """The term with one occurrence of a subterm changed, in every way."""
    yield from change(term)
    if isinstance(term, App):
        for position, argument in enumerate(term.arguments):
            for changed in rewrites_of_one(argument, change):
                yield App(term.symbol, (*term.arguments[:position], changed, *term.arguments[position + 1 :]))


def fresh(sort: Sort, *terms: Term) -> Var:
    return Var(sort, 1 + max((v.number for v in variables(*terms) if v.sort is sort), default=-1))


def renumbering(*terms: Term) -> dict[Var, Term]:
    """Number the variables of each sort from 0, in order of appearance."""
    counts: Counter[Sort] = Counter()
    renamed: dict[Var, Term] = {}
    for variable in variables(*terms):
        renamed[variable] = Var(variable.sort, counts[variable.sort])
        counts[variable.sort] += 1
    return renamed


def canonical(claim: Claim) -> Claim:
    renamed = renumbering(claim.target, *claim.hypotheses)
    return claim.map(lambda term: substitute(term, renamed))


def match(pattern: Term, term: Term, bound: dict[Var, Term]) -> bool:
    """Whether `term` is an instance of `pattern`, extending `bound` with the instantiation."""
    if isinstance(pattern, Var):
        return pattern.sort is term.sort and bound.setdefault(pattern, term) == term
    if not isinstance(term, App) or pattern.symbol is not term.symbol:
        return False
    return all(map(match, pattern.arguments, term.arguments, repeat(bound)))
