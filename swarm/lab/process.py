"""The lab's own process: users' functions run here, where a hang or a crash costs nothing else."""

import gc
import sys
from collections.abc import Sequence

import msgspec

from swarm.lab.explorer import Explorer
from swarm.lab.export import Binder, Node, Statement
from swarm.lab.generaliser import generalise
from swarm.lab.invariants import InvariantSearch
from swarm.lab.measures import find_model
from swarm.lab.messages import (
    Advise,
    Counterexample,
    Explore,
    FindInvariant,
    FindModel,
    Generalise,
    Load,
    Proposal,
    Request,
    Sift,
    Start,
    Test,
    Tested,
)
from swarm.lab.naming import lemma_name, variable_names
from swarm.lab.runtime import Value
from swarm.lab.spelling import as_argument, spell
from swarm.lab.starts import fertilised
from swarm.lab.terms import Claim, Symbol, Term, Var, canonical, symbols
from swarm.lab.testing import Experiment
from swarm.lab.theory import Goal, Theory, reachable
from swarm.lab.values import can_generate
from swarm.lab.workbench import Finding, Workbench

_DEEPEST_RECURSION = 1200
_MOST_OBJECTS = 1_200_000  # about 100 MB; past it the banks of terms are made afresh, so that a long search stays level
_COLLECT_AFTER = 100_000  # new objects; nearly all are tuples in no cycle, which the collector would visit in vain


class Service:
    def __init__(self, start: Start) -> None:
        self._theory = Theory(start.seed)
        self._bench = Workbench(self._theory, start.policy)
        self._goals: dict[str, Goal] = {}
        self._binders: dict[str, list[Binder]] = {}
        self._programs: dict[str, list[list[str]]] = {}
        self._claims: dict[str, list[list[Statement]]] = {}
        self._explorers: dict[frozenset[Symbol], Explorer] = {}
        self._most_objects = _MOST_OBJECTS

    def answer(self, request: Load | Test | FindInvariant | FindModel | Sift | Advise | Explore | Generalise) -> object:
        if isinstance(request, Load):
            self._goals[request.goal] = self._theory.load(request.export)
            self._binders[request.goal] = request.export.binders
            self._programs[request.goal] = request.export.programs
            self._claims[request.goal] = request.export.claims
            return None
        if isinstance(request, Test):
            return self._test(request)
        if isinstance(request, Advise):
            from swarm.lab.relevance import advise  # few files need the solver

            return advise(request)
        if isinstance(request, FindModel):
            return find_model(self._theory, self._goals[request.goal].terms)
        if isinstance(request, Sift):
            return self._sift(self._claims.pop(request.goal))
        if isinstance(request, FindInvariant):
            programs = self._programs.pop(request.goal)
            return InvariantSearch(self._theory, self._bench.policy, self._goals[request.goal], programs).find(
                request.manner
            )
        if sys.getallocatedblocks() > self._most_objects:
            self._forget()
        goal, avoid = self._goals[request.goal], [self._goals[other].claim for other in request.avoid]
        context = [term for other in request.context for term in self._goals[other].terms]
        signature = self._bench.signature([*goal.terms, *context])
        if isinstance(request, Explore):
            explorer = self._explorers.setdefault(frozenset(signature), Explorer(self._bench, signature))
            findings = explorer.explore([*goal.terms, *(claim.target for claim in fertilised(goal.claim))], avoid)
        else:
            findings = generalise(self._bench, signature, goal.claim, avoid)
        return list(map(_proposal, findings))

    def _sift(self, groups: Sequence[Sequence[Statement]]) -> list[tuple[int, int]]:
        """The first claim of each group that survives testing. One of the first group makes the others needless."""
        chosen = []
        for number, group in enumerate(groups):
            holding = (at for at, claim in enumerate(group) if self._bench.holds(self._theory.goal(claim).claim))
            if (place := next(holding, None)) is not None:
                chosen.append((number, place))
                if number == 0:
                    break
        return chosen

    def _forget(self) -> None:
        self._bench = Workbench(self._theory, self._bench.policy)
        self._explorers.clear()
        gc.collect()
        self._most_objects = max(_MOST_OBJECTS, 2 * sys.getallocatedblocks())

    def _test(self, request: Test) -> Tested:
        goal = self._goals[request.goal]
        claim = Claim(goal.invariants + goal.claim.hypotheses, goal.claim.target)
        experiment = Experiment(self._theory, claim, self._bench.policy.fuel)
        outcome = experiment.run(request.tests, request.largest)
        if outcome.counterexample is None or not all(can_generate(x.sort) for x in goal.names):
            return Tested(outcome.passed)
        experiment.shrink(outcome)
        values: dict[Var, Value] = outcome.counterexample
        spelled = {
            x: spell(x.sort, values[x] if x in values else self._theory.values.draw(x.sort, 0, 0)) for x in goal.names
        }
        arguments = _arguments(self._binders[request.goal], list(spelled.values()))
        definitions = list(dict.fromkeys(symbol.constant for symbol in reachable(claim.parts) if symbol.constant))
        assignments = [(goal.names[x], text) for x, text in spelled.items() if x in values]
        return Tested(outcome.passed, Counterexample(assignments, arguments, definitions, outcome.certain))


def _arguments(binders: Sequence[Binder], values: Sequence[str]) -> list[str | None]:
    remaining = map(as_argument, values)
    fixed = {"type": "Nat", "instance": "inferInstance", "proof": None}
    return [next(remaining) if binder == "value" else fixed[binder] for binder in binders]


def _proposal(finding: Finding) -> Proposal:
    claim = canonical(finding.claim)
    names = variable_names(claim)

    def node(term: Term) -> Node | int:
        if isinstance(term, Var):
            return list(names).index(term)
        return Node(term.symbol.id, list(map(node, term.arguments)))

    binders = [(name, variable.sort.id) for variable, name in names.items()]
    statement = Statement(binders, list(map(node, claim.hypotheses)), node(claim.target))
    name = finding.name or lemma_name(claim, finding.use == "permutation")
    mentions = [variable.sort.id for variable in names] + [symbol.id for symbol in symbols(*claim.parts)]
    return Proposal(name, finding.use, statement, msgspec.json.encode(statement).decode(), mentions)


def main() -> None:
    """One JSON line in, one out, until the input ends."""
    sys.setrecursionlimit(_DEEPEST_RECURSION)
    gc.set_threshold(_COLLECT_AFTER)
    service = None
    for line in sys.stdin.buffer:
        request: Request = msgspec.json.decode(line, type=Request)
        if isinstance(request, Start):
            service, reply = Service(request), None
            gc.collect()  # the last one's
        else:
            assert service is not None
            reply = service.answer(request)
        sys.stdout.buffer.write(msgspec.json.encode(reply) + b"\n")
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    main()
