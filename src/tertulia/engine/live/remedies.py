"""Rewords messages for the web app, so that they name a page's control instead of a flag."""

import re

_IN_SETTINGS = "in Room settings"
_WITH_A_MODEL = r"with --model(?: or `tertulia models use SPEC`)?"
_ON_A_PAGE = {
    r"with --\w+, or in the room's settings": _IN_SETTINGS,
    _WITH_A_MODEL: _IN_SETTINGS,
    r"give --model to send the room elsewhere": f"choose another model {_IN_SETTINGS}",
    r"give --model, --budget and --brief again": f"fill them in again {_IN_SETTINGS}",
    r"([Rr]aise|lower) --(budget|history)": rf"\1 the \2 {_IN_SETTINGS}",
    r"Name one with --producer-model, or use --producer local": "Choose one, or another producer",
    r"in the web app's settings": "in Settings",
    r"with `tertulia models allow (\S+)`": r"by choosing a model of \1 once in Settings",
    r"with `tertulia models`": "in Settings",
    r"then run `tertulia models check \S+`": "then check it in Settings",
    r"Name the variable that holds the key in this server's settings": "Enter one in Settings",
    r"Give (?:one|the ones to seat) with --cast": "Import it in a terminal, with --cast",
    r"with --conversation, by its number": "by its number",
    r"with `tertulia tools search`": _IN_SETTINGS,
    r"Give another with `tertulia tools search \S+`": "Enter another",
    # A review's findings.
    r"Use --producer local(?: with --attendance staged)?": f"Turn the producer on {_IN_SETTINGS}",
    r"Lower --turns": "Allow the meeting fewer turns",
    r"Turn on --echo-check, and hear": "Hear",
    r"with --attendance staged": f"under “Who answers” {_IN_SETTINGS}",
    r"Turn on --ground, give": "Give",
    r"raise --challenge": "raise the Challenge dial",
}


def for_a_page(message: str) -> str:
    for flags, control in _ON_A_PAGE.items():
        message = re.sub(flags, control, message)
    return message


def outside_a_room(message: str) -> str:
    """Rewords a message for a page that has no room, and so no room settings to point to."""
    return for_a_page(message).replace(f" {_IN_SETTINGS}", "")


def for_a_council(message: str) -> str:
    """On a council's page, each founder's model has a field of its own."""
    return for_a_page(re.sub(_WITH_A_MODEL, "under “Change the models”", message))
