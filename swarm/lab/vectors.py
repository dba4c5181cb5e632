"""Terms as vectors of their values on fixed tests. A function is run once for each distinct argument."""

from collections.abc import Callable

from swarm.lab.runtime import GAVE_UP, Value
from swarm.lab.terms import Symbol, Term, Var
from swarm.lab.theory import Theory

Vector = tuple[int, ...]  # indices into `Vectors.values`
UNDEFINED = 0
TESTS = 40
_FUEL = 400
_LARGEST_UNARY = 50


class _Memo(dict[tuple[int, ...], int]):
    def __init__(self, compute: Callable[[tuple[int, ...]], int]) -> None:
        self._compute = compute

    def __missing__(self, arguments: tuple[int, ...]) -> int:
        result = self[arguments] = UNDEFINED if UNDEFINED in arguments else self._compute(arguments)
        return result


def agree(first: Vector, second: Vector) -> bool:
    """Equal wherever both are defined."""
    return first == second or all(a == b or not a or not b for a, b in zip(first, second, strict=True))


def is_informative(vector: Vector) -> bool:
    return vector.count(UNDEFINED) < TESTS // 2


class Vectors:
    def __init__(self, theory: Theory) -> None:
        self._theory = theory
        self.values: list[Value] = [None]
        self._indices: dict[Value, int] = {}
        self._memos: dict[Symbol, _Memo] = {}
        self._known: dict[Term, Vector] = {}

    def _index(self, value: Value) -> int:
        index = self._indices.setdefault(value, len(self.values))
        if index == len(self.values):
            self.values.append(value)
        return index

    def function(self, symbol: Symbol) -> dict[tuple[int, ...], int]:
        def compute(arguments: tuple[int, ...]) -> int:
            try:
                value = self._theory.machine.run(symbol.code, [self.values[index] for index in arguments], _FUEL)
                if symbol.result.shape == "peano" and value > _LARGEST_UNARY:
                    return UNDEFINED
                return self._index(bool(value) if symbol.result.is_truth else value)
            except GAVE_UP:
                return UNDEFINED

        if symbol not in self._memos:
            self._memos[symbol] = _Memo(compute)
        return self._memos[symbol]

    def apply(self, symbol: Symbol, arguments: list[Vector]) -> Vector:
        function = self.function(symbol)
        return tuple(map(function.__getitem__, zip(*arguments, strict=True))) if arguments else (function[()],) * TESTS

    def of(self, term: Term) -> Vector:
        if term not in self._known:
            if isinstance(term, Var):
                self._known[term] = self._variable(term)
            else:
                self._known[term] = self.apply(term.symbol, [self.of(argument) for argument in term.arguments])
        return self._known[term]

    def _variable(self, variable: Var) -> Vector:
        values, sort = self._theory.values, variable.sort
        sizes = values.random.choices((0, 1, 1, 2, 2, 3, 3, 4), k=TESTS)
        # Some tests have few and small values, so that variables often coincide.
        drawn = [
            values.draw(sort, n // 2 + n % 2, 1) if test % 4 == 3 else values.draw(sort, n, 3)
            for test, n in enumerate(sizes)
        ]
        # The first tests are those that searches branch on: there, values are middling and differ between variables.
        for test in range(3):
            number = 1 + (variable.number + test + 1) % 4
            drawn[test] = number if sort.shape in ("nat", "int", "peano") else values.draw(sort, 2 + test % 2, 4)
        return tuple(map(self._index, drawn))

    def where(self, vector: Vector, truth: bool) -> int:
        """A bit for each test on which a predicate has this truth value."""
        wanted = self._index(truth)
        return sum(1 << test for test, value in enumerate(vector) if value == wanted)
