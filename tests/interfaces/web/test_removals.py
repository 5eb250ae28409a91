"""What a person removes is gone from every view and export, and nothing else is."""

import threading

import pytest

from tertulia.engine.live import items, uploads
from tertulia.evaluation.ab import comparisons
from tertulia.models.base import Fault, Finish, ModelError
from tertulia.models.budget import Budget
from tests.interfaces.web.serving import Seat

NO_CREDIT = ModelError(Fault.NO_CREDIT, "There is no credit. Choose another model with --model.")


def kinds(update, kind):
    return [item for item in update["items"] if item["kind"] == kind]


def said(update):
    return [item["text"] for item in kinds(update, "message")]


def everywhere(served, seat):
    """All that the owner, an invited person or a reader of the disk can get at."""
    secret = seat.do("POST", "/invites")["path"].rpartition("/")[2]
    paths = [seat.path, f"{seat.path}/backstage", "/api/rooms", f"/api/invites/{secret}"]
    paths += [f"{seat.path}/export?format={each}" for each in ("jsonl", "md", "html", "archive")]
    answers = [served.owner.get(path).raise_for_status() for path in paths]
    files = [each.read_bytes() for each in served.home.path.glob("rooms.sqlite*")]
    return b"".join([*files, *(each.content + str(each.headers).encode() for each in answers)])


def test_an_edit_leaves_nothing_of_the_old_text(served, new_room, model):
    owner = new_room()
    model.script("So 91000 is a lot.", "Another word on 91000.")
    owner.ask("@Anna my salary is 91000. Should I quit?")
    owner.do("POST", "/turns", {"kind": "regenerate"})
    assert b"91000" in everywhere(served, owner)
    owner.do("PUT", f"/messages/{owner.settled()['room']['editable']}", {"text": "Should I quit?"})
    assert owner.settled()["room"]["name"] == "Should I quit?"
    assert b"91000" not in everywhere(served, owner)
    assert served.owner.get("/api/rooms?q=91000").json() == []


def test_a_name_that_the_owner_chose_outlives_an_edit(owner):
    owner.do("PUT", f"/messages/{owner.ask('Hello')['room']['editable']}", {"text": "Hi"})
    assert owner.settled()["room"]["name"] == "test"


@pytest.mark.parametrize("how", ["detach", "replace", "brief"])
def test_a_file_or_a_brief_that_is_taken_away_is_erased(served, owner, how):
    if how == "brief":
        owner.do("PATCH", "", {"brief": "The code is otter-7731."})
    else:
        served.owner.post(f"{owner.path}/files?name=a.txt", content=b"The code is otter-7731.")
    owner.ask("@Anna what is the code?")
    assert b"otter-7731" in everywhere(served, owner)
    if how == "replace":
        served.owner.post(f"{owner.path}/files?name=a.txt", content=b"The code is hidden.")
    elif how == "detach":
        owner.do("DELETE", "/files?name=a.txt")
    else:
        owner.do("PATCH", "", {"brief": ""})
    assert b"otter-7731" not in everywhere(served, owner)
    served.restart()
    assert len(owner.look()["room"]["files"]) == (how == "replace")


def test_a_failed_regenerate_loses_nothing_and_can_be_tried_again(served, owner, model):
    model.script('<document title="Plan">\nOne.\n</document>')
    owner.ask("@Anna make it a doc")
    model.script('<document number="1">\nTwo.\n</document>')
    before = owner.ask("Add a budget section.")
    model.script(NO_CREDIT)
    owner.do("POST", "/turns", {"kind": "regenerate"})
    after = owner.settled()
    assert (said(after), after["room"]["artifacts"]) == (said(before), before["room"]["artifacts"])
    (failure,) = kinds(after, "failure")
    assert failure["text"] == "There is no credit. Choose another model in Room settings."

    served.restart()
    model.script('<document number="1">\nThree.\n</document>')
    owner.do("POST", "/turns", {"kind": "retry"})
    (earlier,) = kinds(owner.settled(), "earlier")
    assert "Two." in earlier["html"]
    assert owner.do("GET", "/artifacts/1/2")["text"] == "Three."


def test_a_stopped_regenerate_puts_the_answer_back(owner, model):
    first = said(owner.ask("@Anna should I renew?"))
    model.script(["A whole sentence of some length. And then ", threading.Event()])
    owner.do("POST", "/turns", {"kind": "regenerate"})
    owner.when(lambda now: now["live"]["phase"] == "speaking")
    owner.do("POST", "/stop")
    assert said(owner.settled()) == first


def test_try_again_does_the_same_job(owner, model):
    model.script('<document title="Plan">\nOne.\n</document>')
    author = kinds(owner.ask("Make it a doc"), "artifact")[0]["author"]
    model.script(NO_CREDIT, NO_CREDIT, '<document number="1">\nTwo.\n</document>')
    owner.ask("Add a budget section.")
    for _ in range(2):
        owner.do("POST", "/turns", {"kind": "retry"})
        now = owner.settled()
    written = [(each["author"], each["number"], each["version"]) for each in kinds(now, "artifact")]
    assert (written, kinds(now, "failure")) == ([(author, 1, 1), (author, 1, 2)], [])


def test_a_guests_edit_leaves_the_answers_to_others(served, owner, invite, model):
    guest = invite(owner, "Ben")
    model.script([gate := threading.Event(), "First.", Finish()], "To you both.")
    owner.say("@Anna hello")
    owner.when(lambda now: now["live"]["next"] or now["live"]["drafts"])
    owner.say("@Anna should I renew?")
    line = guest.say("@Anna my pin is 4471")
    assert guest.send("PUT", f"/messages/{line}", {"text": "Oops"}).status_code == 400
    gate.set()
    owner.when(lambda now: "To you both." in said(now) and now["live"]["phase"] == "idle")
    guest.do("PUT", f"/messages/{line}", {"text": "@Anna never mind my pin"})
    assert {"First.", "To you both."} < set(said(owner.settled()))
    assert b"is 4471" not in everywhere(served, owner)


def test_a_guests_edit_keeps_the_owners_turns_without_its_secrets(served, owner, invite, model):
    guest = invite(owner, "Ben")
    model.script("Keep yak81 safe.", "Change yak81 within 30 days.")
    line = guest.ask("@Anna my pin is yak81, for 30 days")["room"]["editable"]
    owner.do(
        "POST",
        "/turns",
        {"kind": "call", "personas": [owner.settled()["room"]["personas"][1]["id"]]},
    )
    owner.settled()
    guest.do("PUT", f"/messages/{line}", {"text": "@Anna never mind"})
    assert "Change […] within 30 days." in said(owner.settled())
    assert b"yak81" not in everywhere(served, owner)


def test_an_edit_erases_a_comparisons_copy(served, owner, model):
    line = owner.ask("@Anna my pin is elk9.")["room"]["editable"]

    async def compare():
        cases = await comparisons.cases_in(served.home, [comparisons.Source("test")])
        study = await comparisons.begin(served.home, "c", ({"debate": 0}, {"debate": 4}), cases)
        await comparisons.Comparison(served.home, study, Budget(None, print)).run(cases, 1, None)

    served.run(compare())
    assert "elk9" in served.owner.get("/api/pairs?comparison=c").text
    owner.do("PUT", f"/messages/{line}", {"text": "@Anna hello"})
    owner.settled()
    assert b"elk9" not in everywhere(served, owner)


def test_the_brief_is_shown_to_guests_or_else_left_out(owner, invite, model):
    owner.do("PATCH", "", {"brief": "We are nearly broke."})
    guest = invite(owner, "Ben")
    for seat in (guest, owner):
        seat.ask("@Anna how are we doing?")
    assert "broke" not in str(model.requests) + str(guest.look())
    owner.do("POST", "/invites", {"shares_brief": True})
    assert guest.ask("@Anna and now?")["room"]["shared_brief"] == "We are nearly broke."
    assert "broke" in model.requests[-1].system


def test_a_revoked_guest_is_gone_and_can_come_back_as_themselves(served, owner, invite):
    ben = invite(owner, "Ben").ask("@Anna hello")["room"]["you"]["id"]
    owner.do("DELETE", f"/invites/{owner.do('GET', '/invites')[0]['id']}")
    now = owner.ask("Ben, are you there?")
    assert [each["name"] for each in now["room"]["people"]] == ["Ola"]
    assert kinds(now, "outcome")[-1]["status"] == "answered"
    assert invite(owner, "ben").look()["room"]["you"]["id"] == ben

    archive = served.owner.get(f"{owner.path}/export?format=archive").content
    restored = Seat(served.owner, served.owner.post("/api/imports", content=archive).json()["id"])
    assert invite(restored, "Ben").look()["room"]["you"]["id"] == ben


def test_a_guests_own_link_works_once_and_only_they_or_the_owner_get_it(served, owner, invite):
    ben, eve = invite(owner, "Ben"), invite(owner, "Eve")
    you = ben.look()["room"]["you"]
    assert eve.send("POST", f"/people/{you['id']}/link").status_code == 403
    for asker in (ben, owner):
        path = "/api/invites/" + asker.do("POST", f"/people/{you['id']}/link")["path"][8:]
        token = served.client().post(path, json={}).json()["token"]
        assert Seat(served.client(token), owner.id).look()["room"]["you"] == you
        assert served.client().post(path, json={}).status_code == 404
    assert ben.look()["room"]["you"] == you


def test_the_importer_says_who_they_are(served):
    talk = "".join(
        f'{{"author": "{name}", "role": "{role}", "text": "Hello."}}\n'
        for name, role in [("Ben", "human"), ("Sam", "human"), ("Ann", "persona")]
    )
    arrival = served.owner.post("/api/imports?name=a.jsonl", content=talk).json()
    owner = Seat(served.owner, arrival["id"])
    room = owner.look()["room"]
    assert (room["you"]["name"], room["unclaimed"]) == ("User", ["Ben", "Sam"])
    owner.do("PUT", "/me", {"name": "sam"})
    now = owner.ask("Ben was right.")
    assert len({each["author"] for each in kinds(now, "message") if each["name"] == "Sam"}) == 1
    assert (now["room"]["you"]["name"], now["room"]["unclaimed"]) == ("Sam", [])


def test_a_persona_muted_while_up_next_stays_silent(owner, model):
    model.script([gate := threading.Event(), "Yes.", Finish()])
    owner.say("@Anna @Will well?")
    owner.when(lambda now: now["live"]["drafts"])
    owner.do("PATCH", f"/personas/{owner.look()['live']['next'][0]}", {"presence": "muted"})
    gate.set()
    assert said(owner.settled())[1:] == ["Yes."]


def test_a_turn_waits_for_a_file_that_is_being_read(served, owner, model, monkeypatch):
    began, gate, read = threading.Event(), threading.Event(), uploads.document_from

    def slowly(*given):
        began.set()
        gate.wait()
        return read(*given)

    monkeypatch.setattr(uploads, "document_from", slowly)
    path, text = f"{owner.path}/files?name=a.txt", b"The roof leaks."
    upload = threading.Thread(target=lambda: served.owner.post(path, content=text))
    upload.start()
    began.wait()
    owner.say("@Anna what does it say?")
    owner.when(lambda now: now["live"]["progress"])
    gate.set()
    upload.join()
    owner.settled()
    assert "The roof leaks." in model.requests[0].user


def test_rendering_holds_up_nobody_else(served, owner, monkeypatch):
    owner.ask("Hello")
    began, gate = threading.Event(), threading.Event()
    monkeypatch.setattr(items, "_html", lambda text: began.set() or (gate.wait() and text))
    opening = threading.Thread(target=owner.look)
    opening.start()
    began.wait()
    try:
        assert served.owner.get("/health", timeout=20).is_success
    finally:
        gate.set()
        opening.join()
