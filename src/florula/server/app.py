"""The application, and running it."""

import contextlib
import secrets
import signal
import socket
from pathlib import Path

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, HTMLResponse
from fastapi.staticfiles import StaticFiles
from jinja2 import Template
from starlette.exceptions import HTTPException
from starlette.formparsers import MultiPartParser
from starlette.types import ASGIApp
from threadpoolctl import threadpool_limits

from florula.errors import FlorulaError
from florula.server import limits
from florula.server.guard import Guard, is_loopback
from florula.server.native import native_routes
from florula.server.plantnet import plantnet_routes
from florula.server.service import Service
from florula.version import __version__

_HERE = Path(__file__).parent
MultiPartParser.spool_max_size = limits.MAX_BYTES  # so that no upload touches the disk


async def _explain(_: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return limits.refusal(error.status_code, error.detail)
    if isinstance(error, RequestValidationError):
        fault = error.errors()[0]
        name = next((part for part in reversed(fault["loc"]) if isinstance(part, str)), "request")
        return limits.refusal(
            400, f"'{name}': {'send it as a file' if 'UploadFile' in fault['msg'] else fault['msg']}."
        )
    return limits.refusal(400, str(error))


def create_app(service: Service, key: str | None, check_host: bool) -> ASGIApp:
    # FastAPI's own documentation pages load scripts from other hosts.
    app = FastAPI(title="Florula", version=__version__, docs_url=None, redoc_url=None)
    for kind in (HTTPException, RequestValidationError, FlorulaError):
        app.add_exception_handler(kind, _explain)
    app.include_router(native_routes(service))
    app.include_router(plantnet_routes(service))
    app.mount("/page", StaticFiles(directory=_HERE / "page"))

    @app.get("/", include_in_schema=False)
    async def page() -> Response:
        return FileResponse(_HERE / "page" / "index.html")

    @app.get("/docs", include_in_schema=False)
    def docs() -> Response:
        return HTMLResponse(Template((_HERE / "docs.html").read_text("utf-8"), autoescape=True).render(app.openapi()))

    return Guard(app, key, check_host)


def serve(service: Service, host: str, port: int, key: str | None) -> None:
    """Runs until interrupted. On SIGTERM or Ctrl-C, requests in flight are finished first."""
    try:
        family, *_, address = socket.getaddrinfo(
            host.strip("[]") or None, port, type=socket.SOCK_STREAM, flags=socket.AI_PASSIVE
        )[0]
        listener = socket.create_server(address[:2], family=family, backlog=512)
    except (OSError, OverflowError) as error:
        raise FlorulaError(f"Cannot listen on {host}:{port} ({error}). Choose another --host or --port.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    bound, port = listener.getsockname()[:2]
    name = socket.gethostname() if bound in {"0.0.0.0", "::"} else f"[{bound}]" if ":" in bound else bound
    address_text = f"http://{name}:{port}/"
    print(f"Florula is at {address_text} (API: {address_text}docs). Ctrl-C stops it.", flush=True)
    if not key and not is_loopback(bound):
        key = secrets.token_urlsafe(18)
        print(f"Other computers can reach it, so it needs a key: {key}\nOpen {address_text}#key={key}", flush=True)

    app = create_app(service, key or None, check_host=is_loopback(bound))
    # No access log: Pl@ntNet clients put the key in the address.
    config = uvicorn.Config(
        app, access_log=False, log_level="error", server_header=False, ws="none", timeout_graceful_shutdown=60
    )
    with contextlib.suppress(ValueError):  # off the main thread
        signal.signal(signal.SIGTERM, lambda *_: None)  # uvicorn raises it again once it has finished
    with listener, threadpool_limits(1, "blas"), contextlib.suppress(KeyboardInterrupt):  # idle BLAS threads spin
        uvicorn.Server(config).run([listener])
