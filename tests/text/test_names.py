import pytest

from tertulia.languages.roster import Roster

NAMES = ["Ann", "Anna", "Ann Lee", "Will", "李明", "Zoë", "C++ Guru", "민수"]
ROSTER = Roster(
    {name: [name] for name in NAMES}
    | {"doc": ["Dr. O'Neil", "doc"], "money": ["Investor", "money"]}
)


@pytest.mark.parametrize(
    ("text", "addressed"),
    [
        ("@Anna yes or no?", ["Anna"]),
        ("@will and @ANNA, then @Will again", ["Will", "Anna"]),
        ("@Ann Lee, will annual billing work? Mail bob@anna.example", ["Ann Lee"]),
        ("@Ann leeks or onions?", ["Ann"]),
        ("@Annabel hello", []),
        ("@Dr. O’Neil?", ["doc"]),
        ("@O'Neil?", ["doc"]),
        ("@c++ guru is this legal?", ["C++ Guru"]),
        ("@Zoe\u0308?", ["Zoë"]),
        ("@zoe?", ["Zoë"]),
        ("＠李明你呢", ["李明"]),
        ("我想问@李明这个", ["李明"]),
        ("@민수는 어때?", ["민수"]),
        ("请问李明怎么看？", ["李明"]),
        ("李明，你说呢", ["李明"]),
        ("Anna, was Will too harsh?", ["Anna"]),
        ("doc, your view?", ["doc"]),
        ("Anna and Will, what now?", ["Anna", "Will"]),
        ("What do you think, Will?", ["Will"]),
        ("What does Zoë think?", ["Zoë"]),
        ("Anna, ask @Will", ["Will"]),
        ("Anna, rent or buy?", ["Anna"]),
        ("Anna: thoughts?", ["Anna"]),
        ("李明：你怎么看", ["李明"]),
        ("I disagree, Anna.", ["Anna"]),
        ("Anna what do you think?", ["Anna"]),
        ("What about you Will?", ["Will"]),
        ("@Anna and Will, thoughts?", ["Anna", "Will"]),
        ("@Anna@Will hi", ["Anna", "Will"]),
        ("@Dr O'Neil?", ["doc"]),
        ("> @Anna said so\nIs it true?", []),
        ("Anna: rent\nWill: buy\nWho is right?", []),
        ("Anna, my landlady, wants out. What now?", []),
        ("Thanks, Anna. What do the rest of you think?", []),
        ("What do you lack most: time, money?", []),
        ("Money, not time, is my trouble.", []),
        ("我要不要去问问李明再签？", []),
        ("Will it rain?", []),
        ("I think Anna is wrong.", []),
        ("李明说得不对", []),
        ("Money, time and patience are short.", []),
        ("I need money, and soon.", []),
        ("Try `@Anna` or https://example.org/@Will", []),
        ("```\n@Anna\n```", []),
    ],
)
def test_who_is_spoken_to(text, addressed):
    assert ROSTER.addressed(text) == addressed


def test_mentions_of_nobody():
    assert ROSTER.strangers("@Anna @Gandalf a@b.example @types/node") == ["gandalf"]
