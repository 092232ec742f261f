"""What a client may send: bodies and queries, read kindly but never guessed at."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date
from enum import StrEnum
from typing import Annotated

from fastapi import Path
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    WithJsonSchema,
    model_validator,
)
from pydantic_core import PydanticCustomError

from highlow.errors import Fault, FaultCode, InvalidRequest
from highlow.pasted import clean, fold, visible
from highlow.rules.game import Status
from highlow.rules.scores import Period
from highlow.rules.setup import MAX_ATTEMPTS, MAX_BOUND, RANKED, Difficulty
from highlow.rules.standings import PERIODS
from highlow.services.identity import could_be_id

# "50.0" is accepted. "1.000" is not, since to half the world it means a thousand.
_DIGITS = re.compile(r"([+-]?\d{1,100})(?:\.00?)?")


def _whole_number(value: object) -> int:
    """A whole number, also from text. Pydantic would read `true` as 1 and "5_0" as 50."""
    if type(value) is int:
        return value
    if isinstance(value, float) and value.is_integer():
        return int(value)
    if isinstance(value, str):
        text = visible(value).replace("\N{MINUS SIGN}", "-")
        if match := _DIGITS.fullmatch(text):
            return int(match[1])
        if re.search(r"\d,\d", text):
            raise ValueError("Must be a whole number, without commas")
    raise ValueError("Must be a whole number, such as 50")


def _iso_date(value: object) -> date:
    """Pydantic would also read a number, as seconds since 1970."""
    if isinstance(value, str):
        with suppress(ValueError):
            return date.fromisoformat(clean(value))
    raise ValueError("Must be a date, written YYYY-MM-DD")


def one_of(choices: Iterable[StrEnum]) -> BeforeValidator:
    by_name = {choice.value: choice for choice in choices}

    def choose(value: object) -> StrEnum:
        if isinstance(value, str) and (choice := by_name.get(fold(value))):
            return choice
        raise PydanticCustomError("enum", f"Must be one of {', '.join(by_name)}")

    return BeforeValidator(choose)


def only(choices: Iterable[StrEnum]) -> WithJsonSchema:
    """Tells Swagger and generated clients that a field takes only some of an enum's values."""
    return WithJsonSchema({"type": "string", "enum": [*choices]})


def _id_or_me(text: str) -> str:
    if (tidy := fold(text)) != "me" and not could_be_id(tidy):
        raise ValueError("Must be a player's `id`, not their name, or `me` with a token")
    return tidy


WHOLE_NUMBER_ONLY = BeforeValidator(_whole_number)
Bound = Annotated[int, Field(ge=-MAX_BOUND, le=MAX_BOUND), WHOLE_NUMBER_ONLY]
Day = Annotated[date, BeforeValidator(_iso_date)]
AnyDifficulty = Annotated[Difficulty, one_of(Difficulty)]
RankedDifficulty = Annotated[Difficulty, one_of(RANKED), only(RANKED)]
GameId = Annotated[
    str, Path(description="The `id` in the response to POST /games."), AfterValidator(fold)
]


class Fields(BaseModel):
    """A body or a query. The OpenAPI document says that it takes no other field."""

    model_config = ConfigDict(extra="forbid")


class NewGameRequest(Fields):
    """Name a ranked difficulty, or give any of the other fields for a custom game."""

    difficulty: AnyDifficulty | None = Field(None, description="By default `easy`.")
    min: Bound | None = Field(None, description="The lowest number, by default 1.")
    max: Bound | None = Field(None, description="The highest number, by default 100.")
    max_attempts: Annotated[int, Field(ge=1, le=MAX_ATTEMPTS), WHOLE_NUMBER_ONLY] | None = Field(
        None, description="By default no limit, or 1,000 if the range has more numbers than that."
    )
    secret: Bound | None = Field(None, description="The number to guess, by default a random one.")


class DailyRequest(Fields):
    day: Day | None = Field(
        None, description="Today's date where the player is. By default, today's in UTC."
    )


class GuessRequest(Fields):
    guess: Annotated[int, WHOLE_NUMBER_ONLY] = Field(
        description="From the game's `min` to its `max`."
    )


class HintRequest(Fields):
    hint_number: Annotated[int, Field(ge=1), WHOLE_NUMBER_ONLY] | None = Field(
        None, description="By default the next hint. With its number, a retry takes no second hint."
    )


_NAME = "1 to 32 characters in any script. Names that differ only in case count as the same."


class SignUpRequest(Fields):
    name: str | None = Field(None, description=f"{_NAME} By default a free one is picked.")


class RenameRequest(Fields):
    name: str = Field(description=_NAME)


MIN_KEY_LENGTH, MAX_KEY_LENGTH = 16, 128
_HOW_TO_MAKE_A_KEY = (
    f"Send a random string of {MIN_KEY_LENGTH} to {MAX_KEY_LENGTH} characters, such as a new UUID "
    "or the output of `openssl rand -hex 16`. It goes in the JSON body, and not in a header. "
    "Use the same one for a retry, and keep it as secret as the token."
)


class ReplaceTokenRequest(Fields):
    idempotency_key: str = Field(
        min_length=MIN_KEY_LENGTH, max_length=MAX_KEY_LENGTH, description=_HOW_TO_MAKE_A_KEY
    )

    @model_validator(mode="before")
    @classmethod
    def _require_key(cls, fields: dict[str, object]) -> dict[str, object]:
        """Pydantic's own errors would not say how to make a key."""
        key = fields.get("idempotency_key")
        code: FaultCode
        if key is None:
            code = "required"
        elif not isinstance(key, str):
            code = "wrong_type"
        elif not (key := clean(key)):
            code = "blank"
        elif len(key) < MIN_KEY_LENGTH:
            code = "out_of_range"
        elif len(key) > MAX_KEY_LENGTH:
            code = "too_long"
        else:
            return {"idempotency_key": key}
        raise InvalidRequest(Fault("idempotency_key", code, _HOW_TO_MAKE_A_KEY))


class PageQuery(Fields):
    limit: Annotated[int, Field(ge=1, le=100), WHOLE_NUMBER_ONLY] = Field(
        20, description="Items on a page."
    )
    cursor: str | None = Field(None, description="The `next_cursor` of the page before.")


class FinishedGamesQuery(PageQuery):
    difficulty: AnyDifficulty | None = Field(None, description="By default all.")
    player_id: Annotated[str, AfterValidator(_id_or_me)] | None = Field(
        None, description="Only this player's games: their `id`, or `me` with a token."
    )
    day: Day | None = Field(None, description="Only the daily games of this day, as YYYY-MM-DD.")


class OwnGamesQuery(PageQuery):
    difficulty: AnyDifficulty | None = Field(None, description="By default all.")
    status: Annotated[Status, one_of(Status)] | None = Field(None, description="By default all.")
    daily: Annotated[bool, BeforeValidator(fold)] | None = Field(
        None, description="`true` for only the daily games, and `false` for all the others."
    )


class LeaderboardQuery(PageQuery):
    period: Annotated[Period, one_of(Period)] = Field(Period.ALL, description="Which wins count.")


class DailyBoardQuery(PageQuery):
    period: Annotated[Period, one_of(PERIODS), only(PERIODS)] = Field(
        Period.DAY, description="The board of that day, or of the ISO week that contains it."
    )
    day: Day | None = Field(None, description="Any date, as YYYY-MM-DD. By default today in UTC.")
