"""Telling a new database from one in use, so that a command can point out a mistyped name."""

from sqlalchemy import URL

from highlow.storage.admin import schema
from highlow.storage.engine.urls import sqlite_path

NEW_DATABASE_NOTICE = (
    "That database is new. If you expected earlier games, check the current folder "
    "and the database's URL (HIGHLOW_DATABASE_URL)."
)


def is_new(url: URL) -> bool:
    """Whether a migration would create Highlow's data from nothing. Ask before migrating."""
    if file := sqlite_path(url):
        return not file.exists()
    return schema.read_format(url, may_share=True) is None
