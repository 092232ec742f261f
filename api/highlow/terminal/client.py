"""Talking to a server: its address, the requests, redirects and proxies."""

import json
from collections.abc import Iterator
from typing import Any

import httpx

from highlow.errors import CommandError

Json = Any

_MAX_REDIRECTS = 5
_LOCAL_HOSTS = ("127.0.0.1", "localhost", "::1", "0.0.0.0")
# The server's own words for these errors are meant for a programmer.
_PLAIN_WORDS = {
    "game_not_found": "There is no such game here. For one on another server, give its link.",
    "not_found": "That address is not a Highlow server, or is an older one. Check its path.",
    "invalid_token": "The server no longer accepts your token. Run again with --name.",
    "rate_limited": "The server has had too many requests from you. Try again later.",
}


class ApiError(CommandError):
    """The server responded with an error. `fields` has the detail for each invalid field."""

    def __init__(self, problem: Json) -> None:
        super().__init__(_PLAIN_WORDS.get(problem["code"], problem["detail"]))
        self.code: str = problem["code"]
        self.fields: dict[str, str] = {
            error["field"]: error["detail"] for error in problem["errors"]
        }


class NetworkError(CommandError):
    """Nothing responded, or something other than Highlow did."""


class Client:
    def __init__(self, url: httpx.URL) -> None:
        self.url = url  # A redirect changes it.
        self.token: str | None = None
        self._http = _open(url)

    def get(self, path: str, **query: str | int) -> Json:
        return self.request("GET", f"{path}?{httpx.QueryParams(query)}" if query else path)

    def post(self, path: str, **fields: object) -> Json:
        return self.request("POST", path, fields)

    def paginate(self, path: str, **query: str) -> Iterator[Json]:
        """The items of a list, fetched a page at a time."""
        page = self.get(path, **query)
        yield from page["items"]
        while page["next_cursor"] is not None:
            page = self.get(path, **query, cursor=page["next_cursor"])
            yield from page["items"]

    def request(self, method: str, path: str, body: Json = None) -> Json:
        headers = {"Content-Type": "application/json"}
        if self.token:
            headers["Authorization"] = f"Bearer {self.token}"
        # httpx's own `json=` fails on the surrogates that stand for a flag's undecodable bytes.
        content = None if body is None else json.dumps(body)
        for _ in range(_MAX_REDIRECTS):
            try:
                response = self._http.request(method, path, content=content, headers=headers)
            except httpx.HTTPError as error:
                raise NetworkError(f"Cannot reach {format_url(self.url)}: {error}") from None
            if response.next_request is None:
                return self._parse(response)
            self._follow_redirect(format_url(response.next_request.url), path)
        raise NetworkError(f"{format_url(self.url)} redirects too many times.")

    def close(self) -> None:
        self._http.close()

    def _follow_redirect(self, location: str, path: str) -> None:
        """Change the base URL. httpx itself would turn a POST into a GET, and go to any host."""
        new = httpx.URL(location.removesuffix(path), userinfo=self.url.userinfo)
        if not location.endswith(path) or not is_safe_redirect(self.url, new):
            raise NetworkError(
                f"{format_url(self.url)} redirects to {format_url(new)}. "
                "If you trust that address, give it as --url."
            )
        self.close()
        self.url, self._http = new, _open(new)

    def _parse(self, response: httpx.Response) -> Json:
        status, media_type = response.status_code, response.headers.get("content-type")
        if "x-request-id" in response.headers:  # Highlow puts this on every response.
            if status == httpx.codes.NO_CONTENT:
                return None
            if response.is_success and media_type == "application/json":
                return response.json()
            if media_type == "application/problem+json":
                raise ApiError(response.json())
        raise NetworkError(
            f"{format_url(self.url)} is down or not a Highlow server: "
            f"its response was {status} {httpx.codes.get_reason_phrase(status)}."
        )


def parse_url(typed: str) -> httpx.URL:
    typed = typed.strip()
    try:
        url = httpx.URL(typed if "://" in typed else f"http://{typed}")
        if url.scheme not in ("http", "https") or not url.host:
            raise ValueError("write it like http://host:8000")
        if not 0 <= (url.port or 0) <= 65_535:  # The system would wrap it round to another port.
            raise ValueError("a port can be at most 65535")
    except (httpx.InvalidURL, ValueError) as error:
        raise CommandError(f"The server's address is not valid: {error}") from None
    return url.copy_with(query=None, fragment=None)


def format_url(url: httpx.URL) -> str:
    """The URL with no password, to print and to save tokens under."""
    return str(url.copy_with(userinfo=b"")).rstrip("/")


def aliases(url: httpx.URL) -> list[str]:
    """The formatted URLs that mean this server. A local one has several, such as localhost."""
    hosts = _LOCAL_HOSTS if url.host in _LOCAL_HOSTS else [url.host]
    return [format_url(url.copy_with(host=host)) for host in hosts]


def is_safe_redirect(old: httpx.URL, new: httpx.URL) -> bool:
    """Whether a token may follow: to the same host, on the same port or from HTTP to HTTPS."""
    same_port = (old.scheme, old.port) == (new.scheme, new.port)
    return old.host == new.host and (same_port or (old.scheme, new.scheme) == ("http", "https"))


def _open(url: httpx.URL) -> httpx.Client:
    # Plain HTTP has no certificate to verify, so it must not depend on SSL_CERT_FILE. A redirect
    # to HTTPS opens a new client.
    verify = url.scheme == "https"
    try:
        # Given a transport, httpx ignores the environment's proxies.
        direct = httpx.HTTPTransport(verify=verify) if url.host in _LOCAL_HOSTS else None
        return httpx.Client(base_url=url, transport=direct, verify=verify, timeout=15)
    except (ImportError, ValueError, httpx.InvalidURL):  # Their text may hold the proxy's password.
        # The advice names the lower-case variable, because that one overrides NO_PROXY.
        raise CommandError(
            "The environment's proxy settings cannot be used. For no proxy, set no_proxy='*'. "
            'For SOCKS, run: pip install "httpx[socks]"'
        ) from None
    except OSError as error:
        raise CommandError(f"Cannot read the certificates in SSL_CERT_FILE: {error}") from None
