"""What a run's journal says was done. Goals go by their text, as ids change each time that a file is opened."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from lean_project.source import file_digest
from lemma_store import events
from swarm.results import FileResult
from swarm.tactic import Tactic


@dataclass(frozen=True)
class PastLemma:
    name: str
    signature: str
    goal: str
    hole: str  # the name of the declaration that it was stated before
    by: str


@dataclass(frozen=True)
class PastRoute:
    tactic: Tactic
    lemmas: tuple[PastLemma, ...]
    by: str = field(compare=False)
    step: str = field(compare=False)
    cost: float = field(compare=False)


@dataclass
class PastGoal:
    proofs: dict[PastRoute, str | None] = field(default_factory=dict)  # each with where the library had it from
    routes: dict[PastRoute, None] = field(default_factory=dict)  # the live ones
    refuted: events.Refuted | None = None
    # Steps and their tactics, by the digest of the text that they failed in.
    failures: dict[str, set[tuple[str, str]]] = field(default_factory=lambda: defaultdict(set))


@dataclass
class PastFile:
    goals: dict[str, PastGoal] = field(default_factory=lambda: defaultdict(PastGoal))
    definitions: list[events.Defined] = field(default_factory=list)
    settled_lemmas: dict[PastLemma, None] = field(default_factory=dict)
    holes: dict[str, None] = field(default_factory=dict)  # by name
    first_digest: str = ""
    judged: events.FileJudged | None = None
    is_due: bool = True
    is_announced: bool = False

    def result(self) -> FileResult | None:
        """How the last work on it ended, if the files are still as that left them."""
        if self.judged and all(file_digest(Path(path)) == digest for path, digest in self.judged.digests.items()):
            return msgspec.json.decode(self.judged.result, type=FileResult)
        return None


class Past:
    def __init__(self, recorded: Iterable[events.Event]) -> None:
        self.files: dict[str, PastFile] = defaultdict(PastFile)
        self.spent: list[events.Spent] = []
        self.last_id = 0
        self._digests: dict[str, str] = {}
        self._hole_names: dict[tuple[str, int], str] = {}
        self._nodes: dict[int, events.NodeAdded] = {}
        self._lemmas: dict[int, PastLemma] = {}
        self._routes: dict[int, tuple[PastGoal, PastRoute]] = {}
        for event in recorded:
            self.read(event)

    def read(self, event: events.Event) -> None:
        self._read_run(event)
        self._read_plan(event)

    def _read_run(self, event: events.Event) -> None:
        match event:
            case events.Spent():
                self.spent.append(event)
            case events.FileOpened(path=path):
                self._digests[path] = event.digest
                self.files[path].first_digest = self.files[path].first_digest or event.digest
            case events.FileJudged(path=path):
                file = self.files[path]
                file.judged, file.is_announced = event, False
                file.is_due = event.is_cut_short and _has_open_goals(event)
            case events.FileFinished(path=path):
                self.files[path].is_announced = True
            case events.RunFinished(status="finished"):
                # Every file has had its time, so going on can only mean giving more to what is open.
                for file in self.files.values():
                    file.is_due = file.judged is None or _has_open_goals(file.judged)

    def _read_plan(self, event: events.Event) -> None:
        match event:
            case events.NodeAdded():
                self._add_node(event)
            case events.Defined():
                self.files[event.file].definitions.append(event)
            case events.RouteAdded():
                parts = tuple(part if isinstance(part, str) else tuple(part) for part in event.parts)
                lemmas = tuple(self._lemmas[number] for number in event.lemmas)
                route = PastRoute(Tactic(parts or (event.tactic,)), lemmas, event.by, event.step, event.cost)
                self._routes[event.route] = (self._goal(event.parent), route)
                self._goal(event.parent).routes[route] = None
                self.last_id = max(self.last_id, event.route)
            case events.RouteKilled():
                goal, route = self._routes[event.route]
                goal.routes.pop(route, None)
                goal.proofs.pop(route, None)
            case events.Attempted(outcome="failed", step=step) if step and event.node in self._nodes:
                self._goal(event.node).failures[self._digests[self._nodes[event.node].file]].add((step, event.tactic))
            case events.Proved(route=int(number)):
                goal, route = self._routes[number]
                goal.proofs[route] = event.origin
                self._settle(event.node)
            case events.Refuted():
                self._goal(event.node).refuted = event
                self._settle(event.node)

    def _add_node(self, node: events.NodeAdded) -> None:
        self._nodes[node.node] = node
        self.last_id = max(self.last_id, node.node)
        if node.kind == "hole":
            self._hole_names[node.file, node.line] = node.name
            self.files[node.file].holes[node.name] = None
        elif node.kind == "lemma":
            hole = self._hole_names.get((node.file, node.line), "")
            self._lemmas[node.node] = PastLemma(node.name, node.signature, node.goal, hole, node.by)

    def _goal(self, number: int) -> PastGoal:
        node = self._nodes[number]
        return self.files[node.file].goals[node.goal]

    def _settle(self, number: int) -> None:
        if lemma := self._lemmas.get(number):
            self.files[self._nodes[number].file].settled_lemmas[lemma] = None


def _has_open_goals(judged: events.FileJudged) -> bool:
    return any(goal.status == "open" for goal in msgspec.json.decode(judged.result, type=FileResult).goals)
