"""Reads a user's own numerals (unary, binary, signed) as numbers, and the functions on them as arithmetic."""

import itertools
import operator
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from swarm.lab.messages import Law, Model
from swarm.lab.runtime import GAVE_UP, Value
from swarm.lab.terms import Sort, Symbol, Term, symbols
from swarm.lab.theory import Theory, reachable

_FUEL = 4000
_LARGEST_POWER = 64
Reading = tuple[tuple[int, int], ...]  # for each constructor, a constant and the factor of its field


class _Meaning(NamedTuple):
    text: str
    compute: Callable[..., Value]
    is_signed: bool | None = None  # it is only for integers, or only for natural numbers


_MEANINGS = {
    1: [
        _Meaning("{0}", operator.pos),
        _Meaning("{0} + 1", lambda a: a + 1),
        _Meaning("2 * {0}", lambda a: 2 * a),
        _Meaning("{0} - 1", lambda a: max(a - 1, 0), False),
        _Meaning("{0} - 1", lambda a: a - 1, True),
        _Meaning("-{0}", operator.neg, True),
        _Meaning("max ({0}) (-{0})", abs, True),
    ],
    2: [
        _Meaning("{0} + {1}", operator.add),
        _Meaning("{0} * {1}", operator.mul),
        _Meaning("{0} - {1}", lambda a, b: max(a - b, 0), False),
        _Meaning("{0} - {1}", operator.sub, True),
        _Meaning("{1} - {0}", lambda a, b: b - a, True),
        _Meaning("min ({0}) ({1})", min),
        _Meaning("max ({0}) ({1})", max),
        _Meaning("{0} ^ {1}", lambda a, b: a ** min(b, _LARGEST_POWER), False),
        *(
            _Meaning(f"decide ({{0}} {sign} {{1}})", compare)
            for sign, compare in zip(
                "≤<=≥>", (operator.le, operator.lt, operator.eq, operator.ge, operator.gt), strict=True
            )
        ),
    ],
}


def _is_numeral(sort: Sort, within: frozenset[Sort] = frozenset()) -> bool:
    if sort.shape != "data":
        return sort.shape in ("peano", "nat")
    fields = [field for constructor in sort.constructors for field in constructor.fields]
    is_chain = len(sort.constructors) <= 4 and all(len(c.fields) <= 1 and not c.proofs for c in sort.constructors)
    is_own = sort.name != "Option"
    return sort in within or (
        is_own and is_chain and bool(fields) and all(_is_numeral(f, within | {sort}) for f in fields)
    )


def _readings(sort: Sort) -> Iterator[Reading]:
    if sort.shape == "peano":
        return iter([tuple((1, 1) if constructor.fields else (0, 0) for constructor in sort.constructors)])
    stepped, constant = list(itertools.product((0, 1, -1), (1, 2, -1))), [(0, 0), (1, 0), (-1, 0)]
    return itertools.product(*(stepped if constructor.fields else constant for constructor in sort.constructors))


class _Numbering:
    def __init__(self, readings: dict[Sort, Reading]) -> None:
        self.readings = readings

    def is_signed(self, *sorts: Sort) -> bool:
        return any(min(pair) < 0 for sort in sorts for pair in self.readings.get(sort, ()))

    def number(self, sort: Sort, value: Value) -> Value:
        if sort.shape != "data":
            return value
        (constant, factor), fields = self.readings[sort][value[0]], sort.constructors[value[0]].fields
        return constant + factor * self.number(fields[0], value[1]) if fields else constant

    def spelled(self, sort: Sort, term: str, is_signed: bool) -> str:
        number = f"{measure_name(sort)} {term}" if sort in self.readings else term
        return f"({number} : Int)" if is_signed and not self.is_signed(sort) else number

    def definition(self, sort: Sort) -> str:
        lines = [f"def {measure_name(sort)} : {sort.name} → {'Int' if self.is_signed(sort) else 'Nat'}"]
        for constructor, (constant, factor) in zip(sort.constructors, self.readings[sort], strict=True):
            value = str(constant)
            if constructor.fields:
                scaled = {1: "", 2: "2 * ", -1: "-"}[factor] + self.spelled(
                    constructor.fields[0], "a", self.is_signed(sort)
                )
                value = scaled + {0: "", 1: " + 1", -1: " - 1"}[constant]
            lines.append(f"  | .{constructor.name}{' a' * len(constructor.fields)} => {value}")
        return "\n".join(lines)


def measure_name(sort: Sort) -> str:
    return f"valueOf{sort.name.rpartition('.')[2]}"


def find_model(theory: Theory, terms: Sequence[Term]) -> Model | None:
    """Measures under which the goal's own functions on numerals are arithmetic."""
    functions = [symbol for symbol in reachable(terms) if symbol.role == "defined" and _is_arithmetic(symbol)]
    functions.sort(key=lambda symbol: len(reachable([symbol()])))  # each after those that it calls
    mentioned = [sort for symbol in functions for sort in (*symbol.parameters, symbol.result)]
    inner = [field for sort in mentioned for constructor in sort.constructors for field in constructor.fields]
    sorts = [sort for sort in dict.fromkeys(inner + mentioned) if sort.shape in ("peano", "data")]
    sorts.sort(key=lambda sort: sort.shape != "peano")
    # Unary numerals can be read in only one way. Others are told by what the goal does with them.
    has_choice = any(sort.shape == "data" for sort in sorts)
    needed = [symbol for symbol in symbols(*terms) if symbol in functions and has_choice]
    if not sorts or (has_choice and not needed) or sum(sort.shape == "data" for sort in sorts) > 1:
        return None
    tables = {symbol: list(_table(theory, symbol)) for symbol in functions}
    for readings in itertools.product(*map(_readings, sorts)):
        numbering = _Numbering(dict(zip(sorts, readings, strict=True)))
        numbers = {sort: [numbering.number(sort, value) for value in theory.values.small(sort)] for sort in sorts}
        if all(len(set(found)) == len(found) for found in numbers.values()) and all(
            _meaning(numbering, symbol, tables[symbol]) for symbol in needed
        ):
            meanings = {symbol: _meaning(numbering, symbol, tables[symbol]) for symbol in functions}
            laws = [law for sort in sorts for law in _laws_of_measure(sort, min(numbers[sort]))]
            laws += [_law(numbering, symbol, meaning) for symbol, meaning in meanings.items() if meaning]
            return Model([(measure_name(sort), numbering.definition(sort)) for sort in sorts], laws)
    return None


def _is_arithmetic(symbol: Symbol) -> bool:
    has_result = symbol.result.shape == "bool" or _is_numeral(symbol.result)
    return len(symbol.parameters) in _MEANINGS and all(map(_is_numeral, symbol.parameters)) and has_result


def _table(theory: Theory, symbol: Symbol) -> Iterator[tuple[Sequence[Value], Value]]:
    for arguments in itertools.product(*(theory.values.small(sort)[:7] for sort in symbol.parameters)):
        try:
            yield arguments, theory.machine.run(symbol.code, arguments, _FUEL)
        except GAVE_UP:
            continue


def _meaning(numbering: _Numbering, symbol: Symbol, table: Sequence[tuple[Sequence[Value], Value]]) -> _Meaning | None:
    for meaning in _MEANINGS[len(symbol.parameters)] if len(table) > 4 else ():
        fits = meaning.is_signed in (None, numbering.is_signed(*symbol.parameters, symbol.result))
        if (
            fits
            and meaning.text.startswith("decide") == symbol.result.is_truth
            and all(
                meaning.compute(*map(numbering.number, symbol.parameters, arguments))
                == numbering.number(symbol.result, result)
                for arguments, result in table
            )
        ):
            return meaning
    return None


def _laws_of_measure(sort: Sort, least: int) -> Iterator[Law]:
    name = measure_name(sort)
    if least > 0:
        yield Law(f"le_{name}", f"∀ (a : {sort.name}), {least} ≤ {name} a", "fact", "bound")
    yield Law(f"{name}_inj", f"∀ (a b : {sort.name}), a = b ↔ {name} a = {name} b", "injective", "injective")


def _law(numbering: _Numbering, symbol: Symbol, meaning: _Meaning) -> Law:
    names = "ab"[: len(symbol.parameters)]
    binders = " ".join(f"({name} : {sort.name})" for name, sort in zip(names, symbol.parameters, strict=True))
    call = f"{symbol.constant} {' '.join(names)}"
    spelled = partial(numbering.spelled, is_signed=numbering.is_signed(*symbol.parameters, symbol.result))
    left = call if symbol.result.is_truth else spelled(symbol.result, f"({call})")
    right = meaning.text.format(*map(spelled, symbol.parameters, names))
    return Law(f"value_{symbol.name}", f"∀ {binders}, {left} = {right}", "rule", "function", symbol.constant)
