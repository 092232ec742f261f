"""Records, leaderboards and statistics."""

from datetime import datetime
from typing import Self

from pydantic import BaseModel, Field

from highlow.rules.scores import Period, Statistics, Win, rank
from highlow.rules.setup import Difficulty
from highlow.services.scores import Standings
from highlow.web.answers.parts import Player, Rounded


class Score(BaseModel):
    """A win. A lower `score` is better, and of equal ones the earlier. Time never ranks."""

    score: int
    attempts_used: int
    hints_used: int
    elapsed_seconds: float
    finished_at: datetime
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
    difficulty: Difficulty
    best: Score | None


class BestScores(BaseModel):
    items: list[BestScore]


class RankedScore(Score):
    rank: int = Field(description="Equal scores share a rank: 1, 1, 3.")


class Leaderboard(BaseModel):
    """Players by their best win in the period. `me` is the caller's item, wherever it stands."""

    difficulty: Difficulty
    period: Period
    ends_at: datetime | None = Field(description="`null` for `all`.")
    total: int = Field(description="The players on all pages.")
    items: list[RankedScore]
    next_cursor: str | None = Field(description="`null` on the last page.")
    me: RankedScore | None

    @classmethod
    def of(cls, standings: Standings, next_cursor: str | None) -> Self:
        board, players_by_score, page, own_best = standings

        def ranked(win: Win) -> RankedScore:
            return RankedScore.of(win, rank=rank(win.score, players_by_score))

        return cls(
            difficulty=board.difficulty,
            period=board.period,
            ends_at=board.ends_at,
            total=sum(players_by_score.values()),
            items=[ranked(win) for win in page.items],
            next_cursor=next_cursor,
            me=ranked(own_best) if own_best else None,
        )


class ScoreCount(BaseModel):
    score: int
    games: int


class DifficultyStats(BaseModel):
    difficulty: Difficulty
    played: int = Field(description="Games that are finished or have a move.")
    won: int
    win_rate: Rounded | None
    average_score: Rounded | None = Field(description="Over the wins.")
    distribution: list[ScoreCount] = Field(description="The wins by score, lowest first.")
    best: Score | None

    @classmethod
    def of(cls, statistics: Statistics) -> Self:
        counts = sorted(statistics.wins_by_score.items())
        return cls(
            difficulty=statistics.difficulty,
            played=statistics.played,
            won=statistics.won,
            win_rate=statistics.win_rate,
            average_score=statistics.average_score,
            distribution=[ScoreCount(score=score, games=games) for score, games in counts],
            best=Score.of(statistics.best) if statistics.best else None,
        )


class PlayerStats(BaseModel):
    player: Player
    items: list[DifficultyStats]
