"""The shapes that a turn can take, and the choice of one. L, M and S are long, medium and short."""

from random import Random

from tertulia.producer.levers import Levers
from tertulia.room.staging import Role
from tertulia.text.length import sentences_in

# The most bubbles in a row, unless everyone was asked.
MOST_VOICES = 4
_LONG_FROM = 5
_MEDIUM_FROM = 3
_VOICES_JITTER = 0.45
# Speakers in a turn -> shape -> weight. No shape has two long bubbles.
SHAPES: dict[int, dict[str, int]] = {
    1: {"L": 1},
    2: {"LS": 4, "MM": 4, "SL": 2},
    3: {"LSS": 6, "MMS": 6, "SLS": 3, "SSL": 2, "SSS": 2},
    4: {"LSSS": 4, "MMSS": 4, "SLSS": 2},
}

# Cast size -> speakers in a turn -> weight. Benching costs voice, so a solo is the rarest.
_SPEAKERS: dict[int, dict[int, int]] = {
    1: {1: 1},
    2: {2: 1},
    3: {2: 12, 3: 6, 1: 2},
    4: {2: 13, 4: 5, 1: 2},
}
_SPEAKERS_OF_A_LARGE_CAST = {3: 1}


def compose(levers: Levers, seats: int, previous: str | None, rng: Random) -> str:
    most = min(seats, MOST_VOICES)
    voices = round((levers.voices or 1) + rng.uniform(-_VOICES_JITTER, _VOICES_JITTER))
    lead = lead_size(levers)
    if levers.contest and seats > 1:
        # In a small cast the third sits out, so that the two cases stand alone.
        shapes = ["MMS", "MM"] if voices > 2 and seats > 3 else ["MM", "MMS"]
    elif voices < 2:
        shapes = [lead]
    else:
        voices = min(voices, most)
        usual = lead.ljust(voices, "S")
        shapes = [usual, "SL".ljust(voices, "S")] if lead == "L" else [usual]
        shapes += [usual + "S", usual[:-1]] if voices < 3 else [usual[:-1]]
    fitting = [shape for shape in shapes if 0 < len(shape) <= most] or [lead]
    return next((shape for shape in fitting if shape != previous), fitting[0])


def lead_size(levers: Levers) -> str:
    ceiling = sentences_in(levers.words) if levers.words else _LONG_FROM
    is_light = levers.closure == "diverge" or levers.mode == "banter"
    if levers.artifact or (is_light and ceiling < _LONG_FROM):
        return "S"
    return "L" if ceiling >= _LONG_FROM else "M" if ceiling >= _MEDIUM_FROM else "S"


def deal(cast_size: int, previous: str | None, rng: Random) -> str:
    """A weighted draw that differs from the previous shape. A room never opens with a solo."""
    weights = {
        shape: odds * weight / sum(SHAPES[speakers].values())
        for speakers, odds in _SPEAKERS.get(cast_size, _SPEAKERS_OF_A_LARGE_CAST).items()
        for shape, weight in SHAPES[speakers].items()
    }
    shapes = [shape for shape in weights if shape != (previous or "L")] or list(weights)
    return rng.choices(shapes, [weights[shape] for shape in shapes])[0]


def roles(shape: str) -> list[Role]:
    """The first of the largest bubbles leads; the ones before it set it up."""
    lead = shape.index(min(shape, key="LMS".index))
    return ["setup" if i < lead else "lead" if i == lead else "add" for i in range(len(shape))]
