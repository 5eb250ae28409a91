"""Twenty questions on untidy spreadsheets, put to the default panel. Plain Python has the answers.

.venv/bin/python -m benchmarks.table_questions --model SPEC
"""

import argparse
import asyncio
import re
import tempfile
from collections import Counter
from datetime import date, timedelta
from decimal import Decimal
from pathlib import Path
from random import Random
from statistics import median

from openpyxl import Workbook

from tertulia.engine.home import Home
from tertulia.material.documents.reading import read_document

RANDOM = Random(7)
REGIONS = ("North", "South", "East", "West")


def days(count):
    return [date(2025, 1, 1) + timedelta(RANDOM.randrange(365)) for _ in range(count)]


def money(most):
    return Decimal(RANDOM.randrange(100, most * 100)) / 100


def orders(path):
    """100,000 rows under a title, with empty rows and a totals row."""
    rows = [
        (
            day,
            RANDOM.choice(REGIONS),
            f"C{RANDOM.randrange(900):03}",
            RANDOM.randint(1, 9),
            money(900),
        )
        for day in days(100_000)
    ]
    sheet = (book := Workbook(write_only=True)).create_sheet("Orders")
    for row in (["Orders, 2025"], [], ["Order date", "Region", "Customer", "Units", "Net amount"]):
        sheet.append(row)
    for at, row in enumerate(rows, 1):
        sheet.append(row)
        if not at % 20_000:
            sheet.append([])
    sheet.append(["Total", None, None, sum(r[3] for r in rows), sum(r[4] for r in rows)])
    book.save(path)
    spent = Counter()
    for row in rows:
        spent[row[2]] += row[4]
    return {
        "What is the total net amount?": sum(r[4] for r in rows),
        "How many units did the West sell in March?": sum(
            r[3] for r in rows if (r[1], r[0].month) == ("West", 3)
        ),
        "How much did our best customer spend?": max(spent.values()),
        "How many orders were over 850?": sum(r[4] > 850 for r in rows),
        "What did we take on Saturdays?": sum(r[4] for r in rows if r[0].weekday() == 5),
    }


def costs(path):
    """As a German spreadsheet saves it: semicolons, 1.234,56 and day-first dates."""
    kinds = ("Miete", "Büro", "Reisen", "Löhne")
    rows = [(day, RANDOM.choice(kinds), money(4000)) for day in days(9000)]
    written = str.maketrans(",.", ".,")
    lines = [f"{d:%d.%m.%Y};{kind};{f'{sum_:,.2f}'.translate(written)} €" for d, kind, sum_ in rows]
    total = f"{sum(r[2] for r in rows):,.2f}".translate(written)
    lines = ["Kosten 2025;;", ";;", "Datum;Art;Betrag", *lines, f"Summe;;{total} €"]
    path.write_bytes("\r\n".join(lines).encode("cp1252"))
    return {
        "What were the costs in all?": sum(r[2] for r in rows),
        "What did we spend on travel?": sum(r[2] for r in rows if r[1] == "Reisen"),
        "What did the second quarter cost?": sum(r[2] for r in rows if 4 <= r[0].month <= 6),
        "What was the largest single office cost?": max(r[2] for r in rows if r[1] == "Büro"),
        "How many entries are dated 3 February?": sum(r[0] == date(2025, 2, 3) for r in rows),
    }


def ledger(path):
    """Dollars, refunds in brackets, month-first dates, gaps and subtotals."""
    names = ("Total Fitness", "Acme, Inc.", "Birch & Co")
    groups = {
        name: [(d, money(3000) * RANDOM.choice((1, 1, 1, -1))) for d in days(301)] for name in names
    }

    def dollars(amount):
        return f'"${amount:,.2f}"' if amount >= 0 else f'"(${-amount:,.2f})"'

    lines = ["Client,Date,Amount"]
    for name, rows in groups.items():
        lines += [f'"{name}",{d:%m/%d/%Y},{dollars(amount)}' for d, amount in rows]
        lines += [f'"{name}",12/31/2025,n/a', f"Subtotal,,{dollars(sum(a for _, a in rows))}", ",,"]
    path.write_text("\n".join(lines), "utf-8-sig")
    every = [row for rows in groups.values() for row in rows]
    return {
        "What is the net total?": sum(a for _, a in every),
        "What is the net from Total Fitness?": sum(a for _, a in groups["Total Fitness"]),
        "How much went out in refunds, the amounts in brackets?": -sum(
            a for _, a in every if a < 0
        ),
        "What was the net in April?": sum(a for d, a in every if d.month == 4),
        "What is Acme's median amount?": abs(median(a for _, a in groups["Acme, Inc."])),
    }


def fleet(path):
    """Two sheets that must be joined."""
    vans = {f"{n:04}": (RANDOM.choice(REGIONS), money(700)) for n in range(1, 41)}
    jobs = [(RANDOM.choice([*vans]), day, money(1500)) for day in days(900)]
    book = Workbook()
    book.active.title = "Vans"
    for row in (
        ["Fleet list"],
        ["Van", "Depot", "Lease a month"],
        *((k, *v) for k, v in vans.items()),
    ):
        book.active.append(row)
    repairs = book.create_sheet("Repairs")
    for row in ([], [None, "Van", "Date", "Cost"], *((None, *job) for job in jobs)):
        repairs.append(row)
    book.save(path)
    repaired, leases = sum(job[2] for job in jobs), 12 * sum(van[1] for van in vans.values())
    return {
        "What did repairs cost in all?": repaired,
        "What would leasing every van cost for a year?": leases,
        "Leases cover repairs. By how much do the year's repairs exceed a year's leases?": repaired
        - leases,
        "What did the North depot's repairs cost?": sum(
            j[2] for j in jobs if vans[j[0]][0] == "North"
        ),
        "How many repairs did van 0007 have?": sum(job[0] == "0007" for job in jobs),
    }


def states(reply, answer):
    figures = re.findall(r"\d[\d,]*(?:\.\d+)?", reply)
    return answer in (Decimal(each.replace(",", "")) for each in figures)


async def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", required=True)
    model = parser.parse_args().model
    files = {"orders.xlsx": orders, "kosten.csv": costs, "ledger.csv": ledger, "fleet.xlsx": fleet}

    async def put(home, given, question, answer):
        room = await home.enter(question[:70], files=given, model=model, seed=1)
        turn = await room.send(question)
        reply = " ".join(line.text for line in turn.replies)
        print("right" if states(reply, answer) else "WRONG", question, answer, "|", reply)
        return states(reply, answer), turn.spending.calls

    with tempfile.TemporaryDirectory() as folder:
        async with Home(in_memory=True) as home:
            asked = []
            for name, write in files.items():
                questions = write(path := Path(folder, name))
                given = [(read_document(path), None)]
                asked += [put(home, given, *each) for each in questions.items()]
            right, calls = zip(*await asyncio.gather(*asked), strict=True)
    print(f"Exact: {sum(right)} of {len(right)}, in {sum(calls) / len(calls):.1f} calls a question")


if __name__ == "__main__":
    asyncio.run(main())
