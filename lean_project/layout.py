"""Lays a tactic script out in place of a `sorry`, and helper lemmas before a command."""

from collections.abc import Iterable

from lean_project.messages import Command, Form, Gap
from lean_project.source import Edit


def hanging(script: str, columns: int) -> str:
    """Indent all lines but the first."""
    first, *rest = script.split("\n")
    return "\n".join([first, *(" " * columns + line if line else line for line in rest)])


def below(script: str, columns: int) -> str:
    return hanging("\n" + script, columns)


def fill_text(form: Form, script: str, line_so_far: str, *, cautious: bool = False) -> str:
    """`cautious` is uglier, but depends on nothing around the `sorry` except its column."""
    column = len(line_so_far)
    margin = column - len(line_so_far.lstrip(" ·.|"))
    is_short = "\n" not in script
    if form in ("value", "delimited", "term"):
        if cautious:
            return f"(by {hanging(script, column + 4)})"
        block = f"by {script}" if is_short else "by" + below(script, 2 if form == "value" else margin + 2)
        return f"({block})" if form == "term" else block
    if cautious or (form == "inline" and not is_short):
        return f"(· {hanging(script, column + 3)})"
    if is_short or margin == column:
        return hanging(script, column)
    return below(script, 2 if form == "proof" else margin + 2)


def fill_edits(text: bytes, fills: Iterable[tuple[Gap, str, bool]]) -> list[Edit]:
    """An edit for each gap, script and whether to be cautious. A fill moves those after it on its line."""
    edits: list[Edit] = []
    line, position = "", 0
    for gap, script, cautious in sorted(fills, key=lambda fill: fill[0].start):
        line = (line + text[position : gap.start].decode()).rpartition("\n")[2]
        edits.append(Edit(gap.start, gap.stop, fill_text(gap.form, script, line, cautious=cautious)))
        line, position = line + edits[-1].text, gap.stop
    return edits


def theorem_text(name: str, signature: str, script: str) -> str:
    return f"private theorem {name} {signature} := by{below(script, 2)}"


def helpers_edit(text: bytes, command: Command, theorems: Iterable[str]) -> Edit:
    """Put the theorems above the command and the comment lines that lead up to it."""
    block = "".join(f"{theorem}\n\n" for theorem in theorems)
    *above, lead = text[command.after : command.start].split(b"\n")
    begins_line = bool(above) or command.after == 0 or text[command.after - 1] == ord("\n")
    if lead.strip() or not begins_line:
        column = len(text[: command.start].rpartition(b"\n")[2].decode())
        return Edit(command.start, command.start, f"\n{block}{' ' * column}")
    place = command.start - len(lead)
    while len(above) > 1 and above[-1].lstrip().startswith(b"--") and b"-/" not in above[-1]:
        place -= len(above.pop()) + 1
    return Edit(place, place, hanging("\n" + block, len(lead))[1:])
