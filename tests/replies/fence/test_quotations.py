import pytest
from hypothesis import given
from hypothesis import strategies as st

from tertulia.replies.fence.quotations import Quotation, check_quotations
from tertulia.room.documents import Document, Passage

LEASE = Document(
    "lease.pdf",
    (
        Passage("page 1", "Harbour Lease\nThe tenant’s deposit is re-\nturned within 30 days."),
        Passage("page 1", "Illegal subletting ends the lease at once. Repairs to the roof\n- 1 -"),
        Passage("page 2", "Harbour Lease\nare paid by the owner. The rent rises 1.5% every year."),
        Passage("page 3", "The ﬁrst payment due is $1,200 in cash. 押金在退租后三十天内全额退还。"),
    ),
)
NOTES = Document(
    "notes.md",
    (
        Passage("lines 1-9", "We ship the `parse` module in June,"),
        Passage("lines 10-24", "unless the audit fails. The rent rises 1.5% every year."),
    ),
)
DEPOSIT = "the tenant's deposit is returned within 30 days"
RISE = "The rent rises 1.5% every year"


def check(text, said=()):
    return check_quotations(text, [LEASE, NOTES], said)


@pytest.mark.parametrize(
    "form", ['"{}"', "“{}”", "'{}'", "‘{}’", "„{}“", "« {} »", "「{}」", "\n> {}\n\n", '\n> "{}"\n']
)
def test_quote_styles(form):
    assert check(f"It's there: {form.format(DEPOSIT)} and that's that.") == [
        Quotation(DEPOSIT, ("lease.pdf", "page 1"))
    ]


@pytest.mark.parametrize(
    ("quoted", "place"),
    [
        ("THE TENANT’S  **deposit** is returned.", "page 1"),
        ("[T]he tenant's deposit … within 30 days", "page 1"),
        ("...deposit is returned [in full] within 30 days", "page 1"),
        ("Repairs to the roof are paid by the owner", "pages 1-2"),
        ("the first payment due is $1200", "page 3"),
        ("押金在退租后三十天内全额退还", "page 3"),
        ("the `parse` module in June, unless the audit fails", "lines 1-24"),
        ("the tenant's deposit is returned within 60 days", None),
        ("the tenant's deposit is not returned within 30 days", None),
        ("within 30 days … the tenant's deposit", None),
        ("legal subletting ends the lease at once", None),
        ("The rent rises 15% every year", None),
        ("The rent rises -1.5% every year", None),
        ("the first payment due is $120", None),
        ("the first payment due is €1,200", None),
        ("押金在退租后六十天内全额退还", None),
    ],
)
def test_what_counts_as_the_same_words(quoted, place):
    (quotation,) = check(f'It says "{quoted}".')
    assert (quotation.found and quotation.found[1]) == place


@pytest.mark.parametrize(
    ("text", "cited", "rightly"),
    [
        ('"{}" (lease.pdf, p. 1).', "page 1", True),
        ('"{}." (Page 2)', "page 2", False),
        ('On pp. 1–2 it says: "{}"', "pages 1-2", True),
        ('It says "{}" on page 3.', "page 3", False),
        ('"{}" (notes.md, page 1)', "page 1", False),
        ('"{}" [line 1]', "line 1", False),
        ("第1页写着“{}”。", "page 1", True),
        ("> {} (page 1)", "page 1", True),
        ("Page 1 says:\n\n> {}", "page 1", True),
        ('Page 3 is dull. It says "{}." Page 2 is worse.', None, None),
        ('It says "{}", and page 2 adds the rent.', None, None),
    ],
)
def test_a_citation_beside_it(text, cited, rightly):
    (quotation,) = check(text.format(DEPOSIT))
    assert quotation.found == ("lease.pdf", "page 1")
    assert (quotation.cited, quotation.cited_rightly) == (cited, rightly)


@pytest.mark.parametrize(
    "text",
    ['"{}" (page 1) but "{}" (line 12).', 'Page 1 says "{}" while line 12 says "{}".'],
)
def test_each_quotation_has_its_own_citation(text):
    checked = check(text.format(DEPOSIT, RISE))
    assert [(q.found[0], q.cited_rightly) for q in checked] == [
        ("lease.pdf", True),
        ("notes.md", True),
    ]


@pytest.mark.parametrize(
    "text",
    [
        'A "short one" and then some other words and "another".',
        '```\nprint("this is not in any of the files")\n```',
        'Use `say("this is not in any of the files")` there.',
        "It's the owners' job, and it isn't one that the tenants' union does.",
        'A 5" pipe is wider than the old 3" pipe.',
        "所谓“全额退还”而已。",
    ],
)
def test_what_is_no_quotation(text):
    assert check(text) == []


def test_quoting_the_room_is_left_out_unless_it_is_put_on_a_page():
    said = ["Honestly, I can't afford to lose the deposit."]
    assert check('You said "I can’t afford to lose the deposit".', iter(said)) == []
    (quotation,) = check('Page 2 says "I can’t afford to lose the deposit".', said)
    assert (quotation.found, quotation.cited_rightly) == (None, False)


@given(
    st.lists(st.sampled_from([*"\"'“”`>\n[]…(", "```", " page 1 ", DEPOSIT, "第2页"])).map("".join)
)
def test_any_reply_can_be_checked(text):
    assert all(quotation.text for quotation in check(text))


def test_a_true_quotation_from_a_file_that_is_not_there_is_miscited():
    (quotation,) = check(f'It says "{DEPOSIT}" (contract.pdf, page 1).')
    assert (quotation.cited, quotation.cited_rightly) == ("contract.pdf, page 1", False)


def test_words_for_someone_to_use_are_no_quotation():
    assert check('Tell them, "we will not sign without a break clause".') == []
