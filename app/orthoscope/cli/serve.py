"""`orthoscope serve`: which services a process holds, and how it reaches the rest."""

import ctypes
import functools
import gc
import os
import platform
import sys
from argparse import Namespace
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from orthoscope import embedded
from orthoscope.analysis.proxy import ServiceProxy, on_demand
from orthoscope.analysis.workflow import Workflow
from orthoscope.cli.language_model import language_model
from orthoscope.core.errors import InvalidArgumentError, UnavailableError
from orthoscope.core.runner import Runner, default_repository, usable_cores
from orthoscope.core.serving.concurrency import ConcurrencyLimit
from orthoscope.core.serving.endpoints import endpoints
from orthoscope.core.serving.grpc_client import Remote
from orthoscope.core.serving.lifecycle import run_service
from orthoscope.core.serving.logs import log_as_json
from orthoscope.core.serving.settings import Settings, read_settings
from orthoscope.crossbite.card import read_cards
from orthoscope.crossbite.service import Crossbites
from orthoscope.gateway.settings import GatewaySettings
from orthoscope.landmarks.card import MODELS, read_card
from orthoscope.landmarks.service import Landmarks
from orthoscope.landmarks.tracer import TRACER, Tracer, has_tracer, read_tracer_card
from orthoscope.v1.routes import SERVICES

if sys.platform == "win32":
    from asyncio import run
else:
    from uvloop import run

# A service, and a check that raises UnavailableError while it is not ready.
Local = tuple[Any, Callable[[], object]]


def _repository(settings: Settings) -> Path:
    return settings.models or default_repository()


def _networks(
    settings: Settings,
    load: Callable[[Path], object],
    on_triton: Callable[[Runner], object],
    versions: Mapping[str, str],
) -> Local:
    """A service that runs networks: in this process, or on Triton if it has these versions."""
    if not settings.triton_address:
        loaded = functools.partial(load, _repository(settings))
        # One more than the cores, to fill the gaps while a call waits for the interpreter.
        return on_demand(loaded, ConcurrencyLimit(usable_cores() + 1).run), loaded

    from orthoscope.core.serving.triton import TritonRunner

    runner = TritonRunner(settings)
    service, confirmed = on_triton(runner), False

    def check() -> None:
        nonlocal confirmed
        try:
            for model, version in versions.items():
                runner.check((model,), version)
            confirmed = True
        except UnavailableError:
            confirmed = False
            raise

    def checked() -> object:
        if not confirmed:
            check()
        return service

    # More than the cores: most are waiting for Triton, which makes batches of them.
    return on_demand(checked, ConcurrencyLimit(8 * usable_cores()).run), check


def _landmarks(settings: Settings) -> Local:
    repository = _repository(settings)
    card = read_card(repository)
    versions = dict.fromkeys(MODELS, card.version)
    tracer_card = read_tracer_card(repository) if has_tracer(repository) else None
    if tracer_card:
        versions[TRACER] = tracer_card.version

    def on_triton(runner: Runner) -> Landmarks:
        if tracer_card:
            return Landmarks(runner, card, Tracer(runner, tracer_card))
        return Landmarks(runner, card, embedded.tracer(repository, threads=1))

    return _networks(settings, embedded.landmark_service, on_triton, versions)


def _crossbite(settings: Settings) -> Local:
    cards = read_cards(_repository(settings))
    versions = {name: card.version for name, card in cards.items()}
    return _networks(settings, embedded.crossbite_service, lambda r: Crossbites(r, cards), versions)


def _extraction(settings: Settings) -> Local:
    return embedded.extraction_service(_repository(settings)), lambda: None


def _reasoning(settings: Settings) -> Local:
    """It is ready without its language model, as the classifier then answers."""
    return embedded.reasoning_service(_repository(settings), language_model(settings)), lambda: None


def _measurement(settings: Settings) -> Local:
    files = [Path(path) for path in settings.definitions.split(os.pathsep) if path]
    return embedded.measurement_service(files), lambda: None


@dataclass(frozen=True)
class Service:
    proto: str
    port: int
    start: Callable[[Settings], Local]


BEHIND_GATEWAY = {
    "landmarks": Service("LandmarkService", 8110, _landmarks),
    "measurement": Service("MeasurementService", 8120, _measurement),
    "crossbite": Service("CrossbiteService", 8130, _crossbite),
    "extraction": Service("ExtractionService", 8140, _extraction),
    "reasoning": Service("ReasoningService", 8150, _reasoning),
}
_DEPLOY_EXTRA = {"triton_address": "tritonclient", "database_url": "psycopg", "s3_bucket": "boto3"}


def settings_for(arguments: Namespace, **options: object) -> GatewaySettings:
    settings = read_settings(GatewaySettings, data_dir=arguments.data_dir, **options)
    for name, package in _DEPLOY_EXTRA.items():
        if getattr(settings, name) and not find_spec(package):
            raise InvalidArgumentError(f'ORTHOSCOPE_{name.upper()} needs: pip install ".[deploy]"')
    return settings


def serve(arguments: Namespace) -> int:
    settings = settings_for(
        arguments,
        host=arguments.host,
        listen_port=arguments.port,
        grpc_listen_port=arguments.grpc_port,
        metrics_listen_port=arguments.metrics_port,
        dicom_listen_port=arguments.dicom_port,
        connections=arguments.connections,
    )
    log_as_json(settings.log_level)
    gc.freeze()
    gc.set_threshold(10_000)
    if platform.libc_ver()[0] == "glibc":  # or each thread keeps the room of every film it has held
        ctypes.CDLL(None).mallopt(-8, 2)  # M_ARENA_MAX
    if service := BEHIND_GATEWAY.get(arguments.service):
        implementation, check = service.start(settings)
        offered = endpoints(SERVICES[service.proto], implementation)
        run(run_service(offered, check, settings, service.port))
        return 0

    from orthoscope.gateway.server import run_gateway

    parts: dict[str, Any] = {}
    checks = []
    for name, service in BEHIND_GATEWAY.items():
        if arguments.service == "gateway":
            target = getattr(settings, f"{name}_address")
            remote = Remote(
                name, SERVICES[service.proto], target, settings, settings.service_timeout_s
            )
            parts[name] = ServiceProxy(remote.call)
        else:
            parts[name], check = service.start(settings)
            checks.append(check)

    def check_all() -> None:
        for check in checks:
            check()

    run(run_gateway(Workflow(**parts), check_all, settings))
    return 0
