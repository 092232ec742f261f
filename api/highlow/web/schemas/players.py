"""A player, as others see them and as they see themselves."""

from datetime import datetime
from typing import Self

from pydantic import BaseModel, Field

from highlow.rules import players


class Player(BaseModel):
    """A player, as anyone sees them. Show `name` as text, never as markup."""

    id: str
    name: str

    @classmethod
    def of(cls, player: players.Player) -> Self:
        return cls(id=player.id, name=player.name)


class Profile(Player):
    created_at: datetime


class NewPlayer(Profile):
    token: str = Field(description="Shown only here. Send it as `Authorization: Bearer <token>`.")
