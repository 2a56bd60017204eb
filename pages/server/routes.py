"""Serves plotly.js from the installed package, and each visitor's downloads."""

import mimetypes
from importlib.metadata import version
from urllib.parse import quote

import streamlit as st
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Route

from cutline.views.markup import plotly_script
from pages.server.guards import COOKIE

# The version in the name lets a browser keep it for good.
PLOTLY_ADDRESS = f"scripts/plotly-{version('plotly')}.js"
DOWNLOADS = "downloads"
# Marked as encoded, because compressing a large file takes longer than sending it over a local network.
_UNCOMPRESSED = {"Content-Encoding": "identity"}


def _plotly(_: Request) -> Response:
    headers = {"Cache-Control": "public, max-age=31536000, immutable", **_UNCOMPRESSED}
    return FileResponse(plotly_script(), media_type="text/javascript", headers=headers)


def _download(request: Request) -> Response:
    """Only for the browser that asked for it."""
    from pages.state.visitors import VISITORS

    space = VISITORS.known(request.cookies.get(COOKIE))
    offers = [tab.download for tab in list(space.tabs.values())] if space else []
    found = next((one for one in offers if one and one.token == request.path_params["token"]), None)
    if found is None:
        return Response("There is no such download.", 404)
    found.is_served = True
    headers = {
        "Content-Disposition": f"attachment; filename*=UTF-8''{quote(found.name)}",
        "Cache-Control": "no-store",
        **_UNCOMPRESSED,
        "X-Content-Type-Options": "nosniff",
    }
    return Response(
        found.data, media_type=mimetypes.guess_type(found.name)[0] or "application/octet-stream", headers=headers
    )


def routes() -> list[Route]:
    base = st.get_option("server.baseUrlPath").strip("/")
    paths = {PLOTLY_ADDRESS: _plotly, f"{DOWNLOADS}/{{token}}": _download}
    return [Route(f"/{base}/{path}".replace("//", "/"), answer) for path, answer in paths.items()]
