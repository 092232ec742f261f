"""Scores worked out the slow way, from nothing but the list of finished games."""

from collections import defaultdict
from datetime import datetime, timedelta
from fractions import Fraction
from math import fsum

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
    total = 0
    for game in played[:10]:
        if game["status"] in ("won", "lost"):
            moves = ok(api.get(f"/games/{game['id']}/review"))["moves"]
            total += Fraction(10 * sum(move["grade"] == "best" for move in moves), len(moves))
    return int(total)


def daily_standings(api, days):
    """Each player's (points, seconds a guess, played, won) over these days, by their id."""
    counted = defaultdict(list)
    for day in days:
        closes = datetime.fromisoformat(f"{day}T12:00Z") + timedelta(days=1)
        for game in api.walk("/games", day=day, limit=100):
            if game["player"] and game["status"] != "gave_up" and finish(game) < closes:
                counted[game["player"]["id"]].append(game)

    def points(game):
        grades = [move["grade"] for move in ok(api.get(f"/games/{game['id']}/review"))["moves"]]
        return 50 * grades.count("best") // len(grades) + 50 * (game["status"] == "won")

    def sums(games):
        seconds = fsum(game["elapsed_seconds"] for game in games)
        pace = float(f"{seconds / sum(game['attempts_used'] for game in games):.4g}")
        return sum(map(points, games)), pace, len(games), sum(bool(it["score"]) for it in games)

    return {player_id: sums(games) for player_id, games in counted.items()}


def assert_daily_board_adds_up(api, period, day):
    """Returns its rows."""
    days = [day] if period == "day" else [day + timedelta(n - day.weekday()) for n in range(7)]
    recount = daily_standings(api, map(str, days))
    order = sorted(recount, key=lambda id: (-recount[id][0], recount[id][1], id))
    points = [recount[id][0] for id in order]
    query = {"period": period, "day": str(day)}
    rows = api.walk("/leaderboards/daily", limit=5, **query)
    assert [
        (row["player"]["id"], *pick(row, "rank points seconds_per_guess played won"))
        for row in rows
    ] == [(id, points.index(recount[id][0]) + 1, *recount[id]) for id in order]
    assert pick(api.board(None, "daily", **query), "total day") == (len(rows), str(days[0]))
    return rows
