"""What a run reports. `--json` prints a `RunResult`."""

from msgspec import Struct

from lemma_store.events import GoalStatus


class GoalResult(Struct, kw_only=True):
    name: str
    line: int
    status: GoalStatus
    from_library: int = 0  # how many of its proof and helper lemmas the library served
    seconds: float = 0
    node: int | None = None  # in the journal
    statement: str = ""
    proof: str | None = None
    helpers: list[str] = []
    axioms: list[str] = []
    counterexample: str | None = None
    reason: str | None = None  # why it is open or conditional, where that is more than a search that found nothing
    remaining: list[str] = []  # the goals left by the most promising route
    missing_lemmas: list[str] = []  # unproved conjectures that would have finished a route
    tried: dict[str, int] = {}  # attempts, by step


class FileResult(Struct, kw_only=True):
    path: str
    seconds: float
    goals: list[GoalResult] = []
    diff: str = ""
    written: str | None = None  # the file that was written
    errors: list[str] = []  # Lean's, outside the holes; or why the file could not be worked on
    failure: str | None = None  # "bad input" or "environment", if it could not

    @property
    def is_complete(self) -> bool:
        return not self.errors and all(goal.status == "proved" for goal in self.goals)


class RunResult(Struct, kw_only=True):
    run: str
    files: list[FileResult]
    stopped: bool = False  # by the user
    tokens: int = 0
    dollars: float | None = 0  # None when a model's price is unknown

    @property
    def exit_status(self) -> int:
        failures = {file.failure for file in self.files}
        if "environment" in failures:
            return 3
        if "bad input" in failures:
            return 2
        return 0 if all(file.is_complete for file in self.files) and not self.stopped else 1
