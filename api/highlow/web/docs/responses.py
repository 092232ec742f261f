"""Swagger's example responses. They follow one player, and the real schemas build them."""

import hashlib
from dataclasses import asdict, replace
from datetime import UTC, datetime, timedelta

from pydantic import BaseModel

from highlow.rules import skill, standings
from highlow.rules.daily import daily_setup
from highlow.rules.game import Game
from highlow.rules.players import Player
from highlow.rules.scores import Board, Honours, Period, Statistics, Win
from highlow.rules.setup import RANKED, Difficulty
from highlow.rules.streaks import DailyStatistics
from highlow.services.context import Outcome
from highlow.services.daily import Daily, DailyStandings
from highlow.services.scores import PlayerStatistics
from highlow.storage.boards import BoardView, Ranked
from highlow.storage.games import Page
from highlow.web.routes.health import Health
from highlow.web.schemas import daily, games, players, scores


def _hex(seed: str) -> str:
    return hashlib.sha256(seed.encode()).hexdigest()


def _at(seconds: int) -> datetime:
    return datetime(2026, 3, 4, 12, tzinfo=UTC) + timedelta(seconds=seconds)


_EASY = Difficulty.EASY
_SAM = Player(_hex("player")[:32], "Sam", _at(0))
_STARTED = Game(_hex("game")[:32], RANKED[_EASY], 70, _hex("n")[:32], _SAM, _at(5))
_GUESSED = _STARTED.guess(50, _at(10))
_HINTED = _GUESSED.take_hint(None, _at(15))
_WON = _HINTED.guess(90, _at(20)).guess(70, _at(25))
_TODAY = daily_setup(_at(0).date())
_DAILY = Game(_hex("daily")[:32], _TODAY, _TODAY.min + 20, _hex("nonce")[:32], _SAM, _at(25))
_DAILY_WON = _DAILY.guess(_TODAY.min + 63, _at(30)).guess(_DAILY.secret, _at(35))


def example_responses() -> dict[str, dict[str, BaseModel]]:
    """Each operation's responses by name. Swagger lists the operations in this order."""
    win, plain, best = Win.of(_WON), Honours(False, False), Honours(True, True)
    standing = skill.Skill(
        _SAM, _EASY, skill.skill(filter(None, [skill.points(_WON)])), win.finished_at
    )
    ranked = dict.fromkeys(RANKED, Statistics({})) | {_EASY: Statistics({("won", win.score): 1})}
    skills = BoardView(Page([Ranked(1, standing)], None), Ranked(1, standing), 1)
    wins = BoardView(Page([Ranked(1, win)], None), Ranked(1, win), 1)
    page, robin = games.GamePage.of([_WON], None, _at(25)), replace(_SAM, name="Robin")

    def with_token(seed: str) -> BaseModel:
        return players.NewPlayer(**asdict(_SAM), token=f"hl_{_hex(seed)}")

    def with_daily(figure: int) -> BaseModel:
        days = DailyStatistics(figure, figure, figure, figure)
        found = PlayerStatistics(_SAM, ranked, {_EASY: win}, {_EASY: standing.skill}, days)
        return scores.PlayerStats.of(found)

    def daily_board(period: Period, played: dict[str, Game]) -> BaseModel:
        totals = standings.standing(_SAM, [_DAILY_WON])
        rows = [Ranked(1, totals)] if totals else []
        board = standings.DailyBoard.containing(_at(0).date(), period)
        view, streaks = BoardView(Page(rows, None), rows[0], 1), dict.fromkeys(played, 1)
        found = DailyStandings(board, is_final=False, view=view, games=played, streaks=streaks)
        return daily.DailyLeaderboard.of(found, None)

    daily_page = games.GamePage.of([_DAILY_WON], None, _at(35))
    unfinished = Daily(
        daily_setup(_at(86_400).date()),
        streak=0,
        longest_streak=0,
        open_streak=1,
        open_streak_games=[_DAILY],
    )
    hinted = games.HintResult.of_outcome(Outcome(_HINTED, True, plain), None, _at(15))
    return {
        "create_player": {"signed_up": with_token("first")},
        "create_game": {"new_game": games.Game.of(_STARTED, _at(5))},
        "list_games": {"after_the_win": page, "one_days_results": daily_page},
        "make_guess": {
            "first_guess": games.GuessResult.of(Outcome(_GUESSED, True, plain), 50, _at(10)),
            "winning_guess": games.GuessResult.of(Outcome(_WON, True, best), 70, _at(25)),
        },
        "take_hint": {"first_hint": hinted},
        "give_up": {"instead_of_the_win": games.Game.of(_HINTED.give_up(_at(20)), _at(20))},
        "get_game": {
            "in_progress": games.Game.of(_HINTED, _at(15)),
            "won": games.Game.of(_WON, _at(25)),
        },
        "review_game": {"after_the_win": games.Review.of(_WON)},
        "list_difficulties": {"all": games.Difficulties.of()},
        "get_daily": {
            "not_started": daily.Daily.of(Daily(_TODAY, streak=0, longest_streak=0), _at(25)),
            "started": daily.Daily.of(Daily(_TODAY, _DAILY, streak=0, longest_streak=0), _at(25)),
            "if_left_overnight": daily.Daily.of(unfinished, _at(86_400)),
            "as_a_guest": daily.Daily.of(Daily(_TODAY), _at(25)),
        },
        "start_daily_game": {"todays_game": games.Game.of(_DAILY, _at(25))},
        "get_daily_leaderboard": {
            "the_day": daily_board(Period.DAY, {_SAM.id: _DAILY_WON}),
            "the_week": daily_board(Period.WEEK, {}),
        },
        "get_skill_leaderboard": {"after_the_win": scores.SkillLeaderboard.of(_EASY, skills, None)},
        "get_leaderboard": {
            "after_the_win": scores.Leaderboard.of(Board(_EASY, Period.ALL, _at(25)), wins, None)
        },
        "list_best_scores": {"after_the_win": scores.BestScores.of({_EASY: win})},
        "get_player_stats": {"after_the_win": with_daily(0), "after_a_daily_win": with_daily(1)},
        "list_my_games": {"after_the_win": page, "only_daily_games": daily_page},
        "replace_token": {"new_token": with_token("second")},
        "get_me": {"profile": players.Profile(**asdict(_SAM))},
        "rename_me": {"renamed": players.Profile(**asdict(robin))},
        "delete_me": {},
        "check_health": {"alive": Health(status="ok")},
        "check_ready": {"ready": Health(status="ok")},
    }
