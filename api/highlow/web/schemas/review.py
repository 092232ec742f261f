"""The review of a finished game."""

from typing import Self

from pydantic import BaseModel, Field

from highlow.rules import messages
from highlow.rules.clues import Result
from highlow.rules.game import Game
from highlow.rules.review import Grade, GradedGuess, accuracy, review
from highlow.web.schemas.parts import Range, Rounded


class ReviewedGuess(BaseModel):
    attempt: int
    guess: int
    result: Result
    grade: Grade
    remaining_before: Range
    remaining_after: Range
    win_chance: Rounded = Field(description="With this guess, and perfect play after it.")
    best_win_chance: Rounded = Field(description="With one of `best_guesses` instead.")
    best_guesses: Range
    message: str

    @classmethod
    def of(cls, graded: GradedGuess) -> Self:
        return cls(
            attempt=graded.guess.attempt,
            guess=graded.guess.number,
            result=graded.guess.result,
            grade=graded.grade,
            remaining_before=Range.of(graded.guess.before),
            remaining_after=Range.of(graded.guess.after),
            win_chance=graded.win_chance,
            best_win_chance=graded.best_win_chance,
            best_guesses=Range.of(graded.best_guesses),
            message=messages.describe_grade(graded),
        )


class Review(BaseModel):
    game_id: str
    accuracy: Rounded | None = Field(description="The share graded `best`; `null` with no guess.")
    moves: list[ReviewedGuess]

    @classmethod
    def of(cls, game: Game) -> Self:
        graded = review(game)
        moves = [ReviewedGuess.of(each) for each in graded]
        share = accuracy(graded)
        return cls(game_id=game.id, accuracy=None if share is None else float(share), moves=moves)
