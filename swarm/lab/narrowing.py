"""Builds values that meet preconditions: run them on holes, and fill a hole only when it is looked at."""

from collections.abc import Callable, Sequence
from typing import NoReturn

from swarm.lab.runtime import Value
from swarm.lab.terms import Sort
from swarm.lab.values import Values, assemble, choices

_OPERATORS = "bool getitem iter eq ne lt le gt ge hash index abs neg invert call pow rpow"
_ARITHMETIC = "add sub mul mod floordiv and or xor"


class _Needed(Exception):
    def __init__(self, hole: "_Hole") -> None:
        self.hole = hole


class _Hole:
    def __init__(self, sort: Sort, size: int) -> None:
        self.sort = sort
        self.size = size
        self.filling: Callable[[Callable[[_Hole], Value]], Value] | None = None

    def need(self, *_: object) -> NoReturn:
        raise _Needed(self)


for _name in [*_OPERATORS.split(), *_ARITHMETIC.split(), *(f"r{name}" for name in _ARITHMETIC.split())]:
    setattr(_Hole, f"__{_name}__", _Hole.need)


class Narrowing:
    """One randomised depth-first search, given up after so many steps."""

    def __init__(self, values: Values, holds: Callable[[Sequence[Value]], bool], size: int, steps: int) -> None:
        self._values = values
        self._holds = holds
        self._size = size
        self.steps = steps
        # Taking the least value that will do leaves room for the rest, as in a strictly ascending list.
        self._is_frugal = values.random.random() < 0.3

    def find(self, sorts: Sequence[Sort]) -> list[Value] | None:
        least = self._size if self._is_frugal else self._size // 2
        holes = [_Hole(sort, self._values.random.randint(least, self._size)) for sort in sorts]
        return [self._completed(hole) for hole in holes] if self._refine(holes) else None

    def _refine(self, holes: list[_Hole]) -> bool:
        self.steps -= 1
        try:
            return self._holds([self._partial(hole) for hole in holes])
        except _Needed as needed:
            hole = needed.hole
        for filling in self._fillings(hole):
            hole.filling = filling
            if self.steps > 0 and self._refine(holes):
                return True
        hole.filling = None
        return False

    def _fillings(self, hole: _Hole) -> list[Callable[[Callable[[_Hole], Value]], Value]]:
        sort, rng = hole.sort, self._values.random
        if sort.shape not in ("data", "wrapper"):
            drawn = [self._values.draw(sort, hole.size, self._size) for _ in range(1 if sort.parts else 8)]
            if self._is_frugal and not sort.parts:
                drawn = self._values.small(sort)[:8]
            return [lambda _, value=value: value for value in dict.fromkeys(drawn)]  # type: ignore[misc]
        growing, ending = (rng.sample(tags, len(tags)) for tags in (choices(sort, True), choices(sort, False)))
        # A hole that is meant to end may still grow a little, where the precondition demands it.
        tags = growing + ending if hole.size > 0 else ending + growing if hole.size > -3 else ending
        return [self._constructor(hole, tag) for tag in dict.fromkeys(tags)]

    def _constructor(self, hole: _Hole, tag: int) -> Callable[[Callable[[_Hole], Value]], Value]:
        fields = hole.sort.constructors[tag].fields
        sizes = self._values.share(hole.sort, fields, hole.size) if hole.size > 0 else [hole.size - 1] * len(fields)
        inner = [_Hole(field, size) for field, size in zip(fields, sizes, strict=True)]
        return lambda value_of: assemble(hole.sort, tag, [value_of(part) for part in inner])

    def _partial(self, hole: _Hole) -> Value:
        return hole.filling(self._partial) if hole.filling else hole

    def _completed(self, hole: _Hole) -> Value:
        if hole.filling:
            return hole.filling(self._completed)
        return self._values.draw(hole.sort, max(hole.size, 0), self._size)
