"""A player, as they see themselves."""

from datetime import datetime

from pydantic import Field

from highlow.web.schemas.parts import Player


class Profile(Player):
    created_at: datetime


class NewPlayer(Profile):
    token: str = Field(description="Shown only here. Send it as `Authorization: Bearer <token>`.")
