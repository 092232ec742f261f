"""What a command needs of its database, and the one check that the database offers it."""

import os
import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from enum import Enum, auto
from pathlib import Path

from alembic.runtime.migration import MigrationContext
from sqlalchemy import URL, Connection, inspect
from sqlalchemy.exc import DBAPIError

from highlow.errors import CommandError, StorageUnavailable
from highlow.storage.engine.connections import transaction
from highlow.storage.engine.formats import FORMAT
from highlow.storage.engine.sqlite_file import files_of, require_writable
from highlow.storage.engine.urls import describe, sqlite_path

KNOWN_FORMATS = {f"{number:04}" for number in range(1, int(FORMAT) + 1)}
_TABLES_OF_EVERY_FORMAT = {"players", "games", "records", "bests", "tallies"}


class Need(Enum):
    CURRENT_DATA = auto()  # It has Highlow's data, in this release's format.
    DATA = auto()  # It has Highlow's data, from this release or an earlier one.
    ROOM = auto()  # It has such data, or Highlow may create its tables there.
    ROOM_FOR_NAMES = auto()  # It has room, in an encoding that can hold every player's name.


_NEEDS_OF_DATA = (Need.CURRENT_DATA, Need.DATA)


def require(url: URL, need: Need, *, may_share: bool = False) -> str | None:
    """Raise unless the database meets the need. Return its format, or `None` if it has none.

    Only with `may_share` is there room beside another program's tables.
    """
    if file := sqlite_path(url):
        require_access(file, need)
        if not file.exists():  # Connecting would create it.
            _require_no_data_needed(url, need)
            return None
    with as_command_error(url), transaction(url, writes=False) as connection:
        return require_contents(url, connection, need, may_share=may_share)


def require_access(file: Path, need: Need) -> None:
    """SQLite has one error for all of these causes: "unable to open database file"."""
    try:
        file.stat()
    except FileNotFoundError:
        if need not in _NEEDS_OF_DATA and not file.parent.is_dir():
            raise CommandError(
                f"The folder {file.parent} does not exist. Create it, or check the URL: "
                "a path from the root takes four slashes, as in sqlite:////data/highlow.db"
            ) from None
    except PermissionError:
        raise CommandError(
            f"This user may not enter the folder {file.parent}. If this user runs the server, "
            "let it in with chown or chmod. If not, run the command as the user who does."
        ) from None
    except OSError as error:
        raise CommandError(f"Cannot use {file}: {error.strerror}.") from None
    else:
        if file.is_dir():
            raise CommandError(f"{file} is a folder, not a database file.")
        _require_readable(file.resolve())
    if need not in _NEEDS_OF_DATA:
        require_writable(file)


def _require_readable(file: Path) -> None:
    if sys.platform == "win32" or os.access(file, os.R_OK):
        return
    chown = ["chown", _user_name(os.getuid()), *map(str, files_of(file))]
    raise CommandError(
        f"This user may not read {file}, which belongs to {_user_name(file.stat().st_uid)}. "
        "Run the command as the user who runs the server. "
        f"If this is that user, have root run: {shlex.join(chown)}"
    )


def _user_name(user_id: int) -> str:
    if sys.platform != "win32":
        import pwd

        with suppress(KeyError):  # A container's user may have no name.
            return pwd.getpwuid(user_id).pw_name
    return str(user_id)


def require_contents(
    url: URL, connection: Connection, need: Need, *, may_share: bool = False
) -> str | None:
    """The part of `require` that reads the database, for a caller that has a connection."""
    if need is Need.ROOM_FOR_NAMES and not sqlite_path(url):
        _require_unicode(url, connection)
    tables = set(inspect(connection).get_table_names())
    if "alembic_version" not in tables:
        _require_no_data_needed(url, need)
        if tables and not may_share:
            raise CommandError(
                f"{describe(url)} has another program's tables, such as {min(tables)!r}, and was "
                "left untouched. Name a database for Highlow with HIGHLOW_DATABASE_URL, "
                "--database-url or Settings. Naming this one shares it on purpose."
            )
        return None
    found = ", ".join(MigrationContext.configure(connection).get_current_heads())
    if found not in KNOWN_FORMATS or not tables.issuperset(_TABLES_OF_EVERY_FORMAT):
        raise CommandError(
            f"{describe(url)} is from a newer release or another program (format {found!r}), "
            "and was left untouched. Upgrade Highlow, or choose another database."
        )
    if need is Need.CURRENT_DATA and found != FORMAT:
        raise CommandError(f"{describe(url)} is not up to date. Run: highlow migrate")
    return found


def _require_no_data_needed(url: URL, need: Need) -> None:
    if need in _NEEDS_OF_DATA:
        raise CommandError(
            f"There is no Highlow database at {describe(url)}. Set HIGHLOW_DATABASE_URL."
        )


def _require_unicode(url: URL, connection: Connection) -> None:
    encoding = connection.exec_driver_sql("SHOW server_encoding").scalar()
    if encoding not in ("UTF8", "SQL_ASCII"):  # SQL_ASCII stores any bytes unchanged.
        raise CommandError(
            f"{describe(url)} is in {encoding}, which cannot hold every name. Create a database "
            "with ENCODING 'UTF8'. To take games along, run highlow migrate and highlow copy."
        )


@contextmanager
def as_command_error(url: URL) -> Iterator[None]:
    """Turn a failure of this database into one line."""
    try:
        yield
    except StorageUnavailable as error:
        raise CommandError(f"Cannot use {describe(url)}: {error.cause}") from None
    except DBAPIError as error:
        raise CommandError(f"Cannot use {describe(url)}: {error.orig}") from None
    except UnicodeDecodeError:  # Python fails to decode SQLite's error, which quotes corrupt bytes.
        raise CommandError(f"Cannot use {describe(url)}: it is damaged.") from None
