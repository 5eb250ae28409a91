"""The `learn` and `memory` commands."""

from typing import Annotated, Literal

from cyclopts import App, Parameter

from tertulia.errors import InputError
from tertulia.interfaces.cli.flags import NO_JUDGE, Json, JudgeFlags, Repeated, open_home
from tertulia.interfaces.cli.streams import print_json

app = App(name="learn", help="See trends, name recurring turns, and fit the learned producer.")

Length = Literal["short", "usual", "long"] | None
Voices = Literal["few", "usual", "many"] | None
Challenge = Literal["gentle", "usual", "tough"] | None


@app.default
async def trends(*, json: Json = False, flags: JudgeFlags = NO_JUDGE) -> None:
    """Show turns by week, mode and axis, the worst of them, and what has been learned."""
    from tertulia.evaluation import measuring
    from tertulia.interfaces.cli.screen import Screen
    from tertulia.interfaces.cli.sheets import print_sheets

    async with open_home() as home:
        print_sheets(await measuring.trends(home, flags.judging(Screen())), json=json)


@app.command(name="name")
async def name_pattern(
    cluster: str,
    name: str,
    /,
    *,
    length: Length = None,
    voices: Voices = None,
    challenge: Challenge = None,
) -> None:
    """Give a recurring kind of turn a name and a staging."""
    from tertulia.engine.learning.memory import with_words
    from tertulia.room.learning import Nudge

    nudge = with_words(Nudge(), {"length": length, "voices": voices, "challenge": challenge})
    async with open_home() as home:
        await home.lessons.name_pattern(cluster, name, nudge)
    print("Such turns are staged so from now on.")


@app.command
async def unname(name: str, /) -> None:
    """Drop a named pattern."""
    async with open_home() as home:
        await home.lessons.drop_pattern(name)
    print("Dropped.")


@app.command
async def explore(switch: Literal["on", "off"], /) -> None:
    """Move half of the turns' levers a step at random, so that your ratings can teach a policy."""
    async with open_home() as home:
        await home.lessons.explore(is_on=switch == "on")
    print(f"Exploring is {switch}.")


@app.command
async def fit(*, json: Json = False) -> None:
    """Fit a policy, and try it on held-out rooms. It does nothing until it is approved."""
    from dataclasses import asdict

    async with open_home() as home:
        policy = await home.lessons.fit()
    if json:
        print_json(asdict(policy))
        return
    print(
        f"Policy {policy.version}, from {policy.turns} turns. In {policy.held_out_rooms} held-out "
        f"rooms it changes the share of liked turns by {policy.gain.worded('+.0%')}.\n"
        f"`tertulia learn` shows it; `tertulia learn approve {policy.version}` makes it live."
    )


@app.command
async def approve(version: int, /, *, anyway: bool = False) -> None:
    """Make a policy the one that --producer learned uses.

    Parameters
    ----------
    anyway
        Even if it did not clearly beat the local producer.
    """
    async with open_home() as home:
        await home.lessons.approve(version, anyway=anyway)
    print(f"Policy {version} is live in rooms with --producer learned.")


@app.command
async def rollback() -> None:
    """Go back to the policy that was live before, or to none."""
    async with open_home() as home:
        live = await home.lessons.roll_back()
    print(f"Policy {live.version} is live." if live else "No policy is live.")


async def memory(
    *,
    author: Annotated[str | None, Parameter(name="--as")] = None,
    add: Repeated = (),
    forget: int | None = None,
    length: Length = None,
    voices: Voices = None,
    challenge: Challenge = None,
    erase: bool = False,
    json: Json = False,
) -> None:
    """See, edit or erase what is remembered of you.

    Parameters
    ----------
    author
        Your name in your rooms.
    add
        A fact for the personas to know.
    forget
        The number of a fact to drop.
    erase
        Forget everything.
    """
    from tertulia.engine.people import checked_author
    from tertulia.exchange.sheets import Sheet
    from tertulia.interfaces.cli.sheets import print_sheets

    name = checked_author(author)
    async with open_home() as home:
        memories = home.lessons.memories
        if erase:
            await memories.erase(name)
        facts = list((await memories.of(name)).facts)
        if forget is not None and not 1 <= forget <= len(facts):
            raise InputError(f"There is no fact {forget}. `tertulia memory` numbers them.")
        if add or forget or length or voices or challenge:
            kept = [fact for number, fact in enumerate(facts, 1) if number != forget]
            await memories.edit(
                name, [*kept, *add], length=length, voices=voices, challenge=challenge
            )
        view = await memories.view(name)
    if json:
        print_json(vars(view))
        return
    notes = [f"{lever.title()}: {word}" for lever, word in view.preferences.items()]
    notes += [f"{number}. {fact}" for number, fact in enumerate(view.facts, 1)]
    notes += [f"A turn that you liked: {example}" for example in view.examples]
    print_sheets([Sheet(f"What is remembered of {name}", notes=notes)])
