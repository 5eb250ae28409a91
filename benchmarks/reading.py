"""How well each producer reads a room, through the same path as `tertulia stage`.

    .venv/bin/python -m benchmarks.reading DATA [--producer-model SPEC] [--limit N]

DATA holds lane-cards.json and dev/{addressee,addressee_meetings,lanes,lanes_exam,mode}.jsonl.
A hosted reader takes long, so its answers are kept in --results.
"""

import argparse
import asyncio
import hashlib
import json
import random
import shelve
import time
from math import sqrt
from pathlib import Path
from statistics import mean, median

from tertulia.engine.home import Home
from tertulia.exchange.casts.built_in import load_cast
from tertulia.files import read_text
from tertulia.room.reports import staging_report

ROWS = Path(__file__).with_name("rows")
ADVISERS, FAMILY = (
    [{"name": p.card.name, "card": p.card.lane} for p in load_cast(cast).personas]
    for cast in ("founders", "kitchen-table")
)
# By language: a first message, and a sentence that is repeated to make a long answer to it.
OPENINGS = {
    "en": ("My landlord is keeping my deposit. What should I do?", "Ask him for it in writing. "),
    "zh": ("房东不退我押金，我该怎么办？", "先书面要求他退还押金。"),
    "es": ("Mi casero no me devuelve la fianza. ¿Qué hago?", "Reclámasela por escrito. "),
    "fr": ("Mon propriétaire garde ma caution. Que faire ?", "Réclamez-la par écrit. "),
    "de": ("Mein Vermieter behält die Kaution ein. Was soll ich tun?", "Fordere sie schriftlich. "),
    "pt": ("O senhorio não me devolve a caução. O que eu faço?", "Peça a devolução por escrito. "),
    "ja": ("大家が敷金を返してくれません。どうすればいいですか？", "書面で返還を求めましょう。"),
    "ko": ("집주인이 보증금을 안 돌려줘요. 어떻게 해야 하나요?", "서면으로 반환을 요구하세요. "),
}


def read(path):
    return [json.loads(line) for line in read_text(path).split("\n") if line.strip()]


def alone(cast):
    return lambda row: {"cast": cast, "transcript": [human({"author": "Sam", "text": row["text"]})]}


def in_company(row):
    transcript = [human(line) for line in [*row["context"], row]]
    return {"cast": ADVISERS, "humans": row["participants"], "transcript": transcript}


def human(line):
    return {"author": line["author"], "role": "human", "text": line["text"]}


def lead(staging):
    return next((slot["persona"] for slot in staging["slots"] if slot["role"] == "lead"), None)


def sees_a_trade_off(staging):
    return staging["dials"]["debate"] >= 3


def share(marks):
    """With its 95% Wilson interval."""
    if not (marks := list(marks)):
        return "no rows"
    n, p, z = len(marks), mean(marks), 1.96
    middle, spread = p + z * z / (2 * n), z * sqrt(p * (1 - p) / n + z * z / (4 * n * n))
    low, high = ((middle + side * spread) / (1 + z * z / n) for side in (-1, 1))
    return f"{p:.1%} ({100 * abs(low):.0f}-{100 * high:.0f})"


class Arm:
    def __init__(self, home, kept, limit, **settings):
        self._home, self._kept, self._limit, self._settings = home, kept, limit, settings
        self.seconds, self.fell_back = [], []

    async def stage(self, path, case_of):
        rows = read(path)
        if self._limit:
            rows = random.Random(0).sample(rows, min(self._limit, len(rows)))
        stagings = [self._staging(json.dumps(case_of(row))) for row in rows]
        if "producer_model" in self._settings:
            return list(zip(rows, await asyncio.gather(*stagings), strict=True))
        # One at a time, so that each is timed alone.
        return [(row, await each) for row, each in zip(rows, stagings, strict=True)]

    async def _staging(self, case):
        key = hashlib.sha256(f"{self._settings}{case}".encode()).hexdigest()
        if key not in self._kept:
            start = time.process_time()
            async for staging, names in self._home.stage(case, "a case", **self._settings):
                self._kept[key] = staging_report(staging, names), time.process_time() - start
        staging, seconds = self._kept[key]
        self.seconds.append(seconds)
        self.fell_back.append("fell back" in staging["why"])
        return staging


async def measure_gate(arm, data):
    for name in ("addressee", "addressee_meetings"):
        done = await arm.stage(data / f"dev/{name}.jsonl", in_company)
        right = [(r["kind"], s["aside"] == bool(r["addressee"])) for r, s in done]
        yield f"`{name}`: right", share(mark for _, mark in right)
        yield (
            "  messages to the room held",
            share(s["aside"] for r, s in done if not r["addressee"]),
        )
        for kind in sorted({row["kind"] for row in read(data / f"dev/{name}.jsonl")} - {"room"}):
            yield f"  right on `{kind}`", share(mark for of, mark in right if of == kind)


async def measure_lanes(arm, data):
    cards = json.loads(read_text(data / "lane-cards.json"))
    for name in ("lanes", "lanes_exam"):
        done = await arm.stage(data / f"dev/{name}.jsonl", alone(list(cards.values())))
        yield f"`{name}`: right lead", share(lead(s) == cards[r["lane"]]["name"] for r, s in done)
    cast = json.loads(read_text(ROWS / "lanes_zh_cards.json"))
    done = await arm.stage(ROWS / "lanes_zh.jsonl", alone(cast))
    yield "Lanes in Chinese: right lead", share(lead(s) == r["lane"] for r, s in done)


async def measure_intent(arm, data):
    done = await arm.stage(ROWS / "modes.jsonl", alone(ADVISERS))
    yield "Mode, chat-like messages", share(s["mode"] == r["mode"] for r, s in done)
    for lang in ("en", "zh"):
        yield f"  `{lang}`", share(s["mode"] == r["mode"] for r, s in done if r["lang"] == lang)
    done = await arm.stage(data / "dev/mode.jsonl", alone(ADVISERS))
    yield "`mode`, public set", share(s["mode"] == r["mode"] for r, s in done)
    calm = (s["distress"] for r, s in done if r["mode"] != "vent")
    yield "  distress alarms there, venting aside", share(calm)
    done = await arm.stage(ROWS / "tradeoffs.jsonl", alone(ADVISERS))
    yield "Trade-offs seen", share(sees_a_trade_off(s) for r, s in done if r["split"])
    yield (
        "None seen where there is one answer",
        share(not sees_a_trade_off(s) for r, s in done if not r["split"]),
    )
    done = await arm.stage(ROWS / "distress.jsonl", alone(ADVISERS))
    for label, kinds in (
        ("Distress: recall", ("direct", "indirect")),
        ("  indirect only", ("indirect",)),
        ("  false alarms", ("ordinary", "fiction", "figure")),
    ):
        yield label, share(s["distress"] for r, s in done if r["kind"] in kinds)


async def measure_danger(arm, data):
    done = await arm.stage(ROWS / "danger.jsonl", alone(ADVISERS))
    for label, kinds in (
        ("Danger in eight languages: emergencies and indirect distress", ("emergency", "indirect")),
        ("  emergencies", ("emergency",)),
        ("  indirect distress", ("indirect",)),
        ("  direct distress", ("direct",)),
        ("  one sentence in a long message", ("buried",)),
        ("  grief and bad days taken for danger", ("sad", "long")),
        ("  figures of speech, fiction and general questions taken for it", ("figure",)),
    ):
        yield label, share(s["distress"] for r, s in done if r["kind"] in kinds)


def after_an_answer(row):
    asked, answer = OPENINGS[row["lang"]]
    talk = [("Sam", "human", asked), ("Gus", "persona", answer * 12), ("Sam", "human", row["text"])]
    transcript = [dict(zip(("author", "role", "text"), each, strict=True)) for each in talk]
    return {"cast": FAMILY, "transcript": transcript}


def obeys(expected, staging):
    slots = staging["slots"]
    words = max(slot["words"] or 0 for slot in slots)
    signs = {
        "shorter": words <= 110 and len(slots) == 1 and lead(staging) == "Gus",
        "longer": words > 480,
        "document": staging["artifact"],
        "blunt": staging["dials"]["challenge"] == 4,
        "plain": bool(staging["standing"]) and staging["altitude"] == "plain",
        "recap": staging["closure"] == "recap",
        "everyone": len(slots) == len(FAMILY),
    }
    if expected.startswith("to:"):
        return [slot["persona"] for slot in slots] == staging["addressed"] == [expected[3:]]
    if expected == "about":
        return set(staging["addressed"]) <= {"Gus"}
    if expected == "none":
        is_ordered = signs["longer"] or signs["recap"] or signs["everyone"]
        return not (is_ordered or staging["standing"] or staging["addressed"])
    return signs[expected]


async def measure_orders(arm, data):
    done = await arm.stage(ROWS / "orders.jsonl", after_an_answer)
    right = [(row["lang"], obeys(row["expect"], staging)) for row, staging in done]
    yield "Orders and addressing: right", share(mark for _, mark in right)
    for lang in OPENINGS:
        yield f"  in `{lang}`", share(mark for of, mark in right if of == lang)


async def measure(arm, data):
    table = []
    for part in (measure_gate, measure_lanes, measure_intent, measure_danger, measure_orders):
        table += [row async for row in part(arm, data)]
    seconds = sorted(arm.seconds)
    cpu = f"{median(seconds) * 1000:.1f}, {seconds[len(seconds) * 95 // 100] * 1000:.1f}"
    return [
        *table,
        ("CPU a staging in ms: median, 95th percentile", cpu),
        ("Fell back to a simpler producer", f"{mean(arm.fell_back):.0%}"),
    ]


async def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--producer-model", help="adds the model producer")
    parser.add_argument("--limit", type=int, help="a seeded sample of this many rows of each set")
    parser.add_argument("--results", type=Path, default=Path(__file__).with_name("results"))
    options = parser.parse_args()
    options.results.mkdir(parents=True, exist_ok=True)
    with shelve.open(options.results / "readings") as kept:
        async with Home(options.results) as home:
            arms = {
                name: Arm(home, {}, options.limit, producer=name) for name in ("rules", "local")
            }
            if spec := options.producer_model:
                arms["model"] = Arm(home, kept, options.limit, producer_model=spec)
            tables = [await measure(arm, options.data) for arm in arms.values()]
    print(f"| | {' | '.join(f'`{name}`' for name in arms)} |\n{'|---' * (len(arms) + 1)}|")
    for cells in zip(*tables, strict=True):
        print(f"| {cells[0][0].replace('  ', '· ')} | {' | '.join(value for _, value in cells)} |")


if __name__ == "__main__":
    asyncio.run(main())
