"""Several servers on one PostgreSQL database."""

import asyncio
import time

import psycopg
import pytest

from tertulia.engine.home import Home
from tertulia.engine.loop import RoomLoop
from tertulia.errors import LockLost
from tertulia.room import events
from tests.founders import honest
from tests.interfaces.web.serving import PATIENCE, GatedModel, Seat, Served, until
from tests.scripted import CAST, HANG

OPENING = ["Rent for now, as prices are falling. ", "And ", "then ", HANG]


@pytest.fixture
def served(database_url):
    with Served(GatedModel()) as first:
        first.save_cast("test", CAST)
        yield first


@pytest.fixture
def other(served):
    with Served(GatedModel()) as second:
        yield second


def replies(seat):
    return [item["text"] for item in seat.settled()["items"] if item.get("role") == "persona"]


@pytest.fixture
def slow_reads(monkeypatch):
    """A draft reaches the other server before that has read of the turn."""
    append = RoomLoop.append

    async def slowly(loop, *new):
        await asyncio.sleep(0 if new or loop.is_running else 0.5)
        return await append(loop, *new)

    monkeypatch.setattr(RoomLoop, "append", slowly)


def test_a_turn_is_watched_and_stopped_from_another_server(served, other, owner, slow_reads):
    seats = [owner, Seat(other.owner, owner.id)]
    usual = served.model.respond
    served.model.respond = other.model.respond = lambda _: OPENING
    with seats[0].events() as first, seats[1].events() as second:
        next(first), next(second)
        owner.say("@Anna explain in depth whether to rent.")
        # Either server may take the turn. The one that does not is `there`.
        until(lambda: served.model.requests or other.model.requests)
        (here, there), stream = (seats, second) if served.model.requests else (seats[::-1], first)
        deadline = time.monotonic() + PATIENCE
        for kind, news in stream:
            if kind == "update" and any(draft["text"] for draft in news["live"]["drafts"]):
                break
            assert time.monotonic() < deadline, "The draft never came."
        else:
            pytest.fail("The stream ended.")
    served.model.respond = other.model.respond = usual
    there.do("POST", "/stop")
    assert replies(there) == replies(here) == ["Rent for now, as prices are falling."]
    there.say("@Will and you?")
    assert len(replies(there)) == len(replies(here)) == 2
    assert len(served.model.requests) + len(other.model.requests) == 2


@pytest.mark.parametrize("path", ["/messages", "/councils"])
def test_an_unwatched_turn_outlives_its_server(served, other, owner, path):
    served.model.respond, other.model.respond = (lambda _: [HANG]), lambda r: honest(r.user)
    asked = {"text": "@Anna well?"} if path == "/messages" else {"question": "Rent?"}
    owner.do("POST", path, asked)
    until(lambda: served.model.requests)
    served.stop()
    until(lambda: other.model.requests)
    assert len(replies(Seat(other.owner, owner.id))) == 1
    served.start()


def test_an_invite_revoked_elsewhere_ends_the_stream(served, other, owner, invite):
    guest = invite(owner, "Mara")
    with guest.events() as stream:
        next(stream)
        there = Seat(other.owner, owner.id)
        there.do("DELETE", f"/invites/{there.do('GET', '/invites')[0]['id']}")
        assert [kind for kind, _ in stream][-1] == "gone"


async def test_a_holder_that_was_replaced_can_no_longer_write(database_url):
    async with Home() as old, Home() as new:
        room, note = await old.enter("r"), [events.Noticed("Late.")]
        async with old.store.locks.hold(room.id, lambda: None):
            assert not await new.store.locks.is_free(room.id)
            with psycopg.connect(database_url) as admin:
                admin.execute(
                    "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity "
                    "WHERE datname = current_database() AND application_name = 'tertulia'"
                )
            while True:
                try:
                    async with new.store.locks.hold(room.id, lambda: None):
                        break
                except LockLost:
                    pass
            with pytest.raises(LockLost, match="taken over"):
                await old.store.append(room.id, note, after=0)
        assert (await old.store.append(room.id, note, after=0))[-1].event == note[0]


def test_a_home_is_moved_once(tertulia, provider, postgres, monkeypatch):
    tertulia("ask", "价格 🙂?", "--room", "r")
    tertulia("memory", "--add", "I rent.")
    before = tertulia("export", "r", "--format", "archive").out
    assert "Set TERTULIA_DATABASE_URL" in tertulia("rooms", "move").err
    monkeypatch.setenv("TERTULIA_DATABASE_URL", postgres.new_database())
    assert tertulia("rooms", "--json").json == []
    assert [tertulia("rooms", "move").status for _ in "12"] == [0, 2]
    assert tertulia("export", "r", "--format", "archive").out == before
    assert tertulia("memory", "--json").json["facts"] == ["I rent."]
    assert tertulia("ask", "And now?", "--room", "r").status == 0


@pytest.mark.parametrize("url", ["mysql://me:otter-77@x/y", "postgresql://me:otter-77@/y?host={}"])
def test_a_bad_address_is_named_without_its_password(tertulia, monkeypatch, tmp_path, url):
    monkeypatch.setenv("TERTULIA_DATABASE_URL", url.format(tmp_path))
    result = tertulia("rooms")
    assert "TERTULIA_DATABASE_URL" in result.err
    assert "otter-77" not in result.err
