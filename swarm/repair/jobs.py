"""What `--repair` works on in a file: its broken commands, and the holes outside them. Offsets are the original's."""

from dataclasses import dataclass, field

from lean_project.document import Document
from lean_project.errors import BadInput
from lean_project.patching import composed
from lean_project.source import Edit
from swarm.results import GoalResult
from swarm.selection import Target, is_called, select_holes

NOT_IN_A_PROOF = "its error is in a statement or in data, or no part of its proof can be cut out"


@dataclass(eq=False)
class Job:
    command: int  # where that starts
    start: int
    stop: int
    drafts: list[list[Edit]]  # each puts `sorry`s in the range; the narrowest comes first
    result: GoalResult
    is_broken: bool = False
    is_done: bool = field(default=False, init=False)

    def draft(self, number: int) -> list[Edit]:
        return self.drafts[min(number, len(self.drafts) - 1)]


async def find_jobs(document: Document, target: Target, theorems: tuple[str, ...]) -> list[Job]:
    source, jobs = document.source, []
    found = await document.broken()
    lines = set(target.lines)
    for broken in found:
        span = range(source.line_of(broken.start), source.line_of(broken.stop) + 1)
        lines.difference_update(span)
        is_named = not theorems or any(is_called(broken.name, name) for name in theorems)
        if is_named and (not target.lines or any(line in span for line in target.lines)):
            result = GoalResult(name=broken.name, line=source.line_of(broken.fault), status="open")
            result.reason = None if broken.drafts else NOT_IN_A_PROOF
            drafts = [_at_once(source.text, edits) for edits in broken.drafts]
            jobs.append(Job(broken.start, broken.start, broken.stop, drafts, result, is_broken=True))
    if target.lines and not lines:
        return jobs
    starts = {broken.start for broken in found}
    try:
        holes = select_holes(document.holes, source, Target(target.path, tuple(sorted(lines))), theorems)
    except BadInput as error:
        raise BadInput(f"{error}, and no broken proof") from error
    for hole in holes:
        if hole.command.start not in starts:
            result = GoalResult(name=hole.name, line=hole.line, status="open", reason=hole.gap.obstacle)
            jobs.append(Job(hole.command.start, hole.gap.start, hole.gap.stop, [[]] if hole.gap.goals else [], result))
    return sorted(jobs, key=lambda job: job.start)


def _at_once(text: bytes, successive: list[Edit]) -> list[Edit]:
    edits: list[Edit] = []
    for edit in successive:
        edits = composed(text, edits, [edit])
    return edits
