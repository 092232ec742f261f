"""tokens.json: tokens by server, then by name."""

import json
import os
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import cast

from filelock import FileLock
from platformdirs import user_config_path

from highlow.errors import CommandError

Tokens = dict[str, dict[str, str]]

_OLD = " OLD "  # Marks a name's earlier tokens. No name's key has a capital.


def file() -> Path:
    return user_config_path("highlow", appauthor=False) / "tokens.json"


def key(name: str) -> str:
    return " ".join(name.casefold().split())


def pick_out(text: str) -> str | None:
    """The token in pasted text, which may come with quotes, `Bearer` or its whole line."""
    found: list[str] = re.findall(r"hl_[\w-]+", text, re.ASCII)
    return found[-1] if found else None


def kept(servers: list[str] | None) -> list[tuple[str, str]]:
    """Each token for these servers, or for all with `None`, after its name's key."""
    return [
        (key(label.partition(_OLD)[0]), token)
        for server, known in _load().items()
        if servers is None or server.rstrip("/") in servers
        for label, text in known.items()
        if (token := pick_out(text))
    ]


def keep(server: str, name: str, token: str) -> None:
    """File a token. The name's earlier one stays: the server may be on the wrong database today."""
    with _editing(server) as known:
        _drop(known, token)
        label, number = key(name), 1
        while f"{label}{_OLD}{number}" in known:
            number += 1
        if label in known:
            known[f"{label}{_OLD}{number}"] = known[label]
        known[label] = token


def forget(server: str, token: str) -> None:
    with _editing(server) as known:
        _drop(known, token)


def require_writable(server: str) -> None:
    with _editing(server):
        pass


def _drop(known: dict[str, str], token: str) -> None:
    for label in [label for label, each in known.items() if each == token]:
        del known[label]


def _load() -> Tokens:
    try:
        # Given bytes, the parser itself allows for a byte order mark and for UTF-16.
        tokens = json.loads(file().read_bytes(), object_pairs_hook=_refuse_duplicates)
    except FileNotFoundError:
        return {}
    except OSError as error:
        cause = error.strerror
    except ValueError as error:
        if isinstance(error, json.JSONDecodeError) and not error.doc.strip():
            return {}
        cause = str(error)
    else:
        if _is_dict_of(dict, tokens) and all(_is_dict_of(str, each) for each in tokens.values()):
            return cast(Tokens, tokens)
        cause = 'it must look like {"server": {"name": "hl_..."}}'
    raise CommandError(f"Cannot read the tokens in {file()}: {cause}. Fix or move the file.")


def _refuse_duplicates(pairs: list[tuple[str, object]]) -> dict[str, object]:
    """The parser would keep only the last, and the next save would erase the others' tokens."""
    for key, count in Counter(key for key, _ in pairs).items():
        if count > 1:
            raise ValueError(f'"{key}" is given more than once')
    return dict(pairs)


def _is_dict_of(kind: type, value: object) -> bool:
    return isinstance(value, dict) and all(isinstance(each, kind) for each in value.values())


@contextmanager
def _editing(server: str) -> Iterator[dict[str, str]]:
    """Gives a server's tokens, and saves what is made of them."""
    path = file().resolve()
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(path.with_suffix(".lock")):  # Or one of two sign-ups at once loses its token.
            tokens = _load()
            yield tokens.setdefault(server, {})
            # A temporary file is its owner's alone, and a rename never leaves half a file.
            with NamedTemporaryFile("w", dir=path.parent, delete=False) as draft:
                json.dump(tokens, draft, indent=2)
                draft.flush()
                os.fsync(draft.fileno())
            Path(draft.name).replace(path)
    except OSError as error:
        raise CommandError(f"Cannot keep the token in {path}: {error.strerror}.") from None
