"""The conversation: a menu, a game, its summary, and again."""

from highlow.cli.play.client import Client, Json, Refused
from highlow.cli.play.terminal import Quit, Terminal
from highlow.errors import CommandError

WELCOME = """\
Welcome to Highlow!
I think of a number and you guess it. After each guess I say whether it was too high or too low.
Your score is your attempts plus your hints, and lower is better.
Type hint for a clue, or quit to stop."""

_COLOURS = {"too_high": "red", "too_low": "blue", "correct": "green"}
_ENDINGS = {"won": "You won!", "lost": "You lost.", "gave_up": "You gave up."}
_TRY_AGAIN = ("guess_out_of_range", "no_hint_left", "storage_unavailable")
_LONGEST_REVIEW = 10


class Rounds:
    def __init__(self, client: Client, terminal: Terminal) -> None:
        self._client = client
        self._say, self._ask = terminal.say, terminal.ask
        self._levels: list[Json] = client.get("/difficulties")["items"]

    def find_difficulty(self, typed: str) -> str:
        """The difficulty with this name, or this number on the menu."""
        names = [level["difficulty"] for level in self._levels]
        choices = {str(number): name for number, name in enumerate(names, 1)}
        choices |= {name: name for name in names}
        if (choice := typed.strip().lower()) not in choices:
            raise CommandError(f"Choose 1 to {len(names)}, or one of {', '.join(names)}.")
        return str(choices[choice])

    def play(self, difficulty: str | None, player: Json) -> None:
        self._say(WELCOME)
        guest = "a guest (--name puts you on the leaderboards)"
        self._say(f"You are playing as {player['name'] if player else guest}.")
        while True:
            self._play_one(difficulty or self._choose_difficulty())
            while (again := self._ask("\nPlay again? [y/N] ")) not in ("y", "yes", "n", "no", ""):
                self._say("Answer y or n.")
            if not again.startswith("y"):
                return

    def _choose_difficulty(self) -> str:
        self._say()
        for number, level in enumerate(self._levels, 1):
            attempts = f"{level['max_attempts'] or 'unlimited'} attempts"
            self._say(f"  {number} {level['difficulty'].capitalize():<10} {attempts}")
        while True:
            try:
                return self.find_difficulty(self._ask("Difficulty: "))
            except CommandError as error:
                self._say(str(error))

    def _play_one(self, difficulty: str) -> None:
        game = self._client.post("/games", difficulty=difficulty)
        self._say()
        while game["status"] == "in_progress":
            try:
                game = self._move(game)
            except Quit:
                self._sum_up(self._client.post(f"/games/{game['id']}/give-up"))
                raise
            except Refused as refusal:
                if refusal.code in ("invalid_request", "body_too_large"):
                    self._say("That is not a whole number, so it cost nothing. Try again.")
                elif refusal.code in _TRY_AGAIN:
                    self._say(str(refusal).removeprefix("guess: "))
                else:
                    raise
        self._sum_up(game)

    def _move(self, game: Json) -> Json:
        left = game["remaining"]
        typed = self._ask(f"Guess a number from {left['min']} to {left['max']}: ")
        if typed == "hint":
            number = len(game["hints"]) + 1
            answer = self._client.post(f"/games/{game['id']}/hints", hint_number=number)
            self._say(f"Hint {number}: {answer['message']}", "yellow")
        else:
            answer = self._client.post(f"/games/{game['id']}/guesses", guess=typed)
            self._say(answer["message"], _COLOURS.get(answer["result"]))
        return answer["game"]

    def _sum_up(self, game: Json) -> None:
        level = game["difficulty"]
        self._say(f"\n{_ENDINGS[game['status']]} The number was {game['secret']}.")
        figures = f"Attempts: {game['attempts_used']}  Hints: {len(game['hints'])}"
        score = f"  Score: {game['score']}" if game["score"] else ""
        self._say(f"{figures}  Time: {game['elapsed_seconds']:.1f} s{score}")
        self._show_best(f"Best score on {level}", "/best-scores", game)
        if game["player"]:
            self._show_best(f"Your best on {level}", "/players/me/stats", game)
        self._show_review(game)

    def _show_best(self, title: str, path: str, game: Json) -> None:
        bests = {item["difficulty"]: item["best"] for item in self._client.get(path)["items"]}
        best = bests[game["difficulty"]]
        if best is None:
            self._say(f"{title}: none yet.")
        elif best["game_id"] == game["id"]:
            self._say(f"{title}: {best['score']}, set by this game!", "green")
        else:
            holder = best["player"]["name"] if best["player"] else "a guest"
            self._say(f"{title}: {best['score']}, set earlier by {holder}.")

    def _show_review(self, game: Json) -> None:
        review = self._client.get(f"/games/{game['id']}/review")
        if moves := review["moves"]:
            self._say(f"\nReview: {review['accuracy']:.0%} of your guesses were the best possible.")
        for move in moves[:_LONGEST_REVIEW]:
            self._say(f"  {move['attempt']}. {move['grade']:<8}{move['message']}")
        if len(moves) > _LONGEST_REVIEW:
            self._say(f"  ... and {len(moves) - _LONGEST_REVIEW} more.")
