"""Who may talk to the server, what its pages may load, and which browser is which."""

import os
import re
import secrets
from contextlib import suppress
from urllib.parse import urlsplit

import streamlit as st
from starlette.datastructures import MutableHeaders
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import ClientDisconnect, HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from cutline.cli.serve import LAUNCH

COOKIE = "cutline_visitor"
_COOKIE_SECONDS = 365 * 86400
_POLICY = (
    "default-src 'self' data: blob:; script-src 'self' 'unsafe-inline' 'unsafe-eval' blob:; "
    "style-src 'self' 'unsafe-inline'; frame-ancestors 'self'"
)


def is_token(text: object) -> bool:
    return isinstance(text, str) and re.fullmatch(r"[\w-]{43}", text) is not None


def allowed_hosts() -> list[str]:
    """This machine's own names, and those that were asked for. Others could be a page that rebinds its DNS."""
    named = [
        *LAUNCH.hosts,
        *os.environ.get("CUTLINE_HOSTS", "").replace(",", " ").split(),
        *st.get_option("server.allowedHosts"),
    ]
    return ["localhost", "127.0.0.1", "[::1]", *filter(None, [st.get_option("server.address"), *named])]


def middleware() -> list[Middleware]:
    return [Middleware(TrustedHostMiddleware, allowed_hosts=allowed_hosts(), www_redirect=False), Middleware(Visits)]


class Visits:
    """Gives each browser a secret of its own, and turns away other sites' sockets."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self.app(scope, receive, send)
        request = HTTPConnection(scope)
        origin = request.headers.get("origin")
        # Streamlit would refuse it too, but only after looking up the machine's public address.
        if scope["type"] == "websocket" and origin and urlsplit(origin).netloc != request.headers.get("host"):
            return await WebSocketClose(1008)(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers["Content-Security-Policy"] = _POLICY
                if "text/html" in headers.get("content-type", ""):
                    secure = "; Secure" if scope["scheme"] == "https" else ""
                    token = known if is_token(known := request.cookies.get(COOKIE)) else secrets.token_urlsafe(32)
                    # It outlasts the browser's closing, or the uploads would be left with no owner.
                    cookie = f"{COOKIE}={token}; Path=/; HttpOnly; SameSite=Lax; Max-Age={_COOKIE_SECONDS}{secure}"
                    headers.append("Set-Cookie", cookie)
                    # A shared cache must never hand one browser's secret to another.
                    headers["Cache-Control"] = "no-store"
            await send(message)

        # A tab that closes in mid-upload is no fault of the server's.
        with suppress(ClientDisconnect):
            await self.app(scope, receive, send_with_headers)
