"""The loop of a prover that calls no tools, and answers with a block of Lean."""

from lean_project import reading
from lean_project.server import Lost, Refused
from swarm.agents import briefing
from swarm.agents.conversation import Conversation
from swarm.agents.member import Member, code_block
from swarm.agents.prompts import PROMPTS
from swarm.models.errors import ContextFull
from swarm.plan import Node


async def run_whole_proofs(member: Member) -> None:
    """A few repairs, then a fresh sample: such models are trained on short exchanges."""
    desk = member.desk
    while True:
        node = await member.next_goal()
        conversation = Conversation(member.model, member.caller, "")
        desk.news()  # the question has the lemmas and notes
        conversation.say(await _question(member, node))
        for _ in range(1 + desk.team.policy.repairs):
            try:
                reply = await conversation.reply()
            except ContextFull as error:
                if conversation.replies == 0:
                    member.model.narrow(error, None)
                break
            code = code_block(reply.text)
            verdict = (await desk.call("check", {"code": code, "goal": node.id})).text if code else PROMPTS.no_code
            if not desk.team.frontier(node).is_loose(node) or desk.team.frontier(node).parts(node) or conversation.full:
                break
            conversation.say(PROMPTS.whole_proof_retry.format(verdict=verdict))


async def _question(member: Member, node: Node) -> str:
    frontier, command = member.desk.team.frontier(node), node.hole.command
    document = frontier.board.document
    if node.kind == "hole" and node.hole.gap.form in ("proof", "value"):
        code = briefing.source(frontier, command.stop, member.source_characters)
    else:
        try:
            signature = node.helper.signature if node.helper else await reading.signature(document, node.goal)
        except (Lost, Refused):
            signature = f"-- with this goal:\n{node.goal.text}"
        before = briefing.source(frontier, command.after, member.source_characters)
        code = briefing.joined(
            before, f"theorem {node.name if node.helper else f'goal_{node.id}'} {signature} := by\n  sorry"
        )
    notes = briefing.joined(briefing.lemmas(frontier, node), briefing.notes(member.desk, node))
    return PROMPTS.whole_proof.format(code=code, notes=f"\n{notes}\n" if notes else "")
