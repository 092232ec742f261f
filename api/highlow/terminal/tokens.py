"""tokens.json, which holds tokens by server and then by name."""

import json
import os
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import NamedTemporaryFile

from filelock import FileLock
from platformdirs import user_config_path

from highlow.errors import CommandError

# A name's earlier tokens are under "sam OLD 1" and so on. A normalized name has no capitals.
_OLD = " OLD "


def path() -> Path:
    return user_config_path("highlow", appauthor=False) / "tokens.json"


def normalize(name: str) -> str:
    return " ".join(name.casefold().split())


def extract(text: str) -> str | None:
    """The token in pasted text, which may come with quotes, `Bearer` or its whole line."""
    found: list[str] = re.findall(r"hl_[\w-]+", text, re.ASCII)
    return found[-1] if found else None


def load(servers: list[str] | None) -> list[tuple[str, str]]:
    """Each normalized name and its token, for these servers, or for all with `None`."""
    return [
        (normalize(key.partition(_OLD)[0]), token)
        for server, entries in _read().items()
        if servers is None or server.rstrip("/") in servers
        for key, text in entries.items()
        if (token := extract(text))
    ]


def save(server: str, name: str, token: str) -> None:
    """Save a token, and keep the name's earlier one.

    The server may have rejected the earlier token only because it is on the wrong database.
    """
    with _edit(server) as entries:
        _discard(entries, token)
        key, number = normalize(name), 1
        while f"{key}{_OLD}{number}" in entries:
            number += 1
        if key in entries:
            entries[f"{key}{_OLD}{number}"] = entries[key]
        entries[key] = token


def remove(server: str, token: str) -> None:
    with _edit(server) as entries:
        _discard(entries, token)


def require_writable(server: str) -> None:
    with _edit(server):
        pass


def _discard(entries: dict[str, str], token: str) -> None:
    for key in [key for key, saved in entries.items() if saved == token]:
        del entries[key]


def _read() -> dict[str, dict[str, str]]:
    try:
        # Given bytes, the parser itself allows for a byte order mark and for UTF-16.
        tokens = json.loads(path().read_bytes(), object_pairs_hook=_reject_duplicates)
        if isinstance(tokens, dict) and all(map(_holds_strings, tokens.values())):
            return tokens
        cause = 'it must look like {"server": {"name": "hl_..."}}'
    except FileNotFoundError:
        return {}
    except OSError as error:
        cause = str(error.strerror)
    except ValueError as error:
        if isinstance(error, json.JSONDecodeError) and not error.doc.strip():
            return {}
        cause = str(error)
    raise CommandError(f"Cannot read the tokens in {path()}: {cause}. Fix or move the file.")


def _reject_duplicates(pairs: list[tuple[str, object]]) -> dict[str, object]:
    """The parser would keep only the last, and the next save would erase the others' tokens."""
    for key, count in Counter(key for key, _ in pairs).items():
        if count > 1:
            raise ValueError(f'"{key}" is given more than once')
    return dict(pairs)


def _holds_strings(entries: object) -> bool:
    return isinstance(entries, dict) and all(isinstance(text, str) for text in entries.values())


@contextmanager
def _edit(server: str) -> Iterator[dict[str, str]]:
    """Yield a server's entries, and write the file when the block ends."""
    file = path().resolve()
    try:
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        # Without the lock, one of two sign-ups at the same time would lose its token.
        with FileLock(file.with_suffix(".lock")):
            tokens = _read()
            yield tokens.setdefault(server, {})
            # Only its owner can read a temporary file, and a rename never leaves half a file.
            with NamedTemporaryFile("w", dir=file.parent, delete=False) as draft:
                json.dump(tokens, draft, indent=2)
                draft.flush()
                os.fsync(draft.fileno())
            Path(draft.name).replace(file)
    except OSError as error:
        raise CommandError(f"Cannot save the token in {file}: {error.strerror}.") from None
