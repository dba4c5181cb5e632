"""The sorts, symbols and compiled functions of one document."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from swarm.lab.compiler import character_literals, function_name, function_source
from swarm.lab.export import Export, Function, Node, Primitive, Role, Statement
from swarm.lab.runtime import Machine
from swarm.lab.terms import App, Claim, Constructor, Sort, Symbol, Term, Var, has_role, sides, symbols
from swarm.lab.values import Values


class Goal(NamedTuple):
    claim: Claim
    names: dict[Var, str]  # of all its variables, in the order of their binders
    invariants: tuple[Term, ...]
    hidden: tuple[Term, ...] = ()  # terms under its binders, over variables of their own

    @property
    def terms(self) -> list[Term]:
        """The likeliest to need a lemma first."""
        return [self.claim.target, *self.hidden, *reversed(self.claim.hypotheses)]


class Theory:
    def __init__(self, seed: int) -> None:
        self.sorts: dict[str, Sort] = {}
        self.symbols: dict[str, Symbol] = {}
        self.background: dict[Sort, list[Symbol]] = {}
        self.values = Values(seed)
        self.machine = Machine(lambda sort, arguments: self.values.sample_near(self.sorts[sort], arguments))

    def load(self, export: Export) -> Goal:
        """Take in what is new, and return the goal."""
        sorts = [info for info in export.sorts if info.id not in self.sorts]
        self.sorts |= {info.id: Sort(info.id, info.name, info.shape, int(info.size)) for info in sorts}
        for info in sorts:
            self.sorts[info.id].parts = tuple(self.sorts[part] for part in info.parts)
            self.sorts[info.id].constructors = tuple(
                Constructor(
                    constructor.name,
                    tuple(self.sorts[field] for field in constructor.fields if field),
                    tuple(position for position, field in enumerate(constructor.fields) if not field),
                )
                for constructor in info.constructors
            )
        naturals = frozenset(sort.id for sort in self.sorts.values() if sort.shape in ("nat", "range"))
        self.values.favour([code for function in export.functions for code in character_literals(function.body)])
        for function in export.functions:
            try:
                self.machine.define(function_source(function, naturals))
            except (SyntaxError, RecursionError, MemoryError, ValueError):  # too deep or too long for Python
                stub = Function(function.id, function.parameters, False, Primitive("unknown", []))
                self.machine.define(function_source(stub, naturals))
        new = [symbol for symbol in export.symbols if symbol.id not in self.symbols]
        for symbol in new:
            parameters = tuple(self.sorts[parameter] for parameter in symbol.parameters)
            code = self.machine.namespace[function_name(symbol.id)]
            self.symbols[symbol.id] = Symbol(
                symbol.id, symbol.name, symbol.role, parameters, self.sorts[symbol.result], code, symbol.constant
            )
        for symbol in new:
            _define(self.symbols[symbol.id], [self.goal(equation).claim for equation in symbol.equations])
        for sort, samples in export.background:
            self.background[self.sorts[sort]] = [self.symbols[sample.symbol] for sample in samples]
        hidden = tuple(self.goal(statement).claim.target for statement in export.hidden)
        return self.goal(export.statement)._replace(hidden=hidden)

    def goal(self, statement: Statement) -> Goal:
        names = {Var(self.sorts[sort], number): name for number, (name, sort) in enumerate(statement.variables)}
        ordered = list(names)

        def term(node: Node | int) -> Term:
            if isinstance(node, int):
                return ordered[node]
            return App(self.symbols[node.symbol], tuple(map(term, node.arguments)))

        claim = Claim(tuple(map(term, statement.hypotheses)), term(statement.target))
        return Goal(claim, names, tuple(map(term, statement.invariants)))

    def logic(self, role: Role, shape: str = "prop") -> Symbol:
        """A connective or a truth value."""
        return next(
            symbol
            for sort, found in self.background.items()
            for symbol in found
            if sort.shape == shape and symbol.role == role
        )

    def equation(self, left: Term, right: Term) -> Term:
        if left.sort.shape == "prop" and has_role(right, "true", "false"):
            return self.asserting(left, has_role(right, "true"))
        role = "iff" if left.sort.shape == "prop" else "eq"
        return next(symbol for symbol in self.background[left.sort] if symbol.role == role)(left, right)

    def asserting(self, term: Term, truth: bool = True) -> Term:
        """The proposition that a proposition or a Boolean has this truth value."""
        if term.sort.shape == "bool":
            return self.equation(term, self.logic("true" if truth else "false", "bool")())
        return term if truth else self.logic("not")(term)


def reachable(terms: Iterable[Term]) -> list[Symbol]:
    """The symbols of these terms and of the definitions beneath them, nearest first."""
    found = symbols(*terms)
    for symbol in found:
        found += [callee for callee in symbol.callees if callee not in found]
    return found


def _define(symbol: Symbol, equations: Sequence[Claim]) -> None:
    pairs = [(equation, pair) for equation in equations if (pair := sides(equation.target))]
    symbol.equations = tuple(equation for equation, (left, _) in pairs if symbol in symbols(left)[:1])
    symbol.callees = tuple(symbols(*(side for _, pair in pairs for side in pair)))


def is_about_user_code(*terms: Term) -> bool:
    return any(symbol.is_users for symbol in symbols(*terms))
