"""Lets through only the requests of the page itself."""

import secrets

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; font-src 'self'; img-src data:; "
        "connect-src 'self'; frame-src 'self'; form-action 'none'; base-uri 'none'; "
        "frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    """The token is in every address. A cookie would also go to other servers on this machine."""

    def __init__(self, app: ASGIApp, token: str, port: int) -> None:
        self.app, self.token = app, token
        self.hosts = {f"{name}:{port}".removesuffix(":80") for name in ("127.0.0.1", "localhost")}

    def _objection(self, request: Request) -> str:
        host = request.headers.get("host", "")
        if host not in self.hosts:
            return "This page answers only at the address that regreport app printed."
        is_own = request.headers.get("origin", f"http://{host}") == f"http://{host}"
        if not is_own or request.headers.get("sec-fetch-site", "none") not in (
            "none",
            "same-origin",
        ):
            return "Another site cannot use this page. Paste its address into the address bar."
        if not secrets.compare_digest(
            request.query_params.get("token", "").encode(), self.token.encode()
        ):
            return "Use the whole address that regreport app printed, with its token."
        return ""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        objection = self._objection(Request(scope))
        app = PlainTextResponse(objection, 403) if objection else self.app
        await app(scope, receive, send_guarded)
