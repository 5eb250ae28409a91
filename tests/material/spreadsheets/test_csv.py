import csv
import io
import random
from decimal import Decimal

import pytest

from tertulia.errors import InputError
from tests.material.spreadsheets.files import lines, read

PLAIN = ["name,amount", "Ann,10", "Bo,25"]


def table_of(text):
    document, warnings = read(text)
    (table,) = document.tables
    return lines(table), warnings


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffname,amount\r\nAnn,10\r\nBo,25",
        "name\tamount\nAnn\t10\nBo\t25\n".encode("utf-16"),
        "sep=;\nname;amount\nAnn;10\nBo;25",
        "```csv\nname,amount\nAnn,１０\nBo,25\n```\n",
        "name|amount\nAnn|10\nBo|25",
        "name^amount\nAnn^10\nBo^25",
        "Sales, by name\nPrepared by:;Cy\n\nname;amount\nAnn;10\nBo;25",
        "Sales,\nDate:,2024-01-31\nname,amount\nAnn,10\nBo,25\n\nSource: the ledger",
        ",,,\n,name,,amount,\n,Ann,,10,\n,,,,\n,Bo,,25,",
        "name,amount\nAnn,10\nname,amount\nBo,25",
        "name,amount\nAnn,10\nBo,25\nTotal,35",
        "name,amount\nAnn,10\nBo,25\n,35",
        "name,amount\nTotal,35\nAnn,10\nBo,25",
        "name,amount\nAnn,10\nBo,25\nTotal,35\nAverage,17.5",
        "name,amount\nAnn,10\nTotal Ann,10\nBo,25\nTotal Bo,25\nGrand total,35",
        "name,amount\nAnn,10\nAnn Total,10\nBo,25\nBo Total,25\nGrand Total,35",
        "name,amount\nAnn,10\nBo,25\n合计,35",
    ],
)
def test_an_untidy_file_reads_as_the_tidy_one(text):
    assert table_of(text) == (PLAIN, "")


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1.234,56", "7,5", "1.000"], ["1234.56", "7.50", "1000.00"]),
        (["1 234,56", "1\u202f000,00 €"], ["1234.56", "1000.00"]),
        (
            ["$1,200", "($300)", "-$5", "$ (7)", "8-", "−9"],
            ["1200", "-300", "-5", "-7", "-8", "-9"],
        ),
        (["1'234.50", "1,23,456.00", ".5"], ["1234.50", "123456.00", "0.50"]),
        (["12%", "7.5 %"], ["0.120", "0.075"]),
        (["1.5E+03", "n/a", "-"], ["1500", "", ""]),
        (["02134", "90210", '="00501"'], ["02134", "90210", "00501"]),
        (["12345678901234567890", "1"], ["12345678901234567890", "1"]),
        (["01/02/2024", "13/02/2024"], ["2024-02-01", "2024-02-13"]),
        (["1/2/24", "2/13/24"], ["2024-01-02", "2024-02-13"]),
        (["01.02.2024", "03.04.2024"], ["2024-02-01", "2024-04-03"]),
        (["5-Mar-24", "March 5th, 2024", "5. März 2024", "2024年3月5日"], ["2024-03-05"] * 4),
        (["3/25/2024 1:05 PM", "2024-03-25T13:05:00"], ["2024-03-25 13:05:00"] * 2),
        (["1.2.10", "1.3.11"], ["1.2.10", "1.3.11"]),
    ],
)
def test_values_read_as_the_person_sees_them(cells, values):
    rows, warnings = table_of("who\tvalue\n" + "".join(f"a\t{cell}\n" for cell in cells))
    assert (rows, warnings) == (["who,value", *(f"a,{value}" for value in values)], "")


@pytest.mark.parametrize(
    ("cells", "said"),
    [
        (["1.234", "2.500"], "could be 1.234 or 1234"),
        (["01/02/2024", "03/04/2024"], "day or the month first"),
        (["13/02/2024", "02/13/2024"], "some of its dates put the day first"),
        (["10", "about 20", "30"], "“about 20” in row 3"),
        (["10", "#DIV/0!", "35"], "“#DIV/0!” in row 3"),
        (["$10", "€20"], "mixes units ($, €)"),
        (["10%", "20"], "mixes units"),
    ],
)
def test_a_doubt_is_told_to_the_person_and_the_model(cells, said):
    document, warnings = read("who\tvalue\n" + "".join(f"a\t{cell}\n" for cell in cells))
    assert said in warnings
    assert said in document.tables[0].outline
    assert said in document.tables[0].summary


def test_a_stray_word_is_kept_beside_the_numbers():
    rows, _ = table_of("name,amount\nAnn,10\nBo,pending\nCy,5")
    assert rows == ["name,amount,amount_as_written", "Ann,10,10", "Bo,,pending", "Cy,5,5"]


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("name,city,n\nAnn,Rome,5\nTotal Fitness,Bonn,5\nBo,Oslo,7", None),
        ("name,city,n\nAnn,Rome,2\nBo,Oslo,3\nTotal Fitness,Bonn,5\nCy,Oslo,1", None),
        ("name,city,n\nAnn,Rome,2\nTotal Fitness,,9\nCy,Oslo,1\nDi,Oslo,1", None),
        ("firm,n\nShell,5\nTotal,7\nBP,3", None),
        ("name,n\nAnn,5\nBo,6\nTotal Fitness,7", None),
        ("name,n\nAnn,1\nBo,2\nCy,3", None),
        ("name,n\nAnn,\nBo,2\nCy,", None),
        ("name,city\nAnn,Rome\nBo,Oslo", None),
        ("name,total\nAnn,5\nBo,5", None),
        ("a,b,c\n1,2,3\n4,5,6\n5,7,9", None),
        ("a,b,c\nN,x,1\nN,y,2\nN,Total,3\nS,x,4\nS,Total,4", ["a,b,c", "N,x,1", "N,y,2", "S,x,4"]),
        ("Ann,10\nBo,25", ["column_1,column_2", "Ann,10", "Bo,25"]),
        ("a,A,,Order,% up\nx,1,2,3,4", ["a,a_2,column_3,order_,pct_up", "x,1,2,3,4"]),
        ("item,2023,2024\nRent,5,6", ["item,c_2023,c_2024", "Rent,5,6"]),
        ("who,date\nA\xa0B,45292", ["who,date", "A B,2024-01-01"]),
        ("id,n,note\n1,5,\n2,6,\n3,7,total loss\n4,1,", None),
        ("a,,c\nx,y,n/a\nz,w,5", ["a,column_2,c", "x,y,", "z,w,5"]),
        ("a,,c\nx,y,z\nu,v,w", ["a,column_2,c", "x,y,z", "u,v,w"]),
        ("Firm,Acme,North\nitem,n,cost\nx,1,2", ["item,n,cost", "x,1,2"]),
        ("g,n\na,1\n,7\nb,1\nc,1\n,2\nd,1\ne,1\n,4\nf,9\ng,3", None),
        ("amount\n1,5\n2,25", ["amount", "1.50", "2.25"]),
        ("name,amount\n", ["name,amount"]),
        (",Q1,,Q2,\nwho,n,sum,n,sum\nx,1,2,3,4", ["who,q1_n,q1_sum,q2_n,q2_sum", "x,1,2,3,4"]),
        ("who,mass,cost\n,kg,EUR\nx,1,2", ["who,mass_kg,cost_eur", "x,1,2"]),
        (
            "item,a,b\nIn,,\nFees,1,2\nGifts,3,4\nTotal in,4,6\nOut,,\nRent,5,7\nTotal out,5,7",
            ["item,a,b,section", "Fees,1,2,In", "Gifts,3,4,In", "Rent,5,7,Out"],
        ),
    ],
)
def test_records_and_headers_are_told_apart(text, rows):
    assert table_of(text)[0] == (rows or text.split("\n"))


def test_rows_under_the_last_total_are_pointed_out():
    assert "row 5: Count | 2" in table_of("name,amount\nAnn,10\nBo,25\nTotal,35\nCount,2")[1]


def test_a_total_that_does_not_add_up_is_left_out_with_a_warning():
    rows, warnings = table_of("name,amount\nAnn,10\nBo,25\nTotal,99")
    assert rows == PLAIN
    assert "row 4: Total | 99" in warnings


@pytest.mark.parametrize(
    "text",
    [
        "name,amount\nAnn,10\nBo,25\n\nCosts\nitem,cost\nRent,7\nFood,8\nGas,2",
        "name,amount,,item,cost\nAnn,10,,Rent,7\nBo,25,,Food,8\n,,,Gas,2",
    ],
)
def test_two_tables_in_a_sheet_are_kept_apart(text):
    first, second = read(text)[0].tables
    assert (first.name, lines(first)) == ("sales", PLAIN)
    assert (second.name, lines(second)) == ("sales_2", ["item,cost", "Rent,7", "Food,8", "Gas,2"])


def test_the_outline_summary_and_passages_of_a_small_table():
    document, _ = read("Rents\nCity,Rent ($)\nRome,$0.10\nOslo,$0.20\nTotal,$0.30", "a/2024 b.csv")
    (table,) = document.tables
    assert table.name == "t_2024_b"
    for part in ("2 rows", "'Oslo', 'Rome'", "Rent ($)", "Rents", "row 5: Total | $0.30", "in $"):
        assert part in table.outline
    assert "rent: 2 values, sum 0.30, mean 0.15, minimum 0.10, maximum 0.20" in table.summary
    (passage,) = document.passages
    assert (passage.place, passage.text[-13:]) == ("rows 1-5", "Total | $0.30")


def test_a_long_table_has_no_passages_but_keeps_the_text_around_it():
    rows = "".join(f"n{at},{at}\n" for at in range(3000))
    document, _ = read(f"In thousands\nname,n\n{rows}All,4498500\n\nNote: unaudited")
    assert not document.passages
    assert "unaudited" in document.tables[0].outline
    assert "In thousands" in document.tables[0].summary
    assert "sum 4498500," in document.tables[0].summary


@pytest.mark.parametrize(
    "text",
    ["Dear Ann, thanks for the note.\nWe agree, mostly, with it.\nSee you.", '{"a": 1, "b": 2}'],
)
def test_text_that_is_no_table_is_read_as_text(text):
    document, warnings = read(text)
    assert (document.tables, document.passages[0].text) == ((), text)
    assert "plain text" in warnings


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("name,amount\nAnn,1,200\nBo,25\nCy,3", "row 2: it has more cells"),
        ('name,amount\n"Ann,10\nBo,25', "row 2: a quotation mark"),
        ("a," * 5000 + "\n" + "1,2\n" * 5000, "12,000,000 cells"),
        ("", "no text"),
    ],
    ids=range(4),
)
def test_a_file_that_would_be_misread_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


@pytest.mark.parametrize("seed", range(25))
def test_the_sum_is_that_of_the_records_however_they_are_laid_out(seed):
    chance = random.Random(seed)
    marks = str.maketrans(",.", chance.choice([",.", ".,", " ,"]))
    sign = chance.choice(["{}", "${}", "{} €"])

    def money(value):
        text = sign.format(f"{abs(value):,}".translate(marks))
        return f"({text})" if value < 0 else text

    header, total, count = ["Region", "Customer", "Amount"], 0, 0
    rows = [*[["Sales, by region"], []] * chance.randrange(2), header]
    for region in ("North", "South", "East"):
        amounts = [Decimal(chance.randint(-9999, 999999)).scaleb(-2) for _ in range(seed % 9 + 1)]
        customers = ["Ann", "Total Fitness", "Bo, Ltd"]
        rows += [[region, chance.choice(customers), money(each)] for each in amounts]
        label = chance.choice([[f"{region} total", ""], ["", "Subtotal"], [region, "Total"]])
        rows += [[*label, money(sum(amounts))], *chance.choice([[], [[]], [[], header]])]
        total, count = total + sum(amounts), count + len(amounts)
    rows.append(["Grand total", "", money(total)])
    csv.writer(file := io.StringIO(), delimiter=chance.choice(",;\t|")).writerows(rows)
    (table,) = read(file.getvalue())[0].tables
    assert f"amount: {count} values, sum {total}," in table.summary
