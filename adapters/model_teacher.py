"""A language model as the teacher."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from pathlib import Path

import msgspec

from adapters.budget import Meter
from adapters.edits import Edit, area_of
from adapters.tasks import Rollout
from adapters.teaching import Brief

Complete = Callable[[str, str, Meter], Awaitable[str]]  # system prompt, prompt
MOST_ROLLOUTS, MOST_MOVES, MOST_LESSONS = 12, 20, 20
FILES_CHARACTERS, TEXT_CHARACTERS = 40_000, 1_500


class _Reply(msgspec.Struct):
    edits: list[Edit]


@dataclass(frozen=True)
class ModelTeacher:
    complete: Complete
    guide: str = ""  # what the domain adds to the format

    async def propose(self, brief: Brief) -> list[Edit]:
        system = f"{Path(__file__).with_name('teacher.md').read_text(encoding='utf-8')}\n{self.guide}"
        prompt = _prompt(brief)
        for _ in range(2):
            brief.meter.check()
            reply = await self.complete(system, prompt, brief.meter)
            try:
                return msgspec.json.decode(reply[reply.find("{") : reply.rfind("}") + 1], type=_Reply).edits
            except msgspec.DecodeError as error:
                prompt += f"\n\nYour last reply could not be read ({error}). Reply with the JSON object alone."
        return []


def _prompt(brief: Brief) -> str:
    failures = [rollout for rollout in brief.evidence if rollout.failed]
    successes = [rollout for rollout in brief.evidence if not rollout.failed][: MOST_ROLLOUTS // 3]
    lessons = [
        f"- {lesson.edit.title}: {'kept' if lesson.kept else 'not kept'}, {lesson.outcome}"
        for lesson in brief.lessons[-MOST_LESSONS:]
    ]
    sections = {
        "The adapter": _files(brief),
        "Rollouts": "\n\n".join(map(describe, failures[: MOST_ROLLOUTS - len(successes)] + successes)),
        "Edits already tried": "\n".join(lessons),
        "Notes": brief.notes,
        "Your aim": f"{brief.aim.strip()}\nPropose at most {brief.count}, only in: {', '.join(brief.areas)}.",
    }
    return "\n\n".join(f"# {title}\n\n{body}" for title, body in sections.items() if body)


def _files(brief: Brief) -> str:
    """The files that may be edited come first, and those past the limit are only named."""
    shown, room = [], FILES_CHARACTERS
    for path, text in sorted(brief.adapter.files.items(), key=lambda item: area_of(item[0]) not in brief.areas):
        room -= len(text)
        shown.append(f'<file path="{path}">\n{text}\n</file>' if room >= 0 else f"({path} is not shown)")
    return "\n".join(shown[:200])


def describe(rollout: Rollout) -> str:
    trace = rollout.trace
    moves = sorted(trace.moves, key=lambda move: not move.useful)[:MOST_MOVES]
    lines = [f"Task: {_clipped(rollout.task.input)}"]
    lines += [f"- {move.action} {move.detail[:200]}: {move.outcome} ({move.count} times)" for move in moves]
    lines += [f"Error: {_clipped(error)}" for error in trace.errors[:3]]
    lines.append(f"Output: {_clipped(trace.output)}")
    if rollout.judged:
        lines.append(f"Score: {rollout.score:g}. {_clipped(rollout.feedback)}")
    return "<rollout>\n" + "\n".join(lines) + "\n</rollout>"


def _clipped(text: str) -> str:
    half = TEXT_CHARACTERS // 2
    return text if len(text) <= TEXT_CHARACTERS else f"{text[:half]} […] {text[-half:]}"
