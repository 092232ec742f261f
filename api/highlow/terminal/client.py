"""Talking to a server: its address, the requests, redirects and proxies."""

import json
import re
from collections.abc import Iterator
from typing import Any
from urllib.request import getproxies, proxy_bypass

import httpx
from httpx import URL, InvalidURL

from highlow.errors import CommandError

Json = Any

_MOST_REDIRECTS = 5
# The server words these for a programmer.
_PLAIN_WORDS = {
    "game_not_found": "There is no such game here. For one on another server, give its link.",
    "invalid_token": "The server does not take your token any more. Run again with --name.",
    "rate_limited": "The server has had too many requests from you. Try again later.",
}


class Refused(CommandError):
    """The server said no, and why."""

    def __init__(self, problem: Json) -> None:
        super().__init__(_PLAIN_WORDS.get(problem["code"], problem["detail"]))
        self.code: str = problem["code"]
        self.faults: dict[str, str] = {each["field"]: each["detail"] for each in problem["errors"]}


class NoAnswer(CommandError):
    """Nothing answered, or something other than Highlow did."""


class Client:
    def __init__(self, address: httpx.URL) -> None:
        self.address = address  # A redirect changes it.
        self.token: str | None = None
        self._http = _open(address)

    def get(self, path: str, **query: str | int) -> Json:
        return self.send("GET", f"{path}?{httpx.QueryParams(query)}" if query else path)

    def post(self, path: str, **fields: object) -> Json:
        return self.send("POST", path, fields)

    def walk(self, path: str, **query: str) -> Iterator[Json]:
        """The items of a list, fetched a page at a time."""
        page = self.get(path, **query)
        yield from page["items"]
        while page["next_cursor"] is not None:
            page = self.get(path, **query, cursor=page["next_cursor"])
            yield from page["items"]

    def send(self, method: str, path: str, body: Json = None) -> Json:
        headers = {"Content-Type": "application/json"}
        if self.token:
            headers["Authorization"] = f"Bearer {self.token}"
        content = None if body is None else json.dumps(body)
        for _ in range(_MOST_REDIRECTS):
            try:
                response = self._http.request(method, path, content=content, headers=headers)
            except httpx.HTTPError as error:
                raise NoAnswer(f"Cannot reach {show(self.address)}: {error}") from None
            if response.next_request is None:
                return self._read(response)
            self._follow(response.next_request.url, path)
        raise NoAnswer(f"{show(self.address)} redirects without end.")

    def close(self) -> None:
        self._http.close()

    def _follow(self, target: httpx.URL, path: str) -> None:
        """Move the whole client. httpx would turn a POST into a GET, and go to any host."""
        here, there = show(self.address), show(target)
        moved = httpx.URL(there.removesuffix(path), userinfo=self.address.userinfo)
        if not there.endswith(path) or not keeps_token_safe(self.address, moved):
            raise NoAnswer(
                f"{here} redirects to {show(moved)}. If you trust that address, give it as --url."
            )
        self.close()
        self.address, self._http = moved, _open(moved)

    def _read(self, response: httpx.Response) -> Json:
        status, media_type = response.status_code, response.headers.get("content-type")
        if "x-request-id" in response.headers:
            if status == httpx.codes.NO_CONTENT:
                return None
            if response.is_success and media_type == "application/json":
                return response.json()
            if media_type == "application/problem+json":
                raise Refused(response.json())
        raise NoAnswer(
            f"{show(self.address)} is down or not a Highlow server: "
            f"it answered {status} {httpx.codes.get_reason_phrase(status)}."
        )


def _open(address: httpx.URL) -> httpx.Client:
    advice = f"To go without it, set NO_PROXY={address.host}."
    try:
        # Here `trust_env` is only about SSL_CERT_FILE, which plain HTTP has no use for.
        transport = httpx.HTTPTransport(
            proxy=proxy_for(address), trust_env=address.scheme == "https"
        )
    except ImportError:
        raise CommandError(f'A SOCKS proxy needs: pip install "httpx[socks]". {advice}') from None
    except (ValueError, httpx.InvalidURL):  # Its text may hold the proxy's password.
        raise CommandError(f"The proxy in the environment cannot be used. {advice}") from None
    except OSError as error:
        raise CommandError(f"Cannot read the certificates in SSL_CERT_FILE: {error}") from None
    return httpx.Client(base_url=address, transport=transport, timeout=15)


_THIS_MACHINE = ("127.0.0.1", "localhost", "::1", "0.0.0.0")
# A link is often pasted with the brackets, quotes or full stop of the sentence around it.
_GAME = re.compile(r"""[\s"'(<]*(?:(\S+)#game=|#game=)?([0-9a-f]{32})\W*""", re.IGNORECASE)


def parse_address(typed: str) -> URL:
    typed = typed.strip()
    try:
        address = URL(typed if "://" in typed else f"http://{typed}")
        if address.scheme not in ("http", "https") or not address.host:
            raise ValueError("write it like http://host:8000")
        if not 0 <= (address.port or 0) <= 65_535:  # The system would wrap it round to another.
            raise ValueError("a port goes up to 65535")
    except (InvalidURL, ValueError) as error:
        raise CommandError(f"The server's address is not valid: {error}") from None
    return address.copy_with(query=None, fragment=None)


def parse_game(typed: str) -> tuple[str | None, str]:
    """The server that a link names, or `None` for a bare id, and the game's id."""
    if not (match := _GAME.fullmatch(typed)):
        raise CommandError(
            "--game takes a game's id, which has 32 digits and letters, or a link that ends in one."
        )
    return match[1], match[2].lower()


def show(address: URL) -> str:
    """The address with no password, to print and to file tokens under."""
    return str(address.copy_with(userinfo=b"")).rstrip("/")


def spellings(address: URL) -> list[str]:
    """This address, and the same under each other name of this machine."""
    hosts = _THIS_MACHINE if address.host in _THIS_MACHINE else ()
    return [show(address), *(show(address.copy_with(host=host)) for host in hosts)]


def keeps_token_safe(old: URL, new: URL) -> bool:
    """Whether a redirect stays on its host, and either keeps its port or moves up to HTTPS."""
    same_port = (old.scheme, old.port) == (new.scheme, new.port)
    return old.host == new.host and (same_port or (old.scheme, new.scheme) == ("http", "https"))


def proxy_for(address: URL) -> str | None:
    """The environment's proxy for this address. httpx would fail on one meant for others."""
    if address.host in _THIS_MACHINE or proxy_bypass(address.netloc.decode()):
        return None
    proxies = getproxies()
    proxy = proxies.get(address.scheme) or proxies.get("all")
    return f"http://{proxy}" if proxy and "://" not in proxy else proxy
