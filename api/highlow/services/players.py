"""Signing up, renaming and leaving."""

import secrets
from dataclasses import replace

from sqlalchemy import Connection

from highlow.errors import NameTaken
from highlow.rules.players import Player, clean_name
from highlow.services.context import Context
from highlow.services.identity import (
    hash_token,
    next_token,
    random_id,
    random_token,
    require_caller,
)
from highlow.storage import games, players, rankings, records
from highlow.storage.engine import Lock, take_lock

GAMES_PER_STEP = 500

_ADJECTIVES = ("Bold", "Brisk", "Calm", "Clever", "Eager", "Keen", "Lucky", "Nimble", "Wise")
_ANIMALS = ("Badger", "Falcon", "Gecko", "Heron", "Lynx", "Otter", "Panda", "Robin", "Yak")


async def sign_up(context: Context, address: str, typed_name: str | None) -> tuple[Player, str]:
    """A new player and their token."""
    name = None if typed_name is None else clean_name(typed_name)
    context.signup_limit.spend(address)
    token = random_token()

    def transaction(connection: Connection) -> Player:
        take_lock(connection, Lock.NAMES)
        player = Player(random_id(), name or _pick_free_name(connection), context.now())
        _require_free_name(connection, player)
        players.add(connection, player, hash_token(token))
        return player

    return await context.database.write(transaction), token


async def get(context: Context, token: str) -> Player:
    return await context.database.read(lambda connection: require_caller(connection, token))


async def rename(context: Context, token: str, typed_name: str) -> Player:
    def transaction(connection: Connection) -> Player:
        return change_name(connection, require_caller(connection, token, lock=True), typed_name)

    return await context.database.write(transaction, rows=[hash_token(token)])


async def replace_token(context: Context, token: str, idempotency_key: str) -> tuple[Player, str]:
    """The caller and their new token. A retry with the same key gets the same result."""
    new_token = next_token(token, idempotency_key)

    def transaction(connection: Connection) -> Player:
        if player := players.find_by_token(connection, hash_token(token), lock=True):
            players.save_token(connection, player, hash_token(new_token))
            return player
        # If this request is a retry, the player has the new token already.
        return require_caller(connection, new_token)

    return await context.database.write(transaction, rows=[hash_token(token)]), new_token


async def leave(context: Context, token: str) -> None:
    def step(connection: Connection) -> bool:
        player = require_caller(connection, token, lock=True)
        return remove_step(connection, player, with_games=False)

    is_gone = False
    while not is_gone:
        is_gone = await context.database.write(step, rows=[hash_token(token)])


def change_name(connection: Connection, player: Player, typed_name: str) -> Player:
    """Rename a player whose row is locked."""
    player = replace(player, name=clean_name(typed_name))
    take_lock(connection, Lock.NAMES)
    _require_free_name(connection, player)
    players.save_name(connection, player)
    return player


def remove_step(connection: Connection, player: Player, *, with_games: bool) -> bool:
    """Do one short step of removing a player, whose row is locked. Return whether they are gone.

    Each step takes the player off the boards, and deals with some of their games. The last step
    deletes the player. Steps are short so that other writes need not wait.

    Finished games stay as a guest's, unless an operator asks for them to go too (`with_games`).
    """
    game_ids = games.lock_oldest(connection, player, GAMES_PER_STEP)
    if with_games:
        records.delete_games(connection, game_ids)
    else:
        games.disown(connection, game_ids)
    rankings.remove_player(connection, player)
    if is_last := len(game_ids) < GAMES_PER_STEP:
        players.remove(connection, player)
    return is_last


def _require_free_name(connection: Connection, player: Player) -> None:
    holder = players.find_by_name(connection, player.name)
    if holder is not None and holder.id != player.id:
        raise NameTaken


def _pick_free_name(connection: Connection) -> str:
    name = f"{secrets.choice(_ADJECTIVES)} {secrets.choice(_ANIMALS)} {secrets.randbelow(990) + 10}"
    while players.find_by_name(connection, name):
        name += str(secrets.randbelow(10))  # Each digit gives ten times as many names.
    return name
