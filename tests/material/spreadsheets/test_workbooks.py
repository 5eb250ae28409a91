import io
from datetime import date

import pytest
import xlwt

from tertulia.errors import InputError
from tertulia.material.spreadsheets.reading import is_spreadsheet
from tests.material.spreadsheets.files import far_cell, lines, ods, ods_row, read, xlsx

ROWS = [["name", "amount"], ["Ann", 10], ["Bo", 25]]


def xls(rows):
    sheet = (book := xlwt.Workbook()).add_sheet("Sheet1")
    for down, row in enumerate(rows):
        for across, cell in enumerate(row):
            sheet.write(down, across, cell)
    book.save(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize(
    "data",
    [xlsx(Sheet1=ROWS), xls(ROWS), ods("".join(ods_row(*row) for row in ROWS))],
    ids=["xlsx", "xls", "ods"],
)
def test_each_format_is_known_by_its_content(data):
    assert is_spreadsheet(data, "sales.txt")
    document, warnings = read(data, "sales.txt")
    (table,) = document.tables
    assert (table.name, lines(table), warnings) == ("sales", ["name,amount", "Ann,10", "Bo,25"], "")
    assert document.passages[0].place == "Sheet1, rows 1-3"


def test_other_files_are_not_spreadsheets():
    assert is_spreadsheet(b"a,b", "A.CSV")
    assert not is_spreadsheet(b"a,b", "a.txt")
    assert not is_spreadsheet(b"%PDF-1.4", "a.csv")


def test_sheets_are_named_and_what_is_hidden_is_told():
    def fill(book):
        book.get_worksheet_by_name("Pay").hide()
        book.get_worksheet_by_name("North").set_row(1, options={"hidden": True})

    data = xlsx(fill, North=ROWS, South=ROWS, Pay=ROWS, About=[["Amounts are net."]], Empty=[])
    document, warnings = read(data, "2024/sales.xlsx")
    assert [table.name for table in document.tables] == ["sales_north", "sales_south"]
    assert document.passages[-1].text == "Amounts are net."
    assert "hidden sheets were left out (Pay)" in warnings
    assert "is included: rows 2." in warnings


def test_formats_merged_cells_and_errors_read_as_shown():
    def fill(book):
        sheet = book.add_worksheet()
        sheet.merge_range("A1:F1", "Rents")
        sheet.merge_range("A2:A3", "City")
        sheet.merge_range("B2:C2", "Lease")
        sheet.write_row("B3", ["Start", "Rent", "Rise", "Zip", "Ratio"])
        sheet.merge_range("A4:A5", "Rome")
        for row in (3, 4):
            sheet.write(row, 1, date(2024, 2, row))
            for column, value, code in (2, 0.1 + 0.2, "[$€-407]0.00"), (3, 0.12, "0%"):
                sheet.write(row, column, value, book.add_format({"num_format": code}))
            sheet.write(row, 4, 2134, book.add_format({"num_format": "00000"}))
        sheet.write_formula("F4", "=1/0", None, "#DIV/0!")
        sheet.write_formula("F5", "=1+1", None, 2)

    document, warnings = read(xlsx(fill), "rents.xlsx")
    assert lines(table := document.tables[0]) == [
        "city,lease_start,lease_rent,rise,zip,ratio",
        "Rome,2024-02-03,0.3,0.12,02134,",
        "Rome,2024-02-04,0.3,0.12,02134,2",
    ]
    assert "lease_rent is in €" in table.outline
    assert "rise holds percentages" in table.outline
    assert "“#DIV/0!” in row 4" in warnings


@pytest.mark.parametrize("stored", [0, ""])
def test_a_formula_that_was_never_calculated_is_not_zero(stored):
    def fill(book):
        book.worksheets()[0].write_formula("B3", "=B2*2", None, stored)

    document, warnings = read(xlsx(fill, Sheet1=ROWS), "sales.xlsx")
    assert lines(document.tables[0]) == ["name,amount", "Ann,10", "Bo,"]
    assert "save it, to calculate them" in warnings


@pytest.mark.parametrize(
    "data",
    [
        far_cell(1_048_575, 16_383),
        far_cell(1_000_000, 200),
        ods(ods_row(1, down=1_000_000, across=16_000)),
        ods(ods_row("a" * 5000, down=9000, across=1000)),
        xlsx(Sheet1=ROWS)[:-300],
    ],
    ids=range(5),
)
def test_a_vast_or_damaged_workbook_is_refused(data):
    assert is_spreadsheet(data, "sales.xlsx")
    with pytest.raises(InputError, match=r"over the limit|damaged"):
        read(data, "sales.xlsx")
