import pytest

from tertulia.formats.council import convening as councils
from tests.founders import honest, role_of, round_of

QUESTION = "How do we get through the winter?"


class CouncilRoom:
    def __init__(self, home, room, model):
        self.home, self.room, self.model = home, room, model
        # Round, or (round, role) -> an answer, or a function from the prompt to one.
        self.answers = {}
        model.respond = self.respond

    def respond(self, request):
        prompt, wanted = request.user, round_of(request.user)
        if wanted == "check":
            return honest(prompt)
        answer = self.answers.get((wanted, role_of(prompt)), self.answers.get(wanted, honest))
        return answer(prompt) if callable(answer) else answer

    async def ask(self, question=QUESTION, **terms):
        await councils.convene(self.room, councils.Terms(question, **terms), self.home.models)
        return await self.finish()

    async def finish(self):
        await councils.resume(self.room, councils.council_of(self.room))
        await councils.sit(self.room)
        return councils.report(self.room, councils.council_of(self.room))

    def prompts(self, wanted):
        return [r.system + r.user for r in self.model.requests if round_of(r.user) == wanted]


@pytest.fixture
def council_room(home, room, model):
    return CouncilRoom(home, room, model)
