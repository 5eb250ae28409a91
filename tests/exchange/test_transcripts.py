"""Transcripts, as other tools write them."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tertulia.errors import InputError
from tertulia.exchange.transcripts.reading import read_transcript

TALK = [("user", "human", "Rent, or buy?"), ("Ann", "persona", "Rent.\n\nFor now: yes.")]
OURS = [{"author": author, "role": role, "text": text} for author, role, text in TALK]
CHAT = [
    {"role": "system", "content": "Be brief."},
    {"role": "user", "name": "user", "content": [{"type": "text", "text": TALK[0][2]}]},
    {"role": "assistant", "name": "Ann", "content": TALK[1][2]},
]
TAVERN = [
    {"user_name": "user", "character_name": "Ann", "chat_metadata": {}},
    {"name": "user", "is_user": True, "mes": TALK[0][2]},
    {"name": "Ann", "is_user": False, "mes": TALK[1][2]},
]


def lines(rows, end="\n"):
    return "".join(json.dumps(row) + end for row in rows)


@pytest.mark.parametrize(
    "text",
    [
        lines(OURS),
        lines(OURS, "\r\n\r\n"),
        json.dumps(OURS, indent=2),
        json.dumps({"messages": CHAT}),
        lines(TAVERN),
        json.dumps([{"source": a, "content": t, "type": "TextMessage"} for a, _, t in TALK]),
        json.dumps([{"agent": a, "message": t} for a, _, t in TALK]),
        'Speaker;Message\nuser;Rent, or buy?\nAnn;"Rent.\n\nFor now: yes."\n',
        "".join(f"---------- TextMessage ({a}) ----------\n{t}\n" for a, _, t in TALK),
        "".join(f"{a} (to chat_manager):\n\n{t}\n\n{'-' * 80}\n" for a, _, t in TALK),
    ],
)
def test_each_format_gives_the_same_messages(text):
    assert [(m.author, m.role, m.text) for m in read_transcript(text, "f")] == TALK


def test_a_label_inside_a_message_is_not_a_speaker():
    text = "Ann: Rent.\nNote: it is dear.\nBo: Buy.\nAnn: No.\nBo: Yes.\n"
    assert [m.author for m in read_transcript(text, "f")] == ["Ann", "Bo", "Ann", "Bo"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (" \n", "f is empty"),
        (lines(OURS) + '{"author": "Bo", "te', "f, line 3: this is not valid JSON"),
        ("Only some prose.", "No messages were found in f"),
        ("author,text\nAnn,Hi\n,Lost\n", "row 3: it has no author"),
        ("[" * 100_000, "not valid JSON"),
    ],
    ids=range(5),
)
def test_a_bad_file_is_refused_with_its_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        read_transcript(text, "f")


KEYS = st.sampled_from(["messages", "role", "name", "content", "text", "agent_states", "stage1"])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=4),
)


@given(VALUES.map(json.dumps) | st.text())
def test_anything_is_read_or_refused(text):
    try:
        messages = read_transcript(text, "the-file")
    except InputError as error:
        assert "the-file" in str(error)
    else:
        assert all(each.author and each.text.strip() for each in messages)


@pytest.mark.parametrize(
    ("text", "authors"),
    [
        ("Al (PM): Ship.\nBo (Eng): No.\nCy: Hm.", "Al Bo Cy"),
        ("System: Be brief.\nAl: Hi.\nBo: Ho.", "Al Bo"),
        ("Al: See:\n---------- Forwarded message ----------\nIt is late.\nBo: Oh.", "Al Bo"),
        ("Al: Run\n```ls -la```\nBo: Done.", "Al Bo"),
        ("Al: Soup?\nBo: Yes.\nIngredients:\nLeeks", "Al Bo"),
        ("Exported Jan 5, 2025\n" + lines(OURS), "user* Ann"),
        (
            '[{"role":"user","name":"Al","content":"Hi"},{"role":"assistant","content":"Ho"}]',
            "Al* Assistant",
        ),
        ('[{"role":"assistant","name":"user_proxy","content":"Hi"}]', "user_proxy*"),
        ('[{"from":"system","value":"Be brief."},{"from":"human","value":"Hi"}]', "human*"),
    ],
)
def test_who_spoke(text, authors):
    found = [each.author + "*" * (each.role == "human") for each in read_transcript(text, "f")]
    assert found == authors.split()


@pytest.mark.parametrize("name", ["Ann\u00a0Lee", "Zoe\u0308", "राम", "สมศักดิ์"])
def test_a_name_may_have_marks_and_any_space(name):
    messages = read_transcript(f"User: Hi\n{name}: Rent.\nWill: Buy.", "a file")
    assert [each.text for each in messages] == ["Hi", "Rent.", "Buy."]
