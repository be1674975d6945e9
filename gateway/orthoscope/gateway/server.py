"""The gateway as a running process: its store, its two fronts, and its draining."""

import asyncio
import contextlib
from collections.abc import Callable, Iterator

import grpc
import uvicorn

from orthoscope.analysis.service import AnalysisService
from orthoscope.analysis.workflow import Workflow
from orthoscope.core.serving.dispatch import Dispatcher
from orthoscope.core.serving.endpoints import endpoints
from orthoscope.core.serving.grpc_server import GrpcServer, address
from orthoscope.core.serving.lifecycle import (
    is_loopback,
    listen,
    second_port,
    stop_on_signals,
    watch,
)
from orthoscope.core.serving.logs import log
from orthoscope.gateway.access.advice import advice_route, key_command
from orthoscope.gateway.access.oidc import Issuer
from orthoscope.gateway.access.service import AccessService
from orthoscope.gateway.exchange import Exchange
from orthoscope.gateway.rest.app import make_app
from orthoscope.gateway.rest.protocol import BoundedHttp
from orthoscope.gateway.settings import GatewaySettings
from orthoscope.gateway.teaching.service import TeachingService
from orthoscope.gateway.viewing import ViewingService
from orthoscope.records.cases import CaseService
from orthoscope.records.edit_service import EditService
from orthoscope.records.image_service import ImageService
from orthoscope.records.machines import MachineService
from orthoscope.records.patients import PatientService
from orthoscope.records.store.database import Database
from orthoscope.records.store.exercises import Exercises
from orthoscope.records.store.keys import SCOPES, Keys
from orthoscope.records.store.machines import Machines
from orthoscope.records.uploads import UploadService
from orthoscope.v1.routes import SERVICES

DEFAULT_PORT = 8080
SWEEP_EVERY_S = 60


class _HttpServer(uvicorn.Server):
    @contextlib.contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield  # we take the signals, to drain both fronts together


def _dispatcher(
    workflow: Workflow, database: Database, exchange: Exchange, settings: GatewaySettings
) -> Dispatcher:
    issuer = Issuer(settings) if settings.oidc_issuer else None
    access = AccessService(database, issuer, settings.sign_in_idle_s)
    services = {
        "AnalysisService": AnalysisService(workflow),
        "AccessService": access,
        "CaseService": CaseService(exchange.cases, workflow),
        "PatientService": PatientService(exchange.cases, workflow),
        "ImageService": ImageService(exchange.cases, workflow),
        "EditService": EditService(exchange.cases, workflow),
        "UploadService": UploadService(exchange.cases, workflow),
        "MachineService": MachineService(Machines(database), exchange.cases, workflow),
        "ViewingService": ViewingService(exchange.cases),
        "TeachingService": TeachingService(Exercises(database), exchange.cases, workflow),
        **exchange.services,
        "LandmarkService": workflow.landmarks,
        "MeasurementService": workflow.measurement,
        "ReasoningService": workflow.reasoning,
        "ExtractionService": workflow.extraction,
        "CrossbiteService": workflow.crossbite,
    }
    offered = [e for name, service in SERVICES.items() for e in endpoints(service, services[name])]
    return Dispatcher(offered, settings, access.authorize)


async def run_gateway(
    workflow: Workflow, check: Callable[[], None], settings: GatewaySettings
) -> None:
    """`check` says whether the services in this process are ready; remote ones need not be."""
    stop = stop_on_signals()
    database = Database(settings)
    database.migrate()
    workflow = workflow.with_machines(Machines(database).find)
    exchange = Exchange(database, workflow, settings)
    dispatcher = _dispatcher(workflow, database, exchange, settings)

    socket = listen(
        settings.host, DEFAULT_PORT if settings.listen_port is None else settings.listen_port
    )
    port = socket.getsockname()[1]
    credentials = None
    if settings.public_tls_key and settings.public_tls_cert:
        pair = settings.public_tls_key.read_bytes(), settings.public_tls_cert.read_bytes()
        credentials = grpc.ssl_server_credentials([pair])
    rpc = GrpcServer(dispatcher, settings)
    rpc_port = await rpc.start(
        second_port(settings.host, port, settings.grpc_listen_port), credentials
    )

    ready = False
    http = _HttpServer(
        uvicorn.Config(
            make_app(
                dispatcher, lambda: ready, [*exchange.routes(dispatcher), advice_route(settings)]
            ),
            http=BoundedHttp,
            ws="none",
            lifespan="off",
            log_config=None,
            access_log=False,  # a query may hold an age or a chart number
            server_header=False,
            proxy_headers=False,
            timeout_keep_alive=75,  # longer than clients and proxies keep an idle connection
            timeout_graceful_shutdown=round(settings.drain_s),
            ssl_certfile=settings.public_tls_cert,
            ssl_keyfile=settings.public_tls_key,
        )
    )
    serving = asyncio.create_task(http.serve([socket]))
    serving.add_done_callback(lambda _: stop.set())

    async def report(state: bool) -> None:
        nonlocal ready
        ready = state
        await rpc.set_ready(state)

    def check_all() -> None:
        check()
        database.check()

    async def sweep() -> None:
        while True:
            await asyncio.to_thread(exchange.sweep)
            await asyncio.sleep(SWEEP_EVERY_S)

    sweeping = asyncio.create_task(sweep())
    try:
        exchange.start(dispatcher)
        if exchange.listener:
            _say(f"DICOM at {exchange.listener.address} as {settings.dicom_ae_title}")
        url = f"{'https' if credentials else 'http'}://{address(settings.host, port)}"
        _say(f"HTTP at {url}\ngRPC at {address(settings.host, rpc_port)}")
        _welcome(Keys(database), url, settings)
        await watch(check_all, report, stop)
    finally:
        log.info("draining")
        ready, http.should_exit = False, True
        sweeping.cancel()
        await asyncio.gather(rpc.drain(), serving, exchange.drain())
        database.close()


def _say(text: str) -> None:
    with contextlib.suppress(OSError):  # it may go to a file on a full disk
        print(text, flush=True)


def _welcome(keys: Keys, url: str, settings: GatewaySettings) -> None:
    loopback = is_loopback(settings.host)
    if not (loopback or settings.public_tls_cert):
        log.warning("keys and films travel in the clear, unless a proxy in front adds TLS")
    if settings.oidc_issuer or keys.all():
        return
    if loopback:  # a browser keeps what follows the # to itself
        _say(f"Sign in at {url}/#key={keys.create('owner', scopes=SCOPES)}")
        _say("Keep that link. It is shown only once, and you need it again after a break.")
    else:  # this output is likely to be collected, so it gets no secret
        _say(f"There is no key yet. Make one with `{key_command(settings)}`.")
