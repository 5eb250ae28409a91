"""The histories that people have: apps' exports, and pasted text."""

import io
import json
import zipfile

import pytest
from hypothesis import given, seed
from hypothesis import strategies as st

from tertulia.errors import InputError
from tertulia.exchange.transcripts.reading import Choices, transcript_in
from tertulia.exchange.transcripts.unpacking import transcript_text


def read(text, **choices):
    found = transcript_in(text, "f", Choices(**choices)).messages
    return [(each.author + "*" * (each.role == "human"), each.text) for each in found]


def node(parent, role, *parts, **more):
    message = {"author": {"role": role}, "content": {"parts": parts}} | more
    return {"parent": parent, "message": message}


def chatgpt(title):
    mapping = {
        "root": {"parent": None, "message": None},
        "s": node("root", "system", "Be brief."),
        "q": node("s", "user", {"asset_pointer": "file"}, f"{title}?"),
        "t": node("q", "assistant", "search()", recipient="web"),
        "a": node("t", "assistant", "Yes.\ue200cite\ue202turn0\ue201"),
        "old": node("q", "assistant", "Regenerated."),
    }
    return {"title": title, "mapping": mapping, "current_node": "a"}


def zipped(files):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return file.getvalue()


MANY = json.dumps([chatgpt("Hire"), chatgpt("Hire twice"), chatgpt("Öfen")])


@pytest.mark.parametrize(
    ("wanted", "asked"), [("2", "Hire twice"), ("hire", "Hire"), ("öf", "Öfen")]
)
def test_chatgpt_gives_the_chosen_conversation_as_it_was_last_shown(wanted, asked):
    assert read(MANY, conversation=wanted) == [("User*", f"{asked}?"), ("ChatGPT", "Yes.")]


@pytest.mark.parametrize(
    ("wanted", "cause"), [(None, "3 conv"), ("hir", "2 conv"), ("9", "no conv")]
)
def test_an_unclear_choice_lists_the_conversations(wanted, cause):
    with pytest.raises(InputError, match=f"(?s){cause}.*2. “Hire twice”"):
        read(MANY, conversation=wanted)


def test_claude_comes_without_its_thinking():
    blocks = [{"type": "thinking", "thinking": "Hm."}, {"type": "text", "text": "Yes."}]
    said = [{"sender": "human", "text": "Hire?"}, {"sender": "assistant", "content": blocks}]
    text = json.dumps([{"name": "Hiring", "chat_messages": said}])
    assert read(text) == [("User*", "Hire?"), ("Claude", "Yes.")]


@pytest.mark.parametrize(
    "stamp",
    [
        "3/14/25, 9:05\u202fPM - ",
        "14.03.25, 21:05 - ",
        "14.03.25,\xa021:05\xa0-\xa0",
        "[14/03/2025, 21:05:33] ",
        "[2025/3/14 下午9:05:33] ",
        "14/3/25, 9:05 p. m. - ",
    ],
)
def test_whatsapp(stamp):
    entries = [
        'Al named the group "Plan: B"',
        "Al 🌻: Hire?\nCash: low",
        "+44 7700 900123: No: wait",
    ]
    text = transcript_text(zipped({"_chat.txt": "".join(f"{stamp}{e}\n" for e in entries)}), "f")
    assert read(text) == [("Al 🌻*", "Hire?\nCash: low"), ("+44 7700 900123*", "No: wait")]
    assert "Left out 1" in transcript_in(text, "f").notes[0]


def test_an_iphones_notices_are_nobodys_words():
    lines = ["Team: \u200eAl made this group", "Al: Look", "Al: \u200eimage omitted"]
    marks = ["", "", "\u200e"]
    text = "\n".join(f"{m}[1/2/25, 09:00:00] {e}" for m, e in zip(marks, lines, strict=True))
    assert read(text) == [("Al*", "Look"), ("Al*", "image omitted")]


def test_a_zip_in_parts_is_imported_and_reviewed(tertulia, tmp_path):
    parts = {f"x/conversations-00{n}.json": json.dumps([chatgpt(t)]) for n, t in enumerate("AB")}
    (path := tmp_path / "export.zip").write_bytes(zipped(parts | {"user.json": "{}"}))
    assert tertulia("import", path).status == 2
    arrival = tertulia("import", path, "--conversation", "2", "--json").json
    assert (arrival["room"], arrival["speakers"]) == ("B", ["User", "ChatGPT"])
    assert len(tertulia("review", path, "--conversation", "A", "--json").json["messages"]) == 2


@pytest.mark.parametrize(
    ("file", "cause"),
    [(zipped({"a.png": ""}), "no single"), (zipped({"a": ""})[:20], "damaged")],
    # A ZIP holds the time, which must not get into a name that each worker works out for itself.
    ids=["no chat", "cut short"],
)
def test_a_useless_zip_is_refused(file, cause):
    with pytest.raises(InputError, match=cause):
        transcript_text(file, "f")


@pytest.mark.parametrize(
    ("text", "authors"),
    [
        (
            "You said:\nHire?\nChatGPT said:\nIt depends.\nCash: enough.\nTeam: Thin.",
            "You*,ChatGPT",
        ),
        ("User: Hire?\nAssistant: It depends.\nCash: Enough.\nTeam: thin", "User*,Assistant"),
        ("Al: It fails.\nSystem: Ubuntu 22.04\nwith 8 GB\nBo: Oh.", "Al,Bo"),
        ("Al: Hire.\nbob smith: I disagree\nAl: Why?", "Al,bob smith,Al"),
        ("Al: Hire?\nBo: Look.\nCash: six months\nAl: So?\nBo: No.\nCy: Agreed.", "Al,Bo,Al,Bo,Cy"),
        ("Al: Hire?\nBo: Maybe.\nCash: six months\ngross margin: 40%\nCy: ok", "Al,Bo,Cy"),
        ("Al: Hi.\nhere is the plan: go\nBo: ok", "Al,Bo"),
        ("[09:00] Al: Hi.\nCash: Low.\n[09:01] Bo: Ho.", "Al,Bo"),
        ("[2025-01-05 09:00:00] Al: Hi.\n[2025-01-05 09:00:09] Bo: Ho.", "Al,Bo"),
        ("Our chat\n1/5/25, 09:00 - Al: Hi.\n1/5/25, 09:01 - Bo: Ho.", "Al*,Bo*"),
        ("Al: Run\n```\nBo: Done.", "Al,Bo"),
    ],
)
def test_who_spoke_in_plain_text(text, authors):
    assert [author for author, _ in read(text)] == authors.split(",")


def test_the_speakers_are_shown_and_can_be_corrected(tertulia):
    text = b"Al: Hire?\nCash: Low.\nR2 (the droid): No.\nSystem: Yes."
    shown = tertulia("import", "-", stdin=text)
    assert "Al (1), Cash (1)" in shown.err + shown.out
    assert read(text.decode(), speakers="al, R2, System", people="Al") == [
        ("Al*", "Hire?\nCash: Low."),
        ("R2", "No."),
        ("System", "Yes."),
    ]
    assert tertulia("import", "-", "--speakers", "Bo", stdin=text).status == 2


STARTS = ["", "Al: ", "bob smith: ", "System: ", "tool: ", "Note: ", "User: ", "**Bo:** ", "```\n"]
STARTS += ["You said:\n", "ChatGPT said:\n", "Cy:\n", "[09:00] Al: ", "\n", "Assistant: Well "]


@seed(1)
@given(
    st.lists(st.sampled_from([e for e in STARTS if "`" not in e])),
    st.lists(st.sampled_from(STARTS)),
)
def test_no_line_is_lost_repeated_or_moved(before, after):
    starts = [*before, "User: ", *after]
    text = "\n".join(f"{start}w{number}w" for number, start in enumerate(starts))
    words = " ".join(said for _, said in read(text)).split()
    assert [e for e in words if e[0] == "w"] == [f"w{n}w" for n in range(len(starts))]
