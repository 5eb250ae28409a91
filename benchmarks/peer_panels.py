"""One panel of five, in each tool. `benchmarks.peers` runs this in that tool's own environment.

Each builder gives a function that takes a person's message, and yields "word" and "reply".
"""

import asyncio
import json
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

CARDS = {
    "Ana": "Investor: capital, risk and moats.",
    "Bo": "Engineer: systems and what breaks.",
    "Cy": "Seller: customers and pricing.",
    "Dee": "Lawyer: contracts and liability.",
    "Eli": "Designer: what people will use.",
}
REPLIES_A_MESSAGE = 2
SIDE_CALLS = {}
SELECT = f"Read the talk, then select the next role from {[*CARDS]}. Only return the role."


async def autogen(model):
    from autogen_agentchat.agents import AssistantAgent
    from autogen_agentchat.teams import SelectorGroupChat
    from autogen_ext.models.openai import OpenAIChatCompletionClient

    able = dict.fromkeys(("vision", "function_calling", "json_output", "structured_output"), False)
    client = OpenAIChatCompletionClient(model=model, model_info=able | {"family": "unknown"})
    agents = [
        AssistantAgent(
            name, client, description=card, system_message=card, model_client_stream=True
        )
        for name, card in CARDS.items()
    ]
    team = SelectorGroupChat(agents, client, max_turns=REPLIES_A_MESSAGE)

    async def ask(text):
        async for event in team.run_stream(task=text):
            if getattr(event, "source", None) in CARDS:
                yield ("reply" if event.type == "TextMessage" else "word"), event.content

    return ask


async def framework(model):
    from agent_framework import Agent
    from agent_framework_openai import OpenAIChatCompletionClient
    from agent_framework_orchestrations import GroupChatBuilder

    def is_over(talk):
        return len(talk) > REPLIES_A_MESSAGE and all(
            each.role == "assistant" for each in talk[-REPLIES_A_MESSAGE:]
        )

    client = OpenAIChatCompletionClient(model=model)
    agents = [Agent(client, card, name=name, description=card) for name, card in CARDS.items()]
    workflow = GroupChatBuilder(
        participants=agents,
        orchestrator_agent=Agent(client, "Choose who speaks.", name="Host"),
        termination_condition=is_over,
        intermediate_output_from=agents,
    ).build()

    async def ask(text):
        said = {}
        async for event in workflow.run(text, stream=True):
            if event.executor_id in CARDS and event.type in ("output", "intermediate"):
                said[event.executor_id] = said.get(event.executor_id, "") + event.data.text
                yield "word", event.data.text
        for reply in said.values():
            yield "reply", reply

    return ask


async def bare(model):
    from openai import AsyncOpenAI

    create, talk = AsyncOpenAI().chat.completions.create, []

    def prompt(task):
        return [{"role": "user", "content": "\n".join([*talk, task])}]

    async def ask(text):
        talk.append(f"User: {text}")
        for _ in range(REPLIES_A_MESSAGE):
            name = (await create(model=model, messages=prompt(SELECT))).choices[0].message.content
            reply = ""
            async for chunk in await create(model=model, messages=prompt(CARDS[name]), stream=True):
                reply += (piece := chunk.choices[0].delta.content or "")
                yield "word", piece
            talk.append(f"{name}: {reply}")
            yield "reply", reply

    return ask


async def tertulia(model, producer):
    from tertulia import Tertulia

    cast = Path(SCRATCH.name) / "cast.toml"
    cast.write_text("".join(f'[[persona]]\nname = "{n}"\ncard = "{c}"\n' for n, c in CARDS.items()))
    home = Tertulia(SCRATCH.name)
    room = await home.room(cast=cast, model=f"openai:{model}", producer=producer, seed=1)

    async def ask(text):
        async for event in room.stream(text):
            if event.kind in ("draft", "reply"):
                yield ("word" if event.kind == "draft" else "reply"), event.text
        SIDE_CALLS.update(room.state.spending.overhead)

    return ask


def cpu_seconds():
    """With that of any child, such as the encoder's."""
    if "psutil" not in sys.modules:
        return time.process_time()
    children = sys.modules["psutil"].Process().children(recursive=True)
    return time.process_time() + sum(sum(each.cpu_times()[:2]) for each in children)


async def main(tool, model, messages):
    peers = {"autogen": autogen, "framework": framework, "bare": bare}
    ask = await (peers[tool](model) if tool in peers else tertulia(model, tool))
    waits, replies, began = [], [], 0.0
    for number, text in enumerate(json.loads(messages)):
        # The first message pays for imports and connections.
        if number == 1:
            began, earlier = cpu_seconds(), len(replies)
        asked, first = time.perf_counter(), None
        async for kind, said in ask(text):
            first = first or (said and time.perf_counter())
            replies += [len(said)] * (kind == "reply")
        waits += [first - asked] if first else []
    cpu = (cpu_seconds() - began) / (len(replies) - earlier)
    figures = {"replies": len(replies), "length": sum(replies) / len(replies), "cpu": cpu}
    print(json.dumps(figures | {"side_calls": SIDE_CALLS, "first_word": median(waits[1:])}))


if __name__ == "__main__":
    SCRATCH = tempfile.TemporaryDirectory()
    asyncio.run(main(*sys.argv[1:]))
