import itertools

import pytest

from tertulia.formats.meeting import convening as meetings
from tests.scripted import edits

TOPIC = "How should the library cut its overdue returns?"
THINGS = [
    "kiosk",
    "courier",
    "lottery",
    "podcast",
    "mural",
    "voucher",
    "beacon",
    "locker",
    "survey",
    "concert",
]
DOINGS = [
    "paint",
    "borrow",
    "auction",
    "whistle",
    "harvest",
    "juggle",
    "archive",
    "polish",
    "launch",
    "sketch",
]


def idea(number):
    """Each shares next to nothing with any other."""
    made_up = [
        "".join(
            "bdfgklmnprstvz"[(number * step + i * i) % 14] + "aeiou"[(number // 14**i + step) % 5]
            for i in range(3)
        )
        for step in (1, 3, 5, 9)
    ]
    thing, doing = THINGS[number % 10], DOINGS[number // 10 % 10]
    return f"Proposal: {doing.title()} {number + 2} {thing}s with {' '.join(made_up)}."


class Bench:
    """Scripts the experts and the moderator apart. After its script, each repeats its default."""

    def __init__(self, room, model):
        self.room, self.model = room, model
        self.expert_calls, self.check_ins, self.drafts, self.reports = [], [], [], []
        self.document = "# The verdict"
        self.script()
        model.respond = self._respond

    def script(self, *turns, then="PASS", rulings=(), otherwise=None):
        self._turns = itertools.chain(
            turns, itertools.repeat(then) if isinstance(then, str) else then
        )
        self._rulings = itertools.chain(rulings, itertools.repeat(otherwise or edits()))

    def _respond(self, request):
        if request.purpose == "draft":
            self.drafts.append(request)
            return "My own answer."
        if request.purpose == "report":
            self.reports.append(request)
            return self.document
        (self.expert_calls if request.opening else self.check_ins).append(request)
        answer = next(self._turns if request.opening else self._rulings)
        return answer(request) if callable(answer) else answer

    async def meet(self, turns=40, topic=TOPIC):
        await meetings.convene(self.room, topic, turns)
        return await self.sit()

    async def sit(self):
        await meetings.sit(self.room)
        return meetings.report(self.room)

    @property
    def meeting(self):
        return self.room.state.meeting

    @property
    def moves(self):
        return [each.refusal or each.move for each in self.meeting.contributions]

    def said_by(self, name):
        return [line.text for line in self.room.state.lines if line.name == name]


@pytest.fixture
def bench(room, model):
    return Bench(room, model)


@pytest.fixture
def ideas():
    return map(idea, itertools.count())
