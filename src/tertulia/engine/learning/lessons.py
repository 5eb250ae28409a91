"""Stores the patterns and policies that the owner has approved, and gives them to rooms."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from tertulia.engine.learning.memory import Memories
from tertulia.engine.learning.outcomes import every_outcome
from tertulia.engine.learning.patterns import Pattern, clusters, pattern_for
from tertulia.engine.learning.policy import Policy, fit
from tertulia.errors import InputError
from tertulia.room import limits
from tertulia.room.learning import Learning, Nudge
from tertulia.room.mode import MODES
from tertulia.room.state import RoomState
from tertulia.store.notes import Notes
from tertulia.store.store import Store

_KEY = "home"


@dataclass(frozen=True)
class Learned:
    explores: bool = False
    patterns: tuple[Pattern, ...] = ()
    policies: tuple[Policy, ...] = ()
    # Versions, in the order of their approval. The last is live.
    approved: tuple[int, ...] = ()

    @property
    def live(self) -> Policy | None:
        return self.policies[self.approved[-1] - 1] if self.approved else None


class Lessons:
    def __init__(self, store: Store) -> None:
        self._store, self._notes = store, Notes(store, "learned", Learned)
        self.memories = Memories(store)

    async def learned(self) -> Learned:
        return await self._notes.get(_KEY) or Learned()

    async def learning_for(self, room: RoomState) -> Learning:
        own = await self.memories.learning_for(room)
        if room.settings.producer in ("off", "rules"):
            return own
        learned, last = await self.learned(), room.last_message
        pattern = pattern_for(last.text, learned.patterns) if last and learned.patterns else None
        live = learned.live if room.settings.producer == "learned" else None
        return replace(
            own,
            pattern=pattern.name if pattern else None,
            pattern_nudge=pattern.nudge if pattern else Nudge(),
            policy=live.nudges if live else None,
            # Exploring would blur the effect of an experiment's arm.
            explores=learned.explores and not room.enrolment,
        )

    async def explore(self, *, is_on: bool) -> None:
        await self._change(lambda old: replace(old, explores=is_on))

    async def name_pattern(self, cluster: str, name: str, nudge: Nudge) -> None:
        name, learned = limits.checked_name(name, "The pattern's name"), await self.learned()
        if name.casefold() in (*MODES, *(each.name.casefold() for each in learned.patterns)):
            raise InputError(f"“{name}” is taken. Choose another name.")
        offered = {c.key: c for c in clusters(await every_outcome(self._store), learned.patterns)}
        if cluster not in offered:
            raise InputError(f"No cluster is called “{cluster}”. `tertulia learn` lists them.")
        pattern = Pattern(name, offered[cluster].terms, nudge)
        await self._change(lambda old: replace(old, patterns=(*old.patterns, pattern)))

    async def drop_pattern(self, name: str) -> None:
        def dropped(old: Learned) -> Learned:
            kept = tuple(each for each in old.patterns if each.name != name)
            if kept == old.patterns:
                raise InputError(f"No pattern is called “{name}”. `tertulia learn` lists them.")
            return replace(old, patterns=kept)

        await self._change(dropped)

    async def fit(self) -> Policy:
        """Fits a new policy from the rated turns. It has no effect until it is approved."""
        outcomes = await every_outcome(self._store)

        def fitted(old: Learned) -> Learned:
            return replace(old, policies=(*old.policies, fit(outcomes, len(old.policies) + 1)))

        return (await self._change(fitted)).policies[-1]

    async def approve(self, version: int, *, anyway: bool = False) -> None:
        def approved(old: Learned) -> Learned:
            if not 1 <= version <= len(old.policies):
                raise InputError(f"There is no policy {version}. `tertulia learn fit` makes one.")
            if old.policies[version - 1].gain.sign <= 0 and not anyway:
                raise InputError(
                    f"Policy {version} did not clearly beat `local` on the held-out rooms. "
                    "Gather more ratings and fit again, or approve it with --anyway."
                )
            return replace(old, approved=(*(v for v in old.approved if v != version), version))

        await self._change(approved)

    async def roll_back(self) -> Policy | None:
        """Withdraws the latest approval, and returns the policy that is now live."""
        if not (await self.learned()).approved:
            raise InputError("No policy is live, so there is nothing to roll back.")
        return (await self._change(lambda old: replace(old, approved=old.approved[:-1]))).live

    async def _change(self, change: Callable[[Learned], Learned]) -> Learned:
        return await self._notes.change(_KEY, lambda old: change(old or Learned())) or Learned()
