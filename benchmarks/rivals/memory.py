"""The ceiling for this stack: two routes, with games in a dict."""

from typing import Any

from fastapi import FastAPI

from benchmarks.rivals.common import NewGame, NewGuess, bare_app, draw, new_game, play
from highlow.web.schemas.games import Game, GuessResult


def create_app() -> FastAPI:
    app = bare_app()
    games: dict[str, tuple[dict[str, Any], int, str]] = {}

    @app.post("/games", status_code=201, response_model=Game)
    async def create_game(body: NewGame) -> dict[str, Any]:
        game_id, secret, nonce, now = draw()
        games[game_id] = new_game(game_id, secret, nonce, now), secret, nonce
        return games[game_id][0]

    @app.post("/games/{game_id}/guesses", response_model=GuessResult)
    async def make_guess(game_id: str, body: NewGuess) -> dict[str, Any]:
        result = play(*games[game_id], body.guess)
        if result["game"]["finished_at"]:
            del games[game_id]  # A growing heap would slow it down, and lower the ceiling.
        return result

    return app
