"""Finds holes without the server: each place that spells `sorry` is swapped for a probe, and Lean says if it ran."""

import re
from dataclasses import dataclass

from lean_project.errors import BadInput
from lean_project.lake import FileSetup
from lean_project.plain.command import check
from lean_project.source import Edit, edited

MAX_PLACES = 200
_PROBE = (
    "(first | (refine @id (_ : Prop) ?_; let swarmProof := decl_name%) | let swarmData := decl_name%); "
    "trace_state; sorry"
)
_ANSWER = re.compile(r"^swarm(Proof|Data) : [\w.]+ :=\s*(.*?)\n(⊢.*)", re.MULTILINE | re.DOTALL)


@dataclass(frozen=True)
class PlainHole:
    span: tuple[int, int]
    line: int
    declaration: str
    goal: str
    is_term: bool
    is_data: bool

    @property
    def name(self) -> str:
        return "example" if self.declaration.endswith("_example") else self.declaration

    def wrap(self, tactic: str) -> str:
        return _wrap(tactic, self.is_term)


async def find_holes(setup: FileSetup, text: bytes) -> list[PlainHole]:
    spans = [match.span() for match in re.finditer(rb"\b(sorry|admit)\b", text)]
    if len(spans) > MAX_PLACES:
        raise BadInput(f"{setup.path} says `sorry` {len(spans)} times; without the server the limit is {MAX_PLACES}")
    return [hole for span in spans if (hole := await _probe(setup, text, span))]


async def _probe(setup: FileSetup, text: bytes, span: tuple[int, int]) -> PlainHole | None:
    line = text.count(b"\n", 0, span[0]) + 1
    for is_term in (False, True):
        for message in await check(setup, edited(text, [Edit(*span, _wrap(_PROBE, is_term))])):
            if message.severity == "information" and (answer := _ANSWER.search(message.data)):
                return PlainHole(span, line, _name(answer[2]), answer[3], is_term, is_data=answer[1] == "Data")
    return None


def _wrap(tactic: str, is_term: bool) -> str:
    return f"(by {tactic})" if is_term else f"({tactic})"


def _name(printed: str) -> str:
    """A private name is printed as a chain of calls, in which the user's part follows the number."""
    if printed.startswith("`"):
        return printed[1:]
    return ".".join(re.findall(r'"([^"]*)"', printed.rpartition("mkNum")[2]))
