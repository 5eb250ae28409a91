import pytest

from tests.founders import honest
from tests.provider_server import error

SHEET = """critic,proposal,author,feasibility,impact,risk,backs
Zoë,A,Zoë,10,10,1,A
Zoë,B,Tom,6,7,3,A
Tom,A,Zoë,8,6,3,B
Tom,B,Tom,10,10,1,B
Mara,A,Zoë,7,7,4,B
Mara,B,Tom,9,8,5,B
"""
TICKED = SHEET.replace("1,A", "1,yes").replace("3,A", "3,").replace("3,B", "3,no")
TICKED = TICKED.replace("1,B", "1,x").replace("4,B", "4,").replace("5,B", "5,TRUE")
FORMS = {
    "clean": SHEET.encode(),
    "bom and crlf": SHEET.replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16 tabs": SHEET.replace(",", "\t").encode("utf-16"),
    "cp1252 semicolons": f"sep=;\n{SHEET.replace(',', ';')}".replace(";6;", ";6,0;").encode(
        "cp1252"
    ),
    "title and blanks": f'"May" votes, 2\n,,\n{SHEET}\n,,,,,,\n'.encode(),
    "header case": SHEET.replace("critic,", " Critic ,").replace("risk", "RISK (1-10)").encode(),
    "name case": SHEET.replace("\nTom,B", "\ntom ,b")
    .replace("A,Zoë,10", "A,Zoe\u200b,10")
    .encode(),
    "ticks": TICKED.encode(),
}


@pytest.mark.parametrize("data", FORMS.values(), ids=FORMS)
def test_ballots_are_read_as_a_spreadsheet_saves_them(tertulia, data):
    verdict = tertulia("council", "score", "-", "--json", stdin=data).json
    ranking = [(each["proposal"], each["score"], each["backers"]) for each in verdict["ranking"]]
    assert ranking == [("B", "22/3", ["Mara"]), ("A", "43/6", [])]
    assert (verdict["pivotal"], verdict["split"], verdict["tied"]) == ({"Mara": "A"}, True, [])


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("8,6,3", "8,11,3", "row 5: impact is “11”"),
        ("8,6,3", "8,,3", "row 5: impact is empty"),
        ("8,6,3", "8,6,3,5", "row 5: it has more cells"),
        ("Mara,B", "TOM,B", "row 8: it is a duplicate, as Tom scored B in row 6"),
        ("Mara,B,Tom", "Mara,B,Zoë", "row 8: B is by Zoë here, but by Tom in row 4"),
        ("5,B", "5,Q", "row 8: backs is “q”"),
        ("5,B", "5,A", "row 8: Mara backs both"),
        ("Mara,B", ",B", "row 8: critic is empty"),
        ("Mara,A", '"Mara,A', "quotes"),
        ("impact", "effect", "no column called impact"),
        (SHEET.partition("\n")[2], "", "nothing to count"),
    ],
)
def test_a_bad_row_is_named(tertulia, old, new, cause):
    result = tertulia("council", "score", "-", stdin=f"Votes\n{SHEET.replace(old, new)}".encode())
    assert (result.status, result.out) == (2, "") and cause in result.err


def test_a_council_is_run_finished_verified_and_exported(tertulia, provider, tmp_path):
    provider.respond = lambda seen: error(401, "Bad key.")
    failed = tertulia("council", "run", "Stay or go?", "--founders", 3, "--room", "c", "--json")
    assert (failed.status, failed.json["winner"], len(failed.json["absent"])) == (1, None, 3)
    assert failed.err.startswith("About 7 calls") and "council run --room c" in failed.err

    provider.respond = lambda seen: honest(seen.user)
    done = tertulia("council", "run", "--room", "c", "--json")
    assert (done.status, done.json["usage"]["calls"]) == (0, 7)
    calls = len(provider.requests)
    again = tertulia("council", "run", "Stay or go?", "--founders", 3, "--room", "c")
    assert "wins with" in again.out and len(provider.requests) == calls

    record = tmp_path / "record.json"
    record.write_text(done.out, encoding="utf-8")
    assert [tertulia("council", "verify", each).status for each in (record, "c")] == [0, 0]
    edited = done.out.replace('"robust": false', '"robust": true').encode()
    refuted = tertulia("council", "verify", "-", "--json", stdin=edited)
    assert (refuted.status, refuted.json["verified"]) == (1, False)
    assert tertulia("council", "verify", "-", stdin=b"[1]").status == 2
    assert tertulia("council", "export", "c").out.startswith("<!doctype html>")


def test_an_estimate_or_a_refusal_calls_no_model_and_leaves_no_room(tertulia, provider):
    estimate = tertulia("council", "run", "Go?", "--estimate", "--implement", "--json")
    assert estimate.json == {"calls": 13, "cost": None}
    assert tertulia("council", "run", "Go?", "--founders", 9).status == 2
    assert (provider.requests, tertulia("rooms", "--json").json) == ([], [])
