"""Random, small and smaller values of any sort."""

import itertools
import random
from collections.abc import Iterator, Sequence
from functools import cache

from swarm.lab.runtime import NoValue, Value, chain, items
from swarm.lab.terms import Sort

ALPHABET = [ord(character) for character in "abAB01 z,.Z9c_"]
_POOL = 96
_ENDLESS = 1_000_000


class Table:
    """An arbitrary function, which remembers where it was applied so that it can be written down."""

    def __init__(self, seed: int, results: Sequence[Value]) -> None:
        self._seed = seed
        self._results = results
        self.entries: dict[Value, Value] = {}

    def __call__(self, argument: Value) -> Value:
        if argument not in self.entries:
            self.entries[argument] = random.Random(hash((self._seed, argument))).choice(self._results)
        return self.entries[argument]

    def __eq__(self, other: object) -> bool:
        if self is not other:
            raise NoValue  # functions cannot be compared
        return True

    def __hash__(self) -> int:
        return self._seed


@cache
def least_size(sort: Sort, visiting: frozenset[Sort] = frozenset()) -> int:
    """How many constructors the smallest value has."""
    if sort in visiting or sort.shape == "unknown" or (sort.shape == "range" and not sort.size):
        return _ENDLESS
    if sort.shape == "function":
        return least_size(sort.parts[1], visiting | {sort})
    if sort.shape not in ("data", "wrapper"):
        return 0
    return min(1 + sum(least_size(field, visiting | {sort}) for field in c.fields) for c in sort.constructors)


def can_generate(sort: Sort) -> bool:
    return least_size(sort) < _ENDLESS


@cache
def contains(sort: Sort, inner: Sort, visiting: frozenset[Sort] = frozenset()) -> bool:
    fields = (field for constructor in sort.constructors for field in constructor.fields)
    return sort is inner or (
        sort not in visiting and any(contains(field, inner, visiting | {sort}) for field in fields)
    )


@cache
def choices(sort: Sort, may_grow: bool) -> list[int]:
    """The constructors to pick from: those that recurse, or else those that end soonest."""
    costs = [sum(map(least_size, constructor.fields)) for constructor in sort.constructors]
    usable = [tag for tag, cost in enumerate(costs) if cost < _ENDLESS]
    recursive = [tag for tag in usable if any(contains(field, sort) for field in sort.constructors[tag].fields)]
    if may_grow and recursive:
        return recursive
    # A leaf with contents says more than a bare one.
    leaves = [tag for tag in usable if tag not in recursive for _ in range(4 if sort.constructors[tag].fields else 1)]
    return leaves or [min(usable, key=costs.__getitem__)]


def assemble(sort: Sort, tag: int, fields: Sequence[Value]) -> Value:
    return fields[0] if sort.shape == "wrapper" else (tag, *fields)


class Values:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self._pools: dict[tuple[Sort, int], list[Value]] = {}
        self._small: dict[Sort, list[Value]] = {}
        self._mentioned: list[int] = []  # the characters that the programs look for

    def favour(self, characters: Sequence[int]) -> None:
        if new := [code for code in dict.fromkeys(characters) if code not in self._mentioned]:
            self._mentioned += new
            self._pools.clear()

    def _character(self, spread: int) -> int:
        is_mentioned = self._mentioned and self.random.random() < 0.4
        return self.random.choice(self._mentioned if is_mentioned else ALPHABET[: 2 * spread + 1])

    def draw(self, sort: Sort, size: int, spread: int) -> Value:
        """A value of about `size` recursive constructors, whose numbers are at most `spread`."""
        rng = self.random
        match sort.shape:
            case "prop" | "bool":
                return rng.random() < 0.5
            case "nat" | "peano" | "atom":
                return rng.randint(0, spread)
            case "int":
                return rng.randint(-(spread // 2), spread) if rng.random() < 0.7 else -rng.randint(0, spread)
            case "range":
                return rng.choice([rng.randint(0, spread), rng.randrange(sort.size), -1]) % sort.size
            case "char":
                return self._character(spread)
            case "string":
                return chain([self._character(spread) for _ in range(size)])
            case "function":
                return Table(rng.getrandbits(32), [self.draw(sort.parts[1], n % 3, spread) for n in range(6)])
        tag = rng.choice(choices(sort, size > 0))
        fields = sort.constructors[tag].fields
        sizes = self.share(sort, fields, size)
        return assemble(sort, tag, [self.draw(field, part, spread) for field, part in zip(fields, sizes, strict=True)])

    def varied(self, sort: Sort, value: Value) -> Value:
        """A value that differs a little from this one."""
        rng = self.random
        if sort.shape == "wrapper":
            return self.varied(sort.constructors[0].fields[0], value)
        if sort.shape in ("nat", "peano", "int") and rng.random() < 0.75:
            moved = value + rng.choice((-2, -1, -1, 1, 1, 2))
            return moved if sort.shape == "int" else abs(moved)
        if sort.shape != "data" or not value[1:] or rng.random() < 0.05:
            return self.draw(sort, rng.randint(0, 2), rng.choice((2, 6)))
        fields = list(enumerate(sort.constructors[value[0]].fields, start=1))
        position, field = rng.choice(fields + [pair for pair in fields if pair[1] is sort] * 2)
        if field is sort and rng.random() < 0.12:
            return value[position]
        return *value[:position], self.varied(field, value[position]), *value[position + 1 :]

    def share(self, sort: Sort, fields: Sequence[Sort], size: int) -> list[int]:
        """Divide a size among a constructor's fields."""
        recursive = [position for position, field in enumerate(fields) if contains(field, sort)]
        sizes = [self.random.randint(0, min(size, 3) if recursive else size) for _ in fields]
        left = max(size - 1, 0)
        for position in recursive:
            sizes[position] = left if position == recursive[-1] else self.random.randint(0, left)
            left -= sizes[position]
        return [size] if sort.shape == "wrapper" else sizes

    def pool(self, sort: Sort, size: int) -> list[Value]:
        """Values up to a size, drawn once: most statements are tested on the same ones."""
        if (sort, size) not in self._pools:
            sizes = (self.random.randint(0, size) if n % 2 else size for n in range(_POOL))
            self._pools[sort, size] = [self.draw(sort, n, self.random.randint(1, size + 1)) for n in sizes]
        return self._pools[sort, size]

    def small(self, sort: Sort) -> list[Value]:
        """The first few values, smallest first."""
        if sort not in self._small:
            levels = (value for weight in range(8) for value in self._of_weight(sort, weight))
            self._small[sort] = list(itertools.islice(levels, 24))
        return self._small[sort]

    def _of_weight(self, sort: Sort, weight: int) -> Iterator[Value]:
        if sort.shape in ("data", "wrapper"):
            for tag, constructor in enumerate(sort.constructors):
                left = weight - bool(constructor.fields and sort.shape == "data")
                for fields in self._combinations(constructor.fields, left):
                    yield assemble(sort, tag, fields)
        elif sort.is_truth:
            yield from [] if weight else [False, True]
        elif sort.shape in ("nat", "peano", "atom", "int") or (sort.shape == "range" and weight < sort.size):
            yield from [weight, -weight] if sort.shape == "int" and weight else [weight]
        elif sort.shape != "range" and can_generate(sort):
            yield self.draw(sort, weight, weight)

    def _combinations(self, sorts: Sequence[Sort], weight: int) -> Iterator[tuple[Value, ...]]:
        if not sorts:
            yield from [()] if weight == 0 else []
            return
        for first in range(weight + 1):
            for value in self._of_weight(sorts[0], first):
                for rest in self._combinations(sorts[1:], weight - first):
                    yield value, *rest

    def sample_near(self, sort: Sort, arguments: Sequence[Value]) -> Iterator[Value]:
        """The sample, then the other numbers in the arguments, which a claim about every number is mostly about."""
        sample = self.sample(sort)
        yield from sample
        parts = list(arguments) if sort.shape in ("nat", "int") else []
        for part in parts:
            if isinstance(part, tuple):
                parts += part[1:]
        numbers = {part for part in parts if type(part) is int and (part >= 0 or sort.shape == "int")}
        yield from sorted(numbers.difference(sample)) if numbers else ()

    def sample(self, sort: Sort) -> list[Value]:
        """What an unbounded quantifier inside a statement ranges over."""
        if not can_generate(sort):
            raise NoValue
        if sort.shape in ("nat", "peano", "atom", "int"):
            return sorted(range(-12 if sort.shape == "int" else 0, 13), key=abs)
        return self.small(sort) + self.pool(sort, 4)[:12]


def smaller(sort: Sort, value: Value) -> Iterator[Value]:
    """Simpler values to try in place of this one, the simplest first."""
    match sort.shape:
        case "prop" | "bool":
            yield from [False] if value else []
        case "nat" | "peano" | "atom" | "range" | "int":
            nearer = (0, abs(value) // 2, abs(value), value - 1 if value > 0 else value + 1)
            yield from (n for n in dict.fromkeys(nearer) if (abs(n), n < 0) < (abs(value), value < 0))
        case "string":
            characters = items(value)
            yield from (chain(characters[:n] + characters[n + 1 :]) for n in range(len(characters)))
        case "wrapper":
            yield from smaller(sort.constructors[0].fields[0], value)
        case "data":
            fields = list(enumerate(sort.constructors[value[0]].fields, start=1))
            bare = (tag for tag, constructor in enumerate(sort.constructors) if not constructor.fields)
            yield from ((tag,) for tag in bare if fields or tag < value[0])
            yield from (value[position] for position, field in fields if field is sort)
            for position, field in fields:
                for part in smaller(field, value[position]):
                    yield *value[:position], part, *value[position + 1 :]
