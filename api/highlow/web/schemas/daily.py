"""The daily game, its streaks and its standings."""

from dataclasses import asdict
from datetime import date, datetime
from typing import Annotated, Self

from pydantic import BaseModel, Field

from highlow.rules.daily import share_text
from highlow.rules.scores import Period
from highlow.rules.standings import PERIODS, Standing
from highlow.services import daily
from highlow.storage.boards import Ranked
from highlow.web.schemas.games import Game
from highlow.web.schemas.players import Player, Time
from highlow.web.schemas.requests import only
from highlow.web.schemas.scores import list_fields


class OpenGame(BaseModel):
    id: str
    day: date


class OpenStreak(BaseModel):
    days: int = Field(description="What `streak` will be once these games are won.")
    games: list[OpenGame] = Field(description="Earlier days' unfinished games, oldest first.")


class Daily(BaseModel):
    """A day's game. With no token, the last four fields are `null`."""

    day: date
    min: int
    max: int
    max_attempts: int
    game: Game | None = Field(description="The caller's game for this day, once started.")
    streak: int | None = Field(
        description="The days won in a row up to `day`, or to the day before until its game ends."
    )
    longest_streak: int | None
    open_streak: OpenStreak | None = Field(
        description="The streak that can still be saved, if any."
    )

    @classmethod
    def of(cls, found: daily.Daily, now: datetime) -> Self:
        games = [OpenGame(id=game.id, **asdict(game.setup)) for game in found.open_streak_games]
        return cls(
            **asdict(found.setup),
            game=Game.of(found.game, now) if found.game else None,
            streak=found.streak,
            longest_streak=found.longest_streak,
            open_streak=OpenStreak(days=found.open_streak, games=games) if games else None,
        )


class RankedDaily(BaseModel):
    """A player's day or week. On a week's board, the last three fields are `null`."""

    rank: int = Field(
        description="By `points`, then by `seconds_per_guess`. Equals in both share a rank."
    )
    points: int = Field(
        description="A day earns up to 50 for accuracy, and 50 for a win. "
        "A week adds up the best five days."
    )
    player: Player
    played: int
    won: int
    seconds_per_guess: float = Field(
        description="The pace, which breaks a tie: lower is better. "
        "A week has the median of its best five days."
    )
    game_id: str | None
    share: str | None
    streak: int | None = Field(description="As GET /daily gives it to that player for this day.")

    @classmethod
    def of(cls, ranked: Ranked[Standing], found: daily.DailyStandings) -> Self:
        player, points, played, won, seconds_per_guess = ranked.item
        game = found.games.get(player.id)
        return cls(
            rank=ranked.rank,
            points=points,
            player=Player.of(player),
            played=played,
            won=won,
            seconds_per_guess=seconds_per_guess,
            game_id=game.id if game else None,
            share=share_text(game) if game else None,
            streak=found.streaks.get(player.id),
        )


class DailyLeaderboard(BaseModel):
    """Players by their points. `me` is the caller's item, wherever it stands."""

    period: Annotated[Period, only(PERIODS)]
    day: date = Field(description="The board's first day.")
    ends_at: Time = Field(description="A game must end before this time to count.")
    final: bool = Field(
        description="True from a minute after `ends_at`. Then only a removal can change the board."
    )
    total: int = Field(description="The players on all pages.")
    items: list[RankedDaily]
    next_cursor: str | None = Field(description="`null` on the last page.")
    me: RankedDaily | None

    @classmethod
    def of(cls, found: daily.DailyStandings, next_cursor: str | None) -> Self:
        return cls(
            period=found.board.period,
            day=found.board.first_day,
            ends_at=found.board.ends_at,
            final=found.is_final,
            next_cursor=next_cursor,
            **list_fields(found.view, lambda row: RankedDaily.of(row, found)),
        )
