"""Start-up, and the freeing of idle visitors' data."""

import asyncio
import sys
import threading
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import streamlit as st
from starlette.formparsers import MultiPartParser

from cutline.cli.serve import LAUNCH


def _warm_up(address: str) -> None:
    """While the browser loads its scripts, load what its first page will need."""
    if LAUNCH.open_browser:
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
    from pages.state.samples import FIRST, sample_project
    from pages.state.worker import WORKERS

    sample_project(FIRST)
    WORKERS.keep_one_ready()


async def _free_idle_visitors() -> None:
    while True:
        await asyncio.sleep(60)
        from pages.state.visitors import VISITORS

        await asyncio.to_thread(VISITORS.free_idle)


@asynccontextmanager
async def lifespan(_: object) -> AsyncIterator[None]:
    # Past this size, Starlette would pass an upload through a temporary file.
    MultiPartParser.spool_max_size = sys.maxsize
    host = st.get_option("server.address")
    host = "localhost" if host in (None, "0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    address = f"http://{host}:{st.get_option('server.port')}/{st.get_option('server.baseUrlPath').strip('/')}"
    print(f"Cutline is at {address} (Ctrl+C stops it)", flush=True)
    warming = asyncio.create_task(asyncio.to_thread(_warm_up, address))
    sweeper = asyncio.create_task(_free_idle_visitors())
    yield
    sweeper.cancel()
    await warming
