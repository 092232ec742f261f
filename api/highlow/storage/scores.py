"""The server's records and the leaderboards. Whoever writes them holds `Lock.SCORES`."""

from sqlalchemy import Connection, Executable, bindparam, delete, insert, select, tuple_, update

from highlow.rules.players import Player
from highlow.rules.scores import Board, Period, Win
from highlow.rules.setup import Difficulty
from highlow.storage.games import GAMES, game_from
from highlow.storage.pages import Page, Position, cut_page
from highlow.storage.prepared import Prepared
from highlow.storage.tables import bests, games, records, tallies

_RECORD = Prepared(
    select(records.c.score, records.c.game_id).where(
        records.c.difficulty == bindparam("difficulty")
    )
)
_PLAYER_BESTS = Prepared(
    select(bests.c.board, bests.c.score, bests.c.game_id).where(
        bests.c.player_id == bindparam("player_id"),
        bests.c.board.in_([bindparam(period.value) for period in Period]),
    )
)
_RECORD_GAMES = GAMES.where(games.c.id.in_(select(records.c.game_id)))
_BEST_GAMES = GAMES.join(bests, bests.c.game_id == games.c.id)
_RANKING = bests.c["score", "finished_at", "game_id"]
_TALLY = select(tallies.c.score, tallies.c.players).where(tallies.c.board == bindparam("key"))
_ADD_TO_TALLY = (
    update(tallies)
    .where(tallies.c.board == bindparam("key"), tallies.c.score == bindparam("points"))
    .values(players=tallies.c.players + bindparam("change"))
)


def enter_for_record(connection: Connection, win: Win) -> bool:
    """Make a win the record if it beats it, and say whether it now is. A repeat does no harm."""
    difficulty = win.game.setup.difficulty.value
    entry = {"score": win.score, "game_id": win.game.id}
    match _RECORD.run(connection, {"difficulty": difficulty}):
        case [[score, game_id]] if score <= win.score:
            return bool(game_id == win.game.id)
        case []:
            connection.execute(insert(records), {"difficulty": difficulty} | entry)
        case _:
            connection.execute(update(records).filter_by(difficulty=difficulty), entry)
    return True


def enter_on_boards(connection: Connection, win: Win, player: Player) -> bool:
    """Put a win on each board where it beats the player's best, and say whether it now is their
    best of all time. A repeat does no harm."""
    keys = {
        each.value: Board(win.game.setup.difficulty, each, win.finished_at).key for each in Period
    }
    rows = _PLAYER_BESTS.run(connection, {"player_id": player.id} | keys)
    held = {board: (score, game_id) for board, score, game_id in rows}
    entry = {"score": win.score, "finished_at": win.finished_at, "game_id": win.game.id}
    for key in keys.values():
        if key not in held:
            connection.execute(insert(bests), {"player_id": player.id, "board": key} | entry)
        elif win.score < held[key][0]:
            connection.execute(update(bests).filter_by(player_id=player.id, board=key), entry)
            _add_to_tally(connection, key, held[key][0], -1)
        else:
            continue
        _add_to_tally(connection, key, win.score, +1)
        held[key] = (win.score, win.game.id)
    return bool(held[keys[Period.ALL]][1] == win.game.id)


def remove_from_boards(connection: Connection, player: Player) -> None:
    theirs = bests.c.player_id == player.id
    places = tuple_(*tallies.c["board", "score"]).in_(
        select(*bests.c["board", "score"]).where(theirs)
    )
    connection.execute(update(tallies).where(places).values(players=tallies.c.players - 1))
    connection.execute(delete(bests).where(theirs))


def _add_to_tally(connection: Connection, key: str, score: int, change: int) -> None:
    values = {"key": key, "points": score, "change": change}
    if not connection.execute(_ADD_TO_TALLY, values).rowcount:
        connection.execute(insert(tallies), {"board": key, "score": score, "players": change})


def find_records(connection: Connection) -> dict[Difficulty, Win]:
    return {win.game.setup.difficulty: win for win in _wins(connection, _RECORD_GAMES)}


def find_bests(
    connection: Connection, player: Player, boards: list[Board]
) -> dict[Difficulty, Win]:
    """A player's best on each of these boards, which differ in difficulty, where they have one."""
    query = _BEST_GAMES.where(
        bests.c.player_id == player.id, bests.c.board.in_([board.key for board in boards])
    )
    return {win.game.setup.difficulty: win for win in _wins(connection, query)}


def players_by_score(connection: Connection, board: Board) -> dict[int, int]:
    return {row.score: row.players for row in connection.execute(_TALLY, {"key": board.key})}


def best_first(
    connection: Connection, board: Board, after: Position | None, limit: int
) -> Page[Win]:
    query = _BEST_GAMES.where(bests.c.board == board.key).order_by(*_RANKING)
    if after:
        query = query.where(tuple_(*_RANKING) > (after.score, after.time, after.game_id))
    found = _wins(connection, query.limit(limit + 1))
    return cut_page(found, limit, lambda win: Position(win.finished_at, win.game.id, win.score))


def _wins(connection: Connection, query: Executable) -> list[Win]:
    return [Win.of(game_from(row)) for row in connection.execute(query)]
