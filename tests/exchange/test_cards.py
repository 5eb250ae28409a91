"""Character cards, in and out."""

import base64
import io
import json
import struct
import zipfile
import zlib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tertulia.errors import InputError
from tertulia.exchange.casts.cards import containers, fields, png

DATA = {
    "name": "Zoë",
    "description": "{{Char}} keeps the inn. She distrusts {{user}}.{{// secret}}",
    "personality": "{{pick:dry,dry}}",
    "first_mes": "Wipe your boots, <USER>.",
    "mes_example": "<START>\n{{char}}: No credit.",
    "creator_notes": "Made on a Tuesday.",
    "extensions": {"other_app": {"depth": 4}},
    "novel_field": [1],
    "character_book": {
        "entries": [
            {"keys": ["cellar"], "content": "@@depth 2\nA wyvern sleeps there.", "enabled": True},
            {"keys": ["cellar"], "content": "It is haunted.", "enabled": False},
        ]
    },
}
CARD = json.dumps({"spec": "chara_card_v2", "spec_version": "2.0", "data": DATA}).encode()


def picture(kind, body):
    plain, chunk = png.with_texts(None, {b"Software": b"Paint"}), kind + body
    return plain + struct.pack(">I", len(body)) + chunk + struct.pack(">I", zlib.crc32(chunk))


def charx(**files):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name.replace("_", "."), content)
    return file.getvalue()


FILES = {
    "json": CARD.decode().encode("utf-16"),
    "v1": json.dumps(DATA).encode(),
    "older": json.dumps({"char_name": "Zoë", "char_persona": DATA["description"]}).encode(),
    "text": picture(b"tEXt", b"Chara\0" + base64.b64encode(CARD)),
    "packed": picture(b"zTXt", b"ccv3\0\0" + zlib.compress(base64.b64encode(CARD))),
    "international": picture(b"iTXt", b"chara\0\1\0en\0\0" + zlib.compress(base64.b64encode(CARD))),
    "charx": charx(card_json=CARD),
}


@pytest.fixture
def take(tertulia, tmp_path):
    def take(content, *flags, name="vet.bin"):
        (tmp_path / name).write_bytes(content)
        return tertulia("cast", "import", tmp_path / name, "--json", *flags)

    return take


@pytest.mark.parametrize("kind", FILES)
def test_every_container_gives_the_same_persona(take, kind):
    assert take(FILES[kind]).json["personas"] == [{"name": "Zoë", "card": "Zoë"}]


def test_a_character_greets_knows_its_lore_and_faces_the_speaker(take, tertulia, provider):
    take(CARD, "--name", "inn")
    flags = ("--cast", "inn", "--room", "r", "--as", "Tom")
    tertulia("ask", "Hello {{char}}.", *flags)
    prompt = provider.requests[-1].user
    assert "Zoë: Wipe your boots, Tom." in prompt
    assert "She distrusts Tom.\n\nPersonality: dry" in prompt
    assert "Hello {{char}}." in prompt
    assert not {"wyvern", "Tuesday", "secret"} & set(prompt.replace(".", " ").split())
    tertulia("ask", "What is in the Cellar?", *flags)
    assert "\nA wyvern sleeps there." in provider.requests[-1].user
    assert "haunted" not in provider.requests[-1].user


def test_a_blank_name_a_twin_and_a_backslash(take):
    odd = {"spec": "chara_card_v2", "data": {"name": "", "character_book": None, "tags": "a,b"}}
    nameless = take(json.dumps(odd).encode())
    assert nameless.json["personas"][0]["name"] == "vet"
    assert "has no name" in nameless.out + nameless.err
    twins = [
        take(FILES[k], "--name", "c").json["personas"][0]["name"] for k in ("v1", "json", "v1")
    ]
    assert twins == ["Zoë", "Zoë 2", "Zoë"]
    listed = json.dumps({"name": "M", "description": "Name: M\nA cook\nSecret: poison"}).encode()
    assert take(listed).json["personas"][0]["card"] == "M"
    slashed = json.dumps({"name": "A\\1", "description": "{{char}} sings."}).encode()
    assert take(slashed).json["personas"][0]["card"] == "A\\1"


@pytest.mark.parametrize("card_format", ["json", "png", "charx"])
def test_a_round_trip_keeps_unknown_fields_and_edits(take, tertulia, tmp_path, card_format):
    def exported():
        path = tertulia("cast", "export", "inn", tmp_path / "out", "--format", card_format).out
        return Path(path.strip()).read_bytes()

    take(FILES["text"], "--name", "inn")
    assert DATA.items() <= containers.unpack(exported(), "f").card["data"].items()
    cast = tmp_path / "home" / "casts" / "inn.toml"
    cast.write_text(cast.read_text().replace('card = "Zoë"', 'card = "Innkeeper."'))
    cast.write_text(cast.read_text().replace("She distrusts", "She adores"))
    data = containers.unpack(exported(), "f").card["data"]
    assert "adores" in data["description"]
    assert (data["personality"], data["mes_example"]) == (DATA["personality"], DATA["mes_example"])
    assert take(exported(), "--name", "again").json["personas"][0]["card"] == "Innkeeper."


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (png.with_texts(None, {}), "holds no card data"),
        (picture(b"zTXt", b"chara\0\0" + zlib.compress(bytes(9_000_000))), "unpacks to over 8 MB"),
        (charx(card_json=CARD, big=bytes(65_000_000)), "unpacks to over 64 MB"),
        (charx(other=b""), "no card.json"),
        (FILES["charx"][:60], "damaged"),
        (b'{"messages": []}', "no name or description"),
    ],
    ids=range(6),
)
def test_a_bad_file_is_named_and_nothing_is_saved(take, tmp_path, content, cause):
    result = take(content)
    assert result.status == 2
    assert "vet.bin" in result.err
    assert cause in result.err
    assert not list(tmp_path.glob("home/ca*/*"))


ANY = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=8),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(["entries", "keys", "content", "tertulia"]), inner)
    ),
    max_leaves=6,
)


@given(st.dictionaries(st.sampled_from([*DATA, "nickname", "alternate_greetings"]), ANY))
def test_fields_of_any_type_are_read_and_written_back_unchanged(data):
    read = fields.normalised({"spec": "chara_card_v3", "data": data}, "f")["data"]
    fields.departures(read)
    assert fields.card_data(read, fields.table_from_card(read, "N")) == read | {"name": "N"}


@given(st.sampled_from([*FILES.values()]), st.integers(0, 2000), st.binary(max_size=4))
def test_a_damaged_file_is_read_or_refused(file, at, noise):
    try:
        assert isinstance(containers.unpack(file[:at] + noise + file[at + 2 :], "f").card, dict)
    except InputError as error:
        assert str(error).startswith("f is not a character card")
