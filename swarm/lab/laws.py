"""The familiar laws that a relation or an operation may obey."""

from collections.abc import Iterator

from swarm.lab.terms import Claim, Symbol, Term, Var
from swarm.lab.workbench import Finding, Workbench


def is_operation(symbol: Symbol) -> bool:
    return symbol.role == "defined" and symbol.parameters == (symbol.result, symbol.result)


def is_relation(symbol: Symbol) -> bool:
    is_binary = len(symbol.parameters) == 2 and symbol.parameters[0] is symbol.parameters[1]
    return symbol.role == "defined" and is_binary and symbol.result.is_truth and not is_operation(symbol)


def operation_laws(bench: Workbench, f: Symbol) -> Iterator[Finding]:
    """Associativity and commutativity. With left commutativity they let `simp` sort a sum."""
    x, y, z = (Var(f.result, number) for number in range(3))
    laws = [
        Finding(Claim((), bench.theory.equation(f(f(x, y), z), f(x, f(y, z)))), "rewrite", f"{f.name}_assoc"),
        Finding(Claim((), bench.theory.equation(f(x, y), f(y, x))), "permutation", f"{f.name}_comm"),
        Finding(Claim((), bench.theory.equation(f(x, f(y, z)), f(y, f(x, z)))), "permutation", f"{f.name}_left_comm"),
    ]
    return (law for law in laws if bench.holds(law.claim))


def relation_laws(bench: Workbench, r: Symbol) -> Iterator[Finding]:
    theory = bench.theory
    x, y, z = (Var(r.parameters[0], number) for number in range(3))

    def yes(a: Term, b: Term) -> Term:
        return theory.asserting(r(a, b))

    def no(a: Term, b: Term) -> Term:
        return theory.asserting(r(a, b), False)

    same = theory.equation(x, y)
    for name, meaning in (("iff_eq", same), ("iff_ne", theory.asserting(same, False))):
        if bench.holds(claim := Claim((), theory.equation(yes(x, y), meaning))):
            yield Finding(claim, "rewrite", f"{r.name}_{name}")
            return
    laws = {
        "total": Claim((no(x, y),), yes(y, x)),
        "symm": Claim((yes(x, y),), yes(y, x)),
        "asymm": Claim((yes(x, y),), no(y, x)),
        "refl": Claim((), yes(x, x)),
        "irrefl": Claim((), no(x, x)),
        "trans": Claim((yes(x, y), yes(y, z)), yes(x, z)),
        "antisymm": Claim((yes(x, y), yes(y, x)), same),
        "connected": Claim((no(x, y), no(y, x)), same),
    }
    holding = {name: claim for name, claim in laws.items() if bench.holds(claim)}
    for name, claim in holding.items():
        if {"refl": "total", "irrefl": "asymm"}.get(name) not in holding:  # which implies it
            yield Finding(claim, "law" if len(claim.hypotheses) > 1 else "fact", f"{r.name}_{name}")
