"""What compiled Lean code calls, and the machine that runs it under limits.

A list is `NIL` or `(1, head, tail)`, like any other datatype; so are arrays and strings.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any

Value = Any
NIL = (0,)
LONGEST_NUMBER = 4096  # bits
LONGEST_LIST = 4096
WIDEST_RANGE = 2000


class NoValue(Exception):
    """The evaluation ran out of fuel or reached something that cannot be computed."""


GAVE_UP = (NoValue, RecursionError, MemoryError)


def items(chain: Value) -> list[Value]:
    found = []
    while chain[0]:
        _, head, chain = chain
        found.append(head)
    if len(found) > LONGEST_LIST:
        raise NoValue
    return found


def chain(values: Sequence[Value], tail: Value = NIL) -> Value:
    for value in reversed(values):
        tail = (1, value, tail)
    return tail


def table(entries: Value) -> dict[Value, Value]:
    return {key: value for _, key, value in items(entries)}


def pairs(entries: dict[Value, Value], without: Value = None) -> Value:
    return chain([(0, key, value) for key, value in entries.items() if key != without])


def optional(value: Value) -> Value:
    return NIL if value is None else (1, value)


def multiply(a: int, b: int) -> int:
    product = a * b
    if product.bit_length() > LONGEST_NUMBER:
        raise NoValue
    return product


def power(base: int, exponent: int) -> int:
    if abs(base).bit_length() * exponent > LONGEST_NUMBER:
        raise NoValue
    return int(base**exponent)


def modulo(a: int, b: int) -> int:
    return a % abs(b) if b else a


def divide(a: int, b: int) -> int:
    return (a - a % abs(b)) // b if b else 0


def character(code: int) -> int:
    return code if code < 0xD800 or 0xDFFF < code < 0x110000 else 0


def is_permutation(first: Value, second: Value) -> bool:
    xs, ys = items(first), items(second)
    return len(xs) == len(ys) and all(xs.count(x) == ys.count(x) for x in xs)


def between(low: int, high: int) -> range:
    if high - low > WIDEST_RANGE:
        raise NoValue
    return range(low, high)


def unknown() -> Value:
    raise NoValue


class Machine:
    """The namespace that compiled functions live in."""

    def __init__(self, sample: Callable[[str, Sequence[Value]], Iterable[Value]]) -> None:
        helpers = (items, chain, multiply, power, modulo, divide, character, is_permutation, between, unknown, math.gcd)
        self.namespace: dict[str, Value] = {each.__name__: each for each in (*helpers, table, pairs, optional)}
        self.namespace |= {"NoValue": NoValue, "fuel": 0, "search": self._search}
        self._sample = sample  # of a sort, for a run with these arguments
        self._arguments: Sequence[Value] = ()
        self.guessed = False  # whether a sample has stood in for a whole type since this was last cleared

    def _search(self, sort: int, wanted: bool, predicate: Callable[[Value], bool], domain: Value = None) -> bool:
        """Whether `predicate` is `wanted` somewhere in the domain, or failing a domain, in a sample of the sort."""
        for value in self._sample(str(sort), self._arguments) if domain is None else domain:
            self.namespace["fuel"] -= 1
            if self.namespace["fuel"] < 0:
                raise NoValue
            if bool(predicate(value)) == wanted:
                return True
        self.guessed |= domain is None
        return False

    def define(self, source: str) -> None:
        exec(source, self.namespace)  # the compiler writes only numbers and names of its own into `source`

    def run(self, function: Callable[..., Value], arguments: Sequence[Value], fuel: int) -> Value:
        self.namespace["fuel"], self._arguments = fuel, arguments
        return function(*arguments)
