"""The tools for dividing the work."""

from typing import Annotated, Literal

from lean_project.reading import Part
from lemma_store import events
from swarm.agents import briefing
from swarm.agents.channels import MESSAGE_CHARACTERS
from swarm.agents.desk import Desk
from swarm.agents.showing import headline, label
from swarm.plan import Node
from swarm.tools.proving import Goal, check
from swarm.tools.submission import Submission
from swarm.tools.toolbox import Refusal, about

SUGGESTED = 3
LINKS = ("apply {first} <;> assumption", "simp_all [{all}]; done", "grind [{all}]")


async def goals(desk: Desk, goal: Annotated[int | None, about("Show this goal in full, with its file.")] = None) -> str:
    """The plan: what is open, who holds it, and what is worth taking next."""
    team = desk.team
    if goal is not None:
        desk.focus = team.node(goal)
        return briefing.details(desk, desk.focus)
    plans = [f"{frontier.board.plan.file}\n{briefing.outline(desk, frontier)}" for frontier in team.frontiers]
    if team.is_done:
        return briefing.joined(*plans, "Nothing is left to prove.")
    vacancies = list(dict.fromkeys([*(node for node in desk.held if node.is_open), *team.vacancies()]))[:SUGGESTED]
    if not vacancies:
        return briefing.joined(*plans, "Every open goal is held.")
    if desk.focus is None:  # a newcomer would only have to ask for this next
        desk.work_on(vacancies[0])
        return briefing.joined(*plans, f"You now hold {label(vacancies[0])}.", briefing.details(desk, vacancies[0]))
    return briefing.joined(*plans, f"Worth taking next: {', '.join(map(label, vacancies))}.")


async def plan(
    desk: Desk,
    action: Literal["add", "claim", "release", "split", "link", "drop"],
    goal: Goal = None,
    text: Annotated[str, about("add: a statement. split: tactics. release: a note for the next owner.")] = "",
    name: Annotated[str, about("add: the lemma's name.", max_length=100)] = "",
    lemmas: Annotated[tuple[str, ...], about("link: the lemmas' names.", max_length=20)] = (),
) -> str:
    """Change the plan. add: a lemma for anyone to prove. claim, release: a goal. split: a goal, by tactics that leave
    cases. link: have Lean derive a goal from lemmas. drop: a lemma of yours that is not needed."""
    node = desk.near(goal) if action == "add" else desk.goal(goal)
    if action in ("add", "split") and not text:
        raise Refusal(f"`{action}` needs `text`.")
    match action:
        case "add":
            return await _add(desk, node, name or "helper", text)
        case "claim":
            return _claim(desk, node)
        case "release":
            progress = "; ".join(f"{status}: {subgoal}" for subgoal, status in desk.progress.items())
            if note := " ".join(filter(None, [text, progress])):
                _post(desk, note[:MESSAGE_CHARACTERS], node)
            desk.release([node])
            desk.passed.add(node)
            return f"You released {label(node)}."
        case "split":
            return await check(desk, text, node.id)
        case "link":
            return await _link(desk, node, lemmas)
        case "drop":
            frontier = desk.team.frontier(node)
            if frontier.proposed.get(node) != desk.name or set(desk.team.holders(node)) - {desk.name}:
                raise Refusal("You can drop only a lemma that you proposed and that nobody else holds.")
            frontier.board.plan.drop(node)
            desk.told.add(node.id)
            return f"{label(node)} {briefing.state(frontier, node)}."


async def _add(desk: Desk, near: Node, name: str, statement: str) -> str:
    submission = Submission(desk, near)
    if lemma := await submission.state(name, statement):
        await submission.search(desk.team.policy.check_seconds)
        desk.release([lemma])
    return submission.report()


def _claim(desk: Desk, node: Node) -> str:
    frontier, others = desk.team.frontier(node), [name for name in desk.team.holders(node) if name != desk.name]
    if len(others) >= max(1, frontier.room(node)):
        free = "; ".join(map(headline, desk.team.vacancies()[:SUGGESTED])) or "none"
        raise Refusal(f"{label(node)} is held by {', '.join(others)}. Free goals: {free}.")
    desk.work_on(node)
    return briefing.details(desk, node)


async def _link(desk: Desk, node: Node, names: tuple[str, ...]) -> str:
    submission = Submission(desk, node)
    cited = [desk.lemma(name, node) for name in names]
    if not names or None in cited:
        raise Refusal("`link` needs `lemmas`: the names of lemmas on the plan.")
    if not set(cited).isdisjoint([node, *submission.board.plan.above(node)]):
        raise Refusal(f"That would be a cycle: one of those lemmas rests on {label(node)}.")
    for template in LINKS:
        script = template.format(first=names[0], all=", ".join(names))
        attempt = Submission(desk, node)
        await attempt.prove(node, Part(kind="script", script=script, mentions=frozenset(names)))
        if node not in attempt.errors:
            attempt.settle_claims()
            return attempt.report()
    return f"Lean could not derive {label(node)} from those. Write the step yourself, with `check`."


async def say(
    desk: Desk,
    text: Annotated[str, about("The message.", min_length=1, max_length=MESSAGE_CHARACTERS)],
    to: Annotated[str | int, about("`team`, a goal's number, or an agent's name.")] = "team",
) -> str:
    """Send a message. What is said on a goal also reaches whoever takes it later."""
    team, channel = desk.team, str(to).removeprefix("#")
    node = team.node(int(channel)) if channel.isdecimal() else None
    if node is None and channel != "team" and channel not in team.desks:
        raise Refusal(f"There is no such channel. Use `team`, a goal's number, or one of: {', '.join(team.desks)}.")
    team.channels.count_message(desk.name)
    if node or channel == "team":
        _post(desk, text, node)
    else:
        team.channels.tell([channel], f"{desk.name} to you: {text}")
        team.run.record(events.Said(channel, desk.name, text))
    return "Sent."


def _post(desk: Desk, text: str, node: Node | None) -> None:
    number = node.id if node else None
    desk.team.channels.post(desk.name, text, number)
    desk.team.run.record(events.Said(f"node-{number}" if node else "team", desk.name, text, number))
    if node:
        desk.mailbox.following.add(node.id)
