"""The check that keeps this release from writing to a database that a newer one has migrated."""

from sqlalchemy import Connection

from highlow.errors import StorageUnavailable

FORMAT = "0009"  # This is the id of the newest migration.

# An error with this code, which is Highlow's own, comes from `POSTGRES_FORMAT_CHECK`.
UNKNOWN_FORMAT_SQLSTATE = "HL001"

# On PostgreSQL the check is sent along with BEGIN, which saves each transaction a round trip.
POSTGRES_FORMAT_CHECK = f"""DO $$
DECLARE found_format text := (SELECT version_num FROM alembic_version);
BEGIN
    IF found_format IS DISTINCT FROM '{FORMAT}' THEN
        RAISE SQLSTATE '{UNKNOWN_FORMAT_SQLSTATE}' USING MESSAGE = coalesce(found_format, 'none');
    END IF;
END $$"""


class UnknownFormat(StorageUnavailable):
    """The database has the format of another release of Highlow, so this server stores nothing."""

    def __init__(self, found_format: str) -> None:
        super().__init__(
            f"the database has format {found_format}, and this release writes only format "
            f"{FORMAT}. Run the release that migrated it"
        )


def check_sqlite_format(connection: Connection) -> None:
    found_format = connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()
    if found_format != FORMAT:
        raise UnknownFormat(found_format or "none")
