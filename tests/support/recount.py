"""Scores worked out the slow way, from nothing but the list of finished games."""

from collections import defaultdict
from datetime import datetime, timedelta
from fractions import Fraction
from functools import cache
from itertools import count
from statistics import median

from tests.support.api import ok, pick


def best_first(games, difficulty):
    wins = [game for game in games if game["score"] and game["difficulty"] == difficulty]
    return sorted(wins, key=lambda game: (game["score"], finish(game)))


def is_played(game):
    return bool(game["guesses"] or game["hints"] or game["finished_at"])


def finish(game):
    return datetime.fromisoformat(game["finished_at"])


def standings(wins):
    """(rank, game id) of each player's first win among these."""
    firsts = {}
    for win in wins:
        if win["player"]:
            firsts.setdefault(win["player"]["id"], win)
    scores = [win["score"] for win in firsts.values()]
    return [(scores.index(win["score"]) + 1, win["id"]) for win in firsts.values()]


def assert_easy_scores_add_up(api):
    wins = best_first(api.walk("/games", limit=100), "easy")
    record = api.records()["easy"]
    assert (record and record["game_id"]) == (wins[0]["id"] if wins else None)
    rows = api.walk("/leaderboards/easy", limit=100)
    assert [pick(row, "rank game_id") for row in rows] == standings(wins)
    assert api.board()["total"] == len(rows)
    rows = api.walk("/leaderboards/easy/skill", limit=100)
    skills = [row["skill"] for row in rows]
    assert [row["rank"] for row in rows] == [skills.index(skill) + 1 for skill in skills]
    assert api.skill_board()["total"] == len(rows)


def assert_nothing_answered_is_lost(api, answered):
    for game in answered.values():
        assert api.read(game)["guesses"][: game["attempts_used"]] == game["guesses"]
    assert_easy_scores_add_up(api)


def skill_from(api, games, difficulty):
    """The skill that one player's games give as they stand. They are listed last started first."""
    played = [game for game in games if game["difficulty"] == difficulty and is_played(game)]
    if not any(game["finished_at"] for game in played):
        return None
    decided = [game for game in played[:10] if game["status"] in ("won", "lost")]
    return int(sum(10 * _accuracy(api, game["id"]) for game in decided))


@cache  # A finished game's review never changes.
def _accuracy(api, game_id):
    moves = ok(api.get(f"/games/{game_id}/review"))["moves"]
    return Fraction(sum(move["grade"] == "best" for move in moves), len(moves))


class DailyRecount:
    """The daily boards of these days, and of their weeks, from the games and their grades."""

    def __init__(self, api, days):
        self._api = api
        self._wins = set()  # Each is a player's id and a day.
        self._results = defaultdict(dict)  # (points, pace, won) by the day and the player's id.
        for day in days:
            for game in api.walk("/games", day=str(day), limit=100):
                if game["player"]:
                    self._count(game["player"]["id"], day, game)

    def _count(self, player_id, day, game):
        if is_won := game["status"] == "won":
            self._wins.add((player_id, day))
        closes = datetime.fromisoformat(f"{day}T12:00Z") + timedelta(days=1)
        review, points = ok(self._api.get(f"/games/{game['id']}/review")), None
        if game["status"] != "gave_up" and finish(game) < closes:
            grades = [move["grade"] for move in review["moves"]]
            points = 50 * grades.count("best") // len(grades) + 50 * is_won
            pace = four_digits(game["elapsed_seconds"] / game["attempts_used"])
            self._results[day][player_id] = (points, pace, is_won)
        assert review["points"] == points

    def _streak(self, player_id, day):
        return next(ago for ago in count() if (player_id, day - timedelta(ago)) not in self._wins)

    def _rows(self, period, day):
        days = [day] if period == "day" else [day + timedelta(n - day.weekday()) for n in range(7)]
        rows = []
        for player_id in {player_id for day in days for player_id in self._results[day]}:
            played = list(filter(None, (self._results[day].get(player_id) for day in days)))
            best = sorted(played, key=lambda result: (-result[0], result[1]))[:5]
            rows.append(
                {
                    "id": player_id,
                    "points": sum(points for points, _, _ in best),
                    "seconds_per_guess": four_digits(median(pace for _, pace, _ in best)),
                    "played": len(played),
                    "won": sum(is_won for _, _, is_won in played),
                    "streak": self._streak(player_id, day) if period == "day" else None,
                }
            )
        rows.sort(key=lambda row: (-row["points"], row["seconds_per_guess"], row["id"]))
        figures = [pick(row, "points seconds_per_guess") for row in rows]
        return [
            row | {"rank": figures.index(pick(row, "points seconds_per_guess")) + 1} for row in rows
        ]

    def assert_board_adds_up(self, period, day, callers=()):
        """On each page, and under `me` for each of these callers. Returns the board's rows."""
        query, wanted = {"period": period, "day": str(day)}, self._rows(period, day)
        rows = self._api.walk("/leaderboards/daily", limit=3, **query)
        names = "rank points seconds_per_guess played won streak"
        assert [(row["player"]["id"], *pick(row, names)) for row in rows] == [
            pick(row, f"id {names}") for row in wanted
        ]
        for caller in callers:
            own = [row for row in rows if row["player"]["id"] == caller["id"]]
            board = self._api.board(caller, "daily", limit=1, **query)
            assert pick(board, "total me") == (len(rows), own[0] if own else None)
        return rows


def four_digits(number):
    return float(f"{number:.4g}")
