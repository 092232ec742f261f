"""What the rivals share: Highlow's response shapes, CORS and log line, but none of its logic."""

import hashlib
import secrets
from datetime import UTC, datetime
from typing import Any

from fastapi import FastAPI, HTTPException
from pydantic import BaseModel

from highlow import create_app


class NewGame(BaseModel):
    difficulty: str = "easy"


class NewGuess(BaseModel):
    guess: int


def bare_app() -> FastAPI:
    log_and_cors = create_app().user_middleware[:2]
    return FastAPI(middleware=log_and_cors)


def new_game(game_id: str, secret: int, nonce: str, created_at: datetime) -> dict[str, Any]:
    return {
        "id": game_id,
        "difficulty": "easy",
        "min": 1,
        "max": 100,
        "max_attempts": 10,
        "status": "in_progress",
        "attempts_used": 0,
        "attempts_left": 10,
        "guesses": [],
        "hints": [],
        "hints_left": 3,
        "remaining": {"min": 1, "max": 100, "step": 1, "count": 100},
        "win_chance": 1.0,
        "score": None,
        "secret": None,
        "nonce": None,
        "commitment": hashlib.sha256(f"{secret}:{nonce}".encode()).hexdigest(),
        "player": None,
        "created_at": created_at,
        "finished_at": None,
        "elapsed_seconds": 0.0,
        "day": None,
    }


def draw() -> tuple[str, int, str, datetime]:
    """A new game's id, secret, nonce and start."""
    return (
        secrets.token_hex(16),
        secrets.randbelow(100) + 1,
        secrets.token_hex(16),
        datetime.now(UTC),
    )


def play(game: dict[str, Any], secret: int, nonce: str, guess: int) -> dict[str, Any]:
    """Change `game` by one guess, and return the Guess result."""
    if game["status"] != "in_progress":
        raise HTTPException(409)
    result = "too_high" if guess > secret else "too_low" if guess < secret else "correct"
    left, used, now = game["remaining"], game["attempts_used"] + 1, datetime.now(UTC)
    if guess >= secret:
        left["max"] = min(left["max"], max(guess - 1, secret))
    if guess <= secret:
        left["min"] = max(left["min"], min(guess + 1, secret))
    left["count"] = left["max"] - left["min"] + 1
    game["guesses"].append({"attempt": used, "guess": guess, "result": result})
    game.update(attempts_used=used, attempts_left=10 - used)
    game["elapsed_seconds"] = round((now - game["created_at"]).total_seconds(), 2)
    game["win_chance"] = min(left["count"], 2 ** (10 - used) - 1) / left["count"]
    if guess == secret or used == 10:
        game.update(status="lost", secret=secret, nonce=nonce, finished_at=now, win_chance=None)
    if guess == secret:
        game.update(status="won", score=used)
    return {
        "guess": guess,
        "result": result,
        "counted": True,
        "message": f"The guess {guess} is {result}. You have used {used} of 10 attempts.",
        "personal_best": False,
        "server_best": False,
        "game": game,
    }
