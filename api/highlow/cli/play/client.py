"""Talking to a server."""

from typing import Any

import httpx

from highlow.errors import CommandError

Json = Any


class Refused(CommandError):
    """The server said no, and why."""

    def __init__(self, problem: Json) -> None:
        super().__init__(problem["detail"])
        self.code: str = problem["code"]


class Client:
    def __init__(self, url: str) -> None:
        self.token: str | None = None
        try:
            address = httpx.URL(url.strip() if "://" in url else f"http://{url.strip()}")
            # A proxy from the environment could not reach this machine's own server.
            remote = address.host not in ("127.0.0.1", "::1", "localhost")
            self._http = httpx.Client(base_url=address, timeout=15, trust_env=remote)
        except (httpx.InvalidURL, ValueError) as error:
            raise CommandError(f"--url is not valid: {error}") from None
        self.url = str(address.copy_with(userinfo=b"")).rstrip("/")

    def get(self, path: str) -> Json:
        return self._send("GET", path, None)

    def post(self, path: str, **fields: object) -> Json:
        return self._send("POST", path, fields)

    def close(self) -> None:
        self._http.close()

    def _send(self, method: str, path: str, body: Json) -> Json:
        headers = {"Authorization": f"Bearer {self.token}"} if self.token else {}
        try:
            response = self._http.request(method, path, json=body, headers=headers)
        except httpx.HTTPError as error:
            raise CommandError(f"Cannot reach {self.url}: {error}") from None
        media_type = response.headers.get("content-type")
        if "x-request-id" in response.headers:
            if response.is_success and media_type == "application/json":
                return response.json()
            if media_type == "application/problem+json" and response.json()["code"] != "not_found":
                raise Refused(response.json())
        status = response.status_code
        raise CommandError(f"{self.url} is down or not a Highlow server: it answered {status}.")
