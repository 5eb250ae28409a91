"""Composes a turn's shape from its levers, within the deck's rules."""

from random import Random

from tertulia.producer.levers import Levers
from tertulia.text.length import sentences_in

# The most bubbles in a row, unless everyone was asked.
MOST_VOICES = 4
_LONG_FROM = 5
_MEDIUM_FROM = 3
_VOICES_JITTER = 0.45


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
