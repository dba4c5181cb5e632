"""The small terms over some variables, grouped by their values, and the search for terms with given values."""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from swarm.lab.terms import App, Sort, Symbol, Term, Var
from swarm.lab.vectors import TESTS, Vector, Vectors, agree, is_informative


class Entry(NamedTuple):
    term: Term
    vector: Vector
    size: int


Groups = tuple[list[Entry], ...]  # the candidates for each argument of a function


def _splits(total: int, parts: int) -> Iterator[tuple[int, ...]]:
    return (split for split in itertools.product(range(1, total + 1), repeat=parts) if sum(split) == total)


def _by_value(entries: list[Entry], test: int) -> dict[int, list[Entry]]:
    groups = defaultdict(list)
    for entry in entries:
        groups[entry.vector[test]].append(entry)
    return groups


class Bank:
    def __init__(self, vectors: Vectors, signature: Sequence[Symbol], inputs: Sequence[Var], terms: int) -> None:
        self._vectors = vectors
        self._signature = signature
        self.distinct: defaultdict[Sort, list[Entry]] = defaultdict(list)  # the smallest of each class, by size
        self._classes: dict[tuple[Sort, Vector], list[Term]] = {}
        self._inverses: dict[Symbol, dict[int, list[Groups]]] = {}
        self._steps = 0
        leaves: list[Term] = [*inputs, *(symbol() for symbol in signature if not symbol.parameters)]
        for leaf in leaves:
            self._add(Entry(leaf, vectors.of(leaf), 1))
        for entry in itertools.islice(self._enumerate(), terms):
            self._add(entry)

    def _add(self, entry: Entry) -> None:
        if is_informative(entry.vector):
            members = self._classes.setdefault((entry.term.sort, entry.vector), [])
            if not members:
                self.distinct[entry.term.sort].append(entry)
            members.append(entry.term)

    def _enumerate(self) -> Iterator[Entry]:
        # Connectives would swamp the rest; `combinations` still puts one on top.
        builders = [s for s in self._signature if s.parameters and not all(p.is_truth for p in s.parameters)]
        for size in range(2, 7):
            sized = defaultdict(list)
            for entry in itertools.chain(*self.distinct.values()):
                sized[entry.term.sort, entry.size].append(entry)
            for symbol in builders:
                if symbol.role == "eq" and size > 3:
                    continue
                for split in _splits(size - 1, len(symbol.parameters)):
                    for parts in itertools.product(*(sized[key] for key in zip(symbol.parameters, split, strict=True))):
                        vector = self._vectors.apply(symbol, [part.vector for part in parts])
                        yield Entry(App(symbol, tuple(part.term for part in parts)), vector, size)

    def equal_to(self, sort: Sort, target: Vector) -> list[Term]:
        vectors = (entry.vector for entry in self.distinct[sort] if agree(entry.vector, target))
        return [term for vector in vectors for term in self._classes[sort, vector]]

    def combinations(self, sort: Sort, target: Vector, steps: int) -> Iterator[Term]:
        """Terms with these values that are one symbol on top of the bank's terms, found without listing them all."""
        for symbol in self._signature:
            if symbol.result is sort and 1 <= len(symbol.parameters) <= 2 and symbol.role != "eq":
                self._steps = steps
                for groups in self._inverse(symbol).get(target[0], []):
                    yield from self._refine(symbol, groups, target, 1)

    def _inverse(self, symbol: Symbol) -> dict[int, list[Groups]]:
        if symbol not in self._inverses:
            # Half of all predicates agree on any test, so searching among them costs much more.
            most = 40 if symbol.result.is_truth else 160
            inverse = self._inverses[symbol] = defaultdict[int, list[Groups]](list)
            groups = [_by_value(self.distinct[sort][:most], 0) for sort in symbol.parameters]
            function = self._vectors.function(symbol)
            for values in itertools.product(*groups):
                inverse[function[values]].append(tuple(group[v] for group, v in zip(groups, values, strict=True)))
        return self._inverses[symbol]

    def _refine(self, symbol: Symbol, groups: Groups, target: Vector, test: int) -> Iterator[Term]:
        function = self._vectors.function(symbol)
        if test == TESTS or len(groups[0]) * len(groups[-1]) <= 4:
            for parts in itertools.product(*groups):
                self._steps -= 1
                if self._fits(symbol, parts, target):
                    yield App(symbol, tuple(part.term for part in parts))
            return
        split = [_by_value(group, test) for group in groups]
        for values in itertools.product(*split):
            self._steps -= 1
            if self._steps < 0:
                return
            if not target[test] or function[values] in (target[test], 0):
                yield from self._refine(
                    symbol, tuple(s[v] for s, v in zip(split, values, strict=True)), target, test + 1
                )

    def _fits(self, symbol: Symbol, parts: Sequence[Entry], target: Vector) -> bool:
        function, defined = self._vectors.function(symbol), 0
        first, last, is_binary = parts[0].vector, parts[-1].vector, len(parts) == 2
        for test, wanted in enumerate(target):
            if wanted and (result := function[(first[test], last[test]) if is_binary else (first[test],)]):
                if result != wanted:
                    return False
                defined += 1
        return defined > TESTS // 2

    def around(self, seeds: Sequence[Term], sort: Sort, target: Vector) -> Iterator[Term]:
        """Terms with these values that are a seed, or combine one with a small term or another seed."""
        entries = [Entry(seed, self._vectors.of(seed), 0) for seed in seeds]
        yield from (entry.term for entry in entries if entry.term.sort is sort and agree(entry.vector, target))
        for symbol in self._signature:
            if symbol.result is not sort or not 1 <= len(symbol.parameters) <= 2:
                continue
            pools = [[e for e in entries if e.term.sort is p] + self.distinct[p][:120] for p in symbol.parameters]
            for position, pool in enumerate(pools):
                seeded = [entry for entry in pool if not entry.size]
                for parts in itertools.product(*pools[:position], seeded, *pools[position + 1 :]):
                    if self._fits(symbol, parts, target):
                        yield App(symbol, tuple(part.term for part in parts))
