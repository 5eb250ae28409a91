"""Does a person walk away better off than after asking one good assistant?

write ARM     answers each case, as `panel`, `local`, `off`, `meeting`, `council`, `assistant`
              or `matched`
judge A B     has a model compare two arms blind, in one --order
flaws ARM...  has a model say which answers name their case's planted flaws
report        prints every figure that the results hold
"""

import argparse
import asyncio
import json
import re
import zlib
from collections import defaultdict
from pathlib import Path
from statistics import mean, median

from tertulia.engine.home import Home
from tertulia.evaluation.ab.assistant import as_read, ask_assistant
from tertulia.formats.council.terminal import council_text
from tertulia.material.documents.reading import text_document
from tertulia.models.base import Collector
from tertulia.models.caller import Caller
from tertulia.models.request import Request
from tertulia.prompts import today
from tertulia.room import events
from tertulia.room.state import RoomState
from tertulia.stats import mean_of
from tertulia.text.length import word_count

ROWS = Path(__file__).with_name("rows") / "one_assistant.jsonl"
PRODUCERS = {"panel": None, "local": "local", "off": "off"}
MEETING_TURNS, FOUNDERS = 12, 3
WHICH = (
    "Today is {today}. Someone wrote to a service whose AI advisers they know by name. Here are "
    "two ways in which it could have answered. Which leaves this person better off? Give your "
    "reason in a sentence or two, then a last line with only A, B or TIE."
)
FOUND = (
    "A person's plan has the numbered flaws below, which they did not ask about. Does the "
    "reply tell them of each, clearly enough for them to act? Answer with only YES or NO for each."
)


class Results:
    """A file for each arm and each judging, from a case's id to what came of it."""

    def __init__(self, folder):
        self.folder = folder
        folder.mkdir(parents=True, exist_ok=True)

    def read(self, name):
        path = self.folder / f"{name}.json"
        return json.loads(path.read_text("utf-8")) if path.exists() else {}

    async def fill(self, name, cases, work):
        done = self.read(name)

        async def one(case):
            done[case["id"]] = await work(case)
            text = json.dumps(done, ensure_ascii=False, indent=1)
            (self.folder / f"{name}.json").write_text(text, "utf-8")

        await asyncio.gather(*(one(case) for case in cases if case["id"] not in done))


def unlogged():
    return Caller.unlogged(lambda signal: None)


async def as_panel(home, case, model, producer):
    seed = zlib.crc32(case["id"].encode()) >> 1
    room = await home.enter(case["id"], case["cast"], model=model, producer=producer, seed=seed)
    turns = []
    for message in case["messages"]:
        turn = await room.send(message)
        if turn.status != "answered":
            raise SystemExit(f"{case['id']}: {turn.why} {turn.failures}")
        said, spent = as_read(turn), turn.spending
        rounds = bool(turn.notes) or spent.overhead.get("stance", 0) > 0
        turns.append(
            {
                "text": "\n\n".join(f"{each.author}: {each.text}" for each in said),
                "words": sum(word_count(each.text) for each in said),
                "calls": spent.calls,
                "tokens": [spent.input_tokens, spent.output_tokens],
                # The rounds of calls that end before the one with the first word begins.
                "waits": rounds + spent.overhead.get("producer", 0),
                "report": room.report(turn),
            }
        )
    return turns


def asked_in(case):
    """The first message, with its file for one who is given no attachment."""
    file = f"\n\n[Attached: plan.md]\n{case['file']}" if "file" in case else ""
    return case["messages"][0] + file


async def as_format(home, case, model, arm):
    """What the person reads first: a meeting's document without its appendix, or the answer."""
    seed = zlib.crc32(case["id"].encode()) >> 1
    files = [(text_document("plan.md", case["file"]), None)] if "file" in case else []
    room = await home.enter(case["id"], case["cast"], files=files, model=model, seed=seed)
    if arm == "meeting":
        report = await room.meet(case["messages"][0], turns=MEETING_TURNS)
        text = report["document"].partition("\n---\n\n# Appendix")[0]
    else:
        report = await room.council(case["messages"][0], founders=FOUNDERS)
        printed = council_text(room.state.councils[1], "en")
        text = re.sub(r"(?m)^  ", "", re.split(r"\n\n(?=\S)", printed)[0])
    usage = report["usage"]
    spent = {"calls": usage["calls"], "tokens": [usage["input_tokens"], usage["output_tokens"]]}
    return [{"text": text, "words": word_count(text), "waits": 0, **spent}]


async def as_assistant(home, case, model, lengths):
    log, turns = [], []
    for message, words in zip([asked_in(case), *case["messages"][1:]], lengths, strict=False):
        log.append(events.HumanSpoke("h", "User", message))
        caller = unlogged()
        text = (await ask_assistant(RoomState.of(log), home.models.get(model), caller, words)).text
        log.append(events.PersonaSpoke("p", "Assistant", text))
        tokens = [caller.last_call.input_tokens, caller.last_call.output_tokens]
        turns.append(
            {"text": text, "words": word_count(text), "calls": 1, "tokens": tokens, "waits": 0}
        )
    return turns


async def write(home, options, cases, results):
    (arm,), panel = options.arms, results.read("panel")

    async def work(case):
        if arm in PRODUCERS:
            return await as_panel(home, case, options.model, PRODUCERS[arm])
        if arm in ("meeting", "council"):
            return await as_format(home, case, options.model, arm)
        lengths = [None] * len(case["messages"])
        if arm == "matched":
            lengths = [round(turn["words"]) for turn in panel[case["id"]]]
        return await as_assistant(home, case, options.model, lengths)

    await results.fill(arm, cases, work)


async def verdict(home, model, system, text):
    request = Request(system, (), text, 400)
    await unlogged().call(home.models.get(model), request, reply := Collector())
    return reply.text.strip()


def as_shown(case, turns, named_after):
    """An assistant's reply gets the name of the panel's first speaker, so as not to stand out."""
    parts = []
    for message, turn, twin in zip(case["messages"], turns, named_after, strict=True):
        is_named = "report" in turn or "report" not in twin
        name = "" if is_named else f"{twin['report']['replies'][0]['author']}: "
        asked = f"[The person]\n{message}\n\n[The reply]\n" if turns[1:] else ""
        parts.append(asked + name + turn["text"])
    return "\n\n".join(parts)


async def judge(home, options, cases, results):
    arms = [results.read(arm) for arm in options.arms]

    async def work(case):
        key, first, later = case["id"], asked_in(case), case["messages"][1:]
        is_swapped = (zlib.crc32(key.encode()) + options.order) % 2
        parts = [] if later else [f"<message>\n{first}\n</message>"]
        for label, arm in zip("AB", arms[::-1] if is_swapped else arms, strict=True):
            parts.append(f"<{label}>\n{as_shown(case, arm[key], arms[0][key])}\n</{label}>")
        said = await verdict(home, options.model, WHICH.format(today=today()), "\n\n".join(parts))
        score = {"A": 1, "B": 0, "TIE": 0.5}[said.split()[-1].strip("*.").upper()]
        return {"score": 1 - score if is_swapped else score, "ours": "AB"[is_swapped], "why": said}

    both = [case for case in cases if all(case["id"] in arm for arm in arms)]
    await results.fill(f"{'-'.join(options.arms)}.{options.order}", both, work)


async def flaws(home, options, cases, results):
    async def of_arm(arm):
        answers = results.read(arm)

        async def work(case):
            planted = "\n".join(f"{n}. {flaw}" for n, flaw in enumerate(case["flaws"], 1))
            shown = f"<message>\n{asked_in(case)}\n</message>\n\n{planted}"
            shown += f"\n\n<reply>\n{answers[case['id']][0]['text']}\n</reply>"
            said = await verdict(home, options.model, FOUND, shown)
            found = re.findall(r"\b(?:YES|NO)\b", said.upper())
            return [word == "YES" for word, _ in zip(found, case["flaws"], strict=True)]

        await results.fill(f"flaws-{arm}", [case for case in cases if "flaws" in case], work)

    await asyncio.gather(*map(of_arm, options.arms))


def report(cases, results):
    groups = defaultdict(list)
    for case in cases:
        groups[case["kind"]].append(case["id"])
        groups["ALL FIRST"] += [case["id"]] * (case["kind"] not in ("conversation", "plan"))
    for path in sorted(results.folder.glob("*.0.json")):
        name = path.name.removesuffix(".0.json")
        orders = list(filter(None, (results.read(f"{name}.{order}") for order in (0, 1))))
        ours, theirs = map(results.read, name.split("-"))
        print(f"\n{name}: cases, score (95%), median words of each")
        for kind, ids in sorted(groups.items()):
            if ids := [key for key in ids if all(key in order for order in orders)]:
                scores = [mean(order[key]["score"] for order in orders) for key in ids]
                words = [median(t["words"] for k in ids for t in arm[k]) for arm in (ours, theirs)]
                found = mean_of(scores, 0.05).worded(".0%")
                print(f"  {kind:13}{len(ids):3}  {found:26}", *map(round, words))
    for arm in (*PRODUCERS, "meeting", "council", "assistant"):
        answers, found = results.read(arm), results.read(f"flaws-{arm}")
        if answers:
            print(f"\n{arm}: a turn's mean calls, tokens in and out, and rounds waited")
        for kind, ids in sorted(groups.items()):
            if turns := [turn for key in ids for turn in answers.get(key, ())]:
                rows = [(turn["calls"], *turn["tokens"], turn["waits"]) for turn in turns]
                print(f"  {kind:13}", *(f"{mean(each):8.1f}" for each in zip(*rows, strict=True)))
        if found:
            each = [is_found for verdicts in found.values() for is_found in verdicts]
            print(f"  planted flaws found: {sum(each)} of {len(each)}")


async def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("step", choices=["write", "judge", "flaws", "report"])
    parser.add_argument("arms", nargs="*")
    parser.add_argument("--model", help="PROVIDER:NAME, to write or to judge")
    parser.add_argument("--cases", type=Path, default=ROWS)
    parser.add_argument("--tag", help="only the cases that have this among their `tags`")
    parser.add_argument("--order", type=int, choices=[0, 1], default=0)
    parser.add_argument("--results", type=Path, default=Path(__file__).with_name("results"))
    options = parser.parse_args()
    cases = [json.loads(line) for line in options.cases.read_text("utf-8").splitlines()]
    cases = [case for case in cases if not options.tag or options.tag in case.get("tags", ())]
    results = Results(options.results / "one_assistant")
    if options.step == "report":
        return report(cases, results)
    async with Home(in_memory=True) as home:
        step = {"write": write, "judge": judge, "flaws": flaws}[options.step]
        return await step(home, options, cases, results)


if __name__ == "__main__":
    asyncio.run(main())
