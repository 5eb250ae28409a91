"""The mode as a running belief: a message that says little leaves it much as it was."""

from dataclasses import replace

from tertulia.room.impression import Impression

# How much of a message's "other" share goes to what was believed before, and the least that does.
_INHERITED = 0.8
_INERTIA = 0.1


def carried(before: Impression | None, now: Impression) -> Impression:
    if before is None:
        return now
    unsure = now.modes.get("other", 0.0) * _INHERITED
    modes = {
        mode: (1 - _INERTIA) * (share - unsure * (mode == "other"))
        + ((1 - _INERTIA) * unsure + _INERTIA)
        * before.modes.get(mode, 0.0)
        # A deliverable is asked for once: "thanks" after it asks for no other.
        * (mode != "build")
        for mode, share in now.modes.items()
    }
    total = sum(modes.values())
    stays = max(now.modes, key=now.modes.__getitem__) in ("other", "vent")
    return replace(
        now,
        modes={mode: share / total for mode, share in modes.items()},
        tender=now.tender or before.distress or (before.tender and stays),
        distress=now.distress or (before.distress and stays),
    )
