"""The local reader's mechanics, with no encoder."""

import subprocess
import sys

import pytest

from tertulia.errors import TertuliaError
from tertulia.models.encoder.loading import ENGLISH, MULTILINGUAL
from tertulia.producer.readers.local import classifiers
from tertulia.producer.readers.local.classifiers import Excerpt
from tertulia.producer.readers.local.features import GRAM_BUCKETS
from tertulia.producer.readers.local.heads import REVIEW, Heads, weights_file
from tertulia.room.card import Card


def test_importing_loads_no_heavy_library():
    code = (
        "import sys, tertulia.producer.readers.local.classifiers as c; c.Classifiers(); "
        "assert not {'numpy', 'onnxruntime', 'huggingface_hub'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize(
    ("text", "lane", "repo"),
    [
        ("Should I sell the flat?", "Money and tax.", ENGLISH),
        ("👍", "Money and tax.", ENGLISH),
        ("What does 加油 mean in this text?", "Money and tax.", ENGLISH),
        ("房子该卖吗？", "Money and tax.", MULTILINGUAL),
        ("¿Debería vender el piso?", "Money and tax.", MULTILINGUAL),
        ("This is the report. " * 500 + "帮我总结一下", "Money and tax.", MULTILINGUAL),
        ("Should I sell the flat?", "存款、房贷。", MULTILINGUAL),
    ],
    ids=lambda value: value[:20],
)
async def test_only_the_encoder_that_is_needed_is_fetched(text, lane, repo, monkeypatch):
    fetched = []

    async def load_encoder(repo, progress):
        fetched.append(repo)

    monkeypatch.setattr(classifiers, "load_encoder", load_encoder)
    subject = classifiers.Classifiers()
    for _ in range(2):
        await subject.prepare(text, lambda _: None, [Card("a", "A", lane)])
    assert fetched == [repo]


def test_reading_before_preparing_is_an_error():
    with pytest.raises(TertuliaError, match="not been prepared"):
        classifiers.Classifiers().read("Hello", "", [])


def test_an_excerpt_keeps_both_ends_of_a_paste():
    sentences = Excerpt.of("Fix this: " + "Some words. " * 20_000 + "Is it clear? 🙏").sentences
    assert (sentences[0], sentences[-1]) == ("Fix this:", "Is it clear?🙏")
    assert len("".join(sentences)) < 5000


@pytest.mark.parametrize("repo", [ENGLISH, MULTILINGUAL])
def test_the_shipped_weights_suit_the_features(repo):
    assert Heads.load(weights_file(repo, "modes")).gram_weights.shape == (GRAM_BUCKETS, REVIEW + 1)
