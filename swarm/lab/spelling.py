"""Values as Lean terms, for a place where their type is known."""

from swarm.lab.runtime import Value, items
from swarm.lab.terms import Sort


def spell(sort: Sort, value: Value) -> str:
    match sort.shape:
        case "prop":
            return str(bool(value))
        case "bool":
            return str(bool(value)).lower()
        case "char":
            return f"'{chr(value)}'"
        case "string":
            return '"' + "".join(map(chr, items(value))) + '"'
        case "peano":
            zero, successor = sorted(sort.constructors, key=lambda constructor: len(constructor.fields))
            return f".{successor.name} {as_argument(spell(sort, value - 1))}" if value else f".{zero.name}"
        case "function":
            return _function(sort, value)
        case "data" | "wrapper":
            return _constructed(sort, value)
    return str(value)


def as_argument(text: str) -> str:
    is_closed = text[0] in "[#⟨(\"'" or (" " not in text and not text.startswith("-"))
    return text if is_closed else f"({text})"


def _constructed(sort: Sort, value: Value) -> str:
    if sort.name == "List":
        return f"[{', '.join(spell(sort.constructors[1].fields[0], item) for item in items(value))}]"
    tag, *values = (0, value) if sort.shape == "wrapper" else value
    constructor = sort.constructors[tag]
    fields = [spell(field, part) for field, part in zip(constructor.fields, values, strict=True)]
    for position in constructor.proofs:
        fields.insert(position, "by decide")
    if sort.name == "Array":
        return "#" + fields[0]
    if sort.name == "Prod":
        return f"({', '.join(fields)})"
    if len(sort.constructors) == 1:
        return f"⟨{', '.join(fields)}⟩"
    return " ".join([f".{constructor.name}", *map(as_argument, fields)])


def _function(sort: Sort, table: Value) -> str:
    domain, codomain = sort.parts
    if not table.entries or domain.shape in ("function", "prop", "unknown"):
        return f"fun _ => {spell(codomain, next(iter(table.entries.values()), None) if table.entries else table(None))}"
    *special, (_, usual) = [(spell(domain, key), spell(codomain, result)) for key, result in table.entries.items()]
    cases = "".join(f"| {key} => {as_argument(result)} " for key, result in special if result != usual)
    return f"fun {cases}| _ => {as_argument(usual)}" if cases else f"fun _ => {usual}"
