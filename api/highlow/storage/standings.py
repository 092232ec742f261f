"""Each player's place on the daily game's boards."""

from typing import Any

from sqlalchemy import Connection, Row, select

from highlow.rules.players import Player
from highlow.rules.standings import PERIODS, DailyBoard, Standing, points, standing
from highlow.storage.boards import BoardTable, Changes
from highlow.storage.games import find_daily
from highlow.storage.tables import players, standings

# A row stores its shortfall from this figure, so that lower is better, as on every other board.
# A week could earn this much before release 1.5, and those weeks are still stored.
_MOST_POINTS = 700


def _read(row: Row[*tuple[Any, ...]]) -> Standing:
    return Standing(
        Player(row.player_id, row.name, row.created_at),
        points=_MOST_POINTS - row.shortfall,
        played=row.played,
        won=row.won,
        seconds_per_guess=row.seconds_per_guess,
    )


def _row(board: DailyBoard, totals: Standing) -> dict[str, Any]:
    return {
        "player_id": totals.player.id,
        "board": board.key,
        "shortfall": _MOST_POINTS - totals.points,
        "seconds_per_guess": totals.seconds_per_guess,
        "played": totals.played,
        "won": totals.won,
    }


table = BoardTable(
    standings,
    board="board",
    order=("shortfall", "seconds_per_guess", "player_id"),
    query=select(standings, players.c.name, players.c.created_at).join(players),
    read=_read,
    breaks_ties=True,
)


def recompute(connection: Connection, changes: Changes) -> None:
    """Add up again the days and the weeks in which these games have ended or been deleted."""
    # A game that earns nothing changes no board. So a late win leaves a final week as it is.
    touched = {
        (game.player, DailyBoard.containing(game.setup.day, period))
        for game, _ in changes
        if game.player and game.setup.day and points(game) is not None
        for period in PERIODS
    }
    days = {day for _, board in touched for day in board.days}
    found = find_daily(connection, {player for player, _ in touched}, days)
    games = {(game.player.id, game.setup.day): game for game in found if game.player}
    new = []
    for player, board in touched:
        played = [games[player.id, day] for day in board.days if (player.id, day) in games]
        if totals := standing(player, played):
            new.append(_row(board, totals))
    old = table.places(connection, {(player.id, board.key) for player, board in touched})
    table.replace(connection, old, new)
