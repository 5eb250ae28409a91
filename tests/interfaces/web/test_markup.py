from html.parser import HTMLParser

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tertulia.text.html import to_html

PIECES = [
    *(
        "<script>",
        "</p>",
        "<img src=x onerror=a>",
        "<!--",
        "&lt;",
        '"',
        "'",
        "\\",
        " ",
        "\n",
        "\n\n",
    ),
    *("![a](", "[a](", ")", "<", ">", "https://a.example/", "javascript:a", "data:text/html,a"),
    *("```", "`", "**", "*", "_", "# ", "- ", "1. ", "|a|\n|:-:|\n", "不行。", "style=a", "//a"),
]


class Tags(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.open, self.seen = [], []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.seen.append((tag, dict(attributes)))
        self.open += [tag] * (tag not in ("br", "hr"))

    def handle_endtag(self, tag):
        assert self.open.pop() == tag


@pytest.mark.parametrize(
    ("text", "html"),
    [
        ("**$40** or $55? a_b_c", "<strong>$40</strong> or $55? a_b_c"),
        ("List<Order> and <b>this</b>", "List&lt;Order&gt; and &lt;b&gt;this&lt;/b&gt;"),
        ("**不行。**然后", "<strong>不行。</strong>然后"),
        ("选**“甲”**或**“乙”**吧", "选<strong>“甲”</strong>或<strong>“乙”</strong>吧"),
        ("one\ntwo", "one<br>\ntwo"),
        ("[a](javascript:b) [c](/api/rooms)", "[a](javascript:b) [c](/api/rooms)"),
        ("[1]: https://a.example", "[1]: https://a.example"),
    ],
)
def test_text_stays_as_it_was_meant(text, html):
    assert to_html(text) == f"<p>{html}</p>\n"


def test_an_open_code_fence_is_closed():
    assert to_html("```py\n<a>") == '<pre><code class="language-py">&lt;a&gt;</code></pre>\n'


def test_a_very_long_text_is_shown_as_it_is():
    assert to_html("<[" * 100_000) == f"<pre>{'&lt;[' * 100_000}</pre>"


@given(st.lists(st.sampled_from(PIECES), max_size=20).map("".join))
def test_nothing_runs_or_loads_or_reaches_the_next_bubble(text):
    tags = Tags(to_html(text))
    assert tags.open == []
    for tag, attributes in tags.seen:
        assert tag not in ("script", "img", "style", "iframe")
        assert attributes.keys() <= {"href", "title", "rel", "target", "class", "start"}
        assert attributes.get("href", "https://").startswith("https://")
        assert attributes.get("class", "language-").startswith("language-")
        assert tag != "a" or attributes["rel"] == "noopener noreferrer"


def test_a_small_text_cannot_become_a_huge_table():
    text = "|a" * 250 + "\n" + "|-" * 250 + "\n" + "a\n" * 250
    assert len(to_html(text)) < 2 * len(text)


@pytest.mark.parametrize("text", ["|a|b|\n|-|-|\n|1|2|kept|", ">" * 120 + " kept"])
def test_what_markdown_would_drop_is_kept(text):
    assert "kept" in to_html(text)


@pytest.mark.parametrize("row", ["|1|2|", "1|2", "|1|", "||2|", r"|1|2\|3|", "|1|2| |"])
@pytest.mark.parametrize("margin", ["", "> "])
def test_an_ordinary_table_is_still_a_table(row, margin):
    assert "<table>" in to_html("\n".join(margin + line for line in ("|a|b|", "|-|-|", row)))
