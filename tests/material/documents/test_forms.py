from tests.material.documents.pdfs import form_of


def test_filled_fields_arrive_with_their_labels(read):
    term = {"FT": "/Btn", "Ff": 1 << 15, "T": "Term", "V": "/1", "Opt": ["Short", "Long"]}
    fields = [
        {"FT": "/Tx", "T": "Text1", "V": "1200", "Rect": [100, 808, 200, 816]},
        {"FT": "/Tx", "T": "f2", "TU": "Tenant", "V": "Zoë 王"},
        {"FT": "/Btn", "T": "Pets", "V": "/Yes", "AS": "/Yes"},
        {"FT": "/Btn", "T": "Smoking", "AS": "/Off"},
        {"Parent": term, "AS": "/Off"},
        {"Parent": term, "AS": "/1"},
        {"FT": "/Ch", "T": "Country", "V": "ES", "Opt": [["FR", "France"], ["ES", "Spain"]]},
        {"FT": "/Tx", "T": "Blank"},
        {"FT": "/Tx", "T": "Hidden", "V": "no", "F": 2},
        {"FT": "/Tx", "T": "PIN", "V": "1234", "Ff": 1 << 13},
        {"Subtype": "/FreeText", "Contents": "Agreed"},
    ]
    (passage,) = read(form_of("Monthly rent:", fields)).passages
    assert passage.place == "page 1"
    assert passage.text.split("\n") == [
        "Monthly rent:",
        "Typed on the page: Agreed",
        "Form field “Text1” (beside “Monthly rent”): 1200",
        "Form field “Tenant”: Zoë 王",
        "Form field “Pets”: ticked",
        "Form field “Smoking”: not ticked",
        "Form field “Term”: ticked (Long)",
        "Form field “Country”: Spain",
    ]
