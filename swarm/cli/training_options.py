"""The options that `swarm train` and `swarm adapter eval` share."""

from enum import StrEnum
from typing import Annotated

import typer

GOAL_HEARTBEATS = 4_000  # about a second


class Scoring(StrEnum):
    official = "official"
    exact = "exact"


Paths = Annotated[list[str], typer.Argument(metavar="PATH", help="Lean files or folders, or tables of questions.")]
Seed = Annotated[int, typer.Option(metavar="N", help="The same seed repeats a keyless run exactly.")]
Workers = Annotated[int | None, typer.Option(metavar="N", min=1, max=256, help="Tasks at once. [default: the cores]")]
Heartbeats = Annotated[int, typer.Option(metavar="N", min=1, help="Lean's work allowed for each goal.")]
Timeout = Annotated[
    float | None, typer.Option(metavar="SECONDS", min=0.01, help="Limit each goal by time instead. Runs then vary.")
]
Model = Annotated[str | None, typer.Option(metavar="NAME", help="The teacher, and the actor for questions.")]
BaseUrl = Annotated[str | None, typer.Option(metavar="URL", help="An OpenAI-compatible server.")]
Codex = Annotated[bool, typer.Option("--codex", help="Let Codex play the actor's model.")]
Agents = Annotated[int, typer.Option(metavar="N", min=0, max=64, help="Model agents that also work on each goal.")]
MaxCost = Annotated[float | None, typer.Option(metavar="USD", min=0, help="For everything, the teacher included.")]
MaxTokens = Annotated[int | None, typer.Option(metavar="N", min=0, help="For everything, the teacher included.")]
Documents = Annotated[str | None, typer.Option(metavar="DIR", help="Where the questions' source files are.")]
Rule = Annotated[Scoring, typer.Option(help="How an answer to a question is scored.")]
Tolerance = Annotated[float, typer.Option(metavar="SHARE", min=0, max=1, help="Relative, for the official scoring.")]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]
