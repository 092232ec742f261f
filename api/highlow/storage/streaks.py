"""Each player's streaks of daily wins, so that a board need not read its players' whole history."""

from collections import defaultdict
from collections.abc import Callable, Collection
from datetime import date

from sqlalchemy import Connection, bindparam, delete, insert, select

from highlow.rules.daily import ONE_DAY
from highlow.rules.game import Status
from highlow.rules.players import Player
from highlow.rules.streaks import Streak, with_win, without_win
from highlow.storage.boards import Changes
from highlow.storage.tables import streaks

_OVERLAPPING = select(*streaks.c["player_id", "first_day", "last_day"]).where(
    streaks.c.player_id.in_(bindparam("players")),
    streaks.c.last_day >= bindparam("start"),
    streaks.c.first_day <= bindparam("end"),
)
_INSERT = insert(streaks)
_DELETE = delete(streaks).filter_by(
    player_id=bindparam("player_id"), last_day=bindparam("last_day")
)


def lengths_on(connection: Connection, players: Collection[Player], day: date) -> dict[str, int]:
    """How many days in a row each player had won up to this day, by their ids."""
    lengths = {player.id: 0 for player in players}
    for row in connection.execute(_OVERLAPPING, {"players": [*lengths], "start": day, "end": day}):
        lengths[row.player_id] = Streak(row.first_day, day).length
    return lengths


def enter(connection: Connection, ended: Changes) -> None:
    _apply(connection, ended, with_win)


def withdraw(connection: Connection, deleted: Changes) -> None:
    _apply(connection, deleted, without_win)


def remove_player(connection: Connection, player: Player) -> None:
    connection.execute(delete(streaks).filter_by(player_id=player.id))


def _apply(
    connection: Connection, changes: Changes, rule: Callable[[set[Streak], date], set[Streak]]
) -> None:
    """Apply a rule to the streaks around each daily win. The players must be locked."""
    wins = [
        (game.player.id, game.setup.day)
        for game, _ in changes
        if game.player and game.setup.day and game.progress.status is Status.WON
    ]
    if not wins:
        return
    nearby = {
        "players": [player_id for player_id, _ in wins],
        "start": min(day for _, day in wins) - ONE_DAY,
        "end": max(day for _, day in wins) + ONE_DAY,
    }
    old: dict[str, set[Streak]] = defaultdict(set)
    for row in connection.execute(_OVERLAPPING, nearby):
        old[row.player_id].add(Streak(row.first_day, row.last_day))
    new = old.copy()
    for player_id, day in wins:
        new[player_id] = rule(new[player_id], day)
    if deleted := _difference(old, new):
        connection.execute(_DELETE, deleted)
    if added := _difference(new, old):
        connection.execute(_INSERT, added)


def _difference(
    these: dict[str, set[Streak]], others: dict[str, set[Streak]]
) -> list[dict[str, object]]:
    """The rows of these players' streaks that are not among the others."""
    return [
        {"player_id": player_id, **streak._asdict()}
        for player_id in these
        for streak in these[player_id] - others.get(player_id, set())
    ]
