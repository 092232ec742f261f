"""Remembering who one is, on each server."""

import json
from pathlib import Path
from tempfile import NamedTemporaryFile

from platformdirs import user_config_path
from pydantic import TypeAdapter, ValidationError

from highlow.cli.play.client import Client, Json, Refused
from highlow.errors import CommandError

Tokens = dict[str, dict[str, str]]  # By server, then by name.


def sign_in(client: Client, server: str, name: str) -> Json:
    """Give the client this player's token, signing up if there is none that works."""
    file = user_config_path("highlow", appauthor=False) / "tokens.json"
    tokens = _load(file)
    known, key = tokens.setdefault(server, {}), " ".join(name.casefold().split())
    client.token = known.get(key)
    if client.token:
        try:
            return client.get("/players/me")
        except Refused as refusal:
            if refusal.code != "invalid_token":
                raise
    _save(file, tokens)  # Fail now, not when the name is taken and its token has nowhere to go.
    player = client.post("/players", name=name)
    client.token = known[key] = player["token"]
    _save(file, tokens)
    return player


def _load(file: Path) -> Tokens:
    try:
        return TypeAdapter(Tokens).validate_json(file.read_text("utf-8-sig"))
    except FileNotFoundError:
        return {}
    except (OSError, UnicodeDecodeError, ValidationError):
        raise CommandError(f"Cannot read the tokens in {file}. Mend or delete it.") from None


def _save(file: Path, tokens: Tokens) -> None:
    try:
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        # A temporary file is its owner's alone, and a rename never leaves half a file.
        with NamedTemporaryFile("w", dir=file.parent, delete=False) as draft:
            json.dump(tokens, draft, indent=2)
        Path(draft.name).replace(file)
    except OSError as error:
        raise CommandError(f"Cannot keep the token in {file}: {error.strerror}.") from None
