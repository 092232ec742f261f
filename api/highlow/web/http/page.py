"""Serving the play page. Its links are relative, so it works under any prefix."""

import mimetypes
from pathlib import Path

from fastapi import FastAPI
from fastapi.responses import HTMLResponse
from fastapi.staticfiles import StaticFiles

_FILES = Path(__file__).parents[2] / "page"
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)


def add_page(app: FastAPI) -> None:
    # Windows may call a script plain text, and a browser then refuses to run it.
    mimetypes.add_type("text/javascript", ".js")
    page = (_FILES / "index.html").read_bytes()

    @app.get("/", include_in_schema=False)
    async def play_page() -> HTMLResponse:
        return HTMLResponse(page, headers={"Content-Security-Policy": _POLICY})

    app.mount("/static", StaticFiles(directory=_FILES))
