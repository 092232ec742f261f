"""Random players and games, after which every score must equal a recount from the games."""

from collections import Counter
from datetime import UTC, datetime

import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    rule,
    run_state_machine_as_test,
)

from tests.support.api import bearer, ok, pick
from tests.support.backstage import wipe
from tests.support.recount import best_first, finish, standings

LEVELS = ("easy", "hard")
PERIODS = {
    "all": lambda time: None,
    "week": lambda time: time.isocalendar()[:2],
    "day": lambda time: time.date(),
}
# Late on a plain Sunday, on New Year's Eve in week 53, and on the Sunday before a week 1.
STARTS = [datetime(*day, 23, tzinfo=UTC) for day in ((2026, 3, 8), (2026, 12, 31), (2024, 12, 29))]
SEATS = st.integers(0, 3)


class Club(RuleBasedStateMachine):
    def __init__(self, api, world, database_url, start):
        super().__init__()
        self.api, self.world = api, world
        world.now = start
        wipe(database_url)
        self.players = [None, *(api.sign_up() for _ in range(3))]

    @initialize(seat=st.integers(1, 3), misses=st.integers(0, 3))
    def win_just_before_midnight(self, seat, misses):
        self.play(seat, "easy", hints=0, misses=misses, ending="win", hours_later=0)

    @rule(
        seat=SEATS,
        level=st.sampled_from(LEVELS),
        hints=st.integers(0, 1),
        misses=st.integers(0, 3),
        ending=st.sampled_from(["win", "win", "win", "give up", "walk away"]),
        hours_later=st.sampled_from([0, 0, 0, 1, 24, 72]),
    )
    def play(self, seat, level, hints, misses, ending, hours_later):
        api, player = self.api, self.players[seat]
        game = api.start(player, difficulty=level)
        self.world.wait(hours=hours_later, seconds=1)
        for _ in range(hints):
            ok(api.move(game, "hints", player))
        for number in range(1, misses + 1):
            game = api.play(game, [number], player)["game"]
        if ending == "give up":
            ok(api.move(game, "give-up", player))
        elif ending == "win" and game["status"] == "in_progress":
            result = api.play(game, [self.world.secret], player)
            wins = best_first(api.walk("/games"), level)
            own = [win for win in wins if player and win["player"] == result["game"]["player"]]
            assert result["server_best"] == (wins[0]["id"] == game["id"])
            assert result["personal_best"] == bool(own and own[0]["id"] == game["id"])

    @rule(seat=st.integers(1, 3), leaves=st.booleans(), hours=st.sampled_from([0, 1, 24]))
    def pause(self, seat, leaves, hours):
        self.world.wait(hours=hours)
        if leaves:
            ok(self.api.delete("/players/me", headers=bearer(self.players[seat])), 204)
            self.players[seat] = self.api.sign_up()

    @invariant()
    def records_and_boards_equal_a_recount(self):
        games, records, caller = self.api.walk("/games"), self.api.records(), self.players[1]
        for level in LEVELS:
            wins = best_first(games, level)
            assert game_id(records[level]) == (wins[0]["id"] if wins else None)
            for period, name in PERIODS.items():
                recent = [win for win in wins if name(finish(win)) == name(self.world.now)]
                board = self.api.board(caller, level, period=period)
                rows = board["items"]
                assert [pick(row, "rank game_id") for row in rows] == standings(recent)
                assert board["total"] == len(rows)
                mine = [row for row in rows if row["player"]["id"] == caller["id"]]
                assert board["me"] == (mine[0] if mine else None)

    @invariant()
    def statistics_equal_a_recount(self):
        for player in self.players[1:]:
            games, stats = self.api.walk("/players/me/games", player), self.api.stats(player)
            touched = [g for g in games if g["guesses"] or g["hints"] or g["finished_at"]]
            for level in LEVELS:
                played = sum(game["difficulty"] == level for game in touched)
                wins = best_first(games, level)
                scores = [win["score"] for win in wins]
                assert stats[level] | {"best": game_id(stats[level]["best"])} == {
                    "difficulty": level,
                    "played": played,
                    "won": len(wins),
                    "win_rate": ratio(len(wins), played),
                    "average_score": ratio(sum(scores), len(wins)),
                    "distribution": [{"score": s, "games": n} for s, n in Counter(scores).items()],
                    "best": wins[0]["id"] if wins else None,
                }


def game_id(score):
    return score and score["game_id"]


def ratio(part, whole):
    return pytest.approx(part / whole, rel=5e-4) if whole else None


@pytest.mark.parametrize("start", STARTS, ids=str)
def test_scores_always_equal_a_recount(api, world, database_url, start):
    run_state_machine_as_test(
        lambda: Club(api, world, database_url, start),
        # No shrinking: over HTTP it takes minutes, and twenty steps can be read as they are.
        settings=settings(max_examples=6, stateful_step_count=20, phases=[Phase.generate]),
    )
