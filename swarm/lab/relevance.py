"""Asks Z3 which instances of a goal's hypotheses prove it. The answer is advice for a Lean tactic, never a proof."""

import itertools
from collections.abc import Iterator

import z3

from swarm.lab.messages import Advice, Advise, Schema

_MOST_INSTANCES = 150  # of one hypothesis
_BRANCHES = ("(ite ", "(or ", "(=> ", "(abs (-", "(larger ", "(smaller ")  # each would double the cases of a proof


def advise(request: Advise) -> Advice | None:
    """The fewest facts that suffice, with instances in place of quantified hypotheses wherever they will do."""
    problem = request.problem
    quantified = [(name, formula) for name, formula, is_quantified in problem.hypotheses if is_quantified]
    plain = [(name, formula) for name, formula, is_quantified in problem.hypotheses if not is_quantified]
    branching = [(name, formula) for name, formula in plain if any(word in formula for word in _BRANCHES)]
    hypotheses = quantified + branching
    instances = [*problem.laws, *(instance for schema in problem.schemas for instance in _instances(schema))]
    given = [f"(not {problem.target})", *(formula for name, formula in plain if (name, formula) not in branching)]
    optional = hypotheses + instances
    lines = [problem.declarations, *(f"(assert {formula})" for formula in given)]
    lines += [f"(declare-const a{n} Bool)(assert (=> a{n} {formula}))" for n, (_, formula) in enumerate(optional)]
    context = z3.Context()
    solver = z3.SimpleSolver(ctx=context)
    solver.set(rlimit=request.steps)
    try:
        solver.from_string("\n".join(lines))
    except z3.Z3Exception:  # dependent types can leave a term with no sort
        return None
    switches = [z3.Bool(f"a{number}", context) for number in range(len(optional))]

    def core(numbers: range | list[int]) -> list[int] | None:
        if solver.check([switches[number] for number in numbers]) != z3.unsat:
            return None
        return sorted(int(switch.decl().name()[1:]) for switch in solver.unsat_core())

    everything = range(len(optional))
    needed = core(everything[len(quantified) :])
    if needed is None and quantified:
        needed = core(everything[: len(hypotheses)])
        needed = core(everything) if needed is None else needed
    if needed is None:
        return None
    for number in list(needed):
        if number in needed and (fewer := core([other for other in needed if other != number])) is not None:
            needed = fewer
    idle = [name for number, (name, _) in enumerate(hypotheses) if number not in needed]
    return Advice([optional[number][0] for number in needed if number >= len(hypotheses)], idle)


def _instances(schema: Schema) -> Iterator[tuple[str, str]]:
    for values in itertools.islice(itertools.product(*schema.values), _MOST_INSTANCES):
        spelled = (f" {text}{piece}" for (text, _), piece in zip(values, schema.pieces[1:], strict=True))
        proof = schema.pieces[0] + "".join(spelled)
        yield f"({proof})" if "·" in proof else proof, f"({schema.function} {' '.join(term for _, term in values)})"
