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
from lean_project.messages import Diagnostic
from lean_project.process import Channel, ChannelClosed, open_channel
from lean_project.spares import Spares

STANDARD_AXIOMS = {"propext", "Classical.choice", "Quot.sound"}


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


class Verdict(Struct, frozen=True):
    damage: tuple[str, ...]  # what the solution broke, or why it could not be judged
    declarations: tuple[Declaration, ...] = ()  # empty when it could not be judged
    inherited: tuple[str, ...] = ()  # the original's own errors
    notes: tuple[str, ...] = ()
    messages: tuple[Diagnostic, ...] = ()  # the solution's; if guarded, without lints before the first edit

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


class _Summary(Struct):
    messages: tuple[Diagnostic, ...]
    packed: Raw = Raw()  # empty when the header failed

    def first_error(self) -> str:
        errors = (f"line {each.line}: {each.text}" for each in self.messages if each.severity == "error")
        return next(errors, "no reason given")


_SUMMARIES: msgspec.json.Decoder[_Summary | None] = msgspec.json.Decoder(_Summary | None)
_VERDICTS: msgspec.json.Decoder[Verdict | None] = msgspec.json.Decoder(Verdict | None)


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
        await self.request(method, source={"path": str(setup.path), "text": text})


class Judge:
    def __init__(
        self,
        setup: FileSetup,
        report: Report,
        allowed_axioms: Iterable[str] = (),
        spares: Spares | None = None,
        is_guarded: bool = False,
    ) -> None:
        self._setup = setup
        self._report = report
        self._allowed = list(allowed_axioms)
        self._spares = spares
        self._is_guarded = is_guarded
        self._owned: list[_Process] = []
        self._turn = anyio.Lock()
        self._original_text = ""
        self._original: _Summary | None = None
        self._outliner: _Process | None = None  # it owes the original's summary, and has seen no solution
        self._exporter: _Process | None = None  # it has elaborated a text that the next solution begins like
        self._kernel: _Process | None = None  # it judges, and elaborates nothing

    async def _start(self, method: str = "", text: str = "") -> _Process:
        stack = AsyncExitStack()
        channel = await stack.enter_async_context(open_channel(self._setup, "Swarm.Judge", self._report))
        self._owned.append(process := _Process(channel, stack))
        await channel.send(self._setup.setup_json.encode())
        if method:
            await process.give(method, self._setup, text)
        return process

    @property
    def _kind(self) -> Hashable:
        """What two files have in common if one's kernel process may do for the other."""
        return self._setup.place, msgspec.json.encode(msgspec.json.decode(self._setup.setup_json) | {"name": ""})

    @property
    def has_begun(self) -> bool:
        return self._outliner is not None

    async def begin(self, original_text: str) -> None:
        self._original_text = original_text
        self._outliner = await self._start("outline", original_text)

    async def end(self) -> None:
        with anyio.CancelScope(shield=True):
            if self._spares and self._kernel:
                self._owned.remove(self._kernel)
                self._spares.leave("kernel", self._kind, self._kernel)
            for process in self._owned:
                await process.close()

    async def check(self, solution_text: str) -> Verdict:
        """Judge a solution. It has no time limit of its own: cancel it, and the judge stays usable."""
        async with self._turn:
            await self._prepare_kernel()
            if self._is_guarded:
                await self._outline()
            try:
                solution = await self._export(solution_text)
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
            return msgspec.structs.replace(verdict, messages=solution.messages)

    async def _prepare_kernel(self) -> None:
        """It loads the imports while the solution is elaborated."""
        if self._kernel is None and self._spares and (kept := await self._spares.take("kernel", self._kind, _Process)):
            self._owned.append(kept)
            self._kernel = kept
        self._kernel = self._kernel or await self._start("prepare", self._original_text)

    async def _export(self, text: str) -> _Summary:
        process, self._exporter = self._exporter, None
        with suppress(ChannelClosed):  # it may have been killed from outside while it waited
            if process and (summary := await self._export_in(process, text)):
                return summary
        if summary := await self._export_in(await self._start(), text):
            return summary
        raise msgspec.DecodeError

    async def _export_in(self, process: _Process, text: str) -> _Summary | None:
        try:
            await process.give("export", self._setup, text)
            summary = _SUMMARIES.decode(await process.channel.receive())
            self._exporter = process if summary and self._is_guarded else None
            return summary
        finally:
            if process is not self._exporter:
                await process.close()

    async def _outline(self) -> _Summary:
        if self._original is None:
            assert self._outliner is not None
            try:
                reply = await self._outliner.channel.receive()
            except ChannelClosed:  # it may have been killed from outside
                self._outliner = await self._start("outline", self._original_text)
                reply = await self._outliner.channel.receive()
            self._original = msgspec.json.decode(reply, type=_Summary)
            if self._is_guarded:
                self._exporter = self._outliner
            else:
                await self._outliner.close()
        if not self._original.packed:
            raise BadInput(f"the original's header has an error at {self._original.first_error()}")
        return self._original

    async def _judge(self, original: _Summary, solution: _Summary) -> Verdict:
        process, self._kernel = self._kernel, None
        with suppress(ChannelClosed):  # it too may have been killed while it waited
            if process and (verdict := await self._judge_in(process, original, solution)):
                return verdict
        try:
            verdict = await self._judge_in(await self._start(), original, solution)
        except ChannelClosed as closed:
            return Verdict((f"the kernel did not finish replaying the solution: {closed}",))
        assert verdict is not None
        return verdict

    async def _judge_in(self, process: _Process, original: _Summary, solution: _Summary) -> Verdict | None:
        """None if the process has other imports."""
        try:
            await process.request("judge", original=original.packed, solution=solution.packed, allowed=self._allowed)
            verdict = _VERDICTS.decode(await process.channel.receive())
            self._kernel = process if verdict else None
            return verdict
        finally:
            if process is not self._kernel:
                await process.close()


@asynccontextmanager
async def open_judge(
    setup: FileSetup,
    original_text: str,
    report: Report,
    allowed_axioms: Iterable[str] = (),
    spares: Spares | None = None,
    *,
    is_guarded: bool = False,
) -> AsyncIterator[Judge]:
    """Start on the original and return.

    `is_guarded` says that the new text of every solution passed the allow-list, and so runs no program. One process
    then elaborates the original and each solution in turn, from where it differs from the last.
    """
    judge = Judge(setup, report, allowed_axioms, spares, is_guarded)
    try:
        await judge.begin(original_text)
        yield judge
    finally:
        await judge.end()
