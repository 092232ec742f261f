"""All the kinds of board, which every ending and every removal must reach."""

from sqlalchemy import Connection

from highlow.rules.players import Player
from highlow.storage import bests, skills, standings
from highlow.storage.boards import Changes

# Each has its table, what follows a game's ending, and what follows its deletion.
_BOARDS = (
    (skills.table, skills.recompute, skills.recompute),
    (bests.table, bests.enter, bests.withdraw),
    (standings.table, standings.recompute, standings.recompute),
)


def after_ending(connection: Connection, ended: Changes) -> None:
    for _, enter, _ in _BOARDS:
        enter(connection, ended)


def after_deleting(connection: Connection, deleted: Changes) -> None:
    for _, _, withdraw in _BOARDS:
        withdraw(connection, deleted)


def remove_player(connection: Connection, player: Player) -> None:
    for table, _, _ in _BOARDS:
        table.remove_player(connection, player)
