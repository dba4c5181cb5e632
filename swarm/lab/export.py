"""What Lean says about a goal (see `Swarm/Export` in the server's sources)."""

from typing import Literal

from msgspec import Struct


class Local(Struct, array_like=True, tag="local"):
    index: int


class Number(Struct, array_like=True, tag="number"):
    digits: str


class Primitive(Struct, array_like=True, tag="prim"):
    operation: str
    arguments: list["Code"]


class Call(Struct, array_like=True, tag="call"):
    function: str
    arguments: list["Code"]


class Lambda(Struct, array_like=True, tag="fun"):
    index: int
    body: "Code"


class Let(Struct, array_like=True, tag="let"):
    index: int
    value: "Code"
    body: "Code"


class If(Struct, array_like=True, tag="if"):
    condition: "Code"
    yes: "Code"
    no: "Code"


class Quantifier(Struct, array_like=True, tag="quantifier"):
    kind: Literal["all", "any"]
    index: int
    sort: str
    body: "Code"


Code = Local | Number | Primitive | Call | Lambda | Let | If | Quantifier


class Function(Struct, array_like=True):
    id: str
    parameters: list[int]
    recursive: bool
    body: Code


class Node(Struct, array_like=True):
    """A symbol applied to terms. A term that is a number is the variable at that position."""

    symbol: str
    arguments: list["Node | int"]


class Statement(Struct):
    variables: list[tuple[str, str]]  # name and sort
    hypotheses: list[Node | int]
    target: Node | int
    invariants: list[Node | int] = []  # what the variables' types promise


class Constructor(Struct):
    name: str
    fields: list[str | None]  # the sort of each; None for a proof


Shape = Literal[
    "prop", "bool", "nat", "int", "atom", "range", "char", "string", "peano", "wrapper", "data", "function", "unknown"
]


class SortInfo(Struct):
    id: str
    wire: str
    name: str
    shape: Shape
    size: str = "0"
    parts: list[str] = []
    constructors: list[Constructor] = []


Role = Literal[
    "defined",
    "library",
    "constructor",
    "literal",
    "other",
    "eq",
    "iff",
    "not",
    "and",
    "or",
    "implies",
    "if",
    "true",
    "false",
]


class SymbolInfo(Struct):
    id: str
    wire: str
    role: Role
    name: str
    constant: str
    parameters: list[str]
    result: str
    equations: list[Statement]


Binder = Literal["type", "instance", "value", "proof"]


class Export(Struct):
    """A goal, and whatever it refers to that was not sent before."""

    statement: Statement
    hidden: list[Statement]  # terms under its binders, each as a target
    claims: list[list[Statement]]  # groups of guesses over its variables, if any were asked for
    binders: list[Binder]  # of the goal's closed form
    background: list[tuple[str, list[Node]]]  # for each sort, a sample of each of its usual symbols
    programs: list[list[str]]  # functions of all its variables, if any were asked for
    sorts: list[SortInfo]
    symbols: list[SymbolInfo]
    functions: list[Function]
