import pytest

from tertulia.errors import InputError
from tertulia.files import decode
from tertulia.text.language import Language, language_of
from tertulia.text.length import word_count
from tertulia.text.printable import printable
from tertulia.text.sentences import split_sentences


@pytest.mark.parametrize(
    "sentences",
    [
        ["Ask Dr. Lee first.", "Then decide."],
        ["It costs $3.50, e.g. on weekdays.", "Is that fine?"],
        ["**Stop.**", "Think again."],
        ["(It is late.)", "Go home."],
        ["Run `a. B` now.", "See main.py for more."],
        ["Two steps: 1. Sell the van.", "2. Hire a clerk."],
        ["Well done! 🎉"],
    ],
)
def test_sentences(sentences):
    assert split_sentences(" ".join(sentences)) == sentences


def test_chinese_sentences():
    sentences = ["不行。", "**真的不行。**", "2024年再说！", "他说“好。走吧”就走了。"]
    assert split_sentences("".join(sentences)) == sentences


def test_the_same_message_is_about_as_long_in_chinese():
    english = word_count("I have been thinking about quitting my job and opening a small cafe")
    assert word_count("我最近一直在考虑辞掉工作去开一家小咖啡馆") == pytest.approx(english, rel=0.2)


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Should I raise money?", Language.ENGLISH),
        ("What does 李明 think of the plan?", Language.ENGLISH),
        ("My café has a naïve résumé policy, is that bad?", Language.ENGLISH),
        ("我该用 Postgres 还是 MongoDB？", Language.CHINESE),
        ("資金調達すべきですか", Language.JAPANESE),
        ("Стоит ли привлекать инвестиции?", Language.OTHER),
        ("¿Debería buscar inversores o no?", Language.SPANISH),
        ("Soll ich Geld aufnehmen oder nicht?", Language.GERMAN),
        ("짧게", Language.KOREAN),
        ("Wat moet ik hiermee doen?", Language.OTHER),
        ("ok", None),
        ("@李明", None),
        ("@Otis你觉得我该辞职吗？", Language.CHINESE),
        ("Should I name it 老周茶馆?", Language.ENGLISH),
        ("Zoë, café?", None),
    ],
)
def test_language(text, language):
    assert language_of(text) is language


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_files_as_people_save_them(encoding):
    assert decode("Zoë’s café\r\n".encode(encoding), "f") == "Zoë’s café\n"


@pytest.mark.parametrize(
    "text",
    [
        *("Núñez", "café", "m²", "10 m³", "x³", "20°C", "nº 5", "½ cup", "£5", "Nestlé®", "AÇÃO"),
        *("¿Él?", "Ääni", "Þú", "Größe", "«\xa0à côté\xa0»", "“Olé…”", "————", "Zoë’s «É»."),
    ],
)
def test_a_short_western_file_is_read(text):
    assert decode(text.encode("cp1252"), "f") == text


@pytest.mark.parametrize(
    "data",
    [
        *(text.encode("gbk") for text in ("退休会计老周", "茶,12", "书,1", "咖啡,12")),
        *(text.encode("cp1250") for text in ("1200 zł", "mały", "Łódź", "może")),
        *(text.encode() + b" \x92" for text in ("Café", "voilà", "It’s", "1200 zł", "5 m²")),
        "Привет".encode("cp1251"),
        "こんにちは".encode("cp932"),
        "안녕".encode("cp949"),
        b"\x00\x01",
        "a".encode("utf-16-le"),
    ],
)
def test_an_encoding_that_would_be_misread_is_refused(data):
    with pytest.raises(InputError, match=r"notes\.txt.*UTF-8"):
        decode(data, "notes.txt")


def test_terminal_controls_are_removed():
    assert printable("a\x1b[2Jb\x07\x00\x9bc\td\n\udc80") == "abc\td\n\ufffd"


@pytest.mark.parametrize(
    "sentence",
    [
        "Cuesta aprox. 300 euros, p. ej. en Madrid.",
        "Das kostet ca. 300 Euro, z. B. in Köln, bzw. etwas mehr.",
        "Voyez p. ex. Mme. Durand, env. dix minutes.",
    ],
)
def test_abbreviations_end_no_sentence_in_other_languages(sentence):
    assert split_sentences(f"{sentence} Fin.") == [sentence, "Fin."]
