"""The players' results, written for a terminal or a spreadsheet."""

import csv
import io
import re

from rich.cells import cell_len, set_cell_size
from xlsxwriter import Workbook  # type: ignore[import-untyped]

from highlow.storage.admin.export import Result

# Excel takes a cell that starts with one of these signs for a formula, and in some countries a
# semicolon starts a new cell. It would also turn a name such as 007 or 1/2 into a number or a date.
_NEEDS_APOSTROPHE = re.compile(r"""(?:^|(?<=;))(?=[\s"]*[-+=@\uff0d\uff0b\uff1d\uff20])|^(?=\d)""")


def as_table(results: list[Result]) -> str:
    rows = [Result._fields, *([cell or "-" for cell in _cells(each)] for each in results)]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(set_cell_size, row, widths)).rstrip() for row in rows)


def as_csv(results: list[Result]) -> bytes:
    text = io.StringIO()
    safe = (each._replace(name=_NEEDS_APOSTROPHE.sub("'", each.name)) for each in results)
    csv.writer(text).writerows([Result._fields, *map(_cells, safe)])
    return text.getvalue().encode("utf-8-sig")  # Excel reads UTF-8 only after a byte order mark.


def as_workbook(results: list[Result]) -> bytes:
    file = io.BytesIO()
    with Workbook(file, {"in_memory": True}) as workbook:
        sheet = workbook.add_worksheet("Results")
        # By itself, XlsxWriter would take some names for formulas or links.
        sheet.add_write_handler(str, type(sheet).write_string)
        for number, row in enumerate([Result._fields, *results]):
            sheet.write_row(number, 0, row)
        sheet.freeze_panes(1, 0)
        sheet.autofit()
    return file.getvalue()


FORMATS = {".csv": as_csv, ".xlsx": as_workbook}


def _cells(result: Result) -> list[str]:
    return [
        "" if value is None else f"{value:.4g}" if isinstance(value, float) else str(value)
        for value in result
    ]
