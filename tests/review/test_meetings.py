"""A meeting is reviewed by the moves that its experts declared."""

from tertulia.exchange.transcripts.message import Declared, Message
from tertulia.exchange.transcripts.rooms import messages_of
from tertulia.review.measures import Measures
from tertulia.review.page import review_html
from tertulia.review.report import finding_sheets, review_report
from tertulia.room import events
from tertulia.room.meeting_events import Contributed, Convened
from tertulia.room.staging import Staging
from tertulia.room.state import RoomState


def measured(order, moves):
    log = [Convened("Ship?", 20), events.HumanSpoke("h", "Tom", "Ship?")]
    for number, (name, move) in enumerate(zip(order, moves, strict=True)):
        text = f"Point{number}" + "!" * (number % 3 * 9)
        log += [events.TurnOpened(2, "off", 0, Staging((), ""))]
        log += [events.PersonaSpoke(name, name, text), Contributed(name, name, move, text)]
        log += [Contributed("E", "E", "pass"), events.TurnClosed("answered")]
    return Measures(messages_of(RoomState.of(log)), lambda *_: "statement")


def test_challenges_are_counted_and_a_voice_with_half_the_turns_is_named():
    seen = measured("ABACABCADABACA", ["challenge", "answer"] * 7)
    report = review_report(seen)
    assert [each["move"] for each in report["messages"][1:]] == ["challenge", "statement"] * 7
    assert [each["text"] for each in report["findings"]] == ["A took 7 of 14 turns, and D took 1."]
    assert report["changes"] == ["Narrow A's lane in the cast, and call on D by name."]
    assert finding_sheets(seen)[-1].notes == [f"1. {report['changes'][0]}"]
    assert "call on D by name.</li></ol>" in review_html(seen)


def test_an_even_meeting_with_no_challenge():
    report = review_report(measured("ABCBACCAB", ["proposal"] * 9))
    assert [each["kind"] for each in report["findings"]] == ["unchallenged"]


def test_the_moderator_has_no_share_and_is_no_source_of_repetition():
    ruling = "The launch waits until the payment audit is finished."
    said = [Message("Moderator", ruling), Declared("A", ruling, "persona", "answer")]
    report = review_report(Measures(said * 2, lambda *_: "statement"))
    assert report["floor"] == {"A": 1}
    assert [each["repeats"] for each in report["messages"]] == [None, 0, None, 1]
    assert [each["messages"] for each in report["findings"]] == [[1, 3]]


def test_a_meeting_is_advised_only_of_what_changes_a_meeting():
    said = [Declared(name, f"{name}x " * 130, "persona", "challenge") for name in "ABABAB"]
    found = review_report(Measures(said, lambda *_: "statement"))["findings"]
    assert {"walls", "uniform"} <= {each["kind"] for each in found}
    assert not any("--" in each["remedy"] for each in found)
