"""The players' results, written for a terminal or a spreadsheet."""

import csv
import io
import re
import sys

from rich.cells import cell_len, set_cell_size

from highlow.storage.admin.export import Result

# Excel runs a cell that starts so, and in some countries a semicolon starts a cell too. It would
# also turn a name such as 007 or 1/2 into a number or a date.
_NO_TEXT_TO_EXCEL = re.compile(r"""(?:^|(?<=;))(?=[\s"]*[-+=@\uff0d\uff0b\uff1d\uff20])|^(?=\d)""")


def print_table(results: list[Result]) -> None:
    rows = [Result._fields, *([cell or "-" for cell in _cells(each)] for each in results)]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(map(set_cell_size, row, widths)).rstrip())


def print_csv(results: list[Result]) -> None:
    text = io.StringIO()
    safe = (each._replace(name=_NO_TEXT_TO_EXCEL.sub("'", each.name)) for each in results)
    csv.writer(text).writerows([Result._fields, *map(_cells, safe)])
    # Excel reads UTF-8 only after a byte order mark.
    sys.stdout.buffer.write(text.getvalue().encode("utf-8-sig"))


def _cells(result: Result) -> list[str]:
    return [
        "" if value is None else f"{value:.4g}" if isinstance(value, float) else str(value)
        for value in result
    ]
