"""A scripted agent, council, engineer and reviewer."""

import json
import re

from tests.founders import honest

WIDER = {"config.json": {"memory": {"topK": 12}}}


def agent(prompt):
    """It knows only what its prompt holds."""
    asked = re.search(r"What is (\w+'s [\w ]+)\?", prompt)
    told = re.findall(rf"{asked[1]} is (\w+)", prompt) if asked else []
    return f"ANSWER: {told[-1] if told else 'UNKNOWN'}"


class Actors:
    def __init__(self):
        self.edit, self.approves, self.agent = WIDER, True, agent

    def __call__(self, seen):
        if "You are the engineer" in seen.user:
            return json.dumps(self.edit)
        if "Review that edit" in seen.user:
            return json.dumps({"findings": "It overreaches.", "approve": self.approves})
        return honest(seen.user) if is_staff(seen) else self.agent(seen.user)


def is_staff(seen):
    return seen.system.startswith(("You sit on a council", "You work on an AI agent"))
