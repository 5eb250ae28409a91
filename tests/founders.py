"""Scripted founders, who answer from their prompts alone."""

import json
import re

PLANS = {"Landlady": "Rent", "Banker": "Borrow", "Physician": "Rest", "Builder": "Mend"}
MERITS = {"Rent": 9, "Borrow": 7, "Rest": 6, "Mend": 5, "Wait": 4}


def round_of(prompt):
    marks = {
        "Make one proposal": "proposal",
        "Then back exactly one": "ballot",
        "Answer them, and revise": "revision",
        "as its adversary": "review",
        "The council decided on this": "implementation",
    }
    return next((name for mark, name in marks.items() if mark in prompt), "check")


def role_of(prompt):
    return re.search(r"which is private: \W*(\w+)", prompt)[1]


def titles_in(prompt):
    return re.findall(r"^  Title: (.*)", prompt, re.M)


def proposal(title, **fields):
    usual = {"hypothesis": "Cash is short.", "change": f"{title} this month.", "effect": "Relief."}
    return json.dumps({"title": title, "risk": "Delay.", **usual, **fields})


def ballot(merits, backs=None, **fields):
    rows = [
        {
            "proposal": at,
            "critique": "Fair.",
            "feasibility": m,
            "impact": m,
            "risk": 11 - m,
            **fields,
        }
        for at, m in enumerate(merits, 1)
    ]
    backs = backs or merits.index(max(merits)) + 1
    return json.dumps({"scores": rows, "backs": backs, "case": "It is soonest."})


def honest(prompt):
    match round_of(prompt):
        case "proposal":
            return proposal(PLANS.get(role_of(prompt), "Wait"))
        case "ballot":
            return ballot([MERITS.get(title, 3) for title in titles_in(prompt)])
        case "revision":
            title = titles_in(prompt)[0]
            return proposal(f"{title} soon", accepted="The date.", rejected="The price.")
        case "implementation":
            return "# Steps\n\n1. Sign the lease."
        case "review":
            return '{"findings": "None.", "approve": true}'
    return "Hello."
