"""Which files of a resumed run are worked on again."""

from dataclasses import replace

import msgspec

from lean_project.source import file_digest
from lemma_store import events
from swarm.proving import prove_file, record_goals
from swarm.results import FileResult
from swarm.run import Run
from swarm.selection import Target


async def continue_file(run: Run, target: Target) -> FileResult:
    """`prove_file`, less what the run had done before it was resumed."""
    if (past := run.past.get(str(target.path))) is None:
        return await prove_file(run, target)
    earlier = past.result()
    if earlier and not past.is_due:
        if not past.is_announced:
            record_goals(run, earlier)
            run.record(events.FileFinished(earlier.path, earlier.seconds))
        return earlier
    if target.lines and past.holes and file_digest(target.path) != past.first_digest:
        run = replace(run, settings=msgspec.structs.replace(run.settings, theorems=tuple(past.holes)))
        target = replace(target, lines=())
    # What was written into the file is no longer a hole of it, and still belongs to this run's result.
    is_filled = earlier and earlier.written == str(target.path)
    filled = [goal for goal in earlier.goals if goal.proof is not None] if earlier and is_filled else []
    return await prove_file(run, target, filled)
