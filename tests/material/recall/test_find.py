from dataclasses import replace

import pytest

from tertulia.material.recall.finder import Finder
from tertulia.models.encoder.loading import ENGLISH, MULTILINGUAL
from tertulia.room.documents import Document, Passage
from tertulia.text.length import estimate_tokens
from tests.material.recall.rooms import Thesaurus, offline, quiet

FILLER = "The committee met and noted that the minutes were in order. " * 3


def document(special, name="report.pdf", pages=60, filler=FILLER):
    numbers = range(1, pages + 1)
    return Document(name, tuple(Passage(f"page {n}", special.get(n, "") + filler) for n in numbers))


REPORT = document({20: "Each vehicle is insured. ", 41: "Refunds are issued with-\nin a week. "})
NOTE = Document("note.md", (Passage("line 1", "Bring a pen."),))


async def pages(question, documents=(REPORT,), earlier="", tokens=200, finder=None):
    found = await (finder or Finder(offline)).find(question, earlier, documents, tokens, quiet)
    assert sum(estimate_tokens(passage.text) for _, passage in found) <= tokens
    return [int(passage.place.split()[1]) for _, passage in found]


async def test_small_documents_go_in_whole_and_load_no_encoder():
    encoder, small = Thesaurus(), document({}, pages=3)
    finder = Finder(encoder.load)
    assert await finder.digest(small, quiet) == small
    assert await pages("refund", [small, NOTE], tokens=900, finder=finder) == [1, 2, 3, 1]
    assert not encoder.loaded


async def test_a_small_document_stays_whole_beside_a_large_one():
    assert await pages("When is a refund issued?", [REPORT, NOTE]) == [40, 41, 42, 1]


@pytest.mark.parametrize(
    ("question", "earlier", "page"),
    [
        ("How do we issue a refund?", "", 41),
        ("within", "", 41),
        ("Why?", "Tell me about refunds.", 41),
        ("Tell me more about that.", "Tell me about refunds.", 41),
        ("Is anything insured?", "Tell me about refunds.", 20),
        ("What does page 33 say?", "", 33),
        ("第33页说了什么？", "", 33),
    ],
)
async def test_the_best_passage(question, earlier, page):
    assert await pages(question, earlier=earlier, tokens=70) == [page]


async def test_chinese_is_matched_without_spaces():
    rules = document(
        {17: "押金在退租后三十天内退还。"}, filler="委员会开会，确认了上次的会议记录。"
    )
    assert await pages("押金什么时候退？", [rules], tokens=60) == [17]


@pytest.mark.parametrize(
    "question", ["Review this design.", "Summarise report.pdf", "帮我总结一下这份文档", "zebras?"]
)
async def test_a_question_with_no_topic_gets_the_opening_and_a_spread(question):
    assert await pages(question, earlier="Tell me about refunds.", tokens=280) == [1, 2, 16, 31, 46]


async def test_a_named_file_comes_first():
    other = document({7: "Refunds take a year. "}, "terms.pdf")
    assert await pages("Refunds in report.pdf?", [other, REPORT], tokens=70) == [41]
    assert await pages("Refunds in terms.pdf?", [other, REPORT], tokens=70) == [7]


async def test_a_digest_spares_another_process_the_embedding(monkeypatch):
    monkeypatch.setattr("tertulia.material.recall.finder._SMALL", 16)
    digested = await Finder(Thesaurus().load).digest(REPORT, quiet)
    finder = Finder((encoder := Thesaurus()).load)
    assert await pages("Is my car covered?", [digested], tokens=70, finder=finder) == [20]
    assert encoder.embedded == ["Is my car covered?"]


@pytest.mark.parametrize("digest", ["", "other AAAA", f"{ENGLISH} AAAA", f"{ENGLISH} é"])
async def test_a_missing_or_stale_digest_is_made_up_for(digest):
    documents, finder = [replace(REPORT, digest=digest)], Finder(Thesaurus().load)
    assert await pages("Is my car covered?", documents, tokens=70, finder=finder) == [20]


async def test_another_language_gets_the_multilingual_encoder():
    await pages("车辆有保险吗？", finder=Finder((encoder := Thesaurus()).load))
    assert encoder.loaded == [MULTILINGUAL]


async def test_offline_it_says_so_once():
    finder, notices = Finder(offline), []
    assert await finder.digest(REPORT, notices.append) == REPORT
    assert await finder.find("refund", "", [REPORT], 100, notices.append)
    assert len(notices) == 1


async def test_nothing_to_search_or_no_space():
    assert await pages("refund", []) == []
    assert await pages("refund", tokens=0) == []
