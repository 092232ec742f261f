"""Serving the play page and Swagger.

Both are plain routes, which accept any query, because a shared link often picks one up.
"""

import mimetypes
from pathlib import Path
from urllib.parse import quote

from fastapi import FastAPI, Request, Response
from fastapi.openapi.docs import get_swagger_ui_html
from fastapi.responses import HTMLResponse, RedirectResponse
from fastapi.staticfiles import StaticFiles

from highlow.web import spare_token

_PLAY_PAGE = Path(__file__).parents[1] / "page"
_PLAY_HTML = (_PLAY_PAGE / "index.html").read_bytes()
_SWAGGER_SCRIPT = (Path(__file__).parent / "docs/swagger.js").read_bytes()
# In a frame, another site could trick a player into pressing the account's buttons (clickjacking).
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)


def add_pages(app: FastAPI) -> None:
    # Windows may map .js to text/plain, and browsers do not run such a script.
    mimetypes.add_type("text/javascript", ".js")
    app.add_route("/", _play_page)
    app.add_route("/docs", _swagger)
    app.include_router(spare_token.router)
    app.mount("/static", StaticFiles(directory=_PLAY_PAGE))


async def _play_page(request: Request) -> Response:
    # The page's links are relative, so its address must end with a slash.
    if folder := request.scope["raw_path"].partition(b"?")[0].rpartition(b"/")[2]:
        return RedirectResponse(f"./{folder.decode('latin-1')}/")
    return HTMLResponse(_PLAY_HTML, headers={"Content-Security-Policy": _POLICY})


async def _swagger(request: Request) -> HTMLResponse:
    root = quote(request.scope["root_path"])
    page = get_swagger_ui_html(
        openapi_url=f"{root}/openapi.json",
        title="Highlow - Swagger UI",
        swagger_js_url=f"{root}/static-offline-docs/swagger-ui-bundle.js",
        swagger_css_url=f"{root}/static-offline-docs/swagger-ui.css",
        swagger_favicon_url=f"{root}/static/icon.svg",
        swagger_ui_parameters={"tryItOutEnabled": True},
    )
    script = b"<script>%s</script></body>" % _SWAGGER_SCRIPT
    return HTMLResponse(bytes(page.body).replace(b"</body>", script))
