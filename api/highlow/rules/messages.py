"""The messages that a player is shown. Each says which way to guess next, beyond doubt."""

from decimal import Decimal
from typing import assert_never

from highlow.rules.clues import Guess, Hint, HintKind, Result
from highlow.rules.game import Game, Status
from highlow.rules.review import Grade, GradedGuess


def describe_guess(game: Game, guess: Guess, *, counted: bool) -> str:
    repeat = "" if counted else f"You already guessed {guess.number}, so this one is free. "
    if guess.result is Result.CORRECT:
        spent = count_of(game.attempts_used, "attempt")
        # A custom game may have been set for a friend, hours before they came to it.
        if game.setup.is_ranked or game.setup.day:
            spent += f" and {_duration(game.seconds_played)}"
        return f"{repeat}Correct! The number is {guess.number}. You found it in {spent}."
    if guess.result is Result.TOO_HIGH:
        verdict = f"Too high: the number is less than {guess.number}."
    else:
        verdict = f"Too low: the number is greater than {guess.number}."
    if game.setup.max_attempts is None:
        used = count_of(game.attempts_used, "attempt")
    else:
        used = f"{game.attempts_used} of {count_of(game.setup.max_attempts, 'attempt')}"
    ending = ""
    if game.is_over:
        outcome = "You lost" if game.progress.status is Status.LOST else "The game is over"
        ending = f" {outcome}: the number was {game.secret}."
    return f"{repeat}{verdict} You have used {used}.{ending}"


def describe_hint(hint: Hint) -> str:
    match hint.kind:
        case HintKind.PARITY:
            return f"The number is {_parity(hint.after)}."
        case HintKind.RANGE:
            return f"You are looking for {_any_of(hint.after)}."
    assert_never(hint.kind)


def describe_grade(graded: GradedGuess) -> str:
    guess, best = graded.guess, _any_of(graded.best_guesses)
    match graded.grade:
        case Grade.WASTED:
            return (
                f"{guess.number} could rule nothing out: "
                f"you already knew that it had to be {_any_of(guess.before)}."
            )
        case Grade.MISTAKE:
            change = _from_to(graded.best_win_chance, graded.win_chance)
            return f"{guess.number} cut your chance to win {change}. To keep it, guess {best}."
        case Grade.SLOW:
            return (
                f"{guess.number} kept your chance to win, but is a slower way there. "
                f"To need fewer attempts on average, guess {best}."
            )
        case Grade.BEST if len(guess.before) == 1:
            return f"{guess.number} was the only number left."
        case Grade.BEST:
            return (
                f"No guess was better than {guess.number}, with {len(guess.before)} numbers left."
            )


def _any_of(numbers: range) -> str:
    if len(numbers) == 1:
        return str(numbers[0])
    kind = "a number" if numbers.step == 1 else f"an {_parity(numbers)} number"
    return f"{kind} from {numbers[0]} to {numbers[-1]}"


def _parity(numbers: range) -> str:
    return "odd" if numbers[0] % 2 else "even"


def count_of(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def _duration(seconds: float) -> str:
    if seconds < 60:
        return f"{seconds:.2f} seconds"
    minutes, rest = divmod(int(seconds), 60)
    if minutes < 60:
        return f"{count_of(minutes, 'minute')} {count_of(rest, 'second')}"
    return f"{count_of(minutes // 60, 'hour')} {count_of(minutes % 60, 'minute')}"


def _from_to(*chances: float) -> str:
    """Two chances as percentages, with four digits or as many as tell them apart."""
    for digits in range(4, 16):
        # Decimal writes a tiny chance out in full, where a float would show an exponent.
        before, after = (Decimal(f"{chance * 100:.{digits}g}") for chance in chances)
        if before != after:
            break
    return f"from {before:f}% to {after:f}%"
