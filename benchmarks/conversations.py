"""Twenty messages of mixed intent, in four conversations: (cast, messages)."""

from benchmarks.runs import answer, room_name, smaller_cast

PERSONAS = 3
CONVERSATIONS = [
    (
        "founders",
        [
            "Should I raise money or bootstrap?",
            "It's scheduling software for dental clinics. Twelve clinics pay us $200 a month.",
            "A competitor just raised four million. Does that change anything?",
            "Explain how dilution works over two funding rounds.",
            "ok be honest, which of you would last a week as my intern",
        ],
    ),
    (
        "design-review",
        [
            "We want to split our Django monolith into eight microservices. We are four engineers.",
            "The real pain is that deploys take forty minutes and often fail.",
            "Poke holes in this: we keep session tokens in localStorage, and they never expire.",
            "What is the difference between a message queue and an event log?",
            "What else could we try before any rewrite?",
        ],
    ),
    (
        "writers-room",
        [
            "My novel is about a lighthouse keeper who gets letters from her future self. "
            "The middle third drags, and my two test readers both stopped at chapter nine.",
            "Should the letters turn out to be forged?",
            "Give me some ideas for who could be forging them.",
            "I've been on this book for six years and tonight I just feel like a fraud.",
            "Thanks. What one thing do I do tomorrow morning?",
        ],
    ),
    (
        "founders",
        [
            "We have 400 free users and nobody pays. What do I do?",
            "I'm tempted to drop the free plan altogether, but it's how people find us.",
            "My cofounder thinks that charging now will kill us, and we argued about it all week.",
            "How do I work out what a customer is worth?",
            "Right, I'll email the ten heaviest users today. Anyone disagree?",
        ],
    ),
]


async def play(home, options, producer, **settings):
    """Each turn, with its room."""
    for number, (cast, messages) in enumerate(CONVERSATIONS):
        room = await home.enter(
            room_name(options, producer, number),
            smaller_cast(cast, PERSONAS, options.results),
            model=options.model,
            producer=producer,
            seed=number,
            **settings,
        )
        for at, message in enumerate(messages):
            yield room, await answer(room, at, message)
