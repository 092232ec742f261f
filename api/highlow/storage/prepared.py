"""The few statements that every move runs: compiled by SQLAlchemy, run by the driver.

`Connection.execute` takes several times as long as such a statement itself. Use it for all others.
"""

from collections.abc import Callable, Mapping
from typing import Any

from sqlalchemy import Connection, Dialect, Insert, Select, Update

Converter = Callable[[Any], Any] | None


class Prepared:
    """A statement whose values all come from the call, under the same names each time."""

    def __init__(self, statement: Select[*tuple[Any, ...]] | Insert | Update) -> None:
        self._statement = statement
        self._by_dialect: dict[str, _Compiled] = {}

    def run(self, connection: Connection, values: Mapping[str, Any]) -> list[list[Any]]:
        dialect = connection.dialect
        if dialect.name not in self._by_dialect:
            self._by_dialect[dialect.name] = _Compiled(self._statement, dialect, list(values))
        return self._by_dialect[dialect.name].run(connection.connection.driver_connection, values)


class _Compiled:
    """One database's SQL, and the column types' conversions to and from its driver."""

    def __init__(self, statement: Any, dialect: Dialect, names: list[str]) -> None:
        compiled = statement.compile(dialect=dialect, column_keys=names)
        self._sql = str(compiled)
        self._positional = compiled.positional
        self._inputs: list[tuple[str, Converter]] = [
            (name, compiled.binds[name].type.dialect_impl(dialect).bind_processor(dialect))
            for name in compiled.positiontup or compiled.params
        ]
        self._outputs: list[Converter] = [
            column.type.dialect_impl(dialect).result_processor(dialect, None)
            for column in (statement.selected_columns if statement.is_select else ())
        ]

    def run(self, driver: Any, values: Mapping[str, Any]) -> list[list[Any]]:
        sent = {name: to(values[name]) if to else values[name] for name, to in self._inputs}
        cursor = driver.execute(self._sql, list(sent.values()) if self._positional else sent)
        if not self._outputs:
            return []
        return [
            [read(value) if read else value for read, value in zip(self._outputs, row, strict=True)]
            for row in cursor.fetchall()
        ]
