"""Addresses of servers and links to games, as people type and paste them."""

import re
from urllib.request import getproxies, proxy_bypass

from httpx import URL, InvalidURL

from highlow.errors import CommandError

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
