"""What the server adds to Streamlit's answers: plotly.js, the visitor's cookie, a refused name."""

import secrets
from fnmatch import fnmatch
from importlib.resources import files

import streamlit as st
from starlette.datastructures import MutableHeaders
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from logreg_core.hosting import LOCAL_NAMES

VISITOR_COOKIE = "logreg_visitor"
# With these two, Chromium compiles plotly.js on another thread while Streamlit is starting.
_PRELOAD = "<plotly.min.js>; rel=preload; as=script"
_COMPILE_HINT = b"//# allFunctionsCalledOnLoad\n"


def _plotly(request: Request) -> Response:
    script = (files("plotly") / "package_data" / "plotly.min.js").read_bytes()
    headers = {"Cache-Control": "max-age=86400"}
    if request.url.hostname in LOCAL_NAMES:
        headers["Content-Encoding"] = "identity"  # compressing it takes longer than sending it
    return Response(_COMPILE_HINT + script, headers=headers, media_type="text/javascript")


def _greeting_visitors(app: ASGIApp) -> ASGIApp:
    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope) if scope["type"] == "http" else None
        if request is None or "text/html" not in request.headers.get("accept", ""):
            await app(scope, receive, send)
        elif not _is_allowed(name := request.url.hostname or ""):
            await PlainTextResponse(_refusal(name), 403)(scope, receive, send)
        else:
            await app(scope, receive, _with_greeting(send, request))

    return serve


def _is_allowed(name: str) -> bool:
    """Streamlit refuses only the page's connection, which would leave the page blank."""
    allowed = st.get_option("server.allowedHosts") or ["*"]
    return any(fnmatch(name.rstrip("."), pattern.lower().rstrip(".")) for pattern in allowed)


def _refusal(name: str) -> str:
    return (
        f"Logistic Regression Explorer does not answer to the name “{name}”.\n\n"
        f"If this is your server and your name for it, start it with:\n\n"
        f"    logreg host {name}\n\n"
        f"A proxy in front of it has to pass on the Host header.\n"
    )


def _with_greeting(send: Send, request: Request) -> Send:
    async def send_with_greeting(message: Message) -> None:
        if message["type"] == "http.response.start":
            headers = MutableHeaders(scope=message)
            headers.append("Link", _PRELOAD)
            if VISITOR_COOKIE not in request.cookies:
                headers.append("Set-Cookie", _new_cookie(request))
                # No cache on the way may hand one visitor's secret to the next.
                headers["Cache-Control"] = "private, no-cache"
        await send(message)

    return send_with_greeting


def _new_cookie(request: Request) -> str:
    """A secret that ties kept work to one browser. It ends when the browser is closed."""
    is_secure = "https" in (request.url.scheme, request.headers.get("x-forwarded-proto"))
    path = "/" + st.get_option("server.baseUrlPath").strip("/")
    cookie = f"{VISITOR_COOKIE}={secrets.token_urlsafe()}; Path={path}; HttpOnly; SameSite=Lax"
    return cookie + "; Secure" * is_secure


MIDDLEWARE = [Middleware(_greeting_visitors)]
# Pages ask for it by a relative URL, so it has to answer under any base path.
ROUTES = [Route("/{base:path}plotly.min.js", _plotly)]
