"""The two rules by which OfficeQA has been scored, written from their descriptions."""

import re
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from adapters.tasks import Judgement, Task, Trace

Rule = Literal["official", "exact"]
TAGS: dict[Rule, str] = {"official": "FINAL_ANSWER", "exact": "answer"}
MAX_CHARACTERS = 250
_NUMBER = re.compile(
    r"((?<![\w.])-\$?)?(\d+(?:,\d{3}(?!\d))*(?:\.\d+)?|\.\d+)\s*(thousand|million|billion|trillion|%|percent)?"
)
_IGNORED_WORDS = re.compile(r"\b(millions?|billions?|dollars?|nominal)\b")


def last_element(text: str, tag: str) -> str | None:
    end = [*re.finditer(f"</{tag}>", text, re.IGNORECASE)][-1:]
    start = [*re.finditer(f"<{tag}>", text[: end[0].start()], re.IGNORECASE)][-1:] if end else []
    return text[start[0].end() : end[0].start()].strip() if start else None


def exact(answer: str, reference: str) -> bool:
    def plain(text: str) -> list[str]:
        return _IGNORED_WORDS.sub("", re.sub(r"[^\w\s.%-]", "", text.lower())).split()

    return plain(answer) == plain(reference)


@dataclass(frozen=True)
class _Number:
    value: Decimal
    unit: str
    year: bool

    def matches(self, wanted: "_Number", tolerance: float) -> bool:
        units_agree = not self.unit or not wanted.unit or self.unit == wanted.unit
        return units_agree and abs(self.value - wanted.value) <= abs(wanted.value) * Decimal(str(tolerance))


def _numbers(text: str) -> list[_Number]:
    return [
        _Number(
            Decimal(sign[:1] + digits.replace(",", "")),
            unit.replace("percent", "%"),
            not sign and not unit and bool(re.fullmatch(r"19\d\d|20\d\d|2100", digits)),
        )
        for sign, digits, unit in _NUMBER.findall(text.lower().replace("\N{MINUS SIGN}", "-"))
    ]


def _words(text: str) -> list[str]:
    rest = _IGNORED_WORDS.sub("", _NUMBER.sub(" ", text.lower()))
    return [word for word in re.findall(r"[^\W\d]{2,}", rest) if word != "and"]


def official(answer: str, reference: str, tolerance: float = 0.0) -> bool:
    if "\n" in answer or len(answer) > MAX_CHARACTERS:
        return False
    wanted, given = _numbers(reference), _numbers(answer)
    if not wanted:
        return exact(answer.rstrip("."), reference.rstrip("."))
    if len(given) != len(wanted) and not any(number.year for number in wanted):
        given = [number for number in given if not number.year]
    if len(given) != len(wanted) or not set(_words(reference)) <= set(_words(answer)):
        return False
    if not reference.lstrip().startswith("["):
        wanted, given = (sorted(numbers, key=lambda number: number.value) for numbers in (wanted, given))
    return all(number.matches(other, tolerance) for number, other in zip(given, wanted, strict=True))


@dataclass(frozen=True)
class AnswerJudge:
    rule: Rule = "official"
    tolerance: float = 0.0  # relative, for the official rule

    async def judge(self, task: Task, trace: Trace) -> Judgement:
        answer = last_element(trace.output, TAGS[self.rule])
        if answer is None:
            return Judgement(0.0, f"There is no <{TAGS[self.rule]}> element.")
        if exact(answer, task.reference) if self.rule == "exact" else official(answer, task.reference, self.tolerance):
            return Judgement(1.0, "Right.")
        return Judgement(0.0, f"Wrong: the answer is {task.reference}.")
