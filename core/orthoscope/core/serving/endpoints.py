"""A method that a server offers, and what a request to it must be."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from google.protobuf.descriptor import MethodDescriptor, ServiceDescriptor
from google.protobuf.message import DecodeError, Message
from google.protobuf.message_factory import GetMessageClass

from orthoscope.core.errors import InvalidArgumentError, TooLargeError
from orthoscope.core.files import MEGABYTE
from orthoscope.core.imaging import MAX_BYTES
from orthoscope.core.serving.calls import current_call

SMALL_MESSAGE = MEGABYTE
LARGE_MESSAGE = MAX_BYTES + SMALL_MESSAGE


@dataclass(frozen=True)
class Endpoint:
    method: MethodDescriptor
    handle: Callable[[Any], Any]  # gives a message, or an iterator of them if the method streams

    @property
    def takes_image(self) -> bool:
        return "image" in self.method.input_type.fields_by_name

    def request(self, data: bytes = b"") -> Message:
        try:
            if len(data) > SMALL_MESSAGE:
                image = self.method.input_type.fields_by_name.get("image")
                _check_all_but(image.number if image else 0, data)
            return GetMessageClass(self.method.input_type).FromString(data)
        except (DecodeError, IndexError) as error:
            raise InvalidArgumentError(
                f"The request is not a {self.method.input_type.name}."
            ) from error


def endpoints(service: ServiceDescriptor, implementation: object) -> list[Endpoint]:
    """A service is any object with a method of each name, from request to response."""
    return [Endpoint(method, getattr(implementation, method.name)) for method in service.methods]


def _check_all_but(image_field: int, data: bytes) -> None:
    """Only an image may be large: as many bytes of tiny landmarks would parse to gigabytes."""
    at = image_bytes = 0

    def varint() -> int:
        nonlocal at
        value = 0
        for shift in range(0, 70, 7):
            byte, at = data[at], at + 1
            value |= (byte & 0x7F) << shift
            if byte < 0x80:
                return value
        raise DecodeError

    while at < len(data):
        number, wire_type = divmod(varint(), 8)
        size = {1: 8, 5: 4}.get(wire_type) or varint() * (wire_type == 2)
        at += size
        image_bytes += size * (number == image_field)
        if at - image_bytes > SMALL_MESSAGE:
            raise TooLargeError("Apart from an image, a request may have at most 1 MB.")


def checked(request: Message) -> Message:
    """Protobuf lets through an enum number that names nothing, and text that no database holds."""
    for field, value in _all_but_image(request):
        for item in value if field.is_repeated else [value]:
            if field.message_type:
                checked(item)
            elif field.enum_type and item not in field.enum_type.values_by_number:
                raise InvalidArgumentError(f"{field.name} is not a {field.enum_type.name}.")
            elif field.type == field.TYPE_STRING and "\0" in item:
                raise InvalidArgumentError(f"{field.name} holds a NUL character.")
    return request


def _all_but_image(message: Message) -> Sequence[tuple[Any, Any]]:
    """To list the image as well would copy it."""
    fields = message.DESCRIPTOR.fields_by_name
    if "image" not in fields:
        return message.ListFields()
    return [
        (field, getattr(message, name))
        for name, field in fields.items()
        if field.type != field.TYPE_BYTES and (not field.has_presence or message.HasField(name))
    ]


class TakingTurns:
    """A service of which only a few calls run at once, for work that fills a core."""

    def __init__(self, service: Callable[[], object], at_once: int) -> None:
        self._service, self._turns = service, threading.Semaphore(at_once)

    def __getattr__(self, method: str) -> Callable[[Message], Any]:
        def call(request: Message) -> Any:
            with self._turns:
                current_call.get().time_left()
                return getattr(self._service(), method)(request)

        return call
