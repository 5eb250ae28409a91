"""What the real-model benchmarks share. Rooms are kept in --results, so a stopped run resumes."""

import argparse
import random
import sys
from contextlib import aclosing
from pathlib import Path
from statistics import mean

import tomlkit

from benchmarks.entailment import Judge
from tertulia.exchange.casts.built_in import cast_source
from tertulia.models.base import Finish
from tertulia.room.settings import DEFAULT_MODEL


class Paired:
    """Answers a request as it did before, so that two arms differ only where their prompts do."""

    def __init__(self, model):
        self._model, self._heard = model, {}

    def __getattr__(self, name):
        return getattr(self._model, name)

    async def stream(self, request):
        if known := self._heard.pop(request, None):
            # If this arm listens for longer, the stream ends unfinished and is asked for anew.
            for chunk in known:
                self._heard[request] = known
                yield chunk
            if not isinstance(known[-1], Finish):
                del self._heard[request]
            return
        heard = self._heard[request] = []
        async with aclosing(self._model.stream(request)) as chunks:
            async for chunk in chunks:
                heard.append(chunk)
                yield chunk


def parser(description, *, judged=False):
    options = argparse.ArgumentParser(description=description)
    options.add_argument("--model", default=DEFAULT_MODEL)
    options.add_argument("--results", type=Path, default=Path(__file__).with_name("results"))
    if judged:
        options.add_argument("--judge", default=sys.executable, help="a Python with transformers")
    return options


def judge_for(options):
    options.results.mkdir(parents=True, exist_ok=True)
    return Judge(options.judge, options.results / "verdicts.jsonl")


def room_name(options, *parts):
    return "-".join(map(str, (*parts, options.model[-40:])))


def smaller_cast(name, size, folder):
    cast = tomlkit.parse(cast_source(name)[0]).unwrap()
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{name}-{size}.toml"
    path.write_text(tomlkit.dumps(cast | {"persona": cast["persona"][:size]}), encoding="utf-8")
    return str(path)


async def answer(room, number, message):
    """The turn that answers the room's message `number`, played now unless it has been."""
    sent = [line for line in room.state.lines if line.role == "human"]
    if number < len(sent):
        for turn in room.state.turns:
            if turn.status == "answered" and sent[number] in turn.messages:
                return turn
    turn = await (room.retry() if number < len(sent) else room.send(message))
    if turn.status != "answered":
        raise SystemExit(f"{turn.why} {[seat.message for seat in turn.failures]}")
    return turn


async def replay(home, room, turn, name, **changes):
    """The same message after the same history, under other settings."""
    asked = turn.messages[0]
    number = sum(line.role == "human" and line.seq < asked.seq for line in room.state.lines)
    await home.branch(room.name, name, before=asked.seq)
    return await answer(await home.enter(name, **changes), number, asked.text)


def show(label, turn):
    staging = turn.staging
    print(f"\n[{label}; {staging.mode} {staging.shape} {staging.pressure}] {turn.messages[0].text}")
    for each in turn.withheld:
        print(f"  ({each.name}, {each.cause}{', dropped' * each.dropped}: {each.text})")
    for line in turn.replies:
        print(f"  {line.name}{' (trimmed)' * line.trimmed}: {line.text}", flush=True)


def resampled(rows, figure=mean, form=".2f"):
    """The figure, with a 95% bootstrap interval."""
    rng = random.Random(0)
    figures = sorted(figure(rng.choices(rows, k=len(rows))) for _ in range(2000))
    return f"{figure(rows):{form}} ({figures[50]:{form}} to {figures[1949]:{form}})"


def print_table(columns):
    """From column -> row -> figure."""
    print(f"\n| | {' | '.join(columns)} |\n{'|---' * (len(columns) + 1)}|")
    for row in next(iter(columns.values())):
        print(f"| {row} | {' | '.join(str(column[row]) for column in columns.values())} |")
