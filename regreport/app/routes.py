"""What the page can ask of the server."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from threading import Lock
from typing import Any
from urllib.parse import quote

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import (
    FileResponse,
    HTMLResponse,
    JSONResponse,
    PlainTextResponse,
    Response,
)
from starlette.routing import Route

from ..core.errors import InputError, quoted
from ..core.options import reading_options
from ..report.text.wording import BUILT_IN
from .form import is_field
from .guard import Guard
from .page import ALL_PARTS, FOLDER, LIGHT_PARTS, STATUS_PARTS, View, render, update
from .samples import SAMPLES
from .workspace import Workspace

MOST_BYTES_OF_FIELDS = 10**6
FORMATS = ("pdf", "docx", "xlsx", "html", "json")
FILES = {
    "app.js": FOLDER,
    "sans-regular.otf": BUILT_IN / "fonts",
    "sans-semibold.otf": BUILT_IN / "fonts",
}
# A report has the user's own text, and may run nothing.
REPORT_POLICY = (
    "default-src 'none'; img-src data:; font-src data:; style-src 'unsafe-inline'; "
    "frame-ancestors 'self'; sandbox"
)


def application(workspace: Workspace, token: str, port: int) -> Starlette:
    ends = _Endpoints(workspace, token)
    routes = [
        Route("/", ends.page),
        Route("/static/{name}", ends.static),
        Route("/state", ends.state),
        Route("/report", ends.report),
        Route("/download/{what}", ends.download),
        Route("/fields", ends.fields, methods=["POST"]),
        Route("/upload/{role}", ends.upload, methods=["POST"]),
        Route("/do/{action:path}", ends.act, methods=["POST"]),
    ]
    return Starlette(
        routes=routes,
        middleware=[Middleware(Guard, token, port)],
        exception_handlers={InputError: lambda _, error: PlainTextResponse(str(error), 400)},
    )


class _Endpoints:
    def __init__(self, workspace: Workspace, token: str) -> None:
        self.work, self.token, self.lock = workspace, token, Lock()

    def _after(
        self, request: Request, change: Callable[[], Any], parts: Sequence[str] = ALL_PARTS
    ) -> Response:
        with self.lock:
            parts = ALL_PARTS if self._is_behind(request) else parts
            change()
            return JSONResponse(update(View(self.work, self.token), parts))

    def _is_behind(self, request: Request) -> bool:
        """Whether another tab has changed the choices since this one last heard."""
        return request.query_params.get("revision") not in (None, str(self.work.revision))

    def page(self, _: Request) -> Response:
        with self.lock:
            self.work.refresh()
            return HTMLResponse(render("page.html.j2", View(self.work, self.token)))

    def static(self, request: Request) -> Response:
        if (name := request.path_params["name"]) == "app.css":
            return Response(render("app.css", View(self.work, self.token)), media_type="text/css")
        if name not in FILES:
            raise HTTPException(404)
        kind = "text/javascript" if name.endswith(".js") else "font/otf"
        return FileResponse(FILES[name] / name, media_type=kind)

    def state(self, request: Request) -> Response:
        return self._after(
            request, lambda: None, ALL_PARTS if "all" in request.query_params else STATUS_PARTS
        )

    def report(self, _: Request) -> Response:
        if not ((job := self.work.answer) and job.product):
            return HTMLResponse("", headers={"Content-Security-Policy": REPORT_POLICY})
        return HTMLResponse(job.product.content, headers={"Content-Security-Policy": REPORT_POLICY})

    def download(self, request: Request) -> Response:
        with self.lock:
            work, what = self.work, request.path_params["what"]
            stem = Path(work.choices.given.get("data", "")).stem
            files = {str(job.number): job.product for job in work.made}
            if what == "report" and (made := files.get(request.query_params.get("number", ""))):
                return _attachment(made.content, f"{stem} report.{made.suffix}")
            if what == "project" and work.request:
                return _attachment(work.project().encode(), f"{stem}.toml")
            if what == "cases" and (path := work.typed_cases()):
                return _attachment(path.read_bytes(), path.name)
        raise HTTPException(404)

    async def fields(self, request: Request) -> Response:
        if int(request.headers.get("content-length", MOST_BYTES_OF_FIELDS)) >= MOST_BYTES_OF_FIELDS:
            raise InputError("That is more text than the page takes.")
        fields, flags = _checked(await request.body()), request.query_params
        is_step, is_reread = "step" in flags, {*fields} & {*reading_options()}
        parts = ALL_PARTS if is_step or is_reread or "redraw" in flags else LIGHT_PARTS
        return await run_in_threadpool(
            self._after, request, lambda: self.work.change(fields, is_step), parts
        )

    async def upload(self, request: Request) -> Response:
        if (role := request.path_params["role"]) not in ("data", "predict", "logo"):
            raise HTTPException(404)
        name, length = (
            request.query_params.get("name", ""),
            int(request.headers.get("content-length", 0)),
        )
        path = await self.work.uploads.receive(name, length, request.stream())
        return await run_in_threadpool(self._after, request, lambda: self.work.open(path, role))

    def act(self, request: Request) -> Response:
        work, (action, _, what) = self.work, request.path_params["action"].partition("/")
        if action == "make" and what in FORMATS:
            if self._is_behind(request):
                raise InputError(
                    "The choices were changed in another tab. Look at the answer, and ask again."
                )
            return self._after(request, lambda: work.make(what), STATUS_PARTS)
        if action == "sample" and what in SAMPLES:
            return self._after(request, lambda: work.open_sample(what))
        if action == "remove" and what in ("predict", "logo"):
            return self._after(request, lambda: work.remove(what))
        if action not in (
            plain := {"back": work.go_back, "cancel": work.cancel, "rerun": work.rerun}
        ):
            raise HTTPException(404)
        return self._after(request, plain[action])


def _checked(body: bytes) -> dict[str, list[str]]:
    try:
        fields = json.loads(body)
        is_sound = all(
            isinstance(texts, list) and "".join([name, *texts]).encode()
            for name, texts in fields.items()
        )
    except (ValueError, TypeError, AttributeError):
        is_sound = False
    if not is_sound:
        raise InputError("Fields are sent as JSON, with a list of texts for each.")
    if unknown := [name for name in fields if not is_field(name)]:
        raise InputError(f"The page cannot set {quoted(unknown[0])}.")
    return fields


def _attachment(content: bytes, name: str) -> Response:
    headers = {"Content-Disposition": f"attachment; filename*=utf-8''{quote(name)}"}
    return Response(content, media_type="application/octet-stream", headers=headers)
