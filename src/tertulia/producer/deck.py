"""The shapes that a turn can take. L, M and S are long, medium and short bubbles."""

from random import Random

from tertulia.room.staging import Role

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
