"""One game, from wherever it stands to its summary."""

from datetime import timedelta

from highlow.terminal.client import Client, Json, NoAnswer, Refused
from highlow.terminal.console import is_interactive, say
from highlow.terminal.prompts import Boards, Prompts, Quit

_COLOURS = {"too_high": "red", "too_low": "blue", "correct": "green"}
_TRY_AGAIN = ("guess_out_of_range", "no_hint_left", "storage_unavailable")


def is_over(game: Json) -> bool:
    return bool(game["status"] != "in_progress")


class Round:
    def __init__(self, client: Client, prompts: Prompts, boards: Boards, game: Json) -> None:
        self._client, self._prompts, self._boards, self._game = client, prompts, boards, game
        self._path = f"/games/{game['id']}"
        self._is_ranked = game["difficulty"] in boards.ranked

    def play(self, resume_command: str) -> None:
        if is_over(self._game):
            self._look_back()
            return
        level = self._game["difficulty"]
        if self._is_ranked:
            self._boards.current = level
        try:
            self._introduce()
            while not is_over(self._game):
                self._take_turn()
        except Quit:
            question = "Give up and see the number? If not, the game is kept."
            if not is_interactive() or self._prompts.confirm(question, default=False):
                self._move("give up")
                self._sum_up()
            raise
        finally:
            if not is_over(self._game):
                say("To go on with this game:", f"  {resume_command} {self._game['id']}")
        self._sum_up()

    def _introduce(self) -> None:
        game = self._game
        title = f"{game['difficulty'].capitalize()}: {game['min']} to {game['max']}"
        say("", f"{title}, {describe_attempts(game)}.", colour="bold")
        if not self._is_ranked:
            say("This game is not ranked.")
        elif self._client.token and not game["player"]:
            say("A guest started this game, so it does not count for you.")
        if guesses := game["guesses"]:
            told = (f"{each['guess']} {each['result'].replace('_', ' ')}" for each in guesses)
            say(f"Guessed so far: {', '.join(told)}.", wrap=True)
        for hint in game["hints"]:
            _show_hint(hint)

    def _take_turn(self) -> None:
        left = self._game["remaining"]
        typed = self._prompts.ask(f"Guess a number from {left['min']} to {left['max']}: ")
        try:
            self._move(typed)
        except NoAnswer as failure:
            if not is_interactive():  # A script would go on with a guess missing.
                raise
            say(str(failure), "Type the same again: it cannot count twice.", colour="yellow")
        except Refused as refusal:
            if refusal.code in ("invalid_request", "body_too_large"):
                say("That cost nothing. Type a whole number, with no commas, or type help.")
            elif refusal.code in _TRY_AGAIN:
                say(refusal.faults.get("guess", str(refusal)))
            elif refusal.code == "game_over":
                say("This game was finished somewhere else.")
                self._game = self._client.get(self._path)
            else:
                raise

    def _move(self, typed: str) -> None:
        match typed.lower().split():
            case ["give", "up"] | ["give-up" | "giveup"]:
                self._game = self._client.post(f"{self._path}/give-up")
            case ["hint"]:
                number = len(self._game["hints"]) + 1
                answer = self._client.post(f"{self._path}/hints", hint_number=number)
                self._game = answer["game"]
                _show_hint(answer)
            case _:
                answer = self._client.post(f"{self._path}/guesses", guess=typed)
                self._game = answer["game"]
                say(answer["message"], colour=_COLOURS.get(answer["result"]), wrap=True)

    def _sum_up(self) -> None:
        show_result(self._game, "You")
        if self._is_ranked:
            show_record(self._client, self._game)
            if self._game["player"]:
                show_standing(self._boards, self._game)
        show_review(self._client, self._game)

    def _look_back(self) -> None:
        player = self._game["player"]
        say("", "This game is already over.")
        show_result(self._game, player["name"] if player else "A guest")
        show_review(self._client, self._game)


def _show_hint(hint: Json) -> None:
    say(f"Hint {hint['hint_number']}: {hint['message']}", colour="yellow")


def describe_attempts(setup: Json) -> str:
    limit = setup["max_attempts"]
    return "1 attempt" if limit == 1 else f"{limit or 'unlimited'} attempts"


_ENDINGS = {"won": "won!", "lost": "lost.", "gave_up": "gave up."}
_LONGEST_REVIEW = 10


def show_result(game: Json, who: str) -> None:
    say("", f"{who} {_ENDINGS[game['status']]} The number was {game['secret']}.")
    figures = f"Attempts: {game['attempts_used']}  Hints: {len(game['hints'])}"
    score = f"  Score: {game['score']}" if game["score"] else ""
    say(f"{figures}  Time: {timedelta(seconds=round(game['elapsed_seconds']))}{score}")


def show_record(client: Client, game: Json) -> None:
    records = {item["difficulty"]: item["best"] for item in client.get("/best-scores")["items"]}
    _show_best(f"Best score on {game['difficulty']}", records[game["difficulty"]], game)


def show_standing(boards: Boards, game: Json) -> None:
    """The player's best and skill. A change in skill is not shown: other games may be its cause."""
    level = game["difficulty"]
    scores = boards.by_score(level)
    _show_best(f"Your best on {level}", scores["me"], game, _rank(scores))
    if (skills := boards.by_skill(level)) and skills["me"]:
        say(f"Your skill on {level}: {skills['me']['skill']}.{_rank(skills)}", colour="bold")


def show_review(client: Client, game: Json) -> None:
    """Only the guesses that could have been better get a line each."""
    moves = client.get(f"/games/{game['id']}/review")["moves"]
    faulty = [move for move in moves if move["grade"] != "best"]
    if len(moves) == 1:
        say("", f"Review: {moves[0]['message']}", wrap=True)
    elif faulty:
        best = len(moves) - len(faulty)
        verb = "was" if best == 1 else "were"
        say("", f"Review: {best} of {len(moves)} guesses {verb} the best possible.")
        for move in faulty[:_LONGEST_REVIEW]:
            say(f"  {move['attempt']}. {move['grade']:<8}{move['message']}", wrap=True)
        if len(faulty) > _LONGEST_REVIEW:
            say(f"  ... and {len(faulty) - _LONGEST_REVIEW} more.")
    elif moves:
        counts = ", ".join(str(move["remaining_before"]["count"]) for move in moves)
        say("", f"Review: perfect play. All {len(moves)} guesses were the best possible.")
        say(f"  Numbers left before each: {counts}.", wrap=True)


def _show_best(title: str, best: Json, game: Json, rank: str = "") -> None:
    if best is None:
        say(f"{title}: none yet.")
    elif best["game_id"] == game["id"]:
        say(f"{title}: {best['score']}, set by this game!{rank}", colour="green")
    elif rank:
        say(f"{title}: {best['score']}.{rank}")
    else:
        holder = best["player"]["name"] if best["player"] else "a guest"
        say(f"{title}: {best['score']}, set earlier by {holder}.")


def _rank(board: Json) -> str:
    return f" Rank {board['me']['rank']} of {board['total']}." if board["me"] else ""
