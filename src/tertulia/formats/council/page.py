"""A council's record as HTML. The web app shows the very markup that the export holds."""

import base64
import hashlib
from collections.abc import Callable
from datetime import UTC, datetime
from fractions import Fraction
from pathlib import Path

from markupsafe import Markup

from tertulia.formats.council.counting import critic_score, shown
from tertulia.formats.council.criteria import formula
from tertulia.formats.council.findings import absences, findings
from tertulia.formats.council.verdict import count_of, decision, dissent, poll_of, synthesis_of
from tertulia.languages.catalogues import translator
from tertulia.pages import render_page
from tertulia.room.council import Council
from tertulia.room.council_events import Ballot

_SHADES = 6

ASSETS = Path(__file__).with_name("assets")


def record_html(
    council: Council, language: str, *, is_owner: bool = True, worded: Callable[[str], str] = str
) -> str:
    """The record's markup. A guest is shown no model, cause of failure or raw output."""
    count, rule = count_of(council), council.call.rule
    scores = {
        (critic, each.proposal): critic_score(rule, each.scores)
        for critic, ballot in council.works(Ballot)
        for each in ballot.assessments
    }
    # A replay reveals the submissions in order, and the count after the last ballot.
    steps = list(enumerate(council.submissions, 1))
    counted = max((at for at, each in steps if each.round == "ballot"), default=0)
    return render_page(
        "formats/council/record.html.j2",
        say=translator(language),
        council=council,
        is_owner=is_owner,
        steps=[(at + (at > counted > 0), each) for at, each in steps],
        counted=counted + 1,
        times=[
            f"{datetime.fromtimestamp(each, UTC):%Y-%m-%d %H:%M:%S} UTC" for each in council.times
        ],
        labels={author: label for label, author in council.authors.items()},
        count=count,
        synthesis=synthesis_of(council),
        decided=decision(council),
        findings=findings(count, language, council) if count else [],
        absences=map(worded, absences(council, language, with_causes=is_owner)),
        dissent=dissent(poll_of(council), count, council) if count else [],
        formula=formula(rule.criteria),
        scores=scores,
        shades={key: _shade(score, [*scores.values()]) for key, score in scores.items()},
        shown=shown,
    )


def record_page(council: Council, language: str) -> str:
    """The record as one HTML file that loads nothing, and may run no script but its replay."""
    script = (ASSETS / "replay.js").read_text("utf-8") + "\nreplay(document.body);\n"
    return render_page(
        "report.html.j2",
        language=translator(language).language,
        title=" ".join(council.call.text[:80].split()),
        style=Markup((ASSETS / "record.css").read_text("utf-8")),
        script=Markup(script),
        digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        body=Markup(record_html(council, language)),
    )


def _shade(score: Fraction, scores: list[Fraction]) -> int:
    """A score's shade. Shades span the scores given, or 3 points, as critics use few of them."""
    span = max(max(scores) - min(scores), Fraction(3))
    return _SHADES - 1 - round((max(scores) - score) / span * (_SHADES - 1))
