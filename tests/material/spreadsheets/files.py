"""Builds spreadsheets, and reads tables back."""

import base64
import io
import tempfile
import zipfile
from pathlib import Path

import duckdb
import xlsxwriter

from tertulia.material.spreadsheets.reading import read_spreadsheet


def read(data, name="sales.csv"):
    warnings = []
    data = data.encode() if isinstance(data, str) else data
    return read_spreadsheet(data, name, warnings.append), " ".join(warnings)


def lines(table):
    """The columns' names and then the rows, with commas between cells."""
    with tempfile.TemporaryDirectory() as folder, duckdb.connect() as database:
        (path := Path(folder, "t.parquet")).write_bytes(base64.b64decode(table.parquet))
        rows = database.read_parquet(str(path))
        return [
            ",".join("" if cell is None else str(cell) for cell in row)
            for row in [rows.columns, *rows.fetchall()]
        ]


def xlsx(fill=lambda book: None, **sheets):
    book = xlsxwriter.Workbook(file := io.BytesIO(), {"default_date_format": "dd/mm/yyyy"})
    for name, rows in sheets.items():
        sheet = book.add_worksheet(name)
        for at, row in enumerate(rows):
            sheet.write_row(at, 0, row)
    fill(book)
    book.close()
    return file.getvalue()


def ods(rows_xml):
    spaces = " ".join(
        f'xmlns:{each}="urn:oasis:names:tc:opendocument:xmlns:{each}:1.0"'
        for each in ("office", "table", "text", "manifest")
    )
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", f"<manifest:manifest {spaces}/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body><office:spreadsheet>"
            f'<table:table table:name="Sheet1">{rows_xml}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    return file.getvalue()


def ods_row(*cells, down=1, across=1):
    start = f'<table:table-cell table:number-columns-repeated="{across}" office:value-type='
    xml = "".join(
        f'{start}"string"><text:p>{cell}</text:p></table:table-cell>'
        if isinstance(cell, str)
        else f'{start}"float" office:value="{cell}"/>'
        for cell in cells
    )
    return f'<table:table-row table:number-rows-repeated="{down}">{xml}</table:table-row>'


def far_cell(row, column):
    return xlsx(lambda book: book.worksheets()[0].write(row, column, 1), Sheet1=[["a"], [1]])
