"""The usual design: `def` routes, an ORM session for each request, a row for each guess."""

import os
import secrets
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Annotated, Any

from fastapi import Depends, FastAPI, Header, HTTPException
from sqlalchemy import ForeignKey, create_engine, select
from sqlalchemy.orm import DeclarativeBase, Mapped, Session, mapped_column, relationship

from benchmarks.rivals.common import NewGame, NewGuess, bare_app, draw, new_game, play
from highlow.storage.engine.urls import parse_url, sqlite_path
from highlow.storage.tables import UtcTime
from highlow.web.schemas import games as schemas


class Base(DeclarativeBase):
    pass


class Player(Base):
    __tablename__ = "players"
    id: Mapped[str] = mapped_column(primary_key=True)
    token: Mapped[str] = mapped_column(unique=True)
    best_score: Mapped[int | None]


class Guess(Base):
    __tablename__ = "guesses"
    id: Mapped[int] = mapped_column(primary_key=True)
    game_id: Mapped[str] = mapped_column(ForeignKey("games.id"), index=True)
    number: Mapped[int]


class Game(Base):
    __tablename__ = "games"
    id: Mapped[str] = mapped_column(primary_key=True)
    secret: Mapped[int]
    nonce: Mapped[str]
    created_at: Mapped[datetime] = mapped_column(UtcTime)
    finished_at: Mapped[datetime | None] = mapped_column(UtcTime)
    player_id: Mapped[str | None] = mapped_column(ForeignKey("players.id"))
    guesses: Mapped[list[Guess]] = relationship(order_by=Guess.id)

    def response(self) -> dict[str, Any]:
        game = new_game(self.id, self.secret, self.nonce, self.created_at)
        game["player"] = self.player_id and {"id": self.player_id, "name": "Sam"}
        for guess in self.guesses:
            play(game, self.secret, self.nonce, guess.number)
        return game


def create_app() -> FastAPI:
    url = parse_url(os.environ["HIGHLOW_DATABASE_URL"])
    # With the default pool of 5 and SQLite's default wait of 5 s, it stalls or fails under load.
    engine = create_engine(
        url, pool_size=64, connect_args={"timeout": 30} if sqlite_path(url) else {}
    )
    if sqlite_path(url):
        with engine.connect() as connection:
            connection.exec_driver_sql("PRAGMA journal_mode = WAL")
    Base.metadata.create_all(engine)
    app = bare_app()

    def get_session() -> Iterator[Session]:
        with Session(engine) as session:
            yield session

    Db = Annotated[Session, Depends(get_session)]  # noqa: N806

    def get_player(db: Db, authorization: Annotated[str, Header()] = "") -> Player | None:
        token = authorization.removeprefix("Bearer ")
        return db.scalars(select(Player).filter_by(token=token)).one() if token else None

    Caller = Annotated[Player | None, Depends(get_player)]  # noqa: N806

    @app.post("/players", status_code=201)
    def create_player(db: Db) -> dict[str, str]:
        player = Player(id=secrets.token_hex(16), token=secrets.token_urlsafe())
        db.add(player)
        db.commit()
        return {"id": player.id, "token": player.token}

    @app.post("/games", status_code=201, response_model=schemas.Game)
    def create_game(body: NewGame, db: Db, player: Caller) -> dict[str, Any]:
        game_id, secret, nonce, now = draw()
        game = Game(
            id=game_id, secret=secret, nonce=nonce, created_at=now, player_id=player and player.id
        )
        response = game.response()
        db.add(game)
        db.commit()
        return response

    @app.post("/games/{game_id}/guesses", response_model=schemas.GuessResult)
    def make_guess(game_id: str, body: NewGuess, db: Db, player: Caller) -> dict[str, Any]:
        game = db.get(Game, game_id, with_for_update=True)
        if game is None or game.player_id != (player and player.id):
            raise HTTPException(404)
        result = play(game.response(), game.secret, game.nonce, body.guess)
        game.guesses.append(Guess(number=body.guess))
        if score := result["game"]["score"]:
            game.finished_at = datetime.now(UTC)
            if player:
                player.best_score = min(score, player.best_score or score)
        db.commit()
        return result

    return app
