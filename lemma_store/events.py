"""What a run writes in its journal, and the commands that a watcher can leave in its inbox.

Node and route ids are unique in a run. `by` names a worker, an agent or "user".
"""

from typing import Literal

import msgspec

NodeKind = Literal["hole", "case", "lemma"]
Outcome = Literal["closed", "split", "failed", "timeout", "lost"]
GoalStatus = Literal["proved", "refuted", "conditional", "open"]
RunCommand = Literal["prove", "bench", "train", "mcp"]
RunStatus = Literal["finished", "stopped", "failed"]


class Event(msgspec.Struct, tag=True, kw_only=True, omit_defaults=True):
    time: float = 0.0  # Seconds since the epoch, stamped by the journal.


class RunStarted(Event):
    command: RunCommand
    paths: list[str]  # One for each file to be worked on: folders are already expanded.
    settings: str  # JSON
    cwd: str
    pid: int
    max_cost: float | None = None
    lines: dict[str, list[int]] = {}  # For the paths that were given as File.lean:LINE.
    found: list[str] = []  # The paths that were found in a folder.


class RunResumed(Event):
    pid: int
    settings: str = ""  # JSON, as they are from now on.


class FileOpened(Event):
    path: str
    digest: str


class NodeAdded(Event):
    node: int
    file: str
    kind: NodeKind
    key: str
    name: str
    statement: str
    goal: str  # As Lean shows it: hypotheses, then `⊢`.
    line: int = 0
    by: str = ""
    signature: str = ""  # Of a lemma: what follows its name in `theorem`.


class Defined(Event):
    """A helper definition, which goes before the declaration `hole`."""

    file: str
    hole: str
    name: str
    source: str
    by: str


class RouteAdded(Event):
    route: int
    parent: int
    children: list[int]
    tactic: str
    by: str
    step: str = ""
    lemmas: list[int] = []  # The children that are cited lemmas, not cases.
    cost: float = 0
    parts: list[str | list[str]] = []  # The tactic as text and lists of premises, if it has such lists.


class RouteKilled(Event):
    route: int
    reason: str


class Claimed(Event):
    node: int
    by: str
    doing: str = ""


class Released(Event):
    node: int
    by: str


class Attempted(Event):
    node: int
    by: str
    step: str
    tactic: str
    outcome: Outcome
    seconds: float
    heartbeats: int = 0
    error: str = ""
    traits: list[str] = []


class Proved(Event):
    node: int
    route: int | None
    by: str
    proof: str = ""  # May be empty for a case: its route has the tactic.
    origin: str | None = None  # Where the library had it from.


class Refuted(Event):
    node: int
    by: str
    counterexample: str
    script: str = ""  # Proves the negation.


class Dropped(Event):
    node: int


class Said(Event):
    channel: str
    by: str
    text: str
    node: int | None = None


class AgentStarted(Event):
    name: str
    kind: str
    role: str = ""
    model: str | None = None


class AgentStopped(Event):
    name: str
    reason: str = ""


class ToolCalled(Event):
    by: str
    tool: str
    node: int | None
    seconds: float
    summary: str = ""


class Spent(Event):
    by: str
    model: str
    input_tokens: int  # Includes the cached ones.
    cached_tokens: int
    output_tokens: int
    usd: float | None  # None when the model's price is unknown.


class Paused(Event):
    paused: bool


class Notice(Event):
    text: str


class GoalFinished(Event):
    file: str
    node: int | None
    name: str
    line: int
    status: GoalStatus
    seconds: float
    proof: str = ""


class FileJudged(Event):
    """Recorded before the file is written. The result stands for as long as the files have these digests."""

    path: str
    result: str  # JSON
    digests: dict[str, str]
    is_cut_short: bool = False


class FileFinished(Event):
    path: str
    seconds: float


class RunFinished(Event):
    status: RunStatus


class TrainingProgress(Event):
    done: int
    total: int
    doing: str = ""


class VersionProposed(Event):
    version: str
    parent: str | None
    method: str = ""
    summary: str = ""
    diff: str = ""  # Unified, against the parent.
    files: dict[str, str] = {}  # The adapter itself, path to text, so that any two versions can be compared.


class VersionJudged(Event):
    """The gate's decision. The version that training starts from is judged too, with no parent."""

    version: str
    parent: str | None
    accepted: bool
    reasons: list[str]
    score: float | None  # The share of validation goals proved, with its interval; None if it was never scored.
    low: float
    high: float
    diff: str = ""
    files: dict[str, str] = {}


class Command(msgspec.Struct, tag=True, frozen=True):
    pass


class Pause(Command, frozen=True):
    pass


class Unpause(Command, frozen=True):
    pass


class Raise(Command, frozen=True):
    node: int


class Drop(Command, frozen=True):
    node: int


class Hint(Command, frozen=True):
    text: str
    node: int | None = None


class TryTactic(Command, frozen=True):
    node: int
    tactic: str


class AddLemma(Command, frozen=True):
    node: int
    statement: str


class Stop(Command, frozen=True):
    pass
