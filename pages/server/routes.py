"""Serves plotly.js from the installed package."""

from importlib.metadata import version

import streamlit as st
from starlette.requests import Request
from starlette.responses import FileResponse
from starlette.routing import Route

from cutline.views.markup import plotly_script

# The version in the name lets a browser keep it for good.
PLOTLY_ADDRESS = f"scripts/plotly-{version('plotly')}.js"


def _plotly(_: Request) -> FileResponse:
    # Marked as encoded, because compressing it takes longer than sending it over a local network.
    headers = {"Cache-Control": "public, max-age=31536000, immutable", "Content-Encoding": "identity"}
    return FileResponse(plotly_script(), media_type="text/javascript", headers=headers)


def routes() -> list[Route]:
    base = st.get_option("server.baseUrlPath").strip("/")
    return [Route(f"/{base}/{PLOTLY_ADDRESS}".replace("//", "/"), _plotly)]
