"""`swarm dataset`."""

from pathlib import Path
from typing import Annotated

import typer

from lean_project.errors import BadInput
from lemma_store.text import printable


def dataset(
    out: Annotated[Path, typer.Option(metavar="DIR", help="Gets sft.jsonl and preference.jsonl.")],
    runs: Annotated[list[str] | None, typer.Argument(metavar="RUN", help="The latest if left out.")] = None,
    characters: Annotated[int, typer.Option(metavar="N", min=1, help="Of each goal.")] = 600,
) -> None:
    """Export the proofs of runs as training data. It is supervised and preference data, in trl's formats."""
    import msgspec

    from adapters.records import replace_file
    from lemma_store.journal import Journal
    from swarm.home import runs_folder
    from swarm.policy.datasets import KINDS, Example, Preference, examples

    rows: dict[Example | Preference, None] = {}
    for run in [*runs] if runs else [None]:
        with Journal.open(runs_folder(), run) as journal:
            rows |= dict.fromkeys(examples(journal.read_only(*KINDS), characters))
    if not rows:
        raise BadInput("there is no proof to export: name runs of `swarm prove` or `swarm bench` that found some")
    for name, kind in (("sft.jsonl", Example), ("preference.jsonl", Preference)):
        chosen = [row for row in rows if isinstance(row, kind)]
        replace_file(out / name, msgspec.json.Encoder().encode_lines(chosen))
        typer.echo(printable(f"{len(chosen)} rows in {out / name}"))
