"""Cursors: a list's name and a position in it, as text that a client passes back unread."""

from base64 import urlsafe_b64decode, urlsafe_b64encode
from contextlib import suppress
from datetime import UTC, date, datetime
from typing import Annotated, Any, Generic

from pydantic import AfterValidator, AwareDatetime, Field, FiniteFloat, TypeAdapter

from highlow.errors import Fault, InvalidRequest
from highlow.pasted import clean
from highlow.services.identity import ID_PATTERN
from highlow.storage.boards import BoardPosition, DailyPosition
from highlow.storage.games import GamePosition, Position

# A cursor needs no signature, because a forged one only names some other public position.
_Score = Annotated[int, Field(ge=0, le=10_000)]
_Id = Annotated[str, Field(pattern=f"^{ID_PATTERN.pattern}$")]
_Time = Annotated[
    AwareDatetime,
    Field(gt=datetime(1000, 1, 1, tzinfo=UTC), lt=datetime(9000, 1, 1, tzinfo=UTC)),
    AfterValidator(lambda time: time.astimezone(UTC)),
]
_FORMS: dict[type, TypeAdapter[Any]] = {
    GamePosition: TypeAdapter(tuple[str, _Time, _Id]),
    BoardPosition: TypeAdapter(tuple[str, _Score, _Time, _Id]),
    DailyPosition: TypeAdapter(tuple[str, date, _Score, FiniteFloat, _Id]),
}


class Cursors(Generic[Position]):
    """The cursors of one list, which is named by its kind and all that filters it."""

    def __init__(self, kind: type[Position], *name: object) -> None:
        self._kind, self._form = kind, _FORMS[kind]
        self._name = "/".join(map(str, name))

    def write(self, position: tuple[object, ...] | None) -> str | None:
        if position is None:
            return None
        return urlsafe_b64encode(self._form.dump_json((self._name, *position))).decode().rstrip("=")

    def read(self, cursor: str | None) -> Position | None:
        if cursor is None:
            return None
        with suppress(ValueError):
            name, *position = self._form.validate_json(urlsafe_b64decode(f"{clean(cursor)}=="))
            if name == self._name:
                return self._kind(*position)
        advice = "Is not a `next_cursor` of this list with these filters. Clear the cursor."
        raise InvalidRequest(Fault("cursor", "conflict", advice))
