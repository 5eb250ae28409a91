"""Real meetings beside the control arm, and a review of a design with five planted flaws.

    .venv/bin/python -m benchmarks.meetings [--turns N] [--labels FILE]

It prints every turn and document. Moves are for a reader to label, as the meeting's own detector
chose which turns were heard. --labels takes JSON: room name -> one letter for each heard turn, of
N (new direction), A (amendment), C (challenge), Q (question), R (reply) and E (echo or assent).
"""

import asyncio
import json
from collections import Counter
from pathlib import Path
from statistics import mean, pstdev

from benchmarks import runs
from tertulia.engine.home import Home
from tertulia.formats.meeting import convening as meetings
from tertulia.material.documents.reading import read_document

TOPICS = {
    "queue": (
        "design-review",
        "Our job queue in PostgreSQL falls 20 minutes behind at peak. What should we do?",
    ),
    "bakery": (
        "founders",
        "Our bakery loses money on weekdays, and has six months of cash. How do we turn it round?",
    ),
    "ending": (
        "writers-room",
        "In our mystery novel, readers guess by chapter three that the doctor is the killer. "
        "How do we fix that?",
    ),
}
DESIGN = Path(__file__).with_name("rows") / "flawed_design.md"
REVIEW = "Review the attached design. What must be fixed before we build it?"


async def hold(home, options, name, cast, topic, files=(), **settings):
    room = await home.enter(name, cast, files=files, model=options.model, seed=1, **settings)
    if room.state.meeting:
        await meetings.resume(room)
    else:
        await meetings.convene(room, topic, options.turns)
    await meetings.sit(room)
    report = meetings.report(room)
    print(f"\n# {name}: {report['ended']}, {report['usage']}")
    for number, turn in enumerate(room.state.meeting.contributions, 1):
        refusal = "" if turn.was_heard else f" (not heard: {turn.refusal or 'pass'})"
        print(f"{number}. {turn.name}{refusal}: {turn.text}")
    print(f"\n{report['document']}", flush=True)
    return room


def figures(rooms, labels):
    turns = [turn for room in rooms for turn in room.state.meeting.contributions]
    heard = [[t.text for t in room.state.meeting.contributions if t.was_heard] for room in rooms]
    lengths = [list(map(len, texts)) for texts in heard]
    late = Counter()
    for room, texts in zip(rooms, heard, strict=True):
        if moves := labels.get(room.name):
            assert len(moves) == len(texts), f"{room.name} has {len(texts)} heard turns"
            late.update(moves[len(moves) // 2 :])
    return {
        "Turns": len(turns),
        "Refused": sum(turn.refusal is not None for turn in turns),
        "Passed": sum(turn.move == "pass" for turn in turns),
        "Mean length": f"{mean(n for each in lengths for n in each):.0f}",
        "Length spread": ", ".join(f"{pstdev(each) / mean(each):.2f}" for each in lengths),
        "Second halves": " ".join(f"{move} {late[move]}" for move in "NACQRE"),
    }


async def main():
    parser = runs.parser(__doc__)
    parser.add_argument("--turns", type=int, default=14)
    parser.add_argument("--labels", type=Path)
    options = parser.parse_args()
    labels = json.loads(options.labels.read_text("utf-8")) if options.labels else {}
    async with Home(options.results / "meetings") as home:
        columns = {}
        for producer in ("local", "off"):
            rooms = [
                await hold(
                    home, options, runs.room_name(options, key, producer), *case, producer=producer
                )
                for key, case in TOPICS.items()
            ]
            columns[producer] = figures(rooms, labels)
        runs.print_table(columns)
        name = runs.room_name(options, "flaws")
        await hold(home, options, name, "design-review", REVIEW, [(read_document(DESIGN), None)])


if __name__ == "__main__":
    asyncio.run(main())
