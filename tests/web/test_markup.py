from html.parser import HTMLParser

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tertulia.exchange.markup import to_html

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
