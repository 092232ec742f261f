"""Scores worked out the slow way, from nothing but the list of finished games."""

from datetime import datetime

from tests.support.api import pick


def best_first(games, difficulty):
    wins = [game for game in games if game["score"] and game["difficulty"] == difficulty]
    return sorted(wins, key=lambda game: (game["score"], finish(game)))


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
