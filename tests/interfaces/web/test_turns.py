"""The server owns the turn: whatever happens to a viewer, the full text is there exactly once."""

import asyncio
import threading

import pytest

from tertulia.engine.home import Home
from tertulia.engine.live.live_room import Pace
from tertulia.errors import TertuliaError
from tertulia.interfaces.web.routes import watching
from tertulia.models.base import Fault, Finish, ModelError
from tertulia.room import events
from tests.scripted import HANG

FIRST = "Rents in that street have doubled in ten years, so the old lease is worth keeping. "
REST = "Do not sign a new one."


def said(update):
    return [item["text"] for item in update["items"] if item["kind"] == "message"]


def outcomes(update):
    return [item["status"] for item in update["items"] if item["kind"] == "outcome"]


def speaking(update):
    return update["live"]["phase"] == "speaking"


def persona(seat, name):
    return next(each for each in seat.look()["room"]["personas"] if each["name"] == name)


@pytest.fixture
def gate(model):
    """The next reply waits, part written, until this is set."""
    model.script([FIRST, gate := threading.Event(), REST, Finish()])
    return gate


def test_a_message_is_acknowledged_before_it_is_answered(owner, gate):
    sent = owner.say("@Anna should I renew?")
    during = owner.when(speaking)
    assert [item["id"] for item in during["items"]] == [sent]
    assert FIRST.startswith(during["live"]["drafts"][0]["text"])
    gate.set()
    after = owner.settled()
    assert said(after) == ["@Anna should I renew?", FIRST + REST]
    assert after["items"][-1] | {"status": "answered", "answers": sent} == after["items"][-1]
    assert after["live"]["drafts"] == []


def test_a_dropped_stream_resumes_with_nothing_lost_or_doubled(owner, gate):
    owner.say("@Anna should I renew?")
    seen = []
    with owner.events() as stream:
        for _, update in stream:
            seen += said(update)
            if speaking(update):
                break
    with owner.events({"Last-Event-ID": str(update["seq"])}, after=0) as stream:
        for _, update in stream:
            gate.set()
            seen += said(update)
            assert not update["reset"]
            assert len(seen) + len(update["live"]["drafts"]) == 2
            if update["live"]["phase"] == "idle":
                break
    assert seen == ["@Anna should I renew?", FIRST + REST]


def test_a_viewer_that_reads_nothing_holds_nobody_up(owner, model):
    with owner.events():
        for number in range(12):
            owner.ask(f"@Anna {number} {('long' * 15 + ' ') * 3_000}")
    assert outcomes(owner.look()) == ["answered"] * 12


def test_a_restart_resumes_the_turn(served, owner, model, gate):
    owner.say("@Anna should I renew?")
    with owner.events() as stream:
        next(update for _, update in stream if speaking(update))
        served.stop()
        assert "gone" not in [name for name, _ in stream]
    model.script(FIRST + REST)
    served.start()
    after = owner.settled()
    assert said(after) == ["@Anna should I renew?", FIRST + REST]
    assert outcomes(after) == ["answered"]
    assert after["room"]["spending"]["calls"] == 2


def test_a_message_that_another_process_left_unanswered_is_shown_and_answered(owner):
    async def leave_a_message():
        async with Home() as home:
            await (await home.open("test")).log(events.HumanSpoke("h1", "Tom", "@Will a loan?"))

    with owner.events() as stream:
        next(stream)
        asyncio.run(leave_a_message())
        next(update for _, update in stream if outcomes(update))
    assert said(owner.look()) == ["@Will a loan?", "This is reply number 1."]


def test_a_message_sent_again_is_not_doubled_even_after_a_restart(served, owner):
    sent = owner.say("@Anna hello there", nonce="n-1")
    owner.settled()
    served.restart()
    assert owner.say("@Anna hello there", nonce="n-1") == sent
    assert len(said(owner.settled())) == 2


def test_a_message_sent_mid_turn_gets_the_next_turn(owner, gate):
    first = owner.say("@Anna should I renew?")
    owner.when(speaking)
    second = owner.say("@Will and a loan?")
    gate.set()
    ends = [item for item in owner.settled()["items"] if item["kind"] == "outcome"]
    assert [(end["status"], end["answers"]) for end in ends] == [
        ("answered", first),
        ("answered", second),
    ]


def test_stop_keeps_what_was_shown_and_cancels_the_call(owner, model, gate):
    owner.say("@Anna should I renew?")
    owner.when(speaking)
    owner.do("POST", "/stop")
    after = owner.settled()
    assert (said(after)[1], outcomes(after), model.cancelled) == (FIRST.strip(), ["stopped"], 1)


def test_a_failure_gives_its_cause_and_a_retry_answers(owner, model):
    model.script(ModelError(Fault.BAD_KEY, "The key was refused."))
    failed = owner.ask("@Anna should I renew?")
    assert [(i["fault"], i["text"]) for i in failed["items"] if i["kind"] == "failure"] == [
        ("bad_key", "The key was refused.")
    ]
    owner.do("POST", "/turns", {"kind": "retry"})
    assert outcomes(owner.settled()) == ["answered"]


def test_a_turn_that_cannot_be_logged_is_reported_and_not_paid_for_again(
    served, owner, model, gate
):
    append = served.home.store.append

    async def full(room, new, **options):
        if new:
            raise TertuliaError("The disk is full.")
        return await append(room, new, **options)

    owner.say("@Anna should I renew?")
    owner.when(speaking)
    served.home.store.append = full
    gate.set()
    owner.settled()
    assert (owner.look()["room"]["warnings"], len(model.requests)) == (["The disk is full."], 1)
    served.home.store.append = append
    owner.do("POST", "/turns", {"kind": "retry"})
    after = owner.settled()
    assert (outcomes(after), after["room"]["warnings"]) == (["answered"], [])


def test_a_room_begun_on_another_server_fails_visibly(new_room, monkeypatch, model):
    monkeypatch.setenv("OPENAI_BASE_URL", "http://127.0.0.1:9/v1")
    seat = new_room()
    monkeypatch.delenv("OPENAI_BASE_URL")
    end = seat.ask("@Anna hello there")["items"][-1]
    assert (end["status"], "OPENAI_BASE_URL" in end["why"], model.requests) == ("failed", True, [])


def test_regenerate_replaces_the_last_turn_for_viewers_and_models(served, owner, model):
    model.script("Sell the flat to a heron.", "Keep the flat for ever.")
    before = owner.ask("@Anna what now?")
    owner.do("POST", "/turns", {"kind": "regenerate"})
    owner.settled()
    after = owner.look(after=before["seq"])
    assert after["reset"]
    assert said(after) == ["@Anna what now?", "Keep the flat for ever."]
    assert after["room"]["spending"]["calls"] == 2
    assert model.requests[0].seed != model.requests[1].seed
    served.restart()
    assert owner.look()["items"] == after["items"]
    owner.ask("@Will and you?")
    assert "Keep the flat" in model.requests[-1].user
    assert "Sell the flat" not in model.requests[-1].user


def test_an_edit_stops_the_turn_and_replaces_the_message(owner, model):
    owner.ask("@Will hello there")
    model.script([FIRST, HANG])
    typo = owner.say("@Anna should I rennet?")
    assert owner.when(speaking)["room"]["editable"] == typo
    owner.do("PUT", f"/messages/{typo}", {"text": "@Anna should I renew?"})
    after = owner.settled()
    assert said(after)[2:] == ["@Anna should I renew?", "This is reply number 3."]
    assert outcomes(after) == ["answered", "answered"]
    assert "rennet" not in model.requests[-1].user + owner.send("GET", "/export").text


def test_a_refused_edit_leaves_the_turn_running(owner, model):
    old = owner.say("@Will hello there")
    owner.settled()
    model.script([FIRST, HANG])
    owner.say("@Anna should I renew?")
    owner.when(speaking)
    assert owner.send("PUT", f"/messages/{old}", {"text": "Changed."}).status_code == 400
    assert speaking(owner.look())


def test_calling_on_someone_and_letting_them_continue(owner):
    owner.ask("@Anna what now?")
    will = persona(owner, "Will")
    assert will["benched"]
    owner.do("POST", "/turns", {"kind": "call", "personas": [will["id"]]})
    assert owner.settled()["items"][-2]["name"] == "Will"
    owner.do("POST", "/turns", {"kind": "continue", "turns": 2})
    assert len(outcomes(owner.settled())) == 4


def call(seat, name):
    return seat.send("POST", "/turns", {"kind": "call", "personas": [persona(seat, name)["id"]]})


def speakers(update):
    return [item["name"] for item in update["items"] if item.get("role") == "persona"]


def test_everyone_called_on_during_a_turn_speaks(owner, model, gate):
    model.script("Loans are dear.", "The roof needs work.")
    owner.say("@Anna should I renew?")
    owner.when(speaking)
    assert [call(owner, name).status_code for name in ("Will", "Zoë")] == [204, 204]
    gate.set()
    assert sorted(speakers(owner.settled())) == ["Anna", "Will", "Zoë"]


def test_a_call_does_not_take_the_turn_of_a_waiting_message(owner, gate):
    owner.say("@Anna should I renew?")
    owner.when(speaking)
    owner.say("@Will and a loan?")
    assert "is waiting" in call(owner, "Zoë").json()["error"]
    gate.set()
    assert speakers(owner.settled()) == ["Anna", "Will"]


def test_a_turn_cut_by_a_guests_edit_is_not_put_down_to_the_owner(owner, invite, gate):
    guest = invite(owner, "Mara")
    guest.say("@Anna should I renew?")
    owner.when(speaking)
    guest.do("PUT", f"/messages/{guest.say('@Will a lone?')}", {"text": "@Will a loan?"})
    assert "Mara stopped this turn." in [item.get("why") for item in owner.settled()["items"]]


def test_a_quiet_stream_is_pinged(owner, monkeypatch):
    monkeypatch.setattr(watching, "PING_SECONDS", 0)
    with owner.events() as stream:
        assert [next(stream)[0], next(stream)[0]] == ["update", "ping"]


class TestBursts:
    @pytest.fixture
    def pace(self):
        return Pace(quiet=3600, longest=3600)

    def test_someone_alone_does_not_wait(self, owner, invite):
        invite(owner, "Mara")
        assert outcomes(owner.ask("@Anna what now?")) == ["answered"]

    def test_a_burst_is_one_turn(self, served, owner, invite, model):
        guest = invite(owner, "Mara")
        with owner.events() as one, guest.events() as other:
            next(one), next(other)
            owner.say("@Anna what now?")
            last = guest.say("@Anna and what about the roof?")
            assert owner.look()["live"]["phase"] == "gathering"
            assert model.requests == []
            # What is owed is in the log, so it outlasts the wait.
            served.restart()
        ends = [item for item in owner.settled()["items"] if item["kind"] == "outcome"]
        assert [end["answers"] for end in ends] == [last]

    def test_stop_ends_the_wait(self, owner, invite, model):
        with invite(owner, "Mara").events() as stream:
            next(stream)
            owner.say("@Anna what now?")
            owner.do("POST", "/stop")
            assert (outcomes(owner.settled()), model.requests) == (["stopped"], [])


@pytest.mark.parametrize("pace", [Pace(quiet=3600, longest=0.2), Pace(quiet=0.2, longest=3600)])
def test_the_wait_ends_at_a_pause_or_at_its_cap(owner, invite):
    with invite(owner, "Mara").events() as stream:
        next(stream)
        assert outcomes(owner.ask("@Anna what now?")) == ["answered"]
