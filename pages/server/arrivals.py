"""Keeps uploads under the memory cap while they are still arriving."""

import re

from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from pages.server.guards import COOKIE

# Smaller ones, such as a logo, fit in what is allowed for the server's own use.
_SMALL_BYTES = 20 * 1024**2
# Starlette collects the parts, and Streamlit then copies them.
_COPIES = 2
_FILE_NAME = re.compile(rb'filename="([^"\r\n]{1,200})')


class Arrivals:
    def __init__(self, app: ASGIApp) -> None:
        self.app, self._promised_bytes = app, 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive) if scope.get("method") == "PUT" else None
        size = int(request.headers.get("content-length", 0)) if request else 0
        if request is None or size <= _SMALL_BYTES:
            return await self.app(scope, receive, send)
        from pages.state.visitors import VISITORS

        if self._promised_bytes + _COPIES * size > VISITORS.room():
            name = await _discard(request)
            if space := VISITORS.known(request.cookies.get(COOKIE)):
                space.turned_away.append(name)
            # After an error the browser would show only its number. After a success it runs the page, which says why.
            return await Response(status_code=204)(scope, receive, send)
        self._promised_bytes += _COPIES * size
        try:
            await self.app(scope, receive, send)
        finally:
            self._promised_bytes -= _COPIES * size


async def _discard(request: Request) -> str:
    """Reads the upload without keeping it, and gives its file name."""
    head = b""
    async for chunk in request.stream():
        head += chunk[: 1024 - len(head)]
    return found[1].decode(errors="replace") if (found := _FILE_NAME.search(head)) else "The file"
