"""The adapter versions of a training run."""

import difflib
from dataclasses import dataclass, field

from lemma_store import events
from tui.words import with_interval


@dataclass
class Version:
    name: str
    parent: str | None
    proposed: events.VersionProposed | None = None
    judged: events.VersionJudged | None = None
    diff: str = ""
    files: dict[str, str] = field(default_factory=dict)

    @property
    def decision(self) -> str:
        if self.judged is None:
            return "judging"
        if self.parent is None:
            return "start"
        return "accepted" if self.judged.accepted else "rejected"

    @property
    def score(self) -> str:
        judged = self.judged
        return with_interval(judged.score, judged.low, judged.high) if judged and judged.score is not None else ""


class Training:
    def __init__(self) -> None:
        self.versions: dict[str, Version] = {}
        self.progress: events.TrainingProgress | None = None
        self.revision = 0

    def apply(self, event: events.Event) -> None:
        if isinstance(event, events.TrainingProgress):
            self.progress = event
        elif isinstance(event, events.VersionProposed | events.VersionJudged):
            version = self.versions.setdefault(event.version, Version(event.version, event.parent))
            version.diff = event.diff or version.diff
            version.files = event.files or version.files
            if isinstance(event, events.VersionJudged):
                version.judged = event
            else:
                version.proposed = event
            self.revision += 1

    def difference(self, new: Version, old: Version | None = None) -> str:
        """A unified diff from `old`, or from the parent."""
        if old is None or old.name == new.parent:
            if new.diff or new.parent not in self.versions:
                return new.diff
            old = self.versions[new.parent]
        if not (old.files and new.files):
            return "The journal does not hold the files of both versions."
        lines: list[str] = []
        for path in sorted(old.files.keys() | new.files.keys()):
            before, after = (version.files.get(path, "").splitlines() for version in (old, new))
            lines += difflib.unified_diff(before, after, f"{old.name}/{path}", f"{new.name}/{path}", lineterm="")
        return "\n".join(lines)
