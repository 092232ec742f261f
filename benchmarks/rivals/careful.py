"""The careful design: async SQLAlchemy, a row for each game, a transaction for each request."""

import os
import secrets
from datetime import UTC, datetime
from typing import Annotated, Any

import sqlalchemy as sa
from fastapi import FastAPI, Header, HTTPException
from sqlalchemy.ext.asyncio import AsyncConnection, AsyncEngine, create_async_engine

from benchmarks.rivals.common import NewGame, NewGuess, bare_app, draw, new_game, play
from highlow.storage.engine.urls import parse_url, sqlite_path
from highlow.storage.tables import UtcTime
from highlow.web.schemas import games as schemas

metadata = sa.MetaData()
players = sa.Table(
    "players",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("token", sa.Text, unique=True),
    sa.Column("best_score", sa.Integer),
)
games = sa.Table(
    "games",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("player_id", sa.Text, sa.ForeignKey("players.id")),
    sa.Column("secret", sa.Integer),
    sa.Column("nonce", sa.Text),
    sa.Column("guesses", sa.JSON),
    sa.Column("created_at", UtcTime),
    sa.Column("finished_at", UtcTime),
)

FIND_PLAYER = sa.select(players).where(players.c.token == sa.bindparam("token"))
FIND_GAME = sa.select(games).where(games.c.id == sa.bindparam("game_id")).with_for_update()
SAVE_GAME = games.update().where(games.c.id == sa.bindparam("game_id"))
SAVE_PLAYER = players.update().where(players.c.id == sa.bindparam("player_id"))

Authorization = Annotated[str, Header()]


def open_engine() -> AsyncEngine:
    url = parse_url(os.environ["HIGHLOW_DATABASE_URL"])
    with sa.create_engine(url, poolclass=sa.NullPool).begin() as connection:
        metadata.create_all(connection)
    if not sqlite_path(url):
        return create_async_engine(url, pool_size=8, max_overflow=0)
    # One connection: writers then wait in the pool's queue, and not in SQLite's sleeping retries.
    engine = create_async_engine(
        url.set(drivername="sqlite+aiosqlite"), pool_size=1, max_overflow=0
    )

    @sa.event.listens_for(engine.sync_engine, "connect")
    def set_up(driver: Any, _record: object) -> None:
        driver.isolation_level = None
        driver.execute("PRAGMA journal_mode = WAL")
        driver.execute("PRAGMA synchronous = FULL")

    @sa.event.listens_for(engine.sync_engine, "begin")
    def begin(connection: sa.Connection) -> None:
        connection.exec_driver_sql("BEGIN IMMEDIATE")

    return engine


async def find_player(connection: AsyncConnection, authorization: str) -> Any:
    token = authorization.removeprefix("Bearer ")
    return (await connection.execute(FIND_PLAYER, {"token": token})).one() if token else None


def create_app() -> FastAPI:
    app, engine = bare_app(), open_engine()

    @app.post("/players", status_code=201)
    async def create_player() -> dict[str, str]:
        player = {"id": secrets.token_hex(16), "token": secrets.token_urlsafe()}
        async with engine.begin() as connection:
            await connection.execute(players.insert(), player)
        return player

    @app.post("/games", status_code=201, response_model=schemas.Game)
    async def create_game(body: NewGame, authorization: Authorization = "") -> dict[str, Any]:
        game_id, secret, nonce, now = draw()
        row = {"id": game_id, "secret": secret, "nonce": nonce, "created_at": now, "guesses": []}
        async with engine.begin() as connection:
            player = await find_player(connection, authorization)
            await connection.execute(games.insert(), row | {"player_id": player and player.id})
        game = new_game(game_id, secret, nonce, now)
        return game | {"player": player and {"id": player.id, "name": "Sam"}}

    @app.post("/games/{game_id}/guesses", response_model=schemas.GuessResult)
    async def make_guess(
        game_id: str, body: NewGuess, authorization: Authorization = ""
    ) -> dict[str, Any]:
        async with engine.begin() as connection:
            player = await find_player(connection, authorization)
            row = (await connection.execute(FIND_GAME, {"game_id": game_id})).first()
            if row is None or row.player_id != (player and player.id):
                raise HTTPException(404)
            game = new_game(row.id, row.secret, row.nonce, row.created_at)
            game["player"] = player and {"id": player.id, "name": "Sam"}
            guesses = [*row.guesses, body.guess]
            result = [play(game, row.secret, row.nonce, guess) for guess in guesses][-1]
            ending = datetime.now(UTC) if game["finished_at"] else None
            changes = {"game_id": game_id, "guesses": guesses, "finished_at": ending}
            await connection.execute(SAVE_GAME, changes)
            if player and game["score"] and game["score"] < (player.best_score or 11):
                best = {"player_id": player.id, "best_score": game["score"]}
                await connection.execute(SAVE_PLAYER, best)
        return result

    return app
