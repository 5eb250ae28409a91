"""Arithmetic and formulas are shown as they were meant."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.console import Console

from tertulia.interfaces.cli.markup import drawn
from tertulia.text import formulas
from tertulia.text.html import to_html
from tertulia.text.markdown import as_part

AS_TYPED = ["costs 3*4*5", "a*b*c", "(a+b)*2*(c+d)", "x**2 + y**2", "2**3**4", "3个*4元*5"]
AS_TYPED += ["$5 to $9", "$$ or $$$", "3*$4*5"]


def words(text):
    return re.sub(r"<[^>]*>|\s", "", to_html(text))


@pytest.mark.parametrize("text", AS_TYPED)
def test_arithmetic_and_money_stay_as_typed(text):
    assert to_html(text) == f"<p>{text}</p>\n"


@pytest.mark.parametrize("text", [*AS_TYPED, "\\[\nm\n=\np - c\n\\]"])
def test_the_terminal_keeps_the_characters(text):
    with (console := Console(width=80)).capture() as shown:
        console.print(drawn(text))
    assert shown.get() == f"{text}\n"


def test_emphasis_still_works():
    assert to_html("*a* **b 2**") == "<p><em>a</em> <strong>b 2</strong></p>\n"


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("\\[\nm\n=\np - c\n\\]", "m=p−c"),
        ("So:\n$$\nm\n=\np\n- c\n$$\nand", "So:m=p−cand"),
        ("So \\[\nm\n=\np\n\\]", "Som=p"),
        ("> \\[\n> m\n> =\n> p\n> \\]", "m=p"),
        ("- so\n  $$\n  m\n  =\n  p\n  $$", "som=p"),
        (r"\(5% + a_1\)", "5%+a1"),
        (r"\(\text{<b>\$5</b>}\)", "&lt;b&gt;$5&lt;/b&gt;"),
        (r"$$\begin{aligned}a&=b\\[2pt]c&=d\end{aligned}$$", "a=bc=d"),
    ],
)
def test_a_formula_is_drawn_whole(text, shown):
    assert to_html(text).count("<math") == 1
    assert words(text).replace("&nbsp;", "") == shown


@pytest.mark.parametrize("body", [r"\nosuch x", r"\def\a{\a\a}\a", r"\phantom{5}", "x^", "{" * 900])
def test_what_cannot_be_drawn_is_shown_as_written(body):
    assert to_html(f"\\({body}\\)") == f"<p><code>\\({body}\\)</code></p>\n"


def test_citations_and_code_are_no_formulas():
    assert words(r"\[1\] \[[2](#turn-2), [3](#turn-3)\] `\(x\)`") == r"[1][2,3]\(x\)"


def test_only_so_much_is_drawn():
    page = to_html("\\(x+y+z+1\\) " * 2000)
    assert (page.count("<math"), page.count("<code>")) == (909, 1091)


def test_br_breaks_a_line_only_in_a_cell():
    page = to_html("a<br>b\n\n| h |\n|-|\n| 1<br>2<BR/>3 `<br>` |")
    assert "<p>a&lt;br&gt;b</p>" in page
    assert "<td>1<br>\n2<br>\n3 <code>&lt;br&gt;</code></td>" in page


def test_a_part_of_a_file_cannot_swallow_the_rest():
    assert as_part("<img src=x>\n\n````\ncode") == "\\<img src=x>\n\n````\ncode\n````"


PIECES = [r"\(", r"\)", r"\[", r"\]", "$$", r"\text{", "}", "{", r"\frac", r"\href", "<i>", "&"]
PIECES += ['"', "\n", "> ", "x", "=", "^", r"\\", r"\style", r"\color", "&#x3C;", "*", "1"]


@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_a_formula_brings_no_other_markup(body):
    page = to_html(f"\\({body}\\)\n\n$$\n{body}\n$$")
    usual = {"p", "br", "code", "pre", "blockquote", "em", "strong", "h1", "ul", "li", "hr"}
    assert set(re.findall(r"<(\w+)", page)) <= usual | formulas.TAGS
    assert not re.search(r"<[^>]* (?:href|style|mathcolor)=", page)
