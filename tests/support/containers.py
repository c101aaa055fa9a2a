"""Write rows in every container that the reader takes, with other people's libraries."""

import csv
import gzip
import io
import json

import polars as pl
import xlsxwriter
import xlwt
from odf import opendocument, table, text


def delimited(rows, separator=",", line_end="\n", quoting=csv.QUOTE_MINIMAL):
    out = io.StringIO()
    csv.writer(out, delimiter=separator, lineterminator=line_end, quoting=quoting).writerows(rows)
    return out.getvalue()


def xlsx(sheets):
    out = io.BytesIO()
    options = {"in_memory": True, "strings_to_formulas": False, "default_date_format": "yyyy-mm-dd"}
    with xlsxwriter.Workbook(out, options) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return out.getvalue()


def xls(rows):
    out, book = io.BytesIO(), xlwt.Workbook()
    sheet = book.add_sheet("Votes")
    for number, row in enumerate(rows):
        for place, cell in enumerate(row):
            sheet.write(number, place, cell)
    book.save(out)
    return out.getvalue()


def ods(rows):
    out, book = io.BytesIO(), opendocument.OpenDocumentSpreadsheet()
    sheet = table.Table(name="Votes")
    for row in rows:
        line = table.TableRow()
        for value in row:
            typed = {} if isinstance(value, str) else {"value": value}
            cell = table.TableCell(valuetype="float" if typed else "string", **typed)
            cell.addElement(text.P(text=str(value)))
            line.addElement(cell)
        sheet.addElement(line)
    book.spreadsheet.addElement(sheet)
    book.write(out)
    return out.getvalue()


def records(rows):
    return [dict(zip(rows[0], row, strict=True)) for row in rows[1:]]


def parquet(rows):
    out = io.BytesIO()
    pl.DataFrame(records(rows)).write_parquet(out)
    return out.getvalue()


# Each takes a header and rows, and gives the bytes of a file.
CONTAINERS = {
    "csv": lambda rows: delimited(rows).encode(),
    "semicolons": lambda rows: delimited(rows, ";", "\r\n").encode("utf-8-sig"),
    "tsv-utf16": lambda rows: delimited(rows, "\t", "\r\n").encode("utf-16"),
    "utf16-unmarked": lambda rows: delimited(rows).encode("utf-16-be"),
    "quoted-mac": lambda rows: delimited(rows, ",", "\r", csv.QUOTE_ALL).encode(),
    "pipes": lambda rows: delimited(rows, "|").encode(),
    "spaces": lambda rows: delimited(rows, " ").encode(),
    "sep-line": lambda rows: ("sep=;\r\n" + delimited(rows, ";")).encode(),
    "gzip": lambda rows: gzip.compress(delimited(rows).encode()),
    "json": lambda rows: json.dumps(records(rows), indent=1).encode(),
    "json-wrapped": lambda rows: json.dumps({"version": 1, "rows": records(rows)}).encode(),
    "json-columns": lambda rows: json.dumps(
        {c[0]: c[1:] for c in zip(*rows, strict=True)}
    ).encode(),
    "jsonl": lambda rows: "\n".join(
        json.dumps(r, ensure_ascii=False) for r in records(rows)
    ).encode(),
    "parquet": parquet,
    "xlsx": lambda rows: xlsx({"Votes": rows}),
    "xls": xls,
    "ods": ods,
}
