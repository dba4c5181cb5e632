"""The replies of the Lean server. Offsets count bytes of the text that was sent."""

from typing import Literal

from msgspec import Struct

from lean_project.source import Edit

Form = Literal["proof", "block", "inline", "value", "delimited", "term"]  # see Swarm/Server/Gaps.lean


class Diagnostic(Struct, frozen=True):
    severity: Literal["information", "warning", "error"]
    start: int
    stop: int
    line: int
    column: int
    text: str

    def located(self, path: object) -> str:
        return f"{path}:{self.line}:{self.column}: {self.severity}: {self.text}"


class Choice(Struct, frozen=True):
    """One way to fill the slots of a step, such as a variable to do induction on."""

    kind: str
    slots: dict[str, str]
    penalty: float


class Goal(Struct, frozen=True, eq=False, weakref=True):
    """A goal that the server has saved."""

    id: str
    text: str  # as Lean shows it
    digest: int  # tells apart goals that print alike
    tag: str
    names: list[str]  # given to its inaccessible hypotheses, as by `rename_i`
    locals: list[str]
    traits: list[str]
    lists: dict[str, list[str]]
    choices: list[Choice]
    statement: str = ""  # closed; for holes and helpers only
    key: str = ""  # likewise


class Gap(Struct, frozen=True, eq=False):
    """A `sorry`, in a file or in a candidate. It has several goals when a tactic such as `<;>` reaches it often."""

    start: int
    stop: int
    form: Form
    goals: list[Goal]
    obstacle: str | None  # why no proof can fill it
    owner: str | None  # the declaration that it is in
    cleared: list[str] = []  # section hypotheses that were taken out of its goals, as a proof may not use them
    recursion: list[str] = []  # the `have`s, about its own theorem at smaller arguments, that its goal assumes


class Command(Struct, frozen=True, eq=False):
    """A command with a `sorry` or an error."""

    after: int  # where the command before it ends
    start: int
    stop: int
    name: str
    namespace: list[str]
    gaps: list[Gap]
    hides_sorry: bool
    has_errors: bool
    parses: bool


class Broken(Struct, frozen=True):
    """A declaration with an error. Each draft is a series of edits, one after another, that leaves it `sorry`s only."""

    name: str
    start: int
    stop: int
    fault: int  # where its first error is
    drafts: list[list[Edit]]  # from narrow to wide; none if the error is not in a proof


class Opened(Struct):
    status: Literal["open", "other imports", "bad header"]
    commands: list[Command] = []
    messages: list[Diagnostic] = []


class Attempt(Struct):
    """What came of a script. `lost` is no verdict at all: Lean died before it gave one."""

    outcome: Literal["closed", "split", "failed", "timeout", "lost"]
    heartbeats: int = 0
    error: str = ""
    goals: list[Goal] = []  # those left at the end
    gaps: list[Gap] = []  # the script's own `sorry`s
    cited: list[str] = []  # the helpers that the script names
    used: list[str] = []  # those that its proof term needs
    constants: list[str] = []  # of the file and its imports, in its proof term
    idle: list[str] = []  # the premises that it seems not to have used; `<;>` for a last tactic with nothing to do
    leans: list[int | None] = []  # the commands whose `sorry`s it rests on, by their start; None for an import

    @property
    def succeeded(self) -> bool:
        return self.outcome in ("closed", "split")


class Stated(Struct):
    error: str = ""
    name: str = ""
    signature: str = ""  # what follows the name in `theorem`
    preamble: str = ""  # the `open … in` and `omit … in` lines that the theorem needs
    goal: Goal | None = None


class Elaborated(Struct):
    messages: list[Diagnostic]
    heartbeats: int
