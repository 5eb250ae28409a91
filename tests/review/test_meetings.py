"""A meeting is reviewed by the moves that its experts declared."""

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
