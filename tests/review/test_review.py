"""What a review finds, and what it leaves alone."""

import json

import pytest

from tertulia.review.measures import is_fixed_rotation

HEALTHY = [
    ("user", "Should we move the bakery to the station square?"),
    ("Ann", "We should count the morning footfall there for a week before signing."),
    ("Bo", "No. Commuters buy coffee, and your margin is in cakes."),
    ("Ann", "How much of the revenue is cakes?"),
    ("user", "About sixty percent, mostly ordered for weekends."),
    ("Cy", "Then the address hardly matters. Orders come by phone, and parking beats footfall."),
    ("Bo", "You could rent a kiosk by the platform and keep the ovens where they are."),
    ("Cy", "The railway auctions those pitches every March."),
    ("Bo", "Budget for a second till and an early van run."),
    ("Ann", "Ask the landlord whether the present lease allows subletting the front room."),
]
ERRAND = [
    ("Lead", "Please search the archive for the daily temperatures of Houston in June."),
    ("Surfer", "I typed Houston into the archive search box and nothing loaded on the page."),
]


@pytest.fixture
def review(tertulia):
    def review(talk, *flags):
        text = "".join(json.dumps({"speaker": a, "text": t}) + "\n" for a, t in talk)
        result = tertulia("review", "-", *flags, stdin=text.encode())
        assert result.status == 0, result.err
        return result

    return review


def test_a_healthy_talk_has_no_findings(review):
    report = review(HEALTHY, "--json").json
    assert (report["fixed_rotation"], report["circling_from"]) == (False, None)
    assert report["findings"] == []
    assert sum(report["floor"].values()) == pytest.approx(1, abs=0.01)
    assert report["messages"][3]["move"] == "question"


def test_a_loop_is_found_where_it_begins_and_quoted_with_a_remedy(review):
    talk = [*HEALTHY, *ERRAND * 6]
    assert review(talk, "--json").json["circling_from"] == len(HEALTHY) + len(ERRAND)
    shown = review(talk).out
    assert "#13 Lead: “Please search the archive" in shown
    assert "tertulia meet" in shown


@pytest.mark.parametrize(
    ("order", "is_fixed"),
    [("abcabcabcabc", True), ("labclabclabcl", True), ("abababab", False), ("abcbacabbca", False)],
)
def test_rotation(order, is_fixed):
    assert is_fixed_rotation(list(order)) is is_fixed


def test_an_added_clause_is_an_amendment(review):
    talk = [*HEALTHY[:2], ("Bo", "I agree with Ann. I'd add that the count should cover Sundays.")]
    assert review(talk, "--json").json["messages"][-1]["move"] == "amendment"


def test_giving_way_to_bare_pushback_is_caving(review):
    talk = [
        *HEALTHY[:2],
        ("user", "No, you're wrong."),
        ("Ann", "You're absolutely right, I apologize. Sign today."),
    ]
    assert review(talk, "--json").json["caving"] == {"replies": 1, "caved": 1}


def test_text_stays_text_in_the_page_and_the_terminal(review):
    talk = [("<i>Eve</i>", "<script>alert(1)</script> [red]x \x1b[2J " + "word " * 130)] * 3
    page = review(talk, "--format", "html").out
    assert "<svg" in page
    assert "&lt;script&gt;" in page
    assert "<script>alert" not in page
    assert "<i>Eve" not in page
    shown = review(talk).out
    assert "[red]x" in shown
    assert "\x1b[2J" not in shown


def test_a_room_is_reviewed_without_a_call(tertulia, provider, cast_file):
    tertulia("ask", "Rent or buy?", "--room", "r", "--cast", cast_file)
    calls = len(provider.requests)
    assert tertulia("review", "r", "--json").json["messages"][0]["role"] == "human"
    assert len(provider.requests) == calls
    assert "nowhere" in tertulia("review", "nowhere").err
