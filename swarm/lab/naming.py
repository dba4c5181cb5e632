"""Conventional names for a lemma and its variables."""

import itertools
from collections.abc import Iterator

from swarm.lab.terms import App, Claim, Sort, Term, Var, applications, has_role, sides, subterms, variables

_OPERATORS = {
    "hAdd": "add",
    "hSub": "sub",
    "hMul": "mul",
    "hDiv": "div",
    "hMod": "mod",
    "hPow": "pow",
    "hAppend": "append",
}
_LETTERS = {
    "nat": "n m k j",
    "peano": "n m k j",
    "range": "i j k",
    "int": "a b c d",
    "atom": "x y z w",
    "bool": "b c",
    "prop": "p q r",
    "char": "c d",
    "string": "s t",
    "function": "f g h",
}


def _words(term: Term) -> Iterator[str]:
    for part in subterms(term):
        if isinstance(part, App) and part.symbol.role in ("defined", "library", "constructor"):
            if part.symbol.role == "constructor" and part.sort.shape == "peano":
                yield "succ" if part.arguments else "zero"
            else:
                name = _OPERATORS.get(part.symbol.name, part.symbol.name).rstrip("!?")
                yield name[:1].lower() + name[1:]


def lemma_name(claim: Claim, is_permutation: bool) -> str:
    """After Lean's own: the functions of the left side, outermost first, and those of a hypothesis after `of`."""
    subject = (sides(claim.target) or (claim.target,))[0]
    words = list(itertools.islice(_words(subject), 3)) or list(itertools.islice(_words(claim.target), 2))
    if is_permutation:
        words = [*dict.fromkeys(words), "comm"]
    elif len(words) == 1 and not claim.hypotheses:
        repeats = has_role(subject, "defined") and len(variables(subject)) < sum(1 for _ in subterms(subject)) - 1
        others = [word for word in _words(claim.target) if word not in words]
        words += ["self"] if repeats else ["eq", *others[:1]]
    conditions = [word for hypothesis in claim.hypotheses for word in _words(hypothesis)]
    return "_".join(words + (["of", conditions[0]] if conditions and conditions[0] not in words else []))


def _letters(sort: Sort) -> str:
    if sort.shape in _LETTERS:
        return _LETTERS[sort.shape]
    recursions = [constructor.fields.count(sort) for constructor in sort.constructors]
    if sort.name == "Array" or sorted(recursions) == [0, 1]:
        return "xs ys zs ws"
    return "t u v" if sorted(recursions) == [0, 2] else "a b c d"


def variable_names(claim: Claim) -> dict[Var, str]:
    names: dict[Var, str] = {}
    inputs = (part for call in applications(claim.target) if call.symbol.is_users for part in call.arguments)
    joined = (part.arguments for part in applications(*inputs) if part.symbol.name == "hAppend")
    following = {second for first, second in joined if has_role(first, "defined")}
    for variable in variables(claim.target, *claim.hypotheses):
        letters = ["rest"] * (variable in following) + _letters(variable.sort).split()
        options = itertools.chain(letters, (f"{letters[0]}{number}" for number in itertools.count(1)))
        names[variable] = next(name for name in options if name not in names.values())
    return names
