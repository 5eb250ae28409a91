"""Long transcripts, and encoders that need no download."""

import random

import numpy as np

from tertulia.errors import TertuliaError
from tertulia.room.view import Line

SUBJECTS = ("logo", "newsletter", "window display", "playlist", "loyalty card", "menu board")
ASKS = ("What about the {}?", "I like the {} in green.", "Give me 3 ideas for the {}.")
SENSES = (("car", "vehicle"), ("cash", "savings"))


def transcript(said, turns=200, replies=None):
    """`said` and `replies` give the text of some turns. The rest is chatter."""
    chance, lines = random.Random(1), []
    for turn in range(1, turns + 1):
        subject = chance.choice(SUBJECTS)
        text = said.get(turn, chance.choice(ASKS).format(subject))
        reply = (replies or {}).get(turn, f"Try the {subject} for {turn % 7 + 2} weeks first.")
        lines.append(Line(2 * turn, "sam", "Sam", "human", text))
        lines.append(Line(2 * turn + 1, "ada", "Ada", "persona", reply))
    return lines


def texts(lines):
    return [line.text for line in lines]


def quiet(progress):
    pass


async def offline(repo, progress):
    raise TertuliaError("No network.")


class Thesaurus:
    """Texts are near if they have words of one sense, and otherwise unrelated."""

    def __init__(self):
        self.embedded, self.loaded = [], []

    async def load(self, repo, progress):
        self.loaded.append(repo)
        return self

    def embed(self, text):
        self.embedded.append(text)
        classifiers = [any(word in text.split() for word in sense) for sense in SENSES]
        return np.array(classifiers, np.float32)
