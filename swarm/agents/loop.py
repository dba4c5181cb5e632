"""The loop of a model that calls tools. It ends when the work does, or when it is cancelled or out of budget."""

from swarm.agents.assignment import Assignment
from swarm.agents.conversation import Conversation
from swarm.agents.prompts import PROMPTS
from swarm.models.client import Model
from swarm.models.errors import ContextFull

FEWEST_REPLIES = 3  # before a summary, or a long briefing would have us pay for little but summaries


async def run_loop(model: Model, work: Assignment) -> None:
    summary = ""
    while True:
        conversation = Conversation(model, work.caller, work.instructions, work.tools.schemas)
        notes = "\n\n" + PROMPTS.summary.format(summary=summary) if summary else ""
        conversation.say(await work.briefing() + notes)
        try:
            while conversation.replies < FEWEST_REPLIES or not conversation.full:
                if not await _turn(conversation, work):
                    return
            conversation.say(PROMPTS.summarise)
            summary = (await conversation.reply()).text or summary
        except ContextFull as error:
            model.narrow(error, work.caller.last_tokens if conversation.replies else None)


async def _turn(conversation: Conversation, work: Assignment) -> bool:
    reply = await conversation.reply()
    for call in reply.calls:
        conversation.answer(call, (await work.tools.call(call.name, call.arguments)).text)
    if reply.truncated:
        conversation.say(PROMPTS.truncated)
    elif not reply.calls:
        follow_up = await work.after_answer(reply.text)
        if follow_up is None:
            return False
        conversation.say(follow_up)
    return True
