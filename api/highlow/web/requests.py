"""What a client may send: bodies and queries, read kindly but never guessed at."""

import re
from collections.abc import Iterable
from enum import StrEnum
from typing import Annotated, Any

from fastapi import Path
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from highlow.errors import InvalidRequest
from highlow.rules.game import Status
from highlow.rules.scores import Period
from highlow.rules.setup import LARGEST_BOUND, MOST_ATTEMPTS, Difficulty

# "50.0" is whole. "1.000" is refused, since to half the world it means a thousand.
_DIGITS = re.compile(r"([+-]?\d{1,100})(?:\.00?)?")


def _whole_number(value: object) -> int:
    """A whole number, also from text. Pydantic would read `true` as 1 and "5_0" as 50."""
    if type(value) is int:
        return value
    if isinstance(value, float) and value.is_integer():
        return int(value)
    if isinstance(value, str):
        text = value.strip().replace("\N{MINUS SIGN}", "-")
        if match := _DIGITS.fullmatch(text):
            return int(match[1])
    raise ValueError("Must be a whole number, such as 50")


def one_of(choices: Iterable[StrEnum]) -> BeforeValidator:
    """Take a choice in any letter case, with any spaces around it."""
    by_name = {choice.value: choice for choice in choices}

    def choose(value: object) -> StrEnum:
        if isinstance(value, str) and (choice := by_name.get(value.strip().lower())):
            return choice
        raise ValueError(f"Must be one of {', '.join(by_name)}")

    return BeforeValidator(choose)


WHOLE_NUMBER_ONLY = BeforeValidator(_whole_number)
Bound = Annotated[int, Field(ge=-LARGEST_BOUND, le=LARGEST_BOUND), WHOLE_NUMBER_ONLY]
AnyDifficulty = Annotated[Difficulty, one_of(Difficulty)]
GameId = Annotated[str, Path(description="The `id` from POST /games.")]


class NamedFields(BaseModel):
    """A body or a query. An unknown name is refused, so that a typo is never a silent default."""

    model_config = ConfigDict(extra="forbid")

    @model_validator(mode="before")
    @classmethod
    def _read_names(cls, sent: dict[str, Any]) -> dict[str, Any]:
        known = cls.model_fields
        fields: dict[str, Any] = {}
        faults: dict[str, str] = {}
        for name, value in cls._present(sent).items():
            tidy = name.strip().lower()
            if tidy in known and tidy not in fields:
                fields[tidy] = value
            elif len(faults) < 10:
                shown = name[:64].encode(errors="replace").decode()  # JSON allows half a character.
                unknown = f"Is not known here. The fields are: {', '.join(known)}."
                faults[shown] = "Is given twice." if tidy in fields else unknown
        if faults:
            raise InvalidRequest(fields=faults)
        return fields

    @classmethod
    def _present(cls, sent: dict[str, Any]) -> dict[str, Any]:
        return sent


class NewGameRequest(NamedFields):
    """Name a ranked difficulty, or give any of the other fields for a custom game."""

    difficulty: AnyDifficulty | None = Field(None, description="By default `easy`.")
    min: Bound | None = Field(None, description="The lowest number, by default 1.")
    max: Bound | None = Field(None, description="The highest number, by default 100.")
    max_attempts: Annotated[int, Field(ge=1, le=MOST_ATTEMPTS), WHOLE_NUMBER_ONLY] | None = Field(
        None, description="By default no limit, or 1,000 if the range has more numbers than that."
    )
    secret: Bound | None = Field(None, description="The number to guess, by default a random one.")


class GuessRequest(NamedFields):
    guess: Annotated[int, WHOLE_NUMBER_ONLY] = Field(
        description="From the game's `min` to its `max`."
    )


class HintRequest(NamedFields):
    hint_number: Annotated[int, Field(ge=1), WHOLE_NUMBER_ONLY] | None = Field(
        None, description="By default the next. Name it, and sending it again costs nothing."
    )


_NAME = "1 to 32 characters in any script. Names that differ only in case count as the same."


class SignUpRequest(NamedFields):
    name: str | None = Field(None, description=f"{_NAME} By default a free one is picked.")


class RenameRequest(NamedFields):
    name: str = Field(description=_NAME)


class PageQuery(NamedFields):
    limit: Annotated[int, Field(ge=1, le=100), WHOLE_NUMBER_ONLY] = Field(
        20, description="Items on a page."
    )
    cursor: str | None = Field(None, description="The `next_cursor` of the page before.")

    @classmethod
    def _present(cls, sent: dict[str, Any]) -> dict[str, Any]:
        """Forms send their empty fields, and cache busters a name that starts with `_`."""
        return {
            name: value
            for name, value in sent.items()
            if str(value).strip() and not name.startswith("_")
        }


class FinishedGamesQuery(PageQuery):
    difficulty: AnyDifficulty | None = None
    player_id: str | None = None


class OwnGamesQuery(PageQuery):
    difficulty: AnyDifficulty | None = None
    status: Annotated[Status, one_of(Status)] | None = None


class LeaderboardQuery(PageQuery):
    period: Annotated[Period, one_of(Period)] = Period.ALL
