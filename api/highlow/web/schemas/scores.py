"""Records, leaderboards and statistics."""

from collections.abc import Callable
from typing import Any, Self

from pydantic import BaseModel, Field

from highlow.rules.scores import Board, Period, Win
from highlow.rules.setup import RANKED, Difficulty
from highlow.rules.skill import Skill
from highlow.services.scores import PlayerStatistics
from highlow.storage.boards import BoardView, Ranked
from highlow.storage.games import Item
from highlow.web.schemas.players import Player, Time
from highlow.web.schemas.requests import RankedDifficulty

_PLAYED = "Games that are finished or have a move."
_SKILL = "0 to 100. Each of the last ten games gives up to ten, by its review's accuracy."


class Score(BaseModel):
    """A win. A lower `score` is better. Of equal scores, the earlier win is listed first."""

    score: int
    attempts_used: int
    hints_used: int
    elapsed_seconds: float
    finished_at: Time
    game_id: str
    player: Player | None = Field(description="`null` for a guest.")

    @classmethod
    def of(cls, win: Win, **more: int) -> Self:
        game = win.game
        return cls(
            score=win.score,
            attempts_used=game.attempts_used,
            hints_used=len(game.progress.hints),
            elapsed_seconds=game.elapsed_seconds(win.finished_at),
            finished_at=win.finished_at,
            game_id=game.id,
            player=Player.of(game.player) if game.player else None,
            **more,
        )


class BestScore(BaseModel):
    difficulty: RankedDifficulty
    best: Score | None


class BestScores(BaseModel):
    items: list[BestScore]

    @classmethod
    def of(cls, records: dict[Difficulty, Win]) -> Self:
        best = {difficulty: Score.of(win) for difficulty, win in records.items()}
        items = [BestScore(difficulty=level, best=best.get(level)) for level in RANKED]
        return cls(items=items)


def list_fields(view: BoardView[Item], row: Callable[[Ranked[Item]], BaseModel]) -> dict[str, Any]:
    """The fields that every kind of leaderboard has."""
    page, own, total = view
    return {"total": total, "items": list(map(row, page.items)), "me": own and row(own)}


class RankedScore(Score):
    rank: int = Field(description="Equal scores share a rank: 1, 1, 3.")


class Leaderboard(BaseModel):
    """Players by their best win in the period. `me` is the caller's item, wherever it stands."""

    difficulty: RankedDifficulty
    period: Period
    ends_at: Time | None = Field(description="`null` for `all`.")
    total: int = Field(description="The players on all pages.")
    items: list[RankedScore]
    next_cursor: str | None = Field(description="`null` on the last page.")
    me: RankedScore | None

    @classmethod
    def of(cls, board: Board, view: BoardView[Win], next_cursor: str | None) -> Self:
        return cls(
            difficulty=board.difficulty,
            period=board.period,
            ends_at=board.ends_at,
            next_cursor=next_cursor,
            **list_fields(view, lambda row: RankedScore.of(row.item, rank=row.rank)),
        )


class RankedSkill(BaseModel):
    rank: int = Field(description="Equal skills share a rank: 1, 1, 3.")
    skill: int = Field(description=_SKILL)
    player: Player
    since: Time = Field(description="When the skill last changed. The earlier comes first.")

    @classmethod
    def of(cls, ranked: Ranked[Skill]) -> Self:
        rank, skill = ranked
        return cls(rank=rank, skill=skill.skill, player=Player.of(skill.player), since=skill.since)


class SkillLeaderboard(BaseModel):
    """Players by skill. `me` is the caller's item, wherever it stands."""

    difficulty: RankedDifficulty
    total: int = Field(description="The players on all pages.")
    items: list[RankedSkill]
    next_cursor: str | None = Field(description="`null` on the last page.")
    me: RankedSkill | None

    @classmethod
    def of(cls, difficulty: Difficulty, view: BoardView[Skill], next_cursor: str | None) -> Self:
        fields = list_fields(view, RankedSkill.of)
        return cls(difficulty=difficulty, next_cursor=next_cursor, **fields)


class ScoreCount(BaseModel):
    score: int
    games: int


class DifficultyStats(BaseModel):
    difficulty: RankedDifficulty
    played: int = Field(description=_PLAYED)
    unfinished: int = Field(description="The played games that have not ended.")
    won: int
    win_rate: float | None
    average_score: float | None = Field(description="The mean score of the wins.")
    distribution: list[ScoreCount] = Field(description="The wins by score, lowest first.")
    best: Score | None
    skill: int | None = Field(description=f"{_SKILL} `null` until a game has ended.")

    @classmethod
    def of(cls, found: PlayerStatistics, difficulty: Difficulty) -> Self:
        statistics, best = found.ranked[difficulty], found.bests.get(difficulty)
        counts = sorted(statistics.wins_by_score.items())
        return cls(
            difficulty=difficulty,
            played=statistics.played,
            unfinished=statistics.unfinished,
            won=statistics.won,
            win_rate=statistics.win_rate,
            average_score=statistics.average_score,
            distribution=[ScoreCount(score=score, games=games) for score, games in counts],
            best=Score.of(best) if best else None,
            skill=found.skills.get(difficulty),
        )


class DailyStats(BaseModel):
    played: int = Field(description=_PLAYED)
    won: int
    streak: int = Field(
        description="The days won in a row. A missed day ends it once it is over in every zone."
    )
    longest_streak: int


class PlayerStats(BaseModel):
    player: Player
    items: list[DifficultyStats]
    daily: DailyStats

    @classmethod
    def of(cls, found: PlayerStatistics) -> Self:
        return cls(
            player=Player.of(found.player),
            items=[DifficultyStats.of(found, difficulty) for difficulty in RANKED],
            daily=DailyStats(**found.daily._asdict()),
        )
