"""Writes docs/commands.md from the command line's own definitions: `python docs/commands.py`."""

import re
from pathlib import Path

import typer

from swarm.cli import app

INTRODUCTION = """\
# Commands

Made by `python docs/commands.py` from the text that `--help` prints.

| Exit status | Means |
|---|---|
| 0 | everything is proved, or accepted |
| 1 | anything less |
| 2 | bad input |
| 3 | the environment failed |
| 130 | a second Ctrl-C |

`swarm --version` prints the version.
`swarm --install-completion` teaches your shell to complete commands, options and the ids of runs.
"""
TYPE = re.compile(r" <(list\[str\]|str|path)>")


def sections(context, tables):
    command = context.command
    if hasattr(command, "list_commands"):
        for name in command.list_commands(context):
            child = command.get_command(context, name)
            if not child.hidden:
                yield from sections(child.context_class(child, info_name=name, parent=context), tables)
        return
    usage = " ".join([context.command_path, *command.collect_usage_pieces(context)])
    yield f"## {context.command_path}\n\n{' '.join((command.help or '').split())}\n\n```\n{usage}\n```\n"
    records = tuple(record for parameter in command.params if (record := parameter.get_help_record(context)))
    if len(records) > 5 and tables.setdefault(records, context.command_path) != context.command_path:
        yield f"It takes the parameters of `{tables[records]}`.\n"
    elif records:
        cells = [[" ".join(text.split()).replace("|", "\\|") for text in record] for record in records]
        yield "| Parameter | Meaning |\n|---|---|\n" + "".join(
            f"| `{TYPE.sub('', name)}` | {text} |\n" for name, text in cells
        )


def reference():
    root = typer.main.get_command(app)
    return "\n".join([INTRODUCTION, *sections(root.context_class(root, info_name="swarm"), {})])


if __name__ == "__main__":
    Path(__file__).with_suffix(".md").write_text(reference(), encoding="utf-8")
