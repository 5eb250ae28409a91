"""How long a spreadsheet takes to read and to query, and a bomb to be refused.

    .venv/bin/python -m benchmarks.spreadsheets [--rows 10000 100000 1000000]

Each sheet has eight columns, a title and a row of totals. Its sum is checked against the one that
was worked out while making it.
"""

import argparse
import asyncio
import csv
import io
import random
import time
from datetime import date, timedelta
from decimal import Decimal

from tertulia.errors import InputError
from tertulia.tools.sql import query
from tests.material.spreadsheets.files import far_cell, ods, ods_row, read, xlsx

HEADER = ["Order", "Date", "Region", "Customer", "Product", "Units", "Price", "Amount"]


def orders(count):
    chance = random.Random(count)
    for at in range(count):
        units, price = chance.randint(1, 40), Decimal(chance.randint(100, 99999)).scaleb(-2)
        day = date(2022, 1, 1) + timedelta(chance.randrange(1000))
        region = chance.choice(["North", "South", "East", "West"])
        customer = chance.choice(["Total Fitness", *[f"Customer {chance.randrange(5000)}"] * 99])
        yield [at + 1, day, region, customer, f"P-{at % 300}", units, price, units * price]


def as_csv(rows):
    def written(cell):
        if isinstance(cell, Decimal):
            return f"{cell:,} €".translate(str.maketrans(",.", ".,"))
        return f"{cell:%d/%m/%Y}" if isinstance(cell, date) else cell

    csv.writer(file := io.StringIO(), delimiter=";").writerows(map(written, row) for row in rows)
    return file.getvalue().encode()


def measure(count):
    records = list(orders(count))
    total = sum(row[-1] for row in records)
    rows = [["Orders"], [], HEADER, *records, ["Total", *[""] * 6, total]]
    for name, data in ("orders.csv", as_csv(rows)), ("orders.xlsx", xlsx(Orders=rows)):
        start = time.perf_counter()
        document, warnings = read(data, name)
        ready = time.perf_counter()
        result = asyncio.run(query(document.tables, "SELECT count(*), sum(amount) FROM orders", 99))
        is_exact = result.endswith(f"\n{count} | {total}")
        print(
            f"{name:12} {count:>9,} rows {len(data) / 1e6:5.1f} MB: read in {ready - start:.1f} s, "
            f"queried in {time.perf_counter() - ready:.2f} s, {'exact' if is_exact else result}, "
            f"{len(document.tables[0].parquet) / 1e6:.1f} MB stored {warnings}"
        )


def refuse():
    bombs = {
        "XLSX, last cell of the grid": far_cell(1_048_575, 16_383),
        "XLSX, 200 million cells": far_cell(1_000_000, 200),
        "ODS, 16 billion repeats": ods(ods_row(1, down=1_000_000, across=16_000)),
        "ODS, 45 GB of repeated text": ods(ods_row("a" * 5000, down=9000, across=1000)),
    }
    for name, data in bombs.items():
        start = time.perf_counter()
        try:
            read(data, "bomb")
            print(f"{name}: NOT REFUSED")
        except InputError as error:
            print(f"{name}: refused in {time.perf_counter() - start:.1f} s. {error}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[10_000, 100_000])
    for count in parser.parse_args().rows:
        measure(count)
    refuse()
