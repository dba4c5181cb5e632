from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from lemma_store.text import printable
from swarm.cli.ink import say

if TYPE_CHECKING:
    from lean_project.verdict import Verdict

PROBLEMS_SHOWN = 20


def verify(
    original: Annotated[
        str, typer.Argument(metavar="ORIGINAL", help="The file with the statements, or a git revision of SOLUTION.")
    ],
    solution: Annotated[Path, typer.Argument(metavar="SOLUTION", help="The file with the proofs.")],
    allow_axiom: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Accept this axiom too. Repeatable.")
    ] = None,
    timeout: Annotated[float, typer.Option(metavar="SECONDS", min=0, help="Reject after this long.")] = 600,
    json: Annotated[bool, typer.Option("--json", help="Print one JSON document.")] = False,
) -> None:
    """Check that SOLUTION proves exactly what ORIGINAL states."""
    import msgspec

    from swarm import verify as api

    verdict = api.verify(
        original,
        solution,
        allowed_axioms=allow_axiom or (),
        timeout=timeout,
        report=say,
    )
    if json:
        document = {
            "accepted": verdict.accepted,
            "problems": verdict.problems,
            "axioms": _axioms(verdict),
            "notes": verdict.notes,
            "declarations": verdict.declarations,
            "messages": verdict.messages,
        }
        typer.echo(msgspec.json.encode(document))
    else:
        typer.echo(printable("\n".join(_lines(verdict))))
    raise typer.Exit(0 if verdict.accepted else 1)


def _axioms(verdict: "Verdict") -> list[str]:
    return sorted({axiom for declaration in verdict.declarations for axiom in declaration.axioms})


def _lines(verdict: "Verdict") -> list[str]:
    from lean_project.verdict import STANDARD_AXIOMS

    notes = [f"  note: {note}" for note in verdict.notes]
    if problems := verdict.problems:
        more = [f"  and {len(problems) - PROBLEMS_SHOWN} more (see --json)"] if len(problems) > PROBLEMS_SHOWN else []
        return ["rejected", *(f"  {problem}" for problem in problems[:PROBLEMS_SHOWN]), *more, *notes]
    count = len(verdict.declarations)
    assumed = [f"  assumes the axiom {axiom}" for axiom in _axioms(verdict) if axiom not in STANDARD_AXIOMS]
    return [f"accepted: {count} declaration{'' if count == 1 else 's'} unchanged and complete", *assumed, *notes]
