"""Talking to a server."""

import json
from collections.abc import Iterator
from typing import Any

import httpx

from highlow.errors import CommandError
from highlow.terminal.addresses import keeps_token_safe, proxy_for, show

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
