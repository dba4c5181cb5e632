"""The graph, the selected node, the agents and the channels."""

from collections.abc import Callable
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container

from lemma_store import events
from tui.feed import Feed
from tui.graph import Node
from tui.screens.base import RunScreen
from tui.screens.dialogs import Ask, Confirm
from tui.widgets.agents import Agents
from tui.widgets.channels import Channels
from tui.widgets.detail import Detail
from tui.widgets.graph_view import GraphView
from tui.words import one_line

DETAIL_DELAY_SECONDS = 0.03  # The cursor moves first, and a held key does not draw every node that it passes.


class ProvingScreen(RunScreen):
    AUTO_FOCUS = "#graph"
    STEERING: ClassVar[set[str]] = {*RunScreen.STEERING, "raise", "drop", "hint", "tactic", "lemma"}
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("r", "raise", "Raise", tooltip="Work on this node first"),
        Binding("d", "drop", "Drop", tooltip="Give up on this node"),
        Binding("h", "hint", "Hint", tooltip="Send the agents a hint"),
        Binding("t", "tactic", "Tactic", tooltip="Try a tactic of your own on this node"),
        Binding("l", "lemma", "Lemma", tooltip="Propose a lemma for this node"),
        Binding("slash", "find", "Find", tooltip="Find a node by its name, goal or proof"),
        Binding("n", "next_match", "Next match", tooltip="Go to the next node found", show=False),
        Binding("a", "everything", "All routes", tooltip="Show every route, or only the best", show=False),
        Binding("c", "channel", "Next channel", tooltip="Show one channel at a time", show=False),
        Binding("v", "panel", "Next panel", tooltip="On a narrow screen: node, agents or channels", show=False),
        Binding("y", "copy", "Copy", tooltip="Copy this node's proof, or else its goal", show=False),
        Binding("escape", "leave", "Back", tooltip="Go back to the list"),
    ]

    def __init__(self, feed: Feed, file: str | None = None) -> None:
        super().__init__(feed)
        self.graph = GraphView(file)
        self.detail, self.agents, self.channels = Detail(), Agents(), Channels()
        self.detail.add_class("-chosen")
        self._sought = self._rows = ""
        self._detail_due = False

    @property
    def file(self) -> str | None:
        return self.graph.view.file

    @property
    def node(self) -> Node | None:
        return self.graph.selected.node if self.graph.selected else None

    def body(self) -> ComposeResult:
        with Container(id="panels"):
            yield from (self.graph, self.detail, self.agents, self.channels)

    def draw(self) -> None:
        state = self.feed.state
        self._share_height()
        self.graph.show(state.graph, self.feed.now)
        self.detail.show(self.graph.selected)
        self.agents.show(state, self.feed.now, self.feed.over)
        self.channels.show(state.messages)

    def on_mount(self) -> None:
        self._name_graph()

    def on_resize(self) -> None:
        narrow = self.has_class("-narrow")
        for panel, following in ((self.detail, "agents"), (self.agents, "channels"), (self.channels, "node")):
            panel.border_subtitle = f"v {following}" if narrow else ""

    def on_graph_view_moved(self) -> None:
        def show() -> None:
            self._detail_due = False
            self.detail.show(self.graph.selected)

        if not self._detail_due:
            self._detail_due = True
            self.set_timer(DETAIL_DELAY_SECONDS, show)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return self.file is not None if action == "leave" else super().check_action(action, parameters)

    def action_leave(self) -> None:
        self.app.pop_screen()

    def action_raise(self) -> None:
        if node := self._open_node():
            self.send(events.Raise(node.id), f"Raised {one_line(node.claim, 60)}")

    def action_drop(self) -> None:
        def drop(yes: bool | None) -> None:
            if yes and node:
                self.send(events.Drop(node.id), f"Dropped {one_line(node.claim, 60)}")

        if node := self._open_node():
            self.app.push_screen(Confirm(f"Give up on {node.claim}?"), drop)

    def action_hint(self) -> None:
        if all(agent.started is None or agent.started.kind == "symbolic" for agent in self.feed.state.agents.values()):
            self.notify("No model agent is here yet to read a hint. A tactic (t) or lemma (l) needs none.")
        node = self.node
        about = node.id if node else None
        self._ask("Hint for the agents", node, "generalise the accumulator", lambda text: events.Hint(text, about))

    def action_tactic(self) -> None:
        if node := self._open_node():
            self._ask("Try a tactic", node, "induction xs <;> simp_all", lambda text: events.TryTactic(node.id, text))

    def action_lemma(self) -> None:
        if node := self._open_node():
            self._ask("Propose a lemma", node, "∀ n : Nat, 0 + n = n", lambda text: events.AddLemma(node.id, text))

    def action_find(self) -> None:
        def find(text: str | None) -> None:
            if text:
                self._sought = _searchable(text)
                self.action_next_match()

        self.app.push_screen(Ask("Find", "", "a name, or part of a goal or proof"), find)

    def action_next_match(self) -> None:
        if not self._sought:
            self.action_find()
            return
        matches = [
            node
            for node in self.graph.graph.nodes.values()
            if self.file in (None, node.added.file)
            and self._sought in _searchable(f"{node.added.name} {node.added.goal or node.added.statement} {node.proof}")
        ]
        if not matches:
            self.notify("No node matches.", severity="warning", timeout=2)
            return
        place = (matches.index(self.node) + 1) % len(matches) if self.node in matches else 0
        self.graph.reveal(matches[place])
        self.graph.border_subtitle = f"match {place + 1} of {len(matches)} · n next"

    def action_everything(self) -> None:
        self.graph.view.everything = not self.graph.view.everything
        self.graph.view.unfolded.clear()
        self.graph.rebuild()
        self._name_graph()

    def action_channel(self) -> None:
        self.channels.next_channel()

    def action_panel(self) -> None:
        panels = [self.detail, self.agents, self.channels]
        chosen = next(place for place, panel in enumerate(panels) if panel.has_class("-chosen"))
        panels[chosen].remove_class("-chosen")
        panels[(chosen + 1) % len(panels)].add_class("-chosen")

    def action_copy(self) -> None:
        if node := self.node:
            self.app.copy_to_clipboard(node.proof or node.added.goal)
            self.notify("Copied the proof." if node.proof else "Copied the goal.", timeout=2)

    def _share_height(self) -> None:
        """On a wide screen, the graph gets what the agents do not need."""
        below = max(min(len(self.feed.state.agents), self.size.height // 4), self.size.height // 8) + 2
        rows = "3fr 2fr" if self.has_class("-narrow") else f"1fr {below}"
        if rows != self._rows:
            self._rows = self.query_one("#panels").styles.grid_rows = rows

    def _name_graph(self) -> None:
        everything = self.graph.view.everything
        self.graph.border_title = "Graph: every route" if everything else "Graph: best routes"
        self.graph.border_subtitle = "a best routes" if everything else "a every route"

    def _open_node(self) -> Node | None:
        if self.node and self.node.status == "open":
            return self.node
        self.notify("Select an open node first.", severity="warning", timeout=2)
        return None

    def _ask(self, question: str, node: Node | None, example: str, command: Callable[[str], events.Command]) -> None:
        def send(text: str | None) -> None:
            if text:
                self.send(command(text), "Sent. The answer will be in the channels.")

        self.app.push_screen(Ask(question, f"⊢ {node.claim}" if node else "", example), send)


def _searchable(text: str) -> str:
    return " ".join(text.casefold().split())
