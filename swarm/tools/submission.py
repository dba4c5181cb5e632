"""Puts one piece of an agent's code on the plan, and says what became of it."""

from collections.abc import Iterable

import msgspec

from lean_project import reading
from lean_project.document import BadStatement
from lean_project.messages import Attempt
from lean_project.reading import Fault, Part
from swarm.agents.briefing import joined, state
from swarm.agents.desk import Desk
from swarm.agents.showing import headline, in_full, label, lean_message, one_line, verdict
from swarm.lab.messages import Tested
from swarm.local_lemmas import local_lemma
from swarm.plan import Node, Route
from swarm.tools.toolbox import Refusal

MOST_PARTS = 40
SHOWN = 8  # errors of one proof, or goals left by it
MENDING_ROUNDS = 3
SHARE = 4  # of symbolic search, for a goal that an agent has left to it, against 1 for a hole


class Submission:
    def __init__(self, desk: Desk, target: Node, remarks: Iterable[str] = ()) -> None:
        self.desk, self.target = desk, target
        self.frontier = desk.team.frontier(target)
        self.board = self.frontier.board
        self.remarks = list(remarks)
        self.routes: dict[Node, Route | None] = {}  # for each goal that the code is about, what Lean accepted
        self.errors: dict[Node, str] = {}
        self.haves: list[str] = []  # the lemmas that can be stated only inside the target's proof

    async def read(self, code: str) -> list[Part]:
        found = await reading.read(self.board.document, self.target.goal, code)
        if found.error or not found.parts:
            self.frontier.failed(self.target, f"{self.desk.name}: a syntax error")
            raise Refusal(f"Lean cannot parse this, so nothing was checked. {found.error or 'It is empty.'}")
        if len(found.parts) > MOST_PARTS:
            raise Refusal(f"Send at most {MOST_PARTS} declarations at once.")
        if found.unknown:
            lacking = ", ".join(f"`{name}`" for name in dict.fromkeys(found.unknown))
            self.remarks.append(f"This file does not have the tactic {lacking}. Each use was read as `sorry`.")
        return found.parts

    async def state(self, name: str, statement: str, script: str | None = None) -> Node | None:
        try:
            lemma = await self.board.propose(statement, near=self.target, name=name or "helper", by=self.desk.name)
        except BadStatement as error:
            self.desk.names.pop(name, None)
            if script and (have := await local_lemma(self.board, self.target, name, statement, script)):
                self.haves.append(have)
                self.remarks.append(f"`{name}` needs the goal's context, so it is a `have` at the start of its proof.")
                return None
            self.remarks.append(f"The statement of `{name}` is refused: {lean_message(str(error))}")
            return None
        self.desk.names[name] = lemma
        self.frontier.proposed.setdefault(lemma, self.desk.name)
        self.routes.setdefault(lemma, None)
        self.desk.take([lemma])
        return lemma

    async def prove(self, node: Node, part: Part, *, is_sketch: bool = True) -> None:
        """A script that leaves goals is the node's sketch, which other agents may be called in for."""
        self.routes.setdefault(node, None)
        if part.error and node.is_open:
            self.errors[node] = f"Lean cannot parse its proof. {part.error}"
            self.frontier.failed(node, f"{self.desk.name}: a syntax error")
        if node is self.target and self.haves:
            part = msgspec.structs.replace(part, script="\n".join([*self.haves, part.script]))
        if not node.is_open or part.script == "sorry":
            return
        self.desk.take([node])
        cited = {name: lemma for name in sorted(part.mentions) if (lemma := self.desk.lemma(name, node))}
        lemmas = [lemma for lemma in self.board.lemmas if lemma in cited.values() and lemma is not node]
        renamed = {name: lemma.name for name, lemma in cited.items() if lemma.name != name}
        script = await reading.rename(self.board.document, node.goal, part.script, renamed)
        result = await self.board.attempt(node, script, by=self.desk.name, step="agent", lemmas=lemmas, explain=True)
        self.routes[node] = result.route
        if result.route and is_sketch:
            self.frontier.sketched(result.route, self.desk.name)
        elif not result.route and node.is_open:
            faults = await self._salvage(node, script, lemmas) if result.attempt.outcome == "failed" else []
            is_recursive = node in cited.values() or (node.kind == "hole" and node.name in part.mentions)
            advice = "A proof cannot cite itself: use `induction` or `fun_induction`." if is_recursive else ""
            self.errors[node] = joined(_explained(result.attempt, faults), advice)
            if is_sketch and result.attempt.outcome != "lost":
                how = f"{self.desk.name} tried `{one_line(script)}`: {one_line(self.errors[node])}"
                self.frontier.failed(node, how)

    async def _salvage(self, node: Node, script: str, lemmas: list[Node]) -> list[Fault]:
        """Keep what works of a failed script. Search often closes the rest, as when a name was misremembered."""
        helpers = [lemma.helper for lemma in lemmas if lemma.helper]
        faults: list[Fault] = []
        for _ in range(MENDING_ROUNDS):
            mended = await reading.mend(self.board.document, node.goal, script, helpers)
            faults = faults or mended.errors
            if mended.script in ("", script, "sorry"):
                break
            script = mended.script
            result = await self.board.attempt(node, script, by=self.desk.name, step="mended", lemmas=lemmas)
            if result.attempt.succeeded:
                self.routes[node] = result.route
                break
        return faults

    def left(self) -> list[Node]:
        """The open goals at the ends of what was accepted."""
        live = {node: route for node, route in self.routes.items() if route and route.is_alive}
        ends = [child for node in self.routes for child in (live[node].children if node in live else [node])]
        return [node for node in dict.fromkeys(ends) if node not in live and self.frontier.is_loose(node)]

    async def search(self, seconds: float) -> None:
        """Set search on what is left, and give it a moment: a model's next call costs far more."""
        if not self.board.run.settings.symbolic:
            return
        self.desk.take(self.left())  # so that no agent is started on what search is about to close
        for node in dict.fromkeys([*self.errors, *self.left()]):
            if node.kind != "hole" and node not in self.frontier.favoured and self.frontier.is_loose(node):
                self.doubt(node, await self.frontier.test(node, rounds=1))
        coordinator = self.frontier.coordinator
        fresh = [node for node in self.left() if node.kind != "hole"]
        for node in fresh:
            coordinator.favour(node, 1 if node in self.frontier.favoured else SHARE)
            self.frontier.favoured.add(node)
        await self.frontier.wait_for_search(seconds, lambda: set(fresh).isdisjoint(self.left()))

    def doubt(self, node: Node, tested: Tested) -> None:
        if tested.counterexample and node.is_open:
            self.remarks.append(
                f"{label(node)} is probably false: it fails a test at {one_line(str(tested.counterexample))}."
            )

    def settle_claims(self) -> None:
        """The author keeps what it has errors to correct in, or else one goal. The rest is for anyone."""
        left = self.left()
        kept = [node for node in self.errors if node.is_open] or left[:1]
        self.desk.release(node for node in {*self.routes, *left} if node not in kept)
        if kept:
            self.desk.take(kept)
            self.desk.focus = kept[-1] if self.target in kept else kept[0]

    def report(self) -> str:
        sections = [*self.remarks, *(self._outcome(node, route) for node, route in self.routes.items())]
        holes = [hole for hole in self.frontier.holes if hole.hole is self.target.hole and hole not in self.routes]
        sections += [self._fate(hole) for hole in holes if self.frontier.is_done(hole)]
        if (focus := self.desk.focus) and focus is not self.target and focus in self.desk.held and focus.is_open:
            sections.append(f"You now hold {label(focus)}.")
        return "\n".join(sections)

    def _fate(self, node: Node) -> str:
        if not node.is_open:
            self.desk.told.add(node.id)
        own = next((name for name, lemma in self.desk.names.items() if lemma is node and name != node.name), None)
        return f"{label(node)}{f' (your `{own}`)' if own else ''} {state(self.frontier, node)}."

    def _outcome(self, node: Node, route: Route | None) -> str:
        self.desk.told.update(child.id for child in (route.children if route else ()) if not child.is_open)
        if self.frontier.is_done(node):
            return self._fate(node)
        failure = f"{label(node)} FAILED.\n{self.errors[node]}" if node in self.errors else ""
        if route is None:
            return failure or self._fate(node)
        if dead := [child for child in route.children if child.state in ("refuted", "dropped")]:
            needs = "\n".join(
                f"{in_full(child) if child.kind == 'case' else label(child)} {verdict(child)}" for child in dead
            )
            return "\n".join(filter(None, [failure, f"This way to {label(node)} cannot work, as it needs:\n{needs}"]))
        waiting = [child for child in route.children if not self.frontier.is_done(child)]
        if failure:  # the errors have shown the goals already
            return "\n".join(
                [
                    failure,
                    "The rest of that proof is kept. Send it again corrected, or prove just:",
                    *map(headline, waiting),
                ]
            )
        cases = [child for child in waiting if child.kind == "case"]
        needs = ", ".join(map(label, waiting))
        return "\n".join([f"{label(node)} is accepted, and needs {needs}.", *map(in_full, cases[:SHOWN])])


def _explained(attempt: Attempt, faults: list[Fault]) -> str:
    if attempt.outcome == "timeout":
        return "It ran out of time. Split it into smaller steps, or give `simp` and `grind` less to work with."
    if attempt.outcome == "lost":
        return f"Lean gave no verdict ({attempt.error}), which says nothing against the proof."
    shown = [f"At `{one_line(fault.line)}`: {lean_message(fault.message)}" for fault in faults[:SHOWN]]
    return "\n".join(shown) or lean_message(attempt.error)
