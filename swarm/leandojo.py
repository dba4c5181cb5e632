"""Writes and reads LeanDojo's benchmark format. Its positions are a line and a column, both counted from 1."""

import zlib
from collections.abc import Iterable, Sequence
from pathlib import Path

import msgspec
from msgspec import Struct

from lean_project.cache import Report
from lean_project.errors import BadInput
from lean_project.lake import setup_file
from lean_project.outline import Mention, Outline, Tactic, outline
from lean_project.source import Source
from swarm.selection import Target, is_called

Position = tuple[int, int]
SPLIT_BY_PERCENTILE = (("test", 10), ("val", 20), ("train", 100))


class Provenance(Struct):
    full_name: str
    def_path: str
    def_pos: Position
    def_end_pos: Position


class TracedTactic(Struct):
    tactic: str
    annotated_tactic: tuple[str, list[Provenance]]
    state_before: str
    state_after: str


class Problem(Struct):
    """As much of a theorem's entry as proving it needs."""

    file_path: str
    full_name: str


class Theorem(Problem):
    start: Position
    end: Position
    traced_tactics: list[TracedTactic]
    url: str = ""
    commit: str = ""


class Premise(Struct):
    full_name: str
    code: str
    start: Position
    end: Position
    kind: str = "theorem"


class CorpusFile(Struct):
    path: str
    imports: list[str]
    premises: list[Premise]


def dataset(file_name: str, text: str, traced: Outline) -> dict[str, bytes]:
    """The files of a dataset of the text's theorems. A theorem's name decides its split."""
    source = text.encode()
    splits: dict[str, list[Theorem]] = {name: [] for name, _ in SPLIT_BY_PERCENTILE}
    premises = []
    for command in traced.commands:
        if (name := command.theorem_name) and command.proof:
            start, end = _position(source, command.start), _position(source, command.stop)
            tactics = [_traced(source, tactic, file_name) for tactic in command.tactics]
            split = next(split for split, top in SPLIT_BY_PERCENTILE if zlib.crc32(name.encode()) % 100 < top)
            splits[split].append(Theorem(file_name, name, start, end, tactics))
            premises.append(Premise(name, source[command.start : command.proof[0]].decode().strip(), start, end))
    corpus = CorpusFile(file_name, [_module_path(module) for module in traced.imports], premises)
    files = {f"random/{split}.json": msgspec.json.encode(theorems) for split, theorems in splits.items()}
    return {**files, "corpus.jsonl": msgspec.json.encode(corpus) + b"\n", file_name: source}


def _position(source: bytes, offset: int) -> Position:
    lines = source[:offset].decode().split("\n")
    return len(lines), len(lines[-1]) + 1


def _module_path(module: str) -> str:
    return module.replace(".", "/") + ".lean"


def _traced(source: bytes, tactic: Tactic, file_name: str) -> TracedTactic:
    annotated, provenances, done = b"", [], tactic.start
    for mention in sorted(tactic.mentions, key=lambda mention: mention.start):
        if mention.place and mention.start >= done:
            annotated += b"%b<a>%b</a>" % (source[done : mention.start], source[mention.start : mention.stop])
            provenances.append(_provenance(mention, file_name))
            done = mention.stop
    annotation = ((annotated + source[done : tactic.stop]).decode(), provenances)
    return TracedTactic(source[tactic.start : tactic.stop].decode(), annotation, tactic.before, tactic.after)


def _provenance(mention: Mention, file_name: str) -> Provenance:
    line, column, end_line, end_column = mention.place
    path = _module_path(mention.module) if mention.module else file_name
    return Provenance(mention.name, path, (line, column + 1), (end_line, end_column + 1))


def read_problems(split: Path, checkout: Path) -> dict[Path, list[Problem]]:
    """The theorems of one split, by their file in the checkout."""
    try:
        problems = msgspec.json.decode(split.read_bytes(), type=list[Problem])
    except (OSError, ValueError, RecursionError) as error:
        raise BadInput(f"{split} is not a split of a LeanDojo dataset: {error}") from error
    files: dict[Path, list[Problem]] = {}
    for problem in problems:
        relative = Path(problem.file_path)
        if relative.is_absolute() or ".." in relative.parts or not (checkout / relative).is_file():
            raise BadInput(f"{split} names {problem.file_path}, which is not a file in {checkout}")
        files.setdefault(checkout / relative, []).append(problem)
    return files


async def problem_targets(
    splits: Iterable[Path], checkout: Path, wanted: Sequence[str], report: Report
) -> list[Target]:
    """For each theorem, its file up to its statement and then `sorry`, so that it sees only what came before it."""
    targets = []
    for split in splits:
        for path, problems in read_problems(split, checkout).items():
            names = [p.full_name for p in problems if not wanted or any(is_called(p.full_name, n) for n in wanted)]
            if names:
                report(f"Finding {len(names)} of the dataset's theorems in {path}")
                targets += await _blanked(path, names, report)
    if not targets:
        raise BadInput(f"the dataset has no {'such ' if wanted else ''}theorem that is in {checkout}")
    return targets


async def _blanked(path: Path, names: Sequence[str], report: Report) -> list[Target]:
    text = Source.read(path).text
    found = await outline(await setup_file(path, report), text.decode(), report)
    if found.import_errors:
        raise BadInput(f"{path}: {found.import_errors[0]}")
    theorems = {command.theorem_name: command for command in found.commands}
    targets = []
    for name in names:
        if (command := theorems.get(name)) and command.proof:
            stated = text[: command.proof[0]].rstrip() + b" := by\n  sorry\n"
            targets.append(Target(path, (stated.count(b"\n"),), source=Source(stated + command.closing.encode())))
        else:
            report(f"Left out {name}: {path} has no theorem of that name")
    return targets
