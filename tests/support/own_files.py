"""Writes question files, and reads what a run did with them."""

import csv
import io
import json

import openpyxl


def table(rows, encoding="utf-8", **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return text.getvalue().encode(encoding)


def lines(objects):
    return "".join(json.dumps(each, ensure_ascii=False) + "\n" for each in objects).encode()


def workbook(merged=(), **sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append([9 if cell == "9" else cell or None for cell in row])
        for cells in merged:
            sheet.merge_cells(cells)
    book.save(file)
    return file.getvalue()


def values(summary):
    return [row["value"] for row in summary["rows"]]


def prompts(server):
    return [asked.prompt for asked in server.asked]
