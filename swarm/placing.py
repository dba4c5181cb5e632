"""Puts the proofs of a plan into the text of its file, keeping only what the verdict passes."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from lean_project.definitions import HelperDefinition
from lean_project.document import Hole
from lean_project.layout import fill_edits, helpers_edit
from lean_project.messages import Command, Diagnostic
from lean_project.patching import moved
from lean_project.server import Lost, Refused
from lean_project.source import Edit, Source, edited
from lean_project.verdict import Judge, Status, Verdict
from swarm.board import Board
from swarm.plan import Case, Node
from swarm.quieting import can_be_answered, is_about_unused_name, reworded
from swarm.script import Scripts


@dataclass(frozen=True)
class Fill:
    hole: Hole
    script: str
    lemmas: Mapping[Node, str]  # with their text, each after those that it cites
    definitions: tuple[HelperDefinition, ...]  # likewise
    cautious: bool = False


@dataclass(frozen=True)
class Placed:
    source: Source
    fills: dict[Hole, Fill]
    refused: dict[Hole, str]  # why
    verdict: Verdict | None  # None if there was nothing to judge


class Placer:
    def __init__(self, board: Board, judge: Judge) -> None:
        self._scripts = Scripts()
        self._board = board
        self._judge = judge
        self._source = board.document.source
        self._refused: dict[Hole, str] = {}

    async def place(self, holes: Sequence[Hole]) -> Placed:
        fills = [await self._in_context(fill) for hole in holes if (fill := self._fill(hole))]
        verdict = await self._verdict(fills) if fills else None
        if verdict and not _passes(verdict, fills):
            fills = [kept for fill in fills if (kept := await self._fitted(fill))]
            fills, verdict = await self._bisect([], None, fills)
        if verdict:
            fills, verdict = await self._quieted(fills, verdict)
        source = self._source.with_edits(self.edits(fills))
        return Placed(source, {fill.hole: fill for fill in fills}, self._refused, verdict)

    async def fitting(self, hole: Hole) -> Fill | None:
        """The hole's proof, if Lean accepts it in place. No verdict is asked for."""
        fill = self._fill(hole)
        return fill and await self._fitted(await self._in_context(fill))

    def _fill(self, hole: Hole) -> Fill | None:
        nodes = self._board.nodes_of(hole)
        if not nodes or not all(map(self._scripts.route, nodes)):
            return None
        script = self._scripts.for_gap([Case(node, node.goal) for node in nodes])
        lemmas = {lemma: self._scripts.theorem(lemma) for lemma in self._scripts.lemmas(*nodes)}
        definitions = self._board.definitions_for(nodes[0], script, *lemmas.values())
        return Fill(hole, script, lemmas, tuple(definitions))

    async def _in_context(self, fill: Fill) -> Fill:
        """Open with the tactics that make the goal in the file the one that was proved."""
        gap = fill.hole.gap
        if gap.cleared:
            return replace(fill, script=f"clear {' '.join(gap.cleared)}\n{fill.script}")
        if not gap.recursion:
            return fill
        plain = await self._fitted(fill)
        self._refused.pop(fill.hole, None)
        return plain or replace(fill, script="\n".join([*gap.recursion, fill.script]))

    async def _quieted(self, fills: list[Fill], verdict: Verdict) -> tuple[list[Fill], Verdict]:
        """With what warnings can be avoided gone."""
        for reword in (self._reworded, self._mentioning_idle_hypotheses):
            if warnings := [message for message in verdict.messages if message.severity == "warning"]:
                quieter = await reword(fills, warnings)
                again = await self._verdict(quieter) if quieter != fills else verdict
                if _passes(again, quieter) and _noise(again) < _noise(verdict):
                    fills, verdict = quieter, again
        return fills, verdict

    async def _reworded(self, fills: list[Fill], warnings: list[Diagnostic]) -> list[Fill]:
        if not (warnings := sorted(filter(can_be_answered, warnings), key=lambda warning: warning.start)):
            return fills
        edits = self.edits(fills)
        solution = edited(self._source.text, edits)
        starts = {edit.start: moved(edits, edit.stop) - len(edit.text.encode()) for edit in edits}
        stated = {command: starts[helpers_edit(self._source.text, command, []).start] for command in _homes(fills)}

        def theorem(lemma: Node, text: str) -> str:
            head, name, rest = text.partition(f"theorem {lemma.name} ")
            start = solution.index(name.encode(), stated[lemma.hole.command])
            return head + reworded(name + rest, solution, start, warnings)

        return [
            replace(
                fill,
                script=reworded(fill.script, solution, starts[fill.hole.gap.start], warnings),
                lemmas={lemma: theorem(lemma, text) for lemma, text in fill.lemmas.items()},
            )
            for fill in fills
        ]

    async def _mentioning_idle_hypotheses(self, fills: list[Fill], warnings: list[Diagnostic]) -> list[Fill]:
        """Lean warns of a hypothesis that a finished proof never mentions. So the proof is made to mention it."""
        warnings = list(filter(is_about_unused_name, warnings))
        edits = self.edits(fills) if warnings else []
        solution = edited(self._source.text, edits)

        async def mentioning(fill: Fill) -> Fill:
            start = moved(edits, fill.hole.command.start)
            header = range(start, start + fill.hole.gap.start - fill.hole.command.start)
            names = [solution[each.start : each.stop].decode() for each in warnings if each.start in header]
            mentions = replace(fill, script="".join(f"have _ := {name}\n" for name in names) + fill.script)
            if not names or set(names) <= set(fill.hole.gap.goals[0].locals):
                return mentions
            fitted = await self._fitted(mentions)
            self._refused.pop(fill.hole, None)
            return fitted or fill

        return [await mentioning(fill) for fill in fills] if warnings else fills

    def edits(self, fills: Sequence[Fill]) -> list[Edit]:
        helpers: dict[Command, list[str]] = defaultdict(list)
        for definition in dict.fromkeys(definition for fill in fills for definition in fill.definitions):
            helpers[definition.command].append(definition.text)
        for lemma, theorem in dict(pair for fill in fills for pair in fill.lemmas.items()).items():
            helpers[lemma.hole.command].append(theorem)
        text = self._source.text
        above = [helpers_edit(text, command, texts) for command, texts in helpers.items()]
        return above + fill_edits(text, [(fill.hole.gap, fill.script, fill.cautious) for fill in fills])

    async def _verdict(self, fills: Sequence[Fill]) -> Verdict:
        text, board = edited(self._source.text, self.edits(fills)).decode(), self._board
        return await self._judge.check(text, board.document, parallel=board.run.settings.worker_count > 1)

    async def _fitted(self, fill: Fill) -> Fill | None:
        """The fill in a layout with which its own command elaborates. That is much quicker than a verdict."""
        command, document, text = fill.hole.command, self._board.document, self._source.text
        known = sum(command.start <= error.start <= command.stop for error in document.errors)
        margin = " " * len(text[text.rfind(b"\n", 0, command.start) + 1 : command.start].decode())
        # Inside `theorem Tree.size`, the word `size` is a recursive call, which it was not in the saved goal.
        own = fill.hole.name.rpartition(".")[2]
        unshadowed = [replace(fill, script=f"clear {own}\n{fill.script}")] if own in fill.script else []
        for layout in (fill, replace(fill, cautious=True), *unshadowed):
            [edit] = fill_edits(text, [(fill.hole.gap, layout.script, layout.cautious)])
            filled = text[command.start : edit.start].decode() + edit.text + text[edit.stop : command.stop].decode()
            whole = "\n\n".join([*fill.lemmas.values(), margin + filled])
            try:
                messages = (await document.elaborate(fill.hole.gap.goals[0], whole)).messages
            except (Lost, Refused) as error:
                self._refused[fill.hole] = f"Lean gave no answer on the proof in place: {error}"
                return None
            errors = [message.text for message in messages if message.severity == "error"]
            if len(errors) <= known:
                return layout
            self._refused.setdefault(fill.hole, f"the proof that was found fails in place: {errors[0]}")
        return None

    async def _bisect(
        self, kept: list[Fill], verdict: Verdict | None, doubted: list[Fill]
    ) -> tuple[list[Fill], Verdict | None]:
        """`kept`, whose verdict is given, with as many of `doubted` as pass together with it."""
        if not doubted:
            return kept, verdict
        together = await self._verdict(kept + doubted)
        if _passes(together, kept + doubted):
            return kept + doubted, together
        if len(doubted) == 1:
            self._refused[doubted[0].hole] = (
                f"the verdict refused the proof: {_objections(together, kept + doubted)[0]}"
            )
            return kept, verdict
        half = len(doubted) // 2
        kept, verdict = await self._bisect(kept, verdict, doubted[:half])
        return await self._bisect(kept, verdict, doubted[half:])


def _homes(fills: Sequence[Fill]) -> set[Command]:
    return {lemma.hole.command for fill in fills for lemma in fill.lemmas}


def _noise(verdict: Verdict) -> tuple[int, int]:
    """Errors count too: a new one in a command that already had one does not damage the verdict."""
    return sum(message.severity == "error" for message in verdict.messages), len(verdict.messages)


def _passes(verdict: Verdict, fills: Sequence[Fill]) -> bool:
    return not _objections(verdict, fills)


def _objections(verdict: Verdict, fills: Sequence[Fill]) -> list[str]:
    filled = {fill.hole.command.start for fill in fills}
    forbidden = (d.reason for d in verdict.declarations if d.status == Status.FORBIDDEN and d.start in filled)
    return [*verdict.damage, *forbidden]
