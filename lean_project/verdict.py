"""The verdict on a solution. The judging is in lean/Swarm/Judge; this starts its processes and passes on their words.

Texts have LF line endings and no byte-order mark, and offsets count their UTF-8 bytes.
"""

from collections.abc import AsyncIterator, Hashable, Iterable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from enum import StrEnum

import anyio
import msgspec
from msgspec import Raw, Struct

from lean_project.cache import Report
from lean_project.errors import BadInput
from lean_project.lake import FileSetup
from lean_project.process import Channel, ChannelClosed, open_channel
from lean_project.spares import Spares


class Status(StrEnum):
    CLEAN = "clean"
    UNFINISHED = "unfinished"  # it has its own sorry or error
    CONDITIONAL = "conditional"  # its proof or statement rests on a sorry in another declaration
    FORBIDDEN = "forbidden"  # it rests on an axiom that is not allowed
    CHANGED = "changed"  # or missing


class Declaration(Struct, frozen=True):
    """A declaration of the original. The position is that of its command there, which may declare others too."""

    name: str
    start: int
    stop: int
    line: int
    status: Status
    axioms: tuple[str, ...]
    reason: str


class Message(Struct, frozen=True):
    severity: str
    start: int
    stop: int
    line: int
    column: int
    text: str


class Verdict(Struct, frozen=True):
    damage: tuple[str, ...]  # what the solution broke, or why it could not be judged
    declarations: tuple[Declaration, ...] = ()  # empty when it could not be judged
    inherited: tuple[str, ...] = ()  # the original's own errors
    notes: tuple[str, ...] = ()
    messages: tuple[Message, ...] = ()  # the solution's errors and warnings

    @property
    def intact(self) -> bool:
        """No statement or definition changed, no error is new, and the kernel took everything. Sorrys may remain."""
        return not self.damage

    @property
    def problems(self) -> tuple[str, ...]:
        reasons = (each.reason for each in self.declarations if each.status != Status.CLEAN)
        return tuple(dict.fromkeys((*self.damage, *self.inherited, *reasons)))

    @property
    def accepted(self) -> bool:
        return not self.problems


class _Summary(Struct, rename="camel"):
    messages: tuple[Message, ...]
    imports: tuple[str, ...] = ()
    is_module: bool = False
    packed: Raw = Raw()  # empty when the header failed

    def first_error(self) -> str:
        errors = (f"line {each.line}: {each.text}" for each in self.messages if each.severity == "error")
        return next(errors, "no reason given")


_SUMMARIES: msgspec.json.Decoder[_Summary | None] = msgspec.json.Decoder(_Summary | None)


class _Process:
    """One run of the program."""

    def __init__(self, channel: Channel, stack: AsyncExitStack) -> None:
        self.channel = channel
        self._stack = stack

    async def close(self) -> None:
        await self._stack.aclose()

    async def request(self, method: str, **arguments: object) -> None:
        await self.channel.send(msgspec.json.encode({method: arguments}))

    async def give(self, method: str, setup: FileSetup, text: str) -> None:
        await self.request(method, source={"path": str(setup.path), "text": text, "moduleName": setup.module})


class Judge:
    def __init__(self, setup: FileSetup, report: Report, allowed_axioms: Iterable[str], spares: Spares | None) -> None:
        self._setup = setup
        self._report = report
        self._allowed = list(allowed_axioms)
        self._spares = spares
        self._owned: list[_Process] = []
        self._turn = anyio.Lock()
        self._original_text = ""
        self._original: _Summary | None = None
        self._trusted: _Process | None = None  # it elaborated the original, and never runs a solution
        self._spare: _Process | None = None  # it has loaded the original's imports and awaits a solution

    async def _start(self) -> _Process:
        stack = AsyncExitStack()
        channel = await stack.enter_async_context(open_channel(self._setup, "Swarm.Judge", self._report))
        self._owned.append(process := _Process(channel, stack))
        await channel.send(self._setup.setup_json.encode())
        return process

    @property
    def _kind(self) -> Hashable:
        """What two files have in common if one's processes will do for the other."""
        return self._setup.place, msgspec.json.encode(msgspec.json.decode(self._setup.setup_json) | {"name": ""})

    async def _begun(self, method: str, *, is_fresh: bool = False) -> _Process:
        kept = await self._spares.take(method, self._kind, _Process) if self._spares and not is_fresh else None
        if kept:
            self._owned.append(kept)
            with suppress(ChannelClosed):  # it was killed while it waited, so another is started
                await kept.give(method, self._setup, self._original_text)
                return kept
        process = await self._start()
        await process.give(method, self._setup, self._original_text)
        return process

    async def begin(self, original_text: str) -> None:
        self._original_text = original_text
        self._trusted, self._spare = await self._begun("outline"), await self._begun("prepare")

    async def end(self) -> None:
        """Only a process that owes no reply is left for the next file."""
        with anyio.CancelScope(shield=True):
            trusted = self._trusted if self._original and self._original.packed else None
            for role, process in (("outline", trusted), ("prepare", self._spare)):
                if self._spares and process:
                    self._owned.remove(process)
                    self._spares.leave(role, self._kind, process)
            for process in self._owned:
                await process.close()

    async def check(self, solution_text: str) -> Verdict:
        """Judge a solution. It has no time limit of its own: cancel it, and the judge stays usable."""
        async with self._turn:
            try:
                solution, exporter = await self._export(solution_text)
            except ChannelClosed as closed:
                await self._outline()  # when the original is at fault, say that instead
                return Verdict((f"the solution did not run to its end: {closed}",))
            except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
                return Verdict(("the solution's process sent something other than its declarations",))
            original = await self._outline()
            if solution.packed:
                verdict = await self._judge(original, solution)
            else:
                verdict = Verdict((f"the solution's header has an error at {solution.first_error()}",))
            if self._spares and verdict.intact:
                self._spare = exporter
            else:
                await exporter.close()
            return msgspec.structs.replace(verdict, messages=solution.messages)

    async def _export(self, text: str) -> tuple[_Summary, _Process]:
        process, self._spare = self._spare, None
        if process and (summary := await self._export_in(process, text)):
            return summary, process
        if summary := await self._export_in(process := await self._start(), text):
            return summary, process
        raise msgspec.DecodeError

    async def _export_in(self, process: _Process, text: str) -> _Summary | None:
        summary = None
        try:
            await process.give("export", self._setup, text)
            summary = _SUMMARIES.decode(await process.channel.receive())
            return summary
        finally:
            if summary is None or not self._spares:
                await process.close()

    async def _outline(self) -> _Summary:
        if self._original is None:
            assert self._trusted is not None
            with suppress(ChannelClosed):  # it may have been killed from outside while it waited
                self._original = _SUMMARIES.decode(await self._trusted.channel.receive())
        if self._original is None:  # or it was kept from a file with other imports
            self._trusted = await self._begun("outline", is_fresh=True)
            self._original = msgspec.json.decode(await self._trusted.channel.receive(), type=_Summary)
        if not self._original.packed:
            raise BadInput(f"the original's header has an error at {self._original.first_error()}")
        return self._original

    async def _judge(self, original: _Summary, solution: _Summary) -> Verdict:
        process, self._trusted = self._trusted, None
        # A `module` file sees imported theorems without their proofs, and a process can import only once.
        reusable = process is not None and not original.is_module and solution.imports == original.imports
        if process is None or not reusable:
            self._trusted, process = process, await self._start()
        try:
            await process.request("judge", original=original.packed, solution=solution.packed, allowed=self._allowed)
            verdict = msgspec.json.decode(await process.channel.receive(), type=Verdict)
            if reusable:
                self._trusted = process
            return verdict
        except ChannelClosed as closed:
            return Verdict((f"the kernel did not finish replaying the solution: {closed}",))
        finally:
            if process is not self._trusted:
                await process.close()


@asynccontextmanager
async def open_judge(
    setup: FileSetup,
    original_text: str,
    report: Report,
    allowed_axioms: Iterable[str] = (),
    spares: Spares | None = None,
) -> AsyncIterator[Judge]:
    """Start the processes and return; the original is elaborated in the meantime.

    With `spares`, they serve one file after another. That is only for solutions whose new text can run no program.
    """
    judge = Judge(setup, report, allowed_axioms, spares)
    try:
        await judge.begin(original_text)
        yield judge
    finally:
        await judge.end()
