"""The command that makes a key for this very server, which the page shows."""

import shlex
import subprocess
import sys

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from orthoscope.core.serving.lifecycle import is_loopback
from orthoscope.gateway.rest.app import HEADERS
from orthoscope.gateway.settings import GatewaySettings
from orthoscope.records.store.keys import USUAL_TENANT, is_name

_OF_PROXIES = ("forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip", "via")


def key_command(settings: GatewaySettings, tenant: str = "", names_folder: bool = True) -> str:
    words = ["orthoscope", "keys", "create", "NAME"]
    if _has_own_folder(settings):
        words += ["--data-dir", str(settings.data_dir.resolve()) if names_folder else "FOLDER"]
    if is_name(tenant) and tenant != USUAL_TENANT:
        words.append(f"--tenant={tenant}")
    return subprocess.list2cmdline(words) if sys.platform == "win32" else shlex.join(words)


def _has_own_folder(settings: GatewaySettings) -> bool:
    return "data_dir" in settings.model_fields_set and not settings.database_url


def advice_route(settings: GatewaySettings) -> Route:
    """It needs no key, so only a browser on the server's own machine is told the folder."""

    async def advice(request: Request) -> Response:
        is_here = (
            is_loopback(settings.host)
            and is_loopback(request.url.hostname or "")
            and not any(name in request.headers for name in _OF_PROXIES)
        )
        remark = ""
        if settings.database_url:
            remark = "Run it with the server's ORTHOSCOPE_DATABASE_URL."
        elif _has_own_folder(settings) and not is_here:
            remark = "Run it on the server, where FOLDER is the data folder that it was given."
        command = key_command(settings, request.query_params.get("tenant", ""), is_here)
        return JSONResponse({"command": command, "remark": remark}, headers=HEADERS)

    return Route("/key-advice.json", advice)
