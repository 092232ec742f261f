"""The pieces that several answers share."""

from typing import Annotated, Self

from pydantic import AfterValidator, BaseModel

from highlow.rules import players

Rounded = Annotated[float, AfterValidator(lambda value: float(f"{value:.4g}"))]


class Range(BaseModel):
    """The numbers `min`, `min + step` and so on up to `max`: `count` in all."""

    min: int
    max: int
    step: int
    count: int

    @classmethod
    def of(cls, numbers: range) -> Self:
        return cls(min=numbers[0], max=numbers[-1], step=numbers.step, count=len(numbers))


class Player(BaseModel):
    """A player, as anyone sees them. Show `name` as text, never as markup."""

    id: str
    name: str

    @classmethod
    def of(cls, player: players.Player) -> Self:
        return cls(id=player.id, name=player.name)
