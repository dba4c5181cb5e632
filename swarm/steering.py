"""Obeys what a watcher leaves in the run's inbox."""

from collections import deque

import anyio

from lean_project.document import BadStatement
from lemma_store import events
from swarm.coordinator import Coordinator
from swarm.local_lemmas import local_lemma
from swarm.run import Floor

POLL_SECONDS = 0.1
RAISE_FACTOR = 4
USER = "user"


async def obey(coordinator: Coordinator) -> None:
    """Runs until cancelled."""
    run = coordinator.board.run
    inbox = run.floor.inboxes[coordinator] = deque()
    if run.floor.is_paused:
        coordinator.pause(True)
    try:
        async with anyio.create_task_group() as tasks:
            while True:
                await anyio.sleep(POLL_SECONDS)
                for command in run.take_commands():
                    _deliver(command, run.floor, inbox)
                while inbox:
                    tasks.start_soon(_obey, coordinator, inbox.popleft())
    finally:
        del run.floor.inboxes[coordinator]


def _deliver(command: events.Command, floor: Floor, own: deque[events.Command]) -> None:
    """A pause is for every open file, and a command about a node is for the file that has it."""
    if isinstance(command, events.Pause | events.Unpause):
        floor.is_paused = isinstance(command, events.Pause)
        for inbox in floor.inboxes.values():
            inbox.append(command)
        return
    node = getattr(command, "node", None)
    next((inbox for each, inbox in floor.inboxes.items() if node in each.board.plan.nodes), own).append(command)


async def _obey(coordinator: Coordinator, command: events.Command) -> None:
    board = coordinator.board
    match command:
        case events.Stop():
            board.run.stop.set()
        case events.Pause() | events.Unpause():
            coordinator.pause(isinstance(command, events.Pause))
            board.emit(events.Paused(isinstance(command, events.Pause)))
        case events.Hint(text=text, node=number):
            board.emit(events.Said("team" if number is None else f"node-{number}", USER, text, number))
        case events.Raise() | events.Drop() | events.TryTactic() | events.AddLemma():
            await _obey_on_node(coordinator, command)
    coordinator.wake()


async def _obey_on_node(
    coordinator: Coordinator, command: events.Raise | events.Drop | events.TryTactic | events.AddLemma
) -> None:
    board = coordinator.board
    node = board.plan.nodes.get(command.node)
    if node is None or not node.is_open:
        board.emit(events.Notice(f"node {command.node} is no longer open"))
        return
    match command:
        case events.Raise():
            coordinator.favour(node, RAISE_FACTOR)
            board.emit(events.Notice(f"node {node.id} now gets more of the search"))
        case events.Drop():
            board.plan.drop(node)
        case events.TryTactic(tactic=tactic):
            await board.attempt(node, tactic, by=USER, step=USER, lemmas=board.lemmas_for(node), explain=True)
        case events.AddLemma(statement=statement):
            try:
                lemma = await board.propose(statement, near=node, name="helper", by=USER)
                coordinator.favour(lemma, RAISE_FACTOR)
                board.emit(events.Notice(f"the search now works on {lemma.name} too"))
            except BadStatement as error:
                if have := await local_lemma(board, node, "helper", statement):
                    await board.attempt(node, have, by=USER, step=USER)
                    board.emit(events.Notice("that cannot be stated before the declaration, so it is a `have`"))
                    return
                board.emit(events.Attempted(node.id, USER, USER, statement, "failed", 0, error=str(error)))
