"""One game: its turns, then its result and review."""

from highlow.terminal import daily
from highlow.terminal.client import ApiError, Client, Json, NetworkError
from highlow.terminal.console import is_interactive, say
from highlow.terminal.prompts import Prompts, Quit

CUSTOM = "custom"

_COLOURS = {"too_high": "red", "too_low": "blue", "correct": "green"}
_ENDINGS = {"won": "won!", "lost": "lost.", "gave_up": "gave up."}
_MAX_REVIEW_LINES = 10


def is_over(game: Json) -> bool:
    return bool(game["status"] != "in_progress")


def by_difficulty(response: Json) -> dict[str, Json]:
    return {item["difficulty"]: item for item in response["items"]}


def describe_attempts(setup: Json) -> str:
    limit = setup["max_attempts"]
    return "1 attempt" if limit == 1 else f"{limit or 'unlimited'} attempts"


class GameLoop:
    def __init__(self, client: Client, prompts: Prompts, game: Json, resume_command: str) -> None:
        self._client, self._prompts, self._game = client, prompts, game
        self._resume_command = resume_command
        self._path = f"/games/{game['id']}"
        self._is_ranked = game["difficulty"] != CUSTOM

    def run(self) -> None:
        self._show_title()
        if self._game["day"]:
            self._prompts.scores_difficulty = daily.DAILY
        if is_over(self._game):
            player = self._game["player"]
            say("This game is already over.")
            self._show_result(player["name"] if player else "A guest")
            self._show_review()
            return
        if self._is_ranked:
            self._prompts.scores_difficulty = self._game["difficulty"]
        try:
            self._introduce()
            while not is_over(self._game):
                self._take_turn()
        except Quit:
            if self._confirm_give_up("Give up and see the number? If not, the game is kept."):
                self._give_up()
                self._show_summary()
            raise
        finally:
            if not is_over(self._game):
                say("To resume this game:", f"  {self._resume_command} {self._game['id']}")
        self._show_summary()

    def _show_title(self) -> None:
        game = self._game
        name = f"Daily {game['day']}" if game["day"] else game["difficulty"].capitalize()
        title = f"{name}: {game['min']} to {game['max']}, {describe_attempts(game)}."
        say("", title, colour="bold")

    def _introduce(self) -> None:
        game = self._game
        if game["day"]:
            say("This game has no hints, and no attempt to spare.")
            say("Guessing the exact middle every time always wins, and earns 100 points.")
            say(daily.RANKING, wrap=True)
        elif self._is_ranked:
            say("Each attempt adds one to your score, and lower is better.")
        else:
            say("This game is not ranked.")
        if game["hints_left"]:
            say("Type hint for a clue, which adds one to your score.")
        if self._client.token and not game["player"]:
            say("A guest started this game, so it does not count for you.")
        if guesses := game["guesses"]:
            history = (f"{move['guess']} {move['result'].replace('_', ' ')}" for move in guesses)
            say(f"Guessed so far: {', '.join(history)}.", wrap=True)
        for hint in game["hints"]:
            _show_hint(hint)

    def _take_turn(self) -> None:
        remaining = self._game["remaining"]
        typed = self._prompts.ask(f"Guess a number from {remaining['min']} to {remaining['max']}: ")
        try:
            self._move(typed)
        except NetworkError as error:
            if not is_interactive():  # A script would go on with a guess missing.
                raise
            say(str(error), "Type the same again: it cannot count twice.", colour="yellow")
        except ApiError as error:
            match error.code:
                case "invalid_request" | "body_too_large":
                    say("That cost nothing. Type a whole number, with no commas, or type help.")
                case "guess_out_of_range" | "no_hint_left" | "storage_unavailable":
                    say(error.fields.get("guess", str(error)))
                case "game_over":
                    say("This game was finished somewhere else.")
                    self._game = self._client.get(self._path)
                case _:
                    raise

    def _move(self, typed: str) -> None:
        match typed.lower().split():
            case ["give", "up"] | ["give-up" | "giveup"]:
                if not self._game["day"] or self._confirm_give_up("Give up the daily game?"):
                    self._give_up()
            case ["hint"]:
                number = len(self._game["hints"]) + 1  # With its number, a hint is safe to retry.
                response = self._client.post(f"{self._path}/hints", hint_number=number)
                self._game = response["game"]
                _show_hint(response)
            case _:
                response = self._client.post(f"{self._path}/guesses", guess=typed)
                self._game = response["game"]
                say(response["message"], colour=_COLOURS.get(response["result"]), wrap=True)

    def _confirm_give_up(self, question: str) -> bool:
        if not is_interactive():
            return True
        if self._game["day"]:
            daily.warn_before_giving_up(self._client, self._game)
        return self._prompts.confirm(question, default=False)

    def _give_up(self) -> None:
        self._game = self._client.post(f"{self._path}/give-up")

    def _show_summary(self) -> None:
        self._show_result("You")
        if self._is_ranked:
            self._show_rankings(self._game["difficulty"])
        self._show_review()

    def _show_result(self, who: str) -> None:
        game = self._game
        say("", f"{who} {_ENDINGS[game['status']]} The number was {game['secret']}.")
        line = f"Attempts: {game['attempts_used']}  Hints: {len(game['hints'])}"
        if game["score"] and not game["day"]:  # A daily game is ranked by its points instead.
            line += f"  Score: {game['score']}"
        say(line)

    def _show_rankings(self, difficulty: str) -> None:
        """The server's best score, then a player's own best score, results and skill."""
        record = by_difficulty(self._client.get("/best-scores"))[difficulty]
        self._show_best(f"Best score on {difficulty}", record["best"])
        if not self._game["player"]:
            return
        board = self._client.get(f"/leaderboards/{difficulty}", limit=1)
        self._show_best(f"Your best on {difficulty}", board["me"], _rank(board))
        own = by_difficulty(self._client.get("/players/me/stats"))[difficulty]
        say(f"Played: {own['played']}. Won: {own['won']}. Win rate: {own['win_rate']:.0%}.")
        board = self._client.get(f"/leaderboards/{difficulty}/skill", limit=1)
        if board["me"]:
            # A rise or a fall is not shown, since another game may have caused it.
            say(f"Your skill on {difficulty}: {board['me']['skill']}.{_rank(board)}", colour="bold")

    def _show_best(self, title: str, best: Json, rank: str = "") -> None:
        if best is None:
            say(f"{title}: none yet.")
        elif best["game_id"] == self._game["id"]:
            say(f"{title}: {best['score']}, set by this game!{rank}", colour="green")
        elif rank:
            say(f"{title}: {best['score']}.{rank}")
        else:
            holder = best["player"]["name"] if best["player"] else "a guest"
            say(f"{title}: {best['score']}, set earlier by {holder}.")

    def _show_review(self) -> None:
        review = self._client.get(f"{self._path}/review")
        _show_moves(review["moves"])
        if self._game["day"]:
            daily.show_points(self._client, self._game, review["points"])
            daily.show_share_and_streak(self._client, review["share"], self._resume_command)


def _show_moves(moves: list[Json]) -> None:
    """Only the guesses that could have been better get a line each."""
    flawed = [move for move in moves if move["grade"] != "best"]
    if len(moves) == 1:
        say("", f"Review: {moves[0]['message']}", wrap=True)
    elif flawed:
        best = len(moves) - len(flawed)
        verb = "was" if best == 1 else "were"
        say("", f"Review: {best} of {len(moves)} guesses {verb} the best possible.")
        for move in flawed[:_MAX_REVIEW_LINES]:
            say(f"  {move['attempt']}. {move['grade']:<8}{move['message']}", wrap=True)
        if len(flawed) > _MAX_REVIEW_LINES:
            say(f"  ... and {len(flawed) - _MAX_REVIEW_LINES} more.")
    elif moves:
        counts = ", ".join(str(move["remaining_before"]["count"]) for move in moves)
        say("", f"Review: perfect play. All {len(moves)} guesses were the best possible.")
        say(f"  Numbers left before each: {counts}.", wrap=True)


def _show_hint(hint: Json) -> None:
    say(f"Hint {hint['hint_number']}: {hint['message']}", colour="yellow")


def _rank(board: Json) -> str:
    return f" Rank {board['me']['rank']} of {board['total']}." if board["me"] else ""
