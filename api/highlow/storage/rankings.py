"""Everything that is worked out from players' games, and must follow each ending and removal."""

from sqlalchemy import Connection

from highlow.rules.players import Player
from highlow.storage import bests, skills, standings, streaks
from highlow.storage.boards import Changes


def after_ending(connection: Connection, ended: Changes) -> None:
    skills.recompute(connection, ended)
    bests.enter(connection, ended)
    streaks.enter(connection, ended)
    standings.recompute(connection, ended)


def after_deleting(connection: Connection, deleted: Changes) -> None:
    skills.recompute(connection, deleted)
    bests.withdraw(connection, deleted)
    streaks.withdraw(connection, deleted)
    standings.recompute(connection, deleted)


def remove_player(connection: Connection, player: Player) -> None:
    skills.table.remove_player(connection, player)
    bests.table.remove_player(connection, player)
    streaks.remove_player(connection, player)
    standings.table.remove_player(connection, player)
