"""The routes."""

import functools
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing
from http import HTTPStatus
from pathlib import Path

import orjson
from google.protobuf.message import Message
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import FileResponse, PlainTextResponse, Response, StreamingResponse
from starlette.routing import Route

from orthoscope.core.errors import AnotherPatientError, OrthoscopeError
from orthoscope.core.json_form import as_dict
from orthoscope.core.memory import Claim
from orthoscope.core.serving.calls import REPLAYED_KEY, REQUEST_ID_KEY, TRACE_KEY
from orthoscope.core.serving.dispatch import Dispatcher
from orthoscope.core.serving.endpoints import SMALL_MESSAGE, Endpoint
from orthoscope.core.serving.status import STATUSES
from orthoscope.gateway.rest.bodies import Download, read_body
from orthoscope.gateway.rest.idempotency import TIMEOUT_HEADER, idempotency_key
from orthoscope.gateway.rest.requests import JSON, body_limit, decode
from orthoscope.v1.gateway_pb2 import File
from orthoscope.v1.routes import JSON_LINES, PROTOBUF, route_of

_WEB = Path(__file__).parent.parent / "web"
_FILES = {
    "/": _WEB / "index.html",
    **{
        f"/{path.relative_to(_WEB).as_posix()}": path
        for path in _WEB.rglob("*")
        if path.is_file() and path.suffix != ".ts"
    },
    "/openapi.json": Path(__file__).with_name("openapi.json"),
}
HEADERS = {
    "cache-control": "no-store",
    "x-content-type-options": "nosniff",
    "content-security-policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "font-src 'self'; "
    "connect-src 'self'; img-src 'self' blob:; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types lit-html",
    "referrer-policy": "no-referrer",
}
_HINTS = {401: {"www-authenticate": "Bearer"}, 429: {"retry-after": "1"}, 503: {"retry-after": "1"}}


def make_app(dispatcher: Dispatcher, is_ready: Callable[[], bool], more: list[Route]) -> Starlette:
    async def healthz(_: Request) -> Response:
        return PlainTextResponse("ok\n")

    async def readyz(_: Request) -> Response:
        return PlainTextResponse("ready\n") if is_ready() else PlainTextResponse("not ready\n", 503)

    async def metrics(_: Request) -> Response:
        return Response(generate_latest(), media_type=CONTENT_TYPE_LATEST)

    async def file(path: Path, _: Request) -> Response:
        # Windows may have registered another type, and a browser would then refuse the module.
        kind = "text/javascript" if path.suffix == ".js" else None
        return FileResponse(path, headers=HEADERS, media_type=kind)

    by_path: dict[str, dict[str, Endpoint]] = {}
    for endpoint in dispatcher.endpoints:
        route = route_of(endpoint.method)
        by_path.setdefault(route.path, {})[route.verb] = endpoint
    app = Starlette(
        routes=[
            *(
                Route(
                    path,
                    functools.partial(_answer, dispatcher, by_path[path]),
                    methods=list(by_path[path]),
                )
                # A path with a :verb comes before the one whose {id} would swallow the verb.
                for path in sorted(by_path, key=lambda path: ":" not in path)
            ),
            *(Route(f"/{probe.__name__}", probe) for probe in (healthz, readyz, metrics)),
            *(Route(url, functools.partial(file, path)) for url, path in _FILES.items()),
            *more,
        ],
        exception_handlers={HTTPException: _no_route},
    )
    app.router.redirect_slashes = False
    return app


def _failure(status: int, code: str, message: str, **more: object) -> Response:
    body = orjson.dumps({"error": {"code": code, "message": message, **more}})
    return Response(body, status, HEADERS | _HINTS.get(status, {}), JSON)


def refusal(error: OrthoscopeError) -> Response:
    more = {}
    if isinstance(error, AnotherPatientError) and error.differences:
        more["contradiction"] = {"differences": error.differences}
    return _failure(STATUSES[type(error)][1], error.code, str(error), **more)


async def _no_route(_: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    message = "There is no such route. /openapi.json lists them."
    response = _failure(error.status_code, HTTPStatus(error.status_code).name, message)
    response.headers.update(error.headers or {})
    return response


async def _answer(dispatcher: Dispatcher, verbs: dict[str, Endpoint], request: Request) -> Response:
    endpoint, headers = (
        verbs["GET" if request.method == "HEAD" else request.method],
        request.headers,
    )
    content_type = headers.get("content-type", "").partition(";")[0].strip().lower()

    async def receive(claim: Claim) -> Callable[[], Message]:
        limit = body_limit(endpoint, content_type)
        body = await read_body(request, limit, claim, dispatcher.settings.idle_s)
        query = request.query_params.multi_items()
        return lambda: decode(endpoint, content_type, body, query, request.path_params)

    def encode(message: Message) -> Response:
        response = _encoded(message, headers.get("accept", ""))
        if len(response.body) > SMALL_MESSAGE and call.claim:
            return Download(response, call.claim, dispatcher.settings)
        return response

    request_id = headers.get(REQUEST_ID_KEY, "")
    timeout_s = _seconds(headers.get(TIMEOUT_HEADER, ""))
    call = dispatcher.begin(endpoint, request_id, timeout_s, headers.get(TRACE_KEY, ""))
    call.idempotency_key = idempotency_key(headers)
    try:
        authorization = headers.get("authorization", "")
        asked = "rest", endpoint, call, authorization, receive
        if endpoint.method.server_streaming:
            lines = dispatcher.stream(*asked, lambda event: orjson.dumps(as_dict(event)) + b"\n")
            response: Response = await _streamed(lines)
        else:
            response = await dispatcher.answer(*asked, encode)
        if call.repeated:
            response.headers[REPLAYED_KEY] = "true"
    except OrthoscopeError as error:
        response = refusal(error)
    response.headers[REQUEST_ID_KEY] = call.request_id
    return response


def _encoded(message: Message, accept: str) -> Response:
    if PROTOBUF in accept:
        return Response(message.SerializeToString(), 200, HEADERS, PROTOBUF)
    if isinstance(message, File):
        return Response(message.content, 200, HEADERS, message.media_type)
    return Response(orjson.dumps(as_dict(message)), 200, HEADERS, JSON)


async def _streamed(lines: AsyncGenerator[bytes, None]) -> Response:
    """A failure before the first line has its own status; a later one is the last line."""
    first = await anext(lines)

    async def body() -> AsyncGenerator[bytes, None]:
        async with aclosing(lines):
            try:
                yield first
                async for line in lines:
                    yield line
            except OrthoscopeError as error:
                yield bytes(_failure(200, error.code, str(error)).body) + b"\n"

    return StreamingResponse(body(), 200, HEADERS | {"x-accel-buffering": "no"}, JSON_LINES)


def _seconds(text: str) -> float | None:
    return float(text) if text.isascii() and text.replace(".", "", 1).isdigit() else None
