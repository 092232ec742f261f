"""Reading a request's path and method as its sender meant them."""

import re
from urllib.parse import quote

from starlette.routing import Match
from starlette.types import ASGIApp, Receive, Scope, Send


def has_route(scope: Scope) -> bool:
    """Whether one of the app's routes takes this path and method."""
    return any(route.matches(scope)[0] is Match.FULL for route in scope["app"].routes)


class TidyRequest:
    """Drops extra slashes, restores the prefix that a proxy stripped, and runs HEAD as GET."""

    def __init__(self, app: ASGIApp, root_path: str) -> None:
        self._app = app
        self._root_path = root_path

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        # This does what `uvicorn --root-path` does, however the app is started.
        root_path = scope.get("root_path") or self._root_path
        path = scope["path"].removeprefix(scope.get("root_path", ""))
        # The scope is copied, because the server must still see HEAD to leave the body out.
        tidy = {
            **scope,
            "root_path": root_path,
            "path": root_path + path,
            "raw_path": scope.get("raw_path") or quote(scope["path"]).encode(),  # It is optional.
        }
        tidy_path = re.sub("//+", "/", path).removesuffix("/") or "/"
        # A route that a user added may end in a slash, or handle HEAD itself.
        if (tidy_path != path or scope["method"] == "HEAD") and not has_route(tidy):
            tidy["path"] = root_path + tidy_path
            tidy["method"] = "GET" if scope["method"] == "HEAD" else scope["method"]
        try:
            return await self._app(tidy, receive, send)
        finally:
            scope["route"] = tidy.get("route")  # The metrics are labelled by route.
