"""An operator's lists, written for a terminal or a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from rich.cells import cell_len, set_cell_size
from xlsxwriter import Workbook  # type: ignore[import-untyped]

from highlow.errors import CommandError
from highlow.rules.game import Game
from highlow.storage.admin.export import Result

# Excel takes a cell that starts with one of these signs for a formula, and in some countries a
# semicolon starts a new cell. It would also turn a name such as 007 or 1/2 into a number or a date.
_NEEDS_APOSTROPHE = re.compile(r"""(?:^|(?<=;))(?=[\s"]*[-+=@\uff0d\uff0b\uff1d\uff20])|^(?=\d)""")
_MAX_MOVES_SHOWN = 12


def players_table(results: list[Result]) -> str:
    return _table(Result._fields, map(_cells, results))


def games_table(games: Iterable[Game]) -> str:
    header = ("id", "player", "kind", "range", "status", "moves", "started (UTC)")
    return _table(header, map(_game_cells, games))


def as_csv(results: list[Result]) -> bytes:
    text = io.StringIO()
    safe = (row._replace(name=_NEEDS_APOSTROPHE.sub("'", row.name)) for row in results)
    csv.writer(text).writerows([Result._fields, *map(_cells, safe)])
    return text.getvalue().encode("utf-8-sig")  # Excel reads UTF-8 only after a byte order mark.


def as_workbook(results: list[Result]) -> bytes:
    file = io.BytesIO()
    with Workbook(file, {"in_memory": True, "default_date_format": "yyyy-mm-dd"}) as workbook:
        sheet = workbook.add_worksheet("Results")
        # By itself, XlsxWriter would take some names for formulas or links.
        sheet.add_write_handler(str, type(sheet).write_string)
        for number, row in enumerate([Result._fields, *results]):
            sheet.write_row(number, 0, row)
        sheet.freeze_panes(1, 0)
        sheet.autofit()
    return file.getvalue()


_FORMATS = {".csv": as_csv, ".xlsx": as_workbook}


def check_suffix(file: Path, *, only_csv: bool) -> None:
    suffixes = [".csv"] if only_csv else list(_FORMATS)
    if file.suffix.lower() not in suffixes:
        raise CommandError(f"--output takes a file whose name ends in {' or '.join(suffixes)}.")


def write_file(file: Path, results: list[Result]) -> None:
    """Write a new file, in the format that its suffix names."""
    content = _FORMATS[file.suffix.lower()](results)
    try:
        writer = file.expanduser().open("xb")  # An old export may hold added marks.
        try:
            with writer:
                writer.write(content)
        except OSError:
            file.expanduser().unlink()  # A part of the rows could be taken for all of them.
            raise
    except FileExistsError:
        raise CommandError(f"{file} exists already. Choose a new name.") from None
    except OSError as error:
        raise CommandError(f"Cannot write {file}: {error.strerror}.") from None


def _cells(result: Result) -> list[str]:
    return [_cell(value) for value in result]


def _cell(value: object) -> str:
    if value is None:
        return ""
    return f"{value:g}" if isinstance(value, float) else str(value)


def _game_cells(game: Game) -> list[str]:
    moves = " ".join(map(str, game.moves[:_MAX_MOVES_SHOWN]))
    if len(game.moves) > _MAX_MOVES_SHOWN:
        moves += f" ... ({len(game.moves)} in all)"
    return [
        game.id,
        game.player.name if game.player else "(guest)",
        f"daily {game.setup.day}" if game.setup.day else game.setup.difficulty,
        f"{game.setup.min} to {game.setup.max}",
        game.progress.status,
        moves,
        f"{game.created_at:%Y-%m-%d %H:%M:%S}",
    ]


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    filled = [[cell or "-" for cell in row] for row in (header, *rows)]
    widths = [max(map(cell_len, column)) for column in zip(*filled, strict=True)]
    return "\n".join("  ".join(map(set_cell_size, row, widths)).rstrip() for row in filled)
