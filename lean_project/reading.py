"""Questions about a model's code, which Lean's own parser answers. See Reading.lean and Mend.lean in Swarm/Server."""

from collections.abc import Mapping, Sequence
from typing import Literal

from msgspec import Struct

from lean_project.document import Document, Helper
from lean_project.messages import Goal


class Part(Struct, frozen=True, kw_only=True, rename="camel"):
    kind: Literal["theorem", "script", "definition", "other"]
    name: str = ""
    signature: str = ""
    script: str
    known: bool = False  # the file already has something of this name
    mentions: frozenset[str]
    has_attributes: bool = False
    error: str = ""  # why the proof could not be parsed


class Reading(Struct):
    parts: list[Part] = []
    unknown: list[str] = []  # tactics that the file lacks, each now a `sorry`
    error: str = ""


class Fault(Struct, frozen=True):
    line: str
    message: str


class Mended(Struct):
    errors: list[Fault] = []
    script: str = ""  # with `sorry` in place of each step that failed and the rest of its block


async def read(document: Document, near: Goal, code: str) -> Reading:
    return await document.query(near, "read", code, Reading)


async def rename(document: Document, near: Goal, script: str, names: Mapping[str, str]) -> str:
    if not names:
        return script
    return await document.query(near, "rename", {"script": script, "names": list(names.items())}, str)


async def mend(document: Document, goal: Goal, script: str, helpers: Sequence[Helper]) -> Mended:
    return await document.query(goal, "mend", (script, [(helper.name, helper.goal.id) for helper in helpers]), Mended)


async def explain(document: Document, near: Goal, name: str) -> str | None:
    return await document.query(near, "explain", name, str | None)  # type: ignore[arg-type]


async def signature(document: Document, goal: Goal) -> str:
    """The goal's hypotheses as binders, then `: target`."""
    return await document.query(goal, "signature", None, str)
