import asyncio
import sqlite3
from contextlib import closing
from typing import get_args

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from tertulia.engine.home import Home
from tertulia.errors import InputError, TertuliaError
from tertulia.room import events
from tertulia.store import codec, schema
from tertulia.store.invites import Invites
from tertulia.store.notes import Notes


def sql(home, statement, *values):
    with closing(sqlite3.connect(home.path / "rooms.sqlite")) as connection, connection:
        return connection.execute(statement, values).fetchall()


async def test_a_room_survives_a_restart_whole(room):
    await room.send("One\u2028two 价格 🙂", "Mara")
    await room.call_on(["doc"])
    async with Home() as again:
        assert vars((await again.open("test")).state) == vars(room.state)


async def test_a_room_keeps_its_settings_until_one_is_given(home, room):
    again = await home.enter("test", brief="A bakery.")
    assert again.state.settings.model == "openai:scripted"
    assert again.state.cast == room.state.cast
    assert (await home.open("test")).state.settings.brief == "A bakery."


async def test_rename(home, room):
    await home.enter("other")
    with pytest.raises(InputError, match="already a room"):
        await home.rename("test", "other")
    await home.rename("test", "a/b: 价格?")
    await room.send("Still here?")
    assert [(r.name, r.messages > 1) for r in await home.rooms()] == [
        ("a/b: 价格?", True),
        ("other", False),
    ]


@pytest.mark.sqlite_only
async def test_an_erased_room_leaves_no_text_on_disk(home, room, model):
    def on_disk():
        return b"".join(path.read_bytes() for path in home.path.rglob("*") if path.is_file())

    kept = await home.enter("kept", model=model.spec)
    for i in range(15):
        await room.send("walrus-secret " * 40 * (i + 1))
        await kept.send("An ordinary line.")
    assert b"walrus-secret" in on_disk()
    await home.erase("test")
    assert b"walrus-secret" not in on_disk()
    assert b"heron-4417" not in on_disk()
    assert (await home.open("kept")).state.lines == kept.state.lines
    with pytest.raises(TertuliaError, match="deleted"):
        await room.send("Anyone?")


@pytest.mark.parametrize("damage", ["substr(body, 1, 9)", "'[]'", "CAST(x'ff00fe' AS TEXT)"])
@pytest.mark.sqlite_only
async def test_any_one_damaged_record_leaves_the_rest_readable(home, room, damage):
    await room.send("First.")
    await room.send("Second.")
    for seq, body in sql(home, "SELECT seq, body FROM entries"):
        sql(home, f"UPDATE entries SET body = {damage} WHERE seq = ?", seq)
        opened = await home.open("test")
        assert opened.state.lines == [line for line in room.state.lines if line.seq != seq]
        assert "1 damaged record" in opened.warnings[0]
        assert len(await home.rooms()) == 1
        sql(home, "UPDATE entries SET body = ? WHERE seq = ?", body, seq)


@pytest.mark.sqlite_only
async def test_a_home_of_the_first_format_is_upgraded(home, room):
    await room.send("Still here?")
    sql(home, "ALTER TABLE rooms DROP COLUMN floor")
    sql(home, "ALTER TABLE rooms DROP COLUMN owed")
    sql(home, "DROP TABLE notes")
    sql(home, "DROP TABLE guests")
    sql(home, "DROP TABLE invites")
    sql(home, "UPDATE alembic_version SET version_num = '1'")
    async with Home() as again:
        assert (await again.open("test")).state.lines == room.state.lines
        assert await Invites(again.store).of(room.id) == []


@pytest.mark.sqlite_only
async def test_a_newer_format_is_refused_and_left_alone(home, room):
    sql(home, "UPDATE alembic_version SET version_num = '99'")
    async with Home() as again:
        with pytest.raises(TertuliaError, match=r"format 99.*Update"):
            await again.rooms()
    assert sql(home, "SELECT version_num FROM alembic_version") == [("99",)]


@pytest.mark.sqlite_only
async def test_a_file_that_is_no_database_is_named(tmp_path):
    (tmp_path / "rooms.sqlite").write_text("not a database " * 100)
    async with Home(tmp_path) as home:
        with pytest.raises(TertuliaError, match=r"rooms\.sqlite: file is not a database"):
            await home.rooms()


async def test_the_migrations_make_todays_schema(home, room):
    def differences(connection):
        return compare_metadata(MigrationContext.configure(connection), schema.metadata)

    assert await home.store.read(differences) == []


async def test_writers_at_once_get_one_order_and_lose_no_change(home, room):
    async def write(each):
        for n in range(20):
            await each.store.append(room.id, [events.Noticed(str(n))], after=0)
            await Notes(each.store, "count", int).change("k", lambda old: (old or 0) + 1)

    async with Home() as other:
        await asyncio.gather(write(home), write(other))
    log = await home.store.append(room.id, (), after=room.state.seq)
    assert [entry.seq - room.state.seq for entry in log] == [*range(1, 41)]
    assert await Notes(home.store, "count", int).get("k") == 40


async def test_a_room_is_owed_until_its_turn_closes(home, room):
    await room.hear(events.HumanSpoke("h", "Sam", "Rent 100% or buy?"))
    assert [*await home.store.heads([], 0)] == [room.id]
    await room.carry_on()
    assert await home.store.heads([], 0) == {}
    assert [len(await home.rooms(search)) for search in ("RENT 100%", "R%t")] == [1, 0]
    await home.erase("test")
    assert await home.rooms() == []


def test_every_event_has_a_stored_kind():
    assert set(codec.KINDS.values()) == set(get_args(events.Event)) - {
        events.Damaged,
        events.SetAside,
    }


def test_an_old_record_is_upgraded_and_a_newer_one_refused(monkeypatch):
    with pytest.raises(TertuliaError, match="newer"):
        codec.decode("noticed", 2, "{}")
    monkeypatch.setitem(codec.UPGRADES, "noticed", [lambda old: {"text": old["words"]}])
    assert codec.decode("noticed", 1, '{"words": "Hi"}') == events.Noticed("Hi")
    assert codec.decode(*codec.encode(events.Noticed("Hi"))) == events.Noticed("Hi")


async def test_a_message_that_two_processes_take_is_kept_once(home, room):
    message = events.HumanSpoke("h", "Sam", "Well?", "nonce")
    for _ in "12":
        assert len(await home.store.append(room.id, [message], after=room.state.seq)) == 1
