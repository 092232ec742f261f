"""Games, the results of moves, and reviews."""

from dataclasses import asdict
from datetime import date, datetime
from typing import Annotated, Self

from pydantic import AfterValidator, BaseModel, Field

from highlow.rules import clues, messages, odds, standings
from highlow.rules import game as rules
from highlow.rules.daily import share_text
from highlow.rules.review import Grade, GradedGuess, accuracy, review
from highlow.rules.scores import rounded
from highlow.rules.setup import RANKED, Difficulty, Setup
from highlow.services.context import Outcome
from highlow.web.schemas.players import Player, Time
from highlow.web.schemas.requests import RankedDifficulty

Rounded = Annotated[float, AfterValidator(rounded)]


class Range(BaseModel):
    """The numbers `min`, `min + step` and so on up to `max`: `count` in all."""

    min: int
    max: int
    step: int
    count: int

    @classmethod
    def of(cls, numbers: range) -> Self:
        return cls(min=numbers[0], max=numbers[-1], step=numbers.step, count=len(numbers))


class DifficultyInfo(BaseModel):
    difficulty: RankedDifficulty
    min: int
    max: int
    max_attempts: int | None = Field(description="`null` with no limit.")
    win_chance: Rounded = Field(description="The chance to win with perfect play and no hints.")

    @classmethod
    def of(cls, setup: Setup) -> Self:
        return cls(**asdict(setup), win_chance=odds.win_chance(setup.numbers, setup.max_attempts))


class Difficulties(BaseModel):
    items: list[DifficultyInfo]

    @classmethod
    def of(cls) -> Self:
        return cls(items=[DifficultyInfo.of(setup) for setup in RANKED.values()])


class Guess(BaseModel):
    attempt: int
    guess: int
    result: clues.Result


class Hint(BaseModel):
    hint_number: int
    kind: str = Field(description="`parity` or `range`. More kinds may be added.")
    after_attempt: int = Field(description="The attempts used when it was taken.")
    remaining: Range
    message: str

    @classmethod
    def of(cls, hint: clues.Hint) -> Self:
        return cls(
            hint_number=hint.ordinal,
            kind=hint.kind,
            after_attempt=hint.after_attempt,
            remaining=Range.of(hint.after),
            message=messages.describe_hint(hint),
        )


class Game(BaseModel):
    """A game. `remaining` holds the numbers that fit every guess and hint so far."""

    id: str
    difficulty: Difficulty
    min: int
    max: int
    max_attempts: int | None = Field(description="`null` with no limit.")
    status: rules.Status
    attempts_used: int
    attempts_left: int | None = Field(description="`null` with no limit.")
    guesses: list[Guess]
    hints: list[Hint]
    hints_left: int = Field(
        description="It is also 0 once the game is over, or one number is left."
    )
    remaining: Range
    win_chance: Rounded | None = Field(
        description="The chance to win from here with perfect play. `null` once the game is over."
    )
    score: int | None = Field(description="On a win, attempts plus hints. Lower is better.")
    secret: int | None = Field(description="`null` until the game is finished.")
    nonce: str | None = Field(description="`null` until the game is finished.")
    commitment: str = Field(description="Hex SHA-256 of `<secret>:<nonce>`, fixed at the start.")
    player: Player | None = Field(description="`null` for a guest.")
    created_at: Time
    finished_at: Time | None
    elapsed_seconds: float
    day: date | None = Field(description="`null` unless it is a daily game.")

    @classmethod
    def of(cls, game: rules.Game, now: datetime) -> Self:
        setup, progress = game.setup, game.progress
        return cls(
            id=game.id,
            difficulty=setup.difficulty,
            min=setup.min,
            max=setup.max,
            max_attempts=setup.max_attempts,
            status=progress.status,
            attempts_used=game.attempts_used,
            attempts_left=game.attempts_left,
            guesses=[
                Guess(attempt=guess.attempt, guess=guess.number, result=guess.result)
                for guess in progress.guesses
            ],
            hints=[Hint.of(hint) for hint in progress.hints],
            hints_left=game.hints_left,
            remaining=Range.of(progress.remaining),
            win_chance=game.win_chance,
            score=game.score,
            secret=game.secret if game.is_over else None,
            nonce=game.nonce if game.is_over else None,
            commitment=game.commitment,
            player=Player.of(game.player) if game.player else None,
            created_at=game.created_at,
            finished_at=game.finished_at,
            elapsed_seconds=game.elapsed_seconds(now),
            day=setup.day,
        )


class GamePage(BaseModel):
    items: list[Game] = Field(description="Very long games can cut a page short of `limit`.")
    next_cursor: str | None = Field(description="`null` on the last page.")

    @classmethod
    def of(cls, games: list[rules.Game], next_cursor: str | None, now: datetime) -> Self:
        return cls(items=[Game.of(game, now) for game in games], next_cursor=next_cursor)


class GuessResult(BaseModel):
    guess: int
    result: clues.Result
    counted: bool = Field(description="False for a number guessed before, which costs nothing.")
    message: str
    personal_best: bool = Field(description="This win is its player's best at this difficulty.")
    server_best: bool = Field(description="This win is the server's record at this difficulty.")
    game: Game

    @classmethod
    def of(cls, outcome: Outcome, number: int, now: datetime) -> Self:
        game, is_new, honours = outcome
        guess = next(guess for guess in game.progress.guesses if guess.number == number)
        wins = guess.result is clues.Result.CORRECT
        return cls(
            guess=number,
            result=guess.result,
            counted=is_new,
            message=messages.describe_guess(game, guess, counted=is_new),
            personal_best=wins and honours.personal_best,
            server_best=wins and honours.server_best,
            game=Game.of(game, now),
        )


class HintResult(Hint):
    counted: bool = Field(description="False for a hint given before, which costs nothing.")
    game: Game

    @classmethod
    def of_outcome(cls, outcome: Outcome, ordinal: int | None, now: datetime) -> Self:
        hint = Hint.of(outcome.game.progress.hints[ordinal - 1 if ordinal else -1])
        return cls(**dict(hint), counted=outcome.is_new, game=Game.of(outcome.game, now))


class ReviewedGuess(BaseModel):
    attempt: int
    guess: int
    result: clues.Result
    grade: Grade
    remaining_before: Range
    remaining_after: Range
    win_chance: Rounded = Field(
        description="The chance to win with this guess, and perfect play after it."
    )
    best_win_chance: Rounded = Field(description="The same chance with one of `best_guesses`.")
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
    share: str | None = Field(description="A daily game's result to pass on; `null` for others.")
    points: int | None = Field(
        description="What a daily game earns. It is `null` for any other game, and for one that "
        "was given up or that ended after its day had closed."
    )
    game_id: str
    accuracy: Rounded | None = Field(
        description="The share of the guesses that were graded `best`. `null` if there were none."
    )
    moves: list[ReviewedGuess]

    @classmethod
    def of(cls, game: rules.Game) -> Self:
        graded = review(game)
        moves = [ReviewedGuess.of(guess) for guess in graded]
        best = accuracy(graded)
        return cls(
            game_id=game.id,
            accuracy=None if best is None else float(best),
            moves=moves,
            share=share_text(game),
            points=standings.points(game),
        )
