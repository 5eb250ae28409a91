"""Memory, named patterns and the learned policy."""

import random
from types import SimpleNamespace

import pytest

from tertulia.engine.home import Home
from tertulia.engine.learning.outcomes import Outcome, every_outcome
from tertulia.engine.learning.patterns import clusters
from tertulia.engine.learning.policy import fit
from tertulia.errors import InputError
from tertulia.evaluation import measuring
from tertulia.room.learning import STEPS, Nudge

QUESTION = "Should I rent or buy?"


@pytest.fixture
async def home(model):
    async with Home() as home:
        home.models.add(model)
        yield home


@pytest.fixture
def visit(home, model, cast_file):
    async def visit(name, *messages, **settings):
        room = await home.enter(None, cast_file, author=name, model=model.spec, seed=1, **settings)
        for message in messages:
            model.requests.clear()
            turn = await room.send(message, name)
        return room, turn

    return visit


def sent(model):
    return " ".join(request.system + request.user for request in model.requests)


def longest(turn):
    return max(slot.ceiling for slot in turn.staging.slots)


async def test_a_fact_follows_its_owner_alone_and_can_be_erased(home, model, visit):
    first, _ = await visit("Ola", "Remember that I keep alpacas.")
    asked = "Should I keep more of them?"
    await visit("Ola", "Should I hire a baker?")
    assert "alpacas" not in sent(model)
    room, _ = await visit("Ola", asked)
    assert "alpacas" in sent(model)
    await visit("Tom", asked)
    assert "alpacas" not in sent(model)
    await room.send("What do you all know about what Ola likes to keep?", "Tom")
    assert "alpacas" not in sent(model)

    await home.erase(first.name)
    await visit("Ola", asked)
    assert "alpacas" not in sent(model)
    assert not any(b"alpacas" in f.read_bytes() for f in home.path.rglob("*") if f.is_file())


async def test_a_fact_stays_while_any_message_still_asks_for_it(home, visit):
    rooms = [(await visit("Ola", "Remember that I keep alpacas."))[0] for _ in range(2)]
    await home.erase(rooms[0].name)
    assert (await home.lessons.memories.of("Ola")).facts == ("I keep alpacas.",)
    await rooms[1].edit("Remember that I keep bees.", "Ola")
    assert (await home.lessons.memories.of("Ola")).facts == ("I keep bees.",)
    await rooms[1].undo("Ola")
    assert (await home.lessons.memories.of("Ola")).facts == ()


async def test_a_preference_goes_with_the_room_that_taught_it(home, visit):
    room, _ = await visit("Ola", "From now on, shorter.")
    assert (await home.lessons.memories.of("Ola")).preferences.length == -1
    await home.erase(room.name)
    assert (await home.lessons.memories.of("Ola")).preferences.length == 0


async def test_asking_in_two_rooms_makes_a_preference(visit):
    usual = longest(
        (await visit("Ola", QUESTION, "Shorter, please.", "Shorter!"))[0].state.turns[0]
    )
    assert longest((await visit("Ola", QUESTION))[1]) == usual
    await visit("Ola", QUESTION, "Shorter, please.")
    _, turn = await visit("Ola", QUESTION)
    assert longest(turn) < usual
    assert "remembered" in turn.staging.why
    assert longest((await visit("Tom", QUESTION))[1]) == usual


def test_memory_is_seen_edited_and_erased_by_command(tertulia):
    tertulia("memory", "--add", "I rent.", "--add", "I row.", "--length", "short")
    tertulia("memory", "--forget", 1)
    memory = tertulia("memory", "--json").json
    assert (memory["facts"], memory["preferences"]["length"]) == (["I row."], "short")
    assert tertulia("memory", "--forget", 7).status != 0
    tertulia("memory", "--erase")
    assert tertulia("memory", "--json").json["facts"] == []


async def test_a_cluster_does_nothing_until_it_is_named(home, visit):
    for dish in ("soup", "bread", "curry"):
        room, before = await visit("Ola", f"Which wine pairing suits {dish}?")
    await room.rate(room.people.human("Ola")[0], before.replies[0].seq, "down")
    shown = repr(await measuring.trends(home))
    (cluster,) = clusters(await every_outcome(home.store), ())
    assert cluster.key in shown
    assert "suits curry" in shown
    await home.lessons.name_pattern(cluster.key, "Wine", Nudge(length=1))
    _, after = await visit("Ola", "Which wine pairing suits curry?")
    assert longest(after) > longest(before)


def trials(seed, chance, rooms=200):
    rng = random.Random(seed)
    for room in [*range(rooms)] * 5:
        nudge, mode = Nudge(*rng.choices(STEPS, k=3)), rng.choice(["learn", "decide"])
        turn = SimpleNamespace(staging=SimpleNamespace(mode=mode, explored=nudge))
        yield Outcome(str(room), 0, turn, float(rng.random() < chance(mode, nudge)), False)


def longer_lessons(mode, nudge):
    return 0.5 + 0.4 * nudge.length * (1 if mode == "learn" else -1)


def test_a_policy_finds_a_planted_taste_and_claims_nothing_from_noise():
    policy = fit(list(trials(0, longer_lessons)), 1)
    assert (policy.nudges["learn"].length, policy.nudges["decide"].length) == (1, -1)
    assert policy.gain.sign == 1
    assert sum(fit(list(trials(s, lambda *_: 0.5, 40)), 1).gain.sign > 0 for s in range(20)) <= 2


async def test_a_policy_needs_data_and_approval_and_can_be_rolled_back(home, visit, monkeypatch):
    with pytest.raises(InputError, match="too little data"):
        await home.lessons.fit()

    async def liked_long(_):
        for each in (found := list(trials(0, lambda _, nudge: 0.5 + 0.4 * nudge.length))):
            each.turn.staging.mode = "other"
        return found

    monkeypatch.setattr("tertulia.engine.learning.lessons.every_outcome", liked_long)
    policy = await home.lessons.fit()
    with pytest.raises(InputError, match="approved"):
        await visit("Ola", QUESTION, producer="learned")
    await home.lessons.approve(policy.version)
    room, learned = await visit("Ola", QUESTION, producer="learned")
    assert longest(learned) > longest((await visit("Ola", QUESTION))[1])
    assert await home.lessons.roll_back() is None
    assert "learned policy" not in (await room.send(QUESTION, "Ola")).staging.why


@pytest.mark.parametrize(
    ("message", "facts"),
    [
        ("Remember I'm vegan.", ("I'm vegan.",)),
        ("Remember that I keep bees. What should I plant?", ("I keep bees.",)),
        ("Remember we have dinner at six, Bob.", ()),
        ("Remember that film we saw?", ()),
        ("I always overthink this. Keep it short.", ()),
    ],
)
async def test_only_what_was_asked_for_is_remembered(home, visit, message, facts):
    await visit("Ola", message)
    memory = await home.lessons.memories.of("Ola")
    assert (memory.facts, memory.preferences) == (facts, Nudge())
