"""Each player's place on the daily game's boards."""

from sqlalchemy import Connection, select

from highlow.rules.players import Player
from highlow.rules.standings import PERFECT_WEEK, PERIODS, DailyBoard, Standing, standing
from highlow.storage.boards import BoardTable, Changes
from highlow.storage.games import find_daily
from highlow.storage.tables import players, standings

table = BoardTable(
    standings,
    board="board",
    order=("shortfall", "seconds_per_guess", "player_id"),
    query=select(standings, players.c.name, players.c.created_at).join(players),
    read=lambda row: Standing(
        Player(row.player_id, row.name, row.created_at),
        *(PERFECT_WEEK - row.shortfall, row.played, row.won, row.seconds_per_guess),
    ),
)


def recompute(connection: Connection, changes: Changes) -> None:
    """Add up again the days and weeks in which these games have ended or been deleted."""
    touched = {
        (game.player, DailyBoard.holding(game.setup.day, period))
        for game, _ in changes
        if game.player and game.setup.day
        for period in PERIODS
    }
    days = {day for _, board in touched for day in board.days}
    found = find_daily(connection, {player for player, _ in touched}, days)
    games = {(game.player.id, game.setup.day): game for game in found if game.player}
    new = []
    for player, board in touched:
        if it := standing(player, filter(None, (games.get((player.id, d)) for d in board.days))):
            row = {"player_id": player.id, "board": board.key, "played": it.played, "won": it.won}
            order = {
                "shortfall": PERFECT_WEEK - it.points,
                "seconds_per_guess": it.seconds_per_guess,
            }
            new.append(row | order)
    old = table.places(connection, {(player.id, board.key) for player, board in touched})
    table.replace(connection, old, new)
