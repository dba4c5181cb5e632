"""Chooses a loop's invariant from many guesses, by testing alone.

A guess stays in the running if it holds in the states that real runs reach. States near those are then tried: one that
meets the facts chosen so far, yet ends badly or breaks one of them in a round, must be ruled out by choosing another.
A chosen fact that nothing can protect is given up.
"""

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress

from swarm.lab.compiler import function_name
from swarm.lab.messages import Fact, Invariant, Manner
from swarm.lab.policy import LabPolicy
from swarm.lab.runtime import GAVE_UP, Value
from swarm.lab.terms import Claim, Term
from swarm.lab.testing import Experiment
from swarm.lab.theory import Goal, Theory
from swarm.lab.values import can_generate

_LONGEST_RUN = 14
Program = Callable[..., Value]


class _State:
    """The values of the inputs and then of the loop's state, with what has been computed from them."""

    def __init__(self, values: tuple[Value, ...]) -> None:
        self.values = values
        self.truths: dict[Program, bool | None] = {}
        self.is_stepped = False
        self.next: _State | None = None
        self.ends_badly = False


def _parts(nested: Value) -> tuple[Value, ...]:
    """Of `(a, b, …, ())`."""
    return (nested[1], *_parts(nested[2])) if isinstance(nested, tuple) and len(nested) == 3 else ()


class InvariantSearch:
    def __init__(self, theory: Theory, policy: LabPolicy, goal: Goal, programs: Sequence[Sequence[str]]) -> None:
        """`programs` are those of `Swarm.Loop.probe`."""
        self._theory, self._policy, self._goal = theory, policy, goal
        self._sorts = [variable.sort for variable in goal.names]
        functions = [[theory.machine.namespace[function_name(name)] for name in group] for group in programs]
        (self._start, self._step, self._ends_well), self._given, self._guards, extents, bounds, others = functions
        self._guesses = [*extents, *bounds, *others]
        self._bounds = range(len(extents), len(extents) + len(bounds))
        self._extents: list[Fact] = [(None, number) for number in range(len(extents))]
        self._experiment = self._assuming(goal.claim.hypotheses)
        self._width = 0  # of the loop's state

    def find(self, manner: Manner) -> Invariant | None:
        """Facts that seem to keep each other and to give the goal, if the guesses have any."""
        if not all(map(can_generate, self._sorts)):
            return None
        idle = self._drop_hypotheses() if manner.is_frugal else []
        # A true goal can seem false where a sample stood in for a quantifier.
        reached = list(
            {state.values: state for run in self._runs() if not run[-1].ends_badly for state in run}.values()
        )
        self._theory.values.random.shuffle(reached)
        facts = self._choose(reached, manner) if len(reached) >= self._policy.least_passed else None
        return None if facts is None else Invariant(facts, idle)

    def _assuming(self, hypotheses: Iterable[Term]) -> Experiment:
        claim = Claim(tuple(hypotheses), self._goal.claim.target)
        return Experiment(self._theory, claim, self._policy.fuel, list(self._goal.names))

    def _drop_hypotheses(self) -> list[int]:
        """Those that the goal can do without would only distract the tactics."""
        kept = dict(enumerate(self._goal.claim.hypotheses))
        for number in list(kept):
            self._experiment = self._assuming(hypothesis for other, hypothesis in kept.items() if other != number)
            if not any(run[-1].ends_badly for run in self._runs()):
                del kept[number]
        self._experiment = self._assuming(kept.values())
        return [number for number in range(len(self._goal.claim.hypotheses)) if number not in kept]

    def _choose(self, reached: list[_State], manner: Manner) -> list[Fact] | None:
        tests = manner.tests
        pool = [fact for number in range(len(self._guesses)) for fact in self._where_true(number, reached)]
        pool.sort(key=lambda fact: (manner.avoids_bounds and fact[1] in self._bounds, fact[0] is not None))
        chosen: list[Fact] = []
        near, tried, seen = list(reached), list[_State](), {state.values for state in reached}
        quiet, following = 0, None
        for _ in range(6 * tests):
            if quiet > tests:
                break
            state, following = following or self._beside(near, reached), None
            if state.values in seen or not self._is_possible(state):
                continue
            seen.add(state.values)
            tried.append(state)
            quiet += 1
            if not self._meets(state, chosen):
                continue
            if not self._is_counterexample(state, chosen):
                near.append(state)
                following = state.next
                continue
            if not self._repair(chosen, pool, tried):
                return None
            near, quiet = [other for other in near if self._meets(other, chosen)], 0
        chosen = self._trimmed(sorted(chosen, key=pool.index), tried)
        for extent in (fact for fact in self._extents if fact in pool and fact not in chosen):
            is_new = not all(self._holds(extent, s) for s in tried if self._meets(s, set(chosen) & set(self._extents)))
            if is_new and not self._counterexample([*chosen, extent], tried):
                chosen.append(extent)
        return sorted(chosen, key=lambda fact: fact[1])

    def _repair(self, chosen: list[Fact], pool: list[Fact], tried: Sequence[_State]) -> bool:
        """Change the choice until no tried state speaks against it."""
        while state := self._counterexample(chosen, tried):
            if remedy := next((fact for fact in pool if self._holds(fact, state) is False), None):
                chosen.append(remedy)
            elif state.next is None:
                return False
            else:
                for fact in self._broken(state, chosen):
                    pool.remove(fact)
                    chosen.remove(fact)
        return True

    def _trimmed(self, chosen: list[Fact], tried: Sequence[_State]) -> list[Fact]:
        """Without the facts that are idle, or that only serve idle ones."""
        for fact in chosen[::-1]:
            fewer = [other for other in chosen if other != fact]
            if len(fewer) < len(chosen) and self._repair(fewer, list(fewer), tried):
                chosen = fewer
        return chosen

    def _runs(self) -> Iterator[list[_State]]:
        for case in self._inputs():
            with suppress(*GAVE_UP):
                start = _parts(self._run(self._start, case))
                self._width = len(start)
                run = [_State((*case[: -len(start)], *start))]
                while len(run) < _LONGEST_RUN and (following := self._stepped(run[-1]).next):
                    run.append(following)
                if run[-1].is_stepped:
                    yield run

    def _inputs(self) -> list[tuple[Value, ...]]:
        """Drawn, and then varied, since few that are drawn meet a strict precondition."""
        wanted, values = self._policy.invariant_runs, self._theory.values
        drawn = itertools.islice(self._experiment.examples(self._policy.largest_value), wanted)
        cases = list(dict.fromkeys(map(tuple, drawn)))
        seen = set(cases)
        for _ in range(20 * wanted if cases else 0):
            if len(cases) >= 2 * wanted:
                break
            case = list(values.random.choice(values.random.choice((cases, cases[-10:]))))
            position = values.random.randrange(len(case))
            case[position] = values.varied(self._sorts[position], case[position])
            if tuple(case) not in seen and self._experiment.assumes(case):
                cases.append(tuple(case))
            seen.add(tuple(case))
        return cases

    def _where_true(self, number: int, reached: Sequence[_State]) -> list[Fact]:
        """The guess, or failing that, the guess under each guard that makes it true."""
        guess = self._guesses[number]
        guards: list[int | None] = [None, *range(len(self._guards))]
        is_used = set[int | None]()
        for state in reached:
            applying = [n for n in guards if n is None or self._truth(self._guards[n], state)]
            if applying and not self._truth(guess, state):
                guards = [n for n in guards if n not in applying]
                if not guards:
                    return []
            is_used.update(applying)
        return [(None, number)] if None in guards else [(n, number) for n in guards if n in is_used]

    def _beside(self, near: Sequence[_State], reached: Sequence[_State]) -> _State:
        values, rng = self._theory.values, self._theory.values.random
        changed = list(rng.choice(rng.choice((near, near[-40:], reached))).values)
        for _ in range(rng.choice((1, 1, 2))):
            position = rng.randrange(rng.choice((0, len(changed) - self._width)), len(changed))
            if rng.random() < 0.25:
                changed[position] = rng.choice(reached).values[position]
            else:
                changed[position] = values.varied(self._sorts[position], changed[position])
        return _State(tuple(changed))

    def _is_possible(self, state: _State) -> bool:
        return all(self._truth(given, state) for given in self._given) and self._experiment.assumes(state.values)

    def _counterexample(self, chosen: Sequence[Fact], tried: Sequence[_State]) -> _State | None:
        return next((s for s in reversed(tried) if self._meets(s, chosen) and self._is_counterexample(s, chosen)), None)

    def _is_counterexample(self, state: _State, chosen: Sequence[Fact]) -> bool:
        return self._stepped(state).ends_badly or bool(self._broken(state, chosen))

    def _broken(self, state: _State, chosen: Iterable[Fact]) -> list[Fact]:
        return [fact for fact in chosen if state.next and self._holds(fact, state.next) is False]

    def _meets(self, state: _State, facts: Iterable[Fact]) -> bool:
        return all(self._holds(fact, state) for fact in facts)

    def _holds(self, fact: Fact, state: _State) -> bool | None:
        guard, guess = fact
        if guard is not None and not self._truth(self._guards[guard], state):
            return True
        return self._truth(self._guesses[guess], state)

    def _truth(self, program: Program, state: _State) -> bool | None:
        if program not in state.truths:
            try:
                state.truths[program] = bool(self._run(program, state.values))
            except GAVE_UP:
                state.truths[program] = None
        return state.truths[program]

    def _stepped(self, state: _State) -> _State:
        if not state.is_stepped:
            with suppress(*GAVE_UP):
                goes_on, *following = self._run(self._step, state.values)
                if goes_on:
                    state.next = _State((*state.values[: -self._width], *_parts(following[0])))
                else:
                    state.ends_badly = not self._run(self._ends_well, state.values)
                state.is_stepped = True
        return state

    def _run(self, program: Program, values: Sequence[Value]) -> Value:
        return self._theory.machine.run(program, values, self._policy.fuel)
