"""The methods that the gateway offers, and their routes, read from the protos."""

import functools
import re
from dataclasses import dataclass

from google.protobuf.descriptor import MethodDescriptor, ServiceDescriptor

from orthoscope.v1 import (
    cases_pb2,
    crossbite_pb2,
    edits_pb2,
    exchange_pb2,
    extraction_pb2,
    gateway_pb2,
    images_pb2,
    landmarks_pb2,
    machines_pb2,
    measurement_pb2,
    patients_pb2,
    reasoning_pb2,
    route_pb2,
    teaching_pb2,
    uploads_pb2,
    viewing_pb2,
)

PROTOBUF = "application/x-protobuf"
JSON_LINES = "application/jsonl"  # a streamed answer: one message a line

SERVICES: dict[str, ServiceDescriptor] = {
    name: service
    for module in (
        gateway_pb2,
        landmarks_pb2,
        measurement_pb2,
        reasoning_pb2,
        extraction_pb2,
        crossbite_pb2,
        patients_pb2,
        cases_pb2,
        images_pb2,
        edits_pb2,
        uploads_pb2,
        machines_pb2,
        viewing_pb2,
        teaching_pb2,
        exchange_pb2,
    )
    for name, service in module.DESCRIPTOR.services_by_name.items()
}
METHODS = {method.name: method for service in SERVICES.values() for method in service.methods}


@dataclass(frozen=True)
class Route:
    verb: str
    path: str
    path_fields: tuple[str, ...]
    scope: str
    example: str

    @property
    def has_body(self) -> bool:
        return self.verb in ("POST", "PATCH")


@functools.cache
def route_of(method: MethodDescriptor) -> Route:
    option = method.GetOptions().Extensions[route_pb2.route]  # type: ignore[index]
    verb, path = option.http.split()
    return Route(verb, path, tuple(re.findall(r"{(\w+)}", path)), option.scope, option.example)
