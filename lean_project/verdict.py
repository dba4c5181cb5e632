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
from lean_project.document import Document
from lean_project.errors import BadInput
from lean_project.lake import FileSetup
from lean_project.messages import Diagnostic
from lean_project.process import Channel, ChannelClosed, open_channel
from lean_project.server import Lost, Refused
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
    messages: tuple[Diagnostic, ...] = ()  # the solution's; if warm, without lints before the first edit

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
        await self.request(method, source={"path": str(setup.path), "text": text, "setup": Raw(setup.setup_json)})

    async def summary(self) -> _Summary | None:
        """None if the process has other imports."""
        return _SUMMARIES.decode(await self.channel.receive())


class Judge:
    def __init__(
        self, setup: FileSetup, report: Report, allowed_axioms: Iterable[str] = (), spares: Spares | None = None
    ) -> None:
        self._setup = setup
        self._report = report
        self._allowed = list(allowed_axioms)
        self._spares = spares
        self._owned: list[_Process] = []
        self._turn = anyio.Lock()
        self._original_text = ""
        self._original: _Summary | None = None
        self._outliner: _Process | None = None  # it has seen no solution; without `_original`, it owes a summary
        self._kernel: _Process | None = None  # it judges, and elaborates nothing

    async def _start(self, method: str = "", text: str = "") -> _Process:
        stack = AsyncExitStack()
        channel = await stack.enter_async_context(open_channel(self._setup, "Swarm.Judge", self._report))
        self._owned.append(process := _Process(channel, stack))
        if method:
            await process.give(method, self._setup, text)
        return process

    async def _spare(self, role: str) -> _Process | None:
        if self._spares and (kept := await self._spares.take(role, self._kind, _Process)):
            self._owned.append(kept)
            return kept
        return None

    @property
    def _kind(self) -> Hashable:
        """What two files have in common if one's processes may do for the other."""
        return self._setup.place, msgspec.json.encode(msgspec.json.decode(self._setup.setup_json) | {"name": ""})

    @property
    def has_begun(self) -> bool:
        return self._outliner is not None

    async def begin(self, original_text: str) -> None:
        self._original_text = original_text
        if kept := await self._spare("outliner"):
            with suppress(ChannelClosed):  # it may have been killed from outside while it waited
                await kept.give("outline", self._setup, original_text)
        self._outliner = kept or await self._start("outline", original_text)

    async def end(self) -> None:
        with anyio.CancelScope(shield=True):
            idle = {"kernel": self._kernel, "outliner": self._outliner if self._original else None}
            for role, process in idle.items():
                if self._spares and process:
                    self._owned.remove(process)
                    self._spares.leave(role, self._kind, process)
            for process in self._owned:
                await process.close()

    async def check(self, solution_text: str, warm: Document | None = None, *, parallel: bool = True) -> Verdict:
        """Judge a solution. It has no time limit of its own: cancel it, and the judge stays usable.

        `warm` is for a solution whose new text passed the allow-list, and so runs no program. That document's server
        then elaborates it, from where it differs, and if `parallel` on several cores.
        """
        async with self._turn:
            await self._prepare_kernel()
            try:
                exported = warm and await _export_warm(warm, solution_text, parallel)
                solution = exported or await self._export(solution_text)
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
        self._kernel = self._kernel or await self._spare("kernel") or await self._start("prepare", self._original_text)

    async def _export(self, text: str) -> _Summary:
        process = await self._start("export", text)
        try:
            return msgspec.json.decode(await process.channel.receive(), type=_Summary)
        finally:
            await process.close()

    async def _outline(self) -> _Summary:
        assert self._outliner is not None
        if self._original is None:
            with suppress(ChannelClosed):  # it may have been killed from outside
                self._original = await self._outliner.summary()
        if self._original is None:
            await self._outliner.close()
            self._outliner = await self._start("outline", self._original_text)
            self._original = await self._outliner.summary()
        assert self._original is not None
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
            packed = {"original": original.packed, "solution": solution.packed}
            await process.request("judge", setup=Raw(self._setup.setup_json), allowed=self._allowed, **packed)
            verdict = _VERDICTS.decode(await process.channel.receive())
            self._kernel = process if verdict else None
            return verdict
        finally:
            if process is not self._kernel:
                await process.close()


async def _export_warm(document: Document, text: str, parallel: bool) -> _Summary | None:
    try:
        return _SUMMARIES.decode(await document.export(text, parallel=parallel))
    except (Lost, Refused):
        return None


@asynccontextmanager
async def open_judge(
    setup: FileSetup,
    original_text: str,
    report: Report,
    allowed_axioms: Iterable[str] = (),
    spares: Spares | None = None,
) -> AsyncIterator[Judge]:
    """Start on the original and return."""
    judge = Judge(setup, report, allowed_axioms, spares)
    try:
        await judge.begin(original_text)
        yield judge
    finally:
        await judge.end()
