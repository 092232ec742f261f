"""Random players and games, after which every score must equal a recount from the games."""

from collections import Counter
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from highlow.services import upkeep
from highlow.storage.engine.urls import parse_url
from tests.support.api import bearer, ok, pick
from tests.support.backstage import wipe
from tests.support.recount import best_first, finish, is_played, skill_from, standings

LEVELS = ("easy", "hard")
PERIODS = {
    "week": lambda time: time.isocalendar()[:2],
    "day": lambda time: time.date(),
}
# Late on a plain Sunday, on New Year's Eve in week 53, and on the Sunday before a week 1.
STARTS = [datetime(*day, 23, tzinfo=UTC) for day in ((2026, 3, 8), (2026, 12, 31), (2024, 12, 29))]
SEATS = st.integers(0, 3)

# The same moves are played from each start, so what no date affects is compared for only one.
for_one_start = precondition(lambda club: club.start == STARTS[0])


class Club(RuleBasedStateMachine):
    def __init__(self, api, world, database_url, start):
        super().__init__()
        self.api, self.world, self.database_url = api, world, database_url
        self.skills = {}  # (skill, since) by player and level, as last worked out.
        world.now = self.start = start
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
        self.world.wait(seconds=1)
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
            wins = best_first(api.walk("/games", difficulty=level, limit=100), level)
            own = [win for win in wins if player and win["player"] == result["game"]["player"]]
            assert result["server_best"] == (wins[0]["id"] == game["id"])
            assert result["personal_best"] == bool(own and own[0]["id"] == game["id"])
        if api.read(game)["finished_at"]:
            self.recompute_skill(player, level)

    @rule(seat=st.integers(1, 3), misses=st.lists(st.integers(0, 2), min_size=6, max_size=6))
    def play_a_series(self, seat, misses):
        for each in misses:
            self.play(seat, "easy", hints=0, misses=each, ending="win", hours_later=0)

    @rule(seat=SEATS, index=st.integers(0, 20))
    def remove_a_game(self, seat, index):
        player = self.players[seat]
        if games := self.games_of(player) if player else self.api.walk("/games"):
            game = games[index % len(games)]
            self.world.wait(seconds=1)
            self.operate(upkeep.remove_game, game["id"], lambda: self.world.now)
            owners = [
                each for each in self.players[1:] if each["id"] == (game["player"] or {}).get("id")
            ]
            if owners and is_played(game):
                self.recompute_skill(owners[0], game["difficulty"])

    @rule(hours=st.sampled_from([0, 1]))
    def prune(self, hours):
        before = [(player, game) for player in self.players[1:] for game in self.games_of(player)]
        self.world.wait(seconds=1)
        self.operate(upkeep.prune, timedelta(hours=hours), lambda: self.world.now)
        for player, game in before:
            if is_played(game) and self.api.read(game)["status"] != game["status"]:
                self.recompute_skill(player, game["difficulty"])

    @rule(
        seat=st.integers(1, 3),
        leaves=st.sampled_from([None, "by choice", "with games"]),
        hours=st.sampled_from([0, 1, 24]),
    )
    def pause(self, seat, leaves, hours):
        self.world.wait(hours=hours)
        player = self.players[seat]
        if leaves == "by choice":
            ok(self.api.delete("/players/me", headers=bearer(player)), 204)
        elif leaves:
            theirs = {game["id"] for game in self.games_of(player)}
            self.operate(upkeep.remove_player, player["name"], with_games=True)
            assert theirs.isdisjoint(game["id"] for game in self.api.walk("/games"))
        if leaves:
            self.players[seat] = self.api.sign_up()
            self.skills = {key: each for key, each in self.skills.items() if key[0] != player["id"]}

    def games_of(self, player):
        return self.api.walk("/players/me/games", player, limit=100)

    def operate(self, service, *arguments, **options):
        service(parse_url(self.database_url), *arguments, **options)

    def recompute_skill(self, player, level):
        if player:
            skill, key = skill_from(self.api, self.games_of(player), level), (player["id"], level)
            if skill is None:
                self.skills.pop(key, None)
            elif skill != self.skills.get(key, [None])[0]:
                self.skills[key] = (skill, self.world.now)

    @for_one_start
    @invariant()
    def skill_boards_equal_a_recount(self):
        for level in LEVELS:
            wanted = sorted(
                (-skill, since, who)
                for (who, at), (skill, since) in self.skills.items()
                if at == level
            )
            board = self.api.skill_board(self.players[1], level)
            rows = board["items"]
            assert [
                (-row["skill"], datetime.fromisoformat(row["since"]), row["player"]["id"])
                for row in rows
            ] == wanted
            order = [each[0] for each in wanted]
            assert [row["rank"] for row in rows] == [order.index(each) + 1 for each in order]
            mine = [row for row in rows if row["player"]["id"] == self.players[1]["id"]]
            assert pick(board, "total me") == (len(rows), mine[0] if mine else None)

    @for_one_start
    @invariant()
    def records_and_all_time_boards_equal_a_recount(self):
        games, records = self.api.walk("/games"), self.api.records()
        for level in LEVELS:
            wins = best_first(games, level)
            assert game_id(records[level]) == (wins[0]["id"] if wins else None)
            self.assert_board_shows(wins, level, "all")

    @invariant()
    def boards_of_the_day_and_the_week_equal_a_recount(self):
        games = self.api.walk("/games", limit=100)
        for level in LEVELS:
            wins = best_first(games, level)
            for period, name in PERIODS.items():
                recent = [win for win in wins if name(finish(win)) == name(self.world.now)]
                self.assert_board_shows(recent, level, period)

    def assert_board_shows(self, wins, level, period):
        caller = self.players[1]
        board = self.api.board(caller, level, period=period)
        rows = board["items"]
        assert [pick(row, "rank game_id") for row in rows] == standings(wins)
        assert board["total"] == len(rows)
        mine = [row for row in rows if row["player"]["id"] == caller["id"]]
        assert board["me"] == (mine[0] if mine else None)

    @for_one_start
    @invariant()
    def statistics_equal_a_recount(self):
        for player in self.players[1:]:
            games, stats = self.api.walk("/players/me/games", player), self.api.stats(player)
            touched = list(filter(is_played, games))
            ended = [game for game in games if game["finished_at"]]
            for level in LEVELS:
                played = sum(game["difficulty"] == level for game in touched)
                wins = best_first(games, level)
                scores = [win["score"] for win in wins]
                assert stats[level] | {"best": game_id(stats[level]["best"])} == {
                    "difficulty": level,
                    "played": played,
                    "unfinished": played - sum(game["difficulty"] == level for game in ended),
                    "won": len(wins),
                    "win_rate": ratio(len(wins), played),
                    "average_score": ratio(sum(scores), len(wins)),
                    "distribution": [{"score": s, "games": n} for s, n in Counter(scores).items()],
                    "best": wins[0]["id"] if wins else None,
                    "skill": self.skills.get((player["id"], level), [None])[0],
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
        settings=settings(max_examples=4, stateful_step_count=20, phases=[Phase.generate]),
    )
