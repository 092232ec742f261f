"""The check that keeps this release from writing to a database that a newer one has migrated."""

from sqlalchemy import Connection

from highlow.errors import StorageUnavailable

FORMAT = "0009"  # This is the id of the newest migration.


class UnknownFormat(StorageUnavailable):
    """The database has the format of another release of Highlow, so this server stores nothing."""


def require_known_format(connection: Connection) -> None:
    found = connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()
    if found != FORMAT:
        raise UnknownFormat(
            f"the database has format {found}, and this release writes only format {FORMAT}. "
            "Run the release that migrated it"
        )
