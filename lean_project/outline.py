"""The commands of a Lean text, as Swarm/Outline.lean describes them. Offsets count bytes."""

import anyio
import msgspec
from msgspec import Struct

from lean_project.cache import Report
from lean_project.errors import EnvironmentFailure
from lean_project.lake import FileSetup
from lean_project.process import open_channel

LIMIT_SECONDS = 1800


class Mention(Struct, frozen=True):
    start: int
    stop: int
    name: str
    module: str  # empty for the text itself
    place: tuple[int, ...]


class Tactic(Struct, frozen=True):
    start: int
    stop: int
    before: str
    after: str
    mentions: tuple[Mention, ...]


class Command(Struct, frozen=True, rename="camel", kw_only=True):
    start: int
    stop: int
    theorem_name: str | None = None
    proof: tuple[int, int] | None = None
    errors: tuple[str, ...]
    has_sorry: bool
    closing: str
    tactics: tuple[Tactic, ...]


class Outline(Struct, frozen=True, rename="camel"):
    imports: tuple[str, ...]
    import_errors: tuple[str, ...]
    commands: tuple[Command, ...]


async def outline(setup: FileSetup, text: str, report: Report, *, trace: bool = False) -> Outline:
    """Elaborate the text, whose lines end in LF, in a confined process of its own."""
    async with open_channel(setup, "Swarm.Outline", report) as channel:
        await channel.send(msgspec.json.encode({"setup": setup.setup_json, "text": text, "trace": trace}))
        with anyio.move_on_after(LIMIT_SECONDS):
            return msgspec.json.decode(await channel.receive(), type=Outline)
    raise EnvironmentFailure(f"Lean did not finish {setup.path.name} in {LIMIT_SECONDS} s")
