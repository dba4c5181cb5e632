"""The slow path, for a toolchain that the server does not compile with: one run of `lean` for each tactic.

There is no judge here, so nothing from an adapter, a library or a model is tried: only the fixed tactics beside
this file, which can neither change a statement nor add an axiom.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from lean_project.lake import FileSetup
from lean_project.plain.command import LeanCrashed, check, errors
from lean_project.plain.holes import PlainHole
from lean_project.source import Edit, edited
from lean_project.verdict import STANDARD_AXIOMS

TACTICS = Path(__file__).with_name("tactics.txt").read_text(encoding="utf-8").splitlines()


async def closed_by(setup: FileSetup, text: bytes, holes: Sequence[PlainHole], tactic: str) -> list[PlainHole]:
    """Those of the holes where the tactic closes every goal that it meets."""
    trial = 'first | ((focus ({0}; done)); trace "swarm closed {1}") | (trace "swarm left {1}"; sorry)'
    trials = [Edit(*hole.span, hole.wrap(trial.format(tactic, hole.span[0]))) for hole in holes]
    said: set[str] = set()
    with suppress(LeanCrashed):  # a tactic that crashes Lean has closed nothing
        said = {message.data for message in await check(setup, edited(text, trials))}
    return [h for h in holes if f"swarm closed {h.span[0]}" in said and f"swarm left {h.span[0]}" not in said]


def filled(text: bytes, fills: dict[PlainHole, str]) -> bytes:
    return edited(text, fills_as_edits(fills))


def fills_as_edits(fills: dict[PlainHole, str]) -> list[Edit]:
    return [Edit(*hole.span, hole.wrap(tactic) if hole.is_term else tactic) for hole, tactic in fills.items()]


async def compiling(
    setup: FileSetup, text: bytes, fills: dict[PlainHole, str], known: set[tuple[int, str]]
) -> dict[PlainHole, str]:
    """The fills that bring no new error when they are written out exactly."""
    if errors(await check(setup, filled(text, fills))) <= known:
        return fills
    kept: dict[PlainHole, str] = {}
    for hole, tactic in fills.items():
        if errors(await check(setup, filled(text, {**kept, hole: tactic}))) <= known:
            kept[hole] = tactic
    return kept


async def resting_on_standard_axioms(setup: FileSetup, text: bytes, declarations: set[str]) -> set[str]:
    """By `#print axioms`. A declaration that it cannot name, such as an example, is left out."""
    first_line = text.count(b"\n") + 2
    names = dict(enumerate(sorted(declarations), first_line))
    questions = "".join(f"\n#print axioms _root_.{name}" for name in names.values())
    clean = set()
    for message in await check(setup, text + questions.encode()):
        answer = re.search(r"does not depend on any axioms$|depends on axioms: \[(.*)\]$", message.data, re.DOTALL)
        if answer and message.pos.line in names and set((answer[1] or "").replace(",", " ").split()) <= STANDARD_AXIOMS:
            clean.add(names[message.pos.line])
    return clean
