"""A player, as others see them and as they see themselves."""

from datetime import datetime
from typing import Annotated, Self

from pydantic import BaseModel, Field, PlainSerializer, WithJsonSchema

from highlow.rules import players

# Pydantic would leave the fraction off a whole second, and strict parsers take only one form.
Time = Annotated[
    datetime,
    PlainSerializer(lambda time: f"{time.isoformat(timespec='microseconds')[:26]}Z", str, "json"),
    WithJsonSchema({"type": "string", "format": "date-time"}),
]


class Player(BaseModel):
    """A player, as anyone sees them. Show `name` as text, never as markup."""

    id: str
    name: str

    @classmethod
    def of(cls, player: players.Player) -> Self:
        return cls(id=player.id, name=player.name)


class Profile(Player):
    created_at: Time


class NewPlayer(Profile):
    token: str = Field(description="Shown only here. Send it as `Authorization: Bearer <token>`.")
