"""What is said of a finished game: its figures, where it leaves the player, and its review."""

from highlow.terminal.boards import Boards
from highlow.terminal.client import Client, Json
from highlow.terminal.terminal import say

_ENDINGS = {"won": "won!", "lost": "lost.", "gave_up": "gave up."}
_LONGEST_REVIEW = 10


def show_result(game: Json, who: str) -> None:
    say("", f"{who} {_ENDINGS[game['status']]} The number was {game['secret']}.")
    figures = f"Attempts: {game['attempts_used']}  Hints: {len(game['hints'])}"
    score = f"  Score: {game['score']}" if game["score"] else ""
    say(f"{figures}  Time: {game['elapsed_seconds']:.1f} s{score}")


def show_record(client: Client, game: Json) -> None:
    records = {item["difficulty"]: item["best"] for item in client.get("/best-scores")["items"]}
    _show_best(f"Best score on {game['difficulty']}", records[game["difficulty"]], game)


def show_standing(boards: Boards, game: Json, skills_before: Json) -> None:
    """The player's best and skill, with their ranks. `skills_before` is the earlier skill board."""
    level = game["difficulty"]
    scores = boards.by_score(level)
    _show_best(f"Your best on {level}", scores["me"], game, _rank(scores))
    if (skills := boards.by_skill(level)) and skills["me"]:
        skill, change = skills["me"]["skill"], ""
        if skills_before and skills_before["me"]:
            gain = skill - skills_before["me"]["skill"]
            change = f", {'up' if gain > 0 else 'down'} {abs(gain)}" if gain else ", unchanged"
        say(f"Your skill on {level}: {skill}{change}.{_rank(skills)}", colour="bold")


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
