"""Turns exported code into Python source. No text from a user's file reaches the source: only numbers do."""

from collections.abc import Iterator

from msgspec.structs import astuple

from swarm.lab.export import Call, Code, Function, If, Lambda, Let, Local, Number, Primitive, Quantifier

_OPERATIONS = {
    "erased": "None",
    "unknown": "unknown()",
    "true": "True",
    "false": "False",
    "same": "{}",
    "apply": "{}({})",
    "field": "{}[{}]",
    "add": "({} + {})",
    "sub": "({} - {})",
    "monus": "max({} - {}, 0)",
    "mul": "multiply({}, {})",
    "div": "divide({}, {})",
    "mod": "modulo({}, {})",
    "pow": "power({}, {})",
    "gcd": "gcd({}, {})",
    "neg": "(-{})",
    "invert": "(~{})",
    "abs": "abs({})",
    "land": "({} & {})",
    "lor": "({} | {})",
    "xor": "({} ^ {})",
    "eq": "({} == {})",
    "le": "({} <= {})",
    "lt": "({} < {})",
    "not": "(not {})",
    "and": "({} and {})",
    "or": "({} or {})",
    "implies": "(not {} or {})",
    "char": "character({})",
    "length": "len(items({}))",
    "append": "chain(items({}), {})",
    "push": "chain(items({}), (1, {}, (0,)))",
    "member": "({} in items({}))",
    "permutation": "is_permutation({}, {})",
    "no_entries": "(0,)",
    "with_entry": "pairs({{**table({}), {}: {}}})",
    "with_new_entry": "pairs({{{1}: {2}, **table({0})}})",
    "without_entry": "pairs(table({}), {})",
    "has_entry": "({1} in table({0}))",
    "entries": "len(table({}))",
    "entry?": "optional(table({}).get({}))",
    "entry_or": "table({}).get({}, {})",
    "default_or_entry": "table({1}).get({2}, {0})",
}


def function_name(identifier: str) -> str:
    return f"f{int(identifier)}"


def character_literals(code: Code) -> Iterator[int]:
    match code:
        case Primitive("char", [Number(digits)]):
            yield int(digits)
        case Primitive(_, parts) | Call(_, parts):
            for part in parts:
                yield from character_literals(part)
        case _:
            for part in astuple(code):
                yield from character_literals(part) if isinstance(part, Code) else ()


def function_source(function: Function, natural_sorts: frozenset[str]) -> str:
    lines = [f"def {function_name(function.id)}({', '.join(f'v{index}' for index in function.parameters)}):"]
    if function.recursive:
        lines += [" global fuel", " fuel -= 1", " if fuel < 0: raise NoValue"]
    return "\n".join([*lines, *_Writer(natural_sorts).statements(function.body, " ")])


class _Writer:
    def __init__(self, natural_sorts: frozenset[str]) -> None:
        self._natural_sorts = natural_sorts

    def statements(self, code: Code, indent: str) -> Iterator[str]:
        while isinstance(code, Let | If):
            if isinstance(code, Let):
                yield f"{indent}v{code.index} = {self.expression(code.value)}"
                code = code.body
            else:
                yield f"{indent}if {self.expression(code.condition)}:"
                yield from self.statements(code.yes, indent + " ")
                code = code.no
        yield f"{indent}return {self.expression(code)}"

    def expression(self, code: Code) -> str:
        write = self.expression
        match code:
            case Local(index):
                return f"v{index}"
            case Number(digits):
                return hex(int(digits))
            case Primitive("tuple" | "list" as operation, arguments):
                fields = f"({''.join(write(argument) + ',' for argument in arguments)})"
                return fields if operation == "tuple" else f"chain({fields})"
            case Primitive(operation, arguments):
                return _OPERATIONS[operation].format(*map(write, arguments))
            case Call(function, arguments):
                return f"{function_name(function)}({', '.join(map(write, arguments))})"
            case Lambda(index, body):
                return f"(lambda v{index}: {write(body)})"
            case Let(index, value, body):
                return f"(v{index} := {write(value)}, {write(body)})[1]"
            case If(condition, yes, no):
                return f"({write(yes)} if {write(condition)} else {write(no)})"
            case Quantifier(kind, index, sort, body):
                search = f"search({int(sort)}, {kind == 'any'}, lambda v{index}: {write(body)}, {self._domain(code)})"
                return search if kind == "any" else f"(not {search})"

    def _domain(self, quantifier: Quantifier) -> str:
        """The only values that can matter, where the guards say so: `x ∈ xs`, `x = a` or `a ≤ x < b`."""
        x = Local(quantifier.index)
        low = "0" if quantifier.sort in self._natural_sorts else None
        high = None
        for guard in _guards(quantifier.body, "implies" if quantifier.kind == "all" else "and"):
            if len(guard.arguments) != 2 or x not in guard.arguments:
                continue
            is_left = guard.arguments[0] == x
            other = guard.arguments[is_left]
            if _mentions_from(other, quantifier.index):
                continue
            if guard.operation == "eq":
                return f"({self.expression(other)},)"
            if guard.operation == "member" and is_left:
                return f"items({self.expression(other)})"
            if guard.operation in ("lt", "le") and is_left:
                high = high or f"{self.expression(other)} + 1"
            elif guard.operation in ("lt", "le"):
                low = low or self.expression(other)
        return f"between({low}, {high})" if low and high else "None"


def _guards(code: Code, connective: str) -> Iterator[Primitive]:
    """What must hold for a value to be a counterexample (under `implies`) or a witness (under `and`)."""
    if isinstance(code, Quantifier) and (code.kind == "all") == (connective == "implies"):
        yield from _guards(code.body, connective)
    elif isinstance(code, Primitive) and code.operation == connective:
        yield from _guards(code.arguments[0], "and")
        yield from _guards(code.arguments[1], connective)
    elif isinstance(code, Primitive) and connective == "and":
        yield code


def _mentions_from(code: Code, first: int) -> bool:
    """Whether the code may use the local `first` or one bound after it."""
    if isinstance(code, Primitive | Call):
        return any(_mentions_from(argument, first) for argument in code.arguments)
    return code.index >= first if isinstance(code, Local) else not isinstance(code, Number)
